//! One row for each instruction, after AMD's manuals. A `*` in a name stands for 16, 32 or 64.

use Source::{Bits, Flag, Literal, Own};

use crate::dag::Opcode::{self, *};
use crate::semantics::terms::float::{EQUAL, Float, GREATER, LESS, UNORDERED, are_related, negated};
use crate::semantics::terms::meaning::{overflows, plain, population};
use crate::semantics::terms::term::{Op, Term};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// As wide as the number at the end of the name says.
    Own,
    Bits(u32),
    /// This lane's bit of a mask, or SCC.
    Flag,
    /// An immediate that has no modifiers.
    Literal,
}

type Value = for<'t> fn(&[Term<'t>]) -> Term<'t>;
/// Gets the sources and the value.
type FlagOut = for<'t> fn(&[Term<'t>], Term<'t>) -> Term<'t>;

pub(super) struct Row {
    pub names: &'static str,
    pub sources: &'static [Source],
    pub value: Value,
    /// The value if the instruction's clamp bit is set.
    pub clamped: Option<Value>,
    pub flag: Option<FlagOut>,
}

const fn row(names: &'static str, sources: &'static [Source], value: Value) -> Row {
    Row { names, sources, value, clamped: None, flag: None }
}

impl Row {
    const fn clamped(self, value: Value) -> Self {
        Self { clamped: Some(value), ..self }
    }

    const fn flag(self, flag: FlagOut) -> Self {
        Self { flag: Some(flag), ..self }
    }

    const fn flags_nonzero(self) -> Self {
        self.flag(|_, value| !value.is_zero())
    }
}

const ONE: &[Source] = &[Own];
const TWO: &[Source] = &[Own, Own];
const THREE: &[Source] = &[Own, Own, Own];
const WITH_FLAG: &[Source] = &[Own, Own, Flag];
const WORD: &[Source] = &[Bits(32)];
const TWO_WORDS: &[Source] = &[Bits(32), Bits(32)];
const WIDE_SUM: &[Source] = &[Bits(32), Bits(32), Bits(64)];
const HALVES_AND_WORD: &[Source] = &[Bits(16), Bits(16), Bits(32)];

