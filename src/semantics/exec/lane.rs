//! What an arithmetic node computes in one lane.

use crate::dag::{Attr, Flags, Node, Opcode, Predicate, groups};
use crate::support::bits::{Word, limbs};

/// Whether a division is undefined behaviour: by zero, or of the least value by -1.
pub(super) fn division_traps<W: Word>(opcode: Opcode, a: Option<&W>, b: Option<&W>, width: u32) -> bool {
    let overflows = |b: &W| b.not(width).is_zero() && a.is_none_or(|a| *a == W::sign_mask(width));
    b.is_none_or(|b| b.is_zero() || matches!(opcode, Opcode::SDiv | Opcode::SRem) && overflows(b))
}

/// The result of `opcode`, with the flags and the attribute of `node`, on operands that are not
/// poison, or `None` for poison.
///
/// The operands `x` are zero-extended to `width`, the widest of the node's lanes. The first operand's own width is
/// `from`, and the result is in the low `to` bits.
pub(super) fn compute<W: Word>(
    opcode: Opcode,
    node: &Node,
    x: &[W],
    from: u32,
    to: u32,
    width: u32,
) -> Option<W> {
    use Opcode::*;
    let a = &x[0];
    let keeps = |flag: Flags, holds: bool| (holds || !node.flags().contains(flag)).then_some(());
    let count = |count: u32| W::small(count.into(), width);
    Some(match (opcode, node.attr()) {
        (Truncate, _) => {
            keeps(Flags::NUW, a.active_bits() <= to)?;
            keeps(Flags::NSW, a.sext_from(to, width) == *a)?;
            a.clone()
        }
        (ZeroExtend, _) => keeps(Flags::NNEG, !a.has_sign(from)).map(|()| a.clone())?,
        (SignExtend, _) => a.sext_from(from, width),
        (SignExtendInReg, Attr::From(from)) => a.sext_from(from, width),
        (Abs, _) => a.magnitude(width),
        (Ctpop, _) => count(a.population()),
        (Ctlz, _) => count(a.high_zeros(width)),
        (Cttz, _) => count(a.low_zeros(width)),
        (CtlzZeroUndef, _) => (!a.is_zero()).then(|| count(a.high_zeros(width)))?,
        (CttzZeroUndef, _) => (!a.is_zero()).then(|| count(a.low_zeros(width)))?,
        (Parity, _) => count(a.population() % 2),
        (UCmp | SCmp, _) => {
            let less = if opcode == SCmp { Predicate::Slt } else { Predicate::Ult };
            let [is_less, is_more] = [(a, &x[1]), (&x[1], a)].map(|(a, b)| holds(less, a, b, from, width));
            count(is_more.into()).minus(&count(is_less.into()), width)
        }
        (AddCarry, _) => a.plus(&x[1], width).plus(&count(x[2].bit(0).into()), width),
        (SubBorrow, _) => a.minus(&x[1], width).minus(&count(x[2].bit(0).into()), width),
        (Bswap, _) => a.bytes_swapped(width),
        (BitReverse, _) => a.reversed(width),
        (SetCC, Attr::Predicate(predicate)) => count(holds(predicate, a, &x[1], from, width).into()),
        (Shl | Srl | Sra, _) => {
            let amount = Some(limbs::at_most(&x[1].limbs(), to)).filter(|&amount| amount < to)?;
            let (signed, result) = (a.sext_from(to, width), a.shl(amount, width));
            if opcode == Shl {
                keeps(Flags::NUW, a.is_zero() || a.active_bits() + amount <= to)?;
                keeps(Flags::NSW, result.sext_from(to, width).ashr(amount, width) == signed)?;
                return Some(result);
            }
            keeps(Flags::EXACT, a.low_zeros(width) >= amount)?;
            if opcode == Srl { a.lshr(amount) } else { signed.ashr(amount, width) }
        }
        (Rotl | Fshl | Rotr | Fshr, _) => {
            let amount = limbs::remainder(&x[x.len() - 1].limbs(), to);
            let up = if matches!(opcode, Rotl | Fshl) { amount } else { to - amount };
            a.shl(up, width).or(&x[x.len() - 2].lshr(to - up))
        }
        (Add | PtrAdd | Sub | Mul | UDiv | SDiv | Or, _) => return with_flags(opcode, node, a, &x[1], width),
        (BfeU32 | BfeI32 | MulU24 | MulI24 | MulHiU24 | MulHiI24 | MadU24 | MadI24 | Perm, _) => {
            let word = |index: usize| x.get(index).map_or(0, |operand| operand.low_limbs()[0]);
            W::small(amdgpu(opcode, word(0), word(1), word(2), to), width)
        }
        (UMin3 | UMax3 | UMed3 | SMin3 | SMax3 | SMed3, _) => {
            let is_signed = matches!(opcode, SMin3 | SMax3 | SMed3);
            let mut sorted = [a, &x[1], &x[2]];
            sorted.sort_by_key(|&value| (is_signed && !value.has_sign(width), value));
            match opcode {
                UMin3 | SMin3 => sorted[0].clone(),
                UMed3 | SMed3 => sorted[1].clone(),
                _ => sorted[2].clone(),
            }
        }
        (And | Xor | MulLow | MulHU | MulHS | URem | SRem | UMin | UMax | SMin | SMax | AbdU | AbdS, _)
        | (AvgFloorU | AvgFloorS | AvgCeilU | AvgCeilS | UAddSat | USubSat | SAddSat | SSubSat, _) => {
            return binary(opcode, a, &x[1], width);
        }
        (SignExtendInReg | SetCC, _) => unreachable!("a node is checked to have its attribute"),
        (groups::moves!() | groups::effects!() | groups::unknowns!() | groups::others!(), _) => {
            unreachable!("{opcode:?} does not work lane by lane")
        }
    })
}

