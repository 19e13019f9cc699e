//! The part of a function that some values are computed from.

use hashbrown::HashSet;

use super::{BlockValue, Flow};
use crate::codegen::pipeline::{Compiled, Writer};
use crate::dag::{CHAIN, Reg};

/// Some registers, with all those that their values come from.
pub(super) struct Cone {
    registers: Vec<bool>,
    /// The places of the blocks that read or write them, in order.
    pub blocks: Vec<usize>,
}

impl Cone {
    pub fn all(compiled: &Compiled) -> Self {
        let registers = vec![true; compiled.frame.registers.len()];
        Self { registers, blocks: (0..compiled.blocks.len()).collect() }
    }

    /// What the addresses of the accesses are computed from. No fact passes through memory.
    pub fn behind_addresses(compiled: &Compiled, flow: &Flow) -> Self {
        let mut values = Vec::new();
        for (block, dag) in flow.blocks.iter().map(|it| &it.dag).enumerate() {
            let accesses =
                dag.ids().filter(|&id| dag[id].memory().is_some_and(|it| compiled.target.reports(it.space)));
            let offered = |id| compiled.rewrites.get(&id).into_iter().flatten().map(|it| it.address);
            let addresses = accesses.flat_map(|id| offered(id).chain(dag[id].address()));
            values.extend(addresses.map(|value| BlockValue { block, value }));
        }
        let (mut read, mut seen) = (Vec::new(), HashSet::new());
        let mut registers = vec![false; compiled.frame.registers.len()];
        let mut is_passed = vec![false; flow.blocks.len()];
        while let Some(BlockValue { block, value }) = values.pop() {
            let dag = flow.dag(block);
            is_passed[block] = true;
            if !seen.insert(value.node) || dag[value].memory().is_some() {
                continue;
            }
            let operands = dag[value].operands().iter().filter(|&&operand| dag.ty(operand) != CHAIN);
            values.extend(operands.map(|&value| BlockValue { block, value }));
            read.extend(dag.register_read(value));
            while let Some(reg) = read.pop() {
                let is_new = !std::mem::replace(&mut registers[reg.0 as usize], true);
                match flow.wiring.writer(reg).filter(|_| is_new) {
                    Some(Writer::Copy(_, written)) => values.push(written),
                    Some(Writer::Phi(block, index)) => {
                        is_passed[block] = true;
                        read.extend(flow.blocks[block].phis[index].registers_read());
                    }
                    None => {}
                }
            }
        }
        Self { registers, blocks: (0..is_passed.len()).filter(|&block| is_passed[block]).collect() }
    }

    /// The values in its blocks that may come from another lane.
    pub fn crossings(&self, flow: &Flow) -> Vec<BlockValue> {
        let of_block = |&block: &usize| {
            let dag = flow.dag(block);
            let values = dag
                .ids()
                .filter(|&id| dag[id].crosses_lanes() && dag.ty(id.result(0)).is_word())
                .map(|id| id.result(0));
            values.map(move |value| BlockValue { block, value })
        };
        self.blocks.iter().flat_map(of_block).collect()
    }

    pub fn has(&self, reg: Reg) -> bool {
        self.registers[reg.0 as usize]
    }
}
