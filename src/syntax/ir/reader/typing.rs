//! Which operands each operation takes, and what it gives. Instructions and constant expressions
//! share these rules.

use crate::syntax::ir::{Constant, DataLayout, Opcode, Operand, Scalar, Type, Value};

/// The type of a result, or why there is none.
pub type Typed<'a> = Result<Type<'a>, String>;

pub fn same(found: Type, wanted: Type) -> Result<(), String> {
    if found == wanted { Ok(()) } else { Err(mismatch(format_args!("type `{wanted}`"), found)) }
}

pub fn mismatch(wanted: impl std::fmt::Display, found: Type) -> String {
    format!("expected {wanted}, found `{found}`")
}

fn is_integral(ty: Type) -> bool {
    matches!(ty.scalar(), Some(Scalar::Int(_)))
}

pub fn is_integer(ty: Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Int(_)))
}

/// A vector of `scalar` if there are lanes, or else the scalar.
fn with_lanes(lanes: Option<u32>, scalar: Scalar) -> Type<'static> {
    lanes.map_or(Type::Scalar(scalar), |lanes| Type::Vector(lanes, scalar))
}

/// An arithmetic operation or a comparison, whose operands all have one type.
pub fn arithmetic(opcode: Opcode, ty: Type) -> Typed {
    use Opcode::{FAdd, FCmp, FDiv, FMul, FNeg, FRem, FSub, ICmp};
    match (opcode, ty.scalar()) {
        (FCmp, Some(Scalar::Float(_))) | (ICmp, Some(Scalar::Int(_) | Scalar::Ptr(_))) => {
            Ok(with_lanes(ty.lanes(), Scalar::Int(1)))
        }
        (FNeg | FAdd | FSub | FMul | FDiv | FRem, Some(Scalar::Float(_))) => Ok(ty),
        (FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp, _) => Err(mismatch("floating-point operands", ty)),
        (_, Some(Scalar::Int(_))) => Ok(ty),
        _ => Err(mismatch("integer operands", ty)),
    }
}

pub fn cast<'a>(opcode: Opcode, from: Type, to: Type<'a>, layout: &DataLayout) -> Typed<'a> {
    use Scalar::{Float, Int, Ptr};
    let possible = from.scalar().zip(to.scalar()).is_some_and(|scalars| match (opcode, scalars) {
        (Opcode::BitCast, (Ptr(from_space), Ptr(to_space))) => {
            from_space == to_space && from.lanes().unwrap_or(1) == to.lanes().unwrap_or(1)
        }
        (Opcode::BitCast, (Int(_) | Float(_), Int(_) | Float(_))) => layout.bits(from) == layout.bits(to),
        _ if from.lanes() != to.lanes() => false,
        (Opcode::Trunc, (Int(from), Int(to))) => from > to,
        (Opcode::ZExt | Opcode::SExt, (Int(from), Int(to))) => from < to,
        (Opcode::FPTrunc, (Float(from), Float(to))) => from.bits() > to.bits(),
        (Opcode::FPExt, (Float(from), Float(to))) => from.bits() < to.bits(),
        (Opcode::AddrSpaceCast, (Ptr(from), Ptr(to))) => from != to,
        (Opcode::PtrToAddr, (Ptr(space), Int(bits))) => bits == layout.index_bits(space),
        (Opcode::FPToUI | Opcode::FPToSI, (Float(_), Int(_)))
        | (Opcode::UIToFP | Opcode::SIToFP, (Int(_), Float(_)))
        | (Opcode::PtrToInt, (Ptr(_), Int(_)))
        | (Opcode::IntToPtr, (Int(_), Ptr(_))) => true,
        _ => false,
    });
    if possible {
        return Ok(to);
    }
    Err(format!("`{}` cannot turn `{from}` into `{to}`", format!("{opcode:?}").to_lowercase()))
}

