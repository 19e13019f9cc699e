//! What can be told from the bytes. `.ci/checks/viewer.sh` drives the page in a browser.

use rstest::rstest;
use serde_json::{Value, json};

use crate::page::{self, card, each, marked, said, text};
use crate::run::{SAMPLE, bitdag, folder, piped, within};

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
    bitdag(&["dump", "sample.ll", "--format", "svg", "--function", "no_access"]).refuses("no access");
    bitdag(&["dump", "sample.ll", "--format", "html", "--stage", "built"]).refuses("--format dot");
}

#[test]
fn svg_does_not_show_an_unchecked_fold_as_a_good_one() {
    let svg = |flags: &[&str]| bitdag(&[&["dump", "sample.ll", "--format=svg"], flags].concat());
    svg(&["--function=explicit"]).prints(r#"class="verdict folded""#);
    svg(&["--function=unknown_sign", "--no-sign-check"]).prints(r#"class="verdict unchecked""#);
}

#[cfg(unix)]
#[rstest]
#[case::prove(&["prove", "--solver=/bin/sh", "--format=html"])]
#[case::compare(&["compare", "--format=html"])]
#[case::survey(&["survey", "--format=html"])]
#[case::dump(&["dump", "--format=html"])]
#[case::svg(&["dump", "--format=svg"])]
fn a_log_has_no_page(#[case] args: &[&str]) {
    piped(include_str!("../data/logs/fine.log"), &[args, &["-"]].concat()).refuses("a log has no page");
    piped("define void @f( {", &[args, &["-"]].concat()).refuses("<stdin>:1:");
}

/// The page of a comparison, of the IR on standard input.
fn compared(ir: &str, flags: &[&str]) -> Value {
    page::read(&piped(ir, &[&["compare", "-", "--format", "html"], flags].concat()))
}

fn names(page: &Value) -> Vec<&str> {
    each(&page["functions"]).map(|function| text(&function["name"])).collect()
}

#[test]
fn the_page_describes_only_what_it_lists() {
    let all = compared(SAMPLE, &[]);
    assert_eq!(names(&all), ["demoted", "explicit", "unknown_sign"]);
    assert_eq!(all["unlisted"], "not listed: 1 function with no access");
    let changed = compared(SAMPLE, &["--changed"]);
    assert_eq!((names(&changed), &changed["totals"]), (vec!["demoted"], &all["totals"]));
}

#[test]
fn the_header_has_both_settings() {
    let page = compared(SAMPLE, &["-O1", "--before=-mcpu=tahiti", "--after=-mcpu=gfx900 --with nuw"]);
    assert_eq!(page["flags"], "-O1");
    let side = |at: usize| [text(&page["sides"][at]["heading"]), text(&page["sides"][at]["label"])];
    assert_eq!(side(0), ["LLVM 22, sret live-out, no IR passes run", "--mcpu tahiti (no experiment)"]);
    assert_eq!(side(1), ["LLVM 22, sret live-out, no IR passes run", "--mcpu gfx900 --with nuw"]);
}

#[test]
fn what_has_no_answer_is_named() {
    let noted = "define void @noted(ptr addrspace(5) %p) {\n %old = atomicrmw add ptr addrspace(5) %p, i32 1 monotonic\n ret void\n}";
    let root = folder(&[("broken.ll", "define void @f( {"), ("noted.ll", noted)]);
    let page = page::read(&within(&root, &["compare", ".", "--format", "html"]).exits(2));
    assert!(each(&page["complaints"]).any(|line| text(line).starts_with("error: ./broken.ll:1")), "{page}");
    assert_eq!(names(&page), ["noted"]);
    assert_eq!(each(&page["functions"][0]["notes"]).count(), 1);
}

const RING: &str = "define void @ring(i32 %step, i1 %done) {
entry:
  br label %turn
turn:
  %at = phi i32 [ 16, %entry ], [ %next, %turn ]
  %sum = add i32 %at, %step
  %next = and i32 %sum, 252
  %base = inttoptr i32 %at to ptr addrspace(5)
  %field = getelementptr i8, ptr addrspace(5) %base, i32 12
  store volatile i32 0, ptr addrspace(5) %field
  br i1 %done, label %exit, label %turn
exit:
  ret void
}";

#[test]
fn a_loop_phi_has_its_line_its_inputs_and_its_back_edge() {
    let page = compared(RING, &["--before=--precision llvm", "--after=--precision best"]);
    let [before, after] = [0, 1].map(|side| &page["functions"][0]["rows"][0]["sides"][side]);
    assert_eq!(marked(before, "sign asked"), marked(before, "lost here"));
    assert_eq!(marked(before, "lost here").unwrap()["place"], "in block turn, IR line 5");
    assert!(said(before, "fix").contains(&"--precision best folds it"));

    let back = each(&after["layout"]["edges"]).find(|edge| edge[2] == "back").unwrap();
    let (writer, phi) = (card(after, &back[0]), card(after, &back[1]));
    assert!(text(&writer["text"]).contains("CopyToReg") && writer["place"] == "in block turn, IR line 7");
    assert!(
        text(&phi["text"]).contains("phi [16, %entry], [%") && phi["place"] == "in block turn, IR line 5"
    );
    // 16, or a value under the mask 252.
    assert_eq!(phi["bits"][0], format!("{}??????00", "0".repeat(24)));
    assert!(each(&after["cards"]).any(|card| text(&card["place"]).starts_with("in block entry")));
}

#[test]
fn a_distant_loss_is_joined_to_the_rest() {
    let steps = (0..40).map(|at| format!("%v{} = {} i32 %v{at}, %small\n", at + 1, ["xor", "add"][at % 2]));
    let ir = format!(
        "define void @f(i32 %v0, i8 %byte) {{\n%small = zext i8 %byte to i32\n{}\
         %base = inttoptr i32 %v40 to ptr addrspace(5)\n%field = getelementptr i8, ptr addrspace(5) %base, i32 4\n\
         store i32 0, ptr addrspace(5) %field\nret void\n}}",
        String::from_iter(steps)
    );
    let page = compared(&ir, &["--precision", "best"]);
    let side = &page["functions"][0]["rows"][0]["sides"][1];
    let far = each(&side["layout"]["edges"]).find(|edge| edge[2] == "far").unwrap();
    assert_eq!(Some(card(side, &far[0])), marked(side, "lost here"));
    assert_eq!(side["layout"]["is_cut"], true);
}

/// Each row as its change, and the size and immediate on each side.
fn rows(page: &Value) -> Value {
    let side = |side: &Value| json!([side["access"]["bytes"], side["access"]["imm"]]);
    let rows = each(&page["functions"][0]["rows"]);
    rows.map(|row| json!([row["change"], side(&row["sides"][0]), side(&row["sides"][1])])).collect()
}

#[test]
fn two_processors_are_paired_by_address() {
    let ir = "define void @f(ptr addrspace(5) sret([64 x i8]) %p, <2 x i32> %v) {
      %field = getelementptr i8, ptr addrspace(5) %p, i32 16
      store <2 x i32> %v, ptr addrspace(5) %field
      %distant = getelementptr i8, ptr addrspace(5) %p, i32 5000
      store i8 0, ptr addrspace(5) %distant
      ret void
    }";
    // The sizes and immediates are those of `llc-22`.
    let older = rows(&compared(ir, &["--before=-mcpu=fiji", "--after=-mcpu=gfx1100"]));
    assert_eq!(
        older,
        json!([["merged", [4, 16], [8, 16]], ["merged", [4, 20], [8, 16]], ["changed", [1, 0], [1, 0]]])
    );
    let newer = rows(&compared(ir, &["--before=-mcpu=gfx1100", "--after=-mcpu=gfx1200"]));
    assert_eq!(newer, json!([[null, [8, 16], [8, 16]], ["gained", [1, 0], [1, 5000]]]));
}

#[test]
#[ignore = "needs z3; CI runs it"]
fn a_proof_stands_beside_its_access() {
    let args = ["prove", "sample.ll", &crate::prove::z3(), "--no-sign-check", "--format"];
    let page = page::read(&bitdag(&[&args[..], &["html"]].concat()).exits(1));
    let report = bitdag(&[&args[..], &["json"]].concat()).json();
    let rows = each(&page["functions"]).flat_map(|function| each(&function["rows"]));
    let proofs: Vec<_> = rows.map(|row| &row["sides"][0]["proof"]).filter(|it| !it.is_null()).collect();
    let judged = each(&report["functions"]).flat_map(|function| each(&function["accesses"]));
    assert!(proofs.iter().copied().eq(judged));
    assert_eq!(proofs.last().unwrap()["counterexample"]["kind"], "dropped-access");
}
