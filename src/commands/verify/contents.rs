//! Comparing what the final graphs leave in memory with what the graphs as built leave there.

use hashbrown::HashMap;

use crate::dag::Value;
use crate::semantics::exec::{Byte, Cell, Certainty, Checkpoint, InitialMemory, Provenance, TracedAccess};

/// A byte that the built and the final graphs leave different. Each side is its value as text, and its store.
pub(super) struct Mismatch {
    pub cell: Cell,
    pub built: (String, Option<Value>),
    pub last: (String, Option<Value>),
}

/// What the built graphs and the final graphs have each written since the latest call.
#[derive(Default)]
pub(super) struct Contents {
    sides: [HashMap<Cell, Byte>; 2],
    calls: u32,
}

impl Contents {
    /// Applies the same checkpoint of the built and of the final graphs, and gives the lowest byte that differs.
    pub fn compare(
        &mut self,
        checkpoints: [&Checkpoint; 2],
        initial_memory: &InitialMemory,
    ) -> Option<Mismatch> {
        if std::mem::replace(&mut self.calls, checkpoints[0].calls) != checkpoints[0].calls {
            self.sides = Default::default();
        }
        for (side, checkpoint) in self.sides.iter_mut().zip(checkpoints) {
            side.extend(checkpoint.written.iter().copied());
        }
        let cells = checkpoints.iter().flat_map(|checkpoint| &checkpoint.written).map(|&(cell, _)| cell);
        let unwritten = |cell| initial_memory.found.get(&(cell, self.calls)).map(|&bits| Some(bits));
        let content =
            |side: usize, cell| self.sides[side].get(&cell).map(|byte| byte.bits).or_else(|| unwritten(cell));
        let is_undefined = |byte: &Byte| byte.bits.is_none() || byte.taint.certainty != Certainty::Exact;
        let is_free = |cell| self.sides[0].get(&cell).is_some_and(is_undefined);
        // A plain store of the value that a volatile load has just read may be deleted.
        let is_put_back = |cell| {
            !self.sides[1].contains_key(&cell)
                && content(0, cell) == Some(initial_memory.last_volatile_load(cell))
        };
        let differs = |cell| content(0, cell) != content(1, cell) && !is_put_back(cell);
        let cell = cells.filter(|&cell| !is_free(cell) && differs(cell)).min()?;
        let [built, last] = [0, 1].map(|side| {
            let words = match content(side, cell) {
                Some(Some(bits)) => format!("{bits:#04x}"),
                Some(None) => "poison".to_owned(),
                None => "what it held before".to_owned(),
            };
            (words, self.sides[side].get(&cell).map(|byte| byte.writer))
        });
        Some(Mismatch { cell, built, last })
    }
}

/// Whether a run did what the IR rules out and the passes rely on: it reached the end of memory, or wrote
/// a byte that it also reached as part of another object, by an invariant load, or as the source of the same copy.
pub(super) fn breaks_memory_model(touches: &[TracedAccess]) -> bool {
    let mut touches = touches.to_vec();
    touches.sort_unstable_by_key(|touch| (touch.first.space, touch.first.address));
    let is_within = |a: &TracedAccess, b: &TracedAccess| {
        a.first.space == b.first.space && b.first.address - a.first.address < a.memory.ty.bytes().into()
    };
    let are_apart = |a: &TracedAccess, b: &TracedAccess| {
        let are_other_objects = match (a.provenance, b.provenance) {
            (Provenance::None, _) | (_, Provenance::None) => false,
            (a, b) => a != b || a == Provenance::Several,
        };
        are_other_objects
            || a.memory.object.is_apart_from(b.memory.object)
            || a.memory.is_in_another_space(b.memory)
            || a.is_store != b.is_store
                && (a.memory.invariant || b.memory.invariant || a.instruction == b.instruction)
    };
    touches.iter().enumerate().any(|(index, a)| {
        let mut overlapping = touches[index + 1..].iter().take_while(|b| is_within(a, b));
        a.reaches_end || overlapping.any(|b| (a.is_store || b.is_store) && are_apart(a, b))
    })
}
