//! What nodes compute. Nothing here shares reasoning with the known-bits analysis, so it can find faults in it.

pub(crate) mod exec;
pub(crate) mod instructions;
pub(crate) mod lifted;
pub(crate) mod meanings;
pub(crate) mod printed;
pub(crate) mod terms;
