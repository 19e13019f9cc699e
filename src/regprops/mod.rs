//! The type legalisation table that a set of register classes implies.

pub(crate) mod rules;
mod simple;

pub use rules::Action;
