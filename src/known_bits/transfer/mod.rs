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
pub(crate) use shift::{Amount, ashr, funnel, lshr, shift, shl};
pub(crate) use sum::{add, add_with_carry, average, saturating, sub, sum};

use super::Known;
use crate::dag::{Flags, Opcode};
use crate::support::bits::Word;

pub(crate) fn and<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    // A zero on either side settles the bit; a one takes both sides.
    Known { zero: a.zero.or(&b.zero), one: a.one.and(&b.one), width: a.width }
}

pub(crate) fn or<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    and(&a.not(), &b.not()).not()
}

pub(crate) fn xor<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    Known::masked(&a.one.xor(&b.one), &a.known_mask().and(&b.known_mask()), a.width)
}

/// The transfer function of an operation on two values of one width.
// Callers that name the opcode are left with one arm.
pub(crate) fn binary<W: Word>(opcode: Opcode, a: &Known<W>, b: &Known<W>, flags: Flags) -> Known<W> {
    use Opcode::*;
    match opcode {
        Add | PtrAdd | Sub => sum(a, b, opcode == Sub, flags),
        Mul => mul(a, b),
        MulHU => mulhu(a, b),
        MulHS => mulhs(a, b),
        UDiv => udiv(a, b, flags.contains(Flags::EXACT)),
        SDiv => sdiv(a, b, flags.contains(Flags::EXACT)),
        URem => urem(a, b),
        SRem => srem(a, b),
        And => and(a, b),
        Or => or(a, b),
        Xor => xor(a, b),
        UMin => umin(a, b),
        UMax => umax(a, b),
        SMin => smin(a, b),
        SMax => smax(a, b),
        AbdU => abdu(a, b),
        AbdS => abds(a, b),
        UAddSat => saturating(a, b, false, false),
        USubSat => saturating(a, b, true, false),
        SAddSat => saturating(a, b, false, true),
        SSubSat => saturating(a, b, true, true),
        _ => unreachable!("{opcode:?} does not take two values of one width"),
    }
}

/// The transfer function of an operation on one value that keeps its width.
pub(crate) fn unary<W: Word>(opcode: Opcode, a: &Known<W>) -> Known<W> {
    let width = a.width;
    let count = |most: u32| Known::at_most(&W::small(most.into(), width), width);
    match opcode {
        Opcode::Abs => abs(a),
        Opcode::Ctpop => count(a.max().population()),
        Opcode::Ctlz => count(a.max_leading_zeros()),
        Opcode::Cttz => count(a.max_trailing_zeros()),
        Opcode::Bswap => a.map(|mask| mask.bytes_swapped(width)),
        Opcode::BitReverse => a.map(|mask| mask.reversed(width)),
        _ => unreachable!("{opcode:?} does not take one value"),
    }
}
