//! AArch64's nodes and intrinsics.

use super::Behaviour::{Address, TableDestination};
use super::Meaning::{Branch, Special, Value};
use super::flags::Sign::{self, Signed, Unsigned};
use super::flags::{Flags, with_flags};
use super::shapes::*;
use super::{Builder, Relocation, Results, Row, Temporary};
use crate::dag::Opcode::{self, *};
use crate::dag::Predicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ult};
use crate::dag::{I1, I8, I64, Type};
use crate::targets::Architecture;
use crate::targets::Booleans::{AllOnes, One};

pub(super) const ARCHITECTURE: Architecture = Architecture {
    zero_registers: &["$wzr", "$xzr"],
    is_bi_endian: true,
    ..Architecture::new("AArch64", &["aarch64", "arm64"], [One, AllOnes])
};

pub(super) const ROWS: &[Row] = &[
    ("::ADDS ::ADC ::ADCS", Value(|b| sum(b, AddCarry))),
    ("::SUBS ::SBC ::SBCS", Value(|b| sum(b, SubBorrow))),
    ("::ANDS", Value(and)),
    ("::FCMP", Value(|b| with_flags(b, &[], compare_floats(b, b.operands()?)))),
    ("::CCMP", Value(|b| compare_if(b, |x| flags_of_sum(b, SubBorrow, x, None).1))),
    ("::CCMN", Value(|b| compare_if(b, |x| flags_of_sum(b, AddCarry, x, None).1))),
    ("::FCCMP", Value(|b| compare_if(b, |x| compare_floats(b, x)))),
    ("::CSEL", Value(|b| select(b, |no| no))),
    ("::CSINC", Value(|b| select(b, |no| b.with(Add, no, 1)))),
    ("::CSINV", Value(|b| select(b, |no| b.not(no)))),
    ("::CSNEG", Value(|b| select(b, |no| b.with(Add, b.not(no), 1)))),
    ("::BRCOND", Branch(|b| Some(vec![holds(b, b.operands()?)?]))),
    ("::CBZ", Branch(|b| b.operands().map(|[x]| vec![b.compare_with_zero(x, Eq)]))),
    ("::CBNZ", Branch(|b| b.operands().map(|[x]| vec![b.compare_with_zero(x, Ne)]))),
    ("::TBZ", Branch(|b| Some(vec![b.not(tested_bit(b)?)]))),
    ("::TBNZ", Branch(|b| Some(vec![tested_bit(b)?]))),
    ("::ASSERT_ZEXT_BOOL", Value(assert_boolean_byte)),
    ("ANDWri ANDXri", Value(|b| with_pattern(b, And))),
    ("ORRWri ORRXri", Value(|b| with_pattern(b, Or))),
    ("EORWri EORXri", Value(|b| with_pattern(b, Xor))),
    ("::EXTR", Value(|b| plain(b, Fshr))),
    ("::ADDlow", Special(Address(Relocation { flag: "TF=34", high: Some(("::ADRP", "TF=1")) }))),
    ("::LOADgot", Special(Address(Relocation { flag: "TF=16", high: None }))),
    ("::ADR", Special(Address(Relocation::WHOLE))),
    ("JumpTableDest32", Special(TableDestination)),
    ("::NVCAST", Value(low_part)),
    // Each release numbers the sub-registers anew. All those of a register with a type are its low part.
    ("EXTRACT_SUBREG", Value(|b| Some(vec![b.slice(b.operands::<2>()?[0], 0, b.results::<1>()?[0])]))),
    ("INSERT_SUBREG", Value(insert_low_part)),
    ("::MOVI ::MOVIshift ::MOVImsl", Value(|b| Some(vec![shifted_byte(b, 0)?]))),
    ("::MVNIshift ::MVNImsl", Value(|b| Some(vec![b.not(shifted_byte(b, 0)?)]))),
    ("::ORRi", Value(|b| Some(vec![b.apply(Or, &[b.operands::<3>()?[0], shifted_byte(b, 1)?])]))),
    ("::BICi", Value(|b| Some(vec![b.apply(And, &[b.operands::<3>()?[0], b.not(shifted_byte(b, 1)?)])]))),
    ("::MOVIedit", Value(byte_mask)),
    ("::FMOV", Value(small_float)),
    ("::BSP", Value(|b| bitwise(b, |[mask, ones, zeros]| blend(b, mask, ones, zeros)))),
    ("::CMEQ ::CMEQz", Value(|b| compare_to_mask(b, Eq))),
    ("::CMGE ::CMGEz", Value(|b| compare_to_mask(b, Sge))),
    ("::CMGT ::CMGTz", Value(|b| compare_to_mask(b, Sgt))),
    ("::CMLEz", Value(|b| compare_to_mask(b, Sle))),
    ("::CMLTz", Value(|b| compare_to_mask(b, Slt))),
    ("::CMHI", Value(|b| compare_to_mask(b, Ugt))),
    ("::CMHS", Value(|b| compare_to_mask(b, Uge))),
    ("::FCMEQ ::FCMEQz", Value(|b| mask(b, b.compare_floats("setoeq", compared(b)?)))),
    ("::FCMGE ::FCMGEz", Value(|b| mask(b, b.compare_floats("setoge", compared(b)?)))),
    ("::FCMGT ::FCMGTz", Value(|b| mask(b, b.compare_floats("setogt", compared(b)?)))),
    ("::FCMLEz", Value(|b| mask(b, b.compare_floats("setole", compared(b)?)))),
    ("::FCMLTz", Value(|b| mask(b, b.compare_floats("setolt", compared(b)?)))),
    ("::VSHL", Value(|b| shift(b, Shl))),
    ("::VLSHR", Value(|b| shift(b, Srl))),
    ("::VASHR", Value(|b| shift(b, Sra))),
    ("::VSLI llvm.aarch64.neon.vsli", Value(|b| shift_and_insert(b, Shl))),
    ("::VSRI llvm.aarch64.neon.vsri", Value(|b| shift_and_insert(b, Srl))),
    ("::URSHR_I", Value(|b| b.operands().map(|[x, by]| vec![rounding_shift(b, Srl, x, by)]))),
    ("::SRSHR_I", Value(|b| b.operands().map(|[x, by]| vec![rounding_shift(b, Sra, x, by)]))),
    ("llvm.aarch64.neon.ushl", Value(|b| shift_either_way(b, Srl, shift_out))),
    ("llvm.aarch64.neon.sshl", Value(|b| shift_either_way(b, Sra, shift_out))),
    ("llvm.aarch64.neon.urshl", Value(|b| shift_either_way(b, Srl, rounding_shift))),
    ("llvm.aarch64.neon.srshl", Value(|b| shift_either_way(b, Sra, rounding_shift))),
    ("llvm.aarch64.neon.sqxtn", Value(|b| saturating_truncation(b, [Signed, Signed]))),
    ("llvm.aarch64.neon.sqxtun", Value(|b| saturating_truncation(b, [Signed, Unsigned]))),
    ("llvm.aarch64.neon.uqxtn", Value(|b| saturating_truncation(b, [Unsigned, Unsigned]))),
    ("llvm.aarch64.neon.smax", Value(|b| plain(b, SMax))),
    ("llvm.aarch64.neon.smin", Value(|b| plain(b, SMin))),
    ("llvm.aarch64.neon.umax", Value(|b| plain(b, UMax))),
    ("llvm.aarch64.neon.umin", Value(|b| plain(b, UMin))),
    ("llvm.aarch64.neon.abs", Value(|b| plain(b, Abs))),
    ("llvm.aarch64.neon.sabd", Value(|b| plain(b, AbdS))),
    ("llvm.aarch64.neon.uabd", Value(|b| plain(b, AbdU))),
    ("llvm.aarch64.neon.sqadd", Value(|b| plain(b, SAddSat))),
    ("llvm.aarch64.neon.uqadd", Value(|b| plain(b, UAddSat))),
    ("llvm.aarch64.neon.sqsub", Value(|b| plain(b, SSubSat))),
    ("llvm.aarch64.neon.uqsub", Value(|b| plain(b, USubSat))),
    ("::SHADD llvm.aarch64.neon.shadd", Value(|b| plain(b, AvgFloorS))),
    ("::UHADD llvm.aarch64.neon.uhadd", Value(|b| plain(b, AvgFloorU))),
    ("::SRHADD llvm.aarch64.neon.srhadd", Value(|b| plain(b, AvgCeilS))),
    ("::URHADD llvm.aarch64.neon.urhadd", Value(|b| plain(b, AvgCeilU))),
    ("::SMULL llvm.aarch64.neon.smull", Value(|b| long_product(b, Signed))),
    ("::UMULL llvm.aarch64.neon.umull", Value(|b| long_product(b, Unsigned))),
    ("::ADDP llvm.aarch64.neon.addp", Value(add_pairs)),
    ("::SADDLP llvm.aarch64.neon.saddlp", Value(|b| add_long_pairs(b, Signed))),
    ("::UADDLP llvm.aarch64.neon.uaddlp", Value(|b| add_long_pairs(b, Unsigned))),
    ("::UADDV ::SADDV", Value(|b| across_lanes(b, Add))),
    ("::SMAXV", Value(|b| across_lanes(b, SMax))),
    ("::SMINV", Value(|b| across_lanes(b, SMin))),
    ("::UMAXV", Value(|b| across_lanes(b, UMax))),
    ("::UMINV", Value(|b| across_lanes(b, UMin))),
    ("::UADDLV llvm.aarch64.neon.uaddlv", Value(|b| long_sum(b, Unsigned))),
    ("::SADDLV llvm.aarch64.neon.saddlv", Value(|b| long_sum(b, Signed))),
    ("::DUP", Value(broadcast)),
    ("::DUPLANE8 ::DUPLANE16 ::DUPLANE32 ::DUPLANE64", Value(duplicate_lane)),
    ("::ZIP1", Value(|b| of_two(b, |lane, count| lane % 2 * count + lane / 2))),
    ("::ZIP2", Value(|b| of_two(b, |lane, count| lane % 2 * count + (count + lane) / 2))),
    ("::UZP1", Value(|b| of_two(b, |lane, _| 2 * lane))),
    ("::UZP2", Value(|b| of_two(b, |lane, _| 2 * lane + 1))),
    ("::TRN1", Value(|b| of_two(b, |lane, count| lane % 2 * count + (lane & !1)))),
    ("::TRN2", Value(|b| of_two(b, |lane, count| lane % 2 * count + (lane | 1)))),
    ("::EXT", Value(extract_from_pair)),
    ("::REV16", Value(|b| reverse(b, 16))),
    ("::REV32", Value(|b| reverse(b, 32))),
    ("::REV64", Value(|b| reverse(b, 64))),
    ("llvm.aarch64.neon.tbl*", Value(table_lookup)),
];

