//! X86's nodes and intrinsics.

use super::Behaviour::Address;
use super::Meaning::{Branch, Loaded, Special, Value};
use super::flags::Sign::{self, Signed, Unsigned};
use super::flags::{Flags, product, with_flags};
use super::shapes::*;
use super::{Builder, Relocation, Results, Row, Temporary};
use crate::dag::Opcode::{self, *};
use crate::dag::Predicate::{Eq, Ne, Sgt, Slt, Ult};
use crate::dag::{I1, I8, I32, I64, Type};
use crate::targets::Architecture;
use crate::targets::Booleans::{AllOnes, One};

pub(super) const ARCHITECTURE: Architecture =
    Architecture::new("X86", &["x86", "i386", "i486", "i586", "i686", "amd64"], [One, AllOnes]);

pub(super) const ROWS: &[Row] = &[
    ("::ADD ::ADC", Value(|b| sum(b, AddCarry))),
    ("::SUB ::SBB ::CMP", Value(|b| sum(b, SubBorrow))),
    ("::AND", Value(|b| logic(b, And))),
    ("::OR", Value(|b| logic(b, Or))),
    ("::XOR", Value(|b| logic(b, Xor))),
    ("::UMUL", Value(|b| multiply(b, Unsigned))),
    ("::SMUL", Value(|b| multiply(b, Signed))),
    ("::MUL_IMM", Value(|b| plain(b, Mul))),
    ("llvm.x86.addcarry.*", Value(|b| sum_with_carry_byte(b, AddCarry))),
    ("llvm.x86.subborrow.*", Value(|b| sum_with_carry_byte(b, SubBorrow))),
    ("::FCMP ::COMI ::UCOMI", Value(compare_floats)),
    ("::SETCC", Value(|b| set(b, ZeroExtend))),
    ("::SETCC_CARRY", Value(|b| set(b, SignExtend))),
    ("::CMOV", Value(conditional_move)),
    ("::BRCOND", Branch(|b| Some(vec![holds(b, b.operands()?)?]))),
    ("::BT", Value(bit_test)),
    ("::BSF", Value(|b| bit_scan(b, Cttz))),
    ("::BSR", Value(|b| bit_scan(b, Ctlz))),
    ("::BEXTR ::BEXTRI llvm.x86.bmi.bextr.* llvm.x86.tbm.bextri.*", Value(bit_field)),
    ("::BZHI llvm.x86.bmi.bzhi.*", Value(|b| b.operands().map(|[x, count]| vec![lowest(b, x, count, 0)]))),
    ("::PEXT llvm.x86.bmi.pext.*", Value(extract_bits)),
    ("::PDEP llvm.x86.bmi.pdep.*", Value(deposit_bits)),
    ("::FSHL", Value(|b| double_shift(b, Fshl))),
    ("::FSHR", Value(|b| double_shift(b, Fshr))),
    ("::Wrapper ::WrapperRIP", Special(Address(Relocation::WHOLE))),
    ("::FAND", Value(|b| bitwise::<2>(b, |x| b.apply(And, &x)))),
    ("::FOR", Value(|b| bitwise::<2>(b, |x| b.apply(Or, &x)))),
    ("::FXOR", Value(|b| bitwise::<2>(b, |x| b.apply(Xor, &x)))),
    ("::ANDNP ::FANDN", Value(|b| bitwise(b, |[x, y]| b.apply(And, &[b.not(x), y])))),
    ("::VPTERNLOG", Value(ternary_logic)),
    ("::FMIN", Value(|b| first_if(b, "setolt"))),
    ("::FMAX", Value(|b| first_if(b, "setogt"))),
    ("::CMPP ::CMPM ::FSETCC ::FSETCCM", Value(compare_floats_to_mask)),
    ("::VFPEXT", Value(|b| convert_low_lanes(b, "fp_extend"))),
    ("::CVTSI2P", Value(|b| convert_low_lanes(b, "sint_to_fp"))),
    ("::CVTUI2P", Value(|b| convert_low_lanes(b, "uint_to_fp"))),
    ("::PCMPEQ", Value(|b| compare_to_mask(b, Eq))),
    ("::PCMPGT", Value(|b| compare_to_mask(b, Sgt))),
    ("::PTEST", Value(test_vectors)),
    ("::KORTEST", Value(test_masks)),
    ("::MOVMSK llvm.x86.sse2.pmovmskb.128 llvm.x86.avx2.pmovmskb", Value(sign_mask)),
    ("llvm.x86.sse.movmsk.ps llvm.x86.sse2.movmsk.pd llvm.x86.avx.movmsk.*", Value(sign_mask)),
    ("::VSHLI ::VSHLV", Value(|b| shift(b, Shl))),
    ("::VSRLI ::VSRLV", Value(|b| shift(b, Srl))),
    ("::VSRAI ::VSRAV", Value(|b| shift(b, Sra))),
    ("llvm.x86.sse2.pslli.* llvm.x86.avx2.pslli.* llvm.x86.avx2.psllv.*", Value(|b| shift(b, Shl))),
    ("llvm.x86.sse2.psrli.* llvm.x86.avx2.psrli.* llvm.x86.avx2.psrlv.*", Value(|b| shift(b, Srl))),
    ("llvm.x86.sse2.psrai.* llvm.x86.avx2.psrai.* llvm.x86.avx2.psrav.*", Value(|b| shift(b, Sra))),
    ("::VSHL llvm.x86.sse2.psll.* llvm.x86.avx2.psll.*", Value(|b| shift_by_low_half(b, Shl))),
    ("::VSRL llvm.x86.sse2.psrl.* llvm.x86.avx2.psrl.*", Value(|b| shift_by_low_half(b, Srl))),
    ("::VSRA llvm.x86.sse2.psra.* llvm.x86.avx2.psra.*", Value(|b| shift_by_low_half(b, Sra))),
    ("::VROTLI", Value(|b| rotate(b, Rotl))),
    ("::VROTRI", Value(|b| rotate(b, Rotr))),
    ("::PMULUDQ", Value(|b| multiply_low_halves(b, Unsigned))),
    ("::PMULDQ", Value(|b| multiply_low_halves(b, Signed))),
    ("::VPMADDWD llvm.x86.sse2.pmadd.wd llvm.x86.avx2.pmadd.wd", Value(multiply_and_add_pairs)),
    ("::VPMADDUBSW llvm.x86.ssse3.pmadd.ub.sw.128 llvm.x86.avx2.pmadd.ub.sw", Value(multiply_and_add_bytes)),
    ("::PSADBW llvm.x86.sse2.psad.bw llvm.x86.avx2.psad.bw", Value(sum_of_differences)),
    ("::PACKSS llvm.x86.sse2.packss* llvm.x86.avx2.packss*", Value(|b| pack(b, Signed))),
    (
        "::PACKUS llvm.x86.sse2.packus* llvm.x86.sse41.packus* llvm.x86.avx2.packus*",
        Value(|b| pack(b, Unsigned)),
    ),
    ("::VTRUNC", Value(truncate_lanes)),
    ("::PEXTRB ::PEXTRW", Value(extract_lane)),
    ("::PINSRB ::PINSRW", Value(|b| plain(b, InsertElement))),
    ("::BLENDV", Value(|b| b.operands().map(|[mask, yes, no]| vec![b.select(signs(b, mask), yes, no)]))),
    (
        "llvm.x86.sse41.blendv* llvm.x86.sse41.pblendvb llvm.x86.avx.blendv.* llvm.x86.avx2.pblendvb",
        Value(blend_by_last),
    ),
    ("::VBROADCAST", Value(broadcast)),
    ("::VBROADCAST_LOAD ::SUBV_BROADCAST_LOAD", Loaded(repeat)),
    ("::VZEXT_LOAD", Loaded(|b| Some(vec![zero_padded(b, b.operands::<1>()?[0], b.results::<1>()?[0])?]))),
    ("::VZEXT_MOVL", Value(|b| in_blocks::<1>(b, |it| (it.lane == 0).then_some((0, 0))))),
    ("::UNPCKL", Value(|b| in_blocks::<2>(b, |it| Some((it.at % 2, it.at / 2))))),
    ("::UNPCKH", Value(|b| in_blocks::<2>(b, |it| Some((it.at % 2, it.half + it.at / 2))))),
    ("::MOVSS ::MOVSD ::MOVSH", Value(|b| in_blocks::<2>(b, |it| Some(((it.lane == 0).into(), it.at))))),
    ("::MOVLHPS", Value(|b| in_blocks::<2>(b, |it| Some((it.at / it.half, it.at % it.half))))),
    ("::MOVHLPS", Value(|b| in_blocks::<2>(b, |it| Some((1 - it.at / it.half, it.at | it.half))))),
    ("::MOVDDUP ::MOVSLDUP", Value(|b| in_blocks::<1>(b, |it| Some((0, it.at & !1))))),
    ("::MOVSHDUP", Value(|b| in_blocks::<1>(b, |it| Some((0, it.at | 1))))),
    ("::PSHUFD ::VPERMILPI", Value(|b| by_immediate::<1>(b, |it, n| Some((0, it.chosen_by(n)))))),
    ("::SHUFP", Value(|b| by_immediate::<2>(b, |it, n| Some((it.at / it.half, it.chosen_by(n)))))),
    ("::PSHUFLW", Value(|b| by_immediate::<1>(b, |it, n| Some((0, it.chosen_in_half(0, n)))))),
    ("::PSHUFHW", Value(|b| by_immediate::<1>(b, |it, n| Some((0, it.chosen_in_half(1, n)))))),
    ("::BLENDI", Value(|b| by_immediate::<2>(b, |it, n| Some((n >> (it.lane % 8) & 1, it.at))))),
    ("::VSHLDQ", Value(|b| by_immediate::<1>(b, |it, n| Some((0, it.at.checked_sub(n)?))))),
    ("::VSRLDQ", Value(|b| by_immediate::<1>(b, |it, n| (it.at + n < 16).then_some((0, it.at + n))))),
    ("::PALIGNR", Value(|b| by_immediate::<2>(b, Place::aligned))),
    ("::INSERTPS", Value(|b| by_immediate::<2>(b, Place::inserted))),
    ("::VPERMI", Value(|b| across_blocks(b, |lane, _, n| Some(lane & !3 | n >> (lane % 4 * 2) & 3)))),
    ("::KSHIFTL", Value(|b| across_blocks(b, |lane, _, n| lane.checked_sub(n)))),
    ("::KSHIFTR", Value(|b| across_blocks(b, |lane, count, n| Some(lane + n).filter(|&it| it < count)))),
    (
        "::VALIGN",
        Value(|b| across_blocks(b, |lane, count, n| Some((count + lane + n % count) % (2 * count)))),
    ),
    ("::SHUF128", Value(shuffle_blocks)),
    ("::VPERM2X128", Value(|b| across_blocks(b, lane_of_chosen_half))),
    (
        "::PSHUFB llvm.x86.ssse3.pshuf.b.128 llvm.x86.avx2.pshuf.b llvm.x86.avx512.pshuf.b.512",
        Value(shuffle_bytes),
    ),
    ("::VPERMV", Value(|b| b.operands().and_then(|[indices, x]| Some(vec![look_up(b, x, indices)?])))),
    ("llvm.x86.avx512.permvar.* llvm.x86.avx2.permd llvm.x86.avx2.permps", Value(permute)),
    ("::VPERMV3 llvm.x86.avx512.vpermi2var.*", Value(permute_two)),
];

