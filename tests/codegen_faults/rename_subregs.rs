use bitdag::rename_subregs::{Llvm, rename};
use rstest::rstest;
use serde_json::{Value, json};

use crate::{Run, bitdag, read, survives_mutation};

fn recorded(name: &str) -> String {
    read(&format!("tests/data/rename-subregs/{name}"))
}

fn run(case: &str, flags: &str) -> Run {
    bitdag(&format!("rename-subregs tests/data/rename-subregs/{case}.mir {flags}"), "")
}

/// What `grep -E '^ +.*%[0-9]'` keeps.
fn register_lines(mir: &str) -> String {
    let has_register =
        |line: &str| line.split('%').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    mir.split_inclusive('\n').filter(|line| line.starts_with(' ') && has_register(line)).collect()
}

/// A function whose first block holds `lines`, from line 4 on.
fn function(lines: &[&str]) -> String {
    format!("name: f\nbody: |\n  bb.0:\n    {}\n", lines.join("\n    "))
}

#[rstest]
#[case("split", "", "22", 0)]
#[case("split", "--llvm 19", "22", 0)]
#[case("split", "--llvm pre-fix", "22", 0)]
#[case("implicit_def", "", "22", 0)]
#[case("implicit_def", "--llvm 19", "19", 0)]
#[case("implicit_def", "--llvm pre-fix", "19", 2)]
#[case("loop", "", "22", 0)]
#[case("dead_def", "", "22", 0)]
#[case("dead_def", "--llvm pre-fix", "pre-fix", 0)]
#[case("tied", "", "22", 0)]
#[case("seven_lanes", "", "22", 0)]
fn prints_what_llc_prints(#[case] case: &str, #[case] flags: &str, #[case] llc: &str, #[case] faults: usize) {
    let run = run(case, flags);
    assert_eq!(register_lines(&run.stdout), recorded(&format!("{case}.{llc}.expected")));
    assert_eq!((run.code, run.stderr.lines().count()), (i32::from(faults > 0), faults));
}

#[test]
fn agrees_with_llc_on_random_functions() {
    // `llc` moves classes from operands to `registers:`.
    let without_classes = |mir: &str| -> Vec<String> {
        let drop_class =
            |part: &str| part.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').to_owned();
        let parts = |line: &str| line.split(':').map(drop_class).collect();
        register_lines(mir).lines().map(parts).collect()
    };
    assert_eq!(without_classes(&run("random", "").stdout), without_classes(&recorded("random.22.expected")));
}

#[rstest]
#[case("pre-fix", [(None, "0x0", "0xfc"), (None, "0x0", "0xcc")], json!(["%0", "%2"]))]
#[case("19", [(None, "0xfc", "0x0"), (None, "0xcc", "0x0")], json!([]))]
#[case("22", [(Some("sub0"), "0x0", "0x0"), (None, "0xcc", "0x0")], json!([]))]
fn accounts_for_every_lane(
    #[case] llvm: &str,
    #[case] lanes: [(Option<&str>, &str, &str); 2],
    #[case] at_risk: Value,
) {
    let report = run("implicit_def", &format!("--llvm {llvm} --format json")).json("rename-subregs");
    let cases = [("one_lane", "0x3"), ("lanes_with_gap", "0x33")].into_iter().zip(lanes);
    let expected = cases.map(|((name, used), (subreg, dead, unrecorded))| {
        json!({"name": name, "splits": [{"reg": "%1", "into": ["%1", "%2"]}], "implicit_defs": [
            {"block": "bb.1", "reg": "%1", "subreg": subreg, "used": used, "dead": dead,
             "unrecorded": unrecorded, "at_risk": at_risk}]})
    });
    assert_eq!((&report["llvm"], &report["functions"]), (&json!(llvm), &expected.collect()));
}

#[test]
fn reports_each_unrecorded_def() {
    let run = run("implicit_def", "--llvm pre-fix --format json");
    let faults = &run.json("rename-subregs")["faults"];
    for (index, at) in ["one_lane bb.1 %1", "lanes_with_gap bb.1 %1"].into_iter().enumerate() {
        assert_eq!((&faults[index]["kind"], &faults[index]["at"]), (&json!("unrecorded-lanes"), &json!(at)));
        assert!(
            run.stderr.lines().nth(index).unwrap().starts_with(&format!("fault: unrecorded-lanes at {at}: "))
        );
    }
}

#[test]
fn says_where_llvm_writes_invalid_mir() {
    let run = run("omitted_def", "--format json");
    let function = &run.json("rename-subregs")["functions"][0];
    let defs = function["implicit_defs"].as_array().unwrap();
    assert!(defs.iter().any(|def| def["block"] == "bb.1" && def["subreg"] == "sub2"), "{function}");
    assert!(function["notes"][0].as_str().unwrap().contains("omits"));
    assert!(run.code == 0 && run.stderr.starts_with("warning: omitted_def: LLVM omits"), "{}", run.stderr);
}

#[test]
fn says_where_llvm_crashes() {
    let mir = function(&[
        "undef %0.sub0:vreg_96 = IMPLICIT_DEF",
        "%0.sub1 = IMPLICIT_DEF",
        "S_NOP 0, implicit %0.sub2",
    ]);
    let renamed = rename(&mir, Llvm::V22).unwrap();
    assert!(renamed.mir.contains("implicit undef %0.sub2"));
    assert!(renamed.functions[0].notes[0].contains("crashes"));
}

