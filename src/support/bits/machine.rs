//! Widths that fit the machine's own integers.

use super::Word;
use super::limbs::Limbs;

macro_rules! machine_word {
    ($word:ty) => {
        impl Word for $word {
            const IS_MACHINE: bool = true;

            fn from_limbs(limbs: &[u64], width: u32) -> Self {
                let limb = |index: usize| u128::from(limbs.get(index).copied().unwrap_or(0));
                (limb(0) | limb(1) << 64) as Self & Self::all_ones(width)
            }

            fn limbs(&self) -> Limbs {
                Limbs::from_buf(self.low_limbs())
            }

            fn low_limbs(&self) -> [u64; 2] {
                let bits = u128::from(*self);
                [bits as u64, (bits >> 64) as u64]
            }

            fn all_ones(width: u32) -> Self {
                Self::MAX >> (Self::BITS - width)
            }

            fn and(&self, other: &Self) -> Self {
                self & other
            }

            fn or(&self, other: &Self) -> Self {
                self | other
            }

            fn xor(&self, other: &Self) -> Self {
                self ^ other
            }

            fn and_not(&self, other: &Self) -> Self {
                self & !other
            }

            fn shl(&self, amount: u32, width: u32) -> Self {
                self.unbounded_shl(amount) & Self::all_ones(width)
            }

            fn lshr(&self, amount: u32) -> Self {
                self.unbounded_shr(amount)
            }

            fn reversed(&self, width: u32) -> Self {
                self.reverse_bits() >> (Self::BITS - width)
            }

            fn bytes_swapped(&self, width: u32) -> Self {
                self.swap_bytes() >> (Self::BITS - width)
            }

            fn plus(&self, other: &Self, width: u32) -> Self {
                self.wrapping_add(*other) & Self::all_ones(width)
            }

            fn minus(&self, other: &Self, width: u32) -> Self {
                self.wrapping_sub(*other) & Self::all_ones(width)
            }

            fn times(&self, other: &Self, width: u32) -> Self {
                self.wrapping_mul(*other) & Self::all_ones(width)
            }

            fn full_product(&self, other: &Self, width: u32) -> (Self, Self) {
                // With one factor moved to the top of the word, the halves part at a word boundary.
                let spare = Self::BITS - width;
                let (low, high) = (self << spare).carrying_mul(*other, 0);
                (low >> spare, high)
            }

            fn div_rem(&self, divisor: &Self) -> (Self, Self) {
                (self / divisor, self % divisor)
            }

            fn is_zero(&self) -> bool {
                *self == 0
            }

            fn bit(&self, index: u32) -> bool {
                self >> index & 1 != 0
            }

            fn active_bits(&self) -> u32 {
                Self::BITS - self.leading_zeros()
            }

            fn low_zeros(&self, width: u32) -> u32 {
                self.trailing_zeros().min(width)
            }

            fn population(&self) -> u32 {
                self.count_ones()
            }
        }
    };
}

machine_word!(u64);
machine_word!(u128);
