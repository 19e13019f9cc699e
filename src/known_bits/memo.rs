//! The facts found so far about one graph.

use hashbrown::HashMap;

use super::KnownBits;
use crate::dag::Value;

/// What is known of a value, or of each of the lanes that were asked about.
#[derive(Clone, Debug)]
pub(super) struct Facts<K = KnownBits> {
    pub known: K,
    pub sign_bits: u32,
}

/// The amounts of remaining depth for which an answer is the same. An answer that never met the
/// limit holds for any greater depth, so most nodes are computed once and not once a depth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Depths {
    pub least: u8,
    pub most: u8,
}

impl Depths {
    pub const ANY: Self = Self { least: 0, most: u8::MAX };
    pub const EXHAUSTED: Self = Self { least: 0, most: 0 };
    pub const NOT_EXHAUSTED: Self = Self { least: 1, most: u8::MAX };

    /// Narrows a user's depths to those that give the same answer for its operand.
    #[inline]
    pub fn depend_on(&mut self, operand: Self) {
        self.least = self.least.max(operand.least + 1);
        self.most = self.most.min(operand.most.saturating_add(1));
    }
}

#[derive(Debug)]
pub(super) struct Entry {
    pub facts: Facts,
    pub depths: Depths,
    value: Value,
    /// The node's previous entry.
    next: u32,
}

/// A question about some lanes of a vector: the value, the remaining depth, the hops and the lanes.
pub(super) type LaneKey = (Value, u8, u8, Box<[u32]>);

const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Memo {
    entries: Vec<Entry>,
    /// Each node's latest entry. It is never cleared: a stale index points past the end, or at
    /// an entry of another node.
    latest: Vec<u32>,
    pub by_lanes: HashMap<LaneKey, (Facts, Depths)>,
}

impl Memo {
    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
        if !self.by_lanes.is_empty() {
            self.by_lanes = HashMap::new();
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len() + self.by_lanes.len()
    }

    #[inline]
    pub fn make_room(&mut self, nodes: usize) {
        if self.latest.len() < nodes {
            self.latest.resize(nodes.next_power_of_two(), NONE);
        }
    }

    #[inline]
    pub fn entry(&self, index: u32) -> &Entry {
        &self.entries[index as usize]
    }

    #[inline]
    pub fn find(&self, value: Value, remaining: u8) -> Option<u32> {
        let mut index = self.latest[value.node.index()];
        loop {
            let entry = self.entries.get(index as usize).filter(|entry| entry.value.node == value.node)?;
            if entry.value == value && (entry.depths.least..=entry.depths.most).contains(&remaining) {
                return Some(index);
            }
            index = entry.next;
        }
    }

    #[inline]
    pub fn insert(&mut self, value: Value, facts: Facts, depths: Depths) -> u32 {
        let index = self.entries.len() as u32;
        let previous = std::mem::replace(&mut self.latest[value.node.index()], index);
        let is_live = self.entries.get(previous as usize).is_some_and(|entry| entry.value.node == value.node);
        self.entries.push(Entry { facts, depths, value, next: if is_live { previous } else { NONE } });
        index
    }
}