fn sum(b: &Builder, opcode: Opcode) -> Results {
    let with_carry = b.operands().map(|[x, y, flags]| [x, y, Flags::unpacked(b, flags).carry]);
    let operands = with_carry.or_else(|| b.operands().map(|[x, y]| [x, y, b.constant(0, I1)]))?;
    let (result, flags) = Flags::of_sum(b, opcode, operands);
    with_flags(b, &[result], flags)
}

fn sum_with_carry_byte(b: &Builder, opcode: Opcode) -> Results {
    let [carry, x, y] = b.operands()?;
    let (result, flags) = Flags::of_sum(b, opcode, [x, y, b.compare_with_zero(carry, Ne)]);
    Some(vec![b.resize(flags.carry, I8, ZeroExtend), result])
}

fn logic(b: &Builder, opcode: Opcode) -> Results {
    let result = b.apply(opcode, &b.operands::<2>()?);
    with_flags(b, &[result], Flags::of(b, result))
}

fn multiply(b: &Builder, sign: Sign) -> Results {
    let [low, high, wraps] = product(b, sign, b.operands()?);
    with_flags(b, &[low, high], Flags { carry: wraps, overflow: wraps, ..Flags::arbitrary(b) })
}

fn compare_floats(b: &Builder) -> Results {
    let floats = b.operands::<2>()?.map(|it| b.slice(it, 0, it.ty.element()));
    let [carry, zero, parity] = ["setult", "setueq", "setuo"].map(|it| b.compare_floats(it, floats));
    let clear = b.constant(0, I1);
    with_flags(b, &[], Flags { carry, zero, parity, negative: clear, overflow: clear })
}

