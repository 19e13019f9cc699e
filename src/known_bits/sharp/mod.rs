//! The transfer functions of the best precision. Each knows at least what LLVM's does.
//!
//! LLVM is already exact for all operations on two values but products, quotients and remainders.
//! For those, bounds on the result give its high bits and long multiplication its middle ones, at
//! any width. When few bits of the operands are unknown, trying them all gives the exact answer.

mod divide;
mod multiply;

use super::Known;
use super::transfer::{self, Amount};
use crate::dag::constant::{arithmetic, compare};
use crate::dag::{Flags, Opcode, Predicate};
use crate::support::bits::Word;

/// Operands with no more unknown bits than this are tried one value at a time.
const MOST_BITS_TRIED: u32 = 5;

pub(super) fn binary<W: Word>(opcode: Opcode, a: &Known<W>, b: &Known<W>, flags: Flags) -> Known<W> {
    use Opcode::*;
    let llvm = transfer::binary(opcode, a, b, flags);
    let reasoned = match opcode {
        Mul => multiply::low_half(a, b, flags),
        MulHU => multiply::unsigned_high_half(a, b),
        MulHS => multiply::signed_high_half(a, b),
        UDiv | URem => divide::unsigned(a, b, opcode == URem),
        SDiv | SRem => divide::signed(a, b, opcode == SRem),
        _ => return llvm,
    };
    // Where no result is defined every answer is right, and LLVM's is kept.
    let known = reasoned.refining(llvm);
    let is_small = a.unknown_mask().population() + b.unknown_mask().population() <= MOST_BITS_TRIED;
    if is_small { by_trial(opcode, a, b, known) } else { known }
}

/// Adds to `known` the bits that all defined results share.
fn by_trial<W: Word>(opcode: Opcode, a: &Known<W>, b: &Known<W>, known: Known<W>) -> Known<W> {
    let width = a.width;
    let (least, minus_one) = (W::sign_mask(width), W::all_ones(width));
    let (mut zero, mut one) = (known.unknown_mask(), known.unknown_mask());
    for x in values(a) {
        for y in values(b) {
            let overflows = matches!(opcode, Opcode::SDiv | Opcode::SRem) && x == least && y == minus_one;
            if let Some(result) = arithmetic(opcode, &x, &y, width).filter(|_| !overflows) {
                (zero, one) = (zero.and_not(&result), one.and(&result));
            }
            if zero.or(&one).is_zero() {
                return known;
            }
        }
    }
    known.union_with(Known { one: one.and_not(&zero), zero, width })
}

/// Every value that matches, in rising order.
fn values<W: Word>(a: &Known<W>) -> impl Iterator<Item = W> {
    let (free, width) = (a.unknown_mask(), a.width);
    let next = move |chosen: &W| Some(chosen.minus(&free, width).and(&free)).filter(|next| !next.is_zero());
    std::iter::successors(Some(W::zero(width)), next).map(|chosen| chosen.or(&a.one))
}

/// The possible cases of a value: its top `sign_bits` bits all zero, and all one.
pub(super) fn by_sign<W: Word>(
    a: &Known<W>,
    sign_bits: u32,
) -> impl Iterator<Item = Known<W>> + Clone + use<W> {
    let top = W::high_mask(sign_bits, a.width);
    let non_negative = a.one.and(&top).is_zero().then(|| a.with_zeros(&top));
    let negative = a.zero.and(&top).is_zero().then(|| a.with_ones(&top));
    [non_negative, negative].into_iter().flatten()
}

pub(super) fn unary<W: Word>(opcode: Opcode, a: &Known<W>) -> Known<W> {
    let width = a.width;
    // A count of zeros ends at a bit that may be one, or at the end of the word.
    let counts = |least: u32, most: u32, position: &dyn Fn(u32) -> u32| {
        let possible = (least..=most).filter(|&count| count == width || !a.zero.bit(position(count)));
        let (all, any) = possible.fold((u32::MAX, 0), |(all, any), count| (all & count, any | count));
        Known { zero: W::small(any.into(), width).not(width), one: W::small(all.into(), width), width }
    };
    match opcode {
        Opcode::Abs => {
            let cases = by_sign(a, 1).map(|case| transfer::abs(&case));
            cases.reduce(Known::intersect_with).unwrap_or_else(|| a.clone()).union_with(transfer::abs(a))
        }
        Opcode::Ctpop => {
            let [least, most] = [a.min(), a.max()].map(|bound| W::small(bound.population().into(), width));
            Known::between(&least, &most, width)
        }
        Opcode::Ctlz => counts(a.min_leading_zeros(), a.max_leading_zeros(), &|count| width - 1 - count),
        Opcode::Cttz => counts(a.min_trailing_zeros(), a.max_trailing_zeros(), &|count| count),
        _ => transfer::unary(opcode, a),
    }
}

/// A funnel shift by an amount that is not constant. A rotation funnels a value with itself.
pub(super) fn funnel<W: Word>(high: &Known<W>, low: &Known<W>, amount: Amount, is_left: bool) -> Known<W> {
    let width = high.width;
    // Only for a power of two do the amount's low bits decide its remainder.
    let relevant = if width.is_power_of_two() { width - 1 } else { u32::MAX };
    let (most, least) = (amount.most() & relevant, amount.least & relevant);
    let amounts = Known::<u64> { zero: (!most).into(), one: least.into(), width: 32 };
    if amounts.max() >= 4 * u64::from(width) {
        return Known::unknown(width);
    }
    let mut shifted = values(&amounts)
        .map(|amount| amount as u32 % width)
        .map(|amount| transfer::funnel(high, low, if is_left { amount } else { width - amount }));
    let mut known = shifted.next().unwrap_or_else(|| Known::unknown(width));
    while !known.is_unknown()
        && let Some(next) = shifted.next()
    {
        known = known.intersect_with(next);
    }
    known
}

/// The result of a comparison, if it is the same for all values.
pub(super) fn comparison<W: Word>(predicate: Predicate, a: &Known<W>, b: &Known<W>) -> Option<bool> {
    use Predicate::*;
    let holds = |x: W, y: W| compare(predicate, &x, &y, a.width);
    let extremes = match predicate {
        Eq | Ne if !transfer::xor(a, b).one.is_zero() => return Some(predicate == Ne),
        Eq | Ne => return (a.is_constant() && b.is_constant()).then_some(predicate == Eq),
        Ugt | Uge | Ult | Ule => (holds(a.min(), b.max()), holds(a.max(), b.min())),
        Sgt | Sge | Slt | Sle => {
            (holds(a.signed_min(), b.signed_max()), holds(a.signed_max(), b.signed_min()))
        }
    };
    (extremes.0 == extremes.1).then_some(extremes.0)
}
