//! Why each access has its immediate: the result of `explain`.

use std::fmt::{self, Display, Formatter};

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use super::setting::no_access;
use super::text::{BOLD, Count, DIM, Demangled, GREEN, Lines, PLAIN, Place, Plain, RED, WIDTH, Word, paint};
use super::{Access, AccessKind, Schema, Setting, Skipped, Source};
use crate::Experiments;
use crate::codegen::select::Reason;

const MOST_BASES: usize = 3;
const MOST_SOURCE_LINES: usize = 6;

/// The accesses of some functions, grouped by cause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The version of the format.
    pub schema: Schema,
    /// In the order of the input.
    pub functions: Vec<Function>,
    /// The functions that have no answer.
    pub skipped: Vec<Skipped>,
}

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
    /// Those that lost a bit come first, and otherwise they are in the order of their first access.
    pub groups: Vec<Group>,
}

/// The accesses that one rule decided and, if they lack a bit, that lost it at one node.
/// The unrolled copies of a source line are one group too, which shows the first copy's node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// The rule that decided.
    pub reason: Reason,
    /// The same for people, on this target. Its wording may change.
    pub rule: String,
    /// In program order, and then by offset.
    pub accesses: Vec<Member>,
    /// The values to which their offsets are added.
    pub bases: Vec<Node>,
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
    /// What the IR could say of the argument in which the bit is lost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attribute: Option<Attribute>,
}

/// One access of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "Source::read")]
    pub location: Option<&'static Source>,
}

/// The node at which a needed bit stops being known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lost {
    /// The cause.
    pub kind: LossKind,
    /// The same for people. Its wording may change.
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
    /// As on the command line, such as `--sret live-out`.
    pub flags: String,
    /// How many of the group's accesses then fold.
    pub folded: usize,
}

/// An attribute that folds some of a group's accesses, if it is true of the argument.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attribute {
    /// Such as `%p`.
    pub argument: String,
    /// `sret`, or a range such as `range(i32 0, 65536)`.
    pub attribute: String,
    /// The experiments without which LLVM does not use it there.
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
    /// No bit is needed, but a step that is `inbounds`.
    NotInBounds,
    /// No bit is needed, but a 32-bit sum that is `nuw`, or `nsw` if it is sign-extended.
    NoWrapFlag,
    /// A scalar register is needed, and the value may differ between lanes.
    Divergent,
    /// A scalar base needs an offset that is an extension of 32 bits.
    WideOffset,
}

impl Explanation {
    /// Names the file of every function.
    #[must_use]
    pub fn in_file(mut self, file: &str) -> Self {
        super::name_file(file, self.functions.iter_mut().map(|it| &mut it.file), &mut self.skipped);
        self
    }
}

/// Joins the explanations of several files.
impl FromIterator<Self> for Explanation {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(Self::default(), |mut all, part| {
            all.functions.extend(part.functions);
            all.skipped.extend(part.skipped);
            all
        })
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_shown =
            |function: &&Function| function.groups_with_offsets().count() > 0 || !function.notes.is_empty();
        let shown: Vec<_> = self.functions.iter().filter(is_shown).collect();
        for (index, function) in shown.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            function.fmt(f)?;
        }
        let plain: Vec<Vec<_>> =
            self.functions.iter().map(Function::without_offset).filter(|it| !it.is_empty()).collect();
        let accesses = Count(plain.iter().map(Vec::len).sum(), "access");
        let gap = if shown.is_empty() { "" } else { "\n" };
        match &plain[..] {
            [] if shown.is_empty() => writeln!(
                f,
                "{} in {}",
                no_access(self.functions.iter().map(|it| &it.setting)),
                Count(self.functions.len(), "function")
            )?,
            [] => {}
            [only] if self.functions.len() == 1 => {
                let lines = Lines::of(only.iter().map(|access| access.line));
                writeln!(f, "{gap}nothing to fold (no-offset): {accesses}{lines}")?;
            }
            _ => writeln!(
                f,
                "{gap}nothing to fold (no-offset): {accesses} in {}",
                Count(plain.len(), "function")
            )?,
        }
        Skipped::write_all(&self.skipped, f)
    }
}

impl Function {
    fn groups_with_offsets(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| group.has_offset())
    }

    fn without_offset(&self) -> Vec<&Access> {
        let groups = self.groups.iter().filter(|group| !group.has_offset());
        groups.flat_map(|group| &group.accesses).map(|member| &member.access).collect()
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let members = self.groups.iter().flat_map(|group| &group.accesses);
        let folded = members.clone().filter(|member| member.access.is_folded()).count();
        paint(f, BOLD, Place(&self.file, &self.name, &self.setting))?;
        writeln!(
            f,
            ": {folded} of {} folded{}{}",
            members.count(),
            if self.demoted { ", demoted return" } else { "" },
            Demangled(&self.name)
        )?;
        self.notes.iter().try_for_each(|note| writeln!(f, "  note: {}", Plain(note)))?;
        self.groups_with_offsets().try_for_each(|group| writeln!(f).and_then(|()| group.fmt(f)))
    }
}