/// The operations whose flags can make the result poison.
fn with_flags<W: Word>(opcode: Opcode, node: &Node, a: &W, b: &W, width: u32) -> Option<W> {
    let negative = |value: &W| value.has_sign(width);
    let broken = |unsigned: bool, signed: bool| {
        Flags::from_iter([unsigned.then_some(Flags::NUW), signed.then_some(Flags::NSW)].into_iter().flatten())
    };
    let (result, broken) = match opcode {
        Opcode::Add | Opcode::PtrAdd => {
            let sum = a.plus(b, width);
            let broken = broken(sum < *a, negative(a) == negative(b) && negative(&sum) != negative(a));
            (sum, broken)
        }
        Opcode::Sub => {
            let rest = a.minus(b, width);
            let broken = broken(a < b, negative(a) != negative(b) && negative(&rest) != negative(a));
            (rest, broken)
        }
        Opcode::Mul => {
            let (low, high) = a.full_product(b, width);
            let broken = broken(!high.is_zero(), a.signed_high_product(b, width) != low.sign_fill(width));
            (low, broken)
        }
        Opcode::Or => (a.or(b), if a.and(b).is_zero() { Flags::empty() } else { Flags::DISJOINT }),
        opcode => {
            let quotient = binary(opcode, a, b, width)?;
            let is_exact = quotient.times(b, width) == *a;
            (quotient, if is_exact { Flags::empty() } else { Flags::EXACT })
        }
    };
    (!node.flags().intersects(broken)).then_some(result)
}

fn binary<W: Word>(opcode: Opcode, a: &W, b: &W, width: u32) -> Option<W> {
    use Opcode::*;
    let is_less = holds(Predicate::Slt, a, b, width, width);
    let (signed_min, signed_max) = if is_less { (a, b) } else { (b, a) };
    let signed = |size: W, is_negative: bool| if is_negative { size.negated(width) } else { size };
    let sizes = || a.magnitude(width).div_rem(&b.magnitude(width));
    Some(match opcode {
        And => a.and(b),
        Xor => a.xor(b),
        MulLow => a.times(b, width),
        AvgFloorU => a.and(b).plus(&a.xor(b).lshr(1), width),
        AvgCeilU => a.or(b).minus(&a.xor(b).lshr(1), width),
        AvgFloorS | AvgCeilS => {
            let unsigned = if opcode == AvgFloorS { AvgFloorU } else { AvgCeilU };
            binary(unsigned, &a.flip_sign(width), &b.flip_sign(width), width)?.flip_sign(width)
        }
        MulHU => a.full_product(b, width).1,
        MulHS => a.signed_high_product(b, width),
        UDiv | URem | SDiv | SRem if b.is_zero() => return None,
        UDiv => a.div_rem(b).0,
        URem => a.div_rem(b).1,
        SDiv => signed(sizes().0, a.xor(b).has_sign(width)),
        SRem => signed(sizes().1, a.has_sign(width)),
        UMin => a.min(b).clone(),
        UMax => a.max(b).clone(),
        SMin => signed_min.clone(),
        SMax => signed_max.clone(),
        AbdU => a.max(b).minus(a.min(b), width),
        AbdS => signed_max.minus(signed_min, width),
        UAddSat => a.plus(b.min(&a.not(width)), width),
        USubSat => a.minus(b.min(a), width),
        SAddSat | SSubSat => a.clamped(b, opcode == SSubSat, true, width),
        _ => unreachable!("`compute` hands on only these"),
    })
}

fn holds<W: Word>(predicate: Predicate, a: &W, b: &W, from: u32, width: u32) -> bool {
    let signed = || a.sext_from(from, width).flip_sign(width).cmp(&b.sext_from(from, width).flip_sign(width));
    match predicate {
        Predicate::Eq => a == b,
        Predicate::Ne => a != b,
        Predicate::Ugt => a > b,
        Predicate::Uge => a >= b,
        Predicate::Ult => a < b,
        Predicate::Ule => a <= b,
        Predicate::Sgt => signed().is_gt(),
        Predicate::Sge => signed().is_ge(),
        Predicate::Slt => signed().is_lt(),
        Predicate::Sle => signed().is_le(),
    }
}

/// The target's own operations, as its instruction set defines them.
fn amdgpu(opcode: Opcode, a: u64, b: u64, c: u64, width: u32) -> u64 {
    use Opcode::*;
    let unsigned = (a & 0xff_ffff) * (b & 0xff_ffff);
    let signed = a.sext_from(24, 64).wrapping_mul(b.sext_from(24, 64));
    let (start, count) = (b as u32 % width, c as u32 % width);
    match opcode {
        BfeU32 | BfeI32 if count == 0 => 0,
        BfeU32 => a >> start & ((1 << count) - 1),
        BfeI32 => a.sext_from(width, 64).ashr(start, 64).sext_from(count, 64),
        MulU24 | MadU24 => unsigned.wrapping_add(c),
        MulI24 | MadI24 => signed.wrapping_add(c),
        MulHiU24 => unsigned >> 32,
        MulHiI24 => signed >> 32,
        _ => {
            let bytes = (a << 32 | b).to_le_bytes();
            let picked = (c as u32).to_le_bytes().map(|selector| match usize::from(selector) {
                index @ 0..8 => bytes[index],
                index @ 8..12 => (bytes[2 * (index - 8) + 1] as i8 >> 7) as u8,
                12 => 0,
                _ => 0xff,
            });
            u32::from_le_bytes(picked).into()
        }
    }
}
