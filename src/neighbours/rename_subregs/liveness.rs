//! Where some lanes of a register are live, and which value they hold there.
//!
//! A value starts at a def, or at the entry of a block where values merge. Liveness grows backwards
//! from one read at a time, in LLVM's order. The order matters once lanes are undefined on some path:
//! LLVM places a merge only if it notices the gap while it searches for that read, and the pass inserts
//! an `IMPLICIT_DEF` only before a merge. A plain data-flow solution would insert more than LLVM does.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use crate::support::cfg::Cfg;

/// A position in a block. As in LLVM, each instruction has four slots. Slot 0 is the block's entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SlotIndex {
    pub block: usize,
    slot: usize,
}

impl SlotIndex {
    /// Just before the instruction at `position`, counted from 1.
    pub fn new(block: usize, position: usize) -> Self {
        Self { block, slot: 4 * position }
    }

    pub fn exit(block: usize) -> Self {
        Self { block, slot: usize::MAX - 1 }
    }

    pub fn is_entry(self) -> bool {
        self.slot == 0
    }

    /// Just before this point's instruction.
    pub fn before(self) -> Self {
        Self { slot: self.slot & !3, ..self }
    }

    /// Where the instruction's reads end and its defs begin. An early clobber comes a slot sooner.
    pub fn access(self, early: bool) -> Self {
        Self { slot: self.before().slot + 2 - usize::from(early), ..self }
    }

    /// Just after the instruction, where a dead def has ended.
    pub fn after(self) -> Self {
        Self { slot: self.slot | 3, ..self }
    }
}

/// An index into [`LiveRange::values`].
pub(super) type Value = usize;

/// What the lanes hold at some point of a block, as far as is known.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    /// The block has not written the lanes, so its predecessors decide.
    Inherited,
    /// An `undef` def of other lanes has made these lanes undefined.
    Discarded,
    Holds(Value),
}

/// What the lanes hold in part of one block, up to but not including the slot `end`.
#[derive(Clone, Copy)]
struct Segment {
    content: Content,
    end: usize,
}

const TO_EXIT: usize = usize::MAX;

/// The liveness of one group of lanes, or of a whole register.
pub(super) struct LiveRange {
    /// Where each value starts: the defs in the order given, then the merges.
    pub values: Vec<SlotIndex>,
    /// A segment for each instruction that defines or discards the lanes, in program order.
    writes: Vec<(SlotIndex, Segment)>,
    live_in: BTreeMap<usize, Segment>,
}

impl LiveRange {
    pub fn new(
        cfg: &Cfg,
        defs: impl Iterator<Item = SlotIndex>,
        discards: impl Iterator<Item = SlotIndex>,
        reads: impl Iterator<Item = SlotIndex>,
    ) -> Self {
        // If one instruction writes the lanes several times, only its first def counts.
        let defs = defs.enumerate().map(|(order, at)| (at, Some(order)));
        let mut points: Vec<_> = defs.chain(discards.map(|at| (at.access(false), None))).collect();
        points.sort_by_key(|(at, _)| at.before());
        points.dedup_by_key(|(at, _)| at.before());
        let mut by_order: Vec<_> = (0..points.len()).filter(|&index| points[index].1.is_some()).collect();
        by_order.sort_unstable_by_key(|&index| points[index].1);

        let dead = |at: SlotIndex| (at, Segment { content: Content::Discarded, end: at.after().slot });
        let mut writes: Vec<_> = points.iter().map(|&(at, _)| dead(at)).collect();
        for (value, &index) in by_order.iter().enumerate() {
            writes[index].1.content = Content::Holds(value);
        }
        let values = by_order.iter().map(|&index| points[index].0).collect();

        let mut calc = LiveRangeCalc {
            cfg,
            range: Self { values, writes, live_in: BTreeMap::new() },
            exits: HashMap::new(),
            reached: HashSet::new(),
            unreached: HashSet::new(),
        };
        reads.for_each(|read| calc.extend_to(read));
        calc.range
    }

    pub fn value_at(&self, point: SlotIndex) -> Option<Value> {
        let segment = match self.last_write(point) {
            Some(index) => &self.writes[index].1,
            None => self.live_in.get(&point.block)?,
        };
        match segment.content {
            Content::Holds(value) if segment.end > point.slot => Some(value),
            _ => None,
        }
    }

    /// The value that is live right up to a def.
    pub fn value_before(&self, def: SlotIndex) -> Option<Value> {
        self.value_at(SlotIndex { slot: def.slot - 1, ..def })
    }

