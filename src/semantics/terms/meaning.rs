//! What an arithmetic node computes in one lane, as terms. A test holds it equal to what `exec` computes.

use super::lanes::Lane;
use super::term::{Op, Term};
use crate::dag::{Attr, Flags, Opcode, Predicate, groups};

/// Whether a division is undefined behaviour.
pub(crate) fn division_traps<'t>(opcode: Opcode, a: Lane<'t>, b: Lane<'t>) -> Term<'t> {
    let is_signed = a.bits.terms.truth(matches!(opcode, Opcode::SDiv | Opcode::SRem));
    b.poison
        | b.bits.is_zero()
        | is_signed & (!b.bits).is_zero() & (a.poison | a.bits.equals(a.bits.signed_min()))
}

/// The result of `opcode`, and whether it makes poison.
/// There is none for an opcode that does not work lane by lane, or for a product that needs more than 128 bits.
pub(crate) fn compute<'t>(
    opcode: Opcode,
    flags: Flags,
    attr: Attr,
    x: &[Term<'t>],
    width: u32,
) -> Option<Lane<'t>> {
    use Opcode::*;
    let (a, b) = (*x.first()?, *x.get(1).unwrap_or(&x[0]));
    let (terms, from) = (a.terms, a.width());
    let broken = |flag: Flags, test: &dyn Fn() -> Term<'t>| {
        if flags.contains(flag) { test() } else { terms.truth(false) }
    };
    let wraps = |unsigned: &dyn Fn() -> Term<'t>, signed: &dyn Fn() -> Term<'t>| {
        broken(Flags::NUW, unsigned) | broken(Flags::NSW, signed)
    };
    let zero = terms.constant(0, width);
    let bit = |place: u32| a.field(place, 1);
    let plain = |bits| (bits, terms.truth(false));
    let (bits, poison) = match (opcode, attr) {
        (MulLow, _) => plain(a * b),
        (Mul, _) if !flags.intersects(Flags::NUW | Flags::NSW) => plain(a * b),
        (Mul | MulHU | MulHS, _) if width > 64 => return None,
        (AddCarry, _) => plain(a + b + x[2].field(0, 1).resized(width)),
        (SubBorrow, _) => plain(a - b - x[2].field(0, 1).resized(width)),
        (AvgFloorU | AvgFloorS | AvgCeilU | AvgCeilS, _) => {
            let down = if matches!(opcode, AvgFloorU | AvgCeilU) { Op::Lshr } else { Op::Ashr };
            let half = (a ^ b).apply(down, a.like(1));
            plain(if matches!(opcode, AvgFloorU | AvgFloorS) { (a & b) + half } else { (a | b) - half })
        }
        (Parity, _) => plain((0..width).map(bit).reduce(|all, bit| all ^ bit)?.resized(width)),
        (UCmp | SCmp, _) => {
            let is_first = |a: Term<'t>, b| if opcode == SCmp { a.is_less(b) } else { a.is_below(b) };
            plain(is_first(b, a).resized(width) - is_first(a, b).resized(width))
        }
        (Truncate, _) => {
            let low = a.resized(width);
            (low, wraps(&|| !low.resized(from).equals(a), &|| !low.sign_resized(from).equals(a)))
        }
        (ZeroExtend, _) => (a.resized(width), broken(Flags::NNEG, &|| a.is_negative())),
        (SignExtend, _) => plain(a.sign_resized(width)),
        (SignExtendInReg, Attr::From(from)) => plain(a.resized(from).sign_resized(width)),
        (Abs, _) => plain(magnitude(a)),
        (Ctpop, _) => plain(population(a)),
        (Ctlz | CtlzZeroUndef | Cttz | CttzZeroUndef, _) => {
            let place =
                |count| if matches!(opcode, Cttz | CttzZeroUndef) { count } else { width - 1 - count };
            let count = (0..width)
                .rev()
                .fold(a.like(width), |rest, count| bit(place(count)).choose(a.like(count), rest));
            (count, a.is_zero() & terms.truth(matches!(opcode, CtlzZeroUndef | CttzZeroUndef)))
        }
        (Bswap, _) => plain((0..width / 8).map(|byte| a.field(8 * byte, 8)).reduce(Term::above)?),
        (BitReverse, _) => plain((0..width).map(bit).reduce(Term::above)?),
        (SetCC, Attr::Predicate(predicate)) => plain(holds(predicate, a, b).resized(width)),
        (Shl | Srl | Sra, _) => {
            let (amount, is_past) =
                (b.resized(width), !b.resized(b.width().max(8)).is_within(0, (width - 1).into()));
            let back = |op, shifted: Term<'t>| !shifted.apply(op, amount).equals(a);
            if opcode == Shl {
                let bits = a.shifted_left(amount);
                (bits, is_past | wraps(&|| back(Op::Lshr, bits), &|| back(Op::Ashr, bits)))
            } else {
                let bits = a.apply(if opcode == Srl { Op::Lshr } else { Op::Ashr }, amount);
                (bits, is_past | broken(Flags::EXACT, &|| back(Op::Shl, bits)))
            }
        }
        (Rotl | Fshl | Rotr | Fshr, _) => {
            let amount = x[x.len() - 1].resized(x[x.len() - 1].width().max(8));
            let amount = amount.apply(Op::URem, amount.like(width)).resized(width);
            let up = if matches!(opcode, Rotl | Fshl) { amount } else { a.like(width) - amount };
            plain(a.apply(Op::Shl, up) | x[x.len() - 2].apply(Op::Lshr, a.like(width) - up))
        }
        (Add | PtrAdd, _) => (a + b, wraps(&|| (a + b).is_below(a), &|| overflows(a, b, a + b))),
        (Sub, _) => (a - b, wraps(&|| a.is_below(b), &|| overflows(a, !b, a - b))),
        (Mul, _) => {
            let loses_bits = |extend: fn(Term<'t>, u32) -> Term<'t>| {
                !(extend(a, 2 * width) * extend(b, 2 * width)).equals(extend(a * b, 2 * width))
            };
            (a * b, wraps(&|| loses_bits(Term::resized), &|| loses_bits(Term::sign_resized)))
        }
        (MulHU, _) => plain((a.resized(2 * width) * b.resized(2 * width)).field(width, width)),
        (MulHS, _) => plain((a.sign_resized(2 * width) * b.sign_resized(2 * width)).field(width, width)),
        (UDiv | URem | SDiv | SRem, _) => {
            let is_signed = terms.truth(matches!(opcode, SDiv | SRem));
            let size = |value: Term<'t>| is_signed.choose(magnitude(value), value);
            let signed =
                |size: Term<'t>, sign: Term<'t>| (is_signed & sign.is_negative()).choose(zero - size, size);
            let rest = size(a).apply(Op::URem, size(b));
            match opcode {
                URem | SRem => (signed(rest, a), b.is_zero()),
                _ => (
                    signed(size(a).apply(Op::UDiv, size(b)), a ^ b),
                    b.is_zero() | broken(Flags::EXACT, &|| !rest.is_zero()),
                ),
            }
        }
        (And, _) => plain(a & b),
        (Or, _) => (a | b, broken(Flags::DISJOINT, &|| !(a & b).is_zero())),
        (Xor, _) => plain(a ^ b),
        (UMin | UMax | SMin | SMax | AbdU | AbdS, _) => {
            let (low, high) = sorted(matches!(opcode, SMin | SMax | AbdS), a, b);
            plain(match opcode {
                UMin | SMin => low,
                UMax | SMax => high,
                _ => high - low,
            })
        }
        (UMin3 | UMax3 | UMed3 | SMin3 | SMax3 | SMed3, _) => {
            let sort = |a, b| sorted(matches!(opcode, SMin3 | SMax3 | SMed3), a, b);
            let (low, high) = sort(a, b);
            plain(match opcode {
                UMin3 | SMin3 => sort(low, x[2]).0,
                UMax3 | SMax3 => sort(high, x[2]).1,
                _ => sort(low, sort(high, x[2]).0).1,
            })
        }
        (UAddSat, _) => plain((a + b).is_below(a).choose(!zero, a + b)),
        (USubSat, _) => plain(a.is_below(b).choose(zero, a - b)),
        (SAddSat | SSubSat, _) => {
            let (other, result) = if opcode == SAddSat { (b, a + b) } else { (!b, a - b) };
            let overflows = overflows(a, other, result);
            plain(overflows.choose(a.is_negative().choose(a.signed_min(), !a.signed_min()), result))
        }
        (BfeU32 | BfeI32, _) => {
            let [start, count] = [b, x[2]].map(|amount| amount.resized(width).apply(Op::URem, a.like(width)));
            let (down, spare) = (if opcode == BfeU32 { Op::Lshr } else { Op::Ashr }, a.like(width) - count);
            plain(a.apply(down, start).apply(Op::Shl, spare).apply(down, spare))
        }
        (MulU24 | MulI24 | MulHiU24 | MulHiI24 | MadU24 | MadI24, _) => {
            let start = if matches!(opcode, MulHiU24 | MulHiI24) { 32 } else { 0 };
            let extend =
                if matches!(opcode, MulU24 | MulHiU24 | MadU24) { Term::resized } else { Term::sign_resized };
            let [a, b] = [a, b].map(|factor| extend(factor.resized(24), start + width));
            plain((a * b).field(start, width) + x.get(2).copied().unwrap_or(zero))
        }
        (Perm, _) => {
            plain((0..4).rev().map(|byte| picked(a.above(b), x[2].field(8 * byte, 8))).reduce(Term::above)?)
        }
        (SignExtendInReg | SetCC, _)
        | (groups::moves!() | groups::effects!() | groups::unknowns!() | groups::others!(), _) => {
            return None;
        }
    };
    Some(Lane { bits, poison })
}

