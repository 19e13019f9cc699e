//! Moves constants outward, where they meet each other and the access.

use super::{Combiner, Op};
use crate::dag::{BUFFER_RESOURCE, Flags, Opcode, Value};

/// `(x ∘ c) ∘ d` is `x ∘ (c ∘ d)`, and `(x ∘ c) ∘ y` is `(x ∘ y) ∘ c`.
pub(super) fn constants(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    combiner.on_either_operand(op, op.opcode, |combiner, inner, other| {
        inner.constant?;
        let shared = op.flags & inner.flags;
        let no_wrap = if op.opcode == Opcode::Add { shared & Flags::NUW } else { Flags::empty() };
        if combiner.dag.as_constant(other).is_some() {
            let merged = combiner.build(op.opcode, inner.b, other);
            return Some(combiner.build_with(op.opcode, inner.a, merged, no_wrap | shared & Flags::DISJOINT));
        }
        is_profitable(combiner, op, &inner, other).then(|| {
            let variable = combiner.build_with(op.opcode, inner.a, other, no_wrap);
            combiner.build_with(op.opcode, variable, inner.b, no_wrap)
        })
    })
}

/// A uniform sum is cheap, so it is broken up only if the constant may then reach an access.
fn is_profitable(combiner: &mut Combiner, outer: &Op, inner: &Op, other: Value) -> bool {
    combiner.dag.has_one_use(inner.value)
        && (combiner.diverges(inner.value)
            || !combiner.diverges(other)
            || (inner.opcode == Opcode::Add || combiner.is_add_like(inner))
                && combiner.dag.users(outer.value.node).any(|user| combiner.dag[user].memory().is_some()))
}

/// Moves a sum's constants outward, also through an `or` that acts as a sum, unless an immediate is lost.
pub(super) fn sum(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    if would_spoil_an_immediate(combiner, op) {
        return None;
    }
    constants(combiner, &Op { opcode: Opcode::Add, ..*op }).or_else(|| {
        combiner.on_either_operand(op, Opcode::Or, |combiner, inner, other| {
            inner.constant.filter(|_| combiner.dag.has_one_use(inner.value))?;
            combiner.is_add_like(&inner).then(|| {
                let variable = combiner.build(Opcode::Add, other, inner.a);
                combiner.build(Opcode::Add, variable, inner.b)
            })
        })
    })
}

/// Whether `(x + c) + d` is an address whose `d` fits the immediate while `c + d` does not.
pub(super) fn would_spoil_an_immediate(combiner: &Combiner, op: &Op) -> bool {
    let dag = &*combiner.dag;
    if op.constant.is_none() || !dag[op.a].is_any_add() {
        return false;
    }
    let Some(inner) = Op::of(dag, op.a) else { return false };
    let (Some(first), Some(second)) = (dag.as_signed(inner.b), dag.as_signed(op.b)) else { return false };
    let spare = 64 - op.ty.bits();
    let sum = first.wrapping_add(second) << spare >> spare;
    let is_spoiled = |memory| {
        combiner.target.is_legal_offset(memory, second) && !combiner.target.is_legal_offset(memory, sum)
    };
    let accesses = || dag.users(op.value.node).filter_map(|user| dag[user].memory());
    !dag.has_one_use(inner.value) && accesses().filter(|it| it.space != BUFFER_RESOURCE).any(is_spoiled)
}

/// `u ∘ (v ∘ d)` is `(u ∘ v) ∘ d` for uniform `u` and `v`, which the scalar unit can combine.
pub(super) fn group_uniform_operands(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    if op.ty.bits() < 32 || op.constant.is_some() {
        return None;
    }
    let (first, inner) = combiner.uniform_first(op)?;
    let (second, divergent) = combiner.uniform_first(&combiner.only_use(inner, op.opcode)?)?;
    let uniform = combiner.build(op.opcode, first, second);
    Some(combiner.build(op.opcode, uniform, divergent))
}
