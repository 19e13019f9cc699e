//! The questions that can be asked of a graph.

use serde::{Deserialize, Serialize};

use super::extras::Extras;
use super::memo::{EntryId, Facts};
use super::walk::Walk;
use super::{Known64, KnownBits, Rule};
use crate::dag::{Dag, Reg, Value};
use crate::support::bits::with_word;
use crate::support::experiment::Experiments;

/// How hard an analysis tries. Both precisions are sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// LLVM 22's answer, from its rules and within its depth limit.
    #[default]
    Llvm,
    /// All that LLVM knows and more, from sharper rules and with no depth limit.
    Best,
}

impl Precision {
    pub(crate) fn experiments(self) -> Experiments {
        if self == Self::Best { Experiments::all().facts() } else { Experiments::default() }
    }
}

/// Answers questions about the values of a [`Dag`], and remembers what it finds.
///
/// One analysis serves any number of graphs. It notices when it is shown another graph, or one that
/// has changed. The facts of a vector are those that all its lanes share.
///
/// ```
/// use bitdag::dag::{Dag, I32, Reg};
/// use bitdag::known_bits::{Analysis, Precision};
///
/// let arena = bitdag::dag::Arena::new();
/// let mut dag = Dag::new(&arena);
/// let incoming = dag.copy_from_reg(dag.entry(), Reg(0), I32);
/// let base = dag.assert_zext(incoming, 17);
/// let twelve = dag.constant(12, I32);
/// let address = dag.add(base, twelve);
///
/// let mut analysis = Analysis::new(Precision::Llvm);
/// assert!(analysis.known_bits(&dag, base).is_non_negative(), "so fiji may fold the 12");
/// assert_eq!(analysis.sign_bits(&dag, address), 14);
/// ```
#[derive(Debug)]
pub struct Analysis {
    llvm: Walk,
    /// The second walk, if there is an experiment, an assumption or a rule for it.
    best: Option<Box<Walk>>,
    max_depth: u8,
    /// The version of the graph that the memos describe, or zero.
    version: u64,
    /// That graph's entry token, and how many edits it had.
    graph: Option<(Value, usize)>,
    /// The latest question and where its answer is, as sign bits are often wanted after known bits.
    latest: Option<(Value, u8, EntryId)>,
}

/// LLVM's memo is dropped when, besides their own entries, it holds this many answers for each node.
const MOST_ANSWERS_PER_NODE: usize = 2;

impl Analysis {
    /// LLVM's limit on the depth of a query.
    pub const DEFAULT_DEPTH: u32 = 6;
    /// The highest limit that can be set. [`Precision::Best`] has none.
    pub const MAX_DEPTH: u32 = 64;

    /// An analysis with LLVM's depth limit.
    pub fn new(precision: Precision) -> Self {
        let (llvm, max_depth) = (Walk::default(), Self::DEFAULT_DEPTH as u8);
        Self { llvm, best: None, max_depth, version: 0, graph: None, latest: None }
            .trying(precision.experiments())
    }

    /// Adds a rule of the user's own to LLVM's.
    #[must_use]
    pub fn with_rule(mut self, rule: Rule) -> Self {
        self.extras().rules.push(rule);
        self
    }

    pub(crate) fn trying(mut self, experiments: Experiments) -> Self {
        if !experiments.facts().is_empty() {
            self.extras().experiments = experiments;
        }
        self
    }

    /// Notes that what it is given may hold in this lane alone, so that none of it passes to a value from another.
    pub(crate) fn keep_to_one_lane(&mut self) {
        self.extras().is_of_one_lane = true;
    }

    /// The second walk's extra inputs, for the caller to change. That walk's answers are therefore dropped.
    fn extras(&mut self) -> &mut Extras {
        if self.best.is_none() {
            self.reset();
        }
        let best = self.best.get_or_insert_default();
        best.is_best = true;
        best.memo.clear();
        &mut best.extras
    }

    /// Sets how many nodes deep LLVM's precision looks. A constant is answered even at the limit.
    ///
    /// # Panics
    /// If `depth` is above [`Self::MAX_DEPTH`].
    #[must_use]
    pub fn with_max_depth(mut self, depth: u32) -> Self {
        assert!(depth <= Self::MAX_DEPTH, "a depth of {depth} is above Analysis::MAX_DEPTH");
        self.max_depth = depth as u8;
        self
    }

    /// The bits that `value` has whenever it is not poison.
    ///
    /// # Panics
    /// If `value` is not in `dag`, or has no bits, as a chain has none.
    pub fn known_bits(&mut self, dag: &Dag, value: Value) -> KnownBits {
        let place = self.llvm_place(dag, value, 0);
        if self.best.is_none() && self.llvm.memo.entry(place).width() <= 128 {
            return self.llvm.memo.get::<u128>(place).known.into();
        }
        self.with_best(dag, value, place, 0)
    }

    /// How many of the highest bits of `value` equal its sign bit, which is one of them.
    ///
    /// # Panics
    /// If `value` is not in `dag`, or has no bits, as a chain has none.
    pub fn sign_bits(&mut self, dag: &Dag, value: Value) -> u32 {
        self.sign_bits_at(dag, value, 0)
    }

    pub(crate) fn max_depth(&self) -> u32 {
        self.max_depth.into()
    }

    /// Forgets all facts but the assumptions.
    pub(crate) fn reset(&mut self) {
        (self.version, self.graph) = (0, None);
    }

