//! Flat-scratch addressing: a scalar register, a vector register or both, and a signed immediate.

use super::{Addressing, Reason, Room, Selector};
use crate::dag::{Opcode, Value};
use crate::known_bits::{Known64, transfer};
use crate::targets::{Feature, Form, Generation};

/// No lane has this much scratch, so adding a smaller negative offset cannot repair a negative base.
const LARGEST_SMALL_OFFSET: i64 = (1 << 30) - 1;

fn is_small_negative(offset: i64) -> bool {
    (-LARGEST_SMALL_OFFSET..0).contains(&offset)
}

impl Selector<'_, '_> {
    pub(super) fn scratch(&mut self, address: Value, room: Room) -> Addressing {
        let parts = self.split(address);
        let (base, offset) = parts.unwrap_or((address, 0));
        if self.target.is_legal_immediate(Form::Scratch, offset) {
            if let Some(both) = self.scalar_plus_vector(address, base, offset) {
                return both;
            }
        } else if let Some(both) = self.scalar_plus_vector(address, address, 0) {
            // The whole offset goes in the scalar register.
            return Addressing { reason: Reason::OffsetOutOfRange, ..both };
        }
        if let Err(reason) = parts {
            return Addressing::unfolded(address, reason);
        }
        let verdict = if !self.target.checks_base_sign(Form::Scratch) {
            Ok(Reason::NoRangeCheck)
        } else if self.cannot_wrap(address) {
            Ok(Reason::NoUnsignedWrap)
        } else if self.dag[address].opcode() == Opcode::Add && is_small_negative(offset) {
            Ok(Reason::SmallNegativeOffset)
        } else {
            self.judge_sum(Form::Scratch, address, (base, offset), room)
        };
        let was_asked = matches!(verdict, Ok(Reason::BaseNonNegative | Reason::SignCheckRemoved) | Err(_));
        let folded = verdict.and_then(|reason| match self.target.is_legal_immediate(Form::Scratch, offset) {
            true => Ok(Addressing::folded(base, offset, reason)),
            false => Addressing::split(base, offset, self.target.immediate_part(Form::Scratch, offset)),
        });
        let addressing = folded.unwrap_or_else(|reason| Addressing::unfolded(address, reason));
        Addressing { asked: was_asked.then_some(base), ..addressing }
    }

    /// The form that adds a uniform and a divergent register itself, if `sum` is such an addition.
    fn scalar_plus_vector(&mut self, address: Value, sum: Value, offset: i64) -> Option<Addressing> {
        let dag = self.dag;
        if !self.target.has(Feature::SVS_MODE) || dag[sum].opcode() != Opcode::Add {
            return None;
        }
        let (scalar, vector) = match *dag[sum].operands() {
            [a, b] if !dag[a].divergent && dag[b].divergent => (a, b),
            [a, b] if dag[a].divergent && !dag[b].divergent => (b, a),
            _ => return None,
        };
        let reason = if !self.target.checks_base_sign(Form::Scratch) {
            Reason::NoRangeCheck
        } else if self.cannot_wrap(sum) && self.cannot_wrap(address) {
            Reason::NoUnsignedWrap
        } else if self.cannot_wrap(sum) && is_small_negative(offset) {
            Reason::SmallNegativeOffset
        } else {
            self.judge_base(Form::Scratch, scalar).ok()?.max(self.judge_base(Form::Scratch, vector).ok()?)
        };
        if self.trips_swizzle_bug(scalar, vector, offset) {
            return None;
        }
        let reason = if offset == 0 { Reason::NoOffset } else { reason };
        Some(Addressing { scalar: Some(scalar), ..Addressing::folded(vector, offset, reason) })
    }

    /// gfx11 misplaces the access if adding its two halves carries out of the low two bits.
    fn trips_swizzle_bug(&mut self, scalar: Value, vector: Value, offset: i64) -> bool {
        if self.target.generation != Generation::Gfx11 {
            return false;
        }
        let offset = Known64::constant(u64::from(offset as u32), 32);
        let scalar = transfer::add(&self.analysis.word_at(self.dag, scalar, 0), &offset);
        let vector = self.analysis.word_at(self.dag, vector, 0);
        (!scalar.zero & 3) + (!vector.zero & 3) >= 4
    }
}
