//! What comparisons say of an integer: its least and greatest value, as unsigned and as signed.

use crate::dag::Predicate;
use crate::known_bits::Known64;
use crate::lowering::{Facts, Given};
use crate::support::bits::Word;

/// The first and the last value. It is empty if the first is the greater.
pub(super) type Interval = (i128, i128);

#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub unsigned: Interval,
    pub signed: Interval,
    known: Known64,
}

fn overlap(a: Interval, b: Interval) -> Interval {
    (a.0.max(b.0), a.1.min(b.1))
}

impl Bounds {
    pub fn of(Facts { known, sign_bits }: Facts) -> Self {
        let signed = |bits: u64| i128::from(bits.sext_from(known.width, 64) as i64);
        let reach = 1 << (known.width - sign_bits);
        Self {
            unsigned: (known.min().into(), known.max().into()),
            signed: overlap((signed(known.signed_min()), signed(known.signed_max())), (-reach, reach - 1)),
            known,
        }
    }

    pub fn any(width: u32) -> Self {
        Self::of(Facts::unknown(width))
    }

    pub fn given(Given { known, first, span }: Given) -> Self {
        let range = Self::between((first.into(), i128::from(first) + i128::from(span)), known.width);
        Self::of(Facts { known, sign_bits: 1 }).and(range)
    }

    /// The low `width` bits of the numbers in an interval.
    pub fn between((first, last): Interval, width: u32) -> Self {
        let any = Self::any(width);
        let within = |all: Interval| {
            let start = (first - all.0).rem_euclid(1 << width) + all.0;
            if start + (last - first) <= all.1 { (start, start + (last - first)) } else { all }
        };
        Self { unsigned: within(any.unsigned), signed: within(any.signed), ..any }
    }

    /// The bounds of `x`, if `x predicate y` holds for some `y` within these bounds.
    pub fn compared(self, predicate: Predicate) -> Self {
        use Predicate::*;
        let mut bounds = Self::any(self.known.width);
        let gap = i128::from(matches!(predicate, Ult | Ugt | Slt | Sgt));
        match predicate {
            Eq => return self,
            Ne => {}
            Ult | Ule => bounds.unsigned.1 = self.unsigned.1 - gap,
            Ugt | Uge => bounds.unsigned.0 = self.unsigned.0 + gap,
            Slt | Sle => bounds.signed.1 = self.signed.1 - gap,
            Sgt | Sge => bounds.signed.0 = self.signed.0 + gap,
        }
        bounds
    }

    /// The bounds after adding a number from an interval, with wrapping.
    pub fn plus(self, (least, most): Interval) -> Self {
        let moved = |(first, last): Interval| Self::between((first + least, last + most), self.known.width);
        moved(self.unsigned).and(moved(self.signed))
    }

    /// The bounds of `x`, if these are those of `x & mask`.
    pub fn before_mask(self, mask: u64) -> Self {
        Self::of(Facts { known: self.facts().known.map(|bits| bits & mask), sign_bits: 1 })
    }

    /// What holds of a value that is within both.
    pub fn and(self, other: Self) -> Self {
        let (mut unsigned, mut signed) =
            (overlap(self.unsigned, other.unsigned), overlap(self.signed, other.signed));
        // Below the sign bit, the two orders are one.
        if signed.0 >= 0 || unsigned.1 < 1 << (self.known.width - 1) {
            unsigned = overlap(unsigned, signed);
            signed = unsigned;
        }
        Self { unsigned, signed, known: other.known.refining(self.known) }
    }

    /// Empty bounds belong to code that never runs, and give only their known bits.
    pub fn facts(self) -> Facts {
        let (Self { unsigned, signed, known }, width) = (self.and(self), self.known.width);
        if unsigned.0 > unsigned.1 || signed.0 > signed.1 {
            return Facts { known, sign_bits: 1 };
        }
        let bits = |number: i128| number as u64 & u64::all_ones(width);
        let shared = |(first, last): Interval| Known64::between(&bits(first), &bits(last), width);
        Facts {
            known: shared(unsigned).refining(shared(signed).refining(known)),
            sign_bits: bits(signed.0).sign_bits(width).min(bits(signed.1).sign_bits(width)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: u32 = 4;

    fn admits(facts: Facts, value: i128) -> bool {
        let bits = value.rem_euclid(1 << WIDTH) as u64;
        bits & facts.known.zero == 0
            && !bits & facts.known.one == 0
            && bits.sign_bits(WIDTH) >= facts.sign_bits
    }

    fn intervals() -> impl Iterator<Item = Interval> + Clone {
        (-8..16).flat_map(|first| (first..first + 18).map(move |last| (first, last)))
    }

    #[test]
    fn sums_and_intersections_keep_every_value() {
        for (a, b) in intervals().flat_map(|a| intervals().step_by(7).map(move |b| (a, b))) {
            let (left, right) = (Bounds::between(a, WIDTH), Bounds::between(b, WIDTH));
            let (sum, both) = (left.plus(b).facts(), left.and(right).facts());
            for (x, y) in (a.0..=a.1).flat_map(|x| (b.0..=b.1).map(move |y| (x, y))) {
                assert!(admits(sum, x + y), "{a:?} + {b:?}");
                assert!((x - y) % 16 != 0 || admits(both, x), "{a:?} and {b:?}");
            }
        }
    }

    #[test]
    fn a_comparison_keeps_every_value_that_meets_it() {
        use Predicate::*;
        let (unsigned, signed) = (|x: i128| x.rem_euclid(16), |x: i128| (x + 8).rem_euclid(16) - 8);
        for (other, x) in intervals().flat_map(|other| (0..16).map(move |x| (other, x))) {
            for y in other.0..=other.1 {
                let (u, s) = (unsigned(x).cmp(&unsigned(y)), signed(x).cmp(&signed(y)));
                let met = [
                    (Eq, u.is_eq()),
                    (Ne, u.is_ne()),
                    (Ult, u.is_lt()),
                    (Ule, u.is_le()),
                    (Ugt, u.is_gt()),
                    (Uge, u.is_ge()),
                    (Slt, s.is_lt()),
                    (Sle, s.is_le()),
                    (Sgt, s.is_gt()),
                    (Sge, s.is_ge()),
                ];
                for (predicate, _) in met.into_iter().filter(|&(_, holds)| holds) {
                    let facts = Bounds::between(other, WIDTH).compared(predicate).facts();
                    assert!(admits(facts, x), "{x} {predicate:?} {y} of {other:?}");
                }
            }
        }
    }
}
