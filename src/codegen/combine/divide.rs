//! Division and remainder. The hardware has neither, and their expansions hide most known bits.

use super::{Combiner, Op};
use crate::dag::Opcode::{Add, And, Mul, MulHU, SDiv, SRem, Srl, Sub, UDiv, URem};
use crate::dag::{I32, Value};

/// A zero dividend, a divisor of one or of minus one, or equal operands.
pub(super) fn trivially(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let is_quotient = matches!(op.opcode, UDiv | SDiv);
    match op.constant {
        _ if combiner.dag.as_constant(op.a) == Some(0) => Some(op.a),
        _ if op.a == op.b => Some(combiner.dag.constant(is_quotient.into(), op.ty)),
        Some(1) if is_quotient => Some(op.a),
        Some(1) => Some(combiner.dag.constant(0, op.ty)),
        Some(ones) if ones == op.ty.mask() && matches!(op.opcode, SDiv | SRem) => {
            let zero = combiner.dag.constant(0, op.ty);
            Some(if is_quotient { combiner.build(Sub, zero, op.a) } else { zero })
        }
        _ => None,
    }
}

/// Signed division of non-negative values is unsigned division.
pub(super) fn to_unsigned(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let is_unsigned = combiner.known(op.b).is_non_negative() && combiner.known(op.a).is_non_negative();
    is_unsigned.then(|| combiner.build(if op.opcode == SDiv { UDiv } else { URem }, op.a, op.b))
}

/// Division by a power of two is a shift, and its remainder a mask.
pub(super) fn by_power_of_two(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let divisor = op.constant.filter(|divisor| divisor.is_power_of_two())?;
    Some(match op.opcode {
        UDiv => combiner.build_constant(Srl, op.a, divisor.ilog2().into()),
        _ => combiner.build_constant(And, op.a, divisor - 1),
    })
}

/// `x % c` is `x - x / c * c`.
pub(super) fn remainder_from_quotient(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let quotient = by_multiplying(combiner, op)?;
    let product = combiner.build(Mul, quotient, op.b);
    Some(combiner.build(Sub, op.a, product))
}

/// Division by a constant is a multiplication by its scaled reciprocal (Granlund and Montgomery).
pub(super) fn by_multiplying(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let divisor = op.constant.filter(|&divisor| divisor > 1 && op.ty == I32)?;
    let dividend_bits = (32 - combiner.known(op.a).min_leading_zeros()).max(divisor.ilog2() + 1);
    let (mut dividend, (mut factor, mut shift)) = (op.a, reciprocal(divisor, dividend_bits));
    if factor >> 32 != 0 && divisor.is_multiple_of(2) {
        // Dividing out the twos first leaves a dividend so short that the factor fits.
        let twos = divisor.trailing_zeros();
        dividend = combiner.build_constant(Srl, dividend, twos.into());
        (factor, shift) = reciprocal(divisor >> twos, dividend_bits - twos);
    }
    let mut high = combiner.build_constant(MulHU, dividend, factor);
    if factor >> 32 != 0 {
        // The factor's 33rd bit adds the dividend once more, which is done as an average.
        let excess = combiner.build(Sub, dividend, high);
        let half = combiner.build_constant(Srl, excess, 1);
        high = combiner.build(Add, half, high);
        shift -= 1;
    }
    Some(combiner.build_constant(Srl, high, shift.into()))
}

/// The factor and the least shift for which `x * factor >> 32 + shift` is `x / divisor`.
fn reciprocal(divisor: u64, dividend_bits: u32) -> (u64, u32) {
    let (divisor, limit) = (u128::from(divisor), 1_u128 << dividend_bits);
    // Rounding the factor up hurts most on the last dividend before a multiple of the divisor.
    let worst = limit - 1 - limit % divisor;
    let factor = |shift: u32| (1_u128 << (32 + shift)).div_ceil(divisor);
    let is_exact = |&shift: &u32| worst * (factor(shift) * divisor - (1 << (32 + shift))) < 1 << (32 + shift);
    let shift = (0..32).find(is_exact).unwrap_or(32);
    (factor(shift) as u64, shift)
}
