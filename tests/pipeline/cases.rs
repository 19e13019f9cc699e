//! Inputs modelled on public LLVM bug reports. The `best` values of `expected.json` are model-derived.

use bitdag::dag::Origin;
use bitdag::{Options, Precision};
use rstest::rstest;
use serde::Deserialize;

use crate::{options, read};

#[derive(Debug, Deserialize)]
struct Row {
    file: String,
    function: String,
    mcpu: String,
    llvm22: Vec<i64>,
    best: Vec<i64>,
    verdict: String,
}

fn sorted_immediates(row: &Row, options: &Options) -> Vec<i64> {
    let report = bitdag::fold(&read(&format!("tests/pipeline/cases/{}", row.file)), options).unwrap();
    let accesses = report.function(&row.function).unwrap().accesses.iter();
    let mut found: Vec<_> =
        accesses.filter(|access| access.origin != Some(Origin::Frame)).map(|access| access.imm).collect();
    found.sort_unstable();
    found
}

#[rstest]
fn every_row_holds(#[files("tests/pipeline/cases/*.ll")] path: std::path::PathBuf) {
    let mut rows: Vec<Row> = serde_json::from_str(&read("tests/pipeline/cases/expected.json")).unwrap();
    rows.retain(|row| path.ends_with(&row.file));
    assert!(!rows.is_empty());
    for row in rows {
        // Where LLVM 22 computes a wrong address, bitdag gives the right one in either precision.
        let as_llvm = if row.verdict == "llvm-unsound" { &row.best } else { &row.llvm22 };
        assert_eq!(&sorted_immediates(&row, &options(&row.mcpu, "opaque", 2)), as_llvm, "{row:?}");

        let mut best = options(&row.mcpu, "live-out", 2);
        best.precision = Precision::Best;
        assert_eq!(sorted_immediates(&row, &best), row.best, "{row:?}");
    }
}
