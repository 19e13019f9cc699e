//! The corpus against what real LLVM selected for it; `tools/record_corpus.py` writes the records.

use std::collections::{BTreeMap, HashMap};

use bitdag::dag::Origin;
use rstest::rstest;

use crate::{options, read};

/// A function's accesses as a record spells them.
fn spelled(function: &bitdag::report::Function, origins: &[Origin]) -> Vec<String> {
    let mut counts = BTreeMap::new();
    for access in function.accesses.iter().filter(|access| origins.contains(&access.origin.unwrap())) {
        *counts.entry((access.imm, access.bytes)).or_insert(0) += 1;
    }
    let times = |count| if count == 1 { String::new() } else { format!("*{count}") };
    counts.into_iter().map(|((imm, bytes), count)| format!("{bytes}@{imm}{}", times(count))).collect()
}

#[rstest]
#[case::before_the_fix(22, "opaque", &[0, 2])]
#[case::live_out_does_nothing_at_o0(22, "live-out", &[0])]
#[case::live_out_is_the_fix(24, "live-out", &[2])]
#[case::target_hook_is_the_fix_at_every_level(24, "target-hook", &[0, 2])]
fn the_model_gives_llvms_accesses(#[case] llvm: u32, #[case] sret: &str, #[case] levels: &[u8]) {
    let origins: &[_] =
        if llvm == 22 { &[Origin::Return, Origin::Ir, Origin::Frame] } else { &[Origin::Return] };
    let (records, mut reports) = (read(&format!("corpus/records/llvm{llvm}.txt")), HashMap::new());
    let (mut compared, mut wrong) = (0, Vec::new());
    for line in records.lines().skip(1) {
        let words: Vec<_> = line.split(' ').collect();
        let (&[file, cpu, level, name], recorded) = words.split_first_chunk().unwrap();
        let level = level.parse().unwrap();
        if levels.contains(&level) {
            let report = reports.entry((file, cpu, level)).or_insert_with(|| {
                bitdag::fold(&read(&format!("corpus/{file}")), &options(cpu, sret, level)).unwrap()
            });
            compared += 1;
            let predicted = spelled(report.function(name).unwrap(), origins);
            if predicted != recorded {
                wrong.push(format!("{line:.200}\n  predicted {:.200}", predicted.join(" ")));
            }
        }
    }
    assert!(compared > 30 && wrong.is_empty(), "{compared} compared:\n{}", wrong.join("\n"));
}
