//! The reader of IR text.
//!
//! [`outline`] first finds where each top-level entity starts, stepping over all that is in
//! brackets. Entities are then parsed in the order in which they need each other, so only values
//! and labels inside a body are ever used before they are known. One [`Parser`](parser::Parser)
//! does all the parsing; each file here gives it one part of the grammar.

mod attributes;
mod blocks;
mod calls;
mod constants;
mod control;
mod debug;
mod entities;
mod globals;
mod instructions;
mod keywords;
mod lexer;
mod locals;
mod memory;
mod metadata;
mod numbers;
mod opcodes;
mod outline;
mod parser;
mod spans;
mod trace;
mod types;
mod typing;

pub(super) use blocks::{Prologue, body};
pub use debug::DebugNode;
pub(super) use entities::{Symbols, module};
pub(crate) use numbers::float as float_literal;
pub(crate) use parser::unescape;
pub use spans::AccessSpans;
