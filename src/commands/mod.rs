//! What each command does, as a function from text to a report.

pub(crate) mod diff;
pub(crate) mod dump;
pub(crate) mod edits;
pub(crate) mod explain;
pub mod facts;
pub(crate) mod fold;
pub(crate) mod handmade;
pub(crate) mod logs;
#[cfg(feature = "cli")]
pub(crate) mod measure;
pub(crate) mod prove;
#[cfg(feature = "cli")]
pub(crate) mod reduce;
pub(crate) mod survey;
pub(crate) mod validate;
pub(crate) mod verify;