/// The bits of an opcode without flags, whose result is as wide as its first operand.
///
/// # Panics
/// If [`compute`] has no result for it.
pub(crate) fn plain<'t>(opcode: Opcode, x: &[Term<'t>]) -> Term<'t> {
    compute(opcode, Flags::empty(), Attr::None, x, x[0].width()).expect("it works lane by lane").bits
}

pub(crate) fn population(value: Term) -> Term {
    (0..value.width()).fold(value.like(0), |sum, place| sum + value.field(place, 1).resized(value.width()))
}

fn magnitude(value: Term) -> Term {
    value.is_negative().choose(value.like(0) - value, value)
}

/// Whether two numbers of one sign gave a sum of the other.
pub(crate) fn overflows<'t>(a: Term<'t>, b: Term<'t>, sum: Term<'t>) -> Term<'t> {
    ((a ^ sum) & (b ^ sum)).is_negative()
}

fn sorted<'t>(is_signed: bool, a: Term<'t>, b: Term<'t>) -> (Term<'t>, Term<'t>) {
    let is_first = if is_signed { a.is_less(b) } else { a.is_below(b) };
    (is_first.choose(a, b), is_first.choose(b, a))
}

pub(crate) fn holds<'t>(predicate: Predicate, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    use Predicate::*;
    match predicate {
        Eq => a.equals(b),
        Ult => a.is_below(b),
        Slt => a.is_less(b),
        Ugt | Sgt => holds(predicate.swapped(), b, a),
        Ne | Uge | Ule | Sge | Sle => !holds(predicate.inverse(), a, b),
    }
}

/// The byte that `v_perm_b32` makes of eight for one selector.
fn picked<'t>(bytes: Term<'t>, selector: Term<'t>) -> Term<'t> {
    let byte = |choice: u32| match choice {
        0..8 => bytes.field(8 * choice, 8),
        8..12 => bytes.field(16 * (choice - 8) + 15, 1).sign_resized(8),
        _ => selector.like(0),
    };
    (0..=12).fold(selector.like(255), |rest, choice| {
        selector.equals(selector.like(choice)).choose(byte(choice), rest)
    })
}
