//! Orders of a graph's nodes, and copies in such an order.

use std::mem;

use super::edit::NO_USE;
use super::{Dag, Node, NodeId, Value};

impl Dag<'_> {
    /// The nodes that the root reaches, operands first, followed by the other nodes that `extra` needs.
    fn post_order(&self, extra: impl IntoIterator<Item = Value>) -> Vec<NodeId> {
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut seen = vec![false; self.nodes.len()];
        let mut path = Vec::with_capacity(self.nodes.len().min(64));
        for root in [self.root].into_iter().chain(extra) {
            if !mem::replace(&mut seen[root.node.index()], true) {
                path.push((root.node, 0));
            }
            while let Some((id, next)) = path.last_mut() {
                let Some(operand) = self[*id].operands.get(*next) else {
                    order.push(*id);
                    path.pop();
                    continue;
                };
                *next += 1;
                if !mem::replace(&mut seen[operand.node.index()], true) {
                    path.push((operand.node, 0));
                }
            }
        }
        order
    }

    /// LLVM's `AssignTopologicalOrder`: the leaves, and then each node once all its operands are listed.
    pub(crate) fn topological_order(&self) -> Vec<NodeId> {
        let mut waiting: Vec<_> = self.nodes.iter().map(|node| node.operands.len() as u32).collect();
        let mut order = Vec::with_capacity(waiting.len());
        order.extend(self.ids().filter(|&id| waiting[id.index()] == 0 && !self[id].removed));
        let mut next = 0;
        while let Some(&id) = order.get(next) {
            for user in self.users(id) {
                waiting[user.index()] -= 1;
                if waiting[user.index()] == 0 {
                    order.push(user);
                }
            }
            next += 1;
        }
        order
    }

    /// A copy with only the live nodes, in which operands precede their users again.
    pub(crate) fn compacted(&self) -> Self {
        self.compacted_with([]).0
    }

    /// A compacted copy that keeps `extra` alive too, and each node's id in that copy.
    pub(crate) fn compacted_with(&self, extra: impl IntoIterator<Item = Value>) -> (Self, Vec<NodeId>) {
        self.copy_in_order(self.post_order(extra))
    }

    /// A copy of a graph that has not been edited, in which each node keeps its number.
    pub(crate) fn copied(&self) -> Self {
        self.copy_in_order(self.ids().collect()).0
    }

    fn copy_in_order(&self, order: Vec<NodeId>) -> (Self, Vec<NodeId>) {
        let mut copy = Self::unindexed(self.arena, order.len());
        let mut moved = vec![copy.id(0); self.nodes.len()];
        for id in order.into_iter().filter(|id| id.index() != 0) {
            let (node, new, first_operand) = (&self[id], copy.id(copy.nodes.len()), copy.uses.len() as u32);
            let operands = node.operands.iter().map(|old| moved[old.node.index()].result(old.result));
            let operands = self.arena.alloc_slice_fill_iter(operands);
            operands.iter().for_each(|&operand| copy.add_use(operand, new));
            copy.nodes.push(Node {
                operands,
                shared: None,
                uses: [0; 2],
                latest_use: NO_USE,
                first_operand,
                ..*node
            });
            (copy.source, moved[id.index()]) = (node.source, new);
        }
        copy.frozen = self.frozen.clone();
        copy.set_root(moved[self.root.node.index()].result(self.root.result));
        (copy, moved)
    }
}
