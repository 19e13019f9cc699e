//! Truncations, extensions, assertions, bit fields and freezes.

use super::{Combiner, Op};
use crate::dag::Opcode::*;
use crate::dag::{Attr, Dag, Flags, I32, I64, Value};

pub(super) fn width_from(combiner: &Combiner, op: &Op) -> Option<u32> {
    match combiner.dag[op.value].attr() {
        Attr::From(bits) => Some(bits),
        _ => None,
    }
}

fn extend_in_register(combiner: &mut Combiner, value: Value, from: u32) -> Value {
    combiner.dag.get(SignExtendInReg, combiner.dag.ty(value), &[value], Attr::From(from), Flags::empty())
}

/// A truncation, perhaps of a shift right, takes a piece of a load or of something joined.
pub(super) fn take_low_piece(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let shift = combiner.only_use(op.a, Srl).and_then(|shift| Some((shift.a, shift.amount()?)));
    let (whole, start) = shift.unwrap_or((op.a, 0));
    let source = &combiner.dag[combiner.dag.without_bitcasts(whole)];
    let is_joined = match source.opcode() {
        BuildPair => combiner.dag[source.operands()[1]].opcode() != Load,
        opcode => matches!(opcode, BuildVector | Join | Load),
    };
    let is_whole_words = start.is_multiple_of(32) && op.ty.bits() == 32 || op.ty.bits() == 64 && start == 0;
    (is_joined && is_whole_words && start + op.ty.bits() <= combiner.dag.ty(whole).bits())
        .then(|| combiner.dag.slice(whole, start, op.ty))
}

/// The low half of a 64-bit operation that nothing else uses is the operation on the low halves.
pub(super) fn narrow_operation(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    combiner.dag.has_one_use(op.a).then(|| on_low_halves(combiner, op))?
}

/// Legalisation splits all but shifts and products into halves, whoever else uses them.
pub(super) fn take_low_halves(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    (!matches!(combiner.dag[op.a].opcode(), Shl | Mul)).then(|| on_low_halves(combiner, op))?
}

fn on_low_halves(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let inner = Op::of(combiner.dag, op.a).filter(|inner| inner.ty.bits() > 32 && op.ty == I32)?;
    let mut low = |value| combiner.cast(Truncate, I32, value);
    match inner.opcode {
        Add | PtrAdd | Sub | Mul | And | Or | Xor => {
            let (a, b) = (low(inner.a), low(inner.b));
            Some(combiner.build(if inner.opcode == PtrAdd { Add } else { inner.opcode }, a, b))
        }
        Shl if inner.amount()? < 32 => {
            let a = low(inner.a);
            Some(combiner.build(Shl, a, inner.b))
        }
        Select => {
            let (yes, no) = (low(inner.b), low(inner.c));
            Some(combiner.dag.select(inner.a, yes, no))
        }
        _ => None,
    }
}

/// Extending a truncation masks the original, or is the original if nothing was cut off.
pub(super) fn truncation_to_mask(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let truncation = combiner.matching(op.a, Truncate).filter(|inner| combiner.dag.ty(inner.a).is_word())?;
    let (whole, kept) = (truncation.a, truncation.ty.mask());
    let cut_off = combiner.dag.ty(whole).mask() & op.ty.mask() & !kept;
    if op.opcode == AnyExtend || cut_off & !combiner.known(whole).zero == 0 {
        return Some(combiner.dag.resize(whole, op.ty, op.opcode));
    }
    let resized = combiner.dag.resize(whole, op.ty, AnyExtend);
    Some(combiner.build_constant(And, resized, kept))
}

/// Sign-extending a truncation extends in place, or is the original if only sign bits were cut off.
pub(super) fn truncation_to_extension_in_register(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let truncation = combiner.matching(op.a, Truncate).filter(|inner| combiner.dag.ty(inner.a).is_word())?;
    let (whole, kept) = (truncation.a, truncation.ty.bits());
    if combiner.sign_bits(whole) > combiner.dag.ty(whole).bits() - kept {
        return Some(combiner.dag.resize(whole, op.ty, SignExtend));
    }
    let resized = combiner.dag.resize(whole, op.ty, AnyExtend);
    Some(extend_in_register(combiner, resized, kept))
}

/// Sign-extending a non-negative value adds zeros.
pub(super) fn to_zero_extension(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let is_non_negative = combiner.known(op.a).is_non_negative();
    is_non_negative.then(|| combiner.dag.get(ZeroExtend, op.ty, &[op.a], Attr::None, Flags::NNEG))
}

