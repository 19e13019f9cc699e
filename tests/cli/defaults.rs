//! What is answered for with no flags, against shell scripts that stand in for the installed `llc`.

use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::run::{self, FIXTURES, Run, SAMPLE, add_script, bitdag, command, folder, piped};

const RUNS_LLC: &str = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s";
const STARTS_LATE: &str = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -start-before=amdgpu-isel < %s";
const FROM_CLANG: &str = "!llvm.ident = !{}";
const AFTER_PASSES: &str = "define void @marked() { br label %b, !amdgpu.uniform !{}\nb:\nret void }";

/// An `llc` that notes each call in `calls`, and whose passes leave `sample.ll` as it is.
fn install(root: &TempDir, name: &str, banner: &str) {
    let script = format!(
        "echo {name} \"$@\" >> calls\n[ \"$1\" = --version ] && echo '{banner}' && exit\n\
         sed '/^\\.\\.\\./q' '{FIXTURES}/sample.mir'"
    );
    add_script(root, name, &script);
}

fn with_llc(version: u32, extra: &str) -> TempDir {
    let root = folder(&[("a.ll", &format!("{extra}\n{SAMPLE}")), ("calls", "")]);
    install(&root, "llc", &format!("LLVM version {version}.1.0"));
    root
}

fn run_in(root: &TempDir, args: &[&str]) -> Run {
    run::run(command(args).current_dir(root).env("PATH", root.path()))
}

fn fold(root: &TempDir, flags: &[&str]) -> Value {
    run_in(root, &[&["fold", "a.ll", "--format=json"], flags].concat()).exits(0).json()
}

fn calls(root: &TempDir) -> String {
    std::fs::read_to_string(root.path().join("calls")).unwrap()
}

#[rstest]
#[case::no_return_is_demoted("<32 x i32>", "", &["--changed"], false)]
#[case::one_is("<33 x i32>", "", &["--changed"], true)]
#[case::few_registers_demote_it("<32 x i32>", "\"amdgpu-num-vgpr\"=\"24\"", &["--changed"], true)]
#[case::all_are_listed("<32 x i32>", "", &[], true)]
#[case::more_than_the_policy_differs("<32 x i32>", "", &["--changed", "--after=--precision=best"], true)]
fn compare_starts_no_llc_for_a_test_that_cannot_change(
    #[case] ty: &str,
    #[case] attribute: &str,
    #[case] flags: &[&str],
    #[case] is_compiled: bool,
) {
    let root = with_llc(22, "");
    let test = format!("{RUNS_LLC}\ndefine {ty} @f() {attribute} {{ ret {ty} zeroinitializer }}");
    std::fs::write(root.path().join("a.ll"), test).unwrap();
    let report = run_in(&root, &[&["compare", "a.ll", "--format=json"], flags].concat()).exits(0).json();
    assert_eq!(calls(&root).contains("-stop-before"), is_compiled);
    assert_eq!(report["cannot_change"], if is_compiled { Value::Null } else { json!(["a.ll"]) });
}

#[rstest]
#[case(19, &[], 22, "opaque")]
#[case(22, &[], 22, "opaque")]
#[case(23, &[], 24, "target-hook")]
#[case(26, &[], 24, "target-hook")]
#[case(22, &["--llvm=24"], 24, "target-hook")]
#[case(24, &["--llvm=22"], 22, "opaque")]
#[case(24, &["--sret=live-out"], 24, "live-out")]
fn the_selector_is_the_nearest_to_the_installed_llc(
    #[case] installed: u32,
    #[case] flags: &[&str],
    #[case] llvm: u32,
    #[case] sret: &str,
) {
    let settings = &fold(&with_llc(installed, ""), flags)["settings"];
    let said = json!([settings["llvm"], settings["sret"], settings["passes"], settings["llc"]]);
    assert_eq!(said, json!([llvm, sret, true, installed]));
}

#[rstest]
#[case::too_old("LLVM version 14.0.6", "is of LLVM 14")]
#[case::other_targets("LLVM version 22.1.0 Registered Targets: x86-64", "has no AMDGPU target")]
fn an_llc_that_will_not_do_counts_as_none(#[case] banner: &str, #[case] why: &str) {
    let root = with_llc(22, "");
    install(&root, "llc", banner);
    assert_eq!(fold(&root, &[])["settings"]["sret"], "live-out");
    run_in(&root, &["fold", "a.ll", "--passes"]).refuses(why);
    install(&root, "llc-24", "LLVM version 24.0.0");
    assert_eq!(fold(&root, &[])["settings"]["llc"], 24);
}

#[rstest]
#[case::plain("", &[], true)]
#[case::compiled(FROM_CLANG, &[], true)]
#[case::lit(RUNS_LLC, &[], true)]
#[case::refused("", &["--no-passes"], false)]
#[case::been_through_them(AFTER_PASSES, &[], false)]
#[case::asked_again(AFTER_PASSES, &["--passes"], true)]
#[case::mark_in_a_comment("; !amdgpu.uniform", &[], true)]
#[case::mark_written_in_a_test(&format!("{RUNS_LLC}\n{AFTER_PASSES}"), &["-mcpu=fiji"], true)]
#[case::starts_late(STARTS_LATE, &[], false)]
#[case::starts_late_on_another_cpu(STARTS_LATE, &["-mcpu=fiji"], false)]
#[case::starts_late_whatever_is_asked(STARTS_LATE, &["--passes"], false)]
fn the_passes_run_unless_the_ir_is_past_them(#[case] extra: &str, #[case] flags: &[&str], #[case] ran: bool) {
    let root = with_llc(22, extra);
    assert_eq!(fold(&root, flags)["settings"]["passes"], ran);
    assert_eq!(calls(&root).contains("-stop-before=amdgpu-isel"), ran);
}

