//! The readers of LLVM's two text formats.

pub(crate) mod ir;
pub(crate) mod mir;
