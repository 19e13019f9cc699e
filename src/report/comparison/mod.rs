//! Folds gained and lost: the result of `compare` and of `diff`.

mod addresses;
mod flags;
mod pairing;
mod table;

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

pub(crate) use flags::labels;
#[cfg(feature = "cli")]
pub(crate) use flags::{differ_only_in_sret, shared_flags};
pub(crate) use pairing::{Sources, pair};
#[cfg(feature = "cli")]
pub(crate) use table::{Detail, why_unlisted};

use super::text::SourceLines;
use super::{Access, Answer, Conclusion, Cost, Function, Schema, Setting, Settings, Skipped};
use crate::{Form, Options};

/// Two sets of accesses, function by function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The version of the format.
    pub schema: Schema,
    /// The settings of the model on the second side; none if that side is LLVM's own output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// The settings of the model on the first side, likewise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings_before: Option<Settings>,
    /// What the first side is: the flags that set it apart, or its path.
    pub before: String,
    /// What the second side is.
    pub after: String,
    /// The sums over `functions`.
    pub totals: Counts,
    /// The cost of the first side's code, summed over `functions`. It has only measures that both sides show.
    #[serde(default, skip_serializing_if = "Cost::is_unknown")]
    pub cost_before: Cost,
    /// The cost of the second side's code, likewise.
    #[serde(default, skip_serializing_if = "Cost::is_unknown")]
    pub cost_after: Cost,
    /// The functions that both sides have.
    pub functions: Vec<Compared>,
    /// The functions that only the first side has.
    pub only_before: Vec<Unmatched>,
    /// The functions that only the second side has.
    pub only_after: Vec<Unmatched>,
    /// The functions that have no answer on one side or both.
    pub skipped: Vec<Skipped>,
    /// The files that `--changed` did not compile, because nothing in them can change. They count in no total.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cannot_change: Vec<String>,
}

/// Numbers of accesses. `gained - lost` is `folded_after - folded_before`, unless some were
/// merged or split, or a note says that frame layout has moved some.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counts {
    /// Accesses on the first side.
    pub accesses_before: usize,
    /// Accesses on the second side.
    pub accesses_after: usize,
    /// Accesses with an immediate on the first side.
    pub folded_before: usize,
    /// Accesses with an immediate on the second side.
    pub folded_after: usize,
    /// Accesses with an immediate on the second side alone.
    pub gained: usize,
    /// Accesses with an immediate on the first side alone.
    pub lost: usize,
}

/// One function on both sides.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Compared {
    /// Its file on the second side.
    pub file: String,
    /// Its name, without the `@`.
    pub name: String,
    /// What it was compiled for on the second side.
    #[serde(flatten)]
    pub setting: Setting,
    /// Its numbers of accesses and folds.
    #[serde(flatten)]
    pub counts: Counts,
    /// The cost of the first side's code. It has only the measures that both sides show.
    #[serde(default, skip_serializing_if = "Cost::is_unknown")]
    pub cost_before: Cost,
    /// The cost of the second side's code, likewise.
    #[serde(default, skip_serializing_if = "Cost::is_unknown")]
    pub cost_after: Cost,
    /// Reasons to doubt either side.
    pub notes: Vec<String>,
    /// The accesses that differ.
    pub changes: Vec<Change>,
    /// The text of the lines that `changes` name, when both sides are one input.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lines: BTreeMap<u32, String>,
}

/// An access that differs between the sides, or that only one of them has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// The access on the first side.
    pub before: Option<Access>,
    /// The access on the second side.
    pub after: Option<Access>,
    /// Set if the two sides move the same bytes in accesses of different sizes, with no fold gained or lost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub regrouped: Option<Regrouped>,
}

/// How the same bytes came to be moved by other instructions. That is neither a gain nor a loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Regrouped {
    /// The first side's access is part of the second's.
    Merged,
    /// The second side's access is part of the first's.
    Split,
}

/// A function that one side lacks. It counts in no total.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unmatched {
    /// The file that defines it.
    pub file: String,
    /// Its name, without the `@`.
    pub name: String,
    /// What it was compiled for.
    #[serde(flatten)]
    pub setting: Setting,
    /// How many accesses it has.
    pub accesses: usize,
    /// How many of them have an immediate.
    pub folded: usize,
}

impl Comparison {
    /// Whether every fold of the first side was looked for on the second, and none is lost.
    pub fn conclusion(&self) -> Conclusion {
        let has_accesses = self.totals.accesses_before + self.totals.accesses_after > 0;
        let is_whole = has_accesses && self.skipped.is_empty() && self.only_before.is_empty();
        Conclusion::of(self.totals.lost > 0, is_whole)
    }

    /// Names the file of every function.
    #[must_use]
    pub fn in_file(mut self, file: &str) -> Self {
        let compared = self.functions.iter_mut().map(|it| &mut it.file);
        let unmatched = self.only_before.iter_mut().chain(&mut self.only_after).map(|it| &mut it.file);
        super::name_file(file, compared.chain(unmatched), &mut self.skipped);
        self
    }

    /// Compares the answers that two settings give for each function of `text`.
    pub(crate) fn of_settings(
        text: &str,
        settings: [&Options; 2],
        answers: Vec<Answer<[WithOffsets; 2]>>,
    ) -> Self {
        let [before, after] = labels(settings);
        let [settings_before, settings] = [0, 1].map(|side| {
            let functions = answers.iter().flatten().map(|sides| &sides[side].function.setting);
            Some(Settings::of(settings[side], functions))
        });
        let mut comparison = Self { settings, settings_before, before, after, ..Self::default() };
        let source = std::cell::LazyCell::new(|| SourceLines::new(text));
        for sides in answers {
            match sides {
                Ok([before, after]) => {
                    let mut compared = Compared::of_settings([&before, &after]);
                    for line in compared.changes.iter().filter_map(Change::line) {
                        compared.lines.entry(line).or_insert_with(|| source.quote(line).unwrap_or_default());
                    }
                    comparison.push(compared);
                }
                Err(skipped) => comparison.skipped.push(skipped),
            }
        }
        comparison
    }