/// A difference takes and gives a carry that is set if it does not borrow.
fn flags_of_sum(
    b: &Builder,
    opcode: Opcode,
    [x, y]: [Temporary; 2],
    earlier: Option<Temporary>,
) -> (Temporary, Flags) {
    let turned = |carry| b.with(Xor, carry, (opcode == SubBorrow).into());
    let carry = earlier.map_or(b.constant(0, I1), |it| turned(Flags::unpacked(b, it).carry));
    let (result, flags) = Flags::of_sum(b, opcode, [x, y, carry]);
    (result, Flags { carry: turned(flags.carry), ..flags })
}

fn sum(b: &Builder, opcode: Opcode) -> Results {
    let with_carry = b.operands().map(|[x, y, flags]| ([x, y], Some(flags)));
    let (operands, earlier) = with_carry.or_else(|| Some((b.operands()?, None)))?;
    let (result, flags) = flags_of_sum(b, opcode, operands, earlier);
    if b.all_results().len() == 1 { Some(vec![result]) } else { with_flags(b, &[result], flags) }
}

fn and(b: &Builder) -> Results {
    let result = b.apply(And, &b.operands::<2>()?);
    with_flags(b, &[result], Flags::of(b, result))
}

/// The immediate stands for a rotated run of ones, repeated to fill the register.
fn with_pattern(b: &Builder, opcode: Opcode) -> Results {
    let [value, code] = b.operands()?;
    let code = b.number(code).filter(|&it| it < 1 << 13)?;
    let period = 1 << (code >> 6 & 64 | !code & 63).checked_ilog2()?;
    let ones = b.constant((u64::MAX >> (63 - code % period)) as i64, Type::int(period));
    let pattern = b.with(Rotr, ones, (code / 64 % period).into());
    Some(vec![
        b.apply(opcode, &[value, b.join(value.ty, &vec![pattern; (value.ty.bits() / period) as usize])]),
    ])
}

