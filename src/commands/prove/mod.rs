//! Proving folds with an SMT solver.
//!
//! A fold is right if, in every defined run of the graphs as built, its instruction reaches the address
//! that the IR computes, with a base that the hardware accepts. The solver is asked for a run in which that
//! fails, first within the access's block and then across blocks with proved loop invariants, since most
//! folds need little. Such a run may not be a real one, so a counterexample is looked for with loops
//! unrolled, and `exec` must confirm it.

mod block;
mod claim;
mod inputs;
mod invariants;
mod memory;
mod poison;
mod prover;
mod queries;
mod replay;
mod run;
#[cfg(test)]
mod tests;

use crate::codegen::pipeline::{Compiled, Goal};
use crate::codegen::select::{Addressing, Reason, Selected, Selector};
use crate::driver::{Unit, each_function};
use crate::report::proof::{Function, Proof};
use crate::report::{Answer, Settings, separate};
use crate::{Experiment, Options, Result, Solver};

/// Proves each fold in LLVM IR text or refutes it, and says of each missed fold whether it would be safe.
/// It looks at every function, or at the one that is named.
///
/// ```
/// let ir = "define void @f(ptr addrspace(5) %p) {
///   %field = getelementptr i8, ptr addrspace(5) %p, i32 4
///   store i32 1, ptr addrspace(5) %field
///   ret void
/// }";
/// // A real one would hand the script to `z3 -in`. This one always runs out of time.
/// let solver = bitdag::Solver::new(|_script| Ok(String::new()));
/// let proof = bitdag::prove(ir, &bitdag::Options::default(), &solver, None)?;
/// assert_eq!((proof.totals.safe, proof.totals.undecided), (0, 1));
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// As [`dump`](crate::dump), or if the solver fails or its reply is not SMT-LIB.
pub fn prove(text: &str, options: &Options, solver: &Solver, function: Option<&str>) -> Result<Proof> {
    let (functions, skipped) =
        separate(each_function(text, &[options], function, |units| prove_function(&units[0], solver))?);
    let functions = Vec::from_iter(functions.into_iter().map(|(function, _)| function));
    let settings = Some(Settings::of(options, functions.iter().map(|it| &it.setting)));
    let assumed = options.assume.iter().map(ToString::to_string).collect();
    Ok(Proof::from_iter([Proof { settings, assumed, functions, skipped, ..Proof::default() }]))
}

/// A fold to be proved, or the one that a missed access would get without the selector's safety checks.
struct Subject {
    /// The index of the access in [`Compiled::accesses`].
    number: usize,
    block: usize,
    is_missed: bool,
    selected: Selected,
}

/// The verdicts, and the number of each one's access.
pub(crate) fn prove_function(unit: &Unit, solver: &Solver) -> Result<Answer<(Function, Vec<usize>)>> {
    let compiled = match unit.compile(unit.options, Goal::Trials)? {
        Ok(compiled) => compiled,
        Err(skipped) => return Ok(Err(skipped)),
    };
    let subjects = subjects(&compiled, unit.options);
    let accesses =
        if subjects.is_empty() { Vec::new() } else { prover::judge(unit, &compiled, &subjects, solver)? };
    let function = Function {
        file: String::new(),
        name: unit.function.name.to_owned(),
        setting: unit.setting.clone(),
        notes: compiled.frame.notes.iter().map(ToString::to_string).collect(),
        accesses,
    };
    Ok(Ok((function, subjects.iter().map(|subject| subject.number).collect())))
}

fn subjects(compiled: &Compiled, options: &Options) -> Vec<Subject> {
    let mut analysis = compiled.analysis(options);
    let subjects = compiled.accesses().enumerate().filter_map(|(number, (block, &own))| {
        let (is_missed, mut selected) = (own.misses_fold(&compiled.target), own);
        if is_missed {
            let may_wrap =
                (own.addressing.reason == Reason::OffsetMayWrap).then_some(Experiment::ConstantSplit);
            let with = options.experiments() | may_wrap.into_iter().collect();
            let selector = compiled.selector(block, &mut analysis, options, with);
            let mut unchecked = Selector { sign_check: false, overlap_check: false, ..selector };
            selected = compiled.rewritten(unchecked.select_one(own.node), &mut unchecked);
        }
        let Addressing { imm, reason, .. } = selected.addressing;
        (imm != 0 || reason.experiment().is_some()).then_some(Subject { number, block, is_missed, selected })
    });
    subjects.collect()
}
