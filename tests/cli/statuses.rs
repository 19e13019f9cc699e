//! Status 0 means that all that was asked was checked.

use rstest::rstest;

use crate::crosscheck::recorded_llc;
use crate::prove::with_solver;
use crate::run::{SAMPLE, folder, piped, within};

const SKIPPED: &str = "define void @odd(ptr %list) { %v = va_arg ptr %list, i32\nret void }";
const FINE_LOG: &str = include_str!("../data/logs/fine.log");
const TEST: &str = include_str!("../../docs/examples/new/returns.ll");

#[rstest]
#[case::whole(SAMPLE, 0, "no fault found")]
#[case::empty("", 3, "nothing was checked")]
#[case::only_declarations("declare void @f()", 3, "nothing was checked")]
#[case::one_function_skipped(&format!("{SAMPLE}{SKIPPED}"), 3, "but not all was")]
#[case::always_undefined(
    "define i8 @f(i8 %x) { br i1 poison, label %a, label %a\na:\nret i8 %x }",
    3,
    "nothing was"
)]
#[case::whole_log(FINE_LOG, 0, "no fault found")]
#[case::unknown_node(&FINE_LOG.replacen(" = add ", " = novel ", 1), 3, "but not all was")]
fn of_verify(#[case] text: &str, #[case] code: i32, #[case] last_line: &str) {
    let run = piped(text, &["verify", "-"]).exits(code);
    assert!(run.out.lines().last().unwrap().contains(last_line), "{}", run.out);
}

#[rstest]
#[case::gives_up("echo unknown", 3)]
#[case::out_of_memory("kill -KILL $$", 3)]
#[case::fails("false", 2)]
#[case::says_nothing("true", 2)]
#[case::crashes("kill -SEGV $$", 2)]
fn of_prove(#[case] solver: &str, #[case] code: i32, #[values("text", "html")] format: &str) {
    within(&with_solver(solver), &["prove", "a.ll", "--solver=./solver", "--format", format]).exits(code);
}

#[test]
fn of_prove_with_nothing_to_prove() {
    let root = with_solver("echo unknown");
    std::fs::write(root.path().join("a.ll"), "define void @f() { ret void }").unwrap();
    within(&root, &["prove", "a.ll", "--solver=./solver"]).exits(3).prints("nothing was checked");
}

#[rstest]
#[case::whole(SAMPLE, 0)]
#[case::empty("", 3)]
#[case::one_line_skipped(
    &format!("; RUN: llc -mtriple=amdgcn < %s\n; RUN: llc -mtriple=amdgcn -global-isel < %s\n{SAMPLE}"), 3
)]
fn of_crosscheck(#[case] text: &str, #[case] code: i32) {
    within(&recorded_llc(&[("a.ll", text)]), &["crosscheck", "a.ll", "--llc=./llc", "--no-passes"])
        .exits(code);
}

#[rstest]
#[case::the_same(TEST, TEST, 0)]
#[case::fold_lost_in_the_checks(TEST, &TEST.replace(" offset:132", ""), 1)]
#[case::offset_made_a_pattern(&TEST.replace("132", "{{.*}}"), &TEST.replace("132", "{{.*}}"), 3)]
#[case::label_lost(TEST, &TEST.replace("-LABEL", ""), 3)]
#[case::function_added(SAMPLE, &format!("{SAMPLE}define void @new() {{ ret void }}"), 0)]
#[case::function_renamed(SAMPLE, &SAMPLE.replace("@explicit", "@renamed"), 3)]
#[case::function_skipped(SAMPLE, &format!("{SAMPLE}{SKIPPED}"), 3)]
#[case::no_access("define void @f() { ret void }", "define void @f() { ret void }", 3)]
fn of_diff(#[case] before: &str, #[case] after: &str, #[case] code: i32) {
    let root = folder(&[("old/a.ll", before), ("new/a.ll", after)]);
    within(&root, &["diff", "old/a.ll", "new/a.ll"]).exits(code);
    within(&root, &["diff", "old", "new"]).exits(code);
}
