//! Combines of loads, stores and the chains that order them, in every address space.
//!
//! The builder chains each access after the one before. `chain` moves it up past all that it cannot
//! alias, so that a load ends up right after the store that it reads, and stores that could merge end
//! up side by side. The other rules then look only at a node's neighbours in the chain.

pub(super) mod address;
mod alias;
pub(super) mod bytes;
pub(super) mod chain;
pub(super) mod load;
mod marks;
pub(super) mod merge;
pub(super) mod narrow;
pub(super) mod part;
pub(super) mod store;
pub(super) mod token_factor;

pub(super) use alias::Access;
pub(super) use marks::Marks;

use super::Combiner;
use crate::codegen::legalize;
use crate::dag::{BUFFER_RESOURCE, NodeId, Opcode, PRIVATE, Value};
use crate::targets::is_selected;

/// A misaligned access is halved, and an illegal vector is moved as words, while they can still combine.
pub(super) fn legalize_early(combiner: &mut Combiner, access: &Access) -> Option<Value> {
    doubt_partial_use(combiner, access);
    let dag = &mut *combiner.dag;
    let is_volatile = |user: NodeId| {
        dag[user].memory().is_some_and(|it| it.volatile && !it.is_atomic() && it.space != BUFFER_RESOURCE)
    };
    if access.is_load() && dag.users(access.node).any(is_volatile) {
        return None;
    }
    let results = legalize::early_step(dag, access.node, combiner.target)?;
    let (memory, offset) = (access.memory, access.extent.start);
    if memory.space != PRIVATE
        && is_selected(memory.space)
        && memory.align() < 4
        && offset != 0
        && !combiner.target.is_legal_offset(memory, access.extent.end - 1)
        && combiner.target.is_legal_offset(memory, 1)
    {
        combiner
            .doubt("LLVM may choose other bases for the bytes of a misaligned access with a large offset");
    }
    combiner.replace(access.node, &results);
    Some(access.first_result())
}

/// LLVM takes a misaligned integer apart with shifts and masks, which combine in more ways than are modelled.
fn doubt_partial_use(combiner: &mut Combiner, access: &Access) {
    use Opcode::*;
    let (dag, memory) = (&*combiner.dag, access.memory);
    let takes_part = |user: NodeId| matches!(dag[user].opcode(), And | Or | Xor | Srl | Sra | Truncate);
    if access.is_load()
        && is_selected(memory.space)
        && !combiner.target.allows_access(memory.ty, memory.space, memory.align())
        && dag.users(access.node).any(takes_part)
    {
        combiner.doubt("LLVM may keep other bytes of a misaligned load of which only a part is used");
    }
}