fn compare_floats(b: &Builder, floats: [Temporary; 2]) -> Flags {
    let [negative, zero, carry, overflow] =
        ["setolt", "setoeq", "setuge", "setuo"].map(|it| b.compare_floats(it, floats));
    Flags { negative, zero, carry, overflow, parity: b.constant(0, I1) }
}

/// The node's immediate has the four flags in the order in which they are packed.
fn compare_if(b: &Builder, compare: impl Fn([Temporary; 2]) -> Flags) -> Results {
    let ([x, y, otherwise, code, flags], [ty]) = (b.operands()?, b.results()?);
    let [new, otherwise] = [compare([x, y]), Flags::unpacked(b, otherwise)].map(|it| it.packed(b, ty));
    Some(vec![b.select(holds(b, [code, flags])?, new, otherwise)])
}

/// Whether the flags meet a condition code. An odd code is the opposite of the one before it, but for the last.
fn holds(b: &Builder, [code, flags]: [Temporary; 2]) -> Option<Temporary> {
    let (code, flags) = (b.number(code)?, Flags::unpacked(b, flags));
    let even = match code / 2 {
        0 => flags.zero,
        1 => flags.carry,
        2 => flags.negative,
        3 => flags.overflow,
        4 => b.apply(And, &[flags.carry, b.not(flags.zero)]),
        5 => b.not(flags.is_less(b)),
        6 => b.not(b.apply(Or, &[flags.is_less(b), flags.zero])),
        7 => return Some(b.constant(1, I1)),
        _ => return None,
    };
    Some(b.with(Xor, even, (code % 2).into()))
}