/// Whether the flags meet a condition code. An odd code is the opposite of the one before it.
fn holds(b: &Builder, [code, flags]: [Temporary; 2]) -> Option<Temporary> {
    let (code, flags) = (b.number(code)?, Flags::unpacked(b, flags));
    let even = match code / 2 {
        0 => flags.overflow,
        1 => flags.carry,
        2 => flags.zero,
        3 => b.apply(Or, &[flags.carry, flags.zero]),
        4 => flags.negative,
        5 => flags.parity,
        6 => flags.is_less(b),
        7 => b.apply(Or, &[flags.is_less(b), flags.zero]),
        _ => return None,
    };
    Some(b.with(Xor, even, (code % 2).into()))
}

fn set(b: &Builder, extension: Opcode) -> Results {
    let [ty] = b.results()?;
    Some(vec![b.resize(holds(b, b.operands()?)?, ty, extension)])
}

fn conditional_move(b: &Builder) -> Results {
    let [no, yes, code, flags] = b.operands()?;
    Some(vec![b.select(holds(b, [code, flags])?, yes, no)])
}

fn bit_test(b: &Builder) -> Results {
    let [value, place] = b.operands()?;
    let shifted = b.apply(Srl, &[value, b.with(And, place, i64::from(value.ty.bits()) - 1)]);
    with_flags(b, &[], Flags { carry: b.slice(shifted, 0, I1), ..Flags::arbitrary(b) })
}

