//! Webs: the sets of per-lane values that must share a register, as merges and operands join them.

use disjoint::DisjointSet;

use super::code::{Code, Operand};
use super::lanes::LaneMask;
use super::liveness::{LiveRange, Value};

/// A group of lanes and its liveness: LLVM's `LiveInterval::SubRange`.
pub(super) struct Group {
    pub lanes: LaneMask,
    pub range: LiveRange,
    /// The web of each value.
    pub webs: Vec<usize>,
    /// The blocks that each value is live into.
    pub entries: Vec<Vec<usize>>,
}

impl Group {
    fn new(code: &Code, list: &[usize], lanes: LaneMask) -> Self {
        let range = code.group_range(list, lanes);
        let mut entries = vec![Vec::new(); range.values.len()];
        range.entries().for_each(|(block, value)| entries[value].push(block));
        Self { lanes, range, webs: Vec::new(), entries }
    }
}

/// Computes the liveness of each group, and joins their values into webs.
pub(super) fn groups(code: &Code, list: &[usize], masks: &[LaneMask]) -> Vec<Group> {
    let mut groups: Vec<_> = masks.iter().map(|&lanes| Group::new(code, list, lanes)).collect();
    // Each value starts as a web of its own.
    let mut count = 0;
    for group in &mut groups {
        group.webs = (count..count + group.range.values.len()).collect();
        count += group.webs.len();
    }
    let mut partition = DisjointSet::with_len(count);
    for Group { range, webs, .. } in &groups {
        range.links(&code.cfg).for_each(|(a, b)| _ = partition.join(webs[a], webs[b]));
    }
    for operand in code.select(list) {
        let mut webs = touched(&groups, operand).map(|(group, value)| groups[group].webs[value]);
        if let Some(first) = webs.next() {
            webs.for_each(|web| _ = partition.join(first, web));
        }
    }
    let (joined, _) = numbered(&partition);
    groups.iter_mut().flat_map(|group| &mut group.webs).for_each(|web| *web = joined[*web]);
    groups
}

/// The number of each member's set, and how many sets there are. Sets are numbered by their least members.
pub(super) fn numbered(partition: &DisjointSet) -> (Vec<usize>, usize) {
    let (sets, mut numbers) = (partition.sets(), vec![0; partition.len()]);
    for (number, set) in sets.iter().enumerate() {
        set.iter().for_each(|&member| numbers[member] = number);
    }
    (numbers, sets.len())
}

/// The values that an operand defines or uses, each with the index of its group.
pub(super) fn touched(groups: &[Group], operand: &Operand) -> impl Iterator<Item = (usize, Value)> {
    let lanes = if operand.is_def() || operand.reads() { operand.lanes } else { 0 };
    let covered = groups.iter().enumerate().filter(move |(_, group)| group.lanes & lanes != 0);
    covered.filter_map(|(index, group)| Some((index, group.range.value_at(operand.value_point())?)))
}
