//! The log checker's policy for poison, and the moves that only a log needs.

use super::arithmetic::derived_from;
use super::encode::Encoder;
use super::value::{Lane, Lanes};
use crate::dag::Opcode;
use crate::semantics::terms::lanes::{AnyLane, low_bits, recut, shape};
use crate::semantics::terms::moves::{Operation, Policy, moved};
use crate::semantics::terms::term::Term;

impl<'t> Encoder<'_, 't, '_> {
    /// The value of an opcode that only moves or chooses bits, or `None` for one that computes them.
    pub(super) fn moved(&mut self, operation: Operation, x: &[Lanes<'t>]) -> Option<Lanes<'t>> {
        use Opcode::*;
        let Operation { opcode, ty, types, .. } = operation;
        let (width, places) = (shape(ty).0, 0..shape(ty).1 as usize);
        let is_wide_integer = operation.is_wide() && !ty.is_vector();
        match opcode {
            _ if places.is_empty() => None,
            // Legalisation pads values with `undef` or `poison`, and then shifts and masks the padding as plain bits.
            Undef | Poison => Some(places.map(|place| self.undefined(place, width)).collect()),
            Bitcast if !self.world.architecture.is_little_endian() && types[0].lanes() != ty.lanes() => None,
            Bitcast if self.world.is_big_endian => {
                let integer = self.in_integer_order(&x[0], types[0]);
                Some(self.in_integer_order(&recut(&integer, 0, ty), ty).into())
            }
            Select => {
                let truths =
                    x[0].iter().map(|&condition| self.truth(condition, types[0].is_vector())).collect();
                moved(self, operation, &[truths, x[1].clone(), x[2].clone()])
            }
            ZeroExtend if is_wide_integer => Some(recut(&x[0], 0, ty)),
            AnyExtend if is_wide_integer => {
                let above = places.map(|place| Lane::arbitrary(self.choice(place, width)));
                low_bits(&Vec::from_iter(x[0].iter().copied().chain(above)), ty)
            }
            Srl if is_wide_integer => {
                let amount = x[1][0].bits.as_constant()?.min(ty.bits().into());
                Some(recut(&x[0], amount as u32, ty))
            }
            _ => moved(self, operation, x),
        }
    }
}

impl<'t> Policy<'t> for Encoder<'_, 't, '_> {
    type Lane = Lane<'t>;

    fn undefined(&mut self, place: usize, width: u32) -> Lane<'t> {
        Lane::undef(self.choice(place, width))
    }

    fn any_extended(&mut self, lane: Lane<'t>, place: usize, width: u32) -> Lane<'t> {
        let high = Lane::arbitrary(self.choice(place, width - lane.width()));
        Lane { may_be_poison: lane.may_be_poison, ..Lane::joined(&[lane, high]) }
    }

    fn frozen(&mut self, value: &Lanes<'t>) -> Lanes<'t> {
        let frozen = |(place, lane): (usize, &Lane<'t>)| {
            let bits = match lane.poison.as_constant() {
                Some(0) => lane.bits,
                _ => lane.bits & !lane.poison | self.choice(place, lane.width()) & lane.poison,
            };
            Lane { arbitrary: lane.arbitrary, is_frozen: true, ..Lane::exact(bits) }
                .arbitrary_if(lane.may_be_poison)
        };
        value.iter().enumerate().map(frozen).collect()
    }

    fn condition(holds: Term<'t>, source: Lane<'t>) -> Lane<'t> {
        derived_from(holds, &[source])
    }

    fn select(condition: Lane<'t>, yes: Lane<'t>, no: Lane<'t>) -> Lane<'t> {
        let chosen = Lane::chosen(condition.bits, yes, no).inheriting_poison(condition);
        let either = yes.arbitrary | no.arbitrary | (yes.bits ^ no.bits);
        let chosen = Lane { arbitrary: condition.arbitrary.choose(either, chosen.arbitrary), ..chosen };
        chosen.maybe_poison_if(condition.arbitrary & (yes.may_be_poison | no.may_be_poison))
    }

    /// With an index that varies, LLVM masks the whole vector, and poison in one lane reaches all.
    fn insertion(operands: &[Lanes<'t>], is_past: Term<'t>) -> impl Fn(Lane<'t>) -> Lane<'t> {
        let index = operands[2][0];
        let lanes = operands[0].iter().chain(&operands[1][..]);
        let spreading = lanes.filter(|lane| index.bits.as_constant().is_none() && !lane.is_undef());
        let risk =
            is_past | index.is_arbitrary() | is_past.terms.any(spreading.map(|lane| lane.may_be_poison));
        move |lane| lane.maybe_poison_if(risk)
    }
}
