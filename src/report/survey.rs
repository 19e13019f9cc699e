//! What each experiment would gain, and what none would: the result of `survey`.

use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::explanation::LossKind;
use super::settings::write_heading;
use super::text::{BOLD, Count, DIM, FunctionLabel, Word, paint_line};
use super::{Access, Schema, Setting, Settings, Skipped};
use crate::{CostKind, Experiment, Experiments};

/// A row keeps this many examples, each from another function.
const MOST_EXAMPLES: usize = 3;

/// The address instructions and the missed folds of some functions, by what would mend them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Survey {
    /// The version of the format.
    pub schema: Schema,
    /// The settings of the model; none if the model had no part in the report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// How many functions were looked at.
    pub functions: usize,
    /// How many accesses those functions have.
    pub accesses: usize,
    /// How many accesses have a constant offset that the immediate could hold, and does not.
    pub missed: usize,
    /// How many of the missed folds are gained under all experiments together.
    pub gained_by_all: usize,
    /// How many instructions the selector leaves in front of the accesses.
    #[serde(default)]
    pub address_instructions: usize,
    /// Those instructions by cause, the dearest first.
    #[serde(default)]
    pub costs: Vec<Charged>,
    /// Each experiment alone, by the instructions that it saves and then by the folds that it gains.
    pub experiments: Vec<Trial>,
    /// The folds that no experiment gains alone, by the smallest set that does.
    pub combinations: Vec<Combination>,
    /// The folds that no experiment gains, the commonest cause first.
    pub remaining: Vec<Remaining>,
    /// The functions that have no answer.
    pub skipped: Vec<Skipped>,
}

/// The address instructions that have one cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Charged {
    /// The cause.
    pub kind: CostKind,
    /// How many accesses need such an instruction.
    pub accesses: usize,
    /// How many instructions there are. Accesses that share one count it once.
    pub instructions: usize,
    /// How many of them are in a loop.
    pub in_loops: usize,
    /// How many are gone under all the experiments, with the edits that `explain` offers made in the IR.
    pub with_a_remedy: usize,
    /// Some of the accesses.
    pub examples: Vec<Example>,
}

/// What one experiment does alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The experiment.
    pub name: Experiment,
    /// How many accesses gain an immediate.
    pub gained: usize,
    /// How many accesses lose their immediate.
    pub lost: usize,
    /// How many address instructions it removes, less those that it adds.
    #[serde(default)]
    pub saved: i64,
    /// How many functions gain a fold or lose an instruction.
    pub functions: usize,
    /// Some of the gains.
    pub examples: Vec<Example>,
}

/// The folds that need several experiments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Combination {
    /// The experiments.
    pub with: Experiments,
    /// How many accesses gain an immediate.
    pub gained: usize,
    /// Some of those accesses.
    pub examples: Vec<Example>,
}

/// The missed folds that have one cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remaining {
    /// The cause, as `explain` names it.
    pub kind: LossKind,
    /// How many missed folds have this cause.
    pub accesses: usize,
    /// Some of those accesses.
    pub examples: Vec<Example>,
}

/// One access, as it is selected under the experiments of its row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Example {
    /// The file that defines its function; empty if none was named.
    pub file: String,
    /// The name of its function, without the `@`.
    pub function: String,
    /// What its function was compiled for.
    #[serde(flatten)]
    pub setting: Setting,
    /// What `fold` reports about it.
    pub access: Access,
}

impl Survey {
    /// Names the file of every example.
    #[must_use]
    pub fn in_file(mut self, file: &str) -> Self {
        let examples = (self.experiments.iter_mut().map(|row| &mut row.examples))
            .chain(self.combinations.iter_mut().map(|row| &mut row.examples))
            .chain(self.costs.iter_mut().map(|row| &mut row.examples))
            .chain(self.remaining.iter_mut().map(|row| &mut row.examples));
        super::name_file(file, examples.flatten().map(|it| &mut it.file), &mut self.skipped);
        self
    }

    pub(crate) fn total_cost(&self) -> String {
        let with_a_remedy: usize = self.costs.iter().map(|row| row.with_a_remedy).sum();
        format!("{}, {with_a_remedy} with a remedy", Count(self.address_instructions, "address instruction"))
    }

    pub(crate) fn total(&self) -> String {
        let (missed, accesses) = (Count(self.missed, "missed fold"), Count(self.accesses, "access"));
        let functions = Count(self.functions, "function");
        format!("--with all gains {} of {missed}, among {accesses} in {functions}", self.gained_by_all)
    }
}

/// Adds rows to a table. A row whose `key` is there already is merged into the old row with `add`.
fn merge<T, K: PartialEq>(table: &mut Vec<T>, rows: Vec<T>, key: fn(&T) -> K, add: fn(&mut T, T)) {
    for row in rows {
        match table.iter_mut().find(|old| key(old) == key(&row)) {
            Some(old) => add(old, row),
            None => table.push(row),
        }
    }
}

