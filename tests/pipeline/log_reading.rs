//! A log that has been quoted is still whole, and one that has been cut is not.

use rstest::rstest;

use crate::stages::{check, log, verdict};

const FINE: &str = include_str!("../data/logs/fine.log");
const GUARDED: &str = include_str!("../data/logs/guarded.log");

fn each_line(log: &str, change: impl Fn(usize, &str) -> String) -> String {
    log.lines().enumerate().map(|(at, line)| change(at, line).trim_end().to_owned() + "\n").collect()
}

#[rstest]
#[case::lit(|_, line: &str| format!("# | {line}"))]
#[case::ctest(|_, line: &str| format!("17: {line}"))]
#[case::mail(|_, line: &str| format!("> > {line}"))]
#[case::stamped(|at, line: &str| format!("build\tTest\t2026-01-05T10:00:{at:02}.1234567Z {line}"))]
#[case::numbered(|at, line: &str| format!("{at:6}: {line}"))]
#[case::coloured(|_, line: &str| format!("\x1b[1;31m{}\x1b[0m", line.replace(" = ", "\x1b[0m = ")))]
fn a_quoted_log_gives_the_same_report(#[case] quote: fn(usize, &str) -> String) {
    for log in [FINE, GUARDED] {
        assert_eq!(check(&each_line(log, quote), None), check(log, None));
    }
}

/// Takes out the text from `start` up to `end`.
fn without(start: &str, end: &str) -> String {
    let (before, rest) = FINE.split_at(FINE.find(start).unwrap());
    before.to_owned() + &rest[rest.find(end).unwrap()..]
}

#[rstest]
#[case::first_heading(without("Initial", "SelectionDAG has"), "(a graph without its heading)")]
#[case::optional_heading(
    without("Optimized type-legalized", "SelectionDAG has"),
    "(a graph without its heading)"
)]
#[case::wrapped_headings(FINE.replace(" 'field:shift'", "\n'field:shift'"), "(a graph without its heading)")]
#[case::first_stage(without("Initial", "Optimized lowered"), "(no initial stage)")]
#[case::middle_stage(without("Legalized", "Optimized legalized"), "(no legalized stage)")]
#[case::last_stage(without("Optimized legalized", "Initial"), "(no optimized-legalized stage)")]
#[case::block(
    without("Initial selection DAG: %bb.1", "Initial selection DAG: %bb.2"),
    "(a branch to a block that the log lacks)"
)]
#[case::wrapped_root(FINE.replace("AMDGPUISD::ENDPGM ", "AMDGPUISD::ENDPGM\n"), "(a wrapped or stray line)")]
#[case::stray_line(FINE.replacen("  t0: ", "make: Entering directory\n  t0: ", 1), "(a wrapped or stray line)")]
#[case::blank_line(FINE.replacen("EntryToken\n", "EntryToken\n\n", 1), "(a wrapped or stray line)")]
fn a_cut_log_is_not_checked(#[case] log: String, #[case] cause: &str) {
    let stages = check(&log, None);
    assert!(stages.faults.is_empty() && stages.not_checked.iter().any(|it| it.node == cause), "{stages}");
}

#[test]
fn a_verbose_dump_is_read_past_its_debug_values() {
    let value = "DbgVal(Order=2)(SDNODE=t5:0):\"s\"!DIExpression(DW_OP_constu, 1)\n";
    let node = |mask| {
        format!(
            "t5: i32 = and [ORD=2] [ID=-3] # D:1 [NoOfDbgValues=2] {value} {value} t1, Constant:i32<{mask}> [ID=9], a.c:1:41"
        )
    };
    assert_eq!(
        [255, 127].map(|mask| verdict(&check(&log(&node(255), &node(mask)), None)).to_owned()),
        ["fine", "fault"]
    );
}

#[test]
fn the_summary_names_the_stages() {
    let stages = check(FINE, None);
    let names = [
        "initial",
        "optimized-lowered",
        "type-legalized",
        "optimized-type-legalized",
        "legalized",
        "optimized-legalized",
    ];
    assert_eq!(stages.stages, names);
    assert!(stages.to_string().contains("selection was not checked"));
}
