//! What every integer type offers, and the operations that follow from it.

use std::fmt::Debug;

use super::limbs::Limbs;

/// An unsigned integer of a width that the caller keeps, and passes in where it matters.
///
/// Bits above the width are always clear, the operands of one call have one width, and arithmetic
/// wraps. The order is the unsigned one.
pub(crate) trait Word: Clone + Ord + Debug {
    /// Whether two limbs hold every value.
    const IS_MACHINE: bool;

    /// The low `width` bits of a number; missing limbs are zero.
    fn from_limbs(limbs: &[u64], width: u32) -> Self;
    fn limbs(&self) -> Limbs;
    /// The low 128 bits.
    fn low_limbs(&self) -> [u64; 2];
    fn all_ones(width: u32) -> Self;

    fn and(&self, other: &Self) -> Self;
    fn or(&self, other: &Self) -> Self;
    fn xor(&self, other: &Self) -> Self;
    fn and_not(&self, other: &Self) -> Self;
    /// Zero if `amount` is the width or more.
    fn shl(&self, amount: u32, width: u32) -> Self;
    /// Zero if `amount` is the width or more.
    fn lshr(&self, amount: u32) -> Self;
    fn reversed(&self, width: u32) -> Self;

    fn plus(&self, other: &Self, width: u32) -> Self;
    fn minus(&self, other: &Self, width: u32) -> Self;
    fn times(&self, other: &Self, width: u32) -> Self;
    /// The low and the high half of the unsigned product.
    fn full_product(&self, other: &Self, width: u32) -> (Self, Self);
    /// The quotient and the remainder. The divisor is not zero.
    fn div_rem(&self, divisor: &Self) -> (Self, Self);

    fn is_zero(&self) -> bool;
    fn bit(&self, index: u32) -> bool;
    /// The position above the highest set bit.
    fn active_bits(&self) -> u32;
    fn low_zeros(&self, width: u32) -> u32;
    fn population(&self) -> u32;

    #[inline]
    fn small(value: u64, width: u32) -> Self {
        Self::from_limbs(&[value], width)
    }

    #[inline]
    fn zero(width: u32) -> Self {
        Self::small(0, width)
    }

    /// The low `count` bits, or all if there are fewer.
    #[inline]
    fn low_mask(count: u32, width: u32) -> Self {
        Self::all_ones(width).shl(count, width).not(width)
    }

    /// The high `count` bits, or all if there are fewer.
    #[inline]
    fn high_mask(count: u32, width: u32) -> Self {
        Self::all_ones(width).lshr(count).not(width)
    }

    /// The bits from `index` up.
    #[inline]
    fn mask_from(index: u32, width: u32) -> Self {
        Self::all_ones(width).shl(index, width)
    }

    /// Zero if `index` is the width or more.
    #[inline]
    fn one_bit(index: u32, width: u32) -> Self {
        Self::small(1, width).shl(index, width)
    }

    #[inline]
    fn sign_mask(width: u32) -> Self {
        let ones = Self::all_ones(width);
        ones.xor(&ones.lshr(1))
    }

    #[inline]
    fn not(&self, width: u32) -> Self {
        self.xor(&Self::all_ones(width))
    }

    #[inline]
    fn negated(&self, width: u32) -> Self {
        Self::zero(width).minus(self, width)
    }

    #[inline]
    fn has_sign(&self, width: u32) -> bool {
        self.bit(width - 1)
    }

    /// All ones for a negative value, else zero.
    #[inline]
    fn sign_fill(&self, width: u32) -> Self {
        Self::small(self.has_sign(width).into(), width).negated(width)
    }

    /// Maps the signed order onto the unsigned one, and back.
    #[inline]
    fn flip_sign(&self, width: u32) -> Self {
        self.xor(&Self::sign_mask(width))
    }

    #[inline]
    fn magnitude(&self, width: u32) -> Self {
        if self.has_sign(width) { self.negated(width) } else { self.clone() }
    }

    #[inline]
    fn ashr(&self, amount: u32, width: u32) -> Self {
        let fill = self.sign_fill(width);
        self.xor(&fill).lshr(amount).xor(&fill)
    }

    /// The amount is at most the width.
    #[inline]
    fn rotl(&self, amount: u32, width: u32) -> Self {
        self.shl(amount, width).or(&self.lshr(width - amount))
    }

    /// Copies bit `from - 1` into the bits above it.
    #[inline]
    fn sext_from(&self, from: u32, width: u32) -> Self {
        self.shl(width - from, width).ashr(width - from, width)
    }

    /// The width is a whole number of bytes.
    #[inline]
    fn bytes_swapped(&self, width: u32) -> Self {
        let mut limbs = self.reversed(width).limbs();
        for limb in &mut limbs {
            *limb = limb.reverse_bits().swap_bytes();
        }
        Self::from_limbs(&limbs, width)
    }

    #[inline]
    fn high_zeros(&self, width: u32) -> u32 {
        width - self.active_bits()
    }

    #[inline]
    fn high_ones(&self, width: u32) -> u32 {
        self.not(width).high_zeros(width)
    }

    #[inline]
    fn low_ones(&self, width: u32) -> u32 {
        self.not(width).low_zeros(width)
    }

    /// The bits above the highest set one.
    #[inline]
    fn mask_above(&self, width: u32) -> Self {
        Self::mask_from(self.active_bits(), width)
    }

    #[inline]
    fn sign_bits(&self, width: u32) -> u32 {
        self.xor(&self.sign_fill(width)).high_zeros(width)
    }

    /// The high half of the signed product.
    #[inline]
    fn signed_high_product(&self, other: &Self, width: u32) -> Self {
        // Read as unsigned, a negative factor is 2^width too large.
        let excess = self.sign_fill(width).and(other).plus(&other.sign_fill(width).and(self), width);
        self.full_product(other, width).1.minus(&excess, width)
    }

    /// The sum or the difference, clamped to the range of the type.
    #[inline]
    fn clamped(&self, other: &Self, subtract: bool, signed: bool, width: u32) -> Self {
        let result = if subtract { self.minus(other, width) } else { self.plus(other, width) };
        let (overflows, limit) = match (signed, subtract) {
            (false, false) => (result < *self, Self::all_ones(width)),
            (false, true) => (self < other, Self::zero(width)),
            (true, _) => {
                let addend = if subtract { other.not(width) } else { other.clone() };
                let overflows = self.xor(&result).and(&addend.xor(&result)).has_sign(width);
                (overflows, Self::all_ones(width).lshr(1).xor(&self.sign_fill(width)))
            }
        };
        if overflows { limit } else { result }
    }
}
