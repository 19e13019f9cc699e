//! Combines that remove a load, or change the type that it reads.

use super::{Access, chain};
use crate::codegen::combine::{Combiner, Phase};
use crate::dag::{CONSTANT, CONSTANT_32_BIT, GLOBAL, I32, Memory, Opcode, Type, Value};
use crate::targets::is_selected;

/// A load whose value is not used is left out of its chain.
pub fn drop_unused(combiner: &mut Combiner, load: &Access) -> Option<Value> {
    (load.is_simple() && combiner.dag.uses(load.first_result()) == 0).then(|| {
        combiner.replace_value(load.after(), load.chain);
        load.first_result()
    })
}

/// A load takes the value of the store that it directly follows, if both start at the same byte.
pub fn forward_stored_value(combiner: &mut Combiner, load: &Access) -> Option<Value> {
    let store = feeding_store(combiner, load).filter(|store| store.is_simple() && load.is_simple())?;
    let (from, to) = (store.memory.ty, load.memory.ty);
    let is_alike = match combiner.phase {
        _ if from.bits() <= to.bits() => from.bits() == to.bits(),
        _ if from.is_vector() || to.is_vector() => {
            from.is_vector() && to.is_vector() && from.element() == to.element()
        }
        Phase::Built => from.is_int() && to.is_int(),
        // By now a float is moved as an integer.
        Phase::Legal => combiner.target.is_legal_type(to),
    };
    if !is_alike || !store.contains(load) || store.extent.start != load.extent.start {
        return None;
    }
    let value = combiner.dag.slice(store.stored?, 0, to);
    let value =
        combiner.dag.resize(value, combiner.dag.ty(load.first_result()), load.memory.extension.opcode());
    combiner.replace(load.node, &[value, load.chain]);
    Some(load.first_result())
}

/// The store that a load directly follows. In a token factor, LLVM tries only the first with its base.
fn feeding_store(combiner: &mut Combiner, load: &Access) -> Option<Access> {
    let node = &combiner.dag[load.chain];
    let chain = if node.opcode() == Opcode::CallSeqStart { node.operands()[0] } else { load.chain };
    if combiner.dag[chain].opcode() != Opcode::TokenFactor {
        return combiner.as_store(chain);
    }
    let chains =
        Some(combiner.dag[chain].operands()).filter(|chains| chains.len() <= chain::WIDEST_SEARCHED)?;
    let store =
        chains.iter().filter_map(|&link| combiner.as_store(link)).find(|store| store.has_base_of(load))?;
    (chain::dependences(combiner, &store, chain)[..] == [store.first_result()]).then_some(store)
}

impl Combiner<'_, '_> {
    /// The load that `value` is, if it is plain and nothing else uses what it loads.
    pub(super) fn only_used_load(&self, value: Value) -> Option<Access> {
        let is_plain = |load: &Access| load.is_simple() && load.memory.ty == self.dag.ty(value);
        self.dag.has_one_use(value).then(|| self.as_load(value))?.filter(is_plain)
    }

    /// A load of `memory` at `address`, which takes the place of `old` in the chain.
    pub(super) fn reload(&mut self, old: &Access, address: Value, memory: Memory) -> Value {
        self.dag.source = self.dag[old.node].source;
        let new = self.dag.load(old.chain, address, memory.ty, memory);
        self.replace_value(old.after(), new.node.result(1));
        new
    }
}

/// AMDGPU's `isLoadBitCastBeneficial`: whether memory is better moved as `to` than as `from`.
pub(super) fn is_better_type(combiner: &Combiner, from: Type, to: Type, memory: Memory) -> bool {
    from.element() != I32
        && (to.lane_bits() > from.lane_bits() || to.lane_bits() >= 32)
        && combiner.target.allows_access(to, memory.space, memory.align())
}

/// A load that is only cast loads the other type.
pub fn as_cast_type(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let (ty, load) = (combiner.dag.ty(value), combiner.only_used_load(combiner.dag[value].operands()[0])?);
    is_better_type(combiner, load.memory.ty, ty, load.memory)
        .then(|| combiner.reload(&load, load.address, Memory { ty, ..load.memory }))
}

/// The scalar unit reads whole words, so an aligned load of less from constant memory reads one.
pub fn widen_to_scalar_word(combiner: &mut Combiner, load: &Access) -> Option<Value> {
    let (memory, ty) = (load.memory, combiner.dag.ty(load.first_result()));
    let is_constant =
        matches!(memory.space, CONSTANT | CONSTANT_32_BIT) || memory.space == GLOBAL && memory.invariant;
    let is_narrow = memory.ty.bits() < 32 && memory.align() >= 4 && is_selected(memory.space);
    (is_constant && is_narrow && !combiner.diverges(load.first_result())).then(|| {
        let word = combiner.reload(load, load.address, memory.part(0, I32));
        let part = combiner.dag.slice(word, 0, memory.ty);
        let value = combiner.dag.resize(part, ty, memory.extension.opcode());
        combiner.replace_value(load.first_result(), value);
        load.first_result()
    })
}
