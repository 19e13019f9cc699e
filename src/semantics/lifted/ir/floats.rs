//! The floating point that one instruction computes exactly.

use super::arithmetic::lanewise;
use super::{Lanes, Reader};
use crate::semantics::terms::float::{Float, UNORDERED, are_related, is_irregular, negated};
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::semantics::terms::term::Term;
use crate::syntax::ir::{self, Detail, Flags, Instruction, Opcode, Scalar, Type};

fn is_float(ty: Type) -> bool {
    matches!(ty.scalar(), Some(Scalar::Float(_)))
}

impl<'t> Reader<'_, 't, '_> {
    pub(super) fn float(
        &mut self,
        instruction: &Instruction,
        x: &[Lanes<'t>],
        width: u32,
    ) -> Option<Lanes<'t>> {
        if instruction.opcode == Opcode::FNeg {
            return self.with_signs(instruction, x, |x| negated(x[0]));
        }
        let to_integer = |x: &[Term<'t>], extend: fn(Term<'t>, u32) -> Term<'t>| {
            let wide = Float::ToSigned.to(128, x);
            let bits = wide.resized(width);
            Lane { bits, poison: !extend(bits, 128).equals(wide) | are_related(x[0], UNORDERED, x[0]) }
        };
        self.with_floats(instruction, x, |x| {
            Some(Lane::exact(match (instruction.opcode, instruction.detail) {
                (Opcode::FAdd, _) => Float::Add.of(x),
                (Opcode::FSub, _) => Float::Add.of(&[x[0], negated(x[1])]),
                (Opcode::FMul, _) => Float::Mul.of(x),
                (Opcode::FPExt | Opcode::FPTrunc, _) => Float::Convert.to(width, x),
                (Opcode::SIToFP, _) => Float::FromSigned.to(width, x),
                (Opcode::UIToFP, _) => {
                    let poison =
                        x[0].is_negative() & x[0].terms.truth(instruction.flags.contains(Flags::NNEG));
                    return Some(Lane { bits: Float::FromUnsigned.to(width, x), poison });
                }
                (Opcode::FCmp, Detail::Relations(relations)) => are_related(x[0], relations, x[1]),
                (Opcode::FPToSI, _) if width < 128 => return Some(to_integer(x, Term::sign_resized)),
                (Opcode::FPToUI, _) if width < 127 => return Some(to_integer(x, Term::resized)),
                _ => return None,
            }))
        })
    }

    /// An operation on the signs alone, of floats of any width.
    pub(super) fn with_signs(
        &mut self,
        instruction: &Instruction,
        x: &[Lanes<'t>],
        operation: impl Fn(&[Term<'t>]) -> Term<'t>,
    ) -> Option<Lanes<'t>> {
        self.allow_for_fast_math(instruction);
        lanewise(x, |x| Some(Lane::exact(operation(x))))
    }

    /// An operation that takes or gives floats, which must be single or double.
    pub(super) fn with_floats(
        &mut self,
        instruction: &Instruction,
        x: &[Lanes<'t>],
        operation: impl FnMut(&[Term<'t>]) -> Option<Lane<'t>>,
    ) -> Option<Lanes<'t>> {
        let types = instruction.operands.iter().map(|it| it.ty).take(x.len()).chain([instruction.ty]);
        let is_known =
            |ty: Type| matches!(ty.scalar(), Some(Scalar::Float(ir::Float::Single | ir::Float::Double)));
        types.clone().filter(|&it| is_float(it)).all(is_known).then_some(())?;
        let lanes = lanewise(x, operation)?;
        let floats = types.zip(x.iter().chain([&lanes])).filter(|it| is_float(it.0)).flat_map(|it| it.1);
        self.lifter
            .leeway_if(self.lifter.terms.any(floats.map(|it| is_irregular(it.bits))), "a NaN or a denormal");
        self.allow_for_fast_math(instruction);
        Some(lanes)
    }

    pub(super) fn allow_for_fast_math(&mut self, instruction: &Instruction) {
        let is_loose =
            |(key, value): &(&str, &str)| key.ends_with("-fp-math") && *value == "true" || *key == "strictfp";
        let is_fast = instruction.flags.contains(Flags::FAST_MATH)
            || self.source.function.attributes.iter().any(is_loose);
        self.lifter.leeway_if(self.lifter.terms.truth(is_fast), "fast math");
    }
}
