//! A concrete value of any type.

use super::Input;
use crate::dag::Type;
use crate::support::bits::Word;
use crate::support::bits::limbs::{self, Limbs};

/// The bits of a value, with a vector's lanes end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Datum {
    pub bits: Limbs,
    /// The bits that are poison; empty if none is. A lane with one such bit is poison.
    poison: Limbs,
    pub taint: Taint,
}

/// How strictly another graph of the same function has to reproduce a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    #[default]
    Exact,
    /// The value depends on the bits that a `freeze` or an `any_extend` chose, but no choice makes it poison.
    Chosen,
    /// The value could be anything, even poison.
    Unknown,
}

/// The stack slot or the global whose address a value is computed from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Provenance {
    #[default]
    None,
    Object(Input),
    Several,
}

/// What a value inherits from those that it is computed from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Taint {
    pub certainty: Certainty,
    pub provenance: Provenance,
}

impl Taint {
    pub fn include(&mut self, other: Self) {
        self.certainty = self.certainty.max(other.certainty);
        self.provenance = match (self.provenance, other.provenance) {
            (Provenance::None, only) | (only, Provenance::None) => only,
            (a, b) if a == b => a,
            _ => Provenance::Several,
        };
    }
}

impl Datum {
    pub fn new(bits: Limbs) -> Self {
        Self { bits, ..Self::default() }
    }

    /// The low `width` bits of a word, or poison for `None`.
    pub fn of_word(word: Option<u64>, width: u32) -> Self {
        word.map_or_else(|| Self::poison(width), |word| Self::new(Self::field(&[word], 0, width)))
    }

    pub fn zero(width: u32) -> Self {
        Self::new(limbs::zeroed(width))
    }

    pub fn poison(width: u32) -> Self {
        let mut datum = Self::zero(width);
        datum.set_poison(0, width);
        datum
    }

    #[must_use]
    /// Weakens the value's certainty to `certainty`, unless it is weaker already.
    pub fn at_best(mut self, certainty: Certainty) -> Self {
        self.taint.certainty = self.taint.certainty.max(certainty);
        self
    }

    pub fn is_exact(&self) -> bool {
        self.taint.certainty == Certainty::Exact
    }

    /// The first lane in which this value does not refine `before`. Anything refines a value that is not exact.
    pub fn fails_to_refine(&self, before: &Self, ty: Type) -> Option<u32> {
        let width = ty.lane_bits();
        (0..ty.lanes()).filter(|_| before.is_exact()).find(|&lane| {
            let [old, new] = [before, self].map(|it| Self::field(&it.bits, lane * width, width));
            !before.is_poison(lane * width, width) && (self.is_poison(lane * width, width) || old != new)
        })
    }

    /// The `width` bits of `bits` from bit `start` up, padded with zeros past its end.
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
            None => self.set_poison(lane * width, width),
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

    pub fn set_poison(&mut self, start: u32, count: u32) {
        self.poison.resize(self.bits.len(), 0);
        for done in (0..count).step_by(64) {
            limbs::copy_bits(&mut self.poison, start + done, &[u64::MAX], 0, (count - done).min(64));
        }
    }
}
