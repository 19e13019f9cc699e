//! What addresses cost, and the edits of the program that would remove that.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::codegen::pipeline::CostKind;
use crate::report::{Cost, Source};

/// The instructions of one kind that the addresses of a group need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AddressCost {
    /// Why they are there.
    pub kind: CostKind,
    /// How many there are. One that several groups share is counted in only one of them.
    pub instructions: usize,
    /// How many of them are in a loop.
    pub in_loops: usize,
}

/// A change to how one function uses one pointer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edit {
    /// What sort of change it is.
    pub kind: EditKind,
    /// The pointer or the array, by its name in the source if the IR has debug information.
    pub pointer: String,
    /// The change in words. Its wording may change.
    pub change: String,
    /// An expression as it would be written in C after the change, if the change is to an expression.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
    /// What the user must know to be true, for the program to mean the same.
    pub holds_if: String,
    /// The lines of the accesses that it is about, in the input.
    pub lines: Vec<u32>,
    /// Their lines in the program, if the IR has debug information.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Arc<Source>>,
    /// How many address instructions it is meant to remove.
    pub instructions: usize,
    /// What `llc` makes of the function without it and with it, under `--measure`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured: Option<Measured>,
    #[serde(skip)]
    pub(crate) patch: Patch,
}

/// The sorts of [`Edit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EditKind {
    /// The pointer stays uniform, and gets a byte offset of 32 bits. This also does what `WidenIndex` does.
    NarrowOffset,
    /// The constants of an index are added after it is extended.
    WidenIndex,
    /// The rows of an array in LDS become a multiple of 16 bytes.
    PadRows,
    /// A pointer to LDS is aligned to 16 bytes.
    Align,
    /// An index is masked, which gives it a range.
    MaskIndex,
    /// Dynamic LDS gets a fixed size.
    FixLdsSize,
}

/// One function's code, as `llc` compiles it without an edit and with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measured {
    /// Without the edit.
    pub before: Cost,
    /// With it.
    pub after: Cost,
}

/// An edit as a change to the text of the IR.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Patch {
    pub replacements: Vec<(Range<usize>, String)>,
    /// The definition of a new variable.
    pub global: Option<String>,
}
