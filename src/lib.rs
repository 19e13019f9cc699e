//! Simulates how LLVM's SelectionDAG propagates known bits, and so predicts which AMDGPU
//! private-memory accesses fold their offset.

mod bits;
#[doc(hidden)]
pub mod cli;
pub mod dag;
mod error;
mod fault;
pub(crate) mod ir;
pub mod known_bits;
mod limits;
pub(crate) mod mir;
mod parallel;
pub mod regprops;
pub mod rename_subregs;
pub mod report;

pub use error::{Error, Result};
pub use fault::Fault;
