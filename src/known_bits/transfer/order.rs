//! Operations that compare: minimum, maximum, absolute value and absolute difference.

use super::{sub, sum};
use crate::dag::Flags;
use crate::known_bits::Known;
use crate::support::bits::Word;

pub(crate) fn umax<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    if a.min() >= b.max() {
        a.clone()
    } else if b.min() >= a.max() {
        b.clone()
    } else {
        at_least(a, &b.min()).intersect_with(at_least(b, &a.min()))
    }
}

/// Until the first bit where `a` can exceed `floor`, it needs each of its ones to keep up.
fn at_least<W: Word>(a: &Known<W>, floor: &W) -> Known<W> {
    let level = a.max().and_not(floor).mask_above(a.width);
    Known { zero: a.zero.clone(), one: a.one.or(&floor.and(&level)), width: a.width }
}

pub(crate) fn umin<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    umax(&a.not(), &b.not()).not()
}

pub(crate) fn smax<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    umax(&a.flip_sign(), &b.flip_sign()).flip_sign()
}

pub(crate) fn smin<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    umin(&a.flip_sign(), &b.flip_sign()).flip_sign()
}

pub(crate) fn abdu<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    if a.min() >= b.max() {
        sub(a, b)
    } else if b.min() >= a.max() {
        sub(b, a)
    } else {
        sum(a, b, true, Flags::NUW).intersect_with(sum(b, a, true, Flags::NUW))
    }
}

pub(crate) fn abds<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    abdu(&a.flip_sign(), &b.flip_sign())
}

pub(crate) fn abs<W: Word>(a: &Known<W>) -> Known<W> {
    let width = a.width;
    if a.is_non_negative() {
        return a.clone();
    }
    if a.is_negative() {
        return sub(&Known::constant(W::zero(width), width), a);
    }
    // Negation keeps the bits up to the lowest one, and only the least integer stays negative.
    let kept = W::low_mask(a.min_trailing_zeros() + 1, width);
    let known = a.map(|mask| mask.and(&kept));
    if a.one.is_zero() { known } else { known.with_zeros(&W::sign_mask(width)) }
}