#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    row("V_MOV_B* S_MOV_B*", ONE, |x| x[0]),
    row("V_CNDMASK_B*", WITH_FLAG, |x| x[2].choose(x[1], x[0])),
    row("S_CSELECT_B*", WITH_FLAG, |x| x[2].choose(x[0], x[1])),

    row("V_ADD_U* V_ADD_NC_U* V_ADD_CO_U32 S_ADD_U*", TWO, |x| x[0] + x[1])
        .clamped(|x| plain(UAddSat, x)).flag(|x, sum| sum.is_below(x[0])),
    row("V_SUB_U* V_SUB_NC_U* V_SUB_CO_U32 S_SUB_U*", TWO, |x| x[0] - x[1])
        .clamped(|x| plain(USubSat, x)).flag(|x, _| x[0].is_below(x[1])),
    row("V_SUBREV_U* V_SUBREV_CO_U32", TWO, |x| x[1] - x[0])
        .clamped(|x| plain(USubSat, &[x[1], x[0]])).flag(|x, _| x[1].is_below(x[0])),
    row("V_ADD_I* S_ADD_I32", TWO, |x| x[0] + x[1])
        .clamped(|x| plain(SAddSat, x)).flag(|x, sum| overflows(x[0], x[1], sum)),
    row("V_SUB_I* S_SUB_I32", TWO, |x| x[0] - x[1])
        .clamped(|x| plain(SSubSat, x)).flag(|x, difference| overflows(x[0], !x[1], difference)),
    row("V_ADDC_U32 S_ADDC_U32", WITH_FLAG, |x| plain(AddCarry, x)).flag(|x, _| carry_out(AddCarry, x)),
    row("V_SUBB_U32 S_SUBB_U32", WITH_FLAG, |x| plain(SubBorrow, x)).flag(|x, _| carry_out(SubBorrow, x)),
    row("V_SUBBREV_U32", WITH_FLAG, |x| plain(SubBorrow, &[x[1], x[0], x[2]]))
        .flag(|x, _| carry_out(SubBorrow, &[x[1], x[0], x[2]])),
    row("V_ADD3_U32", THREE, |x| x[0] + x[1] + x[2]),
    row("V_XAD_U32", THREE, |x| (x[0] ^ x[1]) + x[2]),
    row("V_SAD_U32", THREE, |x| plain(AbdU, x) + x[2]),
    row("V_LSHL_ADD_U32", THREE, |x| shifted(x[0], Op::Shl, x[1]) + x[2]),
    row("V_LSHL_ADD_U64", THREE, |x| shifted(x[0], Op::Shl, x[1] & x[1].like(7)) + x[2]),
    row("V_ADD_LSHL_U32", THREE, |x| shifted(x[0] + x[1], Op::Shl, x[2])),
    row("S_LSHL1_ADD_U32", TWO, |x| scaled_sum(x, 2).resized(32)).flag(|x, _| is_wide(scaled_sum(x, 2))),
    row("S_LSHL2_ADD_U32", TWO, |x| scaled_sum(x, 4).resized(32)).flag(|x, _| is_wide(scaled_sum(x, 4))),
    row("S_LSHL3_ADD_U32", TWO, |x| scaled_sum(x, 8).resized(32)).flag(|x, _| is_wide(scaled_sum(x, 8))),
    row("S_LSHL4_ADD_U32", TWO, |x| scaled_sum(x, 16).resized(32)).flag(|x, _| is_wide(scaled_sum(x, 16))),
    row("S_ABS_I32", ONE, |x| plain(Abs, x)).flags_nonzero(),
    row("S_ABSDIFF_I32", TWO, |x| plain(Abs, &[x[0] - x[1]])).flags_nonzero(),

    row("V_MUL_LO_U* V_MUL_LO_I32 V_MUL_U64 S_MUL_I32 S_MUL_U64", TWO, |x| x[0] * x[1]),
    row("V_MUL_HI_U32 S_MUL_HI_U32", TWO, |x| plain(MulHU, x)),
    row("V_MUL_HI_I32 S_MUL_HI_I32", TWO, |x| plain(MulHS, x)),
    row("V_MUL_U32_U24", TWO, |x| plain(MulU24, x)),
    row("V_MUL_I32_I24", TWO, |x| plain(MulI24, x)),
    row("V_MUL_HI_U32_U24", TWO, |x| plain(MulHiU24, x)),
    row("V_MUL_HI_I32_I24", TWO, |x| plain(MulHiI24, x)),
    row("V_MAD_U32_U24", THREE, |x| plain(MadU24, x)),
    row("V_MAD_I32_I24", THREE, |x| plain(MadI24, x)),
    row("V_MAD_U16 V_MAD_I16 V_MAD_U32", THREE, |x| x[0] * x[1] + x[2]),
    row("V_MAD_U32_U16", HALVES_AND_WORD, |x| x[0].resized(32) * x[1].resized(32) + x[2]),
    row("V_MAD_I32_I16", HALVES_AND_WORD, |x| x[0].sign_resized(32) * x[1].sign_resized(32) + x[2]),
    row("V_MAD_U64_U32 V_MAD_NC_U64_U32", WIDE_SUM, |x| x[0].resized(64) * x[1].resized(64) + x[2])
        .flag(|x, sum| sum.is_below(x[2])),
    row("V_MAD_I64_I32 V_MAD_NC_I64_I32", WIDE_SUM, |x| x[0].sign_resized(64) * x[1].sign_resized(64) + x[2])
        .flag(|x, sum| sum.is_negative() ^ overflows(sum - x[2], x[2], sum)),
    row("S_MUL_U64_U32", TWO, |x| x[0].resized(64) * x[1].resized(64)),
    row("S_MUL_I64_I32", TWO, |x| x[0].sign_resized(64) * x[1].sign_resized(64)),

    row("V_MIN_U* S_MIN_U32", TWO, |x| plain(UMin, x)).flag(|x, _| x[0].is_below(x[1])),
    row("V_MIN_I* S_MIN_I32", TWO, |x| plain(SMin, x)).flag(|x, _| x[0].is_less(x[1])),
    row("V_MAX_U* S_MAX_U32", TWO, |x| plain(UMax, x)).flag(|x, _| !x[0].is_below(x[1])),
    row("V_MAX_I* S_MAX_I32", TWO, |x| plain(SMax, x)).flag(|x, _| !x[0].is_less(x[1])),
    row("V_MIN3_U*", THREE, |x| plain(UMin3, x)),
    row("V_MIN3_I*", THREE, |x| plain(SMin3, x)),
    row("V_MAX3_U*", THREE, |x| plain(UMax3, x)),
    row("V_MAX3_I*", THREE, |x| plain(SMax3, x)),
    row("V_MED3_U*", THREE, |x| plain(UMed3, x)),
    row("V_MED3_I*", THREE, |x| plain(SMed3, x)),
    row("V_ADD_MIN_U*", THREE, |x| plain(UMin, &[plain(UAddSat, x), x[2]])),
    row("V_ADD_MIN_I*", THREE, |x| plain(SMin, &[plain(SAddSat, x), x[2]])),
    row("V_ADD_MAX_U*", THREE, |x| plain(UMax, &[plain(UAddSat, x), x[2]])),
    row("V_ADD_MAX_I*", THREE, |x| plain(SMax, &[plain(SAddSat, x), x[2]])),
    row("V_MINMAX_U32", THREE, |x| plain(UMax, &[plain(UMin, x), x[2]])),
    row("V_MINMAX_I32", THREE, |x| plain(SMax, &[plain(SMin, x), x[2]])),
    row("V_MAXMIN_U32", THREE, |x| plain(UMin, &[plain(UMax, x), x[2]])),
    row("V_MAXMIN_I32", THREE, |x| plain(SMin, &[plain(SMax, x), x[2]])),

    row("V_NOT_B* S_NOT_B*", ONE, |x| !x[0]).flags_nonzero(),
    row("V_AND_B* S_AND_B*", TWO, |x| x[0] & x[1]).flags_nonzero(),
    row("V_OR_B* S_OR_B*", TWO, |x| x[0] | x[1]).flags_nonzero(),
    row("V_XOR_B* S_XOR_B*", TWO, |x| x[0] ^ x[1]).flags_nonzero(),
    row("V_XNOR_B32 S_XNOR_B*", TWO, |x| !(x[0] ^ x[1])).flags_nonzero(),
    row("S_NAND_B*", TWO, |x| !(x[0] & x[1])).flags_nonzero(),
    row("S_NOR_B*", TWO, |x| !(x[0] | x[1])).flags_nonzero(),
    row("S_ANDN2_B*", TWO, |x| x[0] & !x[1]).flags_nonzero(),
    row("S_ORN2_B*", TWO, |x| x[0] | !x[1]).flags_nonzero(),
    row("V_AND_OR_B32", THREE, |x| x[0] & x[1] | x[2]),
    row("V_OR3_B32", THREE, |x| x[0] | x[1] | x[2]),
    row("V_XOR3_B32", THREE, |x| x[0] ^ x[1] ^ x[2]),
    row("V_BFI_B32", THREE, |x| x[0] & x[1] | !x[0] & x[2]),
    row("V_BITOP3_B*", &[Own, Own, Own, Literal], truth_table),

    row("V_LSHL_B* S_LSHL_B*", TWO, |x| shifted(x[0], Op::Shl, x[1])).flags_nonzero(),
    row("V_LSHR_B* S_LSHR_B*", TWO, |x| shifted(x[0], Op::Lshr, x[1])).flags_nonzero(),
    row("V_ASHR_I* S_ASHR_I*", TWO, |x| shifted(x[0], Op::Ashr, x[1])).flags_nonzero(),
    row("V_LSHLREV_B*", TWO, |x| shifted(x[1], Op::Shl, x[0])),
    row("V_LSHRREV_B*", TWO, |x| shifted(x[1], Op::Lshr, x[0])),
    row("V_ASHRREV_I*", TWO, |x| shifted(x[1], Op::Ashr, x[0])),
    row("V_LSHL_OR_B32", THREE, |x| shifted(x[0], Op::Shl, x[1]) | x[2]),
    row("V_ALIGNBIT_B32", &[Own, Own, Bits(16)], |x| plain(Fshr, x)),
    row("V_ALIGNBYTE_B32", &[Own, Own, Bits(16)], |x| plain(Fshr, &[x[0], x[1], x[2] * x[2].like(8)])),
    row("V_PERM_B32", THREE, |x| plain(Perm, x)),
    row("V_BFE_U32", THREE, |x| plain(BfeU32, x)),
    row("V_BFE_I32", THREE, |x| plain(BfeI32, x)),
    row("S_BFE_U*", TWO, |x| scalar_field(x, Op::Lshr)).flags_nonzero(),
    row("S_BFE_I*", TWO, |x| scalar_field(x, Op::Ashr)).flags_nonzero(),
    row("V_BFM_B32 S_BFM_B*", TWO, |x| shifted(!shifted(x[0].like(-1), Op::Shl, x[0]), Op::Shl, x[1])),
    row("S_SEXT_I32_I8", &[Bits(8)], |x| x[0].sign_resized(32)),
    row("S_SEXT_I32_I16", ONE, |x| x[0].sign_resized(32)),
    row("S_PACK_LL_B32_B16", TWO_WORDS, |x| x[1].field(0, 16).above(x[0].field(0, 16))),
    row("S_PACK_LH_B32_B16", TWO_WORDS, |x| x[1].field(16, 16).above(x[0].field(0, 16))),
    row("S_PACK_HL_B32_B16", TWO_WORDS, |x| x[1].field(0, 16).above(x[0].field(16, 16))),
    row("S_PACK_HH_B32_B16", TWO_WORDS, |x| x[1].field(16, 16).above(x[0].field(16, 16))),
    row("V_CVT_PK_U16_U32", TWO, |x| saturated(x[1], [0, 0xffff]).above(saturated(x[0], [0, 0xffff]))),
    row("V_CVT_PK_I16_I32", TWO, |x| saturated(x[1], [-0x8000, 0x7fff]).above(saturated(x[0], [-0x8000, 0x7fff]))),

    row("V_BFREV_B32 S_BREV_B*", ONE, |x| plain(BitReverse, x)),
    row("V_BCNT_U32_B32", TWO, |x| population(x[0]) + x[1]),
    row("S_BCNT1_I32_B*", ONE, |x| population(x[0]).resized(32)).flags_nonzero(),
    row("V_FFBH_U32 S_FLBIT_I32_B*", ONE, |x| first_bit(Ctlz, x[0])),
    row("V_FFBL_B32 S_FF1_I32_B*", ONE, |x| first_bit(Cttz, x[0])),
    row("V_FFBH_I32 S_FLBIT_I32 S_FLBIT_I32_I64", ONE, |x| first_bit(Ctlz, x[0].is_negative().choose(!x[0], x[0]))),

    row("V_CMP_EQ_U* V_CMP_EQ_I* S_CMP_EQ_U* S_CMP_EQ_I32", TWO, |x| x[0].equals(x[1])),
    row("V_CMP_NE_U* V_CMP_NE_I* S_CMP_LG_U* S_CMP_LG_I32", TWO, |x| !x[0].equals(x[1])),
    row("V_CMP_LT_U* S_CMP_LT_U32", TWO, |x| x[0].is_below(x[1])),
    row("V_CMP_GT_U* S_CMP_GT_U32", TWO, |x| x[1].is_below(x[0])),
    row("V_CMP_LE_U* S_CMP_LE_U32", TWO, |x| !x[1].is_below(x[0])),
    row("V_CMP_GE_U* S_CMP_GE_U32", TWO, |x| !x[0].is_below(x[1])),
    row("V_CMP_LT_I* S_CMP_LT_I32", TWO, |x| x[0].is_less(x[1])),
    row("V_CMP_GT_I* S_CMP_GT_I32", TWO, |x| x[1].is_less(x[0])),
    row("V_CMP_LE_I* S_CMP_LE_I32", TWO, |x| !x[1].is_less(x[0])),
    row("V_CMP_GE_I* S_CMP_GE_I32", TWO, |x| !x[0].is_less(x[1])),

    row("V_ADD_F* S_ADD_F32", TWO, |x| Float::Add.of(x)),
    row("V_SUB_F32 S_SUB_F32", TWO, |x| Float::Add.of(&[x[0], negated(x[1])])),
    row("V_MUL_F* S_MUL_F32", TWO, |x| Float::Mul.of(x)),
    row("V_FMA_F* V_FMAC_F* S_FMAC_F32", THREE, |x| Float::Fma.of(x)),
    row("V_MAD_F32 V_MAC_F32", THREE, |x| Float::Add.of(&[Float::Mul.of(&x[..2]), x[2]])),
    row("V_RCP_F32 V_RCP_IFLAG_F32 V_S_RCP_F32", ONE, |x| Float::Reciprocal.of(x)),
    row("V_TRUNC_F* S_TRUNC_F32", ONE, |x| Float::Trunc.of(x)),
    row("V_CVT_F32_F64", ONE, |x| Float::Convert.to(32, x)),
    row("V_CVT_F64_F32", ONE, |x| Float::Convert.to(64, x)),
    row("V_CVT_F32_I32 S_CVT_F32_I32", ONE, |x| Float::FromSigned.of(x)),
    row("V_CVT_F32_U32 S_CVT_F32_U32", ONE, |x| Float::FromUnsigned.of(x)),
    row("V_CVT_F64_I32", ONE, |x| Float::FromSigned.to(64, x)),
    row("V_CVT_F64_U32", ONE, |x| Float::FromUnsigned.to(64, x)),
    row("V_CVT_I32_F* S_CVT_I32_F32", ONE, |x| Float::ToSigned.to(32, x)),
    row("V_CVT_U32_F* S_CVT_U32_F32", ONE, |x| Float::ToUnsigned.to(32, x)),
    row("V_CVT_F32_UBYTE0", WORD, |x| Float::FromUnsigned.to(32, &[x[0].field(0, 8)])),
    row("V_CVT_F32_UBYTE1", WORD, |x| Float::FromUnsigned.to(32, &[x[0].field(8, 8)])),
    row("V_CVT_F32_UBYTE2", WORD, |x| Float::FromUnsigned.to(32, &[x[0].field(16, 8)])),
    row("V_CVT_F32_UBYTE3", WORD, |x| Float::FromUnsigned.to(32, &[x[0].field(24, 8)])),
    row("V_CMP_EQ_F* S_CMP_EQ_F32", TWO, |x| are_related(x[0], EQUAL, x[1])),
    row("V_CMP_LT_F* S_CMP_LT_F32", TWO, |x| are_related(x[0], LESS, x[1])),
    row("V_CMP_GT_F* S_CMP_GT_F32", TWO, |x| are_related(x[0], GREATER, x[1])),
    row("V_CMP_LE_F* S_CMP_LE_F32", TWO, |x| are_related(x[0], LESS | EQUAL, x[1])),
    row("V_CMP_GE_F* S_CMP_GE_F32", TWO, |x| are_related(x[0], GREATER | EQUAL, x[1])),
    row("V_CMP_LG_F* S_CMP_LG_F32", TWO, |x| are_related(x[0], LESS | GREATER, x[1])),
    row("V_CMP_U_F* S_CMP_U_F32", TWO, |x| are_related(x[0], UNORDERED, x[1])),
    row("V_CMP_NEQ_F* S_CMP_NEQ_F32", TWO, |x| !are_related(x[0], EQUAL, x[1])),
    row("V_CMP_NLT_F* S_CMP_NLT_F32", TWO, |x| !are_related(x[0], LESS, x[1])),
    row("V_CMP_NGT_F* S_CMP_NGT_F32", TWO, |x| !are_related(x[0], GREATER, x[1])),
    row("V_CMP_NLE_F* S_CMP_NLE_F32", TWO, |x| !are_related(x[0], LESS | EQUAL, x[1])),
    row("V_CMP_NGE_F* S_CMP_NGE_F32", TWO, |x| !are_related(x[0], GREATER | EQUAL, x[1])),
    row("V_CMP_NLG_F* S_CMP_NLG_F32", TWO, |x| !are_related(x[0], LESS | GREATER, x[1])),
    row("V_CMP_O_F* S_CMP_O_F32", TWO, |x| !are_related(x[0], UNORDERED, x[1])),
];

