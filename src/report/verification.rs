//! What running functions showed: the result of `verify`.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::settings::write_heading;
use super::text::{BOLD, Count, Demangled, FunctionLabel, Lines, Plain, RED, WIDTH, Word, paint, paint_line};
use super::{Access, Conclusion, Schema, Setting, Settings, Skipped, Source};

/// The text shows this many blocks from the end of a counterexample's path.
const MOST_BLOCKS: usize = 12;

/// The runs of some functions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verification {
    /// The version of the format.
    pub schema: Schema,
    /// The settings of the model; none if the model had no part in the report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// The seed of the inputs.
    pub seed: u64,
    /// The user's assumptions. A run that breaks one is not valid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<String>,
    /// The functions, in the order of the input.
    pub functions: Vec<Function>,
    /// The functions that were not run.
    pub skipped: Vec<Skipped>,
    /// The blocks of the inputs that were logs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub logs: Option<super::Stages>,
}

/// The runs of one function.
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
    /// How often it was run. The first counterexample ends the runs.
    pub runs: u32,
    /// How many runs had no undefined behaviour. Only those can refute a claim.
    pub valid_runs: u32,
    /// How many valid runs were stopped in a loop, and checked up to there.
    pub cut_runs: u32,
    /// How many accesses it has.
    pub accesses: usize,
    /// The accesses to which no valid run gave a valid address, so that their range check is untested.
    pub unreached: Vec<Access>,
    /// A run that refutes a claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
}

/// A run that refutes a claim, with inputs as plain as could be found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counterexample {
    /// The kind of claim.
    pub kind: ViolationKind,
    /// The line of IR that the claim is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Its place in the program, if the IR has debug information.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Arc<Source>>,
    /// The claim and the numbers that refute it, for people. Its wording may change.
    pub why: String,
    /// The inputs that are not 0, in the order in which the run takes them.
    pub inputs: Vec<Binding>,
    /// The labels of the blocks that ran, up to the one that fails.
    pub path: Vec<String>,
    /// The last nodes before the failure, operands first.
    pub steps: Vec<Binding>,
}

/// An input or a node, and its value. Both are for people.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Binding {
    /// Such as `argument %p`, or a node as a dump prints it.
    pub name: String,
    /// Such as `-16 (0xfffffff0)`.
    pub value: String,
}

/// The kind of claim that a run refutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ViolationKind {
    /// The known bits or the sign bits of a node.
    KnownBits,
    /// An `AssertZext`, `AssertSext` or `AssertAlign` node.
    Assertion,
    /// A register's recorded live-out facts.
    LiveOut,
    /// What the best precision assumed about a register.
    Assumption,
    /// An instruction's registers and immediate do not add up to its address.
    WrongAddress,
    /// The hardware's range check drops an access to a valid address.
    DroppedAccess,
    /// Combining or legalising changed the bytes that a volatile access touches, or the path to the access.
    Rewrite,
    /// A flat instruction's base may lie in other memory than its address.
    WrongAperture,
}

impl Verification {
    /// Whether no run refuted a claim. [`Self::conclusion`] also tells whether every claim was tried.
    pub fn passed(&self) -> bool {
        self.conclusion() != Conclusion::Fault
    }

    /// Whether every function was run, every access reached and every block of a log checked, with no fault.
    pub fn conclusion(&self) -> Conclusion {
        let has_ir = !self.functions.is_empty() || !self.skipped.is_empty();
        Conclusion::of_parts(has_ir.then(|| self.conclusion_of_ir()), self.logs.as_ref())
    }

    fn conclusion_of_ir(&self) -> Conclusion {
        let is_covered = |function: &Function| function.valid_runs > 0 && function.unreached.is_empty();
        Conclusion::of(
            self.functions.iter().any(|function| function.counterexample.is_some()),
            self.skipped.is_empty() && self.functions.iter().all(is_covered),
        )
    }
}

per_file_report!(Verification, |all, part| {
    all.seed = part.seed;
    all.assumed.clone_from(&part.assumed);
    all.logs = super::Stages::join(all.logs.take(), part.logs.clone());
});

