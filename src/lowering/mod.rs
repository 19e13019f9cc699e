//! Turns IR into one DAG for each block, as LLVM's `SelectionDAGBuilder` does.
//!
//! The public part is the policy for a demoted return's hidden pointer.

mod address;
mod arguments;
mod assumption;
mod atomics;
mod buffers;
mod builder;
mod calls;
mod constants;
pub(crate) mod convention;
mod demote;
mod flow;
mod function;
mod handmade;
mod instructions;
mod intrinsic;
mod intrinsic_calls;
mod kernel;
mod live_out;
mod lowered;
mod memory;
mod objects;
mod paths;
mod phis;
mod promises;
mod relevance;
mod returns;
mod room;
mod size;
mod sret;
mod stack;
mod tail_call;
mod transfers;
pub(crate) mod types;
mod uniformity;
mod usage;
mod validity;
mod vectors;

pub use assumption::Assumption;
pub(crate) use assumption::Given;
#[cfg(feature = "cli")]
pub(crate) use convention::is_demoted;
pub use demote::DemoteRegister;
pub(crate) use function::{Lowering, Settings};
pub(crate) use live_out::{merge_phi, registers_written};
pub(crate) use lowered::*;
pub(crate) use promises::{Promise, Promised};
pub use sret::{Assertion, DemotedPointer, SretPolicy};
pub(crate) use stack::{STACK_ALIGN, Stack, StackObject};