/// The place of the lowest or highest set bit. From LLVM 20 on, a first operand is the result for zero.
fn bit_scan(b: &Builder, count: Opcode) -> Results {
    let [for_zero, value] = b.operands().or_else(|| b.operands().map(|[it]| [b.arbitrary(it.ty), it]))?;
    let (zeros, zero) = (b.apply(count, &[value]), b.compare_with_zero(value, Eq));
    let place = if count == Ctlz { b.with(Xor, zeros, i64::from(value.ty.bits()) - 1) } else { zeros };
    with_flags(b, &[b.select(zero, for_zero, place)], Flags { zero, ..Flags::arbitrary(b) })
}

/// As many low bits of `value` as the byte of `control` at bit `first` says.
fn lowest(b: &Builder, value: Temporary, control: Temporary, first: u64) -> Temporary {
    let above = shift_out(b, Shl, b.constant(-1, value.ty), b.slice(control, first, I8));
    b.apply(And, &[value, b.not(above)])
}

fn bit_field(b: &Builder) -> Results {
    let [value, control] = b.operands()?;
    Some(vec![lowest(b, shift_out(b, Srl, value, b.slice(control, 0, I8)), control, 8)])
}

fn extract_bits(b: &Builder) -> Results {
    let [value, mask] = b.operands().filter(|[value, mask]| value.ty == mask.ty)?;
    let gather = |found: Temporary, (bit, is_taken): (Temporary, Temporary)| {
        let longer = b.apply(Or, &[b.with(Shl, found, 1), b.resize(bit, value.ty, ZeroExtend)]);
        b.select(is_taken, longer, found)
    };
    Some(vec![bits(b, value).into_iter().zip(bits(b, mask)).rev().fold(b.constant(0, value.ty), gather)])
}