impl Display for Verification {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_heading(self.settings.as_ref(), f)?;
        if let Some(logs) = &self.logs {
            logs.fmt(f)?;
            if self.functions.is_empty() && self.skipped.is_empty() {
                return Ok(());
            }
        }
        self.functions.iter().try_for_each(|function| function.fmt(f))?;
        Skipped::write_all(&self.skipped, f)?;
        write_assumed(&self.assumed, f)?;
        let sum = |count: fn(&Function) -> usize| self.functions.iter().map(count).sum::<usize>();
        let (functions, runs) =
            (Count(self.functions.len(), "function"), Count(sum(|it| it.runs as usize), "run"));
        write!(f, "{functions}, seed {}: {} of {runs} valid", self.seed, sum(|it| it.valid_runs as usize))?;
        match sum(|it| it.cut_runs as usize) {
            0 => {}
            cut => write!(f, " ({cut} stopped in a loop)")?,
        }
        let accesses = sum(|it| it.accesses);
        let reached = accesses - sum(|it| it.unreached.len());
        writeln!(f, ", {reached} of {} reached", Count(accesses, "access"))?;
        match sum(|it| it.counterexample.iter().len()) {
            0 if sum(|it| it.valid_runs as usize) == 0 => paint_line(f, BOLD, "nothing was checked"),
            0 if self.conclusion_of_ir() == Conclusion::NotChecked => {
                paint_line(f, BOLD, "no fault in what was checked, but not all was")
            }
            0 => paint_line(f, BOLD, "no fault found; this is sampling, not a proof"),
            faults => paint_line(f, RED.bold(), format_args!("{} found", Count(faults, "fault"))),
        }
    }
}

pub(super) fn write_assumed(assumed: &[String], f: &mut Formatter<'_>) -> fmt::Result {
    if assumed.is_empty() {
        Ok(())
    } else {
        writeln!(f, "taken as given, and not checked: {}", Plain(&assumed.join(", ")))
    }
}

/// Prints nothing for a function whose accesses were all reached without a fault.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (label, name) = (FunctionLabel(&self.file, &self.name, &self.setting), Demangled(&self.name));
        if let Some(counterexample) = &self.counterexample {
            paint(f, BOLD, label)?;
            f.write_str(": ")?;
            return counterexample.write(f, &self.name);
        }
        if self.valid_runs == 0 {
            return writeln!(f, "{label}: not checked: no run was free of undefined behaviour{name}");
        }
        if self.unreached.is_empty() {
            return Ok(());
        }
        let (unreached, all) = (self.unreached.len(), Count(self.accesses, "access"));
        let lines = Lines::of(self.unreached.iter().map(|it| it.line));
        writeln!(f, "{label}: {unreached} of {all} never reached with a valid address{lines}{name}")
    }
}

impl Display for Counterexample {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, "")
    }
}

impl Counterexample {
    fn write(&self, f: &mut Formatter<'_>, function: &str) -> fmt::Result {
        paint(f, RED, Word(self.kind))?;
        writeln!(f, "{}{}", Lines::of([self.line]), Demangled(function))?;
        self.source.iter().try_for_each(|source| writeln!(f, "  at     {source}"))?;
        self.inputs.iter().try_for_each(|it| writeln!(f, "  input  {} = {}", Plain(&it.name), it.value))?;
        writeln!(f, "  input  every {}input is 0", if self.inputs.is_empty() { "" } else { "other " })?;
        if self.path.len() > 1 {
            let (left_out, shown) = self.path.split_at(self.path.len().saturating_sub(MOST_BLOCKS));
            let gap = if left_out.is_empty() { "" } else { "..., " };
            writeln!(f, "  path   {gap}%{}", Plain(&shown.join(", %")))?;
        }
        let width = self.steps.iter().map(|step| step.name.len()).max().unwrap_or(0).min(64);
        self.steps.iter().try_for_each(|it| writeln!(f, "  node   {:width$}  ; {}", it.name, it.value))?;
        writeln!(f, "  fault  {}\n", textwrap::wrap(&self.why, WIDTH).join("\n         "))
    }
}