fn select(b: &Builder, changed: impl Fn(Temporary) -> Temporary) -> Results {
    let [yes, no, code, flags] = b.operands()?;
    Some(vec![b.select(holds(b, [code, flags])?, yes, changed(no))])
}

fn tested_bit(b: &Builder) -> Option<Temporary> {
    let [value, place] = b.operands()?;
    Some(b.slice(value, b.number(place)?.into(), I1))
}

/// `whole` with `low` in place of its low bits.
fn with_low_part(b: &Builder, whole: Temporary, low: Temporary) -> Results {
    let parts =
        (1..whole.ty.bits() / low.ty.bits()).map(|at| b.slice(whole, (at * low.ty.bits()).into(), low.ty));
    Some(vec![b.join(whole.ty, &Vec::from_iter([low].into_iter().chain(parts)))])
}

/// A caller extends a boolean to 8 bits, and no further.
fn assert_boolean_byte(b: &Builder) -> Results {
    let [value] = b.operands()?;
    with_low_part(b, value, b.assert_zero_extended(b.slice(value, 0, I8), 1))
}

fn insert_low_part(b: &Builder) -> Results {
    let [whole, low, _] = b.operands()?;
    with_low_part(b, whole, low)
}

/// The byte in operand `first`, in each lane, shifted by the next operand. With 256 added, that shifts ones in.
fn shifted_byte(b: &Builder, first: usize) -> Option<Temporary> {
    let numbers =
        b.all_operands().get(first..)?.iter().map(|&it| b.number(it)).collect::<Option<Vec<_>>>()?;
    let number = match numbers[..] {
        [byte] => i64::from(byte),
        [byte, shift @ 0..=24] => i64::from(byte) << shift,
        [byte, shift @ (264 | 272)] => ((i64::from(byte) + 1) << (shift - 256)) - 1,
        _ => return None,
    };
    Some(b.constant(number, b.results::<1>()?[0]))
}

fn byte_mask(b: &Builder) -> Results {
    let ([choice], [ty]) = (b.operands()?, b.results()?);
    let bytes = b.resize(b.slice(choice, 0, I1.vector(8)), I8.vector(8), SignExtend);
    Some(vec![b.join(ty, &vec![bytes; (ty.bits() / I64.bits()) as usize])])
}

/// A byte with a sign, three bits of exponent and four of fraction.
fn small_float(b: &Builder) -> Results {
    let ([byte], [ty]) = (b.operands()?, b.results()?);
    let (byte, width) = (i64::from(b.number(byte).filter(|&it| it < 256)?), ty.lane_bits());
    let &(_, fraction) = [(16, 10), (32, 23), (64, 52)].iter().find(|it| it.0 == width)?;
    let bias = (1 << (width - fraction - 2)) - 1;
    let exponent = bias + ((byte >> 4 & 7) ^ 4) - 3;
    let bits = (byte >> 7) << (width - 1) | exponent << fraction | (byte & 15) << (fraction - 4);
    Some(vec![b.constant(bits, ty)])
}

fn shift_and_insert(b: &Builder, opcode: Opcode) -> Results {
    let [kept, value, amount] = b.operands()?;
    let [filled, shifted] = [b.constant(-1, value.ty), value].map(|it| shift_out(b, opcode, it, amount));
    Some(vec![blend(b, filled, shifted, kept)])
}

/// A shift to the right that adds the last bit that it moved out.
fn rounding_shift(b: &Builder, opcode: Opcode, value: Temporary, amount: Temporary) -> Temporary {
    let last = b.with(And, shift_out(b, opcode, value, b.with(Sub, amount, 1)), 1);
    b.apply(Add, &[shift_out(b, opcode, value, amount), last])
}

