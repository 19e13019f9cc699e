//! Constants: how to read them, and what operations on them give.

use super::{Attr, Dag, Node, Opcode, Predicate, Value};
use crate::support::bits::{Word, limbs};

impl Node<'_> {
    /// The bits of an integer or floating-point constant.
    #[inline]
    pub(crate) fn limbs(&self) -> Option<&[u64]> {
        match (self.opcode, &self.attr) {
            (Opcode::Constant | Opcode::ConstantFP, Attr::Int(bits)) => Some(std::slice::from_ref(bits)),
            (Opcode::Constant | Opcode::ConstantFP, Attr::Wide(limbs)) => Some(limbs),
            _ => None,
        }
    }
}

impl Dag<'_> {
    /// The bits of a scalar constant of any width.
    #[inline]
    pub(crate) fn limbs(&self, value: Value) -> Option<&[u64]> {
        self[value].limbs()
    }

    /// The bits of a scalar constant, or of the one in all of a vector's `lanes`, where `None` means every lane.
    #[inline]
    pub(crate) fn splat_limbs(&self, value: Value, lanes: Option<&[u32]>) -> Option<&[u64]> {
        let node = &self[value];
        if node.opcode != Opcode::BuildVector {
            return node.limbs();
        }
        let elements = node.operands();
        let first = elements[lanes.map_or(0, |lanes| lanes[0] as usize)];
        let is_splat = match lanes {
            Some(lanes) => lanes.iter().all(|&lane| elements[lane as usize] == first),
            None => elements.iter().all(|&element| element == first),
        };
        self.limbs(first).filter(|_| is_splat && self.ty(first) == node.types[0].element())
    }
}

/// The result of an operation on two values of one width. It is `None` for a division by zero, and
/// for any other kind of opcode.
#[inline]
pub(crate) fn arithmetic<W: Word>(opcode: Opcode, a: &W, b: &W, width: u32) -> Option<W> {
    use Opcode::*;
    let signed_order = || if a.flip_sign(width) <= b.flip_sign(width) { (a, b) } else { (b, a) };
    let with_sign =
        |magnitude: W, is_negative: bool| if is_negative { magnitude.negated(width) } else { magnitude };
    let divide_magnitudes = || a.magnitude(width).div_rem(&b.magnitude(width));
    Some(match opcode {
        Add | PtrAdd => a.plus(b, width),
        Sub => a.minus(b, width),
        Mul => a.times(b, width),
        MulHU => a.full_product(b, width).1,
        MulHS => a.signed_high_product(b, width),
        UDiv | URem | SDiv | SRem if b.is_zero() => return None,
        UDiv => a.div_rem(b).0,
        URem => a.div_rem(b).1,
        SDiv => with_sign(divide_magnitudes().0, a.has_sign(width) != b.has_sign(width)),
        SRem => with_sign(divide_magnitudes().1, a.has_sign(width)),
        And => a.and(b),
        Or => a.or(b),
        Xor => a.xor(b),
        UMin => a.min(b).clone(),
        UMax => a.max(b).clone(),
        SMin => signed_order().0.clone(),
        SMax => signed_order().1.clone(),
        AbdU => a.max(b).minus(a.min(b), width),
        AbdS => signed_order().1.minus(signed_order().0, width),
        UAddSat | USubSat | SAddSat | SSubSat => {
            a.clamped(b, matches!(opcode, USubSat | SSubSat), matches!(opcode, SAddSat | SSubSat), width)
        }
        _ => return None,
    })
}

pub(crate) fn compare<W: Word>(predicate: Predicate, a: &W, b: &W, width: u32) -> bool {
    use Predicate::*;
    let is_signed = matches!(predicate, Sgt | Sge | Slt | Sle);
    let order = if is_signed { a.flip_sign(width).cmp(&b.flip_sign(width)) } else { a.cmp(b) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}

/// The result of a scalar operation on constants, if LLVM works it out as it builds the node.
/// `from` is the width of the first operand.
pub(super) fn evaluate<W: Word>(
    opcode: Opcode,
    operands: &[&[u64]],
    attr: Attr,
    from: u32,
    width: u32,
) -> Option<W> {
    use Opcode::*;
    let operand = |index: usize| W::from_limbs(operands[index], width);
    let count = |count: u32| W::small(count.into(), width);
    let a = operand(0);
    Some(match (opcode, attr) {
        (Truncate | ZeroExtend | AnyExtend | Bitcast, _) => a,
        (SignExtend, _) => a.sext_from(from, width),
        (SignExtendInReg, Attr::From(from)) => a.sext_from(from, width),
        (Abs, _) => a.magnitude(width),
        (Ctpop, _) => count(a.population()),
        (Ctlz | CtlzZeroUndef, _) => count(a.high_zeros(width)),
        (Cttz | CttzZeroUndef, _) => count(a.low_zeros(width)),
        (Bswap, _) => a.bytes_swapped(width),
        (BitReverse, _) => a.reversed(width),
        (Shl, _) => a.shl(limbs::at_most(operands[1], width), width),
        (Srl, _) => a.lshr(limbs::at_most(operands[1], width)),
        (Sra, _) => a.ashr(limbs::at_most(operands[1], width), width),
        (Rotl | Rotr | Fshl | Fshr, _) => {
            let amount = limbs::remainder(operands.last()?, width);
            let left = if matches!(opcode, Rotl | Fshl) { amount } else { width - amount };
            a.shl(left, width).or(&operand(operands.len() - 2).lshr(width - left))
        }
        _ if operands.len() == 2 => arithmetic(opcode, &a, &operand(1), width)?,
        _ => return None,
    })
}