fn add_examples(examples: &mut Vec<Example>, more: Vec<Example>) {
    for example in more {
        let is_new = examples.iter().all(|old| old.function != example.function);
        examples.extend((is_new && examples.len() < MOST_EXAMPLES).then_some(example));
    }
}

/// Adds up the surveys of several functions or files.
impl FromIterator<Self> for Survey {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let add_trial = |sum: &mut Trial, row: Trial| {
            sum.gained += row.gained;
            sum.lost += row.lost;
            sum.saved += row.saved;
            sum.functions += row.functions;
            add_examples(&mut sum.examples, row.examples);
        };
        let add_combination = |sum: &mut Combination, row: Combination| {
            sum.gained += row.gained;
            add_examples(&mut sum.examples, row.examples);
        };
        let add_remaining = |sum: &mut Remaining, row: Remaining| {
            sum.accesses += row.accesses;
            add_examples(&mut sum.examples, row.examples);
        };
        let add_charged = |sum: &mut Charged, row: Charged| {
            sum.accesses += row.accesses;
            sum.instructions += row.instructions;
            sum.in_loops += row.in_loops;
            sum.with_a_remedy += row.with_a_remedy;
            add_examples(&mut sum.examples, row.examples);
        };
        let mut all = Self::default();
        for part in parts {
            all.settings = Settings::join(all.settings, part.settings);
            all.functions += part.functions;
            all.accesses += part.accesses;
            all.missed += part.missed;
            all.gained_by_all += part.gained_by_all;
            all.address_instructions += part.address_instructions;
            all.skipped.extend(part.skipped);
            merge(&mut all.costs, part.costs, |row| row.kind, add_charged);
            merge(&mut all.experiments, part.experiments, |row| row.name, add_trial);
            merge(&mut all.combinations, part.combinations, |row| row.with, add_combination);
            merge(&mut all.remaining, part.remaining, |row| row.kind, add_remaining);
        }
        all.experiments.sort_by_key(|row| (Reverse((row.saved, row.gained)), row.name));
        all.costs.sort_by_key(|row| (Reverse(row.instructions), row.kind));
        all.combinations.sort_by_key(|row| Reverse(row.gained));
        all.remaining.sort_by_key(|row| Reverse(row.accesses));
        all
    }
}

impl Display for Survey {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_heading(self.settings.as_ref(), f)?;
        let examples = |f: &mut Formatter<'_>, examples: &[Example]| {
            examples.iter().try_for_each(|it| paint_line(f, DIM, format_args!("    {it}")))
        };
        if !self.costs.is_empty() {
            paint_line(f, BOLD, "cost                  instructions  in loops  with a remedy  accesses")?;
            for Charged { kind, accesses, instructions, in_loops, with_a_remedy, examples: shown } in
                &self.costs
            {
                let kind = Word(kind).to_string();
                writeln!(f, "{kind:20}  {instructions:12}  {in_loops:8}  {with_a_remedy:13}  {accesses:8}")?;
                examples(f, shown)?;
            }
            writeln!(f)?;
        }
        let (moving, idle): (Vec<_>, Vec<_>) =
            self.experiments.iter().partition(|row| row.gained + row.lost > 0 || row.saved != 0);
        if !moving.is_empty() {
            paint_line(f, BOLD, "experiment        gained  lost  instructions saved  functions")?;
        }
        for Trial { name, gained, lost, saved, functions, examples: shown } in moving {
            writeln!(f, "{:16}  {gained:6}  {lost:4}  {saved:18}  {functions:9}", name.to_string())?;
            examples(f, shown)?;
        }
        if !idle.is_empty() {
            let names: Vec<_> = idle.iter().map(|row| row.name.to_string()).collect();
            writeln!(f, "{}\n", textwrap::fill(&format!("no gain alone: {}", names.join(", ")), wrapping()))?;
        }
        if !self.combinations.is_empty() {
            paint_line(f, BOLD, "only together")?;
            for Combination { with, gained, examples: shown } in &self.combinations {
                writeln!(f, "{with}: {gained} gained")?;
                examples(f, shown)?;
            }
            writeln!(f)?;
        }
        if !self.remaining.is_empty() {
            paint_line(f, BOLD, "still missed      accesses")?;
            for Remaining { kind, accesses, examples: shown } in &self.remaining {
                writeln!(f, "{:16}  {accesses:8}", Word(kind).to_string())?;
                examples(f, shown)?;
            }
            writeln!(f)?;
        }
        Skipped::write_all(&self.skipped, f)?;
        paint_line(f, BOLD, format_args!("total: {}", self.total_cost()))?;
        paint_line(f, BOLD, format_args!("total: {}", self.total()))
    }
}

fn wrapping() -> textwrap::Options<'static> {
    textwrap::Options::new(super::text::WIDTH)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .subsequent_indent("    ")
}

/// `a.ll @f line 7, at a.cl:3:9`.
impl Display for Example {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        FunctionLabel(&self.file, &self.function, &self.setting).fmt(f)?;
        self.access.line.iter().try_for_each(|line| write!(f, " line {line}"))?;
        self.access.source.iter().try_for_each(|source| write!(f, ", at {}", source.position()))
    }
}