fn deposit_bits(b: &Builder) -> Results {
    let [mut rest, mask] = b.operands()?;
    let deposit = |is_filled: Temporary| {
        let bit = b.select(is_filled, b.slice(rest, 0, I1), b.constant(0, I1));
        rest = b.select(is_filled, b.with(Srl, rest, 1), rest);
        bit
    };
    Some(vec![b.join(mask.ty, &Vec::from_iter(bits(b, mask).into_iter().map(deposit)))])
}

/// The amount counts modulo 32 even for 16 bits, and past the width the result is undefined.
fn double_shift(b: &Builder, opcode: Opcode) -> Results {
    let [x, y, amount] = b.operands()?;
    let width = i64::from(x.ty.bits());
    let amount = b.with(And, amount, width.max(32) - 1);
    let is_within = b.compare(amount, Ult, b.constant(width, amount.ty));
    Some(vec![b.select(is_within, b.apply(opcode, &[x, y, amount]), b.arbitrary(x.ty))])
}

fn ternary_logic(b: &Builder) -> Results {
    let [x, y, z, table] = b.operands()?;
    let table = b.number(table)?;
    let mut rows = Vec::from_iter((0..8).map(|row| b.constant(-i64::from(table >> row & 1), x.ty)));
    for input in [z, y, x] {
        rows = rows.chunks(2).map(|pair| blend(b, input, pair[1], pair[0])).collect();
    }
    Some(rows)
}

fn first_if(b: &Builder, condition: &'static str) -> Results {
    let [x, y] = b.operands()?;
    Some(vec![b.select(b.compare_floats(condition, [x, y]), x, y)])
}

fn compare_floats_to_mask(b: &Builder) -> Results {
    const CONDITIONS: &str = "setoeq setolt setole setuo setune setuge setugt seto \
                              setueq setult setule setfalse setone setoge setogt settrue";
    let [x, y, code] = b.operands()?;
    // Bit 4 of the code only says whether a NaN traps.
    let condition = CONDITIONS.split(' ').nth(b.number(code)? as usize & !16)?;
    mask(b, b.compare_floats(condition, [x, y]))
}

fn convert_low_lanes(b: &Builder, name: &'static str) -> Results {
    let ([vector], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.convert(name, b.slice(vector, 0, vector.ty.vector(ty.lanes())), ty.element())])
}

/// The flags that say of each of two values whether all its bits are clear.
fn are_clear(b: &Builder, values: [Temporary; 2]) -> Option<Flags> {
    let is_clear = |it: Temporary| Some(b.compare_with_zero(combined(b, Or, it, it.ty.lanes())?[0], Eq));
    let (zero, carry, clear) = (is_clear(values[0])?, is_clear(values[1])?, b.constant(0, I1));
    Some(Flags { zero, carry, overflow: clear, negative: clear, parity: clear })
}

fn test_vectors(b: &Builder) -> Results {
    let [x, y] = b.operands()?;
    with_flags(b, &[], are_clear(b, [x, b.not(x)].map(|it| b.apply(And, &[it, y])))?)
}

fn test_masks(b: &Builder) -> Results {
    let either = b.apply(Or, &b.operands::<2>()?);
    with_flags(b, &[], are_clear(b, [either, b.not(either)])?)
}

fn signs(b: &Builder, vector: Temporary) -> Temporary {
    b.compare_with_zero(b.as_integers(vector), Slt)
}

