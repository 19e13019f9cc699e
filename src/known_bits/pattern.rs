//! Known bits of any width: the form that is stored, printed and handed to users.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::Known;
use crate::Error;
use crate::dag::Type;
use crate::support::bits::{Word, limbs, with_word};

/// What is known of each bit of an integer: zero, one or nothing.
///
/// It prints and parses as a pattern, most significant bit first. A bit is never both zero and one.
/// The width is from 1 to [`Type::MAX_BITS`], and every method that takes a width panics on another.
///
/// ```
/// use bitdag::known_bits::KnownBits;
///
/// let known: KnownBits = "00??1".parse()?;
/// assert_eq!((known.width(), known.min_leading_zeros()), (5, 2));
/// assert!(known.is_non_negative());
/// assert_eq!(known.sext(8).to_string(), "00000??1");
/// # Ok::<(), bitdag::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct KnownBits {
    /// The low 128 bits of the masks of zeros and of ones.
    low: [[u64; 2]; 2],
    /// The whole masks, if there is more.
    wide: Option<Box<[Vec<u64>; 2]>>,
    width: u32,
}

#[track_caller]
fn check_width(width: u32) {
    assert!((1..=Type::MAX_BITS).contains(&width), "a width of {width} bits is not from 1 to Type::MAX_BITS");
}

impl KnownBits {
    /// Nothing known.
    pub fn unknown(width: u32) -> Self {
        check_width(width);
        Self::from_masks(&[], &[], width)
    }

    /// The low bits of `value`, zero-extended if the width is above 128.
    pub fn constant(value: u128, width: u32) -> Self {
        check_width(width);
        with_word!(width, W => Known::constant(W::from_limbs(&value.low_limbs(), width), width).into())
    }

