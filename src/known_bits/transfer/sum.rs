//! Addition and subtraction: wrapping, with a promise not to wrap, and saturating.

use crate::dag::Flags;
use crate::known_bits::Known;
use crate::support::bits::Word;

pub(crate) fn add<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    spanning(&a.min().plus(&b.min(), a.width), &a.max().plus(&b.max(), a.width), a, b)
}

pub(crate) fn sub<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    spanning(&a.min().minus(&b.max(), a.width), &a.max().minus(&b.min(), a.width), a, b)
}

/// `carry` is 0 or 1.
pub(crate) fn add_with_carry<W: Word>(a: &Known<W>, b: &Known<W>, carry: &Known<W>) -> Known<W> {
    let total = |end: fn(&Known<W>) -> W| end(a).plus(&end(b), a.width).plus(&end(carry), a.width);
    spanning(&total(Known::min), &total(Known::max), a, b)
}

/// Half the unsigned sum, which is the sum of the halves and of what their lowest bits carry.
pub(crate) fn average<W: Word>(a: &Known<W>, b: &Known<W>, rounds_up: bool) -> Known<W> {
    let carry = if rounds_up { super::or(a, b) } else { super::and(a, b) };
    add_with_carry(&a.lshr(1), &b.lshr(1), &carry.zext_from(1))
}

/// A carry grows with the operands, so it is fixed if it is the same in both extreme results.
fn spanning<W: Word>(least: &W, most: &W, a: &Known<W>, b: &Known<W>) -> Known<W> {
    Known::masked(least, &a.known_mask().and(&b.known_mask()).and_not(&least.xor(most)), a.width)
}

/// The sum or the difference, under the promises `nuw` and `nsw`.
pub(crate) fn sum<W: Word>(a: &Known<W>, b: &Known<W>, subtract: bool, flags: Flags) -> Known<W> {
    let wrapping = if subtract { sub(a, b) } else { add(a, b) };
    let may_wrap = !flags.intersects(Flags::NUW | Flags::NSW);
    if may_wrap { wrapping } else { promised(wrapping, a, b, subtract, flags) }
}

/// A result that cannot wrap lies between its bound and the end of the range, and so has the
/// leading bits that those two share.
fn promised<W: Word>(
    mut known: Known<W>,
    a: &Known<W>,
    b: &Known<W>,
    subtract: bool,
    flags: Flags,
) -> Known<W> {
    let width = a.width;
    let sign = W::sign_mask(width);
    let zeros_below_sign = |bound: &W| bound.and_not(&sign).mask_above(width).and_not(&sign);
    if flags.contains(Flags::NUW) {
        // A sum is bounded from below, so its complement is bounded from above as a difference is.
        let room = if subtract { a.max() } else { a.min().not(width) }.clamped(&b.min(), true, false, width);
        let mut leading = room.mask_above(width);
        if flags.contains(Flags::NSW) {
            leading = leading.or(&zeros_below_sign(&room));
        }
        let side = if subtract { &mut known.zero } else { &mut known.one };
        *side = side.or(&leading);
    }
    if flags.contains(Flags::NSW) {
        let [least, most] = extremes(a, b, subtract, true);
        if !least.has_sign(width) {
            known.zero = known.zero.or(&sign);
            known.one = known.one.or(&zeros_below_sign(&least.not(width)));
        }
        if most.has_sign(width) {
            known.one = known.one.or(&sign);
            known.zero = known.zero.or(&zeros_below_sign(&most));
        }
    }
    if known.zero.and(&known.one).is_zero() { known } else { Known::poison(width) }
}

/// The least and the greatest result, clamped to the range of the type.
fn extremes<W: Word>(a: &Known<W>, b: &Known<W>, subtract: bool, signed: bool) -> [W; 2] {
    let bounds = |x: &Known<W>| if signed { (x.signed_min(), x.signed_max()) } else { (x.min(), x.max()) };
    let ((a_min, a_max), (b_min, b_max)) = (bounds(a), bounds(b));
    let (lowers, raises) = if subtract { (b_max, b_min) } else { (b_min, b_max) };
    [a_min.clamped(&lowers, subtract, signed, a.width), a_max.clamped(&raises, subtract, signed, a.width)]
}

/// The result is one that does not overflow, or a limit that an extreme result reaches.
pub(crate) fn saturating<W: Word>(a: &Known<W>, b: &Known<W>, subtract: bool, signed: bool) -> Known<W> {
    let [least, most] = extremes(a, b, subtract, signed);
    if least == most {
        return Known::constant(least, a.width);
    }
    // An extreme is a result whether or not it was clamped, so both may always be joined in.
    let within = sum(a, b, subtract, if signed { Flags::NSW } else { Flags::NUW });
    let (zero, one) = (within.zero.and_not(&least.or(&most)), within.one.and(&least).and(&most));
    Known { zero, one, width: a.width }
}