/// A value that has its sign bits already is not extended again.
pub(super) fn drop_needless_extension(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    (combiner.sign_bits(op.a) > op.ty.bits() - width_from(combiner, op)?).then_some(op.a)
}

/// The absolute value of a non-negative value is that value.
pub(super) fn drop_needless_abs(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    combiner.known(op.a).is_non_negative().then_some(op.a)
}

/// A count of the zeros in a value that has a set bit need not allow for zero.
pub(super) fn count_nonzero(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let count = if op.opcode == Ctlz { CtlzZeroUndef } else { CttzZeroUndef };
    (combiner.known(op.a).one != 0).then(|| combiner.cast(count, op.ty, op.a))
}

/// The same assertion twice is one.
pub(super) fn merge_assertions(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let inner = combiner.matching(op.a, op.opcode)?;
    (width_from(combiner, &inner) == width_from(combiner, op)).then_some(op.a)
}

/// A bit field at either end of a register is a mask, an extension or a shift.
///
/// LLVM 22 drops an unsigned field of a value that has enough *sign* bits, which is unsound.
pub(super) fn expand_bit_field(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let width = combiner.dag.as_constant(op.c).filter(|_| op.ty == I32)? as u32 % 32;
    if width == 0 {
        return Some(combiner.dag.constant(0, I32));
    }
    let (start, is_signed) = (op.constant? % 32, op.opcode == BfeI32);
    let is_half = (start, width) == (16, 16) && combiner.target.has_16_bit_instructions();
    let reaches_top = start + u64::from(width) >= 32;
    if start != 0 && combiner.dag.as_constant(op.a).is_none() && (!reaches_top || is_half) {
        return None;
    }
    let field = combiner.build_constant(if is_signed { Sra } else { Srl }, op.a, start);
    Some(match is_signed {
        _ if reaches_top => field,
        true => extend_in_register(combiner, field, width),
        false => combiner.build_constant(And, field, (1 << width) - 1),
    })
}

/// Whether a value is a work-item id, which is never poison, perhaps taken out of its register.
fn is_work_item_id(dag: &Dag, value: Value) -> bool {
    let unpacks = |&value: &Value| match (dag[value].opcode(), dag[value].operands()) {
        (AssertZext | PackedIds, &[id]) => Some(id),
        (And | Intrinsic, &[ids, mask]) => dag.as_constant(mask).and(Some(ids)),
        _ => None,
    };
    let mut steps = std::iter::successors(Some(value), unpacks).take(4);
    steps.any(|step| matches!(dag[step].opcode(), WorkItemIdX | WorkItemIdY | WorkItemIdZ))
}

/// A freeze of what cannot be poison does nothing.
pub(super) fn drop_needless_freeze(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let operand = combiner.dag[value].operands()[0];
    (is_work_item_id(combiner.dag, operand) || combiner.dag.rely_on_no_poison(operand, 0)).then_some(operand)
}

/// A freeze hides known bits, so it moves below an operation that makes no poison of its own.
pub(super) fn push_freeze_down(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let inner = Op::of(combiner.dag, op.a).filter(|_| combiner.dag.has_one_use(op.a))?;
    let mut frozen = |value| combiner.cast(Freeze, combiner.dag.ty(value), value);
    match inner.opcode {
        Truncate | ZeroExtend | SignExtend => {
            let a = frozen(inner.a);
            Some(combiner.cast(inner.opcode, op.ty, a))
        }
        Add | Sub | Mul | And | Or | Xor | UMin | UMax | SMin | SMax | Shl
            if inner.opcode != Shl || inner.amount().is_some() =>
        {
            let (a, b) = (frozen(inner.a), frozen(inner.b));
            Some(combiner.build(inner.opcode, a, b))
        }
        _ => None,
    }
}

/// A mask of a 64-bit zero extension is applied before it. So is one that clears what any extension adds.
pub(super) fn mask_before_extension(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let mask = op.constant?;
    let cleared = || combiner.matching(op.a, AnyExtend).filter(|_| mask >> 32 == 0);
    let narrow = combiner.only_use(op.a, ZeroExtend).or_else(cleared)?.a;
    (op.ty == I64 && combiner.dag.ty(narrow) == I32).then(|| {
        let masked = combiner.build_constant(And, narrow, mask);
        combiner.cast(ZeroExtend, I64, masked)
    })
}