    /// From LLVM's two masks, each as 64-bit words, least significant first. Missing words are zero.
    ///
    /// # Errors
    /// If a bit is in both masks, or above the width.
    pub fn from_words(zero: &[u64], one: &[u64], width: u32) -> Result<Self, Error> {
        check_width(width);
        if zero.iter().zip(one).any(|(zero, one)| zero & one != 0) {
            return Err(Error::new("the masks contradict each other: a bit is both zero and one"));
        }
        let known = Self::from_masks(zero, one, width);
        let population = |words: &[u64]| words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
        if population(zero) + population(one) != u64::from(known.count_known()) {
            return Err(Error::new(format!("a mask has bits above the width of {width}")));
        }
        Ok(known)
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The mask of known zeros as 64-bit words, least significant first.
    pub fn zero_words(&self) -> &[u64] {
        self.mask(0)
    }

    /// The mask of known ones as 64-bit words, least significant first.
    pub fn one_words(&self) -> &[u64] {
        self.mask(1)
    }

    /// The value of a bit, counted from the least significant, if it is known.
    ///
    /// # Panics
    /// If there is no such bit.
    pub fn bit(&self, index: u32) -> Option<bool> {
        assert!(index < self.width, "there is no bit {index} among {}", self.width);
        let is_set = |mask| limbs::window(mask, index) & 1 != 0;
        (is_set(self.zero_words()) || is_set(self.one_words())).then(|| is_set(self.one_words()))
    }

    /// How many bits are known.
    pub fn count_known(&self) -> u32 {
        self.zero_words().iter().zip(self.one_words()).map(|(zero, one)| (zero | one).count_ones()).sum()
    }

    /// Whether no bit is known.
    pub fn is_unknown(&self) -> bool {
        self.count_known() == 0
    }

    /// Whether every bit is known.
    pub fn is_constant(&self) -> bool {
        self.count_known() == self.width
    }

    /// Whether the sign bit is known to be zero.
    pub fn is_non_negative(&self) -> bool {
        self.bit(self.width - 1) == Some(false)
    }

    /// Whether the sign bit is known to be one.
    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1) == Some(true)
    }

    /// How many of the highest bits are known to be zero.
    pub fn min_leading_zeros(&self) -> u32 {
        with_word!(self.width, W => self.get::<W>().min_leading_zeros())
    }

    /// How many of the highest bits are known to be one.
    pub fn min_leading_ones(&self) -> u32 {
        with_word!(self.width, W => self.get::<W>().min_leading_ones())
    }

    /// How many of the lowest bits are known to be zero.
    pub fn min_trailing_zeros(&self) -> u32 {
        with_word!(self.width, W => self.get::<W>().min_trailing_zeros())
    }

    /// How many of the highest bits are known to equal the sign bit, which is one of them.
    pub fn min_sign_bits(&self) -> u32 {
        with_word!(self.width, W => self.get::<W>().min_sign_bits())
    }

    /// Whether every bit that `other` knows is known here too, with the same value.
    ///
    /// # Panics
    /// If the widths differ.
    pub fn implies(&self, other: &Self) -> bool {
        self.intersect_with(other) == *other
    }

    /// The knowledge that both have: what holds of a value that matches either.
    ///
    /// # Panics
    /// If the widths differ.
    #[must_use]
    pub fn intersect_with(&self, other: &Self) -> Self {
        self.check_same_width(other);
        self.zip(other, |a, b| a & b)
    }

    /// The knowledge that either has: what holds of a value that matches both. It is `None` if
    /// they contradict each other.
    ///
    /// # Panics
    /// If the widths differ.
    pub fn union_with(&self, other: &Self) -> Option<Self> {
        self.check_same_width(other);
        let both = self.zip(other, |a, b| a | b);
        both.zero_words().iter().zip(both.one_words()).all(|(zero, one)| zero & one == 0).then_some(both)
    }

    /// Cut to `width`, or extended to it with unknown bits.
    #[must_use]
    pub fn anyext(&self, width: u32) -> Self {
        check_width(width);
        Self::from_masks(self.zero_words(), self.one_words(), width)
    }

    /// Cut to `width`, or extended to it with zeros.
    #[must_use]
    pub fn zext(&self, width: u32) -> Self {
        check_width(width);
        with_word!(width, W => self.resized::<W>(width).zext_from(self.width).into())
    }

    /// Cut to `width`, or extended to it with copies of the sign bit.
    #[must_use]
    pub fn sext(&self, width: u32) -> Self {
        check_width(width);
        with_word!(width, W => self.resized::<W>(width).sext_from(self.width.min(width)).into())
    }

    /// The low `width` bits.
    ///
    /// # Panics
    /// If there are not so many.
    #[must_use]
    pub fn trunc(&self, width: u32) -> Self {
        self.extract_bits(width, 0)
    }

    /// The `width` bits from bit `offset` up.
    ///
    /// # Panics
    /// If there are not so many.
    #[must_use]
    pub fn extract_bits(&self, width: u32, offset: u32) -> Self {
        assert!(offset.saturating_add(width) <= self.width, "the field is not within {} bits", self.width);
        let mut field = Self::unknown(width);
        field.learn(0, self, offset, width);
        field
    }

    /// These bits above those of `low`.
    #[must_use]
    pub fn concat(&self, low: &Self) -> Self {
        let mut both = low.anyext(low.width + self.width);
        both.learn(low.width, self, 0, self.width);
        both
    }

    /// Fills `count` unknown bits from bit `to` up with those of `source` from bit `from` up.
    pub(super) fn learn(&mut self, to: u32, source: &Self, from: u32, count: u32) {
        for (index, low) in self.low.iter_mut().enumerate() {
            if let Some(wide) = &mut self.wide {
                limbs::copy_bits(&mut wide[index], to, source.mask(index), from, count);
                low.copy_from_slice(&wide[index][..2]);
            } else {
                limbs::copy_bits(low, to, source.mask(index), from, count);
            }
        }
    }

    /// The same bits in a word that holds them.
    pub(crate) fn get<W: Word>(&self) -> Known<W> {
        if W::IS_MACHINE {
            // The bits above the width are clear already, so a mask would be wasted work.
            let whole = 8 * size_of::<W>() as u32;
            return Known { width: self.width, ..self.resized(whole) };
        }
        self.resized(self.width)
    }

    /// Cut to `width`, or extended to it with unknown bits.
    pub(super) fn resized<W: Word>(&self, width: u32) -> Known<W> {
        let mask = |index: usize| {
            W::from_limbs(if W::IS_MACHINE { &self.low[index][..] } else { self.mask(index) }, width)
        };
        Known { zero: mask(0), one: mask(1), width }
    }

    #[track_caller]
    pub(super) fn check_same_width(&self, other: &Self) {
        assert!(self.width == other.width, "the widths differ: {} and {} bits", self.width, other.width);
    }

    fn mask(&self, index: usize) -> &[u64] {
        match &self.wide {
            Some(wide) => &wide[index],
            None => &self.low[index][..if self.width > 64 { 2 } else { 1 }],
        }
    }

    /// Takes the low `width` bits of each mask.
    fn from_masks(zero: &[u64], one: &[u64], width: u32) -> Self {
        let cut = |mask| {
            let mut cut = limbs::zeroed(width);
            limbs::copy_bits(&mut cut, 0, mask, 0, width);
            cut.into_vec()
        };
        let low = [zero, one].map(|mask| u128::from_limbs(mask, width.min(128)).low_limbs());
        Self { low, wide: (width > 128).then(|| Box::new([cut(zero), cut(one)])), width }
    }

    fn zip(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let low = [0, 1].map(|mask| [0, 1].map(|limb| combine(self.low[mask][limb], other.low[mask][limb])));
        let whole =
            |mask| self.mask(mask).iter().zip(other.mask(mask)).map(|(&a, &b)| combine(a, b)).collect();
        Self { low, wide: self.wide.is_some().then(|| Box::new([0, 1].map(whole))), width: self.width }
    }
}

