//! Why each access has its immediate: the result of `explain`.

mod edit;
mod text;

use std::sync::Arc;

pub(crate) use edit::Patch;
pub use edit::{AddressCost, Edit, EditKind, Measured};
use serde::{Deserialize, Serialize};

use super::{Access, Schema, Setting, Settings, Skipped, Source};
use crate::Experiments;
use crate::codegen::select::Reason;

/// The accesses of some functions, grouped by cause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The version of the format.
    pub schema: Schema,
    /// The settings of the model; none if the model had no part in the report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// The functions, in the order of the input.
    pub functions: Vec<Function>,
    /// The functions that have no answer.
    pub skipped: Vec<Skipped>,
}

per_file_report!(Explanation);

/// The accesses of one function, grouped by cause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Function {
    /// The file that defines it; empty if none was named.
    pub file: String,
    /// Its name, without the `@`.
    pub name: String,
    /// What it was compiled for.
    #[serde(flatten)]
    pub setting: Setting,
    /// Whether it returns through a hidden pointer.
    pub demoted: bool,
    /// Reasons to doubt the answer.
    pub notes: Vec<String>,
    /// The groups that lost a bit come first. Otherwise groups are in the order of their first access.
    pub groups: Vec<Group>,
    /// The edits of the program that would remove address instructions, those that are meant to remove most first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// The edits that `--measure` has dropped, since `llc` makes no better code of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits_without_gain: Vec<Edit>,
}

/// The accesses that one rule decided and, if they lack a bit, that lost it at one node.
/// The unrolled copies of a source line are one group too, which shows the first copy's node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// The rule that decided.
    pub reason: Reason,
    /// The rule in words, for this target. Its wording may change.
    pub rule: String,
    /// The accesses, in program order and then by offset.
    pub accesses: Vec<Member>,
    /// The values to which their offsets are added.
    pub bases: Vec<Node>,
    /// The instructions that the selector leaves in front of them, by kind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub costs: Vec<AddressCost>,
    /// Where the bit that a fold needs was lost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost: Option<Lost>,
    /// Why the instruction is not a scalar load, or has no scalar base, where the target has those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_scalar: Option<Lost>,
    /// The other settings that were tried and fold some of these accesses.
    pub remedies: Vec<Remedy>,
    /// Each experiment that folds some of them alone, and the smallest set if that folds more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub experiments: Vec<Remedy>,
    /// An IR attribute that would help, if the bit is lost in an argument.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attribute: Option<Attribute>,
}

/// One access of a group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// What `fold` reports about it.
    #[serde(flatten)]
    pub access: Access,
    /// An index into the group's `bases`; none for a constant address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<usize>,
    /// The constant part of its address, folded or not.
    pub offset: i64,
}

/// An integer node, as `dump` shows it under the same settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// The label of its block.
    pub block: String,
    /// The number after the `t`.
    pub id: u32,
    /// Its line in a dump.
    pub text: String,
    /// Its bits as `0`, `1` and `?`, most significant first.
    pub known: String,
    /// The line of IR that it comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The start of that line's text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Its place in the program, if the IR has debug information.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Arc<Source>>,
}

/// The node at which a needed bit stops being known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lost {
    /// The cause.
    pub kind: LossKind,
    /// The cause in words. Its wording may change.
    pub why: String,
    /// The node.
    pub node: Node,
    /// For a register copy, the value that was written to the register, which has the bit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<Node>,
}

/// A change of settings that folds some of a group's accesses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remedy {
    /// The change as command-line flags, such as `--sret live-out`.
    pub flags: String,
    /// How many of the group's accesses then fold.
    pub folded: usize,
    /// For an experiment, how many of the group's address instructions it removes.
    #[serde(default)]
    pub saved: usize,
}

/// An attribute that folds some of a group's accesses, if it is true of the argument.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attribute {
    /// The argument's name, such as `%p`.
    pub argument: String,
    /// `sret`, or a range such as `range(i32 0, 65536)`.
    pub attribute: String,
    /// The experiments that LLVM would need in order to use the attribute for these accesses.
    #[serde(default, skip_serializing_if = "Experiments::is_empty")]
    pub with: Experiments,
    /// How many of the group's accesses then fold.
    pub folded: usize,
}

/// Why a bit that a fold needs is not known to be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LossKind {
    /// It comes from an argument.
    Argument,
    /// It comes from the result of a call.
    CallResult,
    /// It was known of the hidden return pointer, and did not pass through the demote register.
    DemoteRegister,
    /// It was known in another block, and `-O0` records no live-out facts.
    CopyAtO0,
    /// It was known in another block, and LLVM records no live-out facts for that register.
    NotRecorded,
    /// It was known in another block, and is not a leading zero, so no assertion restates it.
    NotALeadingZero,
    /// It was known of every incoming value, and LLVM merges no facts for a phi of pointers.
    PointerPhi,
    /// It comes from a phi with a back edge, for which LLVM records nothing.
    LoopPhi,
    /// It comes from a phi that takes an undefined value, or a constant with the bit set.
    PhiInput,
    /// The query ran out of depth.
    DepthLimit,
    /// The bit is zero, and LLVM's rule for the node does not show it.
    WeakRule,
    /// An addition, a subtraction or a multiplication may carry into it.
    MayWrap,
    /// It comes from memory.
    Load,
    /// It comes from an operation about whose result nothing is known.
    Opaque,
    /// Another operation may set it.
    MayBeSet,
    /// The fold needs no known bit, but a `getelementptr` in the address is not `inbounds`.
    NotInBounds,
    /// The fold needs no known bit, but a 32-bit sum lacks `nuw`, or `nsw` if it is sign-extended.
    NoWrapFlag,
    /// A scalar register is needed, and the value may differ between lanes.
    Divergent,
    /// A scalar base needs an offset that is an extension of 32 bits.
    WideOffset,
    /// The address is a constant minus a value, so the base register holds that value negated.
    NegatedBase,
}
