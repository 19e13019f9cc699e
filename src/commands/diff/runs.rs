//! Matching the `RUN` lines of one side of a diff with those of the other.

use hashbrown::HashMap;

use crate::report::Setting;

/// Identifies a run: a file's number, a `RUN` line in it, and a set of `CHECK` prefixes.
pub(super) type Key<'a> = (usize, Option<u32>, &'a [String]);

type Criterion = fn(&Setting) -> (&str, &[String]);

pub(super) fn key(file: usize, setting: &Setting) -> Key<'_> {
    (file, setting.run, &setting.prefixes)
}

/// Numbers the runs of each side, so that two runs have the same number if they match.
///
/// A patch moves `RUN` lines, and often changes their prefixes or their flags. So runs of one file
/// match by all of those, or else by their flags, their prefixes or their processor, earliest first.
pub(super) fn number<'a>(
    sides: [impl Iterator<Item = (usize, &'a Setting)>; 2],
) -> [HashMap<Key<'a>, usize>; 2] {
    let runs = sides.map(|settings| {
        let mut runs: Vec<_> = settings.collect();
        runs.dedup_by_key(|&mut (file, setting)| key(file, setting));
        runs
    });
    let criteria: [Criterion; 4] = [
        |it| (&it.flags, &it.prefixes),
        |it| (&it.flags, &[]),
        |it| (if it.prefixes.is_empty() { &it.flags } else { "" }, &it.prefixes),
        |it| (if it.run.is_some() { &it.cpu } else { "" }, &[]),
    ];
    let mut numbers = [HashMap::new(), HashMap::new()];
    for criterion in criteria {
        let mut waiting: HashMap<_, Vec<Key>> = HashMap::new();
        for &(file, setting) in runs[0].iter().rev() {
            waiting.entry((file, criterion(setting))).or_default().push(key(file, setting));
        }
        for &(file, setting) in &runs[1] {
            let Some(alike) = waiting.get_mut(&(file, criterion(setting))) else { continue };
            if !numbers[1].contains_key(&key(file, setting))
                && let Some(old) =
                    std::iter::from_fn(|| alike.pop()).find(|old| !numbers[0].contains_key(old))
            {
                let next = numbers[0].len();
                numbers[0].insert(old, next);
                numbers[1].insert(key(file, setting), next);
            }
        }
    }
    let mut spare = numbers[0].len()..;
    for (runs, numbers) in runs.iter().zip(&mut numbers) {
        for (&(file, setting), number) in runs.iter().zip(&mut spare) {
            numbers.entry(key(file, setting)).or_insert(number);
        }
    }
    numbers
}
