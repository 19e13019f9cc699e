//! The readers of LLVM's text formats.

pub(crate) mod ir;
pub(crate) mod lit;
pub(crate) mod log;
pub(crate) mod mir;
