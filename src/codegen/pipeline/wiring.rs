//! Finding one of a function's graphs from another: by a block's index, or by a register.

use crate::dag::{NodeId, Reg, Value};
use crate::lowering::{Block, Phi};

/// A value in one of a function's graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlockValue {
    /// An index into the function's blocks.
    pub block: usize,
    pub value: Value,
}

/// What gives a register its value.
#[derive(Clone, Copy)]
pub(crate) enum Writer {
    /// A `CopyToReg`, and the value that it copies.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the viewer wants the node"))]
    Copy(NodeId, BlockValue),
    /// A block's place, and an index into its phis.
    Phi(usize, usize),
}

/// A block's place is its position in reverse post-order.
pub(crate) struct Wiring {
    /// By [`Block::index`].
    places: Vec<Option<usize>>,
    /// By register.
    writers: Vec<Option<Writer>>,
}

fn put<T: Clone>(table: &mut Vec<Option<T>>, index: u32, item: T) {
    table.resize(table.len().max(index as usize + 1), None);
    table[index as usize] = Some(item);
}

impl Wiring {
    pub fn new<'b, 'a: 'b>(blocks: impl Iterator<Item = &'b Block<'a>>) -> Self {
        let (mut places, mut writers) = (Vec::new(), Vec::new());
        for (block, Block { index, dag, phis, .. }) in blocks.enumerate() {
            put(&mut places, *index, block);
            for (index, phi) in phis.iter().enumerate() {
                put(&mut writers, phi.reg.0, Writer::Phi(block, index));
            }
            for (id, reg) in dag.ids().filter_map(|id| Some((id, dag[id].register_written()?))) {
                let value = dag[id].operands()[1];
                put(&mut writers, reg.0, Writer::Copy(id, BlockValue { block, value }));
            }
        }
        Self { places, writers }
    }

    /// The place of the block with this [`Block::index`].
    pub fn place(&self, index: u32) -> usize {
        self.places[index as usize].expect("only reachable blocks are named")
    }

    /// Whether one of the inputs of a phi in `block` comes round a loop.
    pub fn has_back_edge(&self, block: usize, phi: &Phi) -> bool {
        phi.incoming.iter().any(|&(from, _)| self.place(from) >= block)
    }

    /// The copy or the phi that writes a register. An input has none.
    pub fn writer(&self, reg: Reg) -> Option<Writer> {
        *self.writers.get(reg.0 as usize)?
    }

    /// The value that is copied to a register, unless it is an input or a phi.
    pub fn written(&self, reg: Reg) -> Option<BlockValue> {
        let Writer::Copy(_, written) = self.writer(reg)? else { return None };
        Some(written)
    }
}
