//! The walk from a value to the operands that its facts depend on.
//!
//! LLVM's walk recurses as LLVM does, down to the depth limit. The second walk, for the experiments,
//! does so too, or with no limit settles operands first, so that the memo answers each of its questions.

use super::extras::Extras;
use super::memo::{EntryId, Facts, Memo, Reach};
use super::{Known, KnownBits};
use crate::dag::{Dag, Node, Opcode, Value};
use crate::support::bits::{Word, with_word};
use crate::support::experiment::Experiment;

/// A question about some lanes passes through this many vector nodes before it is widened to all
/// lanes. That is beyond LLVM's own reach, and keeps the number of distinct questions small.
const MOST_HOPS: u8 = 8;

/// With no more depth left than this, a node of two operands that is cut short is worked out again
/// when asked again, unless it found nothing. That is cheaper than remembering it, and never more work than LLVM does.
const SHALLOW: u8 = 6;

/// The remaining depth of every question that has no limit.
pub(super) const UNLIMITED: u8 = Reach::CUT_SHORT - 1;

/// The facts of one graph, as LLVM or as the experiments find them.
#[derive(Debug, Default)]
pub(super) struct Walk {
    pub memo: Memo,
    /// Whether this is the second walk, which reads `extras`.
    pub is_best: bool,
    pub extras: Extras,
    /// Values that wait for their operands, each with the next operand to look at.
    waiting: Vec<(Value, u32)>,
}

/// The lanes that a question is about, in rising order; `None` for all, and for a scalar.
pub(super) type Lanes<'l> = Option<&'l [u32]>;

/// Which part of a value a question is about, and how many vector nodes it has passed.
#[derive(Clone, Copy, Default)]
struct Part<'l> {
    lanes: Lanes<'l>,
    hops: u8,
}

/// One node whose facts are being worked out.
pub(super) struct Visit<'v, 'a> {
    pub walk: &'v mut Walk,
    pub dag: &'v Dag<'a>,
    pub node: &'v Node<'a>,
    /// The width of one lane.
    pub width: u32,
    pub lanes: Lanes<'v>,
    /// The depth that remains for the operands.
    below: u8,
    hops: u8,
    /// How the operands' answers that this visit has read depend on the depth.
    pub reach: Reach,
}

impl Walk {
    /// The answer about all lanes of `value`.
    pub fn locate(&mut self, dag: &Dag, value: Value, remaining: u8) -> EntryId {
        if let Some(place) = self.memo.find(value, remaining) {
            return place;
        }
        let width = dag.ty(value).lane_bits();
        assert!(width > 0, "{value} has no bits");
        with_word!(width, W => self.compute::<W>(dag, value, remaining))
    }

    /// The second walk's answer, whatever the order of the graph's nodes.
    pub fn settle(&mut self, dag: &Dag, value: Value, remaining: u8) -> EntryId {
        if !self.extras.experiments.has(Experiment::NoDepthLimit) {
            return self.locate(dag, value, remaining);
        }
        let (mut user, mut next) = (value, 0);
        loop {
            let found = self.memo.find(user, UNLIMITED);
            let is_input = dag[user].memory().is_some()
                || matches!(dag[user].opcode, Opcode::Opaque | Opcode::OpaqueRead);
            let reads_operands =
                found.is_none() && user.result == 0 && !(is_input && self.extras.rules.is_empty());
            match dag[user].operands().get(next as usize).filter(|_| reads_operands) {
                Some(&operand) if dag.ty(operand).lane_bits() == 0 => next += 1,
                Some(&operand) => {
                    self.waiting.push((user, next + 1));
                    (user, next) = (operand, 0);
                }
                None => {
                    let place = found.unwrap_or_else(|| self.locate(dag, user, UNLIMITED));
                    let Some(resumed) = self.waiting.pop() else { return place };
                    (user, next) = resumed;
                }
            }
        }
    }

