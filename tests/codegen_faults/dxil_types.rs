//! `bitdag dxil-types`, through the binary. Expected values are worked out from docs/dxil-types.md.

use rstest::rstest;
use serde_json::json;

use crate::{Run, bitdag, survives_mutation};

const GROUPSHARED: &str = include_str!("../data/dxil-types/groupshared.ll");
const STRUCT_INDEX: &str = include_str!("../data/dxil-types/struct_index.ll");
const STRUCT_INDEX_BROKEN: &str = include_str!("../data/dxil-types/struct_index_broken.ll");

fn run(ir: &str, flags: &str) -> Run {
    bitdag(&format!("dxil-types - {flags}"), ir)
}

/// Each fault's `KIND at PLACE`.
fn faults(run: &Run) -> Vec<&str> {
    run.stderr.lines().map(|line| line.strip_prefix("fault: ").unwrap().split_once(": ").unwrap().0).collect()
}

#[rstest]
#[case(GROUPSHARED, include_str!("../data/dxil-types/groupshared.expected"))]
#[case(include_str!("../data/dxil-types/pointer_to_pointer.ll"), include_str!("../data/dxil-types/pointer_to_pointer.expected"))]
#[case(STRUCT_INDEX, "@pick: i32 (i32)*\n@pick %dims: i8*\n@pick %slot: i32*\n")]
fn fixed_llvm_has_no_fault(#[case] ir: &str, #[case] expected: &str) {
    for ir in [ir, &format!("\u{feff}{}", ir.replace('\n', "\r\n"))] {
        let run = run(ir, "");
        assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, expected, ""));
    }
}

#[rstest]
#[case(STRUCT_INDEX, "--before 145758")]
#[case(STRUCT_INDEX_BROKEN, "")]
#[case(STRUCT_INDEX_BROKEN, "--before 145758 --before 154446 --keep-dead-constants")]
fn variable_struct_index(#[case] ir: &str, #[case] flags: &str) {
    let text = run(ir, flags);
    assert_eq!((text.code, faults(&text)), (1, vec!["variable-struct-index at @pick %slot"]));
    assert_eq!(text.stdout, "@pick: i32 (i32)*\n@pick %dims: %struct.Dims*\n@pick %slot: ?\n");
    let json = run(ir, &format!("{flags} --format json")).json("dxil-types");
    assert_eq!(json["pointers"][2], json!({"value": "@pick %slot", "type": null}));
    assert_eq!(json["faults"][0]["at"], "@pick %slot");
}

#[test]
fn retyping_can_make_indices_impossible() {
    let ir = "define void @f() { %a = alloca [4 x i8]\n %p = getelementptr [2 x [2 x i8]], ptr %a, i32 0, i32 1, i32 1\n ret void }";
    let run = run(ir, "");
    assert_eq!((run.code, faults(&run)), (1, vec!["invalid-retyped-gep at @f %p"]));
    assert!(run.stdout.ends_with("@f %a: [4 x i8]*\n@f %p: ?\n"));
}

#[test]
fn json_of_one_constant() {
    let functions: Vec<_> = GROUPSHARED.split("\n\n").collect();
    let gep = "getelementptr ([6 x float], ptr addrspace(3) @tile, i32 0, i32 2)";
    let tile = json!({"value": "@tile", "type": "[6 x float] addrspace(3)*"});
    let expected = json!({
        "schema": 1,
        "pointers": [tile, {"value": "@by_constant", "type": "float ()*"}, {"value": gep, "type": "float addrspace(3)*"}],
        "gep_records": [{"code": 12, "type": "float addrspace(3)*", "source_type": "[6 x float]",
            "operands": [tile, {"type": "i32", "value": "0"}, {"type": "i32", "value": "2"}]}],
        "faults": [],
    });
    assert_eq!(run(&[functions[1], functions[3]].join("\n"), "--format json").json("dxil-types"), expected);
}

#[test]
fn constant_geps_before_they_were_typed() {
    let run = run(GROUPSHARED, "--before 154446 --format json");
    let json = run.json("dxil-types");
    assert_eq!((run.code, json["pointers"].as_array().unwrap().len()), (1, 5));
    let records = json["gep_records"].as_array().unwrap();
    assert_eq!(records.iter().map(|record| &record["code"]).collect::<Vec<_>>(), [32, 32, 32, 20]);
    assert!(records.iter().all(|record| record["type"] == "ptr addrspace(3)"));
    let count = |kind| faults(&run).iter().filter(|fault| fault.starts_with(kind)).count();
    assert_eq!([count("untyped-constant-gep"), count("unreadable-gep-code"), count("")], [4, 3, 7]);
    assert_eq!(json["faults"][0]["at"], "getelementptr ([6 x float], ptr addrspace(3) @tile, i32 0, i32 1)");
}

#[test]
fn dead_constants_still_vote() {
    let run = run(GROUPSHARED, "--keep-dead-constants");
    assert_eq!((run.code, faults(&run)), (1, vec!["dead-constant-user at @tile"]));
    assert!(run.stdout.starts_with("@tile: i8 addrspace(3)*\n"));
}

