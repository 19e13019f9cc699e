//! What is asked of the model's answers: why, whether they hold, and how they differ from others.

pub(crate) mod diff;
pub(crate) mod exec;
pub(crate) mod explain;
pub mod facts;
pub(crate) mod log;
pub(crate) mod meanings;
pub(crate) mod prove;
pub(crate) mod stages;
pub(crate) mod survey;
pub(crate) mod symbolic;
pub(crate) mod unit;
pub(crate) mod verify;
