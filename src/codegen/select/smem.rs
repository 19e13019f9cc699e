//! Scalar loads: a scalar base, an immediate, and from gfx9 a scalar offset as well.

use super::{Addressing, Reason, Selector};
use crate::dag::{Dag, Flags, I32, Memory, NodeId, Opcode, Value};
use crate::targets::{Form, Generation};

const MOST_WITHOUT_LITERAL: i64 = 255 * 4;
/// The uses of a narrow load are followed through this many casts.
const MOST_CASTS: u32 = 3;

/// Whether all that uses a narrow value takes it as a word, so that LLVM makes its load an extending one.
fn is_used_as_word(dag: &Dag, value: Value, casts: u32) -> bool {
    use Opcode::*;
    let takes_word = |user: NodeId| match dag[user].opcode() {
        ZeroExtend | SignExtend | AnyExtend if dag[user].ty.bits() > 32 => false,
        ZeroExtend | SignExtend | AnyExtend | Truncate | Bitcast | Slice | Join => {
            casts > 0 && is_used_as_word(dag, user.result(0), casts - 1)
        }
        // The scalar unit has no narrow arithmetic.
        Add | Sub | Mul | And | Or | Xor | Shl | Srl | Sra | SetCC | Select | UMin | UMax | SMin | SMax => {
            !dag[user].divergent
        }
        _ => false,
    };
    dag.ty(value).lane_bits() >= 32 || dag.uses(value) > 0 && dag.users_of(value).all(takes_word)
}

impl Selector<'_, '_> {
    /// A scalar load of a byte or a half can only fill a whole register.
    pub(super) fn is_scalar_load(&self, load: NodeId, memory: Memory) -> bool {
        self.target.is_scalar_load(memory, self.dag[load].divergent)
            && (memory.ty.bytes() >= 4 || is_used_as_word(self.dag, load.result(0), MOST_CASTS))
    }

    pub(super) fn smem(&mut self, address: Value) -> Addressing {
        let is_narrow = self.dag.ty(address) == I32;
        let folded = self.split_wide(address).and_then(|(base, offset)| {
            let is_nuw = self.dag[address].flags().contains(Flags::NUW);
            // The hardware adds in 64 bits.
            let reason = match is_narrow && self.dag[address].opcode() == Opcode::Add {
                true => self.checked(is_nuw, Reason::NoUnsignedWrap, Reason::OffsetMayWrap)?,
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
