//! `prove` and `survey`, and the flags of the experiments. The tests that need a real solver are ignored.

use serde_json::json;

use crate::run::{bitdag, folder, piped, within};

const NUW: &str = "../../pipeline/experiments/nuw.ll";
const NUW_TEXT: &str = include_str!("../pipeline/experiments/nuw.ll");

/// A folder with `a.ll`, and a `solver` that runs a line of shell.
#[cfg(unix)]
pub fn with_solver(line: &str) -> tempfile::TempDir {
    let root = folder(&[("a.ll", NUW_TEXT)]);
    crate::run::add_script(&root, "solver", line);
    root
}

/// The tests' commands find no program by themselves.
pub fn z3() -> String {
    format!("--solver={}", which::which("z3").unwrap().display())
}

#[test]
fn a_missing_solver_is_named() {
    bitdag(&["prove", NUW, "--solver", "no-such-solver"]).refuses("install z3");
}

#[cfg(unix)]
#[test]
fn a_time_out_is_unknown() {
    let run = within(
        &with_solver("sleep 30"),
        &["prove", "a.ll", "--with=nuw", "--function=gains", "--solver=./solver", "--timeout=1"],
    );
    run.exits(3).prints("unknown; the solver ran out of time").prints("0 proved, 0 refuted, 1 unknown");
}

#[cfg(unix)]
#[test]
fn a_program_that_is_no_solver_is_quoted() {
    let root = with_solver("echo 'usage: frobnicate' >&2; exit 3");
    within(&root, &["prove", "a.ll", "--solver", "./solver --fast"]).refuses("usage: frobnicate");
}

#[test]
fn a_wrong_experiment_lists_the_right_ones() {
    bitdag(&["fold", NUW, "--with", "nuw,nsw"]).refuses("'nsw' is not an experiment; they are ranges,");
}

#[test]
fn an_assumption_about_nothing_gets_a_warning() {
    bitdag(&["fold", NUW, "--assume", "%ba=0..8"])
        .exits(0)
        .complains("--assume names %ba, and some of the input has no such value");
    piped("; CHECK: %p\ndefine void @f() { ret void }", &["fold", "-", "--assume", "%p=0..8"])
        .complains("--assume names %p");
}

#[test]
fn compare_names_the_experiments_of_each_side() {
    let run = bitdag(&["compare", NUW, "--before=", "--after=--with nuw --assume %x=0..8"]).exits(0);
    run.prints("before: (no experiment) (no assumption)\nafter:  --with nuw --assume %x=0..8")
        .prints("gained");
}

#[test]
fn the_survey_adds_up_files_and_every_space() {
    let survey =
        within(&folder(&[("a.ll", NUW_TEXT), ("b.ll", NUW_TEXT)]), &["survey", ".", "--format=json"])
            .exits(0)
            .json();
    assert_eq!((&survey["missed"], &survey["gained_by_all"]), (&json!(8), &json!(4)));
    assert_eq!(
        (&survey["experiments"][0]["name"], &survey["experiments"][0]["functions"]),
        (&json!("nuw"), &json!(4))
    );
    assert_eq!(
        (&survey["remaining"][0]["kind"], &survey["remaining"][0]["accesses"]),
        (&json!("argument"), &json!(4))
    );
    piped(NUW_TEXT, &["survey", "-", "--space=private", "--with=nuw"])
        .exits(0)
        .prints("--with all gains 0 of 2 missed folds");
}

#[test]
#[ignore = "needs z3; CI runs it"]
fn each_query_stands_alone_and_agrees_with_its_verdict() {
    let text = [NUW_TEXT, include_str!("../pipeline/experiments/loop-bounds.ll")]
        .concat()
        .replace("@gains(", "@\"../a b\\0A(check-sat)\"(");
    let root = folder(&[("a.ll", &text)]);
    let run =
        within(&root, &["prove", "a.ll", "--with=all", "--emit-smt=new/queries", "--format=json", &z3()])
            .exits(0);
    crate::schemas::check("prove", &run.json()).unwrap();
    let mut answers = Vec::new();
    for path in std::fs::read_dir(root.path().join("new/queries")).unwrap().map(|entry| entry.unwrap().path())
    {
        let printed = crate::run::run(std::process::Command::new("z3").arg(&path)).out;
        assert_eq!(printed == "sat\n", path.to_str().unwrap().contains(".unsafe."), "{path:?}: {printed}");
        answers.push(printed);
    }
    answers.sort();
    assert_eq!(
        answers,
        [vec!["sat\n"; 4], vec!["unsat\n"; 6 + 6]].concat(),
        "six folds, and the invariants of six loops"
    );
}

#[test]
#[ignore = "needs z3; CI runs it"]
fn one_bad_input_in_four_billion_is_found() {
    let text = "define void @f(i32 %x) {
      %hash = mul i32 %x, 2654435761
      %hit = icmp eq i32 %hash, 2654435761
      %base = select i1 %hit, ptr addrspace(5) inttoptr (i32 -4 to ptr addrspace(5)), ptr addrspace(5) null
      %late = getelementptr i8, ptr addrspace(5) %base, i32 %x
      %at = getelementptr i8, ptr addrspace(5) %late, i32 7
      store i32 1, ptr addrspace(5) %at
      ret void
    }";
    piped(text, &["prove", "-", "--no-sign-check", "--assume=%x=0..65536", &z3()])
        .exits(1)
        .prints("argument %x = 1\n")
        .prints("taken as given");
    piped(text, &["prove", "-", "--no-sign-check", "--assume=%x=2..65536", &z3()])
        .exits(0)
        .prints("1 proved");
}

#[test]
#[ignore = "needs z3; CI runs it"]
fn each_gain_is_proved_and_each_look_alike_is_unsafe() {
    let proof =
        bitdag(&["prove", "../../pipeline/experiments", "--with=all", "-mcpu=fiji", "--format=json", &z3()])
            .exits(3)
            .json();
    crate::schemas::check("prove", &proof).unwrap();
    for function in proof["functions"].as_array().unwrap() {
        let verdicts: Vec<_> = function["accesses"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["verdict"].as_str().unwrap())
            .collect();
        let is_right = match function["name"].as_str().unwrap().split('_').next() {
            Some("gains") => verdicts == ["proved"],
            Some("unsafe") => !verdicts.is_empty() && verdicts.iter().all(|&verdict| verdict == "unsafe"),
            _ => verdicts.iter().all(|&verdict| verdict == "undecided"),
        };
        assert!(is_right, "{function}");
    }
}
