//! The IR passes and bitcode, against shell scripts that stand in for LLVM, and against the real one.

use std::time::{Duration, Instant};

use rstest::rstest;

use crate::crosscheck::{mock, recorded_llc};
use crate::run::{self, SAMPLE, add_script, command, folder, piped, within};

const BITCODE: &[u8] = b"BC\xC0\xDE\x35\x14";

#[test]
fn a_run_line_can_make_llc_do_nothing_but_compile() {
    let lines = "; RUN: touch made; llc -mtriple=amdgcn -amdgpu-sroa=0 -print-after-all @d -o made %s
        ; RUN: llc -mtriple=amdgcn -load evil.so %s
        ; RUN: llc -mtriple=amdgcn -amdgpu-sroa=/tmp/b %s";
    let root = recorded_llc(&[("a.ll", &format!("{lines}\n{SAMPLE}"))]);
    within(&root, &["fold", "a.ll", "--llc", "./llc"])
        .exits(0)
        .prints("a.ll:2: -load may")
        .prints("a.ll:3: -amdgpu-sroa=");
    let arguments = std::fs::read_to_string(root.path().join("llc.args")).unwrap().replace('\n', " ");
    assert_eq!(
        arguments,
        "-disable-verify -mcpu=generic -O2 -mtriple=amdgcn -amdgpu-sroa=0 -stop-before=amdgpu-isel -o - - "
    );
    assert!(!root.path().join("made").exists());
}

#[rstest]
#[case::real_error(
    "echo 'warning: old' >&2; echo 'error: no room' >&2; exit 1",
    "failed (exit status: 1)\n  error: no room"
)]
#[case::silent("true", "no usable MIR")]
fn a_failure_of_the_passes_is_an_error(#[case] script: &str, #[case] message: &str) {
    let root = mock(script, &[("a.ll", &format!("; RUN: llc -mtriple=amdgcn < %s\n{SAMPLE}"))]);
    within(&root, &["fold", "a.ll", "--no-run-lines", "--llc", "./llc"]).refuses(message);
    let under_run_lines = within(&root, &["fold", "a.ll", "--llc", "./llc"]);
    under_run_lines.exits(2).prints("skipped: a.ll:1: ");
}

#[cfg(target_os = "linux")]
#[test]
fn a_time_out_ends_the_children() {
    let root = mock("sleep 600 & echo $! > \"$0.child\"; wait", &[("a.ll", SAMPLE)]);
    within(&root, &["fold", "a.ll", "--passes", "--llc", "./llc", "--timeout", "1"])
        .refuses("timed out after 1 s");
    let child = std::fs::read_to_string(root.path().join("llc.child")).unwrap();
    let is_asleep = || {
        std::fs::read_to_string(format!("/proc/{}/stat", child.trim())).is_ok_and(|it| !it.contains(") Z"))
    };
    let start = Instant::now();
    while is_asleep() {
        assert!(start.elapsed() < Duration::from_secs(60), "the child lives on");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn bitcode_is_read_by_the_installed_llvm() {
    let root = folder(&[("sample.txt", SAMPLE)]);
    std::fs::write(root.path().join("a.bc"), BITCODE).unwrap();
    let fold = || run::run(command(&["fold", "."]).current_dir(&root).env("PATH", root.path()));
    fold().refuses("no llvm-dis on the PATH");
    for (name, script) in [("llvm-dis", "echo LLVM version 14.0.6"), ("llvm-dis-22", "cat sample.txt")] {
        add_script(&root, name, script);
    }
    fold().exits(0).prints("33 of 35 folded").complains("llvm-dis-22 < FILE");
}

/// The passes turn the array into registers.
const PROMOTED: &str = "define i32 @f(ptr addrspace(5) %p, i32 %i) {
  %array = alloca [4 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store i32 1, ptr addrspace(5) %at ; a comment
  %r = load i32, ptr addrspace(5) %array
  %q = getelementptr inbounds i8, ptr addrspace(5) %p, i32 8
  store volatile i32 %r,
    ptr addrspace(5) %q
  ret i32 %r
}";

#[rstest]
#[ignore = "needs llc-22; CI runs it"]
fn lines_after_the_passes_are_those_of_the_input(#[values("amdgcn", "amdgpu11.00")] triple: &str) {
    let llc = which::which("llc-22").unwrap();
    let args = ["fold", "-", "--llc", llc.to_str().unwrap(), "-mcpu=gfx1100", "--mtriple", triple];
    piped(PROMOTED, &args)
        .exits(0)
        .prints("@f: 1 of 1 folded\n  line 7: store 4 bytes, private, ir, scratch offset:8");
    let wrong = PROMOTED.replace("%p, i32 %i)", "%p, i32 novel %i)");
    assert!(!piped(wrong, &args).exits(2).complains("i32 novel %i)").err.contains("!dbg"));
}

#[test]
#[ignore = "needs llc-22; CI runs it"]
fn ir_that_llvm_finds_invalid_is_refused_with_the_cause() {
    let text = "define i32 @f(i32 %x, i1 %c) {\n%n = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)\nret i32 %n\n}";
    let llc = which::which("llc-22").unwrap();
    piped(text, &["fold", "-", "--llc", llc.to_str().unwrap()])
        .refuses("immarg operand has non-immediate parameter");
}

#[test]
#[ignore = "needs llc-22; CI runs it"]
fn an_assumption_never_passes_to_another_value() {
    // The passes remove the dead sum, so that `%2` becomes `%1`.
    let text = "define void @f(ptr addrspace(5) %p, i32 %i) {
      %1 = add i32 %i, 1
      %2 = getelementptr i8, ptr addrspace(5) %p, i32 %i
      %base = getelementptr i32, ptr addrspace(5) %2, i32 %i
      %field = getelementptr i8, ptr addrspace(5) %base, i32 4
      store i32 1, ptr addrspace(5) %field
      ret void
    }";
    let llc = which::which("llc-22").unwrap();
    let fold = |fact| piped(text, &["fold", "-", "--llc", llc.to_str().unwrap(), "--assume", fact]).exits(0);
    fold("%1=0..8").prints("skipped: <stdin> @f: llc's passes rename or remove %1");
    fold("%2=0..8").prints("rename or remove %2");
    fold("%base=0..8").prints("total: 1 of 1 folded");
}
