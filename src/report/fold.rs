//! The accesses of functions: the result of `fold`.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::settings::write_heading;
use super::text::{BOLD, Count, DIM, FunctionLabel, GREEN, PLAIN, Word, paint_line};
use super::{Cost, Schema, Setting, Settings, Skipped, Source, json};
use crate::codegen::select::Reason;
use crate::dag::Origin;
use crate::targets::{Form, Space};
use crate::{Experiments, Result};

/// The accesses of some functions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the format.
    pub schema: Schema,
    /// The settings of the model; none if the model had no part in the report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// The functions, in the order of the input.
    pub functions: Vec<Function>,
    /// The functions that have no answer.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
}

/// The accesses of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Function {
    /// The file that defines it; empty if none was named.
    #[serde(default)]
    pub file: String,
    /// Its name, without the `@`.
    pub name: String,
    /// What it was compiled for.
    #[serde(flatten)]
    pub setting: Setting,
    /// Whether it is known to return through a hidden pointer.
    #[serde(default)]
    pub demoted: bool,
    /// Reasons to doubt the answer.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Its accesses, in program order and then by offset.
    pub accesses: Vec<Access>,
    /// What its assembly shows of its size.
    #[serde(default, skip_serializing_if = "Cost::is_unknown")]
    pub cost: Cost,
    /// For code whose frame is laid out, as assembly's is, the sorted indices of the accesses that
    /// are relative to the stack pointer or the frame pointer.
    #[serde(skip)]
    pub(crate) on_stack: Option<Vec<usize>>,
}

/// One instruction that reaches memory.
///
/// The model fills in every field. An access read from LLVM's output has only the fields shown there.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Access {
    /// Load or store.
    pub kind: AccessKind,
    /// Why it exists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// The memory that it reaches. Stored JSON may leave it out for private memory.
    #[serde(default = "private")]
    pub space: Space,
    /// Its size.
    pub bytes: u32,
    /// Its family of instructions.
    pub form: Form,
    /// The offset in the instruction.
    pub imm: i64,
    /// The rule that decided `imm`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The smallest set of the requested experiments that the access needs in order to fold.
    #[serde(default, skip_serializing_if = "Experiments::is_empty")]
    pub with: Experiments,
    /// Its line in the input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Its place in the program, if the IR has debug information.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Arc<Source>>,
}

fn private() -> Space {
    Space::Private
}

/// The direction of an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AccessKind {
    /// It reads memory.
    Load,
    /// It writes memory.
    Store,
    /// It reads and writes memory in one step.
    Atomic,
}

impl Report {
    /// Reads what `bitdag fold --format json` printed, in this release or an earlier one.
    ///
    /// # Errors
    /// If the text is no such report, or has a later format.
    pub fn from_json(text: &str) -> Result<Self> {
        json::read(text)
    }

    /// The first function of that name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }
}

per_file_report!(Report);

impl Function {
    /// How many accesses have an immediate.
    pub fn folded(&self) -> usize {
        self.accesses.iter().filter(|access| access.is_folded()).count()
    }

    /// Leaves out the accesses to other spaces than these.
    pub(crate) fn keep_spaces(&mut self, spaces: &[Space]) {
        let is_kept = |access: &Access| spaces.contains(&access.space);
        if let Some(on_stack) = &mut self.on_stack {
            let kept = self.accesses.iter().enumerate().filter(|(_, access)| is_kept(access)).enumerate();
            let moved = kept.filter(|(_, (old, _))| on_stack.binary_search(old).is_ok());
            *on_stack = moved.map(|(new, _)| new).collect();
        }
        self.accesses.retain(is_kept);
        let listed = self.setting.listed_spaces().iter().copied();
        self.setting.spaces = listed.filter(|space| spaces.contains(space)).collect();
    }
}

impl Access {
    pub(crate) fn is_private(&self) -> bool {
        self.space == Space::Private
    }

    /// Whether the immediate is not 0.
    pub fn is_folded(&self) -> bool {
        self.imm != 0
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_heading(self.settings.as_ref(), f)?;
        let (mut accesses, mut folded) = (0, 0);
        for function in self.functions.iter().filter(|it| !it.accesses.is_empty() || !it.notes.is_empty()) {
            function.fmt(f)?;
            accesses += function.accesses.len();
            folded += function.folded();
        }
        Skipped::write_all(&self.skipped, f)?;
        let functions = Count(self.functions.len(), "function");
        paint_line(f, BOLD, format_args!("total: {folded} of {accesses} folded in {functions}"))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = folded_summary(self.folded(), self.accesses.len(), self.demoted);
        FunctionLabel(&self.file, &self.name, &self.setting).write_heading(f, summary, &self.notes)?;
        for access in &self.accesses {
            f.write_str("  ")?;
            let style = match access.reason {
                _ if access.is_folded() => GREEN,
                Some(Reason::NoOffset) => DIM,
                _ => PLAIN,
            };
            paint_line(f, style, access)?;
        }
        Ok(())
    }
}

/// What follows a function's name in its heading: `: 3 of 4 folded, demoted return`.
pub(super) fn folded_summary(folded: usize, accesses: usize, is_demoted: bool) -> String {
    format!(": {folded} of {accesses} folded{}", if is_demoted { ", demoted return" } else { "" })
}

/// `line 7: store 4 bytes, return, mubuf offset:12 (base-non-negative)`.
impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.iter().try_for_each(|line| write!(f, "line {line}: "))?;
        write!(f, "{} {}, {}, ", Word(self.kind), Count(self.bytes as usize, "byte"), Word(self.space))?;
        if let Some(origin) = self.origin.filter(|_| self.is_private()) {
            write!(f, "{}, ", Word(origin))?;
        }
        write!(f, "{} offset:{}", Word(self.form), self.imm)?;
        match self.reason {
            Some(reason)
                if self.with.is_empty() || reason.experiment().map(Experiments::from) == Some(self.with) =>
            {
                write!(f, " ({reason})")?;
            }
            Some(reason) => write!(f, " ({reason}, with {})", self.with)?,
            None => {}
        }
        self.source.iter().try_for_each(|source| write!(f, " at {source}"))
    }
}
