//! What a graph that LLVM printed computes and does, as terms.
//!
//! It takes the nodes just as they are printed, since folding or sharing them could hide a fault. A node
//! that has no row in `meanings` is an uninterpreted function of its operands.

mod amdgpu;
mod arithmetic;
pub(crate) mod encode;
mod expansion;
mod floats;
mod leaves;
pub(crate) mod memory;
mod moves;
pub(crate) mod sample;
pub(crate) mod unknowns;
pub(crate) mod value;
pub(crate) mod world;
