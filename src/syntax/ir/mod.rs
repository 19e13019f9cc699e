//! LLVM IR, as far as instruction selection reads it.
//!
//! A [`Module`] holds everything outside function bodies. A [`Body`] is parsed on demand into the
//! caller's arena, so workers read bodies in parallel and free each when they are done with it.

mod body;
mod layout;
mod module;
mod reader;
#[cfg(test)]
mod tests;
mod types;

pub use body::*;
pub use layout::*;
pub use module::*;
pub use reader::{AccessSpans, DebugNode};
pub(crate) use reader::{float_literal, unescape};
pub use types::*;
