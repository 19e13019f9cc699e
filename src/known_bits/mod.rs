//! Known bits and sign bits: of one operation, and of every value in a graph.

mod analysis;
mod extras;
mod known;
mod memo;
mod operations;
mod pattern;
mod rule;
mod rules;
mod sharp;
pub(crate) mod transfer;
mod walk;

pub use analysis::{Analysis, Precision};
pub(crate) use known::{Known, Known64};
pub use operations::Transfer;
pub use pattern::KnownBits;
pub use rule::Rule;