fn sign_mask(b: &Builder) -> Results {
    let ([vector], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.resize(b.cast(signs(b, vector), Type::int(vector.ty.lanes())), ty, ZeroExtend)])
}

fn blend_by_last(b: &Builder) -> Results {
    let [no, yes, mask] = b.operands()?;
    Some(vec![b.select(signs(b, mask), yes, no)])
}

fn shift_by_low_half(b: &Builder, opcode: Opcode) -> Results {
    let [value, amounts] = b.operands()?;
    Some(vec![shift_out(b, opcode, value, b.slice(amounts, 0, I64))])
}

fn rotate(b: &Builder, opcode: Opcode) -> Results {
    let [value, amount] = b.operands()?;
    Some(vec![b.apply(opcode, &[value, b.splat(amount, value.ty)])])
}

fn multiply_low_halves(b: &Builder, sign: Sign) -> Results {
    let factors = b.operands::<2>()?.map(|it| widened(b, widened(b, it, 32, sign), 64, sign));
    Some(vec![b.apply(Mul, &factors)])
}

fn multiply_and_add_pairs(b: &Builder) -> Results {
    let (factors, [ty]) = (b.operands::<2>()?.map(|it| widened(b, it, I32.bits(), Signed)), b.results()?);
    Some(vec![b.join(ty, &combined(b, Add, b.apply(Mul, &factors), 2)?)])
}

fn multiply_and_add_bytes(b: &Builder) -> Results {
    let ([x, y], [ty]) = (b.operands()?, b.results()?);
    let products = b.apply(Mul, &[widened(b, x, 16, Unsigned), widened(b, y, 16, Signed)]);
    Some(vec![b.join(ty, &combined(b, SAddSat, products, 2)?)])
}

fn sum_of_differences(b: &Builder) -> Results {
    let (differences, [ty]) = (b.apply(AbdU, &b.operands::<2>()?), b.results()?);
    Some(vec![b.join(ty, &combined(b, Add, widened(b, differences, 64, Unsigned), 8)?)])
}

fn pack(b: &Builder, sign: Sign) -> Results {
    let ([x, y], [ty]) = (b.operands()?, b.results()?);
    let narrowed = |it| saturated(b, it, ty.lane_bits(), [Signed, sign]);
    let half = 64_u32.checked_div(ty.lane_bits()).filter(|&half| half > 0)?;
    let from = |lane: u32| Some(lane / half % 2 * x.ty.lanes() + lane / (2 * half) * half + lane % half);
    shuffle(b, &[narrowed(x)?, narrowed(y)?], from)
}

fn truncate_lanes(b: &Builder) -> Results {
    let ([vector], [ty]) = (b.operands()?, b.results()?);
    Some(vec![zero_padded(b, widened(b, vector, ty.lane_bits(), Unsigned), ty)?])
}

fn extract_lane(b: &Builder) -> Results {
    let ([vector, index], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.resize(*b.lanes(vector).get(b.number(index)? as usize)?, ty, ZeroExtend)])
}

fn repeat(b: &Builder) -> Results {
    let ([part], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.join(ty, &vec![part; (ty.bits() / part.ty.bits()) as usize])])
}

/// Where a lane of a result lies. Most shuffles do the same in each block of 128 bits.
#[derive(Clone, Copy)]
struct Place {
    lane: u32,
    /// Its index within its block.
    at: u32,
    /// Half the number of lanes in a block.
    half: u32,
}

/// Which operand a lane comes from, and its index within the same block. `None` is zero.
type Source = Option<(u32, u32)>;

impl Place {
    /// Lanes of 64 bits have one bit of the immediate each, and every block of narrower ones has the same four pairs.
    fn chosen_by(self, immediate: u32) -> u32 {
        if self.half == 1 { immediate >> (self.lane % 8) & 1 } else { immediate >> (self.at % 4 * 2) & 3 }
    }

    fn chosen_in_half(self, half: u32, immediate: u32) -> u32 {
        if self.at / 4 == half { 4 * half + self.chosen_by(immediate) } else { self.at }
    }

