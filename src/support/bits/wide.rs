//! Widths above 128 bits.
//!
//! In apint 0.2.0, multiplication and division panic above 64 bits, and `ashr` and `is_all_set`
//! are wrong at some widths, so those are built here from the operations that work.

use std::cmp::Ordering;

use apint::{ApInt, BitWidth, Width};

use super::Word;
use super::limbs::{self, Limbs};

/// An integer on the heap, of exactly the width that its user keeps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Wide(ApInt);

const SAME_WIDTH: &str = "operands have one width";
const IN_RANGE: &str = "the position is below the width";

fn bit_width(width: u32) -> BitWidth {
    BitWidth::new(width as usize).expect("an integer has at least one bit")
}

impl Wide {
    fn width(&self) -> u32 {
        self.0.width().to_usize() as u32
    }
}

impl Ord for Wide {
    fn cmp(&self, other: &Self) -> Ordering {
        match self.0.checked_ult(&other.0).expect(SAME_WIDTH) {
            true => Ordering::Less,
            false if self == other => Ordering::Equal,
            false => Ordering::Greater,
        }
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Word for Wide {
    const IS_MACHINE: bool = false;

    fn from_limbs(limbs: &[u64], width: u32) -> Self {
        // apint is built from arrays of a few fixed lengths, most significant limb first.
        const CHUNK: usize = 16;
        let mut value = Self(ApInt::zero(bit_width(width)));
        for chunk in limbs.chunks(CHUNK).rev() {
            let digits: [u64; CHUNK] =
                std::array::from_fn(|i| chunk.get(CHUNK - 1 - i).copied().unwrap_or(0));
            let low = Self(ApInt::from(digits).into_zero_resize(bit_width(width)));
            value = value.shl(64 * CHUNK as u32, width).or(&low);
        }
        value
    }

    fn limbs(&self) -> Limbs {
        let mut rest = self.0.clone();
        let mut limbs = Limbs::from_slice(&[rest.resize_to_u64()]);
        for _ in 1..self.width().div_ceil(64) {
            rest.checked_lshr_assign(64).expect(IN_RANGE);
            limbs.push(rest.resize_to_u64());
        }
        limbs
    }

    fn low_limbs(&self) -> [u64; 2] {
        self.0.resize_to_u128().low_limbs()
    }

    fn all_ones(width: u32) -> Self {
        Self(ApInt::all_set(bit_width(width)))
    }

    fn small(value: u64, width: u32) -> Self {
        Self(ApInt::from_u64(value).into_zero_resize(bit_width(width)))
    }

    fn and(&self, other: &Self) -> Self {
        Self(&self.0 & &other.0)
    }

    fn or(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    fn xor(&self, other: &Self) -> Self {
        Self(&self.0 ^ &other.0)
    }

    fn and_not(&self, other: &Self) -> Self {
        Self(!other.0.clone() & &self.0)
    }

    fn shl(&self, amount: u32, width: u32) -> Self {
        if amount >= width {
            return Self::zero(width);
        }
        Self(self.0.clone().into_checked_shl(amount as usize).expect(IN_RANGE))
    }

    fn lshr(&self, amount: u32) -> Self {
        if amount >= self.width() {
            return Self::zero(self.width());
        }
        Self(self.0.clone().into_checked_lshr(amount as usize).expect(IN_RANGE))
    }

    fn reversed(&self, width: u32) -> Self {
        let padded: Limbs = self.limbs().iter().rev().map(|limb| limb.reverse_bits()).collect();
        field(&padded, width.next_multiple_of(64) - width, width)
    }

    fn plus(&self, other: &Self, _: u32) -> Self {
        Self(&self.0 + &other.0)
    }

    fn minus(&self, other: &Self, _: u32) -> Self {
        Self(&self.0 - &other.0)
    }

    fn times(&self, other: &Self, width: u32) -> Self {
        self.full_product(other, width).0
    }

    fn full_product(&self, other: &Self, width: u32) -> (Self, Self) {
        let product = limbs::product(&self.limbs(), &other.limbs());
        (field(&product, 0, width), field(&product, width, width))
    }

    fn div_rem(&self, divisor: &Self) -> (Self, Self) {
        let width = self.width();
        // A shift that fills the divisor's top limb changes only the scale of the remainder.
        let scale = divisor.active_bits().next_multiple_of(64) - divisor.active_bits();
        let scaled = |value: &Self, bits: u32| {
            let mut limbs = limbs::zeroed(bits);
            limbs::copy_bits(&mut limbs, scale, &value.limbs(), 0, value.active_bits());
            limbs
        };
        let mut rest = scaled(self, width + 128);
        let quotient = limbs::divide(&mut rest, &scaled(divisor, divisor.active_bits()));
        (Self::from_limbs(&quotient, width), field(&rest, scale, width))
    }

    fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    fn bit(&self, index: u32) -> bool {
        self.0.get_bit_at(index as usize).expect(IN_RANGE).to_bool()
    }

    fn active_bits(&self) -> u32 {
        self.width() - self.0.leading_zeros() as u32
    }

    fn low_zeros(&self, _: u32) -> u32 {
        self.0.trailing_zeros() as u32
    }

    fn population(&self) -> u32 {
        self.0.count_ones() as u32
    }
}

/// The `width` bits of a number from bit `offset` up.
fn field(number: &[u64], offset: u32, width: u32) -> Wide {
    let mut field = limbs::zeroed(width);
    limbs::copy_bits(&mut field, 0, number, offset, width);
    Wide::from_limbs(&field, width)
}
