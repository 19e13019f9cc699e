//! Accesses as LLVM's own output shows them, and the comparison of any two reports.

mod assembly;
mod checks;
mod files;
mod frame;
mod listing;
mod machine;
mod opcode;
mod runs;
mod scope;

use std::borrow::Cow;
use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};
use scope::Scope;

#[cfg(feature = "cli")]
pub(crate) use checks::{has_checks, label_prefixes};

use crate::report::{Comparison, Function, Report, Setting, Unmatched};

/// Counts the folds gained and lost between two reports, wherever each came from.
///
/// Functions are matched by name within matching files. Files match by the longest ending that
/// their paths share, extension aside; if each side has one file, those two match. `RUN` lines
/// match by their flags and prefixes. Two functions are compared in the spaces that both list.
///
/// ```
/// use bitdag::report::Report;
///
/// let options = bitdag::Options::default();
/// let before = Report::from_assembly("f:\n  buffer_store_dword v1, v2, s[0:3], 0 offen\n", &options)?;
/// let after = Report::from_assembly("f:\n  buffer_store_dword v1, v0, s[0:3], 0 offen offset:4\n", &options)?;
/// assert_eq!(bitdag::diff(&before, &after).totals.gained, 1);
/// # Ok::<(), bitdag::Error>(())
/// ```
pub fn diff(before: &Report, after: &Report) -> Comparison {
    let sides = [before, after];
    let files = files::number(sides.map(|report| entries(report).map(|(file, _)| file)));
    let runs = runs::number([0, 1].map(|side| {
        let files = &files[side];
        entries(sides[side]).map(move |(file, setting)| (files[file], setting))
    }));
    let run_of =
        |side: usize, file: &str, setting: &Setting| runs[side][&runs::key(files[side][file], setting)];
    let mut comparison = Comparison {
        settings: after.settings.clone(),
        settings_before: before.settings.clone(),
        before: "before".into(),
        after: "after".into(),
        ..Comparison::default()
    };

    let mut unanswered = HashSet::new();
    for (side, report) in sides.iter().enumerate() {
        for skipped in &report.skipped {
            if unanswered.insert((run_of(side, &skipped.file, &skipped.setting), skipped.name.as_str())) {
                comparison.skipped.push(skipped.clone());
            }
        }
    }

    let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
    for (index, function) in before.functions.iter().enumerate() {
        let key = (run_of(0, &function.file, &function.setting), function.name.as_str());
        waiting.entry(key).or_default().push_back(index);
    }
    for function in &after.functions {
        let key = (run_of(1, &function.file, &function.setting), function.name.as_str());
        match waiting.get_mut(&key).and_then(VecDeque::pop_front) {
            Some(old) => {
                let old = &before.functions[old];
                comparison.push(frame::compare([&in_spaces_of(old, function), &in_spaces_of(function, old)]));
            }
            None if unanswered.contains(&key) => {}
            None => comparison.only_after.push(function.into()),
        }
    }
    let left = waiting.into_iter().filter(|(key, _)| !unanswered.contains(key));
    let mut left: Vec<_> = left.flat_map(|(_, indices)| indices).collect();
    left.sort_unstable();
    comparison.only_before =
        left.into_iter().map(|index| Unmatched::from(&before.functions[index])).collect();
    comparison
}

/// A function without its accesses to the spaces that `other` does not list, which would all seem to be new.
fn in_spaces_of<'f>(function: &'f Function, other: &Function) -> Cow<'f, Function> {
    let (own, wanted) = (function.setting.listed_spaces(), other.setting.listed_spaces());
    if own.iter().all(|space| wanted.contains(space)) {
        return Cow::Borrowed(function);
    }
    let mut narrowed = function.clone();
    narrowed.keep_spaces(wanted);
    Cow::Owned(narrowed)
}

/// The file and the setting of each function, answered or not.
fn entries(report: &Report) -> impl Iterator<Item = (&str, &Setting)> {
    let skipped = report.skipped.iter().map(|it| (it.file.as_str(), &*it.setting));
    report.functions.iter().map(|it| (it.file.as_str(), &it.setting)).chain(skipped)
}
