//! Sums of a 64-bit pointer and an offset.

use super::{Combiner, Op, reassociate};
use crate::dag::Opcode::{Add, BuildPair, Expanded, Or, PtrAdd};
use crate::dag::{Attr, Flags, I32, I64, Value};

/// An offset from null is that offset.
pub(super) fn from_null(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    (combiner.dag.as_constant(op.a) == Some(0)).then_some(op.b)
}

/// `(p + c) + y` is `p + (c + y)`. The new step is not `inbounds`.
pub(super) fn gather_offsets(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let inner = combiner.matching(op.a, PtrAdd).filter(|inner| inner.constant.is_some())?;
    if op.constant.is_none() && !combiner.dag.has_one_use(inner.value)
        || reassociate::would_spoil_an_immediate(combiner, op)
    {
        return None;
    }
    let no_wrap = op.flags & inner.flags & Flags::NUW;
    let offset = combiner.build_with(Add, inner.b, op.b, no_wrap);
    combiner.worklist.push(offset.node);
    Some(combiner.build_with(PtrAdd, inner.a, offset, no_wrap))
}

/// `p + (y + c)` is `(p + y) + c`. It stays `inbounds` if neither offset can be negative.
pub(super) fn hoist_constant(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let sum = combiner.only_use(op.b, Add).filter(|sum| sum.constant.is_some())?;
    let cannot_wrap = (op.flags & sum.flags).contains(Flags::NUW);
    let flags = if cannot_wrap { op.flags & (Flags::NUW | Flags::INBOUNDS) } else { Flags::empty() };
    Some(in_two_steps(combiner, op.a, [sum.a, sum.b], flags))
}

/// `p + (u + d)` is `(p + u) + d` for uniform `p` and `u`, which the scalar unit can add.
pub(super) fn group_uniform_operands(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let sum =
        combiner.only_use(op.b, Add).filter(|sum| sum.constant.is_none() && !combiner.diverges(op.a))?;
    let (uniform, divergent) = combiner.uniform_first(&sum)?;
    Some(in_two_steps(combiner, op.a, [uniform, divergent], op.flags & sum.flags & Flags::NUW))
}

fn in_two_steps(combiner: &mut Combiner, pointer: Value, [first, second]: [Value; 2], flags: Flags) -> Value {
    let inner = combiner.build_with(PtrAdd, pointer, first, flags);
    combiner.worklist.push(inner.node);
    combiner.build_with(PtrAdd, inner, second, flags)
}

/// A symbol's relocation takes the constant of `symbol + c`, and of `(symbol + y) + c`.
pub(super) fn fold_into_symbol(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let (constant, step) = (op.constant?, combiner.matching(op.a, PtrAdd));
    let symbol = combiner.matching(step.map_or(op.a, |step| step.a), Expanded)?;
    (combiner.dag[symbol.value].attr() == Attr::Operation(PtrAdd)).then_some(())?;
    let offset = combiner.dag.constant(symbol.constant?.wrapping_add(constant), I64);
    let moved =
        combiner.dag.make(Expanded, &[I64], &[symbol.a, offset], Attr::Operation(PtrAdd), Flags::empty());
    let Some(step) = step else { return Some(moved) };
    Some(combiner.build_with(PtrAdd, moved, step.b, op.flags & step.flags & Flags::NUW))
}

/// A sum of values that share no bit is a disjoint `or`, unless an access could fold it.
pub(super) fn to_disjoint_or(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let dag = &*combiner.dag;
    let fits = |memory| dag.as_signed(op.b).is_some_and(|it| combiner.target.is_legal_offset(memory, it));
    let accesses = dag.users(op.value.node).filter(|&user| dag[user].address() == Some(op.value));
    let is_foldable = accesses.filter_map(|user| dag[user].memory()).any(fits);
    (!is_foldable && combiner.have_no_common_bits(op))
        .then(|| combiner.build_with(Or, op.a, op.b, Flags::DISJOINT))
}

/// A constant whose low half is zero is added to the high half alone.
pub(super) fn add_to_high_half(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let constant = op.constant.filter(|&constant| constant as u32 == 0)?;
    let [low, high] = [0, 32].map(|start| combiner.dag.slice(op.a, start, I32));
    let high = combiner.build_constant(Add, high, constant >> 32);
    Some(combiner.dag.get(BuildPair, I64, &[low, high], Attr::None, Flags::empty()))
}
