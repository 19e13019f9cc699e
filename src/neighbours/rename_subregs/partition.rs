//! Numbering the sets of a union-find.

use disjoint::DisjointSet;

/// Each member's set, and how many there are. Sets are numbered by their least members.
pub(super) fn numbered(partition: &DisjointSet) -> (Vec<usize>, usize) {
    let (sets, mut numbers) = (partition.sets(), vec![0; partition.len()]);
    for (number, set) in sets.iter().enumerate() {
        set.iter().for_each(|&member| numbers[member] = number);
    }
    (numbers, sets.len())
}
