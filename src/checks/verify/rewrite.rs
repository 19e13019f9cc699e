//! Checking the combiner and the legaliser: a volatile private access must touch the same bytes in
//! the final graphs as in those that were built from the IR.
//!
//! Only what both must agree on is compared. An address that depends on an opaque result, on
//! undefined bits or on a load that may have been rewritten is left out, and a branch on such a
//! value ends the comparison.

use std::collections::BTreeMap;

use super::claims::Violation;
use super::tape::{Choice, Replay};
use crate::checks::exec::{End, Machine, Program};
use crate::dag::{Dag, NodeId, Opcode, PRIVATE};
use crate::report::verification::ViolationKind;

/// What one instruction's volatile private accesses touch.
struct Footprint {
    node: NodeId,
    /// The first address and the size of each access; no address if it is poison.
    pieces: Vec<(Option<u32>, u32)>,
    is_arbitrary: bool,
}

/// One execution of a block.
pub(super) struct Visit {
    block: usize,
    /// By the instruction's place in the block, and whether it stores.
    footprints: BTreeMap<(u32, bool), Footprint>,
    branches_arbitrarily: bool,
}

pub(super) fn volatile_accesses<'d>(dag: &'d Dag) -> impl Iterator<Item = NodeId> + 'd {
    dag.ids().filter(|&id| dag[id].memory().is_some_and(|memory| memory.volatile && memory.space == PRIVATE))
}

impl Visit {
    pub fn new(block: usize, dag: &Dag, machine: &Machine) -> Self {
        let mut footprints = BTreeMap::new();
        for id in volatile_accesses(dag) {
            let Some((address, memory)) = dag[id].address().zip(dag[id].memory()) else { continue };
            let key = (dag[id].source.order, dag[id].opcode() == Opcode::Store);
            let empty = Footprint { node: id, pieces: Vec::new(), is_arbitrary: false };
            let footprint = footprints.entry(key).or_insert(empty);
            footprint.pieces.push((machine.word(address).map(|address| address as u32), memory.ty.bytes()));
            footprint.is_arbitrary |= machine[address].is_arbitrary;
        }
        let terminator = &dag[dag.root()];
        let branches_arbitrarily = matches!(terminator.opcode(), Opcode::BrCond | Opcode::Switch)
            && machine[terminator.operands()[1]].is_arbitrary;
        Self { block, footprints, branches_arbitrarily }
    }
}

impl Footprint {
    /// The runs of bytes, each as its first address and the one after its last; none for poison.
    fn spans(&self) -> Option<Vec<(u64, u64)>> {
        let mut pieces = Vec::new();
        for &(address, bytes) in &self.pieces {
            let (start, end) = (u64::from(address?), u64::from(address?) + u64::from(bytes));
            // An access that wraps around the address space is undefined, like one at poison.
            pieces.push((end < 1 << 32).then_some((start, end))?);
        }
        pieces.sort_unstable();
        pieces.dedup_by(|next, span| {
            let joins = next.0 <= span.1;
            span.1 = if joins { span.1.max(next.1) } else { span.1 };
            joins
        });
        Some(pieces)
    }
}

fn describe(spans: Option<Vec<(u64, u64)>>) -> String {
    let Some(spans) = spans else { return "an undefined address".to_owned() };
    let spans: Vec<_> = spans.iter().map(|(start, end)| format!("{start:#x}..{end:#x}")).collect();
    format!("bytes {}", spans.join(" and "))
}

/// Runs the `built` graphs on the inputs with which the `last` ones made `visits`, and gives the
/// first difference with the index of its visit.
pub(super) fn compare(
    built: &Program,
    last: &Program,
    visits: &[Visit],
    tape: &[Choice],
) -> Option<(usize, Violation)> {
    let mut expected = Vec::new();
    let end = built.run(&mut Replay::for_other_graphs(tape), |block, machine| {
        expected.push(Visit::new(block, &built.blocks[block].dag, machine));
    });
    if end == End::Undefined {
        return None;
    }
    for (index, (before, after)) in expected.iter().zip(visits).enumerate() {
        let dag = &last.blocks[after.block].dag;
        let violation = |node: NodeId, line, message| {
            Some((index, Violation { kind: ViolationKind::Rewrite, value: node.result(0), line, message }))
        };
        if before.block != after.block {
            let message =
                "the final graphs reach this block, and the graphs as built go elsewhere.".to_owned();
            return violation(NodeId(0), dag[dag.root()].source.line, message);
        }
        for (key, footprint) in before.footprints.iter().filter(|(_, footprint)| !footprint.is_arbitrary) {
            let (wanted, found) = (footprint.spans(), after.footprints.get(key));
            if wanted.is_some() && wanted != found.and_then(Footprint::spans) {
                let touched = found.map_or("nothing".to_owned(), |found| describe(found.spans()));
                return violation(
                    found.map_or(NodeId(0), |found| found.node),
                    built.blocks[before.block].dag[footprint.node].source.line,
                    format!(
                        "the volatile access touches {touched}, but as built it touched {}.",
                        describe(wanted)
                    ),
                );
            }
        }
        if before.branches_arbitrarily {
            break;
        }
    }
    None
}
