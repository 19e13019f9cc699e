//! What a `getelementptr` points to, and the two rewrites that come before pointers are typed.

use bumpalo::Bump;

use super::graph::space_of;
use crate::syntax::ir::{
    Constant, Detail, Flags, GlobalKind, Instruction, Module, Operand, Scalar, Type, Value,
};

/// Why a GEP has no result element type.
#[derive(Clone, Copy)]
pub enum BadIndex<'a> {
    VariableStructIndex(Type<'a>),
    /// An index that this type cannot take.
    Impossible(Type<'a>),
}

/// The source element type, if the instruction is a GEP.
pub fn source<'a>(instruction: &Instruction<'a>) -> Option<Type<'a>> {
    match instruction.detail {
        Detail::Source(source) => Some(source),
        _ => None,
    }
}

/// A GEP instruction's source element type, after the rewrite that gives it the type of its base alloca.
pub fn retyped_source<'a>(
    gep: &Instruction<'a>,
    body: &[Instruction<'a>],
    any_alloca: bool,
) -> Option<Type<'a>> {
    let written = source(gep)?;
    if let Value::Instruction(base) = gep.operands[0].value
        && let Detail::Alloca(&(allocated, _)) = body[base as usize].detail
        && (any_alloca || matches!((written, allocated), (Type::Array(_), Type::Array(_))))
    {
        return Some(allocated);
    }
    Some(written)
}

/// The type that a GEP's indices lead to.
pub fn result_element<'a>(source: Type<'a>, gep: &Instruction) -> Result<Type<'a>, BadIndex<'a>> {
    gep.operands.iter().skip(2).try_fold(source, |ty, index| {
        let position = match (ty, index.value) {
            (Type::Struct(_), Value::Constant(_)) => {
                index.uniform_bits().filter(|_| index.ty.scalar() == Some(Scalar::Int(32)))
            }
            (Type::Struct(_), _) => return Err(BadIndex::VariableStructIndex(ty)),
            _ => Some(0),
        };
        position.and_then(|position| ty.member(position)).ok_or(BadIndex::Impossible(ty))
    })
}

/// The canonical form of a GEP with constant indices on a global one-dimensional array.
pub fn fold<'a>(gep: &Instruction<'a>, module: &Module<'a>, arena: &'a Bump) -> Option<&'a Instruction<'a>> {
    let (source, base) = (source(gep)?, *gep.operands.first()?);
    let Value::Constant(Constant::Global(global)) = base.value else { return None };
    let GlobalKind::Variable { ty: whole @ Type::Array(array), .. } = module.globals[global.0 as usize].kind
    else {
        return None;
    };
    if matches!(array.element, Type::Array(_)) {
        return None;
    }
    space_of(gep.ty)?;
    let element = byte_offset(source, &gep.operands[1..], module)?
        .checked_div(module.layout.extent(array.element).size as i64)?;
    let index = |value: i64| Operand {
        ty: Type::int(32),
        value: Value::Constant(Constant::Bits(u64::from(value as u32))),
    };
    let operands = arena.alloc([base, index(0), index(element)]);
    Some(arena.alloc(Instruction {
        flags: gep.flags & Flags::INBOUNDS,
        operands,
        detail: Detail::Source(whole),
        ..*gep
    }))
}

fn byte_offset(source: Type, indices: &[Operand], module: &Module) -> Option<i64> {
    let (mut ty, mut offset) = (source, 0i64);
    for (position, index) in indices.iter().enumerate() {
        let (outer, index) = (ty, signed(index)?);
        if position > 0 {
            ty = outer.member(index as u64)?;
        }
        offset = offset.wrapping_add(match outer {
            Type::Struct(record) if position > 0 => record.offsets[index as usize] as i64,
            _ => index.wrapping_mul(module.layout.extent(ty).size as i64),
        });
    }
    Some(offset)
}

/// The low 64 bits of a constant integer, sign-extended.
pub fn signed(operand: &Operand) -> Option<i64> {
    let Type::Scalar(Scalar::Int(bits)) = operand.ty else { return None };
    let low = match operand.value {
        Value::Constant(Constant::WideBits(words)) => words[0],
        _ => operand.uniform_bits()?,
    };
    let unused = 64u32.saturating_sub(bits);
    Some((low << unused) as i64 >> unused)
}
