//! Every command's JSON, held to its schema in `docs/schema`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::run::bitdag;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/schema");

const SPACES: &str = "../../../corpus/spaces/rules.ll";

const FINE_LOG: &str = "../../data/logs/fine.log";

const EXPERIMENTS: &str = "../../pipeline/experiments";

/// The name of a schema, and a command that prints its format.
const CASES: &[(&str, &[&str])] = &[
    ("fold", &["fold", "sample.ll", "nodes.ll"]),
    ("fold", &["fold", "sample.ll", "-mcpu=gfx1100"]),
    ("compare", &["compare", "sample.ll", "nodes.ll", "--after", "-mcpu=gfx1100"]),
    ("compare", &["diff", "sample.s", "sample.mir"]),
    ("compare", &["diff", "sample.s", "nodes.ll"]),
    ("explain", &["explain", "sample.ll", "nodes.ll", "--sret", "opaque"]),
    (
        "verify",
        &["verify", "sample.ll", "nodes.ll", "../../../corpus/guide", "--no-sign-check", "--runs", "20"],
    ),
    ("fold", &["fold", SPACES, "--space=all", "-mcpu=gfx900"]),
    ("explain", &["explain", SPACES, "--space=all", "-mcpu=gfx900"]),
    ("verify", &["verify", SPACES, "--space=all", "-mcpu=gfx900", "--no-sign-check"]),
    ("fold", &["fold", EXPERIMENTS, "--space=all", "--with=all"]),
    ("explain", &["explain", EXPERIMENTS, "--space=all"]),
    ("verify", &["verify", "sample.ll", "--assume=%p=0..64"]),
    ("survey", &["survey", EXPERIMENTS, SPACES, "nodes.ll"]),
    ("dump", &["dump", SPACES, "--space=all"]),
    ("dump", &["dump", "sample.ll"]),
    ("dump", &["dump", "nodes.ll", "--stage", "built"]),
    ("facts", &["facts", "dump-1.json"]),
    ("facts", &["facts", FINE_LOG]),
    ("explain", &["explain", FINE_LOG]),
    ("verify", &["verify", FINE_LOG, "../../data/logs/guarded.log", "../../known_bits/isel.log"]),
    ("validate", &["validate", "../../data/machine/fiji.mir", "--runs=1"]),
    ("validate", &["validate", "../../data/machine/dropped.mir"]),
    ("regprops", &["regprops", "../../data/regprops/dxil_registers.json"]),
    ("rename-subregs", &["rename-subregs", "../../data/rename-subregs/split.mir"]),
    ("dxil-types", &["dxil-types", "../../data/dxil-types/groupshared.ll"]),
];

/// Whether `output` fits `NAME.schema.json`.
pub fn check(name: &str, output: &Value) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    for path in std::fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()) {
        let mut schema = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        close(&mut schema, "");
        compiler.add_resource(&format!("file:///{}", path.file_name().unwrap().display()), schema).unwrap();
    }
    let schema = compiler.compile(&format!("file:///{name}.schema.json"), &mut schemas).unwrap();
    schemas.validate(output, schema).map_err(|error| format!("{error:#}"))
}

/// The published schemas allow new members. Here they are forbidden, so that none goes undocumented.
fn close(schema: &mut Value, key: &str) {
    let Some(members) = schema.as_object_mut() else { return };
    for (name, member) in members.iter_mut() {
        match member.as_object_mut().filter(|_| name == "properties") {
            Some(properties) => properties.values_mut().for_each(|property| close(property, "")),
            None => close(member, name),
        }
    }
    if matches!(key, "" | "items") && !members.contains_key("additionalProperties") {
        members.insert("unevaluatedProperties".to_owned(), false.into());
    }
}

#[test]
fn output_fits_its_schema() {
    for (name, args) in CASES {
        let output = bitdag(&[args, &["--format", "json"][..]].concat()).json();
        check(name, &output).unwrap_or_else(|error| panic!("{args:?}: {error}"));
    }
}

#[cfg(unix)]
#[test]
fn crosscheck_fits_its_schema() {
    let root = crate::crosscheck::recorded_llc(&[("a.ll", crate::run::SAMPLE)]);
    let run = crate::run::within(
        &root,
        &["crosscheck", "a.ll", "--llc", "./llc", "--no-passes", "--sret=live-out", "--format=json"],
    );
    check("crosscheck", &run.exits(1).json()).unwrap();
}

#[cfg(unix)]
#[test]
fn prove_fits_its_schema() {
    let args = ["prove", "a.ll", "--with=nuw", "--assume=%x=0..8", "--solver=./solver", "--format=json"];
    check("prove", &crate::run::within(&crate::prove::with_solver("echo unknown"), &args).exits(3).json())
        .unwrap();
}

#[test]
fn every_command_is_covered() {
    let covered =
        CASES.iter().map(|(_, args)| args[0]).chain(["crosscheck", "prove", "reduce", "completions"]);
    assert_eq!(
        covered.map(str::to_owned).collect::<BTreeSet<_>>(),
        crate::manners::commands().into_iter().collect()
    );
}

#[test]
fn a_wrong_or_undocumented_member_is_caught() {
    let saved: Value = serde_json::from_str(include_str!("fixtures/fold-1.json")).unwrap();
    check("fold", &saved).unwrap();
    for (member, value) in [("imm", json!("4")), ("surprise", json!(1))] {
        let mut report = saved.clone();
        report["functions"][0]["accesses"][0][member] = value;
        assert!(check("fold", &report).unwrap_err().contains(member));
    }
}
