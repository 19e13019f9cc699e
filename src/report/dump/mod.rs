//! The graphs of functions, with the facts on every node: the result of `dump`.

mod dot;
pub(crate) mod nodes;
mod text;

use serde::{Deserialize, Serialize};

pub(crate) use text::Graph;

use super::{Access, Schema, Setting, Settings, Skipped};
use crate::dag::Origin;

/// The graphs of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dump {
    /// The version of the format.
    pub schema: Schema,
    /// The settings of the model; none if the model had no part in the report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// The functions, in the order of the text.
    pub functions: Vec<Function>,
    /// The functions that have no graphs.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
}

impl Dump {
    /// Reads what `bitdag dump --format json` printed, in this release or an earlier one.
    ///
    /// # Errors
    /// If the text is no such dump, or has a later format.
    pub fn from_json(text: &str) -> crate::Result<Self> {
        super::json::read(text)
    }
}

/// The graphs of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Function {
    /// Its name, without the `@`.
    pub name: String,
    /// What it was compiled for.
    #[serde(flatten)]
    pub setting: Setting,
    /// Whether it returns through a hidden pointer.
    #[serde(default)]
    pub demoted: bool,
    /// Reasons to doubt the graphs.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The registers whose facts pass between blocks.
    #[serde(default)]
    pub live_outs: Vec<LiveOut>,
    /// Its blocks, in the order that LLVM selects them.
    pub blocks: Vec<Block>,
}

/// What is recorded about a virtual register.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LiveOut {
    /// The register's number.
    pub reg: u32,
    /// Its bits as `0`, `1` and `?`, most significant first.
    pub known: String,
    /// How many of its leading bits are known to be equal.
    pub sign_bits: u32,
}

/// The graph of one basic block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Block {
    /// Its label.
    pub name: String,
    /// The node that gives the block's last chain.
    pub root: u32,
    /// Its nodes. Operands come before their users.
    pub nodes: Vec<Node>,
    /// Its accesses, once they are selected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accesses: Vec<Selected>,
}

/// An access, and the nodes that decided it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Selected {
    /// The load or the store.
    pub node: u32,
    /// What `fold` reports about it.
    #[serde(flatten)]
    pub access: Access,
    /// The value in the base register; none for a constant address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<Operand>,
    /// Where the bit that a fold needs was lost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost: Option<Lost>,
}

/// The node at which a needed bit stops being known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lost {
    /// An index into the function's blocks.
    pub block: u32,
    /// The node's `id` in that block.
    pub node: u32,
    /// The cause, for people. Its wording may change.
    pub why: String,
}

/// One operation. Of the fields from `from` to `name`, only the one that its `op` takes is set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// The number after the `t`.
    pub id: u32,
    /// LLVM's name for the operation.
    pub op: String,
    /// The type that a value is extended from, such as `i17`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// A constant's bits or another operation's number: unsigned decimal, or `0x` and hexadecimal
    /// for a constant wider than 64 bits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The register that is read or written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reg: Option<u32>,
    /// The stack slot whose address this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot: Option<Slot>,
    /// The comparison, as LLVM's dumps spell it: `seteq`, `setlt`, `setult`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicate: Option<String>,
    /// The lane that each result lane copies; negative for an undefined one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask: Option<Vec<i32>>,
    /// The memory operand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
    /// The name of an operation that has no `op` of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The type of each result.
    pub types: Vec<String>,
    /// The values that it reads.
    #[serde(default)]
    pub operands: Vec<Operand>,
    /// Its [`Flags`](crate::dag::Flags) in lower case, such as `nuw`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// What the IR promises about the first result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    /// The bits of an integer first result as `0`, `1` and `?`, most significant first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
    /// How many of its leading bits are known to be equal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sign_bits: Option<u32>,
    /// The line of IR that it comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// One result of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Operand {
    /// The node's `id`.
    pub node: u32,
    /// Which of its results.
    #[serde(default)]
    pub result: u32,
}

/// A stack slot, with what the target knows about its address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slot {
    /// LLVM's frame index; negative for the caller's argument area.
    pub index: i32,
    /// The address is a multiple of this many bytes.
    pub align: u64,
    /// The address's known leading zeros.
    pub high_zeros: u8,
}

/// The memory operand of a load or a store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Memory {
    /// The type in memory.
    #[serde(rename = "type")]
    pub ty: String,
    /// The address space.
    pub space: u32,
    /// The address is a multiple of this many bytes.
    pub align: u64,
    /// `zext` or `sext`, for a load that fills its upper bits so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extension: Option<String>,
    /// Whether the access is volatile or atomic.
    #[serde(default)]
    pub volatile: bool,
    /// Why the access exists.
    pub origin: Origin,
}

/// The values from `start` up to but not including `end`, wrapping at the type's width.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Range {
    /// The first value, in unsigned decimal.
    pub start: String,
    /// The value after the last, in unsigned decimal.
    pub end: String,
}