/// The low byte of each amount is signed, and a negative one shifts to the right.
fn shift_either_way(
    b: &Builder,
    opcode: Opcode,
    right: fn(&Builder, Opcode, Temporary, Temporary) -> Temporary,
) -> Results {
    let [value, amounts] = b.operands()?;
    let amounts = widened(b, amounts, 8, Signed);
    let rightwards = right(b, opcode, value, b.with(Add, b.not(amounts), 1));
    Some(vec![b.select(b.compare_with_zero(amounts, Slt), rightwards, shift_out(b, Shl, value, amounts))])
}

fn doubled(b: &Builder, value: Temporary, sign: Sign) -> Temporary {
    widened(b, value, 2 * value.ty.lane_bits(), sign)
}

fn long_product(b: &Builder, sign: Sign) -> Results {
    Some(vec![b.apply(Mul, &b.operands::<2>()?.map(|it| doubled(b, it, sign)))])
}

fn add_pairs(b: &Builder) -> Results {
    let [x, y] = b.operands()?;
    Some(vec![b.join(x.ty, &[combined(b, Add, x, 2)?, combined(b, Add, y, 2)?].concat())])
}

fn add_long_pairs(b: &Builder, sign: Sign) -> Results {
    let ([vector], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.join(ty, &combined(b, Add, doubled(b, vector, sign), 2)?)])
}

fn across_lanes(b: &Builder, opcode: Opcode) -> Results {
    let ([vector], [ty]) = (b.operands()?, b.results()?);
    Some(vec![zero_padded(b, combined(b, opcode, vector, vector.ty.lanes())?[0], ty)?])
}

fn long_sum(b: &Builder, sign: Sign) -> Results {
    let ([vector], [ty]) = (b.operands()?, b.results()?);
    let sum = combined(b, Add, doubled(b, vector, sign), vector.ty.lanes())?[0];
    // The intrinsic extends the sum to its scalar. The node is a register, which the instruction fills with zeros.
    Some(vec![if ty.is_vector() { zero_padded(b, sum, ty)? } else { b.resize(sum, ty, sign.extension()) }])
}

fn duplicate_lane(b: &Builder) -> Results {
    let [vector, lane] = b.operands()?;
    let lane = b.number(lane)?;
    shuffle(b, &[vector], |_| Some(lane))
}

/// `from` takes a lane and the number of lanes.
fn of_two(b: &Builder, from: fn(u32, u32) -> u32) -> Results {
    // LLVM 14 may give the node a second result, which nothing uses.
    let (&ty, unused) = b.all_results().split_first()?;
    let shuffled =
        shuffle(b, &b.operands::<2>()?.map(|it| b.cast(it, ty)), |lane| Some(from(lane, ty.lanes())))?;
    Some(shuffled.into_iter().chain(unused.iter().map(|&ty| b.unknown(ty))).collect())
}

fn extract_from_pair(b: &Builder) -> Results {
    let [x, y, bytes] = b.operands()?;
    let pair = b.join(x.ty.vector(2 * x.ty.lanes()), &[x, y]);
    Some(vec![b.slice(pair, 8 * u64::from(b.number(bytes)?), x.ty)])
}

/// Reverses the lanes within each group of `bits` bits. The lanes of a scalar are its bytes.
fn reverse(b: &Builder, bits: u32) -> Results {
    // LLVM 14 may give the node a second operand, which it ignores.
    let (value, [ty]) = (*b.all_operands().first()?, b.results().filter(|[ty]| ty.bits() >= bits)?);
    let shape = if ty.is_vector() { ty } else { I8.vector(ty.bytes()) };
    let mut lanes = b.lanes(b.cast(value, shape));
    lanes.chunks_mut(Some(bits / shape.lane_bits()).filter(|&it| it > 1)? as usize).for_each(<[_]>::reverse);
    Some(vec![b.join(ty, &lanes)])
}

fn table_lookup(b: &Builder) -> Results {
    let mut tables = b.all_operands();
    let (indices, count) = (tables.pop()?, 16 * tables.len() as u32);
    // Three registers are looked up as four, of which the last is never taken.
    tables.resize(tables.len().next_power_of_two(), *tables.first()?);
    let found = look_up(b, b.join(I8.vector(16 * tables.len() as u32), &tables), indices)?;
    let is_within = b.compare(indices, Ult, b.constant(count.into(), indices.ty));
    Some(vec![b.select(is_within, found, b.constant(0, found.ty))])
}
