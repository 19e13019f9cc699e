//! Accesses other than plain loads and stores, as nodes with a memory operand.

use super::builder::{Builder, Parts};
use super::intrinsic::Intrinsic;
use super::types::{leaves, value_type};
use crate::dag::{Attr, CHAIN, Flags, Hints, Memory, Opcode, PRIVATE, Value};
use crate::syntax::ir::{self, Operand};
use crate::targets::is_selected;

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
        if memory.space == PRIVATE || !is_selected(memory.space) {
            return None;
        }
        let ty = self.ty(values.first()?.ty);
        let align_log2 = ty.bytes().next_power_of_two().ilog2() as u8;
        let memory = Memory { ty, hints: Hints::ATOMIC, align_log2, ..memory };
        let operands = [&self.values(values)[..], &[self.value(pointer)]].concat();
        Some(self.ordered_access(Opcode::Atomic, result, &operands, memory, Flags::VARIES))
    }

    /// A call of an intrinsic that accesses what its first argument points to.
    pub(super) fn pointer_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        result: ir::Type,
        arguments: &[Operand<'a>],
        flags: Flags,
    ) -> Option<Parts> {
        let (opcode, (pointer, others)) = (intrinsic.pointer_access?, arguments.split_first()?);
        if opcode == Opcode::Atomic {
            return self.atomic(result, pointer, others, 1);
        }
        let moved = if opcode == Opcode::Store { others.first()?.ty } else { result };
        let ty = value_type(&self.function.module.layout, moved)?;
        let align = ty.bytes().next_power_of_two().into();
        let memory = Memory { ty, ..self.memory_at(pointer, align, intrinsic.name.is_atomic()) };
        if memory.space == PRIVATE || !is_selected(memory.space) {
            return None;
        }
        let (mut operands, hints) = match opcode {
            Opcode::IntrinsicLoad => (self.values(others), Hints::empty()),
            Opcode::Store if result == ir::Type::Void => (self.values(&others[..1]), Hints::ATOMIC),
            Opcode::Store => return None,
            _ => (self.values(&[]), Hints::ATOMIC),
        };
        operands.push(self.value(pointer));
        Some(self.ordered_access(opcode, result, &operands, Memory { hints, ..memory }, flags))
    }

    /// The results of an access that takes its place in the chain. Its address is its last operand.
    pub(super) fn ordered_access(
        &mut self,
        opcode: Opcode,
        result: ir::Type,
        operands: &[Value],
        memory: Memory,
        flags: Flags,
    ) -> Parts {
        let only_reads = !memory.volatile;
        let chain = if only_reads { self.chain } else { self.after_loads() };
        let results = leaves(&self.function.module.layout, result);
        let types: Vec<_> = results.iter().map(|leaf| leaf.ty).chain([CHAIN]).collect();
        let node =
            self.dag.make(opcode, &types, &[&[chain], operands].concat(), Attr::Memory(memory), flags).node;
        let after = node.result(results.len() as u32);
        if only_reads {
            self.pending_loads.push(after);
        } else {
            self.chain = after;
        }
        node.results(results.len()).collect()
    }
}
