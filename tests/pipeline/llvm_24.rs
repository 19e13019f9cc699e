//! What follows from the table of changes between LLVM 22 and LLVM 24.

use bitdag::{Experiment, Llvm, Sampling};

use crate::model_rules::{records, settings};
use crate::read;

/// The names in the table of `src/targets/llvm.rs`.
fn changes() -> Vec<String> {
    let source = read("src/targets/llvm.rs");
    let names = source.lines().filter_map(|line| line.trim().strip_suffix(": V24;"));
    names.map(str::to_owned).collect()
}

#[test]
fn each_change_is_documented_and_has_a_function_that_the_two_llvms_select_differently() {
    let (manual, records) = (read("docs/model.md"), records("llvm-24"));
    assert!(changes().len() > 5);
    for change in changes() {
        assert!(manual.contains(&format!("`{change}`")), "docs/model.md lacks {change}");
        let answers = records.iter().filter(|record| record.text.contains(&format!("; {change}\n")));
        match Vec::from_iter(answers.map(|record| &record.accesses))[..] {
            [old, new] => assert_ne!(old, new, "{change}"),
            // The records of the corpus hold the first, and the second is not the selector's.
            _ => assert!(["SretHook", "XorSplit"].contains(&change.as_str()), "{change} has no function"),
        }
    }
}

#[test]
fn the_two_faults_of_gfx1250_are_mended() {
    let records = records("llvm-24");
    let faulty = |llvm| {
        let runs = records.iter().filter(|record| record.options.llvm == llvm);
        let verified =
            runs.map(|it| bitdag::verify(&it.text, &it.options, Sampling::default(), None).unwrap());
        let functions = verified.flat_map(|it| it.functions).filter(|it| it.counterexample.is_some());
        Vec::from_iter(functions.map(|function| function.name))
    };
    assert_eq!(faulty(Llvm::V22), ["unsigned_offset", "wrapping_offset"]);
    assert_eq!(faulty(Llvm::V24), [""; 0]);
}

#[test]
fn what_llvm_24_has_is_not_recommended() {
    let text = read("tests/pipeline/experiments/xor-split.ll");
    for (llvm, is_new) in [(Llvm::V22, true), (Llvm::V24, false)] {
        let options = settings(llvm, "gfx942");
        let survey = bitdag::survey(&text, &options).unwrap();
        assert_eq!(survey.experiments.iter().any(|trial| trial.name == Experiment::XorSplit), is_new);
        assert_eq!(survey.gained_by_all > 0, is_new);
        assert_eq!(bitdag::explain(&text, &options, None).unwrap().to_string().contains("xor-split"), is_new);
    }
}
