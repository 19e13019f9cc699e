//! What nodes compute. Nothing here reasons as the known-bits analysis does, so it can catch that out.

pub(crate) mod exec;
pub(crate) mod meanings;
pub(crate) mod printed;
pub(crate) mod terms;
