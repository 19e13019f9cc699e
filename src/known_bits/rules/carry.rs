//! LLVM's rules for the nodes that look past the top bit: averages, and arithmetic with two results.

use crate::dag::Opcode::*;
use crate::known_bits::memo::Facts;
use crate::known_bits::walk::Visit;
use crate::known_bits::{Known, transfer};
use crate::support::bits::Word;

impl Visit<'_, '_> {
    pub(super) fn average<W: Word>(&mut self) -> Facts<Known<W>> {
        let (a, b) = (self.operand::<W>(0), self.operand::<W>(1));
        let rounds_up = matches!(self.node.opcode, AvgCeilU | AvgCeilS);
        if matches!(self.node.opcode, AvgFloorU | AvgCeilU) {
            return Facts::of(transfer::average(&a.known, &b.known, rounds_up));
        }
        let known = transfer::average(&a.known.flip_sign(), &b.known.flip_sign(), rounds_up).flip_sign();
        Facts { known, sign_bits: a.sign_bits.min(b.sign_bits) }
    }

    /// Unlike those of `add`, `sub` and `mul`, its sign bits come from its known bits alone.
    pub(super) fn first_result<W: Word>(&mut self) -> Facts<Known<W>> {
        let (a, b) = (self.operand::<W>(0).known, self.operand::<W>(1).known);
        if self.node.opcode == MulLow {
            return Facts::of(transfer::mul(&a, &b));
        }
        let place = self.locate(self.node.operands()[2], self.lanes);
        let carry = self.walk.memo.resized::<W>(place, self.width).known;
        Facts::of(match self.node.opcode {
            AddCarry => transfer::add_with_carry(&a, &b, &carry.zext_from(1)),
            _ => transfer::add_with_carry(&a, &b.not(), &carry.not().zext_from(1)),
        })
    }
}
