//! Simulates how LLVM's SelectionDAG propagates known bits, and so predicts which AMDGPU
//! private-memory accesses fold their offset.

pub mod dag;
mod error;
mod fault;
pub(crate) mod ir;
pub(crate) mod mir;
pub mod regprops;

pub use error::{Error, Result};
pub use fault::Fault;
