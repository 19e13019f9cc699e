//! Quotients and remainders.

use crate::known_bits::Known;
use crate::support::bits::Word;

/// The bits above the highest one of `dividend / divisor`, found without dividing. A divisor of
/// zero counts as one.
fn above_quotient<W: Word>(dividend: &W, divisor: &W, width: u32) -> W {
    let gap = dividend.active_bits().checked_sub(divisor.active_bits().max(1));
    let length = gap.map_or(0, |gap| gap + u32::from(dividend.lshr(gap) >= *divisor));
    W::mask_from(length, width)
}

pub(crate) fn udiv<W: Word>(a: &Known<W>, b: &Known<W>, exact: bool) -> Known<W> {
    if a.is_zero() || b.is_zero() {
        return Known::poison(a.width);
    }
    let known = Known::zeros(above_quotient(&a.max(), &b.min(), a.width), a.width);
    if exact { with_exact_tail(known, a, b) } else { known }
}

pub(crate) fn sdiv<W: Word>(a: &Known<W>, b: &Known<W>, exact: bool) -> Known<W> {
    let width = a.width;
    if a.is_zero() || b.is_zero() || a.is_non_negative() && b.is_non_negative() {
        return udiv(a, b, exact);
    }
    let known = match (magnitudes(a), magnitudes(b)) {
        (Some((_, a_most)), Some((b_least, _))) if a.is_negative() == b.is_negative() => {
            Known::zeros(above_quotient(&a_most, &b_least, width).or(&W::sign_mask(width)), width)
        }
        // The signs differ, so the quotient is negative unless it is rounded to zero.
        (Some((a_least, a_most)), Some((b_least, b_most)))
            if !a_least.is_zero() && (exact || a_least >= b_most) =>
        {
            let farthest = a_most.div_rem(&b_least.max(W::small(1, width))).0.negated(width);
            let leading = farthest.xor(&farthest.sign_fill(width)).mask_above(width);
            Known::masked(&farthest, &leading, width)
        }
        _ => Known::unknown(width),
    };
    if exact { with_exact_tail(known, a, b) } else { known }
}

/// The least and the greatest magnitude of a value whose sign is known.
fn magnitudes<W: Word>(a: &Known<W>) -> Option<(W, W)> {
    if a.is_negative() {
        Some((a.max().negated(a.width), a.min().negated(a.width)))
    } else {
        a.is_non_negative().then(|| (a.min(), a.max()))
    }
}

/// An exact quotient has the dividend's trailing zeros less the divisor's.
fn with_exact_tail<W: Word>(known: Known<W>, a: &Known<W>, b: &Known<W>) -> Known<W> {
    let width = a.width;
    let Some(most) = a.max_trailing_zeros().checked_sub(b.min_trailing_zeros()) else {
        return Known::poison(width);
    };
    let least = a.min_trailing_zeros().checked_sub(b.max_trailing_zeros());
    let is_settled = least == Some(most) || a.one.bit(0);
    let one = if is_settled { W::one_bit(most, width) } else { W::zero(width) };
    known.union_with(Known { zero: W::low_mask(least.unwrap_or(0), width), one, width })
}

/// A remainder differs from the dividend by a multiple of the divisor, so it keeps the bits below
/// the divisor's lowest one.
fn remainder_tail<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    let kept = if b.is_zero() { W::zero(a.width) } else { below_lowest_one(&b.max(), a.width) };
    a.map(|mask| mask.and(&kept))
}

fn below_lowest_one<W: Word>(value: &W, width: u32) -> W {
    value.minus(&W::small(1, width), width).and_not(value)
}

/// The bits below a constant power of two.
fn below_power_of_two<W: Word>(b: &Known<W>) -> Option<W> {
    let below = b.one.minus(&W::small(1, b.width), b.width);
    (b.is_constant() && !b.one.is_zero() && below.and(&b.one).is_zero()).then_some(below)
}

pub(crate) fn urem<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    let most = below_power_of_two(b).unwrap_or_else(|| a.max().min(b.max()));
    let mut known = remainder_tail(a, b);
    known.zero = known.zero.or(&most.mask_above(a.width));
    known
}

/// A remainder that is not zero has the dividend's sign, and is no larger than either operand.
pub(crate) fn srem<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    let width = a.width;
    let mut known = remainder_tail(a, b);
    let (leading, is_zero) = match below_power_of_two(b) {
        Some(below) => (below.not(width), below.and_not(&a.zero).is_zero()),
        None => (W::high_mask(a.min_sign_bits().max(b.min_sign_bits()), width), false),
    };
    if is_zero || a.is_non_negative() {
        known.zero = known.zero.or(&leading);
    } else if a.is_negative() && !known.one.is_zero() {
        known.one = known.one.or(&leading);
    }
    known
}
