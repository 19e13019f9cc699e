//! Checking that each stage of a real LLVM's log refines the one before.
//!
//! A stage is turned into terms, as is all that the rest of the program can observe of it. Most of those are plainly
//! equal in two stages. For the rest, `verify` tries inputs and `prove` also asks a solver. A block is checked only if
//! they agree however the log is read, and has a fault only if they differ however it is read.

mod between;
mod bindings;
mod blame;
mod blocks;
mod compare;
mod contents;
mod explain;
mod guilty;
mod layout;
mod observed;
mod order;
mod promises;
mod races;
mod selection;
mod stages;

use std::io::BufRead;

use crate::report::stages::{Outcome, Stages};
use crate::support::parallel;
use crate::syntax::log::{self, Heading};
use crate::targets::Architecture;
use crate::{Options, Result, Sampling, Solver};
use between::{Function, Summary};
use blocks::{Block, Part, Parts};
use compare::Search;
pub use explain::explain_log;
use selection::Selection;
use stages::Checker;

/// A stage has no loops and few inputs, so each run tries this many.
const INPUTS_PER_RUN: usize = 20;
/// Blocks are held until they have this many lines and their function ends, and then checked on all cores.
const BATCH_LINES: usize = 20_000;
/// The blocks of a longer function are checked without what its machine code shows of the stack.
const MOST_HELD_LINES: usize = 200_000;

/// Checks that each stage of each block of a `-debug-only=isel` log refines the one before, on sampled inputs.
/// With a `solver`, it also proves that there is no other input on which they differ. What a block asserts of a virtual
/// register is held against the blocks that write it.
///
/// It checks every function, or only the one that is named. Of `options`, it uses only the triple.
///
/// ```
/// let stage = |title, amount| format!("{title} selection DAG: %bb.0 'f:'
///   t0: ch,glue = EntryToken
///   t2: i32,ch = CopyFromReg t0, Register:i32 %0
///   t4: i32 = shl t2, Constant:i32<{amount}>
///   t6: ch = CopyToReg t0, Register:i32 %1, t4\n\n");
/// let log = stage("Initial", 2) + &stage("Optimized lowered", 3);
/// let stages = bitdag::check_log(log.as_bytes(), &Default::default(), Default::default(), None, None)?;
/// assert_eq!(stages.faults[0].subject, "%1");
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// If the log cannot be read or has no such graph, or if the solver fails.
pub fn check_log(
    log: impl BufRead,
    options: &Options,
    sampling: Sampling,
    solver: Option<&Solver>,
    function: Option<&str>,
) -> Result<Stages> {
    let (mut parts, mut report) = (Parts::new(log), Stages::new(solver.is_some()));
    let mut architecture = options.triple.as_deref().map(Architecture::of_triple);
    let search = Search { runs: sampling.runs as usize * INPUTS_PER_RUN, seed: sampling.seed, solver };
    let (mut open, mut has_stage) = (Function::default(), false);
    loop {
        let (mut batch, mut lines) = (Vec::new(), 0);
        while lines < if matches!(batch.last(), Some(Part::End(_))) { BATCH_LINES } else { MOST_HELD_LINES }
            && let Some(part) = parts.next()?
        {
            if let Part::Block(block) = &part {
                let mut nodes =
                    block.stages.iter().flat_map(|stage| &stage.listing.nodes).map(|it| it.1.trim_start());
                // A register's name may leave the target unknown, and then a node's prefix in a later block may show it.
                if options.triple.is_none() && architecture.is_none_or(|it| it == Architecture::UNKNOWN) {
                    architecture = Architecture::shown_by(nodes.clone()).or(architecture);
                }
                if options.triple.is_none() && nodes.any(log::shows_r600) {
                    architecture = Some(Architecture::R600);
                }
                let is_named =
                    |name| block.stages.first().is_some_and(|it| Heading::names(&it.heading.function, name));
                if !function.is_none_or(is_named) {
                    continue;
                }
                lines += block
                    .stages
                    .iter()
                    .map(|it| 1 + it.listing.nodes.len() + it.listing.steps.len())
                    .sum::<usize>();
                has_stage |= !block.stages.is_empty();
            }
            batch.push(part);
        }
        let architecture = architecture.unwrap_or(Architecture::AMDGPU);
        let checker = Checker {
            architecture,
            is_byte_order_open: architecture.is_bi_endian && options.triple.is_none(),
            fixed_objects: None,
            search,
        };
        let is_last = batch.is_empty();
        let mut functions = check_batch(batch, &checker, &mut open, &mut report)?;
        functions.extend(is_last.then(|| std::mem::take(&mut open)));
        for function in functions {
            function.outcomes(&checker)?.into_iter().for_each(|outcome| report.add(outcome));
        }
        if is_last {
            return if has_stage { Ok(report) } else { Err(log::no_graph(function)) };
        }
    }
}

/// Checks each block by itself and adds it to the `open` function. Gives the functions that have ended.
fn check_batch(
    batch: Vec<Part>,
    checker: &Checker,
    open: &mut Function,
    report: &mut Stages,
) -> Result<Vec<Function>> {
    let jobs = Vec::from_iter(batch.iter().zip(blocks::machine_functions(&batch)));
    let summaries = parallel::map(&jobs, |&(part, function)| {
        let checker = Checker { fixed_objects: function.map(|it| &it.fixed_objects), ..*checker };
        if let Part::Block(block) = part { Some(summary(block, &checker)) } else { None }
    });
    let (mut summaries, mut ended) = (summaries.into_iter().flatten(), Vec::new());
    for part in batch {
        match part {
            Part::End(function) => ended.push(Function { phis: function.phis, ..std::mem::take(open) }),
            Part::Block(ref block @ Block { ref stages, .. }) => {
                let (summary, is_selection_checked) = summaries.next().expect("each block has one")?;
                report.selected += usize::from(is_selection_checked);
                let is_of_another =
                    open.blocks.last().is_some_and(|it| it.location.function != summary.location.function);
                if is_of_another || block.is_entry() {
                    ended.push(std::mem::take(open));
                }
                report.note_stages(stages.iter().filter(|_| stages.len() > 1).map(|it| &*it.heading.stage));
                open.blocks.push(summary);
            }
        }
    }
    Ok(ended)
}

/// With it comes whether the block's selection was checked too.
fn summary(block: &Block, checker: &Checker) -> Result<(Summary, bool)> {
    let (stages, location) =
        (stages::read(block), block.stages.first().map(|it| it.location()).unwrap_or_default());
    let (mut outcome, mut is_selection_checked) = (checker.block(block, &stages)?, false);
    let selected =
        block.stages.last().zip(block.selected.as_deref()).filter(|_| checker.architecture.is_amdgpu());
    if let Some((last, selected)) = selected.filter(|_| !matches!(outcome, Outcome::Fault(_))) {
        match selection::check(checker, [last, selected])? {
            Selection::Fault(fault) => (outcome, is_selection_checked) = (Outcome::Fault(fault), true),
            found => is_selection_checked = matches!(found, Selection::Checked),
        }
    }
    Ok((Summary::new(outcome, location, &stages), is_selection_checked))
}
