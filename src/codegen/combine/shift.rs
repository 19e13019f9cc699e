//! Shifts by constants.

use super::{Combiner, Op};
use crate::dag::Opcode::*;
use crate::dag::{Flags, I64, Value};

/// Two shifts the same way are one.
pub(super) fn merge_shifts(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let inner = combiner.matching(op.a, op.opcode)?;
    Some(match op.amount()? + inner.amount()? {
        total if total >= op.ty.bits() && op.opcode != Sra => combiner.dag.constant(0, op.ty),
        total => combiner.build_constant(op.opcode, inner.a, total.min(op.ty.bits() - 1).into()),
    })
}

/// `x` shifted left by `left` bits, or right by `-left`.
pub(super) fn shifted(combiner: &mut Combiner, x: Value, left: i64) -> Value {
    combiner.build_constant(if left < 0 { Srl } else { Shl }, x, left.unsigned_abs())
}

/// Two shifts opposite ways are one shift and a mask.
pub(super) fn opposite_shifts_to_mask(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let (inner, ones) = (Op::of(combiner.dag, op.a)?, op.ty.mask());
    let (first, second) = (inner.amount()?, op.amount()?);
    let is_worthwhile = first == second || combiner.dag.has_one_use(op.a);
    let (left, mask) = match (inner.opcode, op.opcode) {
        (Srl | Sra, Shl) if inner.flags.contains(Flags::EXACT) => {
            let opcode = if second >= first { Shl } else { inner.opcode };
            return Some(combiner.build_constant(opcode, inner.a, second.abs_diff(first).into()));
        }
        (Sra, Shl) if first == second => (0, ones << second),
        (Srl, Shl) if is_worthwhile => (i64::from(second) - i64::from(first), ones >> first << second),
        (Shl, Srl) if is_worthwhile => {
            (i64::from(first) - i64::from(second), (ones << first & ones) >> second)
        }
        _ => return None,
    };
    let moved = shifted(combiner, inner.a, left);
    Some(combiner.build_constant(And, moved, mask))
}

/// `(x + c) << n` is `(x << n) + (c << n)`, and the same for `or`.
pub(super) fn distribute_over_constant(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let inner = combiner.only_use(op.a, Add).or_else(|| combiner.only_use(op.a, Or))?;
    let constant = combiner.dag.constant(inner.constant? << op.amount()?, op.ty);
    let moved = combiner.build(Shl, inner.a, op.b);
    Some(combiner.build_with(inner.opcode, moved, constant, inner.flags & Flags::DISJOINT))
}

/// `(x * c) << n` is `x * (c << n)`.
pub(super) fn into_product(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let product = combiner.only_use(op.a, Mul)?;
    Some(combiner.build_constant(Mul, product.a, product.constant? << op.amount()?))
}

/// `(x ∘ c) >> n` is `(x >> n) ∘ (c >> n)`, where the shift may then merge with `x` or be shared.
pub(super) fn commute_with_logic(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    op.amount()?;
    let inner = [And, Or, Xor].into_iter().find_map(|opcode| combiner.only_use(op.a, opcode))?;
    let merges = |x| {
        let total = combiner.only_use(x, op.opcode).and_then(|shift| Some(shift.amount()? + op.amount()?));
        total.is_some_and(|total| total < op.ty.bits())
    };
    let is_worthwhile = match combiner.dag[inner.a].opcode() {
        _ if merges(inner.a) || merges(inner.b) => true,
        _ if inner.constant.is_none() => false,
        Shl | Srl | Sra => Op::of(combiner.dag, inner.a)?.constant.is_some(),
        CopyFromReg | Select => !combiner.dag.has_one_use(op.value),
        _ => false,
    };
    is_worthwhile.then(|| {
        // Two like shifts would be hoisted out again, so those that merge do so at once.
        let [a, b] = [inner.a, inner.b].map(|operand| {
            let shifted = combiner.build(op.opcode, operand, op.b);
            let shift = combiner.matching(shifted, op.opcode);
            shift.and_then(|shift| merge_shifts(combiner, &shift)).unwrap_or(shifted)
        });
        combiner.build(inner.opcode, a, b)
    })
}

/// An arithmetic shift of a non-negative value is a logical one.
pub(super) fn to_logical(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    combiner.known(op.a).is_non_negative().then(|| combiner.build(Srl, op.a, op.b))
}

/// `sext(x + c) << n` is `(sext(x) << n) + (c << n)`, if the sum cannot overflow.
pub(super) fn distribute_over_extended_constant(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let extension = combiner.only_use(op.a, SignExtend)?;
    let sum = combiner.only_use(extension.a, Add).filter(|sum| sum.flags.contains(Flags::NSW))?;
    let constant = (combiner.dag.as_signed(sum.b)? << op.amount()?) as u64;
    let extended = combiner.cast(SignExtend, op.ty, sum.a);
    let moved = combiner.build(Shl, extended, op.b);
    Some(combiner.build_constant(Add, moved, constant))
}

/// A 64-bit shift of an extended value is done before the extension, if it shifts out only zeros.
pub(super) fn before_extension(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let narrow =
        [ZeroExtend, SignExtend, AnyExtend].into_iter().find_map(|opcode| combiner.matching(op.a, opcode))?.a;
    (op.ty == I64 && combiner.known(narrow).min_leading_zeros() >= op.amount()?).then(|| {
        let moved = combiner.build(Shl, narrow, op.b);
        combiner.cast(ZeroExtend, I64, moved)
    })
}
