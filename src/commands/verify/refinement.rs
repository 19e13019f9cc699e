//! Checking the combiner and the legaliser: the final graphs must refine those built from the IR.
//!
//! Both run on the same inputs and the same initial memory. After each block they must have handed the
//! same values to registers, calls and opaque nodes, left the same bytes in memory at each call and at
//! the end, touched the same bytes with each volatile access, and taken the same branch. Where the built
//! graph has poison or undefined bits, the final one may have anything. A branch or a store that depends
//! on such bits ends the comparison.

use super::claims::Violation;
use super::contents::{Contents, Mismatch, breaks_memory_model};
use super::counterexample::show;
use super::footprint::{Footprint, Footprints, describe, footprints};
use super::tape::{Choice, Replay};
use crate::dag::{Dag, NodeId, Opcode, Value};
use crate::report::verification::ViolationKind;
use crate::semantics::exec::{Checkpoint, Datum, InitialMemory, Machine, Program};

/// One execution of a block.
pub(super) struct Visit {
    block: usize,
    /// The operands' values for each node that no pass replaces, sorted by the node's serial number.
    observed: Vec<(NodeId, Vec<Datum>)>,
    checkpoints: Vec<Checkpoint>,
    footprints: Footprints,
    undefined_at: Option<Value>,
    may_be_undefined: bool,
    branches_exactly: bool,
}

impl Visit {
    pub fn new(block: usize, dag: &Dag, machine: &mut Machine) -> Self {
        use Opcode::*;
        const KEPT: [Opcode; 9] =
            [CopyToReg, Return, Call, Opaque, OpaqueRead, Atomic, BufferLoad, BufferStore, IntrinsicLoad];
        let stays = |&id: &NodeId| KEPT.contains(&dag[id].opcode());
        let datum = |&it: &Value| if dag.ty(it).bits() > 0 { machine[it].clone() } else { Datum::default() };
        let operands = |id: NodeId| dag[id].operands().iter().map(datum);
        let mut observed: Vec<_> = dag.ids().filter(stays).map(|id| (id, operands(id).collect())).collect();
        observed.sort_unstable_by_key(|&(id, _)| dag[id].serial);
        let terminator = &dag[dag.root()];
        Self {
            block,
            observed,
            footprints: footprints(dag, machine),
            undefined_at: machine.undefined_at,
            may_be_undefined: machine.may_be_undefined,
            branches_exactly: !matches!(terminator.opcode(), BrCond | Switch)
                || machine[terminator.operands()[1]].is_exact(),
            checkpoints: std::mem::take(&mut machine.memory.checkpoints),
        }
    }
}

/// Runs the `built` graphs on the inputs with which the final ones, `last`, made `visits`. Gives the first failure of
/// refinement, with the index of its visit.
pub(super) fn compare(
    built: &Program,
    last: &Program,
    visits: &[Visit],
    tape: &[Choice],
    initial_memory: InitialMemory,
) -> Option<(usize, Violation)> {
    let mut expected = Vec::new();
    let (_, memory) = built.run(&mut Replay::for_other_graphs(tape), initial_memory, |block, machine| {
        expected.push(Visit::new(block, &built.blocks[block].dag, machine));
        expected.len() < visits.len()
    });
    let mut contents = Contents::default();
    for (index, (before, after)) in expected.iter().zip(visits).enumerate() {
        if before.undefined_at.is_some() {
            break;
        }
        let pair = Pair {
            before,
            after,
            built: &built.blocks[before.block].dag,
            last: &last.blocks[after.block].dag,
        };
        let mut checkpoints = before
            .checkpoints
            .iter()
            .zip(&after.checkpoints)
            .take_while(|(built, _)| !built.has_inexact_address);
        let mut difference = pair.control();
        if difference.is_none() && after.undefined_at.is_none() {
            let mut mismatch =
                || checkpoints.find_map(|(a, b)| contents.compare([a, b], &memory.initial_memory));
            difference =
                pair.volatile_accesses().or_else(|| Some(pair.memory(mismatch()?))).or_else(|| pair.values());
        }
        if let Some(violation) = difference {
            return (!breaks_memory_model(&memory.touches)).then_some((index, violation));
        }
        if !before.branches_exactly
            || before.checkpoints.iter().any(|checkpoint| checkpoint.has_inexact_address)
        {
            break;
        }
    }
    None
}

/// The same visit of the built and of the final graphs.
struct Pair<'p, 'a> {
    before: &'p Visit,
    after: &'p Visit,
    built: &'p Dag<'a>,
    last: &'p Dag<'a>,
}

impl Pair<'_, '_> {
    /// `at` is a value of the final graph, if one is to blame.
    fn violation(&self, at: Option<Value>, line: u32, message: String) -> Violation {
        Violation { kind: ViolationKind::Rewrite, value: at.unwrap_or(self.last.entry()), line, message }
    }

    fn control(&self) -> Option<Violation> {
        if self.before.block != self.after.block {
            let message =
                "the final graphs reach this block, and the graphs as built go elsewhere.".to_owned();
            return Some(self.violation(None, self.last[self.last.root()].source.line, message));
        }
        let at = self.after.undefined_at.filter(|_| !self.before.may_be_undefined)?;
        let name = self.last[at].opcode().name();
        let message = format!("the behaviour of this {name} is undefined, and as built it was not.");
        Some(self.violation(Some(at), self.last[at].source.line, message))
    }

    fn volatile_accesses(&self) -> Option<Violation> {
        self.before.footprints.iter().filter(|(_, it)| it.is_exact).find_map(|(key, footprint)| {
            let (wanted, found) = (Some(footprint.spans()?), self.after.footprints.get(key));
            (wanted != found.and_then(Footprint::spans)).then(|| {
                let (new, old) =
                    (found.map_or("nothing".to_owned(), |it| describe(it.spans())), describe(wanted));
                let message = format!("the volatile access touches {new}, but as built it touched {old}.");
                let line = self.built[footprint.node].source.line;
                self.violation(found.map(|it| it.node.result(0)), line, message)
            })
        })
    }

    fn memory(&self, Mismatch { cell, built, last }: Mismatch) -> Violation {
        // A byte may have been written in an earlier block.
        let old = built.1.filter(|it| self.built.owns(it.node));
        let new = last.1.filter(|it| self.last.owns(it.node));
        let store = old.map(|it| &self.built[it]).or(new.map(|it| &self.last[it]));
        let line = store.map_or(0, |store| store.source.line);
        let place = format!("the byte at {:#x} in address space {}", cell.address, cell.space);
        self.violation(new, line, format!("{place} is left as {}, but as built it was {}.", last.0, built.0))
    }

    fn values(&self) -> Option<Violation> {
        self.after.observed.iter().find_map(|(id, operands)| {
            let node = &self.last[*id];
            let serial = |(id, _): &(NodeId, _)| self.built[*id].serial;
            let index = self.before.observed.binary_search_by_key(&node.serial, serial).ok()?;
            let mut all = node.operands().iter().zip(operands).zip(&self.before.observed[index].1);
            all.find_map(|((&operand, new), old)| {
                let ty = Some(self.last.ty(operand)).filter(|ty| ty.bits() > 0)?;
                new.fails_to_refine(old, ty)?;
                let (user, new, old) = (node.opcode().name(), show(new, ty), show(old, ty));
                let message = format!("the {user} is given {new}, but as built it was given {old}.");
                Some(self.violation(Some(operand), node.source.line, message))
            })
        })
    }
}