/// An operation that is written as a plain list of typed operands.
pub fn of_operands<'a>(opcode: Opcode, operands: &[Operand<'a>]) -> Typed<'a> {
    let element_at = |vector: &Operand, index: &Operand| match vector.ty {
        _ if !is_integer(index.ty) => Err(mismatch("an integer index", index.ty)),
        Type::Vector(_, element) => Ok(Type::Scalar(element)),
        ty => Err(mismatch("a vector", ty)),
    };
    match (opcode, operands) {
        (Opcode::FNeg, [value]) => arithmetic(opcode, value.ty),
        (Opcode::Freeze, [value]) => Ok(value.ty),
        (Opcode::Resume, [_]) => Ok(Type::Void),
        (Opcode::Select, [condition, yes, no]) => {
            same(no.ty, yes.ty)?;
            same(condition.ty, with_lanes(condition.ty.lanes().and(yes.ty.lanes()), Scalar::Int(1)))?;
            Ok(yes.ty)
        }
        (Opcode::ExtractElement, [vector, index]) => element_at(vector, index),
        (Opcode::InsertElement, [vector, element, index]) => {
            same(element.ty, element_at(vector, index)?).map(|()| vector.ty)
        }
        (Opcode::ShuffleVector, [left, right, mask]) => {
            same(right.ty, left.ty).and_then(|()| shuffle(left.ty, mask))
        }
        _ => Err(format!("this operation does not take {} operands", operands.len())),
    }
}

fn shuffle<'a>(source: Type, mask: &Operand) -> Typed<'a> {
    let Type::Vector(lanes, element) = source else { return Err(mismatch("a vector", source)) };
    let Type::Vector(len, Scalar::Int(32)) = mask.ty else {
        return Err(mismatch("a mask that is a vector of `i32`", mask.ty));
    };
    let in_range = |index: &Operand| {
        matches!(index.value, Value::Constant(Constant::Undef | Constant::Poison))
            || index.uniform_bits().is_some_and(|index| index < 2 * u64::from(lanes))
    };
    let valid = match mask.value {
        Value::Constant(Constant::Aggregate(indices)) => indices.iter().all(in_range),
        Value::Constant(Constant::Splat(index)) => in_range(index),
        _ => in_range(mask),
    };
    if valid {
        Ok(Type::Vector(len, element))
    } else {
        Err(format!("this mask must hold constants below {}", 2 * lanes))
    }
}

/// The member that the indices of `extractvalue` or `insertvalue` name.
pub fn member_at<'a>(aggregate: Type<'a>, path: &[u32]) -> Typed<'a> {
    path.iter().try_fold(aggregate, |ty, &index| {
        let member = match ty {
            Type::Array(array) if u64::from(index) < array.len => Some(array.element),
            Type::Struct(_) => ty.member(u64::from(index)),
            _ => None,
        };
        member.ok_or_else(|| format!("`{ty}` has no member {index}"))
    })
}

/// A `getelementptr`. A variable index into a struct is let through, as a fault to report later.
pub fn element_pointer<'a>(source: Type<'a>, operands: &[Operand<'a>]) -> Typed<'a> {
    let (base, indices) = (operands[0].ty, &operands[1..]);
    let space = base.address_space().ok_or_else(|| mismatch("a pointer", base))?;
    if !indices.is_empty() && !source.is_sized() {
        return Err(format!("`getelementptr` needs a type with a size, not `{source}`"));
    }
    let mut lanes = base.lanes();
    for index in indices {
        if !is_integral(index.ty) {
            return Err(mismatch("an integer index", index.ty));
        }
        lanes = lanes.or(index.ty.lanes());
        if index.ty.lanes().is_some() && index.ty.lanes() != lanes {
            return Err("the vectors in this `getelementptr` differ in length".to_owned());
        }
    }
    let mut ty = source;
    for index in indices.iter().skip(1) {
        ty = match (ty, index.value) {
            (Type::Struct(_), Value::Parameter(_) | Value::Instruction(_)) => break,
            (Type::Struct(_), _) => {
                let field = index.uniform_bits().filter(|_| index.ty.scalar() == Some(Scalar::Int(32)));
                let field = field
                    .ok_or_else(|| format!("a `getelementptr` index into `{ty}` must be an `i32` number"))?;
                ty.member(field).ok_or_else(|| {
                    format!("the `getelementptr` index {} is out of range for `{ty}`", field as i32)
                })?
            }
            _ => ty.member(0).ok_or_else(|| format!("`getelementptr` cannot index into `{ty}`"))?,
        };
    }
    Ok(with_lanes(lanes, Scalar::Ptr(space)))
}
