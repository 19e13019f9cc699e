//! The walk from a value to the operands that its facts depend on.
//!
//! LLVM's precision recurses as LLVM does, down to the depth limit. The best precision settles
//! operands first with a stack of its own, so each of its questions is answered by the memo.

use hashbrown::HashMap;

use super::memo::{Depths, Facts, Memo};
use super::{Known, Known64, KnownBits, Precision, rules};
use crate::bits::{Word, with_word};
use crate::dag::{Dag, Node, Opcode, Reg, Value};

/// A question about some lanes passes through this many vector nodes before it is widened to all
/// lanes. That is beyond LLVM's own reach, and keeps the number of distinct questions small.
const MOST_HOPS: u8 = 8;

/// The facts of one graph in one precision.
#[derive(Debug)]
pub(super) struct Walk {
    pub precision: Precision,
    pub memo: Memo,
    pub assumptions: HashMap<Reg, Facts<Known64>>,
    /// Values that wait for their operands, each with the next operand to look at.
    waiting: Vec<(Value, u32)>,
}

/// The lanes that a question is about, in rising order; `None` for all, and for a scalar.
pub(super) type Lanes<'l> = Option<&'l [u32]>;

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
    depths: Depths,
}

impl Walk {
    pub fn new(precision: Precision) -> Self {
        Self { precision, memo: Memo::default(), assumptions: HashMap::new(), waiting: Vec::new() }
    }

    /// The memo's entry for all lanes of `value`.
    #[inline]
    pub fn entry(&mut self, dag: &Dag, value: Value, remaining: u8) -> u32 {
        self.memo.find(value, remaining).unwrap_or_else(|| self.compute(dag, value, remaining))
    }

    /// The same with no limit on depth, whatever the order of the graph's nodes.
    pub fn settled_entry(&mut self, dag: &Dag, value: Value) -> u32 {
        let (mut user, mut next) = (value, 0);
        loop {
            let found = self.memo.find(user, u8::MAX);
            let reads_operands =
                found.is_none() && !matches!(dag[user].opcode, Opcode::Load | Opcode::Opaque);
            match dag[user].operands().get(next as usize).filter(|_| reads_operands) {
                Some(&operand) if dag.ty(operand).lane_bits() == 0 => next += 1,
                Some(&operand) => {
                    self.waiting.push((user, next + 1));
                    (user, next) = (operand, 0);
                }
                None => {
                    let entry = found.unwrap_or_else(|| self.compute(dag, user, u8::MAX));
                    let Some(resumed) = self.waiting.pop() else { return entry };
                    (user, next) = resumed;
                }
            }
        }
    }

    fn compute(&mut self, dag: &Dag, value: Value, remaining: u8) -> u32 {
        let (facts, depths) = self.visit(dag, value, None, remaining, 0);
        self.memo.insert(value, facts, depths)
    }

    #[inline]
    fn visit(&mut self, dag: &Dag, value: Value, lanes: Lanes, remaining: u8, hops: u8) -> (Facts, Depths) {
        let node = &dag[value];
        let width = node.types[value.result as usize].lane_bits();
        let is_best = self.precision == Precision::Best;
        match node.opcode {
            Opcode::Constant | Opcode::ConstantFP => return (rules::constant(node, width), Depths::ANY),
            Opcode::CopyFromReg if !is_best => return (Facts::unknown(width), Depths::ANY),
            _ if value.result != 0 => return (Facts::unknown(width), Depths::ANY),
            _ if remaining == 0 => return (Facts::unknown(width), Depths::EXHAUSTED),
            _ => {}
        }
        let below = remaining - u8::from(!is_best);
        let mut visit =
            Visit { walk: self, dag, node, width, lanes, below, hops, depths: Depths::NOT_EXHAUSTED };
        let facts = with_word!(width, W => visit.apply_rule::<W>().into());
        (facts, if is_best { Depths::ANY } else { visit.depths })
    }
}

impl Visit<'_, '_> {
    pub fn is_best(&self) -> bool {
        self.walk.precision == Precision::Best
    }

    /// The depth that remains for the operands.
    pub fn depth_below(&mut self) -> u32 {
        // What the caller does with it is not tracked, so the answer holds at this depth alone.
        self.depths.depend_on(Depths { least: self.below.min(u8::MAX - 1), most: self.below });
        self.below.into()
    }

    /// The facts of an operand of this node's shape, in the lanes that were asked about.
    #[inline]
    pub fn operand<W: Word>(&mut self, index: usize) -> Facts<Known<W>> {
        let value = self.node.operands()[index];
        self.read(value, self.lanes, |facts| Facts { known: facts.known.get(), sign_bits: facts.sign_bits })
    }

    /// The facts of any value one step down.
    pub fn ask(&mut self, value: Value, lanes: Lanes) -> Facts {
        self.read(value, lanes, Facts::clone)
    }

    #[inline]
    pub fn read<T>(&mut self, value: Value, lanes: Lanes, take: impl FnOnce(&Facts) -> T) -> T {
        if let Some(lanes) = lanes
            && let Some(facts) = self.some_lanes(value, lanes)
        {
            return take(&facts);
        }
        let index = self.walk.entry(self.dag, value, self.below);
        let entry = self.walk.memo.entry(index);
        self.depths.depend_on(entry.depths);
        take(&entry.facts)
    }

    /// `None` if the answer for all lanes is to be used.
    #[cold]
    fn some_lanes(&mut self, value: Value, lanes: &[u32]) -> Option<Facts> {
        if lanes.len() >= self.dag.ty(value).lanes() as usize || self.hops == MOST_HOPS {
            return None;
        }
        let key = (value, self.below, self.hops, lanes.into());
        let (facts, depths) = self.walk.memo.by_lanes.get(&key).cloned().unwrap_or_else(|| {
            let found = self.walk.visit(self.dag, value, Some(lanes), self.below, self.hops + 1);
            self.walk.memo.by_lanes.insert(key, found.clone());
            found
        });
        self.depths.depend_on(depths);
        Some(facts)
    }
}

impl Facts {
    #[inline]
    pub fn unknown(width: u32) -> Self {
        let known =
            if width <= 128 { Known64 { zero: 0, one: 0, width }.into() } else { KnownBits::unknown(width) };
        Self { known, sign_bits: 1 }
    }
}

impl<W: Word> From<Facts<Known<W>>> for Facts {
    #[inline]
    fn from(facts: Facts<Known<W>>) -> Self {
        Self { known: facts.known.into(), sign_bits: facts.sign_bits }
    }
}