impl<W: Word> From<Known<W>> for KnownBits {
    fn from(Known { zero, one, width }: Known<W>) -> Self {
        if W::IS_MACHINE {
            Self { low: [zero.low_limbs(), one.low_limbs()], wide: None, width }
        } else {
            Self::from_masks(&zero.limbs(), &one.limbs(), width)
        }
    }
}

impl fmt::Display for KnownBits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (zero, one) = (self.zero_words(), self.one_words());
        let symbol = |index: usize| {
            let bit = |mask: &[u64]| (mask[index / 64] >> (index % 64) & 1) as usize;
            ['?', '0', '1'][bit(zero) + 2 * bit(one)]
        };
        f.pad(&(0..self.width as usize).rev().map(symbol).collect::<String>())
    }
}

impl Serialize for KnownBits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Debug for KnownBits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KnownBits({self})")
    }
}

impl FromStr for KnownBits {
    type Err = Error;

    fn from_str(pattern: &str) -> Result<Self, Error> {
        if let Some(stray) = pattern.chars().find(|symbol| !matches!(symbol, '0' | '1' | '?')) {
            return Err(Error::new(match stray {
                '!' => "the pattern is contradictory: `!` marks a bit that is both zero and one".to_owned(),
                _ => format!("a pattern holds only `0`, `1` and `?`, not {stray:?}"),
            }));
        }
        if !(1..=Type::MAX_BITS as usize).contains(&pattern.len()) {
            let (most, found) = (Type::MAX_BITS, pattern.len());
            return Err(Error::new(format!("a pattern has from 1 to {most} bits, not {found}")));
        }
        let mask = |symbol: u8| -> limbs::Limbs {
            let limb = |chunk: &[u8]| chunk.iter().fold(0, |limb, &bit| limb << 1 | u64::from(bit == symbol));
            pattern.as_bytes().rchunks(64).map(limb).collect()
        };
        Ok(Self::from_masks(&mask(b'0'), &mask(b'1'), pattern.len() as u32))
    }
}
