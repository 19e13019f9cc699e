//! What a graph that LLVM printed computes and does, as terms.
//!
//! It takes the nodes just as they are printed, since folding or sharing them could hide a fault. A node
//! that has no row in `meanings`, or whose text says more than its row reads, is an uninterpreted function of its
//! operands and of that text.

mod accesses;
mod amdgpu;
mod arithmetic;
mod buffers;
mod effects;
pub(crate) mod encode;
pub(crate) mod events;
mod expansion;
mod floats;
mod jumps;
mod leaves;
mod library;
pub(crate) mod machine;
pub(crate) mod memory;
mod moves;
pub(crate) mod places;
mod registers;
pub(crate) mod sample;
mod symbols;
pub(crate) mod unknowns;
mod unread;
pub(crate) mod value;
pub(crate) mod world;
