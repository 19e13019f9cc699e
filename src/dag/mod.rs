//! The SelectionDAG: typed, shared, multi-result nodes in an arena.

mod address;
mod build;
mod check;
pub(crate) mod constant;
mod control;
mod demote;
mod edit;
mod fold;
mod fold_vector;
mod graph;
mod memory;
mod node;
mod opcode;
mod order;
mod pieces;
mod poison;
mod signature;
mod stages;
mod ty;

pub use crate::syntax::ir::{Predicate, Range};
pub(crate) use address::SEALED_OFFSET;
/// The arena that a [`Dag`] keeps its nodes' operands in, so that a user needs no dependency for it.
pub use bumpalo::Bump as Arena;
pub use check::BuildError;
pub(crate) use control::{Barriers, Control};
pub use graph::Dag;
pub(crate) use memory::{
    BUFFER_FAT_POINTER, BUFFER_RESOURCE, CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL, Hints, LOCAL, Object,
    REGION, is_per_lane,
};
pub use memory::{Extension, Memory, Origin, PRIVATE};
pub(crate) use node::Source;
pub use node::{Attr, Flags, Node, NodeId, Reg, Slot, Value};
pub use opcode::Opcode;
pub(crate) use opcode::groups;
pub(crate) use poison::{MakesPoison, POISON_GENERATING};
pub(crate) use signature::{Holds, Signature};
pub use ty::{CHAIN, I1, I8, I16, I32, I64, Kind, Type};
