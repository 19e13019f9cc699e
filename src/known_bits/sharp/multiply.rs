//! Products: high bits from the least and the greatest product, the rest by long multiplication.

use crate::dag::Flags;
use crate::known_bits::{Known, transfer};
use crate::support::bits::Word;

/// Long multiplication takes a step for each bit, which is too slow for wider factors.
const WIDEST_LONG_PRODUCT: u32 = 1024;

pub(super) fn low_half<W: Word>(a: &Known<W>, b: &Known<W>, flags: Flags) -> Known<W> {
    let width = a.width;
    let mut known = long_product(a, b, false).0;
    let unsigned = [a.min().full_product(&b.min(), width), a.max().full_product(&b.max(), width)];
    let signed = signed_extremes(a, b);
    if flags.contains(Flags::NUW) && unsigned[0].1.is_zero() {
        known = known.union_with(Known::between(&unsigned[0].0, &W::all_ones(width), width));
    }
    // A product that does not wrap has the sign of the whole product.
    if flags.contains(Flags::NSW) && signed[0].1.has_sign(width) == signed[1].1.has_sign(width) {
        known = known.union_with(Known::masked(&signed[0].1, &W::sign_mask(width), width));
    }
    // Between extremes with the same high half, the low half does not wrap.
    for [least, most] in [unsigned, signed] {
        if least.1 == most.1 {
            known = known.union_with(Known::between(&least.0, &most.0, width));
        }
    }
    known
}

pub(super) fn unsigned_high_half<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    let high = |x: W, y: W| x.full_product(&y, a.width).1;
    Known::between(&high(a.min(), b.min()), &high(a.max(), b.max()), a.width)
        .union_with(long_product(a, b, true).1)
}

pub(super) fn signed_high_half<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    let [least, most] = signed_extremes(a, b);
    // Read as unsigned, a negative factor adds the other factor to the high half.
    let excess = |x: &Known<W>, y| transfer::and(&x.ashr(x.width - 1), y);
    let corrected = transfer::sub(&transfer::sub(&unsigned_high_half(a, b), &excess(a, b)), &excess(b, a));
    Known::between(&least.1, &most.1, a.width).union_with(corrected)
}

/// The least and the greatest signed product, each as its low and its high half.
fn signed_extremes<W: Word>(a: &Known<W>, b: &Known<W>) -> [(W, W); 2] {
    let width = a.width;
    let ((a_min, a_max), (b_min, b_max)) =
        ((a.signed_min(), a.signed_max()), (b.signed_min(), b.signed_max()));
    let [p, q, r, s] = [(&a_min, &b_min), (&a_min, &b_max), (&a_max, &b_min), (&a_max, &b_max)]
        .map(|(x, y)| (x.signed_high_product(y, width).flip_sign(width), x.times(y, width)));
    [(&p).min(&q).min(&r).min(&s), (&p).max(&q).max(&r).max(&s)]
        .map(|(high, low)| (low.clone(), high.flip_sign(width)))
}

/// The low half of the unsigned product and, if it is wanted, the high half.
///
/// The product is that of the known ones, plus one row for each bit that may be set in a factor.
/// A row is uncertain where the other factor is unknown or, if its own bit is unknown, wherever
/// the other factor may be one. Uncertain bits spread as far as the carries of their sum reach.
fn long_product<W: Word>(a: &Known<W>, b: &Known<W>, wants_high: bool) -> (Known<W>, Known<W>) {
    let width = a.width;
    if width > WIDEST_LONG_PRODUCT {
        return (Known::unknown(width), Known::unknown(width));
    }
    let (a, b) = if a.max().population() <= b.max().population() { (a, b) } else { (b, a) };
    let (mut rows, unknown, possible) = (a.max(), b.unknown_mask(), b.max());
    let mut doubt = (W::zero(width), W::zero(width));
    while !rows.is_zero() {
        let place = rows.low_zeros(width);
        let is_lost = |half: &W, from| W::mask_from(from, width).and_not(half).is_zero();
        if is_lost(&doubt.0, place) && (!wants_high || is_lost(&doubt.1, 0)) {
            break;
        }
        rows = rows.and(&rows.minus(&W::small(1, width), width));
        let row = if a.one.bit(place) { &unknown } else { &possible };
        let row = (row.shl(place, width), if wants_high { row.lshr(width - place) } else { W::zero(width) });
        let sum = double_sum(&doubt, &row, width);
        doubt = (doubt.0.or(&row.0).or(&sum.0), doubt.1.or(&row.1).or(&sum.1));
    }
    let least = a.one.full_product(&b.one, width);
    let most = double_sum(&least, &doubt, width);
    let half =
        |least: &W, most: &W, doubt: &W| Known::masked(least, &least.xor(most).or(doubt).not(width), width);
    (half(&least.0, &most.0, &doubt.0), half(&least.1, &most.1, &doubt.1))
}

#[inline]
fn double_sum<W: Word>(a: &(W, W), b: &(W, W), width: u32) -> (W, W) {
    let low = a.0.plus(&b.0, width);
    let carry = W::small((low < a.0).into(), width);
    (low, a.1.plus(&b.1, width).plus(&carry, width))
}