/// The hardware reads only as many bits of the amount as the width needs.
fn shifted<'t>(value: Term<'t>, op: Op, amount: Term<'t>) -> Term<'t> {
    let amount = amount & amount.like(value.width() - 1);
    if op == Op::Shl { value.shifted_left(amount) } else { value.apply(op, amount) }
}

fn carry_out<'t>(opcode: Opcode, x: &[Term<'t>]) -> Term<'t> {
    plain(opcode, &[x[0].resized(33), x[1].resized(33), x[2]]).is_negative()
}

fn scaled_sum<'t>(x: &[Term<'t>], scale: u8) -> Term<'t> {
    x[0].resized(64) * x[0].terms.constant(scale, 64) + x[1].resized(64)
}

fn is_wide(sum: Term) -> Term {
    !sum.field(32, 32).is_zero()
}

/// Bit `4a + 2b + c` of the table is the result for the bits `a`, `b` and `c`.
fn truth_table<'t>(x: &[Term<'t>]) -> Term<'t> {
    let rows = (0..8).filter(|row| x[3].at_zero() >> row & 1 == 1);
    let term = |row: u32, place: usize| if row >> (2 - place) & 1 == 1 { x[place] } else { !x[place] };
    rows.fold(x[0].like(0), |all, row| all | term(row, 0) & term(row, 1) & term(row, 2))
}

/// The second source has the field's start in its low bits, and its width from bit 16 up.
fn scalar_field<'t>(x: &[Term<'t>], down: Op) -> Term<'t> {
    let whole = x[0].like(x[0].width());
    let spare = whole - plain(UMin, &[x[1].field(16, 7).resized(x[0].width()), whole]);
    shifted(x[0], down, x[1]).apply(Op::Shl, spare).apply(down, spare)
}

/// A word cut to a half, after it is brought between two bounds. It is signed if the lower bound is negative.
fn saturated(word: Term, [least, most]: [i32; 2]) -> Term {
    let (least, most) = (word.like(least), word.like(most));
    let within =
        if least.at_zero() == 0 { plain(UMin, &[word, most]) } else { plain(SMed3, &[word, least, most]) };
    within.resized(16)
}

/// The count of zeros, or -1 if no bit is set.
fn first_bit(count: Opcode, value: Term) -> Term {
    let zeros = plain(count, &[value]).resized(32);
    value.is_zero().choose(zeros.like(-1), zeros)
}
