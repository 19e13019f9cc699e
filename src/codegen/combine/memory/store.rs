//! Combines that remove a store, narrow it, or change the type that it writes.

use super::alias::{Access, Extent};
use super::chain::follows_directly;
use super::load::is_better_type;
use crate::codegen::combine::{Combiner, Phase};
use crate::dag::{Memory, Opcode, Origin, Type, Value};

impl Combiner<'_, '_> {
    /// The same store of another value, which has as many bits.
    fn restore(&mut self, store: &Access, value: Value) -> Value {
        self.dag.store(store.chain, value, store.address, Memory { ty: self.dag.ty(value), ..store.memory })
    }

    /// The value of a store that is plain and writes all of it.
    pub(super) fn wholly_stored(&self, store: &Access) -> Option<Value> {
        store.stored.filter(|&value| store.is_simple() && self.dag.ty(value) == store.memory.ty)
    }

    /// The load that `value` is, if it read what `store` writes and nothing has been written since.
    pub(super) fn load_of_same_place(&self, store: &Access, value: Value) -> Option<Access> {
        let place = |access: &Access| (access.address, access.memory.ty, access.memory.space);
        self.as_load(value)
            .filter(|load| place(load) == place(store) && follows_directly(self, store.chain, load.after()))
    }
}

/// A store of a cast stores the original.
pub fn as_uncast_type(combiner: &mut Combiner, store: &Access) -> Option<Value> {
    let cast =
        combiner.wholly_stored(store).filter(|&value| combiner.dag[value].opcode() == Opcode::Bitcast)?;
    let original = combiner.dag[cast].operands()[0];
    is_better_type(combiner, store.memory.ty, combiner.dag.ty(original), store.memory)
        .then(|| combiner.restore(store, original))
}

/// A store of `undef` or `poison` is dropped, since memory may as well keep what it holds.
pub fn drop_undefined(combiner: &mut Combiner, store: &Access) -> Option<Value> {
    (store.is_simple() && combiner.dag.is_undef(store.stored?)).then_some(store.chain)
}

/// Storing what was just loaded from the same place changes nothing.
pub fn drop_store_of_own_load(combiner: &mut Combiner, store: &Access) -> Option<Value> {
    combiner.load_of_same_place(store, store.stored?).filter(|_| store.is_simple()).map(|_| store.chain)
}

/// Loading a vector, changing one lane and storing it back at once is storing that lane.
pub fn only_inserted_lane(combiner: &mut Combiner, store: &Access) -> Option<Value> {
    let stored = combiner.wholly_stored(store).filter(|&value| combiner.dag.has_one_use(value))?;
    let node = &combiner.dag[stored];
    let (Opcode::InsertElement, &[vector, lane, index]) = (node.opcode(), node.operands()) else {
        return None;
    };
    combiner.load_of_same_place(store, vector)?;
    let (dag, ty) = (&mut *combiner.dag, store.memory.ty.element());
    let offset = dag.as_constant(index).unwrap_or(1).wrapping_mul(ty.bytes().into());
    // LLVM does not tie a store at a variable index to a pointer of the IR.
    let origin = if dag.limbs(index).is_some() { store.memory.origin } else { Origin::Frame };
    let memory = Memory { origin, room: store.memory.room, ..store.memory.part(offset, ty) };
    (ty.bits().is_multiple_of(8) && combiner.target.allows_access(ty, memory.space, store.memory.align()))
        .then(|| {
            let address = dag.lane_address(store.address, store.memory.ty, index);
            dag.store(store.chain, lane, address, memory)
        })
}

/// Of two stores in a row, the second goes if it repeats the first, and the first if it is overwritten unread.
pub fn drop_overwritten(combiner: &mut Combiner, store: &Access) -> Option<Value> {
    let is_covered = |earlier: &Access| earlier.is_simple() && store.is_simple() && store.contains(earlier);
    let earlier = combiner.as_store(store.chain).filter(is_covered)?;
    if earlier.stored == store.stored && earlier.memory.ty == store.memory.ty {
        return Some(store.chain);
    }
    (combiner.dag.has_one_use(store.chain) && !combiner.dag.is_undef(earlier.address)).then(|| {
        if combiner.phase == Phase::Legal {
            combiner.doubt(
                "whether LLVM drops an overwritten part of a split store depends on its order of visits",
            );
        }
        combiner.replace(earlier.node, &[earlier.chain]);
        store.first_result()
    })
}

/// A float constant is stored as an integer.
pub fn float_as_integer(combiner: &mut Combiner, store: &Access) -> Option<Value> {
    let (value, bits) = (combiner.wholly_stored(store)?, store.memory.ty.bits());
    (combiner.dag[value].opcode() == Opcode::ConstantFP && matches!(bits, 32 | 64)).then(|| {
        let integer = combiner.dag.bitcast(value, Type::int(bits));
        combiner.restore(store, integer)
    })
}

/// Nothing reads a store just before its object's life ends.
pub fn drop_before_end_of_life(combiner: &mut Combiner, end: Value) -> Option<Value> {
    let (object, dag) = (Extent::of_lifetime(combiner, end.node)?, &*combiner.dag);
    let is_dead = |store: &Access| store.is_simple() && object.contains(&store.extent);
    let mut open = vec![dag[end].operands()[0]];
    while let Some(chain) = open.pop() {
        match dag[chain].opcode() {
            _ if !dag.has_one_use(chain) => {}
            Opcode::TokenFactor => open.extend(dag[chain].operands().iter().rev()),
            Opcode::LifetimeStart | Opcode::LifetimeEnd
                if dag[chain].operands()[1] != dag[end].operands()[1] =>
            {
                open.push(dag[chain].operands()[0]);
            }
            _ if let Some(store) = combiner.as_store(chain).filter(is_dead) => {
                combiner.replace(store.node, &[store.chain]);
                return Some(end);
            }
            _ => {}
        }
    }
    None
}
