//! The nodes that every target has.

use super::Behaviour::{
    Annotation, Atomic, Barrier, CompareAndBranch, CompareAndSwap, Float, IndirectJump, Pool, RegisterName,
    TableJump,
};
use super::Meaning::{Composite, Core, Special, Value};
use super::flags::Sign::{self, Signed, Unsigned};
use super::flags::{product, sum_wraps};
use super::shapes::{reduction, saturating_truncation};
use super::{Builder, Results, Row, Temporary};
use crate::dag::Opcode::{self, *};
use crate::dag::Predicate::{Eq, Slt};
use crate::dag::{I1, Type};

pub(super) const ROWS: &[Row] = &[
    ("TargetConstant OpaqueConstant OpaqueTargetConstant", Core(Constant)),
    ("TargetConstantFP", Core(ConstantFP)),
    ("TargetFrameIndex", Core(FrameIndex)),
    ("ptradd", Core(Add)),
    ("vselect", Core(Select)),
    ("ctlz_zero_poison", Core(CtlzZeroUndef)),
    ("cttz_zero_poison", Core(CttzZeroUndef)),
    ("abs_min_poison", Core(Abs)),
    ("setcc", Composite(setcc)),
    ("select_cc", Composite(select_cc)),
    ("uaddo uaddo_carry addcarry", Composite(|b| with_carry(b, AddCarry, Unsigned))),
    ("saddo saddo_carry", Composite(|b| with_carry(b, AddCarry, Signed))),
    ("usubo usubo_carry subcarry", Composite(|b| with_carry(b, SubBorrow, Unsigned))),
    ("ssubo ssubo_carry", Composite(|b| with_carry(b, SubBorrow, Signed))),
    ("umulo", Composite(|b| product_with_overflow(b, Unsigned))),
    ("smulo", Composite(|b| product_with_overflow(b, Signed))),
    ("umul_lohi", Composite(|b| Some(both(b, [MulLow, MulHU])?.into()))),
    ("smul_lohi", Composite(|b| Some(both(b, [MulLow, MulHS])?.into()))),
    ("udivrem", Composite(|b| Some(both(b, [UDiv, URem])?.map(|it| b.unseen(it)).into()))),
    ("sdivrem", Composite(|b| Some(both(b, [SDiv, SRem])?.map(|it| b.unseen(it)).into()))),
    ("extract_element", Composite(half_of_pair)),
    ("extract_subvector", Composite(extract_subvector)),
    ("insert_subvector", Composite(insert_subvector)),
    ("splat_vector", Composite(splat_vector)),
    ("scalar_to_vector", Composite(scalar_to_vector)),
    ("any_extend_vector_inreg", Composite(|b| extend_low_lanes(b, AnyExtend))),
    ("zero_extend_vector_inreg", Composite(|b| extend_low_lanes(b, ZeroExtend))),
    ("sign_extend_vector_inreg", Composite(|b| extend_low_lanes(b, SignExtend))),
    ("setcccarry", Value(compare_with_borrow)),
    ("ushlsat", Value(|b| saturating_shift(b, Unsigned))),
    ("sshlsat", Value(|b| saturating_shift(b, Signed))),
    ("shl_parts", Value(|b| shift_of_parts(b, Shl))),
    ("srl_parts", Value(|b| shift_of_parts(b, Srl))),
    ("sra_parts", Value(|b| shift_of_parts(b, Sra))),
    ("truncate_ssat_s", Value(|b| saturating_truncation(b, [Signed, Signed]))),
    ("truncate_ssat_u", Value(|b| saturating_truncation(b, [Signed, Unsigned]))),
    ("truncate_usat_u", Value(|b| saturating_truncation(b, [Unsigned, Unsigned]))),
    ("vecreduce_add", Value(|b| reduction(b, Add))),
    ("vecreduce_mul", Value(|b| reduction(b, Mul))),
    ("vecreduce_and", Value(|b| reduction(b, And))),
    ("vecreduce_or", Value(|b| reduction(b, Or))),
    ("vecreduce_xor", Value(|b| reduction(b, Xor))),
    ("vecreduce_smax", Value(|b| reduction(b, SMax))),
    ("vecreduce_smin", Value(|b| reduction(b, SMin))),
    ("vecreduce_umax", Value(|b| reduction(b, UMax))),
    ("vecreduce_umin", Value(|b| reduction(b, UMin))),
    ("ConstantPool JumpTable", Special(Pool)),
    ("br_jt", Special(TableJump)),
    ("brind", Special(IndirectJump)),
    ("JUMP_TABLE_DEBUG_INFO", Special(Annotation)),
    ("Register", Special(RegisterName)),
    ("br_cc", Special(CompareAndBranch)),
    ("AtomicCmpSwap AtomicCmpSwapWithSuccess", Special(CompareAndSwap)),
    ("AtomicLoad* AtomicStore AtomicSwap", Special(Atomic)),
    ("AtomicFence CALL ::CALL *ISD::CALL", Special(Barrier)),
    ("f* bf16_to_fp sint_to_fp uint_to_fp", Special(Float)),
];

fn setcc(b: &Builder) -> Results {
    let [ty] = b.results().filter(|[ty]| ty.is_int())?;
    Some(vec![b.comparison(b.operands()?, ty)])
}

