//! `memcpy`, `memmove` and `memset` of a constant length, as the loads and stores they become.

use super::builder::Builder;
use super::intrinsic::Meaning;
use super::types::Leaf;
use super::{Failure, STACK_ALIGN};
use crate::dag::{Flags, I8, I32, I64, Memory, Opcode, PRIVATE, Type, Value};
use crate::syntax::ir::{self, Operand, ValueAttributes};
use crate::targets::{Change, Feature, is_selected};

/// An earlier pass makes a loop of a longer transfer.
const LONGEST_UNROLLED: u64 = 1024;
/// A copy loads this many pieces before it stores them.
const COPIED_TOGETHER: usize = 16;

/// One end of a transfer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Endpoint {
    pub address: Value,
    pub memory: Memory,
}

impl<'a> Builder<'_, 'a> {
    /// Takes the destination, the source or the byte, the length, and whether it is volatile.
    pub(super) fn memory_intrinsic(
        &mut self,
        meaning: Meaning,
        arguments: &[Operand<'a>],
        attributes: &[ValueAttributes],
    ) -> Result<(), Failure> {
        let values = [0, 1, 2, 3].map(|index| self.value(&arguments[index]));
        let is_selected = arguments.iter().any(|argument| self.is_selected(argument));
        let is_byte = meaning != Meaning::Set || self.dag.ty(values[1]) == I8;
        let is_unrolled = |&bytes: &u64| is_byte && (is_selected || bytes <= LONGEST_UNROLLED);
        let Some(bytes) = self.dag.as_constant(values[2]).filter(is_unrolled) else {
            if is_selected {
                self.note(
                    "a memory intrinsic of unknown length is left out; an earlier pass makes it a loop",
                );
            }
            self.effect("memory_intrinsic", ir::Type::Void, arguments, Flags::empty());
            return Ok(());
        };
        self.function.check_bytes(bytes, "a memory intrinsic", self.dag.source.line)?;
        if bytes == 0 || self.dag.is_undef(values[1]) {
            return Ok(());
        }
        let mut aligns = [0, 1].map(|index| attributes[index].align.unwrap_or(1));
        if meaning != Meaning::Set && !self.function.settings.target.llvm.has(Change::SeparateCopyAlignments)
        {
            aligns = [aligns[0].min(aligns[1]); 2];
        }
        let volatile = self.dag.as_constant(values[3]) != Some(0);
        let [to, from] = [0, 1].map(|index| Endpoint {
            address: values[index],
            memory: self.memory_at(&arguments[index], aligns[index], volatile),
        });
        let chain = self.after_loads();
        self.chain = match meaning {
            Meaning::Set => self.fill(chain, to, values[1], bytes),
            Meaning::Move => self.move_bytes(chain, to, from, bytes),
            _ => self.copy(chain, to, from, bytes),
        };
        Ok(())
    }

    /// The chain after a copy between places that do not overlap. Its groups of pieces are unordered.
    pub(super) fn copy(&mut self, chain: Value, mut to: Endpoint, from: Endpoint, bytes: u64) -> Value {
        let (steps, mut chains) = (self.steps(&mut to, Some(from), bytes, true), Vec::new());
        if steps.len() >= COPIED_TOGETHER
            && steps[0].ty == I64
            && self.function.settings.target.has(Feature::TARGET_ALIAS_ANALYSIS)
            && to.memory.is_in_another_space(from.memory)
        {
            self.note(
                "which pieces of this misaligned copy LLVM merges turns on how far it searches their chain",
            );
        }
        let values = self.load_steps(chain, from, &steps);
        for (steps, values) in steps.rchunks(COPIED_TOGETHER).zip(values.rchunks(COPIED_TOGETHER)) {
            let loads: Vec<_> = values.iter().map(|value| value.node.result(1)).collect();
            let loaded = self.dag.token_factor(&loads);
            chains.extend(loads);
            for (&step, &value) in steps.iter().zip(values) {
                let (address, memory) = self.leaf_access(to.address, step, to.memory);
                chains.push(self.dag.store(loaded, value, address, memory));
            }
        }
        if chains.is_empty() { chain } else { self.dag.token_factor(&chains) }
    }

    /// The chain after loading everything and then storing it.
    fn move_bytes(&mut self, chain: Value, mut to: Endpoint, from: Endpoint, bytes: u64) -> Value {
        let steps = self.steps(&mut to, Some(from), bytes, false);
        let values = self.load_steps(chain, from, &steps);
        let loads: Vec<_> = values.iter().map(|value| value.node.result(1)).collect();
        let loaded = self.dag.token_factor(&loads);
        self.dag.source.order += 1;
        self.store_leaves(loaded, to.address, &steps, &values, to.memory)
    }

    fn load_steps(&mut self, chain: Value, mut from: Endpoint, steps: &[Leaf]) -> Vec<Value> {
        from.memory.align_log2 = from.memory.align_log2.max(self.dag.stack_align(from.address).ilog2() as u8);
        let load = |&step: &Leaf| {
            let (address, memory) = self.leaf_access(from.address, step, from.memory);
            self.dag.load(chain, address, step.ty, memory)
        };
        steps.iter().map(load).collect()
    }

    fn fill(&mut self, chain: Value, mut to: Endpoint, byte: Value, bytes: u64) -> Value {
        let steps = self.steps(&mut to, None, bytes, true);
        let values: Vec<_> = (steps.iter())
            .map(|step| {
                let lane = step.ty.element();
                let wide = self.dag.resize(byte, lane, Opcode::ZeroExtend);
                let ones = self.dag.constant(u64::MAX / 0xff, lane);
                let repeated = self.dag.binary(Opcode::Mul, wide, ones, Flags::empty());
                if step.ty.is_vector() { self.dag.splat(repeated, step.ty) } else { repeated }
            })
            .collect();
        self.store_leaves(chain, to.address, &steps, &values, to.memory)
    }

    /// The accesses that cover `bytes`, widest first. The last may step back over bytes already moved.
    fn steps(
        &mut self,
        to: &mut Endpoint,
        from: Option<Endpoint>,
        bytes: u64,
        may_repeat_bytes: bool,
    ) -> Vec<Leaf> {
        let target = self.function.settings.target;
        // LLVM raises the alignment of a whole stack object to suit the first step.
        let can_realign = self.dag.as_slot(to.address).is_some_and(|slot| slot.index >= 0);
        let (space, align) = (to.memory.space, if can_realign { 1 } else { to.memory.align() });
        let is_word_aligned = can_realign || align >= 4;
        let least_align = from.map_or(align, |from| align.min(from.memory.align()));
        let mut ty = match bytes {
            16.. if is_word_aligned => I32.vector(4),
            8.. if is_word_aligned => I32.vector(2),
            _ if can_realign || target.allows_misaligned(I32, space, least_align) => Type::int(64),
            _ => Type::int(8 * least_align.min(8) as u32),
        };
        let (mut steps, mut offset) = (Vec::new(), 0);
        while offset < bytes {
            let left = bytes - offset;
            while u64::from(ty.bytes()) > left {
                let narrower = if ty.is_vector() { I32 } else { Type::int(ty.bits() / 2) };
                let repeats = may_repeat_bytes && !to.memory.volatile && !steps.is_empty();
                if repeats
                    && u64::from(narrower.bytes()) < left
                    && target.is_fast_misaligned(ty, space, align)
                {
                    if align < 4 && space != PRIVATE && is_selected(space) {
                        self.note("LLVM may merge the pieces of this misaligned transfer in other pairs");
                    }
                    offset = bytes - u64::from(ty.bytes());
                    break;
                }
                ty = narrower;
            }
            steps.push(Leaf { ty, offset });
            offset += u64::from(ty.bytes());
        }
        if let Some(first) = steps.first().filter(|_| can_realign) {
            let raised = u64::from(first.ty.bytes()).min(STACK_ALIGN).ilog2() as u8;
            to.memory.align_log2 = to.memory.align_log2.max(raised);
        }
        steps
    }
}