#[rstest]
fn leaves_the_rest_of_the_text_alone(#[values("\n", "\r\n")] newline: &str) {
    let before = "\
--- |
  ; %0 in IR
---
name: f
registers:
  - { id: 7, class: vreg_64 }
body: |
  bb.0:
    undef %7.sub0 = IMPLICIT_DEF ; %7
    S_CBRANCH_SCC1 %bb.2, implicit killed $scc
  bb.1:
    %7.sub1 = COPY killed %x:vgpr_32
  bb.2:
    S_NOP 0,  implicit %7.sub0, implicit %7.sub1";
    let after = "\
--- |
  ; %0 in IR
---
name: f
registers:
  - { id: 7, class: vreg_64 }
  - { id: 8, class: vreg_64 }
body: |
  bb.0:
    undef %7.sub0:vreg_64 = IMPLICIT_DEF ; %7
    undef %8.sub1:vreg_64 = IMPLICIT_DEF
    S_CBRANCH_SCC1 %bb.2, implicit killed $scc
  bb.1:
    undef %8.sub1:vreg_64 = COPY %x:vgpr_32
  bb.2:
    S_NOP 0,  implicit %7.sub0, implicit %8.sub1";
    assert_eq!(rename(&before.replace('\n', newline), Llvm::V22).unwrap().mir, after.replace('\n', newline));
}

#[test]
fn reads_the_subregister_names_that_it_writes() {
    let once = rename(&recorded("seven_lanes.mir"), Llvm::V22).unwrap().mir;
    assert!(once.contains("lo16_hi16") && rename(&once, Llvm::V22).is_ok());
}

#[rstest]
#[case::block("S_BRANCH %bb.9", "unknown block `%bb.9`")]
#[case::successor("successors: %bb.4(0x80000000)", "unknown block `%bb.4`")]
#[case::same_block("bb.0:", "`bb.0` is defined twice")]
#[case::no_class("%1 = COPY %0", "`%1` has no class")]
#[case::generic("%1:_(s32) = COPY %0", "`%1` has no class")]
#[case::two_classes("%0:vreg_128 = IMPLICIT_DEF", "`vreg_64` and `vreg_128`")]
#[case::no_width("%1:vgpr = COPY %0", "`vgpr` has no width")]
#[case::past_the_class("S_NOP 0, implicit %0.sub2", "`sub2` is not a run")]
#[case::gap("%1.sub0_sub2:vreg_128 = COPY %0", "`sub0_sub2` is not a run")]
#[case::half("S_NOP 0, implicit %0.lo16", "`lo16` is not a run")]
#[case::phi("%1:vreg_64 = PHI %0, %bb.0", "`PHI`")]
#[case::flag("S_NOP 0, implict %0", "`implict`")]
#[case::comma("S_NOP 0, implicit %0 implicit %0", "comma")]
#[case::number("S_NOP 0, implicit %99999999999", "`%99999999999`")]
fn refuses_a_bad_line(#[case] line: &str, #[case] cause: &str) {
    let mir = function(&["%0:vreg_64 = IMPLICIT_DEF", line]);
    bitdag("rename-subregs -", &mir).assert_refused("<stdin>:5:", cause);
}

#[test]
fn refuses_other_bad_input() {
    bitdag("rename-subregs -", "---\nname: f\n...\n").assert_refused("<stdin>:2:", "`body:`");
    bitdag("rename-subregs -", "").assert_refused("<stdin>", "`body:`");
    run("split", "--llvm 20").assert_refused("--llvm", "`20`");
}

#[test]
fn a_long_chain_of_loops_needs_no_stack() {
    const BLOCKS: usize = 20_000;
    let mut mir = function(&["undef %0.sub0:vreg_64 = IMPLICIT_DEF"]) + "  bb.1:\n";
    mir.extend((2..BLOCKS).map(|block| format!("  bb.{block}:\n    S_CBRANCH_SCC1 %bb.{}\n", block - 1)));
    mir += &format!(
        "  bb.{BLOCKS}:\n    %0.sub1 = IMPLICIT_DEF\n    S_ENDPGM 0, implicit %0.sub0, implicit %0.sub1\n"
    );
    assert_eq!(rename(&mir, Llvm::V22).unwrap().functions[0].splits[0].into, ["%0", "%1"]);
}

#[rstest]
fn survives_damaged_input(#[values("implicit_def.mir", "tied.mir", "omitted_def.mir")] case: &str) {
    let words = [
        "%",
        "\"",
        "(",
        "{\n",
        "\n    }",
        "/*",
        "::",
        "=",
        ",",
        "\n",
        "\r",
        "é",
        "\u{a0}",
        "---\n",
        " undef ",
        " early-clobber ",
        " internal ",
        "(tied-def 0)",
        ".sub31",
        "4294967295",
        "\n    DBG_VALUE %0\n",
        "\nregisters:\n- {id: 0, class: vreg_64}\n",
    ];
    survives_mutation(&recorded(case), &words, |mir| rename(mir, Llvm::PreFix).is_ok());
}
