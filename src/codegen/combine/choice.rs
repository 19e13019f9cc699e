//! Selects, minima and maxima.

use super::{Combiner, Op};
use crate::dag::Opcode::*;
use crate::dag::{Attr, Flags, I32, Predicate, Value};

/// `(p ? c : d) ∘ e` is `p ? c ∘ e : d ∘ e`.
pub(super) fn push_into_constant_arms(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    op.constant?;
    let select = combiner.only_use(op.a, Select)?;
    combiner.dag.as_constant(select.b).and(combiner.dag.as_constant(select.c))?;
    let [yes, no] = [select.b, select.c].map(|arm| combiner.build(op.opcode, arm, op.b));
    Some(combiner.dag.select(select.a, yes, no))
}

/// `p ? x ∘ z : y ∘ z` is `(p ? x : y) ∘ z`, and likewise for a shared first operand.
pub(super) fn hoist_common_operation(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let opcode = combiner.dag[op.b].opcode();
    let is_binary =
        opcode.is_commutative() || matches!(opcode, Sub | Shl | Srl | Sra | UDiv | SDiv | URem | SRem);
    let (yes, no) = (combiner.only_use(op.b, opcode)?, combiner.only_use(op.c, opcode)?);
    if !is_binary || !combiner.dag.has_one_use(op.a) {
        return None;
    }
    let (a, b) = if yes.b == no.b {
        (combiner.dag.select(op.a, yes.a, no.a), yes.b)
    } else if yes.a == no.a && combiner.dag.ty(yes.b) == combiner.dag.ty(no.b) {
        (yes.a, combiner.dag.select(op.a, yes.b, no.b))
    } else {
        return None;
    };
    Some(combiner.build_with(opcode, a, b, yes.flags & no.flags))
}

/// `p ? (q ? x : y) : y` is `(p & q) ? x : y`, and `p ? x : (q ? x : y)` is `(p | q) ? x : y`.
pub(super) fn merge_nested(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let (inner, join) = match (combiner.only_use(op.b, Select), combiner.only_use(op.c, Select)) {
        (Some(inner), _) if inner.c == op.c => (inner, And),
        (_, Some(inner)) if inner.b == op.b => (inner, Or),
        _ => return None,
    };
    // Unlike the select, the logic would pass on poison from a condition that it does not need.
    let second =
        if inner.a == op.a { op.a } else { combiner.cast(Freeze, combiner.dag.ty(inner.a), inner.a) };
    let condition = combiner.build(join, op.a, second);
    Some(combiner.dag.select(condition, inner.b, inner.c))
}

/// `x < y ? x : y` is a minimum.
pub(super) fn to_min_or_max(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    use Predicate::*;
    let comparison = combiner.only_use(op.a, SetCC).filter(|_| op.ty == I32)?;
    let picks_left = (comparison.a, comparison.b) == (op.b, op.c);
    if !picks_left && (comparison.a, comparison.b) != (op.c, op.b) {
        return None;
    }
    let [left, right] = match combiner.dag[op.a].attr() {
        Attr::Predicate(Ult | Ule) => [UMin, UMax],
        Attr::Predicate(Ugt | Uge) => [UMax, UMin],
        Attr::Predicate(Slt | Sle) => [SMin, SMax],
        Attr::Predicate(Sgt | Sge) => [SMax, SMin],
        _ => return None,
    };
    Some(combiner.build(if picks_left { left } else { right }, op.b, op.c))
}

/// Two minima or maxima in a row, or a clamp, are one instruction, about which less is known.
pub(super) fn to_three_operands(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    if op.ty != I32 {
        return None;
    }
    let (triple, opposite, median) = match op.opcode {
        UMin => (UMin3, UMax, UMed3),
        UMax => (UMax3, UMin, UMed3),
        SMin => (SMin3, SMax, SMed3),
        _ => (SMax3, SMin, SMed3),
    };
    let orders = op.both_orders();
    let nested =
        orders.into_iter().find_map(|(inner, other)| Some((combiner.only_use(inner, op.opcode)?, other)));
    let (opcode, operands) = if let Some((inner, other)) = nested {
        (triple, [inner.a, inner.b, other])
    } else {
        let inner = combiner.only_use(op.a, opposite)?;
        let (low, high) = if matches!(op.opcode, UMin | SMin) { (inner.b, op.b) } else { (op.b, inner.b) };
        let number = |bound| match median {
            SMed3 => combiner.dag.as_signed(bound),
            _ => combiner.dag.as_constant(bound).map(u64::cast_signed),
        };
        (number(low)? < number(high)?).then_some((median, [inner.a, low, high]))?
    };
    Some(combiner.dag.get(opcode, I32, &operands, Attr::None, Flags::empty()))
}
