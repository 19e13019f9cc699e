use rstest::rstest;
use serde_json::json;

use crate::run::{FIXTURES, SAMPLE, bitdag, folder, piped, within};

/// `fold-1.json` was saved by the first release, with `--sret opaque`. It must never be rewritten.
#[rstest]
fn every_kind_of_input_tells_the_same_story(
    #[values("sample.ll", "sample.s", "sample.mir", "fold-1.json")] before: &str,
    #[values("sample.ll", "sample.s", "sample.mir", "fold-1.json")] after: &str,
) {
    let totals = json!({"accesses_before": 35, "accesses_after": 35, "folded_before": 1, "folded_after": 1,
        "gained": 0, "lost": 0});
    let run = bitdag(&["diff", before, after, "--sret", "opaque", "--format", "json"]).exits(0);
    assert_eq!(run.json()["totals"], totals);
}

#[rstest]
fn a_pipe_is_known_by_its_text(
    #[values("sample.ll", "sample.s", "sample.mir", "fold-1.json")] file: &str,
    #[values("\r\n", "\r")] line_end: &str,
) {
    let saved = std::fs::read_to_string(format!("{FIXTURES}/{file}")).unwrap();
    let text = format!("\u{FEFF}{}", saved.trim_end().replace('\n', line_end));
    let args = ["diff", "-", "sample.ll", "--before", "--sret opaque", "--format", "json"];
    assert_eq!(piped(text, &args).exits(0).json()["totals"]["gained"], 32);
}

#[test]
fn a_lost_fold_fails() {
    bitdag(&["diff", "sample.ll", "sample.s", "--verbose"])
        .exits(1)
        .prints("lost    store 4 bytes: offset:128");
}

#[test]
fn check_lines_are_held_against_each_other_or_the_model() {
    let gains = |flags: &[&str]| {
        let args =
            ["diff", "lit.ll", "lit.ll", "--format", "json", "--no-passes", "--before=--check-prefix VI"];
        let totals = &bitdag(&[&args, flags].concat()).exits(0).json()["totals"];
        [totals["folded_before"].clone(), totals["gained"].clone()]
    };
    assert_eq!(gains(&["-check-prefixes=GFX9"]), [1, 1]);
    assert_eq!(gains(&["-mcpu=gfx900"]), [1, 1]);
    assert_eq!(gains(&["-mcpu=fiji"]), [1, 0]);
}

#[test]
fn a_wrong_prefix_lists_the_right_ones() {
    bitdag(&["diff", "lit.ll", "lit.ll", "--check-prefix", "GFX8"]).refuses("the prefixes are GCN, GFX9, VI");
}

#[test]
fn folders_match_by_file_and_function() {
    let renamed = SAMPLE.replace("@explicit", "@renamed");
    let assembly = include_str!("fixtures/sample.s");
    let root =
        folder(&[("a/x.s", assembly), ("a/sub/x.s", assembly), ("b/x.ll", SAMPLE), ("b/sub/x.ll", &renamed)]);
    let run = within(&root, &["diff", "a", "b"])
        .exits(3)
        .prints("only before: a/sub/x.s @explicit: 1 of 1 folded\n")
        .prints("only after: b/sub/x.ll @renamed: 1 of 1 folded\n");
    let total = run.out.lines().find(|line| line.starts_with("total")).unwrap();
    assert_eq!(total.split_whitespace().collect::<Vec<_>>(), ["total", "69", "1", "65", "64", "0"]);
}

#[test]
fn a_folder_of_several_kinds_says_which_is_read() {
    let root = folder(&[("a/x.s", include_str!("fixtures/sample.s")), ("a/x.ll", SAMPLE)]);
    within(&root, &["diff", "a", "a", "--after", "--extension s"])
        .exits(1)
        .complains("reading only .ll files");
}

#[test]
fn later_members_are_ignored() {
    let saved = include_str!("fixtures/fold-1.json").replace("\"kind\"", "\"later\":[{}],\"kind\"");
    piped(saved, &["diff", "-", "sample.s"]).exits(0);
}

#[rstest]
#[case(r#"{"functions": 7, "schema": 2}"#, "schema 2 and this bitdag reads up to 1")]
#[case(r#"{"functions": []}"#, "missing field `schema`")]
#[case("{\"schema\": 1,\n \"functions\": [}", "<stdin>:2:16: ")]
#[case("hello\n", "not IR, MIR, assembly or a saved report")]
fn what_is_no_report_is_refused(#[case] text: &str, #[case] message: &str) {
    piped(text, &["diff", "-", "sample.ll"]).refuses(message);
}
