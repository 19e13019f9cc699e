//! What can be told from the bytes. `.ci/checks/viewer.sh` drives the page in a browser.

use rstest::rstest;

use crate::run::{bitdag, piped};

const MARKUP: &str = "define <33 x i32> @\"</script><s>&amp;\\22\\5C\"(<33 x i32> %v) {\n\
                      \"<i>\": ret <33 x i32> %v ; <u>\n}";

#[rstest]
fn names_stay_text(#[values("html", "svg")] format: &str) {
    let run = piped(MARKUP, &["dump", "-", "--format", format]).exits(0).prints("in block &lt;i&gt;");
    assert!(["<s>", "<i>", "<u>"].iter().all(|tag| !run.out.contains(tag)));
}

#[test]
fn names_stay_text_in_dot() {
    piped(MARKUP, &["dump", "-", "--format", "dot"])
        .prints(r#"label="@\"</script><s>&amp;amp;\\22\\5C\": <i>\l";"#);
}

#[test]
fn the_page_needs_no_network() {
    let page =
        bitdag(&["compare", "sample.ll", "--format", "html"]).exits(0).prints("default-src 'none'").out;
    assert!(!page.replace("http://www.w3.org/2000/svg", "").contains("http:") && !page.contains("https:"));
}

#[test]
fn svg_draws_the_first_missed_fold_and_marks_the_loss() {
    let svg = bitdag(&["dump", "sample.ll", "--sret", "opaque", "--format", "svg"])
        .exits(0)
        .prints("offset:0 · base-may-be-negative")
        .prints(">000000000000000?????????????????<")
        .out;
    let (_, marked) = svg.split_once("lost here</text>").unwrap();
    assert!(marked.split_once("</text>").unwrap().0.contains("= CopyFromReg"), "{marked}");
}

#[test]
fn svg_draws_the_chosen_access() {
    bitdag(&["dump", "sample.ll", "--format", "svg", "--function", "demoted", "--access", "3"])
        .prints("offset:12 ");
    bitdag(&["dump", "sample.ll", "--format", "svg", "--access", "35"]).refuses("from 0 to 34");
    bitdag(&["dump", "sample.ll", "--format", "svg", "--function", "no_access"]).refuses("no private access");
    bitdag(&["dump", "sample.ll", "--format", "html", "--stage", "built"]).refuses("--format dot");
}
