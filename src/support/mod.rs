//! What every part uses, and builds on no other.

pub(crate) mod bits;
pub(crate) mod cfg;
pub(crate) mod demangle;
pub(crate) mod error;
pub(crate) mod experiment;
pub(crate) mod limits;
pub(crate) mod lists;
pub(crate) mod parallel;
