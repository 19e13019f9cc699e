use rstest::rstest;
use serde_json::{Value, json};

use crate::{bitdag, read, survives_mutation};

const DXIL: &str = "regprops tests/data/regprops/dxil_registers.json";

#[rstest]
#[case::as_declared("", true)]
#[case::owner_first("--members instr-info,frame,lowering", false)]
#[case::own_member_late("--members instr-info,lowering,register-info", true)]
#[case::own_member_early("--members register-info,lowering,instr-info", false)]
fn the_member_order_decides_the_fault_and_not_the_table(#[case] flags: &str, #[case] is_faulty: bool) {
    let run = bitdag(&format!("{DXIL} {flags}"), "");
    assert_eq!(run.stdout, read("tests/data/regprops/dxil_registers.expected"));
    assert_eq!((run.code, run.stderr.lines().count()), (is_faulty.into(), is_faulty.into()));
    assert_eq!(run.stderr.starts_with("fault: register-info-not-constructed at lowering: "), is_faulty);

    let report = bitdag(&format!("{DXIL} {flags} --format json"), "").json("regprops");
    let representative = (!is_faulty).then_some("DXILClass");
    assert_eq!(
        report["types"][5],
        json!({"type": "i32", "action": "legal", "transform_to": "i32", "register_type": "i32", "count": 1,
               "representative": representative})
    );
    assert_eq!(report["types"][6]["representative"], Value::Null);
    assert_eq!(report["faults"].as_array().unwrap().len(), usize::from(is_faulty));
}

#[rstest]
fn prints_llvms_table(
    #[values("amdgcn-gfx900", "x86_64-x86-64", "aarch64-generic", "s390x-z15")] target: &str,
) {
    let run = bitdag("regprops -", &read(&format!("tests/data/regprops/{target}.json")));
    assert_eq!((run.code, run.stdout), (0, read(&format!("tests/data/regprops/{target}.expected"))));
}

#[rstest]
#[case(r#""half": "soft""#, "f16 soft-promote-half f32 i32 1")]
#[case(r#""half": "soft-in-float""#, "f16 soft-promote-half f32 f32 1")]
#[case(r#""half": "promote""#, "f16 promote-float f32 f32 1")]
#[case(r#""prefer": {}"#, "v4i16 promote-integer v4i32 v4i32 1")]
#[case(r#""prefer": {"v4i16": "widen"}"#, "v4i16 widen v8i16 v8i16 1")]
#[case(r#""prefer": {"v4i16": "split"}"#, "v4i16 split v2i16 i32 4")]
#[case(r#""prefer": {"v4i16": "scalarize"}"#, "v4i16 scalarize i16 i32 4")]
#[case(r#""prefer": {"v3i32": "split"}"#, "v3i32 widen v4i32 i32 3")]
#[case(r#""prefer": {"v1i32": "split"}"#, "v1i32 split v0i32 i32 1")]
fn follows_the_targets_wishes(#[case] wish: &str, #[case] row: &str) {
    let json =
        format!(r#"{{"classes": [{{"name": "R", "types": ["i32", "f32", "v4i32", "v8i16"]}}], {wish}}}"#);
    let table = bitdag::regprops::analyze(&json, None).unwrap().to_string();
    assert!(table.lines().any(|line| line == row), "{table}");
}

#[test]
fn the_representative_is_the_first_largest_class_that_holds_a_type() {
    let json = r#"{"classes": [
        {"name": "W", "types": ["i32"], "spill_bytes": 4, "supers": ["Empty", "X", "Y"]},
        {"name": "X", "types": ["i64"], "spill_bytes": 8, "supers": ["Y"]},
        {"name": "Y", "types": ["f64"], "spill_bytes": 8},
        {"name": "Empty", "types": [], "spill_bytes": 16}]}"#;
    let table = bitdag::regprops::analyze(json, None).unwrap();
    let legal = table.types.iter().filter_map(|row| Some((row.ty.as_str(), row.representative.as_deref()?)));
    assert_eq!(legal.collect::<Vec<_>>(), [("i32", "X"), ("i64", "X"), ("f64", "Y")]);
}

#[rstest]
#[case::malformed("],}", "trailing comma")]
#[case::key(r#"], "colour": 1}"#, "`colour`")]
#[case::class_key(r#", {"name": "S", "types": [], "size": 4}]}"#, "`size`")]
#[case::ty(r#", {"name": "S", "types": ["i33"]}]}"#, "unknown type `i33`")]
#[case::preferred_type(r#"], "prefer": {"v13i8": "widen"}}"#, "unknown type `v13i8`")]
#[case::preferred_scalar(r#"], "prefer": {"i8": "widen"}}"#, "`i8` is a scalar")]
#[case::action(r#"], "prefer": {"v2i8": "melt"}}"#, "`melt`")]
#[case::half(r#"], "half": "hard"}"#, "`hard`")]
#[case::member(r#"], "members": ["lowering", "isel"]}"#, "unknown member `isel`")]
#[case::repeat(r#"], "members": ["frame", "frame"]}"#, "`frame` is repeated")]
#[case::no_lowering(r#"], "members": ["instr-info"]}"#, "lack `lowering`")]
#[case::no_owner(r#"], "members": ["lowering"]}"#, "lack an owner")]
#[case::unknown_super(r#", {"name": "S", "types": [], "supers": ["Q"]}]}"#, "unknown super `Q`")]
#[case::same_name(r#", {"name": "R", "types": []}]}"#, "two classes are named `R`")]
fn refuses_a_bad_description(#[case] second_line: &str, #[case] cause: &str) {
    let json = format!("{}\n{second_line}", r#"{"classes": [{"name": "R", "types": ["i32"]}"#);
    bitdag("regprops -", &json).assert_refused("<stdin>:2:", cause);
}

#[test]
fn refuses_other_bad_input() {
    let floats = r#"{"classes": [{"name": "F", "types": ["f32", "v4i32"]}]}"#;
    bitdag("regprops -", floats).assert_refused("<stdin>", "no legal scalar integer");
    bitdag("regprops -", "").assert_refused("<stdin>:1:", "EOF");
    bitdag("regprops absent.json", "").assert_refused("absent.json", "cannot read");
    bitdag(&format!("{DXIL} --members lowering,isel"), "").assert_refused("--members", "`isel`");
}

#[test]
fn survives_damaged_input() {
    let json = r#"{"classes": [{"name": "A", "types": ["i1", "i32", "v2i32"], "spill_bytes": 4, "supers": ["B"]},
        {"name": "B", "types": ["v1i32", "ppcf128"]}], "half": "soft", "prefer": {"v1i1": "split", "v3i32": "widen"},
        "members": ["instr-info", "lowering"]}"#;
    let words = ["\"", "[", "{", "null", "-1", "1e999", "é", "\n", "\\u", "i512", "99999999999999999999"];
    survives_mutation(json, &words, |json| bitdag::regprops::analyze(json, None).is_ok());
}