    pub(crate) fn push(&mut self, function: Compared) {
        self.totals += function.counts;
        self.cost_before += function.cost_before;
        self.cost_after += function.cost_after;
        self.functions.push(function);
    }
}

/// Joins the comparisons of several files under the same two settings.
impl FromIterator<Self> for Comparison {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let joined = parts.into_iter().reduce(|mut all, part| {
            all.settings = Settings::join(all.settings, part.settings);
            all.settings_before = Settings::join(all.settings_before, part.settings_before);
            part.functions.into_iter().for_each(|function| all.push(function));
            all.only_before.extend(part.only_before);
            all.only_after.extend(part.only_after);
            all.skipped.extend(part.skipped);
            all.cannot_change.extend(part.cannot_change);
            all
        });
        joined.unwrap_or_default()
    }
}

/// The model's answer for a function, and the constant part of each access's address.
pub(crate) struct WithOffsets {
    pub function: Function,
    pub offsets: Vec<i64>,
}

impl Compared {
    pub(crate) fn of_settings(sides: [&WithOffsets; 2]) -> Self {
        Self::new(&sides[0].function, &sides[1].function, Sources::Same(sides.map(|side| &side.offsets[..])))
    }

    pub(crate) fn new(before: &Function, after: &Function, sources: Sources) -> Self {
        let pairs = pair(&before.accesses, &after.accesses, sources).into_iter().map(|[old, new]| {
            Change::new(old.map(|index| &before.accesses[index]), new.map(|index| &after.accesses[index]))
        });
        let changes: Vec<_> = pairs.filter(Change::differs).collect();
        let counts = Counts {
            accesses_before: before.accesses.len(),
            accesses_after: after.accesses.len(),
            folded_before: before.folded(),
            folded_after: after.folded(),
            gained: changes.iter().filter(|change| change.is_gain()).count(),
            lost: changes.iter().filter(|change| change.is_loss()).count(),
        };
        let seen: hashbrown::HashSet<_> = before.notes.iter().collect();
        let notes = before.notes.iter().chain(after.notes.iter().filter(|note| !seen.contains(note)));
        Self {
            file: after.file.clone(),
            name: after.name.clone(),
            setting: after.setting.clone(),
            counts,
            cost_before: before.cost.comparable_with(after.cost),
            cost_after: after.cost.comparable_with(before.cost),
            notes: notes.cloned().collect(),
            changes,
            lines: BTreeMap::new(),
        }
    }
}

impl Change {
    pub(crate) fn new(before: Option<&Access>, after: Option<&Access>) -> Self {
        let regrouped =
            before.zip(after).filter(|(old, new)| old.bytes != new.bytes).and_then(|(old, new)| {
                let (piece, whole, how) = if old.bytes < new.bytes {
                    (old, new, Regrouped::Merged)
                } else {
                    (new, old, Regrouped::Split)
                };
                // The pieces of an access at offset 0 have immediates, but that is no new fold.
                let lies_within = (0..whole.bytes.into()).contains(&piece.imm.saturating_sub(whole.imm));
                (lies_within || piece.is_folded() == whole.is_folded()).then_some(how)
            });
        // After selection, a pass pairs DS accesses, and may move their offset into a new base to do so.
        let is_paired_later = |early: &Access, late: &Access| {
            early.origin.is_some() && late.origin.is_none() && late.form == Form::Ds2
        };
        let paired = before.zip(after).and_then(|(old, new)| match () {
            () if is_paired_later(old, new) => Some(Regrouped::Merged),
            () => is_paired_later(new, old).then_some(Regrouped::Split),
        });
        Self { before: before.cloned(), after: after.cloned(), regrouped: regrouped.or(paired) }
    }

    /// Whether only the second side has an immediate.
    pub fn is_gain(&self) -> bool {
        self.regrouped.is_none() && self.folded() == [false, true]
    }

    /// Whether only the first side has an immediate.
    pub fn is_loss(&self) -> bool {
        self.regrouped.is_none() && self.folded() == [true, false]
    }

    fn sides(&self) -> [Option<&Access>; 2] {
        [self.before.as_ref(), self.after.as_ref()]
    }

    fn folded(&self) -> [bool; 2] {
        self.sides().map(|side| side.is_some_and(Access::is_folded))
    }

    /// The word that names this kind of change in text output.
    pub(crate) fn word(&self) -> &'static str {
        match self.regrouped {
            _ if self.is_gain() => "gained",
            _ if self.is_loss() => "lost",
            Some(Regrouped::Merged) => "merged",
            Some(Regrouped::Split) => "split",
            None => "changed",
        }
    }

    pub(crate) fn differs(&self) -> bool {
        let [before, after] = self.sides().map(|side| side.map(|it| (it.bytes, it.form, it.imm)));
        before != after
    }

    fn line(&self) -> Option<u32> {
        self.after.as_ref().or(self.before.as_ref())?.line
    }
}

impl From<&Function> for Unmatched {
    fn from(function: &Function) -> Self {
        let (file, name, setting) = (function.file.clone(), function.name.clone(), function.setting.clone());
        Self { file, name, setting, accesses: function.accesses.len(), folded: function.folded() }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.accesses_before += other.accesses_before;
        self.accesses_after += other.accesses_after;
        self.folded_before += other.folded_before;
        self.folded_after += other.folded_after;
        self.gained += other.gained;
        self.lost += other.lost;
    }
}
