//! The control-flow graph and its dominator tree. Blocks are numbered in text order.

use std::iter::successors;
use std::ops::Range;

use super::lists::Lists;

pub(crate) struct Cfg {
    pub successors: Lists,
    pub predecessors: Lists,
    /// The reachable blocks in reverse postorder, which is the order that LLVM selects them in.
    pub order: Vec<usize>,
    /// The place in `order`; `None` if unreachable.
    pub rank: Vec<Option<usize>>,
    /// The immediate dominator.
    pub dominator: Vec<Option<usize>>,
    /// Each block's children in the dominator tree.
    pub dominated: Lists,
    /// The preorder numbers of each block's subtree in the dominator tree.
    subtree: Vec<Range<usize>>,
}

impl Cfg {
    pub fn new(successors: Lists) -> Self {
        let predecessors = Lists::grouped(successors.len(), successors.pairs().map(|(from, to)| (to, from)));
        let walk = Walk::new(&successors);
        let order = &walk.reverse_postorder;
        let mut rank = vec![None; successors.len()];
        for (place, &block) in order.iter().enumerate() {
            rank[block] = Some(place);
        }
        let dominator = walk.immediate_dominators(&predecessors);
        let dominated =
            Lists::grouped(rank.len(), order.iter().filter_map(|&block| Some((dominator[block]?, block))));
        let subtree = subtrees(order, &dominator);
        Self { successors, predecessors, order: walk.reverse_postorder, rank, dominator, dominated, subtree }
    }

    /// For each block, whether a path leads from it back to itself.
    pub fn in_cycle(&self) -> Vec<bool> {
        // This is Kosaraju's algorithm: going backwards from each block in reverse postorder finds its component.
        let mut component = vec![None; self.rank.len()];
        for &first in &self.order {
            let mut stack = vec![first];
            while let Some(block) = stack.pop() {
                if component[block].is_none() && self.rank[block].is_some() {
                    component[block] = Some(first);
                    stack.extend(&self.predecessors[block]);
                }
            }
        }
        let stays =
            |block: usize| self.successors[block].iter().any(|&next| component[next] == component[block]);
        (0..component.len()).map(|block| component[block].is_some() && stays(block)).collect()
    }

    /// As in LLVM, every block dominates an unreachable one.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        self.rank[below].is_none() || self.subtree[above].contains(&self.subtree[below].start)
    }
}

/// A depth-first walk from the entry.
struct Walk {
    /// Each block, with its parent's place in this list.
    preorder: Vec<(usize, usize)>,
    /// Each block's place in `preorder`.
    place: Vec<Option<usize>>,
    reverse_postorder: Vec<usize>,
}

impl Walk {
    fn new(successors: &Lists) -> Self {
        let count = successors.len();
        let (preorder, reverse_postorder) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut walk = Self { preorder, place: vec![None; count], reverse_postorder };
        let entry = Vec::from_iter((successors.len() > 0).then_some(0));
        let mut stack = vec![(None, entry.iter())];
        while let Some((block, targets)) = stack.last_mut() {
            if let Some(&next) = targets.find(|&&target| walk.place[target].is_none()) {
                walk.place[next] = Some(walk.preorder.len());
                walk.preorder.push((next, block.and_then(|block: usize| walk.place[block]).unwrap_or(0)));
                stack.push((Some(next), successors[next].iter()));
            } else {
                walk.reverse_postorder.extend(*block);
                stack.pop();
            }
        }
        walk.reverse_postorder.reverse();
        walk
    }

    /// The Semi-NCA algorithm, on places in preorder.
    fn immediate_dominators(&self, predecessors: &Lists) -> Vec<Option<usize>> {
        let mut above: Vec<_> = self.preorder.iter().map(|&(_, parent)| parent).collect();
        // A compressed link up the walk's tree, and the least semidominator that it passes.
        let mut link = above.clone();
        let mut least: Vec<_> = (0..above.len()).collect();
        let mut semi = least.clone();
        let mut path = Vec::new();
        for node in (1..above.len()).rev() {
            for from in predecessors[self.preorder[node].0].iter().filter_map(|&from| self.place[from]) {
                let ancestors = successors(Some(from), |&on| Some(link[on]));
                path.extend(ancestors.take_while(|&on| on > node && link[on] > node));
                for on in path.drain(..).rev() {
                    (least[on], link[on]) = (least[on].min(least[link[on]]), link[link[on]]);
                }
                semi[node] = semi[node].min(least[from]);
            }
            least[node] = semi[node];
        }
        let mut dominator = vec![None; self.place.len()];
        for node in 1..above.len() {
            while above[node] > semi[node] {
                above[node] = above[above[node]];
            }
            dominator[self.preorder[node].0] = Some(self.preorder[above[node]].0);
        }
        dominator
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches(successors: &Lists, goal: usize, avoided: Option<usize>) -> bool {
        let (mut seen, mut open) = (Vec::from_iter(avoided), vec![0]);
        while let Some(block) = open.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                open.extend(&successors[block]);
            }
        }
        avoided != Some(goal) && seen.contains(&goal)
    }

    #[test]
    fn a_dominator_lies_on_every_path() {
        const BLOCKS: usize = 9;
        let mut state = 1_u64;
        let mut random_block = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % BLOCKS
        };
        for _ in 0..2000 {
            let cfg = Cfg::new((0..BLOCKS).map(|_| vec![random_block(), random_block()]).collect());
            for (above, below) in (0..BLOCKS).flat_map(|above| (0..BLOCKS).map(move |below| (above, below))) {
                let expected = !reaches(&cfg.successors, below, Some(above));
                assert_eq!(
                    cfg.dominates(above, below),
                    expected,
                    "{above} over {below} in {:?}",
                    Vec::from_iter(cfg.successors.pairs())
                );
            }
        }
    }
}
