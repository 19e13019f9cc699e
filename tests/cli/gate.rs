//! `diff` as the gate of a patch. The examples hold what LLVM 22 and LLVM 24 print.

use rstest::rstest;
use serde_json::json;

use crate::run::{Run, bitdag, folder, within};

const OLD: &str = include_str!("../../docs/examples/old/returns.ll");
const NEW: &str = include_str!("../../docs/examples/new/returns.ll");

fn diff(before: &str, after: &str, flags: &[&str]) -> Run {
    within(&folder(&[("a.ll", before), ("b.ll", after)]), &[&["diff", "a.ll", "b.ll"], flags].concat())
}

#[rstest]
#[case::prefixes_change(OLD.to_owned())]
#[case::lines_move(format!("; NOTE: regenerated\n{OLD}"))]
#[case::lines_swap({ let lines: Vec<_> = OLD.splitn(3, '\n').collect(); [lines[1], lines[0], lines[2]].join("\n") })]
#[case::flags_change_too(OLD.replace("amdgcn", "amdgcn-amd-amdhsa"))]
fn a_lost_fold_fails_under_its_own_run_line(#[case] after: String) {
    let report = diff(NEW, &after, &["--format", "json"]).exits(1).json();
    let lost = |cpu: &str| {
        &report["functions"].as_array().unwrap().iter().find(|it| it["cpu"] == cpu).unwrap()["lost"]
    };
    assert_eq!([lost("fiji"), lost("gfx900")], [1, 0]);
    crate::schemas::check("compare", &report).unwrap();
}

#[rstest]
fn prefixes_of_different_lines_are_compared_apart(#[values("GFX8,GFX9", "GFX9,GFX8")] prefixes: &str) {
    let shared = |text: &str| text.replace("=GFX", "=GCN,GFX");
    let before = NEW.replacen("=GCN", "=GCN,GFX8", 1).replace("=GCN %s", "=GCN,GFX9 %s");
    let report =
        diff(&before, &shared(OLD), &["--check-prefix", prefixes, "--format", "json"]).exits(1).json();
    assert_eq!([&report["totals"]["lost"], &report["totals"]["folded_after"]], [1, 1]);
}

#[rstest]
#[case::other_function(&NEW.replace("ends", "other"), "no function in common")]
#[case::no_test("define void @ends() { ret void }", "one side alone has RUN lines")]
fn a_comparison_of_nothing_says_why(#[case] after: &str, #[case] warning: &str) {
    diff(OLD, after, &[]).exits(3).complains(warning);
}

#[test]
fn a_saved_report_is_held_against_the_model_and_not_the_checks() {
    let root = folder(&[("a.ll", OLD)]);
    let saved = within(&root, &["fold", "a.ll", "--no-passes", "--format=json"]).exits(0).out;
    std::fs::write(root.path().join("saved.json"), saved).unwrap();
    within(&root, &["diff", "saved.json", "a.ll", "--no-passes"]).exits(0);
    let changed = within(&root, &["diff", "saved.json", "a.ll", "--no-passes", "--sret=opaque"]).exits(1);
    changed.prints("before: saved.json (sret live-out)\nafter:  a.ll (sret opaque)\n");
}

#[test]
fn assembly_gives_what_a_patch_saves() {
    let code = |extra: &str, bytes: u32, vgprs: &str| {
        format!(
            "f: ; @f\n; %bb.0:\n\ts_waitcnt vmcnt(0)\n{extra}.LBB0_1:\n\ts_setpc_b64 s[30:31]\n\t.size f, 8\n\
             ; codeLenInByte = {bytes}\n; NumVgprs: {vgprs}\n; TotalNumVgprs: 99\n; ScratchSize: {}\n",
            bytes - 8
        )
    };
    let spill = "\tscratch_store_b32 off, v40, s32 ; 4-byte Folded Spill\n\tscratch_load_b32 v40, off, s32 ; 4-byte Folded Reload\n";
    let root = folder(&[
        ("a.s", &code(spill, 24, "41")),
        ("b.s", &code("", 8, "1")),
        ("c.s", &code("", 8, "f.num_vgpr")),
    ]);
    within(&root, &["diff", "a.s", "b.s"]).prints(
        "code: instructions 4 -> 2 (-2), code bytes 24 -> 8 (-16), VGPRs 41 -> 1 (-40), scratch bytes 16 -> 0 (-16), spills 1 -> 0 (-1)\n",
    );
    let report = within(&root, &["diff", "a.s", "c.s", "--format", "json"]).json();
    assert_eq!(
        report["cost_before"],
        json!({"instructions": 4, "code_bytes": 24, "scratch_bytes": 16, "spills": 1})
    );
    assert!(!bitdag(&["diff", "sample.s", "sample.mir"]).out.contains("code:"));
}