pub(super) fn select_cc(b: &Builder) -> Results {
    let [x, y, yes, no] = b.operands()?;
    let holds = b.comparison([x, y], x.ty.with_element(I1));
    let holds = b.unseen(holds);
    Some(vec![b.select(holds, yes, no)])
}

/// A sum or a difference with an optional carry in, and whether it wraps.
fn with_carry(b: &Builder, opcode: Opcode, sign: Sign) -> Results {
    let [ty, flag] = b.results().filter(|types| types.iter().all(|ty| ty.is_int()))?;
    let [x, y, carry] = b.operands().or_else(|| b.operands().map(|[x, y]| [x, y, b.constant(0, ty)]))?;
    let result = b.apply(opcode, &[x, y, carry]);
    let wraps = b.unseen(sum_wraps(b, opcode, sign, [x, y, carry], result));
    Some(vec![result, b.boolean(wraps, flag)])
}

/// The last step of a comparison that legalisation has split. A borrow from the low parts makes equal high parts less.
fn compare_with_borrow(b: &Builder) -> Results {
    let ([x, y, borrow], [ty]) = (b.operands()?, b.results()?);
    let (borrow, longer) = (b.slice(borrow, 0, I1), Type::int(x.ty.bits() + 1));
    Some(vec![b.comparison([b.join(longer, &[b.constant(0, I1), x]), b.join(longer, &[borrow, y])], ty)])
}

fn product_with_overflow(b: &Builder, sign: Sign) -> Results {
    let [_, flag] = b.results().filter(|types| types.iter().all(|ty| ty.is_int()))?;
    let [low, _, wraps] = product(b, sign, b.operands()?).map(|it| b.unseen(it));
    Some(vec![low, b.boolean(wraps, flag)])
}

/// A shift to the left that gives the nearest limit if it loses bits.
fn saturating_shift(b: &Builder, sign: Sign) -> Results {
    let [value, amount] = b.operands()?;
    let (shifted, ones) = (b.apply(Shl, &[value, amount]), b.constant(-1, value.ty));
    let is_exact = b.compare(b.apply(sign.choose(Srl, Sra), &[shifted, amount]), Eq, value);
    let most = b.with(Srl, ones, 1);
    let limit = sign.choose(ones, b.select(b.compare_with_zero(value, Slt), b.not(most), most));
    Some(vec![b.select(is_exact, shifted, limit)])
}

/// A shift of a value that is held in two halves.
fn shift_of_parts(b: &Builder, opcode: Opcode) -> Results {
    let [low, high, amount] = b.operands()?;
    let bits = low.ty.bits();
    let shifted = b.apply(opcode, &[b.join(Type::int(2 * bits), &[low, high]), amount]);
    Some(vec![b.slice(shifted, 0, low.ty), b.slice(shifted, bits.into(), low.ty)])
}

fn both(b: &Builder, opcodes: [Opcode; 2]) -> Option<[Temporary; 2]> {
    let operands: [_; 2] = b.operands()?;
    Some(opcodes.map(|opcode| b.apply(opcode, &operands)))
}

fn half_of_pair(b: &Builder) -> Results {
    let ([pair, which], [ty]) = (b.operands()?, b.results()?);
    let half = b.slice(pair, u64::from(b.number(which)?) * u64::from(ty.bits()), ty);
    Some(vec![b.unseen(half)])
}

/// `count` lanes of a vector, from lane `first` on.
fn lanes(b: &Builder, vector: Temporary, first: u32, count: u32) -> Temporary {
    b.slice(vector, u64::from(first) * u64::from(vector.ty.lane_bits()), vector.ty.vector(count))
}

fn extract_subvector(b: &Builder) -> Results {
    let ([vector, first], [ty]) = (b.operands()?, b.results()?);
    Some(vec![lanes(b, vector, b.number(first)?, ty.lanes())])
}

fn insert_subvector(b: &Builder) -> Results {
    let [vector, part, first] =
        b.operands().filter(|[vector, part, _]| part.ty.element() == vector.ty.element())?;
    let first = b.number(first)?;
    let end = first.checked_add(part.ty.lanes())?;
    let after = vector.ty.lanes().checked_sub(end)?;
    let below = (first > 0).then(|| lanes(b, vector, 0, first));
    let above = (after > 0).then(|| lanes(b, vector, end, after));
    let pieces: Vec<_> = [below, Some(part), above].into_iter().flatten().collect();
    Some(vec![b.node(Join, vector.ty, &pieces)])
}

fn splat_vector(b: &Builder) -> Results {
    let ([lane], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.node(BuildVector, ty, &vec![lane; ty.lanes() as usize])])
}

fn scalar_to_vector(b: &Builder) -> Results {
    let ([first], [ty]) = (b.operands()?, b.results()?);
    let others = (1..ty.lanes()).map(|_| b.node(Undef, ty.element(), &[]));
    let lanes: Vec<_> = [first].into_iter().chain(others).collect();
    let vector = b.node(BuildVector, ty, &lanes);
    Some(vec![b.unseen(vector)])
}

fn extend_low_lanes(b: &Builder, extension: Opcode) -> Results {
    let ([vector], [ty]) = (b.operands()?, b.results()?);
    let low = lanes(b, vector, 0, ty.lanes());
    let extended = b.node(extension, ty, &[low]);
    Some(vec![b.unseen(extended)])
}