    fn aligned(self, bytes: u32) -> Source {
        Some((1_u32.checked_sub((self.at + bytes) / 16)?, (self.at + bytes) % 16))
    }

    fn inserted(self, immediate: u32) -> Source {
        let source = if self.at == immediate >> 4 & 3 { (1, immediate >> 6) } else { (0, self.at) };
        (immediate >> (self.at % 4) & 1 == 0).then_some(source)
    }
}

fn shuffle_in_blocks(b: &Builder, sources: &[Temporary], from: impl Fn(Place) -> Source) -> Results {
    let [ty] = b.results().filter(|&[ty]| sources.iter().all(|it| it.ty == ty))?;
    let half = Some(64 / ty.lane_bits()).filter(|&half| half > 0)?;
    shuffle(b, sources, |lane| {
        let at = lane % (2 * half);
        from(Place { lane, at, half }).map(|(source, index)| source * ty.lanes() + lane - at + index)
    })
}

fn in_blocks<const N: usize>(b: &Builder, from: fn(Place) -> Source) -> Results {
    shuffle_in_blocks(b, &b.operands::<N>()?, from)
}

/// The vectors of a node, and the byte that follows them.
fn vectors_and_immediate(b: &Builder) -> Option<(Vec<Temporary>, u32)> {
    let mut operands = b.all_operands();
    let immediate = b.number(operands.pop()?).filter(|&it| it < 256)?;
    Some((operands, immediate))
}

fn by_immediate<const N: usize>(b: &Builder, from: fn(Place, u32) -> Source) -> Results {
    let (sources, immediate) = vectors_and_immediate(b).filter(|it| it.0.len() == N)?;
    shuffle_in_blocks(b, &sources, |place| from(place, immediate))
}

/// `from` takes a lane, the number of lanes and the immediate.
fn across_blocks(b: &Builder, from: fn(u32, u32, u32) -> Option<u32>) -> Results {
    let ((sources, immediate), [ty]) = (vectors_and_immediate(b)?, b.results()?);
    shuffle(b, &sources, |lane| from(lane, ty.lanes(), immediate))
}

fn lane_of_chosen_half(lane: u32, count: u32, immediate: u32) -> Option<u32> {
    let half = count.div_ceil(2);
    let control = immediate >> (lane / half * 4);
    (control & 8 == 0).then_some((control & 3) * half + lane % half)
}

/// The low half of the result has blocks of the first operand, and the high half has blocks of the second.
fn shuffle_blocks(b: &Builder) -> Results {
    let ((sources, immediate), [ty]) = (vectors_and_immediate(b)?, b.results()?);
    let count = Some(ty.bits() / 128).filter(|count| [2, 4].contains(count))?;
    let block = |at: u32| {
        let chosen = immediate >> (at * count.ilog2()) & (count - 1);
        Some(b.slice(
            *sources.get((2 * at / count) as usize)?,
            (128 * chosen).into(),
            ty.vector(ty.lanes().div_ceil(count)),
        ))
    };
    Some(vec![b.join(ty, &(0..count).map(block).collect::<Option<Vec<_>>>()?)])
}

fn shuffle_bytes(b: &Builder) -> Results {
    let [table, indices] = b.operands()?;
    let block = |at: u64| {
        let [table, indices] = [table, indices].map(|it| b.slice(it, 128 * at, I8.vector(16)));
        look_up(b, table, indices)
    };
    let blocks = (0..u64::from(table.ty.bits() / 128)).map(block).collect::<Option<Vec<_>>>()?;
    Some(vec![b.select(signs(b, indices), b.constant(0, table.ty), b.join(table.ty, &blocks))])
}

fn permute(b: &Builder) -> Results {
    let [table, indices] = b.operands()?;
    Some(vec![look_up(b, table, indices)?])
}

fn permute_two(b: &Builder) -> Results {
    let [x, indices, y] = b.operands()?;
    Some(vec![look_up(b, b.join(x.ty.vector(2 * x.ty.lanes()), &[x, y]), indices)?])
}
