//! A concrete value of any type.

use crate::support::bits::Word;
use crate::support::bits::limbs::{self, Limbs};

/// The bits of a value, with a vector's lanes end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Datum {
    pub bits: Limbs,
    /// The bits that are poison; empty if none is. A lane with one such bit is poison.
    poison: Limbs,
    /// Whether it depends on a choice that another graph of the same function need not repeat.
    pub is_arbitrary: bool,
}

impl Datum {
    pub fn new(bits: Limbs) -> Self {
        Self { bits, ..Self::default() }
    }

    pub fn zero(width: u32) -> Self {
        Self::new(limbs::zeroed(width))
    }

    pub fn poison(width: u32) -> Self {
        let mut datum = Self::zero(width);
        datum.spoil(0, width);
        datum
    }

    /// The `width` bits from bit `start` up, of bits that are all zero past the end.
    pub fn field(bits: &[u64], start: u32, width: u32) -> Limbs {
        let mut field = limbs::zeroed(width);
        limbs::copy_bits(&mut field, 0, bits, start, width);
        field
    }

    /// The low 64 bits, whether or not they are poison.
    pub fn low(&self) -> u64 {
        self.bits.first().copied().unwrap_or(0)
    }

    /// The value of a scalar of at most 64 bits, unless it is poison.
    pub fn word(&self) -> Option<u64> {
        self.poison.is_empty().then(|| self.low())
    }

    /// A lane of `width` bits, zero-extended to `wide`, unless it is poison.
    #[inline]
    pub fn lane<W: Word>(&self, lane: u32, width: u32, wide: u32) -> Option<W> {
        if self.is_poison(lane * width, width) {
            return None;
        }
        Some(match width {
            ..=64 => W::small(limbs::window(&self.bits, lane * width) & u64::MAX >> (64 - width), wide),
            _ => W::from_limbs(&Self::field(&self.bits, lane * width, width), wide),
        })
    }

    #[inline]
    pub fn is_poison(&self, start: u32, width: u32) -> bool {
        !self.poison.is_empty() && Self::field(&self.poison, start, width).iter().any(|&limb| limb != 0)
    }

    /// Sets a lane that is still zero; `None` is poison.
    #[inline]
    pub fn set_lane(&mut self, lane: u32, width: u32, value: Option<&[u64]>) {
        match value {
            Some(value) => limbs::copy_bits(&mut self.bits, lane * width, value, 0, width),
            None => self.spoil(lane * width, width),
        }
    }

    /// Copies bits, poison or not, to a place that is still zero.
    pub fn copy(&mut self, to: u32, source: &Self, from: u32, count: u32) {
        limbs::copy_bits(&mut self.bits, to, &source.bits, from, count);
        if source.is_poison(from, count) {
            self.poison.resize(self.bits.len(), 0);
            limbs::copy_bits(&mut self.poison, to, &source.poison, from, count);
        }
    }

    /// Makes some bits poison.
    pub fn spoil(&mut self, start: u32, count: u32) {
        self.poison.resize(self.bits.len(), 0);
        for done in (0..count).step_by(64) {
            limbs::copy_bits(&mut self.poison, start + done, &[u64::MAX], 0, (count - done).min(64));
        }
    }
}
