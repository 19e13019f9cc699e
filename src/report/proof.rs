//! What a solver said of each fold: the result of `prove`.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::settings::write_heading;
use super::text::{BOLD, Count, DIM, FunctionLabel, GREEN, PLAIN, Plain, RED, paint, paint_line};
use super::verification::{Counterexample, write_assumed};
use super::{Access, Conclusion, Schema, Setting, Settings, Skipped};

/// The verdicts on the folds of some functions, and on those that they miss.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Proof {
    /// The version of the format.
    pub schema: Schema,
    /// The settings of the model; none if the model had no part in the report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// The counts of verdicts over all the functions.
    pub totals: Totals,
    /// The user's assumptions, which every verdict takes as given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<String>,
    /// The functions, in the order of the input.
    pub functions: Vec<Function>,
    /// The functions that have no answer.
    pub skipped: Vec<Skipped>,
    /// The blocks of the inputs that were logs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub logs: Option<super::Stages>,
}

/// How often each [`Verdict`] was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the verdicts have them")]
pub struct Totals {
    pub proved: usize,
    pub refuted: usize,
    pub unknown: usize,
    pub safe: usize,
    pub r#unsafe: usize,
    pub undecided: usize,
}

/// The verdicts on one function.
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
    /// Reasons to doubt that LLVM selects it as the model does.
    pub notes: Vec<String>,
    /// The accesses that fold or miss a fold, in program order.
    pub accesses: Vec<Judged>,
}

/// The verdict on one access.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judged {
    /// What `fold` reports about it.
    #[serde(flatten)]
    pub access: Access,
    /// The immediate that is judged: the access's own, or the one that a missed fold would give it.
    pub offset: i64,
    /// What was found.
    pub verdict: Verdict,
    /// Why there is no answer, for people. Its wording may change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// A run in which that immediate is wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
}

/// What the solver found. The first three verdicts are about a fold, and the others about a missed fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// No defined run makes the fold wrong.
    Proved,
    /// Some run makes the fold wrong.
    Refuted,
    /// The fold was neither proved nor refuted.
    Unknown,
    /// No defined run would make the fold wrong.
    Safe,
    /// Some run would make the fold wrong.
    Unsafe,
    /// The missed fold was shown neither safe nor unsafe.
    Undecided,
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Totals {
    /// These totals with `verdicts` counted too.
    pub(crate) fn plus(self, verdicts: impl Iterator<Item = Verdict>) -> Self {
        let mut counts = [self.proved, self.refuted, self.unknown, self.safe, self.r#unsafe, self.undecided];
        verdicts.for_each(|verdict| counts[verdict as usize] += 1);
        let [proved, refuted, unknown, safe, r#unsafe, undecided] = counts;
        Self { proved, refuted, unknown, safe, r#unsafe, undecided }
    }

    /// `has_skipped` says that some function has no verdicts at all.
    pub(crate) fn conclusion(self, has_skipped: bool) -> Conclusion {
        let is_decided = self != Self::default() && self.unknown + self.undecided == 0;
        Conclusion::of(self.refuted > 0, is_decided && !has_skipped)
    }
}

impl Proof {
    /// Whether every fold and every block of a log was proved, and every missed fold decided.
    pub fn conclusion(&self) -> Conclusion {
        let has_ir = !self.functions.is_empty() || !self.skipped.is_empty();
        let of_ir = has_ir.then(|| self.totals.conclusion(!self.skipped.is_empty()));
        Conclusion::of_parts(of_ir, self.logs.as_ref())
    }
}

per_file_report!(Proof, |all, part| {
    all.totals = all.totals.plus(part.functions.iter().flat_map(|it| &it.accesses).map(|it| it.verdict));
    all.assumed.clone_from(&part.assumed);
    all.logs = super::Stages::join(all.logs.take(), part.logs.clone());
});

impl Display for Proof {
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
        let Totals { proved, refuted, unknown, safe, r#unsafe, undecided } = self.totals;
        let (folds, missed) =
            (Count(proved + refuted + unknown, "fold"), Count(safe + r#unsafe + undecided, "missed fold"));
        let style = if refuted > 0 { RED.bold() } else { BOLD };
        paint_line(f, style, format_args!("{folds}: {proved} proved, {refuted} refuted, {unknown} unknown"))?;
        paint_line(f, BOLD, format_args!("{missed}: {safe} safe, {unsafe} unsafe, {undecided} undecided"))?;
        match self.totals == Totals::default() {
            true => paint(f, BOLD, "nothing was checked\n"),
            false => paint(
                f,
                DIM,
                "these verdicts are about the model's graphs, not about the code that llc makes\n",
            ),
        }
    }
}

/// Prints nothing for a function whose folds are all proved and that misses none.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (proved, others): (Vec<_>, Vec<_>) =
            self.accesses.iter().partition(|it| it.verdict == Verdict::Proved);
        if others.is_empty() {
            return Ok(());
        }
        let summary = format!(": {} proved", Count(proved.len(), "fold"));
        FunctionLabel(&self.file, &self.name, &self.setting).write_heading(f, summary, &self.notes)?;
        for Judged { access, offset, verdict, why, .. } in &others {
            let style = match verdict {
                Verdict::Refuted => RED,
                Verdict::Safe => GREEN,
                _ => PLAIN,
            };
            write!(f, "  {access}: ")?;
            paint(f, style, verdict)?;
            if !access.is_folded() {
                write!(f, " with offset:{offset}")?;
            }
            why.iter().try_for_each(|why| write!(f, "; {}", Plain(why)))?;
            writeln!(f)?;
        }
        // Only one counterexample is printed, and that of a wrong fold is preferred.
        let runs = others
            .iter()
            .filter_map(|it| Some((it.verdict != Verdict::Refuted, it.counterexample.as_ref()?)));
        runs.min_by_key(|&(is_missed, _)| is_missed).iter().try_for_each(|(_, run)| run.fmt(f))
    }
}
