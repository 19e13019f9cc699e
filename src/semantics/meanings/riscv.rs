//! RISC-V's nodes and intrinsics, without those of scalable vectors.

use super::Behaviour::{Address, CompareAndBranch};
use super::Meaning::{Special, Value};
use super::flags::Sign::{Signed, Unsigned};
use super::shapes::*;
use super::{Builder, Relocation, Results, Row, Temporary, generic};
use crate::dag::Opcode::{self, *};
use crate::dag::Predicate::{self, Eq, Ne};
use crate::dag::{I8, I32, Type};
use crate::targets::Architecture;
use crate::targets::Booleans::{One, Undefined};

/// A vector's booleans are 0 or 1 only with the V extension, which a dump does not show.
pub(super) const ARCHITECTURE: Architecture =
    Architecture { zero_registers: &["$x0"], ..Architecture::new("RISCV", &["riscv"], [One, Undefined]) };

pub(super) const ROWS: &[Row] = &[
    ("::SELECT_CC", Value(generic::select_cc)),
    ("::BR_CC", Special(CompareAndBranch)),
    ("::CZERO_EQZ", Value(|b| zero_if(b, Eq))),
    ("::CZERO_NEZ", Value(|b| zero_if(b, Ne))),
    ("::ADD_LO", Special(Address(Relocation { flag: "TF=3", high: Some(("::HI", "TF=4")) }))),
    ("ADDI", Special(Address(Relocation { flag: "TF=3", high: Some(("LUI", "TF=4")) }))),
    ("::LLA PseudoLLA", Special(Address(Relocation::WHOLE))),
    ("::SLLW", Value(|b| shift_word(b, Shl))),
    ("::SRLW", Value(|b| shift_word(b, Srl))),
    ("::SRAW", Value(|b| shift_word(b, Sra))),
    ("::ROLW", Value(|b| shift_word(b, Rotl))),
    ("::RORW", Value(|b| shift_word(b, Rotr))),
    ("::DIVW", Value(|b| on_words::<2>(b, |x| b.apply(SDiv, &x)))),
    ("::DIVUW", Value(|b| on_words::<2>(b, |x| b.apply(UDiv, &x)))),
    ("::REMUW", Value(|b| on_words::<2>(b, |x| b.apply(URem, &x)))),
    ("::CLZW", Value(|b| on_words::<1>(b, |x| b.apply(Ctlz, &x)))),
    ("::CTZW", Value(|b| on_words::<1>(b, |x| b.apply(Cttz, &x)))),
    ("::ABSW ::NEGW_MAX", Value(|b| on_words::<1>(b, |x| b.apply(Abs, &x)))),
    ("::MULHSU", Value(high_product_of_mixed_signs)),
    ("::SHL_ADD", Value(|b| b.operands().map(|[x, by, y]| vec![b.apply(Add, &[b.apply(Shl, &[x, by]), y])]))),
    ("::BREV8 llvm.riscv.brev8", Value(|b| on_bytes(b, |bytes| b.apply(BitReverse, &[bytes])))),
    (
        "::ORC_B llvm.riscv.orc.b",
        Value(|b| on_bytes(b, |it| widened(b, b.compare_with_zero(it, Ne), 8, Signed))),
    ),
    ("::FMV_H_X ::FMV_W_X_RV64", Value(low_part)),
    ("::FMV_X_ANYEXTH ::FMV_X_ANYEXTW_RV64", Value(|b| bits_of_float(b, AnyExtend))),
    ("::FMV_X_SIGNEXTH", Value(|b| bits_of_float(b, SignExtend))),
    ("::BuildPairF64", Value(|b| Some(vec![b.join(b.results::<1>()?[0], &b.operands::<2>()?)]))),
    ("::SplitF64", Value(|b| b.operands().map(|[x]| vec![b.slice(x, 0, I32), b.slice(x, 32, I32)]))),
    ("::FLI", Value(listed_float)),
];

fn zero_if(b: &Builder, predicate: Predicate) -> Results {
    let [value, condition] = b.operands()?;
    Some(vec![b.select(b.compare_with_zero(condition, predicate), b.constant(0, value.ty), value)])
}

/// A function of the operands' low words, whose result is sign-extended.
fn on_words<const N: usize>(b: &Builder, of: impl Fn([Temporary; N]) -> Temporary) -> Results {
    let [ty] = b.results()?;
    Some(vec![b.resize(of(b.operands()?.map(|it| b.slice(it, 0, I32))), ty, SignExtend)])
}

fn shift_word(b: &Builder, opcode: Opcode) -> Results {
    on_words(b, |[value, amount]| b.apply(opcode, &[value, b.with(And, amount, 31)]))
}

fn high_product_of_mixed_signs(b: &Builder) -> Results {
    let [x, y] = b.operands()?;
    let bits = x.ty.bits();
    let product = b.apply(Mul, &[widened(b, x, 2 * bits, Signed), widened(b, y, 2 * bits, Unsigned)]);
    Some(vec![b.slice(product, bits.into(), x.ty)])
}

fn on_bytes(b: &Builder, of: impl Fn(Temporary) -> Temporary) -> Results {
    bitwise(b, |[value]| of(b.cast(value, I8.vector(value.ty.bytes()))))
}

fn bits_of_float(b: &Builder, extension: Opcode) -> Results {
    let ([float], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.resize(b.cast(float, Type::int(float.ty.bits())), ty, extension)])
}

/// One of the 32 constants of the Zfa extension, as a float of 32 or 64 bits.
fn listed_float(b: &Builder) -> Results {
    let ([index], [ty]) = (b.operands()?, b.results().filter(|[ty]| [32, 64].contains(&ty.bits()))?);
    let (index, is_single) = (b.number(index)? as usize, ty.bits() == 32);
    let power = |exponent: i32| 2_f64.powi(exponent);
    let value = match index {
        0 => -1.0,
        1 => power(if is_single { -126 } else { -1022 }),
        2..=7 => power([-16, -15, -8, -7, -4, -3][index - 2]),
        8..=22 => power(index as i32 / 4 - 4) * (1.0 + (index % 4) as f64 / 4.0),
        23..=29 => power([2, 3, 4, 7, 8, 15, 16][index - 23]),
        30 => f64::INFINITY,
        // The canonical NaN has the highest bit of its fraction set, and no other.
        31 => return Some(vec![b.constant(if is_single { 0x7fc << 20 } else { 0x7ff8 << 48 }, ty)]),
        _ => return None,
    };
    Some(vec![
        b.constant(if is_single { (value as f32).to_bits().into() } else { value.to_bits() as i64 }, ty),
    ])
}
