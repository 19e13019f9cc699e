use rstest::rstest;
use serde_json::json;

use crate::run::bitdag;

#[test]
fn text_lists_each_access() {
    bitdag(&["fold", "sample.ll"])
        .exits(0)
        .prints("sample.ll @demoted: 32 of 33 folded, demoted return\n")
        .prints("  line 5: store 4 bytes, private, return, mubuf offset:128 (base-non-negative)\n")
        .prints("  line 16: load 4 bytes, private, ir, mubuf offset:0 (base-may-be-negative)\n")
        .prints("total: 33 of 35 folded in 4 functions\n");
}

#[test]
fn one_function_can_be_chosen() {
    bitdag(&["fold", "sample.ll", "--function", "explicit"]).exits(0).prints("1 of 1 folded in 1 function\n");
    bitdag(&["fold", "sample.ll", "--function", "explicet"]).refuses("the nearest is @explicit");
}

#[test]
fn json_has_every_function() {
    let report = bitdag(&["fold", "sample.ll", "--space=private", "--format=json"]).exits(0).json();
    let access = json!({"kind": "store", "origin": "ir", "space": "private", "bytes": 4, "form": "mubuf", "imm": 12,
        "reason": "base-non-negative", "line": 10});
    let function = json!({"file": "sample.ll", "name": "explicit", "cpu": "generic", "spaces": ["private"],
        "demoted": false, "notes": [], "accesses": [access]});
    assert_eq!(report["functions"][1], function);
    assert_eq!(report["functions"][3]["accesses"], json!([]));
}

#[rstest]
#[case(&[])]
#[case(&["-mcpu=gfx1100"])]
fn json_is_the_serde_form_of_the_library_s_report(#[case] flags: &[&str]) {
    let mut options = bitdag::Options::default();
    if !flags.is_empty() {
        options.cpu = "gfx1100".parse().unwrap();
    }
    let report = bitdag::fold(crate::run::SAMPLE, &options).unwrap().in_file("sample.ll");
    let printed = bitdag(&[&["fold", "sample.ll", "--format", "json"], flags].concat()).json();
    assert_eq!(printed, serde_json::to_value(report).unwrap());
}

#[rstest]
#[case(&["--sret", "opaque"], "1 of 35")]
#[case(&["--sret=opaque", "-mcpu=gfx900"], "34 of 35")]
#[case(&["--sret=opaque", "-mcpu", "gfx900"], "34 of 35")]
#[case(&["--mcpu", "gfx900", "--mcpu", "fiji"], "33 of 35")]
#[case(&["-O0"], "1 of 35")]
#[case(&["-O0", "--sret", "target-hook"], "33 of 35")]
#[case(&["--sret-fact", "sext:20"], "0 of 35")]
#[case(&["--no-sign-check"], "34 of 35")]
#[case(&["--max-depth", "0"], "0 of 35")]
#[case(&["-mtriple=amdgcn-amd-amdhsa", "-mattr=-cumode", "--precision", "best"], "33 of 35")]
fn flags_are_spelled_as_in_llc(#[case] flags: &[&str], #[case] total: &str) {
    bitdag(&[&["fold", "sample.ll"], flags].concat()).exits(0).prints(&format!("total: {total} folded"));
}

#[rstest]
#[case("-mcpu=gfx9000", "gfx900")]
#[case("-O4", "0..=3")]
#[case("--sret=hook", "opaque, live-out or target-hook")]
#[case("--precision=high", "llvm or best")]
#[case("--max-depth=65", "0..=64")]
#[case("-mtriple=x86_64", "x86_64")]
fn a_bad_flag_is_refused(#[case] flag: &str, #[case] message: &str) {
    bitdag(&["fold", "sample.ll", flag]).refuses(message);
}

#[test]
fn a_feature_that_the_model_ignores_gets_a_warning() {
    bitdag(&["fold", "sample.ll", "-mattr=+enable-flat-scrach"]).exits(0).complains("'enable-flat-scratch'");
}