    /// Pairs of values that must share a register: a merge and its inputs, a def and the value it updates.
    pub fn links(&self, cfg: &Cfg) -> impl Iterator<Item = (Value, Value)> {
        self.values.iter().enumerate().flat_map(move |(value, &start)| {
            let merged = if start.is_entry() { &cfg.predecessors[start.block][..] } else { &[] };
            let updated = if start.is_entry() { None } else { self.value_before(start) };
            let inputs =
                merged.iter().filter_map(|&block| self.value_at(SlotIndex::exit(block))).chain(updated);
            inputs.map(move |input| (value, input))
        })
    }

    /// The blocks that the range is live into, in no order, each with its value.
    pub fn entries(&self) -> impl Iterator<Item = (usize, Value)> {
        self.live_in.keys().filter_map(|&block| Some((block, self.value_at(SlotIndex::new(block, 0))?)))
    }

    /// Each block in which the range may be live, in no order and perhaps repeated.
    pub fn blocks(&self) -> impl Iterator<Item = usize> {
        self.live_in.keys().copied().chain(self.writes.iter().map(|(at, _)| at.block))
    }

    /// The last write in the point's block, up to and including the point.
    fn last_write(&self, point: SlotIndex) -> Option<usize> {
        let index = self.writes.partition_point(|&(at, _)| at <= point).checked_sub(1)?;
        (self.writes[index].0.block == point.block).then_some(index)
    }

    /// Keeps the block's own value, if it has one, alive up to the slot `end`.
    fn extend_within(&mut self, block: usize, end: usize) -> Content {
        let segment = match self.last_write(SlotIndex { block, slot: end - 1 }) {
            Some(index) => Some(&mut self.writes[index].1),
            None => self.live_in.get_mut(&block),
        };
        segment.map_or(Content::Inherited, |segment| {
            segment.end = segment.end.max(end);
            segment.content
        })
    }

    fn is_live_somewhere_in(&self, block: usize) -> bool {
        let first = self.writes.partition_point(|(at, _)| at.block < block);
        let mut writes = self.writes[first..].iter().take_while(|(at, _)| at.block == block);
        self.live_in.contains_key(&block) || writes.any(|(_, segment)| segment.content != Content::Discarded)
    }
}

/// A search for a def that visits more blocks than this records its whole path, so that long chains
/// of blocks stay linear. Shorter ones record only what LLVM does, since that shapes later answers.
const LONG_SEARCH: usize = 64;

/// Extends a live range to its reads, and remembers what earlier reads showed about the blocks.
struct LiveRangeCalc<'a> {
    cfg: &'a Cfg,
    range: LiveRange,
    exits: HashMap<usize, Content>,
    /// Blocks whose entry some def reaches.
    reached: HashSet<usize>,
    /// Blocks taken to be undefined on entry.
    unreached: HashSet<usize>,
}