    fn compute<W: Word>(&mut self, dag: &Dag, value: Value, remaining: u8) -> EntryId {
        match remaining {
            _ if !W::IS_MACHINE => self.remembering(dag, value, &[], remaining, 0),
            ..=SHALLOW if !self.is_best => self.visit_shallow::<W>(dag, value, remaining),
            UNLIMITED => self.visit::<W>(dag, value, remaining, Part::default()),
            _ => self.remembering(dag, value, &[], remaining, 0),
        }
    }

    fn locate_lanes(&mut self, dag: &Dag, value: Value, lanes: &[u32], remaining: u8, hops: u8) -> EntryId {
        if lanes.len() < dag.ty(value).lanes() as usize && hops < MOST_HOPS {
            self.remembering(dag, value, lanes, remaining, hops + 1)
        } else {
            self.locate(dag, value, remaining)
        }
    }

    /// Answers a question and keeps the answer, even one that met the limit. An empty `lanes` stands for all.
    fn remembering(&mut self, dag: &Dag, value: Value, lanes: &[u32], remaining: u8, hops: u8) -> EntryId {
        let question = (value, remaining, hops, lanes.into());
        self.memo.recall(&question).unwrap_or_else(|| {
            let part = Part { lanes: Some(lanes).filter(|lanes| !lanes.is_empty()), hops };
            let place =
                with_word!(dag.ty(value).lane_bits(), W => self.visit::<W>(dag, value, remaining, part));
            self.memo.remember(question, place);
            place
        })
    }

    /// The usual question: LLVM's, about all lanes, with little depth left.
    fn visit_shallow<W: Word>(&mut self, dag: &Dag, value: Value, remaining: u8) -> EntryId {
        if dag[value].opcode.reads_many() {
            return self.remembering(dag, value, &[], remaining, 0);
        }
        if value.result == 0 && self.memo.is_blank(value, remaining) {
            let nothing = Facts::<Known<W>>::nothing(dag.ty(value).lane_bits());
            let reach = Reach { need: Reach::CUT_SHORT, is_non_monotonic: true };
            self.memo.put(EntryId::PASSING, nothing, reach);
            return EntryId::PASSING;
        }
        self.visit::<W>(dag, value, remaining, Part::default())
    }

    fn visit<W: Word>(&mut self, dag: &Dag, value: Value, remaining: u8, part: Part) -> EntryId {
        let (node, Part { lanes, hops }) = (&dag[value], part);
        let width = dag.ty(value).lane_bits();
        let (is_best, is_limited) = (self.is_best, remaining != UNLIMITED);
        let below = remaining.saturating_sub(is_limited.into());
        let mut visit = Visit { walk: self, dag, node, width, lanes, below, hops, reach: Reach::ANY_DEPTH };
        let (facts, reach) = match node.opcode {
            _ if value.result != 0 => (Facts::<Known<W>>::nothing(width), Reach::ANY_DEPTH),
            // A constant is answered even at the limit.
            _ if remaining == 0 && node.limbs().is_none() => {
                let need = if node.opcode == Opcode::CopyFromReg { 0 } else { Reach::CUT_SHORT };
                (Facts::nothing(width), Reach { need, is_non_monotonic: false })
            }
            _ => {
                let facts = visit.llvm_rule();
                let reach = visit.reach_of(&facts);
                (facts, reach)
            }
        };
        let is_whole = value.result == 0 && lanes.is_none();
        if is_best && value.result == 0 {
            visit.walk.memo.put(EntryId::PASSING, facts, reach);
            let place = if is_whole && !is_limited { EntryId::of(value) } else { EntryId::PASSING };
            return if remaining == 0 { place } else { visit.best_answer::<W>(value, place) };
        }
        if is_whole && reach.need != Reach::CUT_SHORT {
            self.memo.put(EntryId::of(value), facts, reach);
            return EntryId::of(value);
        }
        if is_whole && remaining <= SHALLOW && facts.is_nothing() {
            self.memo.mark_blank(value, remaining);
        }
        self.memo.watch(value);
        self.memo.put(EntryId::PASSING, facts, reach);
        EntryId::PASSING
    }
}

