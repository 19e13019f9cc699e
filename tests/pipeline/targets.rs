//! Processors and features. Each expected value is what `llc-22` selects.

use bitdag::dag::{Dag, I32, Reg};
use bitdag::{Cpu, Form, Options, Reason, Stage};
use rstest::rstest;

use crate::{immediates, options, returning};

fn store_at(offset: i64, ty: &str, align: u32, attributes: &str) -> String {
    format!(
        "define void @f(ptr addrspace(5) sret(i8) %p, {ty} %v) {attributes} {{
           %q = getelementptr i8, ptr addrspace(5) %p, i32 {offset}
           store {ty} %v, ptr addrspace(5) %q, align {align}
           ret void
         }}"
    )
}

#[rstest]
#[case::mubuf_is_unsigned("gfx900", "", -4, "i32", 4, &[0])]
#[case::mubuf_moves_words("gfx1030", "", 16, "i64", 8, &[16, 20])]
#[case::element_size("gfx900", "+max-private-element-size-8", 16, "<4 x i32>", 16, &[16, 24])]
#[case::flat_scratch_on_request("gfx900", "+enable-flat-scratch", 16, "<4 x i32>", 16, &[16])]
#[case::no_flat_scratch_before_gfx9("fiji", "+enable-flat-scratch", 16, "i64", 8, &[16, 20])]
#[case::gfx9_takes_no_negative("gfx900", "+enable-flat-scratch", -4, "i32", 4, &[0])]
#[case::gfx10_has_12_bits("gfx1030", "+enable-flat-scratch", 2052, "i32", 4, &[4])]
#[case::gfx10_3_takes_any_negative("gfx1030", "+enable-flat-scratch", -5, "i8", 1, &[-5])]
#[case::gfx10_1_takes_aligned_negatives("gfx1010", "+enable-flat-scratch", -5, "i8", 1, &[-4])]
#[case::misaligned("gfx900", "", 1, "i32", 1, &[1, 2, 3, 4])]
#[case::unaligned_mode("gfx900", "+unaligned-access-mode", 1, "i32", 1, &[1])]
#[case::no_unaligned_scratch_before_gfx9("fiji", "+unaligned-access-mode", 2, "i32", 2, &[2, 4])]
fn features_decide_size_and_immediate(
    #[case] cpu: &str,
    #[case] features: &str,
    #[case] offset: i64,
    #[case] ty: &str,
    #[case] align: u32,
    #[case] expected: &[i64],
) {
    let mut by_flags = options(cpu, "opaque", 2);
    by_flags.features = features.to_owned();
    assert_eq!(immediates(&store_at(offset, ty, align, ""), &by_flags), expected);

    let attributes = format!(r#""target-cpu"="{cpu}" "target-features"="{features}""#);
    assert_eq!(
        immediates(&store_at(offset, ty, align, &attributes), &options("gfx1200", "opaque", 2)),
        expected
    );
}

#[rstest]
#[case("fiji", "", "i17")]
#[case("gfx1030", "", "i18")]
#[case("gfx1100", "+wavefrontsize64", "i17")]
#[case("gfx1200", "", "i21")]
fn the_stack_is_as_large_as_a_lanes_share(#[case] cpu: &str, #[case] features: &str, #[case] from: &str) {
    let mut options = options(cpu, "opaque", 2);
    options.features = features.to_owned();
    let dump = bitdag::dump(&returning("<33 x i32>"), &options, Stage::Built, None).unwrap().to_string();
    assert!(dump.contains(&format!("ValueType:ch:{from}")), "{dump}");
}

#[rstest]
#[case("gfx900", 64)]
#[case("gfx90a", 128)]
#[case("gfx1030", 128)]
#[case("gfx1100", 136)]
fn a_gfx_function_returns_in_the_registers_that_it_may_use(#[case] cpu: &str, #[case] registers: u32) {
    let is_demoted = |count: u32| {
        let text = returning(&format!("[{count} x i32]")).replace("define", "define amdgpu_gfx");
        bitdag::fold(&text, &options(cpu, "opaque", 2)).unwrap().functions[0].demoted
    };
    assert!(!is_demoted(registers) && is_demoted(registers + 1));
}

#[test]
fn an_unknown_cpu_suggests_the_nearest() {
    assert!("gfx90A".parse::<Cpu>().unwrap_err().message().contains("'gfx90a'?"));
    let error =
        bitdag::fold(&store_at(0, "i8", 1, r#""target-cpu"="tahity""#), &Options::default()).unwrap_err();
    assert!(error.message().contains("'tahiti'?") && error.line() == Some(1), "{error}");
}

#[rstest]
#[case("fiji", 17, Form::Mubuf, 12, Reason::BaseNonNegative)]
#[case("fiji", 32, Form::Mubuf, 0, Reason::BaseMayBeNegative)]
#[case("gfx900", 32, Form::Mubuf, 12, Reason::NoRangeCheck)]
#[case("gfx1100", 32, Form::Scratch, 0, Reason::BaseMayBeNegative)]
fn an_address_built_by_hand(
    #[case] cpu: &str,
    #[case] from: u32,
    #[case] form: Form,
    #[case] imm: i64,
    #[case] reason: Reason,
) {
    let arena = bumpalo::Bump::new();
    let mut dag = Dag::new(&arena);
    let incoming = dag.copy_from_reg(dag.entry(), Reg(0), I32);
    let (base, twelve) = (dag.assert_zext(incoming, from), dag.constant(12, I32));
    let address = dag.add(base, twelve);
    let selected = bitdag::select(&dag, address, &options(cpu, "opaque", 2)).unwrap();
    assert_eq!((selected.form, selected.imm, selected.reason), (form, imm, reason));
}
