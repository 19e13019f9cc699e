//! LLVM's nodes that are built of bitdag's, so that each result has the facts that LLVM finds for it.

use crate::dag::{Attr, BuildError, Dag, Flags, I1, Opcode, Predicate, Type, Value};
use crate::target::{Architecture, Booleans};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Composite {
    /// A `setcc` whose result is not known to be 0 or 1, or whose operands are floats.
    Comparison(Option<Predicate>),
    /// A `bitcast` where the order of lanes is not known.
    Cast,
    SelectCc,
    /// The opcode of the first result; the second tells of an overflow.
    Overflowing(Opcode),
    /// The opcode of the high half.
    WideProduct(Opcode),
    ExtractSubvector,
    InsertSubvector,
    Splat,
}

impl Composite {
    pub fn from_name(operation: &str) -> Option<Self> {
        Some(match operation {
            "select_cc" => Self::SelectCc,
            "uaddo" | "saddo" | "uaddo_carry" | "saddo_carry" | "addcarry" => {
                Self::Overflowing(Opcode::AddCarry)
            }
            "usubo" | "ssubo" | "usubo_carry" | "ssubo_carry" | "subcarry" => {
                Self::Overflowing(Opcode::SubBorrow)
            }
            "umulo" | "smulo" => Self::Overflowing(Opcode::Opaque),
            "umul_lohi" => Self::WideProduct(Opcode::MulHU),
            "smul_lohi" => Self::WideProduct(Opcode::MulHS),
            "extract_subvector" => Self::ExtractSubvector,
            "insert_subvector" => Self::InsertSubvector,
            "splat_vector" => Self::Splat,
            _ => return None,
        })
    }
}

/// Builds one composite node. `text` is its line, which keeps its unknown parts apart from those of others.
pub(super) struct Composer<'d, 'a> {
    pub dag: &'d mut Dag<'a>,
    pub architecture: Architecture,
    pub text: &'a str,
}

impl<'a> Composer<'_, 'a> {
    /// The results, or `None` if the operands are not what the node takes.
    pub fn build(&mut self, composite: Composite, types: &[Type], operands: &[Value]) -> Option<Vec<Value>> {
        use Composite::*;
        let ty = types[0];
        let first_bit = |dag: &Dag, index| dag.as_constant(index)?.checked_mul(ty.lane_bits().into());
        let results = match (composite, types, operands) {
            (Comparison(predicate), [_], [_, _]) if ty.is_int() => {
                let attr = predicate.map_or(Attr::None, Attr::Predicate);
                let truth =
                    self.dag.node(Opcode::SetCC, &[ty.with_element(I1)], operands, attr, Flags::empty());
                vec![self.boolean(truth.ok(), ty)]
            }
            (Cast, [_], &[value]) if self.dag.ty(value).lanes() == ty.lanes() => {
                vec![self.dag.node(Opcode::Bitcast, types, operands, Attr::None, Flags::empty())]
            }
            (SelectCc, [_], &[_, _, yes, no]) => {
                let condition = self.unknown(I1);
                vec![self.node(Opcode::Select, ty, &[condition, yes, no], Attr::None)]
            }
            (Overflowing(opcode), &[_, flag], &[a, b, ref carry @ ..]) if ty.is_int() && flag.is_int() => {
                let carry = carry.first().copied().unwrap_or_else(|| self.dag.constant(0, ty));
                let first = match opcode {
                    Opcode::Opaque => Ok(self.unknown(ty)),
                    _ => self.node(opcode, ty, &[a, b, carry], Attr::None),
                };
                vec![first, self.boolean(None, flag)]
            }
            (WideProduct(high), [_, _], [_, _]) => {
                [Opcode::MulLow, high].map(|half| self.node(half, ty, operands, Attr::None)).into()
            }
            (ExtractSubvector, [_], &[vector, index]) => {
                vec![self.node(Opcode::Slice, ty, &[vector], Attr::Int(first_bit(self.dag, index)?))]
            }
            (InsertSubvector, [_], &[vector, part, index]) if self.dag.ty(part).element() == ty.element() => {
                vec![self.inserted(vector, part, self.dag.as_constant(index)?.try_into().ok()?, ty)?]
            }
            (Splat, [_], &[lane]) => {
                vec![self.node(Opcode::BuildVector, ty, &vec![lane; ty.lanes() as usize], Attr::None)]
            }
            _ => return None,
        };
        results.into_iter().map(Result::ok).collect()
    }

    fn node(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Value],
        attr: Attr<'a>,
    ) -> Result<Value, BuildError> {
        self.dag.check(opcode, &[ty], operands, attr)?;
        Ok(self.dag.make(opcode, &[ty], operands, attr, Flags::empty()))
    }

    fn unknown(&mut self, ty: Type) -> Value {
        self.dag.make(Opcode::Opaque, &[ty], &[], Attr::Name(self.text), Flags::empty())
    }

    fn boolean(&mut self, truth: Option<Value>, ty: Type) -> Result<Value, BuildError> {
        let extension = match self.architecture.booleans(ty.is_vector()) {
            Booleans::One => Opcode::ZeroExtend,
            Booleans::AllOnes => Opcode::SignExtend,
            Booleans::Undefined => Opcode::AnyExtend,
        };
        let truth = truth.unwrap_or_else(|| self.unknown(ty.with_element(I1)));
        self.dag.node(extension, &[ty], &[truth], Attr::None, Flags::empty())
    }

    fn inserted(
        &mut self,
        vector: Value,
        part: Value,
        first: u32,
        ty: Type,
    ) -> Option<Result<Value, BuildError>> {
        let end = first.checked_add(self.dag.ty(part).lanes()).filter(|&end| end <= ty.lanes())?;
        let mut kept = |start: u32, end: u32| {
            let first_bit = Attr::Int((start * ty.lane_bits()).into());
            (start < end).then(|| self.node(Opcode::Slice, ty.vector(end - start), &[vector], first_bit))
        };
        let pieces = [kept(0, first), Some(Ok(part)), kept(end, ty.lanes())].into_iter().flatten();
        Some(
            pieces.collect::<Result<Vec<_>, _>>().and_then(|it| self.node(Opcode::Join, ty, &it, Attr::None)),
        )
    }
}
