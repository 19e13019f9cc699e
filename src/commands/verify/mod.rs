//! Testing what the model claims, by running each function on sampled inputs.
//!
//! The values come from `exec`, which shares no reasoning with the analysis. A claim is about the
//! values that are not poison, in runs without undefined behaviour, so one such value refutes it.
//! No number of runs proves one.

mod checker;
mod claims;
mod contents;
mod counterexample;
mod footprint;
mod hardware;
mod lanes;
mod refinement;
mod sample;
mod shrink;
mod tape;
#[cfg(test)]
mod tests;

use checker::Checker;
use claims::Claims;
pub(crate) use claims::Violation;
pub(crate) use counterexample::{inputs_of, steps_to};
pub(crate) use hardware::check_access;
pub(crate) use shrink::shrink;
pub(crate) use tape::{Choice, Replay, Tape, recording};

use crate::codegen::pipeline::{Compiled, Goal};
use crate::dag::{Attr, Opcode};
use crate::driver::{Unit, each_function};
use crate::report::verification::{Function, Verification};
use crate::report::{Answer, Settings, separate};
use crate::support::limits::RUN_WORDS;
use crate::{Error, Options, Result, Stage};

/// How [`verify`] chooses its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampling {
    /// The runs of each function.
    pub runs: u32,
    /// The same seed gives the same runs.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { runs: 100, seed: 0 }
    }
}

/// Runs each function of LLVM IR text, or the one that is named, and checks every fact, assertion
/// and fold against the values. Finding no fault is not a proof.
///
/// ```
/// use bitdag::{Assertion, Options, Sampling, SretPolicy};
///
/// let ir = "define <33 x i32> @f(<33 x i32> %v) { ret <33 x i32> %v }";
/// let mut options = Options::default();
/// assert!(bitdag::verify(ir, &options, Sampling::default(), None)?.passed());
///
/// // On fiji a stack address has 17 bits, so this policy asserts too much.
/// options.sret = SretPolicy::custom(|_| Assertion::Zext(16));
/// assert!(!bitdag::verify(ir, &options, Sampling::default(), None)?.passed());
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// As [`dump`](crate::dump).
pub fn verify(
    text: &str,
    options: &Options,
    sampling: Sampling,
    function: Option<&str>,
) -> Result<Verification> {
    let answers = each_function(text, &[options], function, |units| verify_function(&units[0], sampling))?;
    let (functions, skipped) = separate(answers);
    let assumed = options.assume.iter().map(ToString::to_string).collect();
    let settings = Some(Settings::of(options, functions.iter().map(|it| &it.setting)));
    Ok(Verification { settings, seed: sampling.seed, assumed, functions, skipped, ..Verification::default() })
}

pub(crate) fn verify_function(unit: &Unit, sampling: Sampling) -> Result<Answer<Function>> {
    let options = unit.options;
    let compiled = match unit.compile(options, Goal::Graphs(Stage::Selected))? {
        Ok(compiled) => compiled,
        Err(skipped) => return Ok(Err(skipped)),
    };
    if compiled.frame.poisons_lds {
        let why = "LLVM traps in it, since no pass has placed a variable of LDS";
        return Ok(Err(unit.skipped(why)));
    }
    check_work(unit, &compiled)?;
    let built = match unit.compile(options, Goal::Graphs(Stage::Built))? {
        Ok(built) => built,
        Err(skipped) => return Ok(Err(skipped)),
    };
    let mut analysis = compiled.analysis(options);
    let claims = Claims::new(&compiled, |dag, value| {
        (analysis.known_bits(dag, value), analysis.sign_bits(dag, value))
    });
    Ok(Ok(report(unit, &Checker::new(&compiled, claims, &built).with_rules(&options.rules), sampling)))
}

/// Refuses a function whose wide values would make each run take too long.
fn check_work(unit: &Unit, compiled: &Compiled) -> Result<()> {
    let mut total = 0;
    for dag in compiled.blocks.iter().map(|it| &it.block.dag) {
        for node in dag.ids().map(|id| &dag[id]) {
            let (ty, operation) =
                (node.types()[0], if let Attr::Operation(it) = node.attr() { it } else { node.opcode() });
            let words = u64::from(ty.lane_bits().div_ceil(64));
            let is_quadratic =
                matches!(operation, Opcode::Mul | Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem);
            total += (u64::from(ty.lanes()) * words * if is_quadratic { words } else { 1 }).saturating_sub(1);
            if total > RUN_WORDS {
                let message = format!(
                    "with this line, a run of verify is past the limit of {RUN_WORDS} operations on words"
                );
                return Err(Error::on_line(unit.module.text, node.source.line as usize, message));
            }
        }
    }
    Ok(())
}

fn report(unit: &Unit, checker: &Checker, sampling: Sampling) -> Function {
    let (tally, blocks) = (checker.sample(sampling.runs, sampling.seed), &checker.compiled.blocks);
    let unreached = blocks.iter().zip(&tally.reached).flat_map(|(block, reached)| {
        let missed = block.accesses.iter().zip(reached).filter(|(_, is_reached)| !**is_reached);
        missed.map(|(selected, _)| unit.access(&block.block.dag, selected))
    });
    Function {
        file: String::new(),
        name: unit.function.name.to_owned(),
        setting: unit.setting.clone(),
        runs: tally.runs,
        valid_runs: tally.valid_runs,
        cut_runs: tally.cut_runs,
        accesses: blocks.iter().map(|block| block.accesses.len()).sum(),
        unreached: unreached.collect(),
        counterexample: tally.failure.and_then(|run| counterexample::counterexample(unit, checker, &run)),
    }
}
