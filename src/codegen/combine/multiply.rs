//! Products, and the 24-bit multiplies of the vector unit.

use super::{Combiner, Op, demanded};
use crate::dag::Opcode::{Add, Mul, MulHiU24, MulI24, MulU24, Shl, Sub};
use crate::dag::{Attr, Flags, I32, Value};
use crate::targets::Generation;

const LOW_24_BITS: u64 = (1 << 24) - 1;

/// A product with 0, or with a power of two or its negation, needs no multiply.
pub(super) fn by_power_of_two(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let factor = op.constant?;
    let negated = factor.wrapping_neg() & op.ty.mask();
    if factor == 0 {
        Some(op.b)
    } else if factor.is_power_of_two() {
        let amount = combiner.dag.constant(factor.ilog2().into(), I32);
        Some(combiner.build_with(Shl, op.a, amount, op.flags & Flags::NUW))
    } else if negated.is_power_of_two() {
        let zero = combiner.dag.constant(0, op.ty);
        let scaled = combiner.build_constant(Shl, op.a, negated.ilog2().into());
        Some(combiner.build(Sub, zero, scaled))
    } else {
        None
    }
}

/// `(x << n) * c` is `x * (c << n)`, and `(x << n) * y` is `(x * y) << n`.
pub(super) fn hoist_shift(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    combiner.on_either_operand(op, Shl, |combiner, shift, other| {
        let amount = shift.amount()?;
        if let Some(factor) = combiner.dag.as_constant(other) {
            return Some(combiner.build_constant(Mul, shift.a, factor << amount));
        }
        combiner.dag.has_one_use(shift.value).then(|| {
            let product = combiner.build(Mul, shift.a, other);
            combiner.build(Shl, product, shift.b)
        })
    })
}

/// `(x + c) * d` is `x * d + c * d`, if the sum has no other use or `x * d` is computed anyway.
pub(super) fn distribute_over_constant(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let (factor, (x, addend)) = (op.constant?, combiner.with_constant(op.a, Add)?);
    let is_like_product = |user: crate::dag::NodeId| {
        let other = combiner.matching(user.result(0), Mul).filter(|other| other.value != op.value);
        other.is_some_and(|other| {
            other.a == x || combiner.with_constant(other.a, Add).is_some_and(|sum| sum.0 == x)
        })
    };
    let is_shared = || combiner.dag.users(op.b.node).take(16).any(is_like_product);
    (combiner.dag.has_one_use(op.a) || is_shared()).then(|| {
        let product = combiner.build(Mul, x, op.b);
        combiner.build_constant(Add, product, addend.wrapping_mul(factor))
    })
}

/// A product of values that fit 24 bits uses the quicker instruction, about which less is known.
pub(super) fn to_24_bits(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let has_scalar_form = op.opcode == Mul || combiner.target.generation >= Generation::Gfx9;
    if op.ty != I32 || has_scalar_form && !combiner.diverges(op.value) {
        return None;
    }
    let opcode = if [op.a, op.b].iter().all(|&operand| combiner.known(operand).min_leading_zeros() >= 8) {
        if op.opcode == Mul { MulU24 } else { MulHiU24 }
    } else if op.opcode == Mul && [op.a, op.b].iter().all(|&operand| combiner.sign_bits(operand) > 8) {
        MulI24
    } else {
        return None;
    };
    Some(combiner.build(opcode, op.a, op.b))
}

/// A 24-bit multiply ignores the high bits of its operands, so masks that prove them zero go.
pub(super) fn narrow_24_bit_operands(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let bypassed = [op.a, op.b].map(|operand| demanded::bypass(combiner, operand, LOW_24_BITS, 0));
    if bypassed != [None; 2] {
        // The product may be wider than its operands.
        let operands = [bypassed[0].unwrap_or(op.a), bypassed[1].unwrap_or(op.b)];
        return Some(combiner.dag.get(op.opcode, op.ty, &operands, Attr::None, Flags::empty()));
    }
    let simplifies = |operand| demanded::simplify_bits(combiner, operand, LOW_24_BITS);
    [op.a, op.b].into_iter().any(simplifies).then_some(op.value)
}
