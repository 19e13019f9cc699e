//! The control-flow graph: successors, LLVM's block order and dominators.

use crate::ir::{Body, Detail, Instruction};

pub(super) const UNREACHABLE: u32 = u32::MAX;

pub(super) fn instructions<'a>(
    body: &Body<'a>,
    block: u32,
) -> impl DoubleEndedIterator<Item = (usize, &'a Instruction<'a>)> + use<'a> {
    let range = &body.blocks[block as usize].instructions;
    let (start, end) = (range.start as usize, range.end as usize);
    (start..end).zip(&body.instructions[start..end])
}

pub(super) fn terminator(body: &Body, block: u32) -> usize {
    body.blocks[block as usize].instructions.end as usize - 1
}

pub(super) fn successors<'a>(body: &Body<'a>, block: u32) -> &'a [u32] {
    match body.instructions[terminator(body, block)].detail {
        Detail::Blocks(blocks) => blocks,
        Detail::Call(call) => call.successors,
        _ => &[],
    }
}

/// The reachable blocks in reverse post-order, which is the order that LLVM selects them in.
#[derive(Debug)]
pub(super) struct Order {
    pub blocks: Vec<u32>,
    /// Each block's place in `blocks`, or [`UNREACHABLE`].
    pub rank: Vec<u32>,
}

impl Order {
    pub fn new(body: &Body) -> Self {
        let mut rank = vec![UNREACHABLE; body.blocks.len()];
        let mut blocks = Vec::with_capacity(rank.len());
        let mut path = vec![(0, successors(body, 0).iter())];
        rank[0] = 0;
        while let Some((block, unvisited)) = path.last_mut() {
            if let Some(&next) = unvisited.find(|&&next| rank[next as usize] == UNREACHABLE) {
                rank[next as usize] = 0;
                path.push((next, successors(body, next).iter()));
            } else {
                blocks.push(*block);
                path.pop();
            }
        }
        blocks.reverse();
        for (place, &block) in blocks.iter().enumerate() {
            rank[block as usize] = place as u32;
        }
        Self { blocks, rank }
    }

    /// The forward edges as ranks, by target and then latest source first.
    pub fn forward_edges(&self, body: &Body) -> Vec<(u32, u32)> {
        let edges = (0..).zip(&self.blocks).flat_map(|(from, &block)| {
            successors(body, block).iter().map(move |&to| (from, self.rank[to as usize]))
        });
        let mut edges: Vec<_> = edges.filter(|(from, to)| from < to).collect();
        edges.sort_unstable_by_key(|&(from, to)| (to, std::cmp::Reverse(from)));
        edges
    }

    /// Each block's immediate dominator, by rank. Back edges change none in a reducible graph.
    pub fn dominators(&self, forward_edges: &[(u32, u32)]) -> Vec<u32> {
        let mut dominators = vec![UNREACHABLE; self.blocks.len()];
        for &(mut from, to) in forward_edges {
            let mut common = dominators[to as usize];
            while common != UNREACHABLE && common != from {
                let later = if common > from { &mut common } else { &mut from };
                *later = dominators[*later as usize];
            }
            dominators[to as usize] = from;
        }
        dominators
    }
}
