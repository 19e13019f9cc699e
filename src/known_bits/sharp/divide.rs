//! Quotients and remainders, from bounds on the quotient. Signed ones are done a sign at a time.

use super::by_sign;
use crate::dag::Flags;
use crate::known_bits::{Known, transfer};
use crate::support::bits::Word;

/// An unsigned value with bounds, which may be tighter than its known bits show.
struct Bounded<W> {
    known: Known<W>,
    least: W,
    most: W,
}

impl<W: Word> Bounded<W> {
    fn of(known: &Known<W>) -> Self {
        Self { known: known.clone(), least: known.min(), most: known.max() }
    }

    fn new(known: Known<W>, least: W, most: W) -> Self {
        Self { known: Known::between(&least, &most, known.width).union_with(known), least, most }
    }

    fn negated(&self) -> Self {
        let width = self.known.width;
        let known = transfer::sub(&Known::constant(W::zero(width), width), &self.known);
        if self.least.is_zero() {
            return Self::of(&known);
        }
        Self::new(known, self.most.negated(width), self.least.negated(width))
    }

    fn negated_if(self, is_negative: bool) -> Self {
        if is_negative { self.negated() } else { self }
    }
}

pub(super) fn unsigned<W: Word>(a: &Known<W>, b: &Known<W>, wants_remainder: bool) -> Known<W> {
    divide(&Bounded::of(a), &Bounded::of(b), wants_remainder)
        .map_or_else(|| Known::unknown(a.width), |result| result.known)
}

pub(super) fn signed<W: Word>(a: &Known<W>, b: &Known<W>, wants_remainder: bool) -> Known<W> {
    let magnitude = |case: Known<W>| (Bounded::of(&case).negated_if(case.is_negative()), case.is_negative());
    let mut all: Option<Known<W>> = None;
    for (x, x_is_negative) in by_sign(a, 1).map(magnitude) {
        for (y, y_is_negative) in by_sign(b, 1).map(magnitude) {
            let Some(result) = divide(&x, &y, wants_remainder) else { continue };
            let case = result.negated_if(x_is_negative != (y_is_negative && !wants_remainder)).known;
            let known = all.map_or(case.clone(), |all| all.intersect_with(case));
            if known.is_unknown() {
                return known;
            }
            all = Some(known);
        }
    }
    all.unwrap_or_else(|| Known::unknown(a.width))
}

/// `None` if the divisor can only be zero.
fn divide<W: Word>(a: &Bounded<W>, b: &Bounded<W>, wants_remainder: bool) -> Option<Bounded<W>> {
    let width = a.known.width;
    if b.most.is_zero() {
        return None;
    }
    // A divisor is not zero, so it has at least its lowest possible bit.
    let zeros = b.known.min_trailing_zeros();
    let b_least = W::one_bit(zeros, width).max(b.least.clone());
    let is_power_of_two = b.most == W::one_bit(zeros, width);
    let (least, most) = (a.least.div_rem(&b.most).0, a.most.div_rem(&b_least).0);
    if !wants_remainder {
        let known = if is_power_of_two { a.known.lshr(zeros) } else { Known::unknown(width) };
        return Some(Bounded::new(known, least, most));
    }
    let largest = b.most.minus(&W::small(1, width), width);
    let tail = transfer::urem(&a.known, &b.known);
    if least != most {
        return Some(Bounded::new(tail, W::zero(width), largest.min(a.most.clone())));
    }
    // With only one quotient, the remainder is a plain difference.
    let multiple =
        super::multiply::low_half(&b.known, &Known::constant(least.clone(), width), Flags::empty());
    let known = tail.union_with(transfer::sub(&a.known, &multiple));
    let rest = |dividend: &W, divisor: &W| dividend.minus(&divisor.times(&least, width), width);
    Some(Bounded::new(known, rest(&a.least, &b.most), rest(&a.most, &b_least).min(largest)))
}
