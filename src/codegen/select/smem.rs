//! Scalar loads: a scalar base, an immediate, and from gfx9 a scalar offset as well.

use super::{Addressing, Reason, Selector};
use crate::dag::{Flags, I32, Opcode, Value};
use crate::target::{Form, Generation};

const MOST_WITHOUT_LITERAL: i64 = 255 * 4;

impl Selector<'_, '_> {
    pub(super) fn smem(&mut self, address: Value) -> Addressing {
        let is_narrow = self.dag.ty(address) == I32;
        let folded = self.split_wide(address).and_then(|(base, offset)| {
            // The hardware adds in 64 bits.
            let reason = match is_narrow && self.dag[address].opcode() == Opcode::Add {
                true => self.checked(
                    self.dag[address].flags().contains(Flags::NUW),
                    Reason::NoUnsignedWrap,
                    Reason::OffsetMayWrap,
                )?,
                false => Reason::OffsetFits,
            };
            // gfx7's literal offset does not go with a 32-bit pointer.
            let needs_literal = self.target.cpu.counts_scalar_words() && offset > MOST_WITHOUT_LITERAL;
            let fits = !(is_narrow && needs_literal)
                && self.target.is_legal_immediate(Form::Smem, offset)
                && (offset >= 0 || self.makes_up_for(base, offset));
            if fits { Ok(Addressing::folded(base, offset, reason)) } else { Err(Reason::OffsetOutOfRange) }
        });
        folded.unwrap_or_else(|reason| Addressing::unfolded(address, reason))
    }

    /// A negative immediate needs a scalar offset that is known to be at least as large.
    fn makes_up_for(&mut self, sum: Value, offset: i64) -> bool {
        let node = &self.dag[sum];
        self.target.generation >= Generation::Gfx9
            && node.is_any_add()
            && node.operands().iter().any(|&operand| {
                let word = self.extended_word(operand, false);
                word.is_some_and(|word| {
                    i64::from(self.analysis.word_at(self.dag, word, 0).one as i32) + offset >= 0
                })
            })
    }
}
