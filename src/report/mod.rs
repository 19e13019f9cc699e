//! Owned results that outlive the analysis. Their `serde` form is the JSON that commands print.
//!
//! Each prints as text with `{}`, and in colour with `{:#}`.

pub mod dump;
pub(crate) mod json;

pub use json::Schema;
