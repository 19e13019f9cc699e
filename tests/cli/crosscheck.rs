//! Against shell scripts that stand in for `llc`.

use rstest::rstest;
use tempfile::TempDir;

use crate::run::{self, FIXTURES, SAMPLE, add_script, bitdag, command, folder, piped, within};

/// A folder whose `llc` runs `script`.
pub fn mock(script: &str, files: &[(&str, &str)]) -> TempDir {
    let root = folder(files);
    add_script(&root, "llc", script);
    root
}

/// Keeps its arguments and its input beside itself, and prints what LLVM 22 did.
pub fn recorded_llc(files: &[(&str, &str)]) -> TempDir {
    let script =
        format!("printf '%s\\n' \"$@\" > \"$0.args\"; cat > \"$0.input\"; cat '{FIXTURES}/sample.mir'");
    mock(&script, files)
}

#[test]
fn the_same_answer_passes() {
    let root = recorded_llc(&[]);
    run::run(command(&["crosscheck", "sample.ll"]).env("PATH", root.path()))
        .exits(0)
        .prints("agree on 3 of 3 functions (35 of 35 accesses)");
}

#[test]
fn a_difference_fails_and_names_the_policy_that_fits() {
    within(
        &recorded_llc(&[("a.ll", SAMPLE)]),
        &["crosscheck", "a.ll", "--llc=./llc", "--no-passes", "--sret=live-out"],
    )
    .exits(1)
    .prints("a.ll @demoted\n  only llc:   store 4 bytes, private, return, mubuf offset:0\n")
    .prints("  only model: line 5: store 4 bytes, private, return, mubuf offset:4 (base-non-negative)\n")
    .prints("agree on 2 of 3 functions (3 of 35 accesses)")
    .prints("they agree on all with --sret opaque");
}

#[rstest]
#[case::alike("opaque", "left out: 33 accesses, of which none differs")]
#[case::different("live-out", "left out: 33 accesses, of which 32 differ")]
fn what_is_left_out_is_counted_and_compared(#[case] sret: &str, #[case] line: &str) {
    let arguments = ["crosscheck", "a.ll", "--llc", "./llc", "--origin", "ir", "--sret", sret];
    within(&recorded_llc(&[("a.ll", SAMPLE)]), &arguments).exits(0).prints(line);
}

#[rstest]
fn a_file_name_is_one_plain_argument(#[values("a b; $(exit) 'c'.ll", "-o.ll", "@a.ll")] name: &str) {
    let root = recorded_llc(&[(name, SAMPLE)]);
    within(&root, &["crosscheck", "--llc", "./llc", "-O1", "--", name]).exits(0);
    let arguments = std::fs::read_to_string(root.path().join("llc.args")).unwrap();
    assert!(arguments.starts_with("-mcpu=generic\n-O1\n-mtriple=amdgcn\n"), "{arguments}");
    assert_eq!(arguments.lines().last().unwrap(), format!("./{name}"));
}

#[test]
fn standard_input_reaches_llc_decoded() {
    let root = recorded_llc(&[]);
    let llc = root.path().join("llc");
    piped(format!("\u{FEFF}{SAMPLE}"), &["crosscheck", "-", "--llc", llc.to_str().unwrap()]).exits(0);
    assert_eq!(std::fs::read_to_string(root.path().join("llc.input")).unwrap(), SAMPLE);
}

#[rstest]
#[case::refusing("echo 'bad CPU' >&2; exit 1", "failed (exit status: 1)\n  bad CPU")]
#[case::too_old("echo LLVM version 14.0.6; [ $1 = --version ]", "is of LLVM 14, which cannot read `ptr`")]
#[case::crashing("kill -KILL $$", "crashed (signal: 9")]
#[case::hanging("exec sleep 60", "timed out after 1 s")]
#[case::silent("true", "printed no usable MIR")]
#[case::babbling("echo hello there", "printed no usable MIR")]
fn a_broken_llc_gets_a_clear_message(#[case] script: &str, #[case] message: &str) {
    within(&mock(script, &[("a.ll", SAMPLE)]), &["crosscheck", "a.ll", "--llc", "./llc", "--timeout", "1"])
        .refuses(message);
}

#[test]
fn a_missing_llc_gets_a_clear_message() {
    bitdag(&["crosscheck", "sample.ll", "--llc", "./absent"]).refuses("cannot run './absent'");
    let empty = folder(&[]);
    run::run(command(&["crosscheck", "sample.ll"]).env("PATH", empty.path())).refuses("no llc on the PATH");
}
