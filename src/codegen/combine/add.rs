//! Sums and differences.

use super::{Combiner, Op, reassociate};
use crate::dag::Opcode::{Add, Mul, Or, Sub, UAddSat, Xor};
use crate::dag::{Flags, Value};

/// `(c - x) + d` is `(c + d) - x`.
pub(super) fn absorb_into_constant_difference(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let (addend, difference) = (op.constant?, combiner.matching(op.a, Sub)?);
    let sum = combiner.dag.as_constant(difference.a)?.wrapping_add(addend);
    let sum = combiner.dag.constant(sum, op.ty);
    Some(combiner.build(Sub, sum, difference.b))
}

/// `(x | c) + d` is `x + (c + d)` if the `or` acts as a sum. Its `nuw` is lost.
pub(super) fn absorb_constant_of_or(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let addend = op.constant?;
    let inner = combiner.matching(op.a, Or).or_else(|| combiner.matching(op.a, Xor))?;
    let sum = inner.constant?.wrapping_add(addend);
    combiner.is_add_like(&inner).then(|| combiner.build_constant(Add, inner.a, sum))
}

/// `(x - y) + y` is `x`, and `(0 - x) + y` is `y - x`.
pub(super) fn cancel_difference(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    combiner.on_either_operand(op, Sub, |combiner, difference, other| match difference {
        Op { a, b, .. } if combiner.dag.as_constant(a) == Some(0) => Some(combiner.build(Sub, other, b)),
        Op { a, b, .. } => (b == other).then_some(a),
    })
}

/// `(c - x) + y` is `(y - x) + c`.
pub(super) fn hoist_constant_of_difference(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    combiner.on_either_operand(op, Sub, |combiner, difference, other| {
        combiner.dag.as_constant(difference.a).filter(|_| combiner.dag.has_one_use(difference.value))?;
        let variable = combiner.build(Sub, other, difference.b);
        Some(combiner.build(Add, variable, difference.a))
    })
}

/// `x * c + x` is `x * (c + 1)`.
pub(super) fn fold_into_product(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    combiner.on_either_operand(op, Mul, |combiner, product, other| {
        let factor =
            product.constant.filter(|_| product.a == other && combiner.dag.has_one_use(product.value))?;
        Some(combiner.build_constant(Mul, other, factor.wrapping_add(1)))
    })
}

/// An `add` or a `xor` of values that share no bit is a disjoint `or`.
pub(super) fn to_disjoint_or(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    combiner.have_no_common_bits(op).then(|| combiner.build_with(Or, op.a, op.b, Flags::DISJOINT))
}

/// An `or` that acts as a sum gives up its operands' constants as a sum does.
pub(super) fn treat_or_as_sum(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let has_constant =
        |operand| [Add, Or].iter().any(|&inner| combiner.with_constant(operand, inner).is_some());
    if !(has_constant(op.a) || has_constant(op.b)) || !combiner.is_add_like(op) {
        return None;
    }
    absorb_constant_of_or(combiner, op).or_else(|| reassociate::sum(combiner, op))
}

/// A saturating sum of values that are too small to overflow is a plain one.
pub(super) fn drop_saturation(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let cannot_overflow = match op.opcode {
        UAddSat => combiner.known(op.a).max() <= op.ty.mask() - combiner.known(op.b).max(),
        _ => combiner.sign_bits(op.a) > 1 && combiner.sign_bits(op.b) > 1,
    };
    cannot_overflow.then(|| combiner.build(Add, op.a, op.b))
}

/// `x - c` is `x + -c`.
pub(super) fn subtract_constant(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    Some(combiner.build_constant(Add, op.a, op.constant?.wrapping_neg()))
}

/// `x - x` is 0, `(x + y) - y` is `x`, `x - (x - y)` is `y`, and `(x - y) - x` and `x - (x + y)` are `0 - y`.
pub(super) fn cancel_sum(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let beside = |sum: Value, known: Value| {
        combiner.matching(sum, Add)?.both_orders().into_iter().find(|pair| pair.0 == known).map(|pair| pair.1)
    };
    let taken_from = |difference, known| {
        combiner.matching(difference, Sub).filter(|inner| inner.a == known).map(|inner| inner.b)
    };
    if let Some(rest) = beside(op.a, op.b).or_else(|| taken_from(op.b, op.a)) {
        return Some(rest);
    }
    let negated = beside(op.b, op.a).or_else(|| taken_from(op.a, op.b));
    (op.a == op.b || negated.is_some()).then(|| {
        let zero = combiner.dag.constant(0, op.ty);
        negated.map_or(zero, |negated| combiner.build(Sub, zero, negated))
    })
}

/// `(x + c) - y` is `(x - y) + c`, and `y - (x + c)` is `(y - x) - c`.
pub(super) fn hoist_constant_of_operand(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let offset = |operand| combiner.only_use(operand, Add).and_then(|sum| Some((sum.a, sum.constant?)));
    let (minuend, subtrahend, constant) = match (offset(op.a), offset(op.b)) {
        (Some((x, constant)), _) => (x, op.b, constant),
        (_, Some((x, constant))) => (op.a, x, constant.wrapping_neg()),
        _ => return None,
    };
    let variable = combiner.build(Sub, minuend, subtrahend);
    Some(combiner.build_constant(Add, variable, constant))
}
