//! How a function's graphs hang together: edges between blocks, and registers between values.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use crate::codegen::pipeline::{BlockValue, Wiring};
use crate::dag::{Barriers, Dag, Opcode, Reg};
use crate::lowering::{Block, Phi, Promise};
use crate::support::cfg::Cfg;
use crate::support::lists::Lists;

/// Blocks are named by their place in `blocks`, which is in reverse post-order.
pub(crate) struct Flow<'f, 'a> {
    pub blocks: Vec<&'f Block<'a>>,
    pub cfg: Cfg,
    pub wiring: Wiring,
    /// The blocks that read each register, in a node or in a phi.
    readers: OnceCell<Lists>,
}

impl<'f, 'a> Flow<'f, 'a> {
    pub fn new(blocks: impl Iterator<Item = &'f Block<'a>>) -> Self {
        let blocks: Vec<_> = blocks.collect();
        let wiring = Wiring::new(blocks.iter().copied());
        let successors = blocks.iter().map(|block| block.successors.iter().map(|&to| wiring.place(to)));
        Self { cfg: Cfg::new(successors.collect()), blocks, wiring, readers: OnceCell::new() }
    }

    pub fn dag(&self, block: usize) -> &'f Dag<'a> {
        &self.blocks[block].dag
    }

    pub fn readers(&self, reg: Reg) -> &[usize] {
        let readers = self.readers.get_or_init(|| {
            let mut reads = Vec::new();
            for (block, Block { dag, phis, .. }) in self.blocks.iter().enumerate() {
                let copies = dag.ids().filter(|&id| dag[id].opcode() == Opcode::CopyFromReg);
                let read = copies.filter_map(|id| dag.register_read(id.result(0)));
                let read = phis.iter().flat_map(Phi::registers_read).chain(read);
                reads.extend(read.map(|reg| (reg.0 as usize, block)));
            }
            Lists::grouped(reads.iter().map(|&(reg, _)| reg + 1).max().unwrap_or(0), reads.into_iter())
        });
        if (reg.0 as usize) < readers.len() { &readers[reg.0 as usize] } else { &[] }
    }

    /// Whether each loop is entered only at its header.
    pub fn is_reducible(&self) -> bool {
        self.cfg.successors.pairs().all(|(from, to)| to > from || self.cfg.dominates(to, from))
    }

    /// Each block's promises, with its place, and whether each run that computes the subject also gets to the promise.
    pub fn promises(&self) -> impl Iterator<Item = (usize, Promise, bool)> {
        let blocks = self.blocks.iter().enumerate().filter(|(_, it)| !it.promises.is_empty());
        blocks.flat_map(|(block, Block { dag, promises, .. })| {
            let barriers = Barriers::new(dag);
            let is_sure =
                move |it: &Promise| barriers.leads_to(dag[it.subject].source.order, it.source.order);
            promises.iter().map(move |&promise| (block, promise, is_sure(&promise)))
        })
    }

    /// The register that a value reads, unless it is frozen there and so may read as another value.
    pub fn register_read(&self, BlockValue { block, value }: BlockValue) -> Option<Reg> {
        let dag = self.dag(block);
        dag.register_read(value).filter(|&reg| !dag.freezes(reg))
    }
}

/// The blocks that a fixed point has yet to do again. Going round in block order takes each loop through
/// once before any block is done again.
pub(super) struct Stale {
    blocks: BTreeSet<usize>,
    visits: Vec<u32>,
    next: usize,
}

impl Stale {
    /// A 64-bit phi may lose its bits one at a time. Phis that feed each other in a ring take a round each,
    /// which would be quadratic.
    const MOST_VISITS: u32 = 128;

    pub fn new(flow: &Flow, blocks: impl IntoIterator<Item = usize>) -> Self {
        Self { blocks: blocks.into_iter().collect(), visits: vec![0; flow.blocks.len()], next: 0 }
    }

    pub fn add(&mut self, blocks: &[usize]) {
        self.blocks.extend(blocks);
    }

    /// The next block, and whether it has been done so often that the worst must be assumed of its phis.
    pub fn pop(&mut self) -> Option<(usize, bool)> {
        let block = *self.blocks.range(self.next..).next().or(self.blocks.first())?;
        self.blocks.remove(&block);
        (self.next, self.visits[block]) = (block + 1, self.visits[block] + 1);
        Some((block, self.visits[block] > Self::MOST_VISITS))
    }
}
