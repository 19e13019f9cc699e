//! The edits that `explain` offers, what `--measure` makes of them, and `reduce`.

use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};

use crate::run::{FIXTURES, Run, add_script, folder, piped, run, within};

/// Two loads whose indices may wrap.
const NEIGHBOURS: &str = "target triple = \"amdgcn-amd-amdhsa\"
define amdgpu_kernel void @k(ptr addrspace(1) %in) \"target-cpu\"=\"gfx942\" {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = add i32 %group, %lane
  %next = add i32 %i, 16
  %wide = zext i32 %next to i64
  %at = getelementptr float, ptr addrspace(1) %in, i64 %wide
  store float 1.0, ptr addrspace(1) %at
  ret void
}";

/// The command, which finds the installed LLVM.
fn with_llvm(folder: &tempfile::TempDir, args: &[&str]) -> Run {
    run(Command::new(env!("CARGO_BIN_EXE_bitdag")).args(args).current_dir(folder))
}

#[test]
fn an_edit_says_what_must_be_true() {
    let explained = piped(NEIGHBOURS, &["explain", "-"]).exits(0);
    explained.prints("cost  1 instruction to add a constant to a narrow index (offset-may-wrap)").prints(
        "like  %in[(size_t)INDEX + 16]  in place of  %in[INDEX + 16]\n    if    the narrow sums never wrap",
    );
    crate::schemas::check("explain", &piped(NEIGHBOURS, &["explain", "-", "--format=json"]).json()).unwrap();
    piped(NEIGHBOURS, &["explain", "-", "--measure"]).refuses("there is no llc");
}

/// This llc gives the function one instruction more for each line of `grep`.
#[cfg(unix)]
#[rstest]
#[case::gains("-L 'zext i32 %bitdag'", &["narrow-offset"], &["widen-index"])]
#[case::loses("-l bitdag.edit", &[], &["narrow-offset", "widen-index"])]
fn measuring_drops_an_edit_that_gains_nothing(
    #[case] grep: &str,
    #[case] kept: &[&str],
    #[case] dropped: &[&str],
) {
    let root = folder(&[("a.ll", NEIGHBOURS)]);
    let script =
        format!("[ $1 = --version ] && exit; echo k:; echo s_endpgm; grep {grep} | sed 's/.*/s_nop 0/'");
    add_script(&root, "llc", &script);
    let report =
        within(&root, &["explain", "a.ll", "--measure", "--no-passes", "--llc=./llc", "--format=json"])
            .json();
    crate::schemas::check("explain", &report).unwrap();
    let kinds = |list: &str| {
        let edits = report["functions"][0][list].as_array().cloned().unwrap_or_default();
        let mut kinds = Vec::from_iter(edits.iter().map(|edit| edit["kind"].as_str().unwrap().to_owned()));
        kinds.sort();
        kinds
    };
    assert_eq!([kinds("edits"), kinds("edits_without_gain")], [kept, dropped]);
}

#[test]
#[ignore = "needs clang-22 and llc-22; CI runs it"]
fn an_edit_of_the_source_gains_about_what_was_measured() {
    let root = folder(&[]);
    let flags = "-x hip --cuda-device-only --offload-arch=gfx942 -nogpulib -nogpuinc -O2 -g -S";
    for output in ["-emit-llvm -o a.ll", "-o before.s", "-DEDITED -o after.s"] {
        let words = flags.split(' ').chain(output.split(' '));
        run(Command::new("clang-22").arg(format!("{FIXTURES}/edits.hip")).args(words).current_dir(&root))
            .exits(0);
    }
    let explained = with_llvm(&root, &["explain", "a.ll", "--measure", "--format=json"]).exits(0).json();
    let real = with_llvm(&root, &["diff", "before.s", "after.s", "--format=json"]).json();
    let saved = |before: &Value, after: &Value| {
        before["instructions"].as_i64().unwrap() - after["instructions"].as_i64().unwrap()
    };
    let mut pointers = Vec::new();
    for (function, real) in
        explained["functions"].as_array().unwrap().iter().zip(real["functions"].as_array().unwrap())
    {
        let kind = function["name"].as_str().unwrap().replace('_', "-");
        let edit = function["edits"].as_array().unwrap().iter().find(|edit| edit["kind"] == kind).unwrap();
        let stated = saved(&edit["measured"]["before"], &edit["measured"]["after"]);
        let real = saved(&real["cost_before"], &real["cost_after"]);
        assert!(
            real > 0 && (stated - real).abs() <= 1 + real / 4,
            "{kind}: {stated} stated, and {real} saved"
        );
        pointers.push(edit["pointer"].clone());
    }
    assert_eq!(json!(pointers), json!(["in", "in", "tile", "given"]));
}

#[test]
#[ignore = "needs llvm-22 and z3; CI runs it"]
fn reduce_pins_the_processor_and_keeps_what_is_there() {
    // llvm-reduce drops the attribute if it can.
    let text = "define void @f(ptr addrspace(5) %p) \"target-cpu\"=\"gfx900\" {
      %a = getelementptr i8, ptr addrspace(5) %p, i32 5000
      store volatile i32 1, ptr addrspace(5) %a
      %b = getelementptr i8, ptr addrspace(5) %p, i32 5100
      store volatile i32 1, ptr addrspace(5) %b
      ret void
    }";
    let root = folder(&[("a.ll", text)]);
    with_llvm(&root, &["reduce", "a.ll", "--with=nuw", "-o", "out"]).refuses("gains nothing here");
    with_llvm(&root, &["reduce", "a.ll", "--with=shared-base", "-o", "out"]).exits(0).prints("2 proved");
    let test = std::fs::read_to_string(root.path().join("out/test.ll")).unwrap();
    assert!(test.lines().next().unwrap().contains("-mcpu=gfx900") && test.contains("ret void"), "{test}");
    let check = "llc-22 -mtriple=amdgcn -mcpu=gfx900 < out/test.ll | FileCheck-22 out/test.ll";
    run(Command::new("sh").args(["-c", check]).current_dir(&root)).exits(0);
    with_llvm(&root, &["reduce", "a.ll", "--with=shared-base", "-o", "out"]).refuses("out is not empty");
}
