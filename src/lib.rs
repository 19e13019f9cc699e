//! Simulates how LLVM's SelectionDAG propagates known bits, and so predicts which AMDGPU
//! private-memory accesses fold their offset.

pub mod dag;
mod error;
pub(crate) mod ir;

pub use error::{Error, Result};