impl Opcode {
    /// Whether its rule may ask more than a few questions.
    #[inline]
    fn reads_many(self) -> bool {
        use Opcode::*;
        matches!(self, BuildVector | ConcatVectors | VectorShuffle | Bitcast | Slice | Join)
    }
}

impl Visit<'_, '_> {
    /// Sharpens LLVM's answer, which is in the shared entry, and puts the result in `place`.
    fn best_answer<W: Word>(&mut self, value: Value, place: EntryId) -> EntryId {
        let facts = self.sharpened::<W>(value, self.walk.memo.get(EntryId::PASSING));
        self.walk.memo.put(place, facts, Reach::ANY_DEPTH);
        place
    }

    /// The least depth at which this answer can be reused. A shallower query knows no more than a
    /// deeper one, so "nothing is known" holds at every depth: `add(x, y)` of two registers needs a
    /// depth of 0, not 2, and its users count theirs from there.
    fn reach_of<W: Word>(&self, facts: &Facts<Known<W>>) -> Reach {
        let Reach { need, is_non_monotonic } = self.reach;
        let is_constant = matches!(self.node.opcode, Opcode::Constant | Opcode::ConstantFP);
        let is_nothing = facts.is_nothing() & !is_non_monotonic & (need != Reach::CUT_SHORT);
        // Zero is also the answer for poison, which need not agree with a less informed one.
        let is_non_monotonic = is_non_monotonic | facts.known.is_zero() & !is_constant;
        Reach { need: if is_nothing | is_constant { 0 } else { need.saturating_add(1) }, is_non_monotonic }
    }

    /// Runs a rule that may know more of its result when less is known of its operands.
    pub fn non_monotonic<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.reach.is_non_monotonic = true;
        rule(self)
    }

    pub fn is_best(&self) -> bool {
        self.walk.is_best
    }

    /// Whether the walk has the experiment. LLVM's has none.
    pub fn tries(&self, experiment: Experiment) -> bool {
        self.walk.extras.experiments.has(experiment)
    }

    /// The depth that remains for the operands.
    pub fn depth_below(&mut self) -> u32 {
        // What the caller does with it is not tracked, so the answer holds at this depth alone.
        self.reach.need = Reach::CUT_SHORT;
        self.below.into()
    }

    /// The facts of an operand of this node's shape, in the lanes that were asked about.
    pub fn operand<W: Word>(&mut self, index: usize) -> Facts<Known<W>> {
        let value = self.node.operands()[index];
        let place = match (self.lanes, self.walk.memo.find(value, self.below)) {
            (Some(lanes), _) => self.walk.locate_lanes(self.dag, value, lanes, self.below, self.hops),
            (None, Some(place)) => place,
            (None, None) => self.walk.compute::<W>(self.dag, value, self.below),
        };
        self.reach.include(self.walk.memo.entry(place).reach);
        self.walk.memo.get(place)
    }

    /// The facts of any value one step down.
    pub fn ask(&mut self, value: Value, lanes: Lanes) -> Facts {
        let place = self.locate(value, lanes);
        self.walk.memo.facts(place)
    }

    /// The answer about any value one step down.
    pub fn locate(&mut self, value: Value, lanes: Lanes) -> EntryId {
        let place = match lanes {
            Some(lanes) => self.walk.locate_lanes(self.dag, value, lanes, self.below, self.hops),
            None => self.walk.locate(self.dag, value, self.below),
        };
        self.reach.include(self.walk.memo.entry(place).reach);
        place
    }
}

impl Facts {
    pub fn unknown(width: u32) -> Self {
        Self { known: KnownBits::unknown(width), sign_bits: 1 }
    }
}

impl<W: Word> Facts<Known<W>> {
    pub fn nothing(width: u32) -> Self {
        Self { known: Known::unknown(width), sign_bits: 1 }
    }

    pub fn is_nothing(&self) -> bool {
        self.known.is_unknown() & (self.sign_bits == 1)
    }
}

impl<W: Word> From<Facts<Known<W>>> for Facts {
    #[inline]
    fn from(facts: Facts<Known<W>>) -> Self {
        Self { known: facts.known.into(), sign_bits: facts.sign_bits }
    }
}