impl Display for Group {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_heading(f)?;
        field(f, "at", self.source_lines())?;
        field(f, "rule", textwrap::wrap(&self.rule, WIDTH))?;
        for base in self.bases.iter().take(MOST_BASES) {
            field(f, "base", [&base.text, &base.known])?;
        }
        if self.bases.len() > MOST_BASES {
            field(f, "", [format!("and {}", Count(self.bases.len() - MOST_BASES, "other base"))])?;
        }
        if let Some(Lost { node, why, .. }) = &self.not_scalar {
            field(f, "lanes", [format!("{} (block %{})", node.text, node.block)])?;
            field(f, "", textwrap::wrap(why, WIDTH))?;
        }
        let Some(lost) = &self.lost else { return field(f, "fix", self.fixes()) };
        let node = &lost.node;
        field(f, "lost", [format!("{} (block %{})", node.text, node.block)])?;
        field(
            f,
            "",
            node.line.iter().zip(&node.source).map(|(line, source)| format!("line {line}: {source}")),
        )?;
        field(f, "", node.location.map(|location| format!("at {location}")))?;
        field(f, "", textwrap::wrap(&lost.why, WIDTH))?;
        if let Some(written) = &lost.written {
            field(f, "was", [&format!("{} (block %{})", written.text, written.block), &written.known])?;
        }
        field(f, "fix", self.fixes())
    }
}

impl Group {
    fn has_offset(&self) -> bool {
        self.reason != Reason::NoOffset || !self.experiments.is_empty()
    }

    pub(super) fn fixes(&self) -> Vec<String> {
        let line = |change: &str, folded: usize| match self.accesses.len() {
            1 => format!("{change} folds it"),
            all if all == folded => format!("{change} folds all {all}"),
            all => format!("{change} folds {folded} of {all}"),
        };
        // LLVM has the cure for a demoted return already, so that needs no patch.
        let is_cured =
            self.remedies.iter().any(|it| it.flags.starts_with("--sret") && it.folded == self.accesses.len());
        let remedies = self.experiments.iter().filter(|_| !is_cured).chain(&self.remedies);
        let attribute = self.attribute.iter().map(|Attribute { argument, attribute, with, folded }| {
            let flags = if with.is_empty() { String::new() } else { format!(" and --with {with}") };
            line(&format!("`{attribute}` on {argument}{flags}"), *folded)
        });
        let fixes: Vec<_> =
            remedies.map(|remedy| line(&remedy.flags, remedy.folded)).chain(attribute).collect();
        let nothing =
            ["no other sret policy, precision, depth or -O level folds this", "nor does any experiment"];
        if fixes.is_empty() && self.lost.is_some() { nothing.map(String::from).into() } else { fixes }
    }

    /// Each line of the program once, with the place of its first access.
    fn source_lines(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let sources = self.accesses.iter().filter_map(|member| member.access.source);
        let distinct: Vec<_> = sources.filter(|source| seen.insert((&source.file, source.line))).collect();
        let others = distinct.len().checked_sub(MOST_SOURCE_LINES).filter(|&others| others > 0);
        let shown = distinct.iter().take(MOST_SOURCE_LINES).map(ToString::to_string);
        shown.chain(others.map(|others| format!("and {}", Count(others, "other line")))).collect()
    }

    /// `32 stores at line 3, offsets 4 to 128: not folded (base-may-be-negative)`.
    fn write_heading(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let count = |test: fn(&Access) -> bool| self.accesses.iter().filter(|it| test(&it.access)).count();
        let all = self.accesses.len();
        let noun = match count(|access| access.kind == AccessKind::Store) {
            _ if count(|access| access.kind == AccessKind::Load) == all => "load",
            stores if stores == all => "store",
            _ => "access",
        };
        write!(f, "  {}", Count(all, noun))?;
        if let Some(Access { space: Some(space), form, .. }) =
            self.accesses.first().map(|member| member.access)
        {
            write!(f, " ({}, {})", Word(space), Word(form))?;
        }
        write!(f, "{}", Lines::of(self.accesses.iter().map(|it| it.access.line)))?;
        let offsets = self.accesses.iter().map(|member| member.offset);
        match offsets.clone().min().zip(offsets.max()) {
            None | Some((0, 0)) => {}
            Some((least, most)) if least == most => write!(f, ", offset {least}")?,
            Some((least, most)) => write!(f, ", offsets {least} to {most}")?,
        }
        f.write_str(": ")?;
        match count(Access::is_folded) {
            0 if !self.has_offset() => paint(f, DIM, "nothing to fold")?,
            0 => paint(f, RED, "not folded")?,
            folded if folded == all => paint(f, GREEN, "folded")?,
            folded => paint(f, PLAIN, format_args!("{folded} folded"))?,
        }
        writeln!(f, " ({})", self.reason)
    }
}

/// Writes lines of text, with a label beside the first.
fn field(
    f: &mut Formatter<'_>,
    mut label: &str,
    lines: impl IntoIterator<Item = impl AsRef<str>>,
) -> fmt::Result {
    for line in lines {
        paint(f, DIM, format_args!("    {:6}", std::mem::take(&mut label)))?;
        writeln!(f, "{}", Plain(line.as_ref()))?;
    }
    Ok(())
}
