//! Reads AMDGPU MIR, as `llc -stop-after=PASS` prints it and as people write it.
//!
//! Opcodes and operands stay text, so any pass's output can be read. Nearly every string is a slice
//! of the source, and [`offset_in`] recovers its offset for an error or an edit.

mod body;
mod document;
mod operand;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub(crate) use document::{first_block, is_mir, read};
pub(crate) use operand::{RegisterFlags, VirtualRegister, block_number};

use crate::Error;

/// A whole `.mir` file.
#[derive(Debug, Default)]
pub(crate) struct File<'a> {
    /// The embedded IR document, still indented.
    pub ir: Option<&'a str>,
    pub functions: Vec<Function<'a>>,
}

#[derive(Debug)]
pub(crate) struct Function<'a> {
    /// Without YAML's quotes and escapes.
    pub name: Cow<'a, str>,
    /// Each top-level key with its value's text, which may span lines.
    pub fields: Vec<(&'a str, &'a str)>,
    /// The `id` and `class` of each entry under `registers:`.
    pub registers: Vec<(&'a str, &'a str)>,
    pub blocks: Vec<Block<'a>>,
}

impl<'a> Function<'a> {
    /// The text after a top-level `key:`.
    pub fn field(&self, key: &str) -> Option<&'a str> {
        self.fields.iter().find(|field| field.0 == key).map(|field| field.1)
    }
}

#[derive(Debug)]
pub(crate) struct Block<'a> {
    /// The N of `bb.N`.
    pub number: u32,
    /// The label's line, such as `bb.1.loop (align 4):`.
    pub label: &'a str,
    /// The items of `successors:`, if the block lists them.
    pub successors: Option<Vec<&'a str>>,
    pub instructions: Vec<Instruction<'a>>,
    /// The block's last line that is neither blank nor a comment.
    pub last_line: &'a str,
}

#[derive(Debug)]
pub(crate) struct Instruction<'a> {
    /// The whole instruction, without indentation or comment.
    pub text: &'a str,
    /// Counted from 1.
    pub line: usize,
    pub opcode: &'a str,
    /// The operands left of `=`, then the others, each with its flags. Trailers such as
    /// `debug-location !4` come last.
    pub operands: Vec<&'a str>,
    /// How many operands stand left of `=`.
    pub defs: usize,
    /// The text after `::`.
    pub memory: Option<&'a str>,
    /// Whether it is inside the braces of a bundle.
    pub bundled: bool,
}

/// Where `part`, a slice of `source`, starts.
pub(crate) fn offset_in(source: &str, part: &str) -> usize {
    part.as_ptr().addr() - source.as_ptr().addr()
}

/// An error that points at `part`, a slice of `source`.
pub(crate) fn error_at(source: &str, part: &str, message: impl Into<String>) -> Error {
    Error::at(source, offset_in(source, part), message)
}