    /// LLVM's `computeKnownBits(value, depth)`, for lanes of at most 64 bits.
    #[inline(always)]
    pub(crate) fn word_at(&mut self, dag: &Dag, value: Value, depth: u32) -> Known64 {
        debug_assert!(dag.ty(value).lane_bits() <= 64);
        self.follow(dag);
        // The combiner asks several times a node, and nearly always what it has asked before.
        match self.llvm.memo.find(value, remaining(self.max_depth, depth)) {
            Some(place) if self.best.is_none() => self.llvm.memo.get(place).known,
            _ => self.new_word_at(dag, value, depth),
        }
    }

    #[inline(never)]
    fn new_word_at(&mut self, dag: &Dag, value: Value, depth: u32) -> Known64 {
        let place = self.llvm_place(dag, value, depth);
        if self.best.is_some() {
            self.with_best(dag, value, place, depth).get()
        } else {
            self.llvm.memo.get(place).known
        }
    }

    /// LLVM's `ComputeNumSignBits(value, depth)`.
    pub(crate) fn sign_bits_at(&mut self, dag: &Dag, value: Value, depth: u32) -> u32 {
        let place = self.llvm_place(dag, value, depth);
        let llvm = self.llvm.memo.entry(place).sign_bits();
        match &mut self.best {
            Some(best) => {
                let place = best.settle(dag, value, remaining(self.max_depth, depth));
                best.memo.entry(place).sign_bits().max(llvm)
            }
            None => llvm,
        }
    }

    /// LLVM's `isGuaranteedNotToBeUndefOrPoison(value, depth)`.
    pub(crate) fn is_never_poison_at(&mut self, dag: &Dag, value: Value, depth: u32) -> bool {
        self.follow(dag);
        self.latest = None;
        self.llvm.is_never_poison(dag, value, remaining(self.max_depth, depth).into())
    }

    /// Whether [`Self::mark_searched`] has noted `value` at this depth or a lesser one.
    pub(crate) fn is_searched(&mut self, dag: &Dag, value: Value, depth: u32) -> bool {
        self.follow(dag);
        self.llvm.memo.is_searched(value, remaining(self.max_depth, depth))
    }

    /// Notes that nothing below `value` can be simplified. The note lasts as long as the facts that it rests on.
    #[inline]
    pub(crate) fn mark_searched(&mut self, dag: &Dag, value: Value, depth: u32) {
        self.follow(dag);
        self.llvm.memo.mark_searched(value, remaining(self.max_depth, depth));
    }

    /// Takes these as the facts of each `CopyFromReg` of `reg`.
    pub(crate) fn assume(&mut self, reg: Reg, known: Known64, sign_bits: u32) {
        self.extras().registers.insert(reg, Facts { known, sign_bits });
    }

    /// Takes these as facts of one value, in place of any that it was given before.
    pub(crate) fn give(&mut self, value: Value, known: Known64, sign_bits: u32) {
        self.extras().given.insert(value, Facts { known, sign_bits });
    }

    /// Lets facts pass each `freeze` of `value`.
    pub(crate) fn take_as_defined(&mut self, value: Value) {
        self.extras().defined.insert(value);
    }

    pub(crate) fn forget_assumptions(&mut self) {
        if self.best.is_some() {
            self.extras().registers.clear();
        }
    }

    /// Makes the memos fit `dag` as it is now.
    #[inline(always)]
    fn follow(&mut self, dag: &Dag) {
        if self.version != dag.version() {
            self.catch_up(dag);
        }
    }

    #[inline(never)]
    fn catch_up(&mut self, dag: &Dag) {
        let (graph, nodes) = (Some((dag.entry(), dag.edits().len())), dag.ids().len());
        let is_stale = self.graph != graph;
        self.llvm.memo.make_room(nodes);
        match self.graph {
            _ if !is_stale => {}
            Some((entry, seen)) if entry == dag.entry() => self.llvm.memo.forget(dag, &dag.edits()[seen..]),
            _ => self.llvm.memo.clear(),
        }
        if let Some(best) = &mut self.best {
            best.memo.make_room(nodes);
            if is_stale {
                best.memo.clear();
            }
        }
        (self.version, self.graph, self.latest) = (dag.version(), graph, None);
    }

    fn llvm_place(&mut self, dag: &Dag, value: Value, depth: u32) -> EntryId {
        assert!(dag.owns(value.node), "{value} is from another graph");
        self.follow(dag);
        let remaining = remaining(self.max_depth, depth);
        match self.latest {
            Some((asked, asked_at, place)) if (asked, asked_at) == (value, remaining) => place,
            _ => {
                if self.llvm.memo.overflow() > MOST_ANSWERS_PER_NODE * dag.ids().len() {
                    self.llvm.memo.clear();
                }
                let place = self.llvm.locate(dag, value, remaining);
                self.latest = Some((value, remaining, place));
                place
            }
        }
    }

    /// LLVM's known bits, with the best ones if they are wanted. Sharper operands alone would not
    /// keep all of LLVM's: they may show that a value is always poison, and then any answer is right.
    #[inline(never)]
    fn with_best(&mut self, dag: &Dag, value: Value, llvm_place: EntryId, depth: u32) -> KnownBits {
        let Some(best) = &mut self.best else { return self.llvm.memo.known_bits(llvm_place) };
        let place = best.settle(dag, value, remaining(self.max_depth, depth));
        with_word!(best.memo.entry(place).width(), W => {
            let llvm = self.llvm.memo.get::<W>(llvm_place).known;
            best.memo.get(place).known.refining(llvm).into()
        })
    }
}

/// How many more operands deep a query at `depth` may look.
#[inline]
fn remaining(max_depth: u8, depth: u32) -> u8 {
    u32::from(max_depth).saturating_sub(depth) as u8
}
