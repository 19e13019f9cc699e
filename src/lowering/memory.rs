//! Loads and stores, one for each leaf of a value.

use super::builder::{Builder, Parts};
use super::types::{Leaf, leaves};
use crate::dag::{
    BUFFER_FAT_POINTER, BUFFER_RESOURCE, CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL, Hints, I32, Memory,
    PRIVATE, Range, Value,
};
use crate::syntax::ir::{self, Instruction, Operand};
use crate::targets::is_selected;

/// LLVM orders the accesses of a larger aggregate in groups of this many.
const MOST_PARALLEL: usize = 64;

impl<'a> Builder<'_, 'a> {
    /// The memory that `pointer` points to, with a type still to be set.
    pub(super) fn memory_at(&self, pointer: &Operand<'a>, align: u64, volatile: bool) -> Memory {
        // A resource cannot be loaded through, so the access is left unselected, as a fat pointer's is.
        let space = match pointer.ty.address_space().unwrap_or_default() {
            BUFFER_RESOURCE => BUFFER_FAT_POINTER,
            space => space,
        };
        let is_uniform = match pointer.value {
            ir::Value::Constant(_) => true,
            ir::Value::Parameter(index) => !self.function.diverges(index as usize),
            ir::Value::Instruction(index) => {
                self.function.body.instructions[index as usize].flags.contains(ir::Flags::UNIFORM)
            }
        };
        let is_scalar = matches!(space, GLOBAL | CONSTANT) && is_uniform || space == CONSTANT_32_BIT;
        let mut hints = Hints::empty();
        hints.set(Hints::UNIFORM, is_scalar);
        hints.set(Hints::FROM_HOST, space == FLAT && self.function.is_from_constant_memory(pointer.value));
        let object = self.function.object(pointer.value);
        Memory { volatile, hints, object, ..Memory::new(I32, space, align) }
    }

    fn memory(&self, instruction: &Instruction, pointer: &Operand<'a>, align: u64) -> Memory {
        let has = |flags| instruction.flags.intersects(flags);
        let mut memory = self.memory_at(pointer, align, has(ir::Flags::VOLATILE | ir::Flags::ATOMIC));
        memory.hints.set(Hints::WAS_MASKED, self.function.module.was_masked(instruction.line));
        memory.hints.set(Hints::UNCLOBBERED, has(ir::Flags::NOCLOBBER));
        memory.hints.set(Hints::ATOMIC, has(ir::Flags::ATOMIC) && memory.space != PRIVATE);
        Memory { nontemporal: has(ir::Flags::NONTEMPORAL), invariant: has(ir::Flags::INVARIANT), ..memory }
    }

    /// Whether the accesses through a pointer are selected.
    pub(super) fn is_selected(&self, pointer: &Operand) -> bool {
        pointer.ty.address_space().is_some_and(is_selected)
    }

    /// The access to one leaf.
    pub(super) fn leaf_access(&mut self, address: Value, leaf: Leaf, whole: Memory) -> (Value, Memory) {
        (self.dag.object_offset(address, leaf.offset), whole.part(leaf.offset, leaf.ty))
    }

    pub(super) fn load(&mut self, instruction: &Instruction<'a>, align: u64, range: Option<&Range>) -> Parts {
        let pointer = &instruction.operands[0];
        let (address, mut whole) = (self.value(pointer), self.memory(instruction, pointer, align));
        if matches!(instruction.ty, ir::Type::Vector(3 | 4, _)) && whole.space != PRIVATE {
            whole.hints.set(Hints::ROOMY, self.function.readable_bytes(pointer.value) >= 16);
        }
        self.load_leaves(address, &leaves(&self.function.module.layout, instruction.ty), whole, range)
    }

    pub(super) fn load_leaves(
        &mut self,
        address: Value,
        leaves: &[Leaf],
        whole: Memory,
        range: Option<&Range>,
    ) -> Parts {
        let mut chain =
            if whole.volatile || leaves.len() > MOST_PARALLEL { self.after_loads() } else { self.chain };
        let (mut values, mut chains) = (Parts::with_capacity(leaves.len()), Parts::new());
        for &leaf in leaves {
            if chains.len() == MOST_PARALLEL {
                chain = self.dag.token_factor(&std::mem::take(&mut chains));
            }
            let (address, memory) = self.leaf_access(address, leaf, whole);
            if is_selected(memory.space) && leaf.ty.is_vector() && leaf.ty.lane_bits() < 8 {
                self.note("LLVM may load a vector of sub-byte lanes more than once");
            }
            let mut value = self.dag.load(chain, address, leaf.ty, memory);
            if let Some(&range) = range.filter(|_| leaf.ty.is_int()) {
                value = self.dag.with_range(value, range);
            }
            chains.push(value.node.result(1));
            values.push(value);
        }
        self.pending_loads.extend((!chains.is_empty()).then(|| self.dag.token_factor(&chains)));
        if whole.volatile {
            self.after_loads();
        }
        values
    }

    pub(super) fn store(&mut self, instruction: &Instruction<'a>, align: u64) {
        let [stored, pointer] = instruction.operands else { return };
        let (values, address) = (self.parts(stored), self.value(pointer));
        let (values, whole) = (self.members(values), self.memory(instruction, pointer, align));
        let leaves = leaves(&self.function.module.layout, stored.ty);
        for (leaves, values) in leaves.chunks(MOST_PARALLEL).zip(values.chunks(MOST_PARALLEL)) {
            let chain = self.after_loads();
            self.chain = self.store_leaves(chain, address, leaves, values, whole);
        }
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
