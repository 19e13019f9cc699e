//! `and`, `or` and `xor`.

use super::{Combiner, Op};
use crate::dag::Opcode::{And, AnyExtend, Or, Shl, SignExtend, Sra, Srl, Xor, ZeroExtend};
use crate::dag::{Flags, Value};

/// An operand that comes twice counts once, or in a `xor` not at all. `(x & y) | x` is `x` too.
pub(super) fn absorb_operand(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    if op.a == op.b {
        return Some(if op.opcode == Xor { combiner.dag.constant(0, op.ty) } else { op.a });
    }
    op.both_orders().into_iter().find_map(|(inner, other)| {
        let inner = Op::of(combiner.dag, inner)?;
        let (_, rest) = inner.both_orders().into_iter().find(|&(repeated, _)| repeated == other)?;
        match (op.opcode, inner.opcode) {
            (Xor, Xor) => Some(rest),
            (And, And) | (Or, Or) => Some(inner.value),
            (Or, And) => Some(other),
            (Or, Xor) => Some(combiner.build(Or, rest, other)),
            _ => None,
        }
    })
}

/// `(x & c) | (y & d)` is `(x | y) & (c | d)` if neither mask lets a bit of the other value through.
pub(super) fn merge_masks(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let ((x, c), (y, d)) = (combiner.with_constant(op.a, And)?, combiner.with_constant(op.b, And)?);
    let saves_a_node = combiner.dag.has_one_use(op.a) || combiner.dag.has_one_use(op.b);
    let is_equal = x == y || d & !c & !combiner.known(x).zero == 0 && c & !d & !combiner.known(y).zero == 0;
    (saves_a_node && is_equal).then(|| {
        let either = if x == y { x } else { combiner.build(Or, x, y) };
        combiner.build_constant(And, either, c | d)
    })
}

/// `(x & c) | d` is `(x | d) & (c | d)` if the constants overlap.
pub(super) fn move_constant_inside_mask(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let (masked, set) = (combiner.only_use(op.a, And)?, op.constant?);
    let mask = masked.constant.filter(|mask| mask & set != 0)?;
    let inner = combiner.build(Or, masked.a, op.b);
    Some(combiner.build_constant(And, inner, mask | set))
}

/// `f(x) ∘ f(y)` is `f(x ∘ y)` for one extension, shift or mask `f`.
pub(super) fn hoist_common_operation(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let left = Op::of(combiner.dag, op.a)?;
    let right = combiner.matching(op.b, left.opcode)?;
    let single_uses = [op.a, op.b].map(|operand| combiner.dag.has_one_use(operand));
    match left.opcode {
        ZeroExtend | SignExtend | AnyExtend
            if single_uses.contains(&true) && combiner.dag.ty(left.a) == combiner.dag.ty(right.a) =>
        {
            let inner = combiner.build(op.opcode, left.a, right.a);
            Some(combiner.cast(left.opcode, op.ty, inner))
        }
        Shl | Srl | Sra | And if single_uses == [true; 2] && left.b == right.b => {
            let inner = combiner.build(op.opcode, left.a, right.a);
            Some(combiner.build(left.opcode, inner, left.b))
        }
        _ => None,
    }
}

/// Records that an `or`'s operands share no bit, while that can still be seen.
pub(super) fn mark_disjoint(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    if !op.flags.contains(Flags::DISJOINT) && combiner.have_no_common_bits(op) {
        combiner.dag.add_flags(op.value.node, Flags::DISJOINT);
    }
    None
}
