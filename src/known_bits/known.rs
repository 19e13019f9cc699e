//! Known bits in one type of word: the form that transfer functions compute on.

use crate::support::bits::Word;

/// The bits known to be zero and those known to be one. No bit is in both, or above the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Known<W> {
    pub zero: W,
    pub one: W,
    pub width: u32,
}

pub(crate) type Known64 = Known<u64>;

impl<W: Word> Known<W> {
    #[inline]
    pub fn unknown(width: u32) -> Self {
        Self { zero: W::zero(width), one: W::zero(width), width }
    }

    /// The low `width` bits of `bits`.
    #[inline]
    pub fn constant(bits: W, width: u32) -> Self {
        Self::masked(&bits, &W::all_ones(width), width)
    }

    /// The answer for an operation that never has a result. Any would do; this is LLVM's.
    #[inline]
    pub fn poison(width: u32) -> Self {
        Self::zeros(W::all_ones(width), width)
    }

    #[inline]
    pub fn zeros(zero: W, width: u32) -> Self {
        Self { zero, one: W::zero(width), width }
    }

    /// The bits of `bits` that `mask` selects.
    #[inline]
    pub fn masked(bits: &W, mask: &W, width: u32) -> Self {
        Self { zero: mask.and_not(bits), one: mask.and(bits), width }
    }

    /// What all values from `low` to `high` share. The range may be signed or unsigned.
    #[inline]
    pub fn between(low: &W, high: &W, width: u32) -> Self {
        Self::masked(low, &low.xor(high).mask_above(width), width)
    }

    /// The leading zeros of `limit`.
    #[inline]
    pub fn at_most(limit: &W, width: u32) -> Self {
        Self::zeros(limit.mask_above(width), width)
    }

    #[inline]
    pub fn known_mask(&self) -> W {
        self.zero.or(&self.one)
    }

    #[inline]
    pub fn unknown_mask(&self) -> W {
        self.known_mask().not(self.width)
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        self.known_mask().is_zero()
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        self.unknown_mask().is_zero()
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.max().is_zero()
    }

    #[inline]
    pub fn is_non_negative(&self) -> bool {
        self.zero.has_sign(self.width)
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.one.has_sign(self.width)
    }

    #[inline]
    pub fn min(&self) -> W {
        self.one.clone()
    }

    #[inline]
    pub fn max(&self) -> W {
        self.zero.not(self.width)
    }

    #[inline]
    pub fn signed_min(&self) -> W {
        self.one.or(&W::sign_mask(self.width).and_not(&self.zero))
    }

    #[inline]
    pub fn signed_max(&self) -> W {
        self.max().and_not(&W::sign_mask(self.width).and_not(&self.one))
    }

    #[inline]
    pub fn min_leading_zeros(&self) -> u32 {
        self.zero.high_ones(self.width)
    }

    #[inline]
    pub fn min_leading_ones(&self) -> u32 {
        self.one.high_ones(self.width)
    }

    #[inline]
    pub fn max_leading_zeros(&self) -> u32 {
        self.one.high_zeros(self.width)
    }

    #[inline]
    pub fn min_trailing_zeros(&self) -> u32 {
        self.zero.low_ones(self.width)
    }

    #[inline]
    pub fn max_trailing_zeros(&self) -> u32 {
        self.one.low_zeros(self.width)
    }

    #[inline]
    pub fn min_sign_bits(&self) -> u32 {
        // The mask that holds the sign bit, if either does, is the greater.
        (&self.zero).max(&self.one).high_ones(self.width).max(1)
    }

    /// What holds of a value that is one of the two.
    #[inline]
    pub fn intersect_with(self, other: Self) -> Self {
        Self { zero: self.zero.and(&other.zero), one: self.one.and(&other.one), width: self.width }
    }

    /// What holds of a value that is both. If they contradict each other, it is poison.
    #[inline]
    pub fn union_with(self, other: Self) -> Self {
        let (zero, one) = (self.zero.or(&other.zero), self.one.or(&other.one));
        if zero.and(&one).is_zero() {
            Self { zero, one, width: self.width }
        } else {
            Self::poison(self.width)
        }
    }

    /// As `union_with`, but a contradiction leaves `base` as it is.
    #[inline]
    pub fn refining(self, base: Self) -> Self {
        let contradicts = !self.zero.and(&base.one).or(&self.one.and(&base.zero)).is_zero();
        if contradicts { base } else { self.union_with(base) }
    }

    /// Makes the bits of `mask` known zeros, whatever they were.
    #[inline]
    pub fn with_zeros(&self, mask: &W) -> Self {
        Self { zero: self.zero.or(mask), one: self.one.and_not(mask), width: self.width }
    }

    /// Makes the bits of `mask` known ones, whatever they were.
    #[inline]
    pub fn with_ones(&self, mask: &W) -> Self {
        self.not().with_zeros(mask).not()
    }

    /// Moves both masks in the same way.
    #[inline]
    pub fn map(&self, change: impl Fn(&W) -> W) -> Self {
        Self { zero: change(&self.zero), one: change(&self.one), width: self.width }
    }

    #[inline]
    pub fn not(&self) -> Self {
        Self { zero: self.one.clone(), one: self.zero.clone(), width: self.width }
    }

    /// Maps the signed order onto the unsigned one, and back.
    #[inline]
    pub fn flip_sign(&self) -> Self {
        let flip = self.known_mask().and(&W::sign_mask(self.width));
        self.map(|mask| mask.xor(&flip))
    }

    /// The low `from` bits, with zeros above.
    #[inline]
    pub fn zext_from(&self, from: u32) -> Self {
        self.with_zeros(&W::mask_from(from, self.width))
    }

    /// The low `from` bits, with copies of their sign above.
    #[inline]
    pub fn sext_from(&self, from: u32) -> Self {
        self.map(|mask| mask.sext_from(from, self.width))
    }

    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        let width = self.width;
        Self { zero: self.max().shl(amount, width).not(width), one: self.one.shl(amount, width), width }
    }

    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        let width = self.width;
        Self { zero: self.max().lshr(amount).not(width), one: self.one.lshr(amount), width }
    }

    #[inline]
    pub fn ashr(&self, amount: u32) -> Self {
        self.map(|mask| mask.ashr(amount, self.width))
    }

    /// The amount is at most the width.
    #[inline]
    pub fn rotl(&self, amount: u32) -> Self {
        self.map(|mask| mask.rotl(amount, self.width))
    }
}
