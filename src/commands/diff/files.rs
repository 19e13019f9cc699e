//! Matching the files of one side of a diff with those of the other.

use hashbrown::HashMap;

/// The most trailing components of a path that are compared.
const DEEPEST: usize = 32;

/// Numbers the files of each side, so that two files have the same number if they match.
pub(super) fn number<'a>(sides: [impl Iterator<Item = &'a str>; 2]) -> [HashMap<&'a str, usize>; 2] {
    let mut waiting = sides.map(|files| {
        let mut files: Vec<_> = files.collect();
        files.sort_unstable();
        files.dedup();
        files.into_iter().map(|file| (file, ending(file))).collect::<Vec<_>>()
    });
    let are_single = waiting.iter().all(|files| files.len() == 1);
    let deepest = waiting.iter().flatten().map(|(_, ending)| ending.len()).max().unwrap_or(0);
    let mut numbers = [HashMap::new(), HashMap::new()];
    for depth in (usize::from(!are_single)..=deepest).rev() {
        let mut groups: HashMap<&[&str], [Vec<&str>; 2]> = HashMap::new();
        for (side, files) in waiting.iter().enumerate() {
            for (file, ending) in files.iter().filter(|(_, ending)| ending.len() >= depth) {
                groups.entry(&ending[..depth]).or_default()[side].push(file);
            }
        }
        for [old, new] in groups.into_values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                let next = numbers[0].len();
                numbers[0].insert(*old, next);
                numbers[1].insert(*new, next);
            }
        }
        for (files, matched) in waiting.iter_mut().zip(&numbers) {
            files.retain(|(file, _)| !matched.contains_key(file));
        }
    }
    let mut spare = numbers[0].len()..;
    for (files, numbers) in waiting.iter().zip(&mut numbers) {
        numbers.extend(files.iter().map(|(file, _)| *file).zip(&mut spare));
    }
    numbers
}

/// A path's last components, from the end backwards and without the extension.
fn ending(path: &str) -> Vec<&str> {
    let mut parts: Vec<_> =
        path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).take(DEEPEST).collect();
    if let Some(name) = parts.first_mut() {
        *name = name.rsplit_once('.').map_or(*name, |(stem, _)| stem);
    }
    parts
}
