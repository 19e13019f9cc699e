//! LLVM 22's transfer functions: the known bits of a result from those of its operands.
//!
//! They are pure and know nothing of the graph. Pairs of operands that give poison or undefined
//! behaviour do not count, so an operation that has no other result may claim anything.

mod divide;
mod multiply;
mod order;
mod shift;
mod sum;

pub(crate) use divide::{sdiv, srem, udiv, urem};
pub(crate) use multiply::{mul, mulhs, mulhu, square};
pub(crate) use order::{abds, abdu, abs, smax, smin, umax, umin};
pub(crate) use shift::{Amount, ashr, lshr, shl};
pub(crate) use sum::{add, saturating, sub, sum};

use super::Known;
use crate::bits::Word;

#[inline]
pub(crate) fn and<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    // A zero on either side settles the bit; a one takes both sides.
    Known { zero: a.zero.or(&b.zero), one: a.one.and(&b.one), width: a.width }
}

#[inline]
pub(crate) fn or<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    and(&a.not(), &b.not()).not()
}

#[inline]
pub(crate) fn xor<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    Known::masked(&a.one.xor(&b.one), &a.known_mask().and(&b.known_mask()), a.width)
}

/// A count of bits that is at most `most`.
#[inline]
pub(crate) fn count<W: Word>(most: u32, width: u32) -> Known<W> {
    Known::at_most(&W::small(most.into(), width), width)
}
