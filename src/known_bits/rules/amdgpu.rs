//! LLVM's rules for the AMDGPU nodes and intrinsics that feed addresses.

use crate::dag::Opcode;
use crate::known_bits::memo::Facts;
use crate::known_bits::walk::Visit;
use crate::known_bits::{Known64, transfer};
use crate::support::bits::Word;

impl Visit<'_, '_> {
    pub(super) fn amdgpu(&mut self) -> Facts<Known64> {
        use Opcode::*;
        let width = self.width;
        match self.node.opcode {
            BfeU32 | BfeI32 => self.bit_field(),
            MulU24 | MulI24 => Facts::of(self.narrow_product()),
            Perm => Facts::of(self.permutation()),
            MbcntLo | MbcntHi => {
                // Only the low half of a wave of 64 can have all its 32 lanes below this one.
                let most = if self.node.opcode == MbcntLo && self.number() > 32 { 32 } else { 31 };
                Facts::of(transfer::add(&Known64::at_most(&most, width), &self.operand(1).known))
            }
            WorkItemIdX | WorkItemIdY | WorkItemIdZ => Facts::of(Known64::at_most(&self.number(), width)),
            _ => {
                let [a, b, c] = [0, 1, 2].map(|index| self.operand::<u64>(index));
                let shared = a.or(b).or(c);
                Facts::with(shared.known, shared.sign_bits)
            }
        }
    }

    /// An operand of a 24-bit multiply, extended to the width of the result.
    pub(super) fn factor(&mut self, index: usize) -> Known64 {
        let (width, from) = (self.width, self.width.min(24));
        let known = self.ask(self.node.operands()[index], self.lanes).known.resized(width);
        let is_signed = matches!(self.node.opcode, Opcode::MulI24 | Opcode::MulHiI24 | Opcode::MadI24);
        if is_signed { known.sext_from(from) } else { known.zext_from(from) }
    }

    /// LLVM adds up the factors' trailing zeros, and their lengths.
    fn narrow_product(&mut self) -> Known64 {
        let width = self.width;
        let zeros: u32 =
            [0, 1].map(|index| self.operand::<u64>(index).known.min_trailing_zeros()).iter().sum();
        let low = Known64::zeros(u64::low_mask(zeros.min(32), width), width);
        let (a, b) = (self.factor(0), self.factor(1));
        if self.node.opcode == Opcode::MulU24 {
            return low.with_zeros(&u64::mask_from(a.max().active_bits() + b.max().active_bits(), width));
        }
        let length = 2 * width + 2 - a.min_sign_bits() - b.min_sign_bits();
        let leading = u64::mask_from(length - 1, width);
        let is_positive = |x: &Known64| x.is_non_negative() && x.one != 0;
        if a.is_non_negative() && b.is_non_negative() || a.is_negative() && b.is_negative() {
            low.with_zeros(&leading)
        } else if a.is_negative() && is_positive(&b) || is_positive(&a) && b.is_negative() {
            low.with_ones(&leading)
        } else {
            low
        }
    }

    /// LLVM looks at the field's width, and hardly at the value that it is taken from.
    fn bit_field(&mut self) -> Facts<Known64> {
        let width = self.width;
        let unknown = Known64::unknown(width);
        let Some(&[field]) = self.constant_operand(2) else { return Facts::of(unknown) };
        let (is_reduced, field) = (field >= width.into(), field as u32 % width);
        if self.node.opcode == Opcode::BfeU32 {
            return Facts::of(Known64::zeros(u64::mask_from(field, width), width));
        }
        let kept = if self.constant_operand(1) == Some(&[0]) { self.operand::<u64>(0).sign_bits } else { 1 };
        Facts::with(unknown, if is_reduced { kept } else { (width - field + 1).clamp(kept, width) })
    }

    /// Each byte of the selector picks a byte of the first two operands, a sign or a constant.
    fn permutation(&mut self) -> Known64 {
        let Some(&[selector]) = self.constant_operand(2) else { return Known64::unknown(self.width) };
        let (high, low) = (self.operand::<u64>(0).known, self.operand::<u64>(1).known);
        let both = Known64 { zero: high.zero << 32 | low.zero, one: high.one << 32 | low.one, width: 64 };
        let mut known = Known64::unknown(32);
        for place in (0..32).step_by(8) {
            let byte = match selector >> place & 0xff {
                index @ 0..7 => both.lshr(8 * index as u32),
                7 if self.is_best() => both.lshr(56),
                index @ 8..12 if self.is_best() => both.shl(16 * (11 - index as u32)).ashr(63),
                7..12 => continue,
                12 => Known64::constant(0, 8),
                _ => Known64::constant(0xff, 8),
            };
            known.zero |= (byte.zero & 0xff) << place;
            known.one |= (byte.one & 0xff) << place;
        }
        known
    }
}
