//! What each release saved still opens, whole. `tests/data/releases` has a folder for each, which
//! `tools/record_release.sh` fills with that release's binary, and which is never rewritten.

use std::path::{Path, PathBuf};

use bitdag::report::{Comparison, Dump, Explanation, Proof, Report, Survey, Verification};
use rstest::rstest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::run::bitdag;

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn written_again<T: DeserializeOwned + Serialize>(text: &str) -> Value {
    serde_json::to_value(serde_json::from_str::<T>(text).unwrap()).unwrap()
}

/// Today's JSON may have more members, and nothing else may differ.
fn assert_keeps(today: &Value, stored: &Value, place: &str) {
    match (today, stored) {
        (Value::Object(_), Value::Object(members)) => {
            members.iter().for_each(|(name, it)| assert_keeps(&today[name], it, &format!("{place}.{name}")));
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_keeps(new, old, place));
        }
        _ => assert_eq!(today, stored, "at {place}"),
    }
}

#[rstest]
fn a_report_keeps_every_member(#[files("tests/data/releases/*/*.json")] path: PathBuf) {
    let (text, name) = (read(&path), path.file_name().unwrap().to_str().unwrap());
    let command = name.split(['-', '.']).next().unwrap();
    let today = match command {
        "fold" => serde_json::to_value(Report::from_json(&text).unwrap()).unwrap(),
        "dump" => serde_json::to_value(Dump::from_json(&text).unwrap()).unwrap(),
        "compare" => written_again::<Comparison>(&text),
        "explain" => written_again::<Explanation>(&text),
        "verify" => written_again::<Verification>(&text),
        "survey" => written_again::<Survey>(&text),
        "prove" => written_again::<Proof>(&text),
        other => panic!("no type reads the report of {other}"),
    };
    let stored = serde_json::from_str(&text).unwrap();
    assert_keeps(&today, &stored, name);
    crate::schemas::check(command, &stored).unwrap();
}

#[rstest]
fn diff_reads_every_access_of_a_report(#[files("tests/data/releases/*/fold*.json")] path: PathBuf) {
    let (text, path) = (read(&path), path.to_str().unwrap());
    let status = if text.contains("\"skipped\":[]") { 0 } else { 3 };
    let totals = &bitdag(&["diff", path, path, "--format=json"]).exits(status).json()["totals"];
    let (accesses, unfolded) = (text.matches("\"imm\":").count(), text.matches("\"imm\":0").count());
    assert_eq!([&totals["accesses_before"], &totals["folded_before"]], [accesses, accesses - unfolded]);
}

#[rstest]
fn a_dump_has_the_facts_that_its_release_read_from_it(
    #[files("tests/data/releases/*/dump*.facts")] facts: PathBuf,
) {
    let dump = facts.with_extension("");
    assert_eq!(bitdag(&["facts", dump.to_str().unwrap()]).exits(0).out, read(&facts));
}

/// The flags are those that `CHANGELOG.md` gives for the defaults of both releases.
#[rstest]
fn the_old_defaults_give_the_old_answer(#[files("tests/data/releases/*/fold.json")] path: PathBuf) {
    let old = ["-mcpu=fiji", "--no-passes", "--llvm=22", "--sret=live-out", "--format=json"];
    let args = [&["diff", path.to_str().unwrap(), "../../data/releases/input.ll"], &old[..]].concat();
    let report = bitdag(&args).exits(0).json();
    assert!(
        report["functions"].as_array().unwrap().iter().all(|it| it["changes"] == Value::Array(Vec::new()))
    );
}
