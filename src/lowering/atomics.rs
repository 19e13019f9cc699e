//! Accesses other than plain loads and stores, as nodes with a memory operand.

use super::builder::{Builder, Parts};
use super::types::leaves;
use crate::dag::{Attr, CHAIN, Flags, Hints, Memory, Opcode, PRIVATE, Value};
use crate::input::ir::{self, Operand};

impl<'a> Builder<'_, 'a> {
    /// An `atomicrmw`, a `cmpxchg` or an intrinsic like them, unless its space is not selected.
    pub(super) fn atomic(
        &mut self,
        result: ir::Type,
        pointer: &Operand<'a>,
        values: &[Operand<'a>],
        align: u64,
    ) -> Option<Parts> {
        let memory = self.memory_at(pointer, align, true);
        if memory.space == PRIVATE || !self.function.settings.target.selects(memory.space) {
            return None;
        }
        let ty = self.ty(values.first()?.ty);
        let memory = Memory {
            ty,
            hints: Hints::ATOMIC,
            align_log2: ty.bytes().next_power_of_two().ilog2() as u8,
            ..memory
        };
        let operands = [&self.values(values)[..], &[self.value(pointer)]].concat();
        Some(self.ordered_access(Opcode::Atomic, result, &operands, memory))
    }

    /// The results of an access that takes its place in the chain. Its address is its last operand.
    pub(super) fn ordered_access(
        &mut self,
        opcode: Opcode,
        result: ir::Type,
        operands: &[Value],
        memory: Memory,
    ) -> Parts {
        let only_reads = opcode == Opcode::BufferLoad;
        let chain = if only_reads { self.chain } else { self.after_loads() };
        let results = leaves(&self.function.module.layout, result);
        let types: Vec<_> = results.iter().map(|leaf| leaf.ty).chain([CHAIN]).collect();
        let flags = if opcode == Opcode::Atomic { Flags::VARIES } else { Flags::empty() };
        let node =
            self.dag.make(opcode, &types, &[&[chain], operands].concat(), Attr::Memory(memory), flags).node;
        let after = node.result(results.len() as u32);
        if only_reads {
            self.pending_loads.push(after);
        } else {
            self.chain = after;
        }
        (0..results.len() as u32).map(|result| node.result(result)).collect()
    }
}
