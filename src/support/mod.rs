//! What every part uses, and knows nothing of LLVM.

pub(crate) mod bits;
pub(crate) mod cfg;
pub(crate) mod demangle;
pub(crate) mod error;
pub(crate) mod limits;
pub(crate) mod parallel;
