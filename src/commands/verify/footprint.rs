//! The bytes that a block's volatile accesses touch, which no pass may change.

use std::collections::BTreeMap;

use crate::dag::{Dag, NodeId, Opcode, PRIVATE};
use crate::semantics::exec::Machine;

/// What one instruction's volatile private accesses touch.
pub(super) struct Footprint {
    pub node: NodeId,
    /// The first address and the size of each access; no address if it is poison.
    pieces: Vec<(Option<u32>, u32)>,
    pub is_exact: bool,
}

/// A block's footprints, keyed by the instruction's position in the block and by whether it stores.
pub(super) type Footprints = BTreeMap<(u32, bool), Footprint>;

pub(super) fn footprints(dag: &Dag, machine: &Machine) -> Footprints {
    let mut footprints = Footprints::new();
    for id in dag.ids() {
        let memory = dag[id].memory().filter(|memory| memory.volatile && memory.space == PRIVATE);
        let Some((address, memory)) = dag[id].address().zip(memory) else { continue };
        let key = (dag[id].source.order, dag[id].opcode() == Opcode::Store);
        let footprint =
            footprints.entry(key).or_insert(Footprint { node: id, pieces: Vec::new(), is_exact: true });
        footprint.pieces.push((machine.word(address).map(|address| address as u32), memory.ty.bytes()));
        footprint.is_exact &= machine[address].is_exact();
    }
    footprints
}

impl Footprint {
    /// The touched bytes as half-open ranges, sorted and merged, or `None` if an address is undefined.
    pub fn spans(&self) -> Option<Vec<(u64, u64)>> {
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

pub(super) fn describe(spans: Option<Vec<(u64, u64)>>) -> String {
    let Some(spans) = spans else { return "an undefined address".to_owned() };
    let spans: Vec<_> = spans.iter().map(|(start, end)| format!("{start:#x}..{end:#x}")).collect();
    format!("bytes {}", spans.join(" and "))
}
