//! Accesses as LLVM's own output shows them, and the comparison of any two reports.

mod assembly;
mod checks;
mod files;
mod frame;
mod machine;
mod opcode;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

#[cfg(feature = "cli")]
pub(crate) use checks::prefixes as check_prefixes;

use crate::report::{Comparison, Report, Skipped, Unmatched};

/// Counts the folds gained and lost between two reports, wherever each came from.
///
/// Functions are matched by name within matching files. Files match by the longest ending that
/// their paths share, extension aside; if each side has one file, those two match.
///
/// ```
/// use bitdag::report::Report;
///
/// let before = Report::from_assembly("f:\n  buffer_store_dword v1, v2, s[0:3], 0 offen\n")?;
/// let after = Report::from_assembly("f:\n  buffer_store_dword v1, v0, s[0:3], 0 offen offset:4\n")?;
/// assert_eq!(bitdag::diff(&before, &after).totals.gained, 1);
/// # Ok::<(), bitdag::Error>(())
/// ```
pub fn diff(before: &Report, after: &Report) -> Comparison {
    let [old_files, new_files] = files::number([before, after].map(|report| {
        let skipped = report.skipped.iter().map(|skipped| skipped.file.as_str());
        report.functions.iter().map(|function| function.file.as_str()).chain(skipped)
    }));
    let mut comparison =
        Comparison { before: "before".into(), after: "after".into(), ..Comparison::default() };

    let mut unanswered = HashSet::new();
    for (report, files) in [(before, &old_files), (after, &new_files)] {
        let is_new = |skipped: &&Skipped| unanswered.insert((files[&*skipped.file], skipped.name.clone()));
        comparison.skipped.extend(report.skipped.iter().filter(is_new).cloned());
    }
    let is_answered = |file: usize, name: &str| !unanswered.contains(&(file, name.to_owned()));

    let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
    for (index, function) in before.functions.iter().enumerate() {
        waiting.entry((old_files[&*function.file], function.name.as_str())).or_default().push_back(index);
    }
    for function in &after.functions {
        let key = (new_files[&*function.file], function.name.as_str());
        match waiting.get_mut(&key).and_then(VecDeque::pop_front) {
            Some(old) => comparison.push(frame::compare([&before.functions[old], function])),
            None if is_answered(key.0, key.1) => comparison.only_after.push(function.into()),
            None => {}
        }
    }
    let left = waiting.into_iter().filter(|&((file, name), _)| is_answered(file, name));
    let mut left: Vec<_> = left.flat_map(|(_, indices)| indices).collect();
    left.sort_unstable();
    comparison.only_before =
        left.into_iter().map(|index| Unmatched::from(&before.functions[index])).collect();
    comparison
}
