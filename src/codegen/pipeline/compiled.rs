//! What the pipeline makes of one function.

use std::cell::OnceCell;

use hashbrown::HashMap;

use super::experiments::Rewrite;
use super::{Knowledge, Options, Wiring};
use crate::codegen::select::{Selected, Selector};
use crate::dag::{NodeId, Reg};
use crate::known_bits::Analysis;
use crate::lowering::{Block, Facts, Frame};
use crate::support::experiment::{Experiment, Experiments};
use crate::targets::Subtarget;

/// A point in the pipeline at which the graphs can be looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Straight from the IR.
    Built,
    /// Combined and legalised.
    Legal,
    /// With each access's addressing chosen.
    #[default]
    Selected,
}

/// How much of a function the caller wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// The accesses alone. With no experiment or assumption, blocks that cannot affect one are left
    /// out, and the graphs are left as the combiner edited them, with removed nodes and in no order.
    Accesses,
    /// Every reachable block at a stage, with only live nodes and operands before users.
    Graphs(Stage),
    /// The selected graphs, with all that any experiment needs. A function with no access may have none.
    Trials,
}

impl Goal {
    pub fn stage(self) -> Stage {
        if let Self::Graphs(stage) = self { stage } else { Stage::Selected }
    }
}

#[derive(Debug)]
pub(crate) struct Compiled<'a> {
    pub target: Subtarget,
    /// The level that the function got, which `optnone` makes 0.
    pub opt_level: u8,
    pub frame: Frame,
    /// In the order that LLVM selects them, reverse post-order; the entry is first.
    pub blocks: Vec<CompiledBlock<'a>>,
    /// The same blocks as built, with their promises. Only the experiments and the prover have them.
    pub built: Vec<Block<'a>>,
    /// The other addresses that experiments offer for an access. Those that need the most experiments come first.
    pub rewrites: HashMap<NodeId, Vec<Rewrite>>,
    /// Found by the first of the [`Trials`](super::Trials) that has `neighbours`.
    pub neighbours: OnceCell<HashMap<NodeId, i64>>,
    /// What the selector was told.
    pub knowledge: Knowledge,
}

#[derive(Debug)]
pub(crate) struct CompiledBlock<'a> {
    pub block: Block<'a>,
    /// Empty before [`Stage::Selected`].
    pub accesses: Vec<Selected>,
}

impl<'a> Compiled<'a> {
    /// An analysis that answers as the selector's did.
    pub fn analysis(&self, options: &Options) -> Analysis {
        self.knowledge.told_to(options.analysis(options.experiments()))
    }

    /// The facts about registers that the selector relies on.
    pub fn known_registers(&self, options: &Options) -> Vec<(Reg, Facts)> {
        let registers = (0..).map(Reg).zip(&self.frame.registers);
        match options.adds_facts(options.experiments()) {
            false => registers.filter_map(|(reg, register)| Some((reg, register.live_out?))).collect(),
            true => self.knowledge.registers.clone(),
        }
    }

    pub fn selector<'s>(
        &'s self,
        block: usize,
        analysis: &'s mut Analysis,
        options: &Options,
        with: Experiments,
    ) -> Selector<'s, 'a> {
        let plain = Selector::new(&self.blocks[block].block.dag, &self.target, analysis, options.sign_check);
        let neighbours = self.neighbours.get().filter(|_| with.has(Experiment::Neighbours));
        Selector { with, neighbours, ..plain }
    }

    /// An access at the first address that the selector's experiments offer and that is better than its own.
    pub fn rewritten(&self, own: Selected, selector: &mut Selector) -> Selected {
        let mut offered = self.rewrites.get(&own.node).into_iter().flatten();
        offered.find_map(|rewrite| rewrite.select(self, own, selector)).unwrap_or(own)
    }

    pub fn wiring(&self) -> Wiring {
        Wiring::new(self.blocks.iter().map(|it| &it.block))
    }

    /// The constant part of each access's address, folded or not.
    pub fn offsets(&self) -> Vec<i64> {
        let offset = |(block, access): (usize, &Selected)| {
            let dag = &self.blocks[block].block.dag;
            let node = &dag[access.node];
            let (base, added) = dag.base_and_offset(node.address().expect("only accesses are selected"));
            added.wrapping_add(dag.as_signed(base).unwrap_or(0)).wrapping_add(dag.place_of_piece(node))
        };
        self.accesses().map(offset).collect()
    }

    /// Each access with its block's place, in the order in which [`Trials`](super::Trials) numbers them.
    pub fn accesses(&self) -> impl Iterator<Item = (usize, &Selected)> {
        let blocks = self.blocks.iter().enumerate();
        blocks.flat_map(|(place, it)| it.accesses.iter().map(move |access| (place, access)))
    }
}