impl LiveRangeCalc<'_> {
    fn extend_to(&mut self, read: SlotIndex) {
        if self.range.extend_within(read.block, read.slot) != Content::Inherited {
            return;
        }
        let (mut blocks, only_value, is_in_loop) = self.walk_back(read.block);
        let end = |block| if block == read.block && !is_in_loop { read.slot } else { TO_EXIT };
        if let Some(value) = only_value {
            blocks.into_iter().for_each(|block| self.set_live_in(block, value, end(block)));
            return;
        }
        if blocks.len() > 4 {
            // LLVM sorts a longer list, and the order decides which answers `is_reached` caches.
            blocks.sort_unstable();
        }
        blocks.retain(|&block| self.is_reached(block) && self.cfg.rank[block].is_some());
        self.place_merges(&blocks, end);
    }

    /// Searches backwards from `start` for defs. Returns the blocks that the lanes must now be live into; the
    /// reaching value, if the search met only one and no undefined path; and whether it looped back to
    /// `start`.
    fn walk_back(&mut self, start: usize) -> (Vec<usize>, Option<Value>, bool) {
        let mut blocks = vec![start];
        let (mut found, mut is_mixed, mut is_in_loop) = (None, false, false);
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            next += 1;
            is_mixed |= self.cfg.predecessors[block].is_empty();
            for &from in &self.cfg.predecessors[block] {
                let content = *self.exits.entry(from).or_insert_with(|| {
                    let content = self.range.extend_within(from, TO_EXIT);
                    match content {
                        Content::Inherited if from == start => is_in_loop = true,
                        Content::Inherited => blocks.push(from),
                        _ => {}
                    }
                    content
                });
                match content {
                    Content::Holds(value) => is_mixed |= *found.get_or_insert(value) != value,
                    Content::Discarded => is_mixed = true,
                    Content::Inherited => {}
                }
            }
        }
        (blocks, found.filter(|_| !is_mixed), is_in_loop)
    }

    fn set_live_in(&mut self, block: usize, value: Value, end: usize) {
        self.range.live_in.insert(block, Segment { content: Content::Holds(value), end });
        if end == TO_EXIT {
            self.exits.insert(block, Content::Holds(value));
        }
    }

    /// Whether a def reaches the entry of `block`.
    fn is_reached(&mut self, block: usize) -> bool {
        if self.reached.contains(&block) || self.unreached.contains(&block) {
            return self.reached.contains(&block);
        }
        // Each entry is a block to visit, and the index in the queue of the successor that led to it.
        let mut queue: Vec<_> = self.cfg.predecessors[block].iter().map(|&from| (from, None)).collect();
        let mut queued: HashSet<_> = self.cfg.predecessors[block].iter().copied().collect();
        let mut passed = vec![block];
        let mut next = 0;
        while let Some(&(from, _)) = queue.get(next) {
            match self.is_defined_at_exit(from) {
                Some(true) => {
                    self.reached.extend(self.cfg.successors[from].iter().chain([&block]));
                    if next > LONG_SEARCH {
                        let path = std::iter::successors(queue[next].1, |&index: &usize| queue[index].1);
                        self.reached.extend(path.map(|index| queue[index].0));
                    }
                    return true;
                }
                Some(false) => {}
                None => {
                    passed.push(from);
                    let earlier =
                        self.cfg.predecessors[from].iter().filter(|&&earlier| queued.insert(earlier));
                    queue.extend(earlier.map(|&earlier| (earlier, Some(next))));
                }
            }
            next += 1;
        }
        self.unreached.extend(passed);
        false
    }

    /// Whether the lanes are defined at the end of `block`, or `None` if that depends on its predecessors.
    fn is_defined_at_exit(&mut self, block: usize) -> Option<bool> {
        match self.range.last_write(SlotIndex::exit(block)).map(|index| self.range.writes[index].1.content) {
            Some(Content::Discarded) => {
                // LLVM takes such a block to be undefined on entry too, whether or not it is.
                if !self.range.is_live_somewhere_in(block) {
                    self.unreached.insert(block);
                }
                Some(false)
            }
            Some(_) => Some(true),
            None if self.range.live_in.contains_key(&block) => Some(true),
            None if self.unreached.contains(&block) => Some(false),
            None => self.reached.contains(&block).then_some(true),
        }
    }

    /// Gives each block its dominator's value, or a merge if other values reach it: LLVM's `updateSSA`.
    fn place_merges(&mut self, blocks: &[usize], end: impl Fn(usize) -> usize) {
        let cfg = self.cfg;
        let mut unsettled: HashSet<_> = blocks.iter().copied().collect();
        let mut work: BTreeSet<_> = blocks.iter().map(|&block| (cfg.rank[block], block)).collect();
        while let Some((_, block)) = work.pop_first() {
            let value = match self.inherited(block) {
                Some(Content::Holds(value)) => value,
                Some(_) => continue,
                None => {
                    unsettled.remove(&block);
                    self.range.values.push(SlotIndex::new(block, 0));
                    self.range.values.len() - 1
                }
            };
            if self.range.value_at(SlotIndex::new(block, 0)) != Some(value) {
                self.set_live_in(block, value, end(block));
                let affected = cfg.successors[block].iter().chain(&cfg.dominated[block]);
                work.extend(
                    affected.filter(|&next| unsettled.contains(next)).map(|&next| (cfg.rank[next], next)),
                );
            }
        }
    }

    /// What `block` inherits from its immediate dominator, or `None` if it needs a merge.
    fn inherited(&self, block: usize) -> Option<Content> {
        let dominator = self.cfg.dominator[block]?;
        let above = *self.exits.get(&dominator)?;
        let is_newer = |content: Content| match content {
            _ if content == above => false,
            Content::Holds(value) => self.cfg.dominates(dominator, self.range.values[value].block),
            Content::Discarded => true,
            Content::Inherited => false,
        };
        let mut incoming = self.cfg.predecessors[block].iter().filter_map(|from| self.exits.get(from));
        (!incoming.any(|&content| is_newer(content))).then_some(above)
    }
}
