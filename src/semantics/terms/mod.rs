//! Values as terms of bit-vector logic, and the solver that is asked about them.

pub(crate) mod float;
pub(crate) mod lanes;
pub(crate) mod meaning;
pub(crate) mod moves;
pub(crate) mod smt;
pub(crate) mod solver;
pub(crate) mod sweep;
pub(crate) mod term;
