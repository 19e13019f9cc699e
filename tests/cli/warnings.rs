//! No assumption is silent, and none is said twice.

use rstest::rstest;

use crate::run::{SAMPLE, bitdag, folder, piped, within};

const FOR_GFX900: &str = "define void @f() \"target-cpu\"=\"gfx900\" { ret void }";
const ARRAY: &str = "define void @f() {\n%a = alloca i32, addrspace(5)\nret void\n}";

#[rstest]
fn an_assumed_cpu_is_said_once(#[values("fold", "compare", "explain", "verify")] name: &str) {
    let run = within(&folder(&[("a.ll", SAMPLE), ("b.ll", SAMPLE)]), &[name, "."]).exits(0);
    assert_eq!(run.err.matches("fiji is assumed").count(), 1);
}

#[rstest]
#[case::flag(SAMPLE, "-mcpu=fiji")]
#[case::triple(SAMPLE, "-mtriple=amdgpu9.42-amd-amdhsa")]
#[case::attribute(FOR_GFX900, "-O2")]
#[case::flag_and_attribute_agree(FOR_GFX900, "-mcpu=gfx900")]
#[case::ordinary_features(FOR_GFX900, "-mattr=-xnack,+real-true16,+dot7-insts,-flat-for-global,+cumode")]
#[case::array_in_a_comment(&format!("; %a = alloca i32\n{FOR_GFX900}"), "-O2")]
#[case::after_the_passes(&ARRAY.replace("ret void", "br label %b, !amdgpu.uniform !{}\nb:\nret void"), "-mcpu=fiji")]
fn nothing_is_said_if_nothing_is_assumed(#[case] text: &str, #[case] flag: &str) {
    assert_eq!(piped(text, &["fold", "-", "--space=private", flag]).exits(0).err, "");
}

#[rstest]
#[case::attribute_wins(
    FOR_GFX900,
    "--before=-mcpu=fiji",
    "\"target-cpu\"=\"gfx900\" in the input overrides -mcpu=fiji"
)]
#[case::one_function_lacks_it(&format!("{FOR_GFX900}\ndefine void @g() {{ ret void }}"), "-O2", "fiji is assumed")]
#[case::other_spaces(
    "define void @f(ptr addrspace(3) %p) { store i8 0, ptr addrspace(3) %p\nret void }",
    "-O2",
    "--space all adds them"
)]
#[case::flat_stack(&ARRAY.replace("ret", "%p = addrspacecast ptr addrspace(5) %a to ptr\nstore i8 0, ptr %p\nret"), "-O0", "--space flat")]
#[case::raw(ARRAY, "-mcpu=fiji", "--passes runs them first")]
#[case::feature_that_matters(
    FOR_GFX900,
    "-mattr=+xnack,+globally-addressable-scratch",
    "ignores the feature 'globally"
)]
fn an_assumption_is_named(#[case] text: &str, #[case] flag: &str, #[case] warning: &str) {
    piped(text, &["compare", "-", flag]).exits(0).complains(warning);
}

#[test]
fn help_leaves_out_the_flags_that_a_command_only_accepts() {
    assert!(!bitdag(&["facts", "--help"]).prints("--precision").out.contains("--sret"));
    bitdag(&["facts", "dump-1.json", "--sret", "opaque", "-O0", "--no-sign-check"]).exits(0);
}
