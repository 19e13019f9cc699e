//! How a function's graphs hang together: edges between blocks, and registers between values.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::dag::{Attr, Dag, Opcode, Reg, Value};
use crate::lowering::{Block, Incoming, Promise};
use crate::support::cfg::Cfg;

/// A value in one of a function's graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    /// An index into the function's blocks.
    pub block: usize,
    pub value: Value,
}

/// Blocks are named by their place in `blocks`, which is in reverse post-order.
pub(crate) struct Flow<'f, 'a> {
    pub blocks: Vec<&'f Block<'a>>,
    pub cfg: Cfg,
    /// The place of each block index.
    pub places: HashMap<u32, usize>,
    /// The value that is copied to each register, unless it is an input or a phi.
    pub writers: HashMap<Reg, Place>,
    /// The blocks that read each register, in a node or in a phi.
    pub readers: HashMap<Reg, Vec<usize>>,
}

impl<'f, 'a> Flow<'f, 'a> {
    pub fn new(blocks: impl Iterator<Item = &'f Block<'a>>) -> Self {
        let blocks: Vec<_> = blocks.collect();
        let places: HashMap<_, _> = blocks.iter().enumerate().map(|(place, it)| (it.index, place)).collect();
        let successors = blocks.iter().map(|block| block.successors.iter().map(|to| places[to]));
        let (mut writers, mut readers) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (block, Block { dag, phis, .. }) in blocks.iter().enumerate() {
            for &(_, incoming) in phis.iter().flat_map(|phi| &phi.incoming) {
                if let Incoming::Reg(reg) = incoming {
                    readers.entry(reg).or_default().push(block);
                }
            }
            for node in dag.ids().map(|id| &dag[id]) {
                match (node.opcode(), node.attr(), node.operands()) {
                    (Opcode::CopyFromReg, Attr::Reg(reg), _) => readers.entry(reg).or_default().push(block),
                    (_, Attr::Reg(reg), &[_, value]) => _ = writers.insert(reg, Place { block, value }),
                    _ => {}
                }
            }
        }
        Self { cfg: Cfg::new(successors.collect()), blocks, places, writers, readers }
    }

    pub fn dag(&self, block: usize) -> &'f Dag<'a> {
        &self.blocks[block].dag
    }

    pub fn readers(&self, reg: Reg) -> &[usize] {
        self.readers.get(&reg).map_or(&[], Vec::as_slice)
    }

    /// Whether each loop is entered only at its header.
    pub fn is_reducible(&self) -> bool {
        self.cfg.successors.pairs().all(|(from, to)| to > from || self.cfg.dominates(to, from))
    }

    /// Each block's promises, with its place.
    pub fn promises(&self) -> impl Iterator<Item = (usize, Promise)> {
        self.blocks
            .iter()
            .enumerate()
            .flat_map(|(block, it)| it.promises.iter().map(move |&promise| (block, promise)))
    }

    /// The register that a value reads, unless it is frozen there and so may read as another value.
    pub fn register_read(&self, Place { block, value }: Place) -> Option<Reg> {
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

    pub fn all(flow: &Flow) -> Self {
        Self { blocks: (0..flow.blocks.len()).collect(), visits: vec![0; flow.blocks.len()], next: 0 }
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
