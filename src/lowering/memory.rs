//! Loads and stores, one for each leaf of a value.

use super::builder::{Builder, Parts};
use super::types::{Leaf, leaves};
use crate::dag::{I32, Memory, PRIVATE, Range, Value};
use crate::input::ir::{self, Instruction, Operand};

impl<'a> Builder<'_, 'a> {
    /// The memory that `pointer` points to, with a type still to be set.
    pub(super) fn memory_at(&self, pointer: &Operand<'a>, align: u64, volatile: bool) -> Memory {
        let space = pointer.ty.address_space().unwrap_or_default();
        Memory { volatile, object: self.function.object(pointer.value), ..Memory::new(I32, space, align) }
    }

    fn memory(&self, instruction: &Instruction, pointer: &Operand<'a>, align: u64) -> Memory {
        self.memory_at(pointer, align, instruction.flags.intersects(ir::Flags::VOLATILE | ir::Flags::ATOMIC))
    }

    /// The access to one leaf. Above `-O0`, LLVM sees that a stack address is better aligned than stated.
    pub(super) fn leaf_access(&mut self, address: Value, leaf: Leaf, whole: Memory) -> (Value, Memory) {
        let address = self.dag.object_offset(address, leaf.offset);
        let mut memory = whole.part(leaf.offset, leaf.ty);
        if self.function.optimizes() && !self.function.frame.stack.is_empty() {
            memory.align_log2 = memory.align_log2.max(self.dag.stack_align(address).ilog2() as u8);
        }
        (address, memory)
    }

    pub(super) fn load(&mut self, instruction: &Instruction<'a>, align: u64, range: Option<&Range>) -> Parts {
        let pointer = &instruction.operands[0];
        let (address, whole) = (self.value(pointer), self.memory(instruction, pointer, align));
        self.load_leaves(address, &leaves(&self.function.module.layout, instruction.ty), whole, range)
    }

    pub(super) fn load_leaves(
        &mut self,
        address: Value,
        leaves: &[Leaf],
        whole: Memory,
        range: Option<&Range>,
    ) -> Parts {
        let chain = if whole.volatile { self.after_loads() } else { self.chain };
        let mut values = Parts::with_capacity(leaves.len());
        for &leaf in leaves {
            let (address, memory) = self.leaf_access(address, leaf, whole);
            if memory.space == PRIVATE && leaf.ty.is_vector() && leaf.ty.lane_bits() < 8 {
                self.function
                    .note(self.dag.source.line, "LLVM may load a vector of sub-byte lanes more than once");
            }
            let mut value = self.dag.load(chain, address, leaf.ty, memory);
            if let Some(&range) = range.filter(|_| leaf.ty.is_int()) {
                value = self.dag.with_range(value, range);
            }
            self.pending_loads.push(value.node.result(1));
            values.push(value);
        }
        if whole.volatile {
            self.after_loads();
        }
        values
    }

    pub(super) fn store(&mut self, instruction: &Instruction<'a>, align: u64) {
        let [stored, pointer] = instruction.operands else { return };
        let (values, address) = (self.parts(stored), self.value(pointer));
        let (chain, whole) = (self.after_loads(), self.memory(instruction, pointer, align));
        self.chain = self.store_leaves(
            chain,
            address,
            &leaves(&self.function.module.layout, stored.ty),
            &values,
            whole,
        );
    }

    /// The chain after storing each value at its leaf's offset.
    pub(super) fn store_leaves(
        &mut self,
        chain: Value,
        address: Value,
        leaves: &[Leaf],
        values: &[Value],
        whole: Memory,
    ) -> Value {
        let stores: Parts = (leaves.iter().zip(values))
            .map(|(&leaf, &value)| {
                let (address, memory) = self.leaf_access(address, leaf, whole);
                self.dag.store(chain, value, address, memory)
            })
            .collect();
        if stores.is_empty() { chain } else { self.dag.token_factor(&stores) }
    }
}
