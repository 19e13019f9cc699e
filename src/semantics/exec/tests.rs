//! Single nodes against Rust's own arithmetic.

use bumpalo::Bump;
use rstest::rstest;

use super::{Domain, Machine, evaluate};
use crate::dag::Opcode::{self, *};
use crate::dag::{Attr, Dag, Flags, I8, I32, Range, Reg, Type, Value};

fn graph<'a>(arena: &'a Bump, opcode: Opcode, flags: Flags, ty: Type, arity: u32) -> (Dag<'a>, Value) {
    let mut dag = Dag::new(arena);
    let operands: Vec<_> = (0..arity).map(|reg| dag.copy_from_reg(dag.entry(), Reg(reg), ty)).collect();
    let value = dag.make(opcode, &[ty], &operands, Attr::None, flags);
    (dag, value)
}

fn run(opcode: Opcode, ty: Type, operands: &[u64]) -> (Machine<'static>, Value) {
    let arena = Bump::new();
    let (dag, value) = graph(&arena, opcode, Flags::empty(), ty, operands.len() as u32);
    (evaluate(&dag, operands, 0), value)
}

fn signed(result: Option<i8>) -> Option<u8> {
    result.map(|result| result as u8)
}

#[rstest]
#[case(Add, Flags::empty(), |a: u8, b| Some(a.wrapping_add(b)))]
#[case(Add, Flags::NUW, u8::checked_add)]
#[case(Add, Flags::NSW, |a, b| signed((a as i8).checked_add(b as i8)))]
#[case(Sub, Flags::NUW, u8::checked_sub)]
#[case(Sub, Flags::NSW, |a, b| signed((a as i8).checked_sub(b as i8)))]
#[case(Mul, Flags::NUW, u8::checked_mul)]
#[case(Mul, Flags::NSW, |a, b| signed((a as i8).checked_mul(b as i8)))]
#[case(MulHS, Flags::empty(), |a, b| Some(((i16::from(a as i8) * i16::from(b as i8)) >> 8) as u8))]
#[case(UDiv, Flags::EXACT, |a: u8, b| a.checked_div(b).filter(|_| a.is_multiple_of(b)))]
#[case(SDiv, Flags::empty(), |a, b| (b != 0).then(|| (a as i8).wrapping_div(b as i8) as u8))]
#[case(SRem, Flags::empty(), |a, b| (b != 0).then(|| (a as i8).wrapping_rem(b as i8) as u8))]
#[case(Or, Flags::DISJOINT, |a, b| (a & b == 0).then_some(a | b))]
#[case(Shl, Flags::NUW, |a: u8, b: u8| a.checked_shl(b.into()).filter(|shifted| shifted >> b == a))]
#[case(Shl, Flags::NSW, |a: u8, b: u8| a.checked_shl(b.into()).filter(|&it| it as i8 >> b == a as i8))]
#[case(Srl, Flags::EXACT, |a: u8, b: u8| a.checked_shr(b.into()).filter(|shifted| shifted << b == a))]
#[case(Sra, Flags::empty(), |a, b: u8| signed((a as i8).checked_shr(b.into())))]
#[case(Rotr, Flags::empty(), |a: u8, b: u8| Some(a.rotate_right(b.into())))]
#[case(SMax, Flags::empty(), |a, b| Some((a as i8).max(b as i8) as u8))]
#[case(AbdS, Flags::empty(), |a, b| Some((a as i8).abs_diff(b as i8)))]
#[case(UAddSat, Flags::empty(), |a: u8, b| Some(a.saturating_add(b)))]
#[case(SSubSat, Flags::empty(), |a, b| Some((a as i8).saturating_sub(b as i8) as u8))]
fn gives_the_value_or_poison(
    #[case] opcode: Opcode,
    #[case] flags: Flags,
    #[case] expected: fn(u8, u8) -> Option<u8>,
) {
    let arena = Bump::new();
    let (dag, value) = graph(&arena, opcode, flags, I8, 2);
    let bytes = || (0..10).chain([15, 16, 63, 64, 100, 126, 127, 128, 129, 192, 248, 254, 255]);
    for (a, b) in bytes().flat_map(|a| bytes().map(move |b| (a, b))) {
        let found = evaluate(&dag, &[a.into(), b.into()], 0).word(value);
        assert_eq!(found, expected(a, b).map(u64::from), "on {a} and {b}");
    }
}

#[rstest]
#[case(BfeU32, &[0xabcd_ef12, 8, 12], 0xdef)]
#[case(BfeI32, &[0xabcd_ef12, 8, 12], 0xffff_fdef)]
#[case(BfeU32, &[0xabcd_ef12, 24, 16], 0xab)]
#[case(MulU24, &[0xff00_0002, 0x80_0000], 0x100_0000)]
#[case(MulI24, &[0xff_ffff, 3], 0xffff_fffd)]
#[case(MulHiU24, &[0xff_ffff, 0xff_ffff], 0xffff)]
#[case(Perm, &[0x1122_3344, 0x5566_8788, 0x070c_0800], 0x1100_ff88)]
#[case(SMed3, &[0xffff_ffff, 7, 3], 3)]
#[case(UMed3, &[0xffff_ffff, 7, 3], 7)]
#[case(Fshr, &[0x12, 0x3400_0000, 40], 0x1234_0000)]
fn computes_words(#[case] opcode: Opcode, #[case] operands: &[u64], #[case] expected: u64) {
    let (machine, value) = run(opcode, I32, operands);
    assert_eq!(machine.word(value), Some(expected));
}

#[rstest]
#[case(UDiv, [1, 0], true)]
#[case(SRem, [128, 255], true)]
#[case(UDiv, [128, 255], false)]
#[case(Shl, [1, 200], false)]
fn only_a_bad_division_is_undefined(
    #[case] opcode: Opcode,
    #[case] operands: [u64; 2],
    #[case] expected: bool,
) {
    assert_eq!(run(opcode, I8, &operands).0.is_undefined(), expected);
}

#[test]
fn an_input_is_fitted_into_a_wrapping_range_and_aligned() {
    let domain = Domain { guaranteed: Some(Range { start: 0xf0, end: 0x10 }), promised: None, align_log2: 2 };
    for value in 0..256 {
        let fitted = domain.fit(value, 8) as i8;
        assert!((-16..16).contains(&fitted) && fitted % 4 == 0, "{value} became {fitted}");
    }
    assert_eq!(domain.fit(0xfc, 8), 0xfc);
}