#[test]
fn each_run_line_says_whether_its_passes_ran() {
    let root = with_llc(22, &format!("{RUNS_LLC}\n{STARTS_LATE}"));
    let report = fold(&root, &["--function=explicit"]);
    assert_eq!(
        [&report["functions"][0]["passes"], &report["functions"][1]["passes"]],
        [&json!(true), &Value::Null]
    );
    run_in(&root, &["fold", "a.ll"]).prints("after the IR passes of llc 22 where the input needs them\n");
}

#[test]
fn no_program_is_started_if_the_flags_say_all() {
    let root = with_llc(22, RUNS_LLC);
    fold(&root, &["--no-passes", "--llvm=22"]);
    assert_eq!(calls(&root), "");
}

#[rstest]
fn with_no_llc_ir_for_the_whole_of_llc_is_refused(
    #[values(RUNS_LLC, FROM_CLANG, "source_filename = \"a.cl\"")] extra: &str,
    #[values("fold", "compare", "explain", "survey", "verify", "dump")] name: &str,
) {
    let text = format!("{extra}\n{SAMPLE}");
    piped(&text, &[name, "-"]).complains("install LLVM").refuses("--no-passes");
    piped(&text, &[name, "-", "--no-passes"]).exits(0);
}

#[test]
fn a_test_for_another_target_is_skipped_with_no_llc() {
    piped("; RUN: llc -mtriple=x86_64 < %s", &["fold", "-"]).exits(0).prints("it is for x86_64");
}

#[rstest]
#[case(&[], Some(1), "gfx900")]
#[case(&["--no-run-lines"], None, "generic")]
#[case(&["--no-run-lines", "-mtriple=amdgcn-amd-amdhsa"], None, "generic-hsa")]
#[case(&["-mcpu=fiji"], None, "fiji")]
#[case(&["-mcpu=fiji", "--run-lines"], Some(1), "fiji")]
fn run_lines_are_read_unless_a_cpu_is_given(
    #[case] flags: &[&str],
    #[case] line: Option<u32>,
    #[case] cpu: &str,
) {
    let args = [&["fold", "-", "--format=json"], flags].concat();
    let function = &piped(format!("{STARTS_LATE}\n{SAMPLE}"), &args).exits(0).json()["functions"][0];
    assert_eq!(json!([function["run"], function["cpu"]]), json!([line, cpu]));
}

#[rstest]
fn every_report_begins_with_what_it_answered_for(
    #[values("fold", "explain", "survey", "verify", "dump")] name: &str,
) {
    let heading = "answered for LLVM 24, sret target-hook, fiji, space private, no IR passes run";
    let args = [name, "sample.ll", "--llvm=24", "-mcpu=fiji", "--space=private"];
    assert_eq!(bitdag(&args).exits(0).out.trim_start_matches("; ").lines().next(), Some(heading));
    let settings = json!({"llvm": 24, "sret": "target-hook", "passes": false, "as_written": true,
        "cpus": ["fiji"], "spaces": ["private"]});
    assert_eq!(bitdag(&[&args[..], &["--format=json"]].concat()).json()["settings"], settings);
}

#[rstest]
#[case::the_sret_fix(&[], ["opaque", "live-out"])]
#[case::another_fix(&["--sret=target-hook"], ["opaque", "target-hook"])]
#[case::an_experiment(&["--after=--with ranges"], ["opaque", "opaque"])]
#[case::only_before(&["--before=--sret live-out"], ["live-out", "opaque"])]
#[case::a_newer_llvm(&["--after=--llvm 24"], ["opaque", "target-hook"])]
#[case::a_stated_policy_stays(&["--sret=live-out", "--after=--llvm 24"], ["live-out", "live-out"])]
fn a_side_of_compare_that_is_not_given_is_the_common_flags(
    #[case] flags: &[&str],
    #[case] policies: [&str; 2],
) {
    let report = run_in(&with_llc(22, ""), &[&["compare", "a.ll", "--format=json"], flags].concat()).json();
    assert_eq!([&report["settings_before"]["sret"], &report["settings"]["sret"]], policies);
}

#[rstest]
fn the_corpus_gives_the_same_totals_with_any_llc(#[values(17, 22, 24)] version: u32) {
    let args = ["compare", concat!(env!("CARGO_MANIFEST_DIR"), "/corpus"), "--format=json"];
    let (alone, root) = (bitdag(&args).exits(0), with_llc(version, ""));
    assert_eq!((&*alone.err, &alone.json()["skipped"]), ("", &json!([])));
    assert_eq!(run_in(&root, &args).exits(0).json()["totals"], alone.json()["totals"]);
    assert_eq!(calls(&root), "llc --version\n");
}

#[rstest]
fn selected_mir_is_not_taken_for_ir(#[values("fold", "compare", "explain", "verify", "dump")] name: &str) {
    bitdag(&[name, "sample.mir"]).refuses("has been through instruction selection; `bitdag diff` reads");
}

#[rstest]
#[case::unknown_processor(
    "echo \"'gfx1170' is not a recognized processor for this target (ignoring processor)\" >&2; echo '--- |'",
    "does not know the processor 'gfx1170'"
)]
#[case::newer_ir("echo 'llc: error: <stdin>:3:9: error: expected type' >&2; exit 1", "from a newer LLVM")]
fn an_llc_that_is_too_old_for_the_input_is_named(#[case] script: &str, #[case] message: &str) {
    let root = with_llc(22, "");
    add_script(&root, "llc", script);
    run_in(&root, &["fold", "a.ll"]).complains("--llc, or give --no-passes").refuses(message);
}
