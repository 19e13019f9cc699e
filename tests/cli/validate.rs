//! `validate` as a command. The tests that need a real `llc` are ignored.

use std::path::PathBuf;

use rstest::rstest;

use crate::run::{bitdag, folder, piped, within};

const RIGHT: &str = "../../data/machine/right.ll";
const FIJI: &str = include_str!("../data/machine/fiji.mir");

fn llc() -> String {
    format!("--llc={}", which::which("llc-22").unwrap().display())
}

#[test]
fn mir_needs_no_llc_and_ir_does() {
    piped(FIJI, &["validate", "-", "--runs=5"])
        .exits(0)
        .prints("7 functions: 7 checked, 0 faulty, 0 not checked");
    bitdag(&["validate", RIGHT]).refuses("install LLVM");
}

#[test]
fn the_status_says_what_was_found() {
    let wide = |old: &str, new: &str| piped(FIJI.replace(old, new), &["validate", "-", "--function=wide"]);
    wide("V_LSHRREV_B64", "V_ASHRREV_I64").exits(1).prints("@wide: the machine code is wrong");
    wide("V_LSHRREV_B64", "V_NEW_B64").exits(3).prints("1  V_NEW_B64_e64").prints("nothing was checked");
    wide("name:            wide", "name:            wider").refuses("no IR for `wider`");
}

#[cfg(unix)]
#[test]
fn each_run_line_goes_to_llc_with_its_selector() {
    let test = "; RUN: llc -mtriple=amdgcn -mcpu=fiji < %s\n; RUN: llc -global-isel -new-reg-bank-select -mtriple=amdgcn -mcpu=gfx942 < %s\n";
    let root =
        folder(&[("a.ll", &format!("{test}{}", include_str!("../data/machine/right.ll"))), ("a.mir", FIJI)]);
    crate::run::add_script(
        &root,
        "llc",
        "echo \"$*\" >> asked; while read -r line; do :; done; exec /bin/cat a.mir",
    );
    within(&root, &["validate", "a.ll", "--llc=./llc", "--function=wide", "--runs=1"])
        .exits(3)
        .prints("1  (GlobalISel cannot select it)")
        .prints("2 functions: 1 checked");
    let asked = std::fs::read_to_string(root.path().join("asked")).unwrap();
    let has = |words: [&str; 3]| asked.lines().any(|line| words.iter().all(|it| line.contains(it)));
    assert!(has(["-mcpu=fiji", "-mtriple=amdgcn", "-stop-after=finalize-isel"]), "{asked}");
    assert!(has(["-mcpu=gfx942", "-global-isel=1", "-new-reg-bank-select"]), "{asked}");
}

#[rstest]
#[ignore = "needs llc-22; CI runs it"]
fn right_code_is_checked(
    #[values("-mcpu=hawaii", "-mcpu=gfx900", "-mcpu=gfx1030", "-mcpu=gfx1250")] cpu: &str,
    #[values("-O0", "-O3", "--global-isel")] flag: &str,
) {
    let totals =
        &bitdag(&["validate", RIGHT, cpu, flag, &llc(), "--runs=10", "--format=json"]).json()["totals"];
    assert!(totals["faulty"] == 0 && totals["checked"].as_u64() >= Some(6), "{totals}");
}

#[rstest]
#[ignore = "needs llc-22; CI runs it"]
fn each_miscompile_of_llvm_22_is_found(#[files("tests/data/machine/wrong/*.ll")] file: PathBuf) {
    let is_of_passes = ["least-quotient", "overlapping-loads", "remainder-of-24-bits", "wrapping-index"]
        .contains(&file.file_stem().unwrap().to_str().unwrap());
    let run = bitdag(&["validate", file.to_str().unwrap(), &llc()]).exits(1);
    run.prints(if is_of_passes { "guilty  the IR passes" } else { "guilty  the selector" });
}
