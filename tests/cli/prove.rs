//! `prove` and `survey`, and the flags of the experiments. The tests that need a real solver are ignored.

use rstest::rstest;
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

#[cfg(unix)]
#[test]
fn a_solver_that_refuses_a_batch_is_quoted() {
    let root = with_solver(
        "if grep -q 'push\\|reset' \"$1\"; then echo '(error \"no reset\")'; else echo unsat; fi",
    );
    let stores = (1..4).map(|at| {
        format!(
            "%a{at} = getelementptr i8, ptr addrspace(5) %p, i32 {at}\nstore i8 0, ptr addrspace(5) %a{at}\n"
        )
    });
    std::fs::write(
        root.path().join("a.ll"),
        format!("define void @f(ptr addrspace(5) %p) {{\n{}ret void }}", String::from_iter(stores)),
    )
    .unwrap();
    within(&root, &["prove", "a.ll", "--solver=./solver"]).refuses("no reset");
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_query_behind() {
    let root = with_solver("echo \"$1\" > query; kill -INT $PPID; sleep 30");
    within(&root, &["prove", "a.ll", "--function=gains", "--solver=./solver"]).exits(130);
    let query = std::fs::read_to_string(root.path().join("query")).unwrap();
    assert!(query.ends_with(".smt2\n") && !std::path::Path::new(query.trim()).exists(), "{query}");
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
fn an_earlier_verdict_is_not_left_among_the_queries() {
    let root = folder(&[("a.ll", NUW_TEXT), ("out/mine.00000000.smt2", "(check-sat)")]);
    let gains = |flags: &[&str]| {
        within(&root, &[&["prove", "a.ll", "--emit-smt=out", &z3()], flags].concat()).exits(0);
        let names = std::fs::read_dir(root.path().join("out"))
            .unwrap()
            .map(|it| it.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.map(|it| it.rsplitn(3, '.').last().unwrap().to_owned()).collect();
        names.sort();
        names
    };
    let (before, after) = (gains(&[]), gains(&["--with=nuw", "--function=gains"]));
    assert!(before.contains(&"gains.0.safe".to_owned()) && before.contains(&"mine".to_owned()), "{before:?}");
    assert_eq!(after, Vec::from_iter(before.iter().map(|it| it.replace("gains.0.safe", "gains.0.proved"))));
}

#[test]
#[ignore = "needs cvc5; CI runs it"]
fn cvc5_gives_the_verdicts_of_z3() {
    let totals = |solver: &str| {
        bitdag(&["prove", "../../pipeline/experiments/conditions.ll", "--format=json", solver]).json()["totals"].clone()
    };
    assert_eq!(totals(&format!("--solver={}", which::which("cvc5").unwrap().display())), totals(&z3()));
}

/// A store at 4 bytes from the integer `%base`, between two other parts of a function.
fn storing(before: &str, after: &str) -> String {
    format!(
        "define void @f(i32 %x, ptr addrspace(3) %shared, ptr addrspace(1) %flag) {{\n{before}
          %sum = add i32 %base, 4\n%at = inttoptr i32 %sum to ptr addrspace(5)\nstore i32 1, ptr addrspace(5) %at
          {after}\nret void }}"
    )
}

const ANY_BASE: &str = "%base = or i32 %x, 0";

/// In each, the base may be -4.
#[rstest]
#[ignore = "needs z3; CI runs it"]
#[case::across_an_acquire(
    "store i32 0, ptr addrspace(3) %shared\n%go = load atomic i32, ptr addrspace(1) %flag acquire, align 4
     %base = load i32, ptr addrspace(3) %shared",
    ""
)]
#[ignore = "needs z3; CI runs it"]
#[case::in_a_new_lifetime(
    "%slot = alloca i32, addrspace(5)\ncall void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
     store i32 0, ptr addrspace(5) %slot\ncall void @llvm.lifetime.end.p5(ptr addrspace(5) %slot)
     call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)\n%found = load i32, ptr addrspace(5) %slot
     %base = freeze i32 %found",
    ""
)]
#[ignore = "needs z3; CI runs it"]
#[case::beside_a_volatile_access(
    ANY_BASE,
    "%p = inttoptr i32 %x to ptr addrspace(5)\nstore volatile i32 0, ptr addrspace(5) %p"
)]
fn what_the_ir_does_not_promise_is_not_assumed(#[case] before: &str, #[case] after: &str) {
    let totals = &piped(storing(before, after), &["prove", "-", "-mcpu=fiji", "--format=json", &z3()]).json()
        ["totals"];
    assert_eq!(
        (&totals["safe"], totals["unsafe"].as_u64().unwrap() + totals["undecided"].as_u64().unwrap()),
        (&json!(0), 1)
    );
}

#[rstest]
#[ignore = "needs z3; CI runs it"]
#[case::misaligned("%next = getelementptr i8, ptr addrspace(5) %at, i32 2\nstore i32 2, ptr addrspace(5) %next", &[])]
#[ignore = "needs z3; CI runs it"]
#[case::contradiction("", &["--assume=%x=0..8", "--assume=%x=16..32"])]
fn a_proof_needs_a_defined_run(#[case] after: &str, #[case] flags: &[&str]) {
    let run = piped(
        storing(ANY_BASE, after),
        &[&["prove", "-", "-mcpu=fiji", "--no-sign-check", &z3()], flags].concat(),
    );
    run.exits(3).prints("no run that reaches it is defined").prints(": 0 proved");
}

#[test]
#[ignore = "needs llc-22; CI runs it"]
fn no_experiment_trusts_the_flags_of_a_masked_access() {
    let text = "define void @f(ptr addrspace(5) %p, <2 x i1> %mask) {
      call void @llvm.masked.store.v2i32.p5(<2 x i32> <i32 1, i32 2>, ptr addrspace(5) align 4 %p, <2 x i1> %mask)
      ret void
    }";
    let llc = format!("--llc={}", which::which("llc-22").unwrap().display());
    let run = piped(text, &["prove", "-", "-mcpu=fiji", "--with=all", "--passes", &llc, &z3()]);
    run.prints("0 folds: 0 proved").prints("1 missed fold: 0 safe");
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
