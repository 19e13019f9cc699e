//! Checking one block: each of its stages against the one before.

use super::bindings;
use super::blame::Blame;
use super::blocks::{Block, Stage};
use super::compare::{Search, TOO_LARGE, Verdict};
use super::observed::Observations;
use crate::Result;
use crate::report::stages::Outcome;
use crate::semantics::printed::encode::{Bindings, Encoded, Trust, encode};
use crate::semantics::printed::world::World;
use crate::semantics::terms::term::Terms;
use crate::syntax::log::{FixedObjects, Graph};
use crate::targets::Architecture;

const BYTE_ORDER: &str = "(the byte order; give -mtriple)";

#[derive(Clone, Copy)]
pub(super) struct Checker<'c> {
    pub architecture: Architecture,
    /// Whether the target may be big-endian, since only the names of its nodes have shown it.
    pub is_byte_order_open: bool,
    pub fixed_objects: Option<&'c FixedObjects>,
    pub search: Search<'c>,
}

/// A stage and its graph, or else why it has none.
pub(super) type Read<'s> = (&'s Stage, Result<Graph<'s>, &'static str>);

/// `obstacle` is the node or the limit that stopped the check at `stage`.
pub(super) fn not_checked(obstacle: &str, stage: &Stage) -> Outcome {
    Outcome::NotChecked(obstacle.to_owned(), stage.location())
}

/// The stages of a block that `is_wanted` accepts by their index, with their graphs.
fn read_some(Block { stages, .. }: &Block, is_wanted: impl Fn(usize) -> bool) -> Vec<Read<'_>> {
    let wanted = (0..stages.len()).filter(|&at| is_wanted(at));
    wanted.map(|at| (&stages[at], stages[at].graph(&stages[at.saturating_sub(1)]))).collect()
}

/// A block's stages with their graphs. Most leave the graph as it is, and of those that are alike only the first is kept.
pub(super) fn read(block @ Block { stages, .. }: &Block) -> Vec<Read<'_>> {
    read_some(block, |at| {
        at == 0 || !stages[at].is_like(&stages[at - 1]) || stages[at].listing.is_interrupted
    })
}

impl Checker<'_> {
    /// The block's first fault, or else the first reason why it is not checked.
    pub fn block(&self, block: &Block, stages: &[Read]) -> Result<Outcome> {
        let mut outcome = self.stages(stages, false)?;
        if let Outcome::Fault(fault) = &outcome {
            if !self.is_byte_order_open || matches!(self.stages(stages, true)?, Outcome::Fault(_)) {
                // A report quotes the stage right before the one that departs, which may have been left out as a repeat.
                let adjacent = self.stages(&read_some(block, |_| true), false)?;
                return Ok(if matches!(adjacent, Outcome::Fault(_)) { adjacent } else { outcome });
            }
            let departing = stages.iter().find(|it| it.0.line == fault.after.line).unwrap_or(&stages[0]);
            outcome = not_checked(BYTE_ORDER, departing.0);
        }
        let unread = stages.iter().find_map(|(stage, graph)| Some(not_checked(graph.as_ref().err()?, stage)));
        Ok(unread.or(block.damage().map(|(why, place)| Outcome::NotChecked(why, place))).unwrap_or(outcome))
    }

    fn stages(&self, stages: &[Read], is_big_endian: bool) -> Result<Outcome> {
        let terms = Terms::default();
        let mut world = World::new(&terms, self.architecture, is_big_endian);
        world.fixed_objects = self.fixed_objects;
        let (mut outcome, mut before) = (Outcome::Checked, None::<(&Stage, _)>);
        for (stage, graph) in stages.iter().filter(|_| stages.len() > 1) {
            let trust =
                if world.has_no_stage() { Trust::All } else { Trust::NewInputs(world.unknowns.count()) };
            let after =
                graph.as_ref().ok().and_then(|graph| encode(&world, graph, &Bindings::default(), trust));
            let found = match (&before, &after) {
                (Some((earlier, before)), Some(after)) => {
                    self.pair(&world, [*earlier, *stage], before, after)?
                }
                (_, None) => not_checked(TOO_LARGE, stage),
                (None, Some(_)) => Outcome::Checked,
            };
            match (&found, &outcome) {
                (Outcome::Fault(_), _) => return Ok(found),
                (_, Outcome::Checked) => outcome = found,
                _ => {}
            }
            before = after.inspect(|after| world.add_stage(after)).map(|after| (*stage, after));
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
        // Only legalisation replaces inputs.
        let (guesses, is_certain) = match stages[1].heading.stage.starts_with("optimized") {
            true => (vec![Bindings::default()], true),
            false => bindings::guesses(unbound, after),
        };
        let (assumed, mut obstacle) = (world.unknowns.table.borrow().assumed.clone(), None);
        for bindings in &guesses {
            let bound = (!bindings.is_empty())
                .then(|| encode(world, unbound.graph, bindings, unbound.trust))
                .flatten();
            let encoded = [bound.as_ref().unwrap_or(unbound), after];
            match Observations::of(world, encoded).judge(self.search)? {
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
