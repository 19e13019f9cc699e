//! Checking that each stage of a real LLVM's log refines the one before.
//!
//! A stage is turned into terms, as are the registers and the memory that it writes and the branch that it
//! takes. Most of those are plainly equal in two stages. For the rest, `verify` tries inputs and `prove` also asks
//! a solver. A difference is a fault only if no unknown node can be its cause.

mod bindings;
mod blame;
mod blocks;
mod compare;
mod explain;
mod observed;

use std::io::BufRead;

use fastrand::Rng;

use crate::report::stages::{GraphLocation, Outcome, Stages};
use crate::semantics::printed::encode::{Bindings, Encoded, encode};
use crate::semantics::printed::world::World;
use crate::semantics::terms::term::Terms;
use crate::support::parallel;
use crate::syntax::log::{self, Heading};
use crate::targets::Architecture;
use crate::{Options, Result, Sampling, Solver};
use blame::Blame;
use blocks::{Blocks, Stage};
use compare::{Comparison, TOO_LARGE, Verdict};
pub use explain::explain_log;

/// A stage has no loops and few inputs, so each run tries this many.
const INPUTS_PER_RUN: usize = 20;
/// Blocks are held until they have this many lines, and then checked on all cores.
const BATCH_LINES: usize = 20_000;

/// Checks that each stage of each block of a `-debug-only=isel` log refines the one before, on sampled inputs.
/// With a `solver`, it also proves that there is no other input on which they differ.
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
    let (mut blocks, mut report) = (Blocks::new(log), Stages::new(solver.is_some()));
    let mut architecture = options.triple.as_deref().map(Architecture::of_triple);
    loop {
        let (mut batch, mut lines) = (Vec::new(), 0);
        while let Some(block) = (lines < BATCH_LINES).then(|| blocks.next()).transpose()?.flatten() {
            let nodes = block.iter().flat_map(|stage| &stage.listing.nodes).map(|it| it.1.trim_start());
            // A register's name may leave the target unknown, and then a node's prefix in a later block may show it.
            if options.triple.is_none() && architecture.is_none_or(|it| it == Architecture::UNKNOWN) {
                architecture = log::architecture(nodes).or(architecture);
            }
            if function.is_none_or(|name| Heading::names(&block[0].heading.function, name)) {
                lines +=
                    block.iter().map(|it| 1 + it.listing.nodes.len() + it.listing.steps.len()).sum::<usize>();
                batch.push(block);
            }
        }
        if batch.is_empty() {
            break;
        }
        let checker =
            Checker { architecture: architecture.unwrap_or(Architecture::AMDGPU), sampling, solver };
        for outcome in parallel::map(&batch, |block| checker.block(block)) {
            report.add(outcome?);
        }
    }
    if report.blocks == 0 { Err(log::no_graph(function)) } else { Ok(report) }
}

struct Checker<'c> {
    architecture: Architecture,
    sampling: Sampling,
    solver: Option<&'c Solver>,
}

/// `obstacle` is the node or the limit that stopped the check at `stage`.
fn not_checked(obstacle: &str, stage: &Stage) -> Outcome {
    let Heading { function, block, stage: name } = stage.heading.clone();
    let place = GraphLocation { file: String::new(), function, block, stage: name, line: stage.line };
    Outcome::NotChecked(obstacle.to_owned(), place)
}

impl Checker<'_> {
    /// The block's first fault, or else the first reason why two of its stages were not compared.
    fn block(&self, stages: &[Stage]) -> Result<Outcome> {
        if let [only] = stages {
            return Ok(not_checked("(only one stage)", only));
        }
        let graphs: Vec<_> =
            (0..stages.len()).map(|at| stages[at].graph(&stages[at.saturating_sub(1)])).collect();
        let terms = Terms::default();
        let world = World::new(&terms, self.architecture);
        let encoded = |at: usize| {
            let graph = graphs[at].as_ref().map_err(|&why| (why, at))?;
            encode(&world, graph, &Bindings::default()).ok_or((TOO_LARGE, at))
        };
        let (mut outcome, mut before) = (Outcome::Checked, encoded(0));
        for at in 1..stages.len() {
            let after = encoded(at);
            let found = match (&before, &after) {
                (Ok(before), Ok(after)) => {
                    self.pair(&world, [&stages[at - 1], &stages[at]], before, after)?
                }
                (Err((why, at)), _) | (_, Err((why, at))) => not_checked(why, &stages[*at]),
            };
            match (&found, &outcome) {
                (Outcome::Fault(_), _) => return Ok(found),
                (_, Outcome::Checked) => outcome = found,
                _ => {}
            }
            before = after;
        }
        Ok(outcome)
    }

    /// Compares two stages under each guess at what the later one calls the inputs of the earlier one.
    fn pair<'t>(
        &self,
        world: &World<'t>,
        stages: [&Stage; 2],
        unbound: &Encoded<'t, '_>,
        after: &Encoded<'t, '_>,
    ) -> Result<Outcome> {
        let (guesses, is_certain) = bindings::guesses(unbound, after);
        let (runs, assumed) =
            (self.sampling.runs as usize * INPUTS_PER_RUN, world.unknowns.table.borrow().assumed.clone());
        let mut obstacle = None;
        for bindings in &guesses {
            let bound = (!bindings.is_empty()).then(|| encode(world, unbound.graph, bindings)).flatten();
            let (encoded, rng) =
                ([bound.as_ref().unwrap_or(unbound), after], &mut Rng::with_seed(self.sampling.seed));
            match (Comparison { world, stages: encoded, runs, solver: self.solver, rng }).judge()? {
                Verdict::Refines => return Ok(Outcome::Checked),
                Verdict::Fault(observed, input) if is_certain => {
                    let fault = Blame { world, stages, encoded, input: &input }.fault(&observed);
                    return Ok(Outcome::Fault(Box::new(fault)));
                }
                Verdict::Fault(..) => {}
                Verdict::NotChecked(node) => _ = obstacle.get_or_insert(node),
            }
            world.unknowns.table.borrow_mut().assumed.clone_from(&assumed);
        }
        Ok(not_checked(&obstacle.or(guesses[0].keys().min().cloned()).unwrap_or_default(), stages[1]))
    }
}
