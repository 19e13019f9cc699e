//! The nodes that every target has.

use super::Behaviour::{Atomic, Barrier, CompareAndBranch, CompareAndSwap, Float, RegisterName};
use super::Meaning::{Composite, Core, Special};
use super::{Builder, Results, Row, Temporary};
use crate::dag::I1;
use crate::dag::Opcode::{self, *};
use crate::dag::Predicate::{Ne, Slt, Ule, Ult};

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Unsigned,
    Signed,
}
use Sign::{Signed, Unsigned};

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
    ("Register", Special(RegisterName)),
    ("br_cc", Special(CompareAndBranch)),
    ("AtomicCmpSwap AtomicCmpSwapWithSuccess", Special(CompareAndSwap)),
    ("AtomicLoad* AtomicStore AtomicSwap", Special(Atomic)),
    ("AtomicFence CALL *ISD::CALL", Special(Barrier)),
    ("f* bf16_to_fp sint_to_fp uint_to_fp", Special(Float)),
];

fn setcc(b: &mut Builder) -> Results {
    let [ty] = b.results().filter(|[ty]| ty.is_int())?;
    Some(vec![b.comparison(b.operands()?, ty)])
}

fn select_cc(b: &mut Builder) -> Results {
    let [x, y, yes, no] = b.operands()?;
    let holds = b.comparison([x, y], x.ty.with_element(I1));
    let holds = b.unseen(holds);
    Some(vec![b.select(holds, yes, no)])
}

/// A sum or a difference with an optional carry in, and whether it wraps.
fn with_carry(b: &mut Builder, opcode: Opcode, sign: Sign) -> Results {
    let [ty, flag] = b.results().filter(|types| types.iter().all(|ty| ty.is_int()))?;
    let [x, y, carry] = b.operands().or_else(|| b.operands().map(|[x, y]| [x, y, b.constant(0, ty)]))?;
    let result = b.apply(opcode, &[x, y, carry]);
    let wraps = if sign == Signed {
        // A sum overflows if its sign differs from both operands', and a difference if the sign of `x` differs from
        // those of `y` and the result.
        let left_sign = b.apply(Xor, &[x, result]);
        let pulled_away = b.apply(Xor, &[y, if opcode == AddCarry { result } else { x }]);
        let both = b.apply(And, &[left_sign, pulled_away]);
        b.compare_with_zero(both, Slt)
    } else {
        // A sum wraps if it is below `x`, and a difference if `x` is below `y`. With a carry in, equality wraps too.
        let [low, high] = if opcode == AddCarry { [result, x] } else { [x, y] };
        let [with, without] = [Ule, Ult].map(|predicate| b.compare(low, predicate, high));
        b.select(carry, with, without)
    };
    let wraps = b.unseen(wraps);
    Some(vec![result, b.boolean(wraps, flag)])
}

/// A product wraps unless its high half only extends the low one.
fn product_with_overflow(b: &mut Builder, sign: Sign) -> Results {
    let [ty, flag] = b.results().filter(|types| types.iter().all(|ty| ty.is_int()))?;
    let [low, high] = both(b, [Mul, if sign == Signed { MulHS } else { MulHU }])?;
    let extension = if sign == Signed {
        let is_negative = b.compare_with_zero(low, Slt);
        b.resize(is_negative, ty, SignExtend)
    } else {
        b.constant(0, ty)
    };
    let wraps = b.compare(high, Ne, extension);
    let [low, wraps] = [low, wraps].map(|it| b.unseen(it));
    Some(vec![low, b.boolean(wraps, flag)])
}

fn both(b: &mut Builder, opcodes: [Opcode; 2]) -> Option<[Temporary; 2]> {
    let operands: [_; 2] = b.operands()?;
    Some(opcodes.map(|opcode| b.apply(opcode, &operands)))
}

fn half_of_pair(b: &mut Builder) -> Results {
    let ([pair, which], [ty]) = (b.operands()?, b.results()?);
    let half = b.slice(pair, u64::from(b.number(which)?) * u64::from(ty.bits()), ty);
    Some(vec![b.unseen(half)])
}

/// `count` lanes of a vector, from lane `first` on.
fn lanes(b: &mut Builder, vector: Temporary, first: u32, count: u32) -> Temporary {
    b.slice(vector, u64::from(first) * u64::from(vector.ty.lane_bits()), vector.ty.vector(count))
}

fn extract_subvector(b: &mut Builder) -> Results {
    let ([vector, first], [ty]) = (b.operands()?, b.results()?);
    Some(vec![lanes(b, vector, b.number(first)?, ty.lanes())])
}

fn insert_subvector(b: &mut Builder) -> Results {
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

fn splat_vector(b: &mut Builder) -> Results {
    let ([lane], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.node(BuildVector, ty, &vec![lane; ty.lanes() as usize])])
}

fn scalar_to_vector(b: &mut Builder) -> Results {
    let ([first], [ty]) = (b.operands()?, b.results()?);
    let others = (1..ty.lanes()).map(|_| b.node(Undef, ty.element(), &[]));
    let lanes: Vec<_> = [first].into_iter().chain(others).collect();
    let vector = b.node(BuildVector, ty, &lanes);
    Some(vec![b.unseen(vector)])
}

fn extend_low_lanes(b: &mut Builder, extension: Opcode) -> Results {
    let ([vector], [ty]) = (b.operands()?, b.results()?);
    let low = lanes(b, vector, 0, ty.lanes());
    let extended = b.node(extension, ty, &[low]);
    Some(vec![b.unseen(extended)])
}