#[rstest]
#[case::no_evidence("ret void", "@f %p: i8*")]
#[case::votes_agree("store i16 0, ptr %p\n load i16, ptr %p", "@f %p: i16*")]
#[case::votes_differ("store i16 0, ptr %p\n load half, ptr %p\n load i16, ptr %p", "@f %p: i8*")]
#[case::stored_pointers_abstain("store ptr null, ptr %p\n load i16, ptr %p", "@f %p: i16*")]
#[case::the_last_pointer_wins(
    "%a = load ptr, ptr %p\n %b = load ptr, ptr %p\n load i16, ptr %p\n load i1, ptr %a\n load i64, ptr %b",
    "@f %p: i64**"
)]
#[case::a_gep_over_pointers(
    "%a = getelementptr ptr, ptr %p, i32 1\n %b = load ptr, ptr %a\n load i1, ptr %b",
    "@f %p: i1***"
)]
#[case::a_cycle("ret void\n dead: %a = load ptr, ptr %a", "@f %a: i8**")]
#[case::arrays_are_retyped(
    "%a = alloca [4 x i16]\n %b = getelementptr [1 x i64], ptr %a, i32 0, i32 %i",
    "@f %b: i16*"
)]
#[case::variable_indices_stay(
    "%a = getelementptr [4 x i16], ptr @g, i32 0, i32 %i\n load i16, ptr %a",
    "@f %a: i16*"
)]
#[case::other_users_do_not_fold(
    "call void %p(ptr getelementptr (i8, ptr @g, i64 2))",
    "getelementptr (i8, ptr @g, i64 2): i8*"
)]
#[case::negative_offsets(
    "load i16, ptr getelementptr inbounds nuw (i8, ptr @g, i8 -4)",
    "getelementptr inbounds ([4 x i16], ptr @g, i32 0, i32 -2): i16*"
)]
#[case::nested_arrays_stay("load i16, ptr getelementptr (i16, ptr @grid, i32 1)", "@grid: i8*")]
#[case::the_files_own_layout(
    "load i16, ptr getelementptr (ptr, ptr @g, i32 1)",
    "getelementptr ([4 x i16], ptr @g, i32 0, i32 2): i16*"
)]
#[case::odd_names(
    "%\"a b\" = alloca target(\"dx.Buffer\", float, 1)",
    "@f %\"a b\": target(\"dx.Buffer\", float, 1)*"
)]
fn rules(#[case] body: &str, #[case] line: &str) {
    let globals = "target datalayout = \"e-p:32:32\"\n@g = global [4 x i16] undef\n@grid = global [2 x [2 x i16]] undef";
    let run = run(&format!("{globals}\ndefine void @f(ptr %p, i32 %i) {{\n {body}\n ret void\n}}"), "");
    assert!(run.code == 0 && run.stdout.lines().any(|found| found == line), "{}{}", run.stdout, run.stderr);
}

#[test]
fn equal_constants_are_one_value() {
    let ir = GROUPSHARED.replace("i32 12", "i32 8").replace("i32 0, i32 1\n", "i32 0, i32 2\n");
    let json = run(&ir, "--format json").json("dxil-types");
    assert_eq!(["pointers", "gep_records"].map(|key| json[key].as_array().unwrap().len()), [7, 2]);
}

#[rstest]
#[case("ptr @a", "ptr @b", "i32* ()*")]
#[case("ptr @a", "ptr null", "i8* ()*")]
#[case("ptr @f", "ptr @f", "i8* ()*")]
fn results_must_agree(#[case] first: &str, #[case] second: &str, #[case] expected: &str) {
    let ir =
        format!("@a = global i32 0\n@b = global i32 0\ndefine ptr @f() {{ ret {first}\n ret {second} }}");
    assert_eq!(run(&ir, "").stdout.lines().last(), Some(&*format!("@f: {expected}")));
}

#[rstest]
#[case("%v = load i32,", "%v = lod i32,", "", "<stdin>:10:8: expected an instruction, found `lod`")]
#[case("ptr %slot", "ptr %lost", "", "<stdin>:10:22: `%lost` is not defined")]
#[case("alloca %struct.Dims", "alloca %Lost", "", "<stdin>:8:18: the type `%Lost` is not defined")]
#[case(
    "[4 x i32], ptr %dims, i32 0, i32 %i",
    "%struct.Dims, ptr %dims, i32 0, i32 3",
    "",
    "index 3 is out of range"
)]
#[case("i32 %i\n", "i32 %i, i32 0\n", "", "cannot index into `i32`")]
#[case("ptr %slot", "i32* %slot", "", "<stdin>:10:21: `*` makes a typed pointer")]
#[case("define", "target datalayout = \"e-p:x\"\ndefine", "", "`p:x` in the data layout")]
#[case("", "", "--before 123", "123")]
fn bad_input(#[case] good: &str, #[case] bad: &str, #[case] flags: &str, #[case] message: &str) {
    let run = run(&STRUCT_INDEX.replace(good, bad), flags);
    assert_eq!((run.code, &*run.stdout), (2, ""));
    assert!(run.stderr.contains(message), "{}", run.stderr);
}

#[test]
fn a_long_chain_of_pointers_is_refused() {
    let loads: String = (0..50_000).map(|n| format!("%p{} = load ptr, ptr %p{n}\n", n + 1)).collect();
    let ir = format!("define void @f(ptr %p0) {{\n{loads} ret void }}");
    let error = bitdag::dxil_types::analyze(&ir, Default::default()).unwrap_err();
    assert!(error.message().contains("limit of 128 levels"), "{error}");
}

#[rstest]
fn damaged_ir_never_panics(#[values(GROUPSHARED, STRUCT_INDEX)] ir: &str) {
    let mut options = bitdag::dxil_types::Options::default();
    (options.retype_any_alloca, options.keep_dead_constants) = (true, true);
    survives_mutation(ir, &["ptr", "i8", "-1", "undef", "{}"], |ir| {
        bitdag::dxil_types::analyze(ir, options).is_ok()
    });
}
