//! The control-flow graph and its dominator tree. Blocks are numbered in text order.

use std::cmp::Reverse;
use std::ops::Range;

pub(super) struct Cfg {
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The place in reverse postorder; `None` if unreachable.
    pub rank: Vec<Option<usize>>,
    /// The immediate dominator.
    pub dominator: Vec<Option<usize>>,
    /// The preorder numbers of each block's subtree in the dominator tree.
    subtree: Vec<Range<usize>>,
}

impl Cfg {
    pub fn new(successors: Vec<Vec<usize>>) -> Self {
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (block, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&target| predecessors[target].push(block));
        }
        let order = reverse_postorder(&successors);
        let mut rank = vec![None; successors.len()];
        for (place, &block) in order.iter().enumerate() {
            rank[block] = Some(place);
        }
        let dominator = immediate_dominators(&order, &rank, &predecessors);
        let subtree = subtrees(&order, &dominator);
        Self { successors, predecessors, rank, dominator, subtree }
    }

    /// As in LLVM, every block dominates an unreachable one.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        self.rank[below].is_none() || self.subtree[above].contains(&self.subtree[below].start)
    }
}

fn reverse_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut visited = vec![false; successors.len()];
    let mut stack = Vec::from_iter(successors.first().map(|targets| (0, targets.iter())));
    while let Some((block, targets)) = stack.last_mut() {
        visited[*block] = true;
        if let Some(&next) = targets.find(|&&target| !visited[target]) {
            stack.push((next, successors[next].iter()));
        } else {
            order.push(*block);
            stack.pop();
        }
    }
    order.reverse();
    order
}

/// The iterative algorithm of Cooper, Harvey and Kennedy.
fn immediate_dominators(
    order: &[usize],
    rank: &[Option<usize>],
    predecessors: &[Vec<usize>],
) -> Vec<Option<usize>> {
    // Deepest first, so that a block with many predecessors climbs the tree once.
    let mut predecessors = predecessors.to_vec();
    predecessors.iter_mut().for_each(|blocks| blocks.sort_unstable_by_key(|&block| Reverse(rank[block])));
    let mut dominator: Vec<Option<usize>> = vec![None; rank.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in order.iter().skip(1) {
            let placed =
                predecessors[block].iter().copied().filter(|&from| from == 0 || dominator[from].is_some());
            let common = placed.reduce(|mut a, mut b| {
                while a != b {
                    let deeper = if rank[a] > rank[b] { &mut a } else { &mut b };
                    *deeper = dominator[*deeper].unwrap_or(0);
                }
                a
            });
            changed |= std::mem::replace(&mut dominator[block], common) != common;
        }
    }
    dominator
}

fn subtrees(order: &[usize], dominator: &[Option<usize>]) -> Vec<Range<usize>> {
    let mut size = vec![1; dominator.len()];
    for &block in order.iter().rev() {
        if let Some(parent) = dominator[block] {
            size[parent] += size[block];
        }
    }
    let mut subtree = vec![0..0; dominator.len()];
    let mut next_free = vec![0; dominator.len()];
    for &block in order {
        let start = dominator[block].map_or(0, |parent| next_free[parent]);
        if let Some(parent) = dominator[block] {
            next_free[parent] += size[block];
        }
        subtree[block] = start..start + size[block];
        next_free[block] = start + 1;
    }
    subtree
}
