//! Use lists and edits in place.
//!
//! LLVM's combiner visits users before operands and asks whether a value has one use, and both
//! decide which facts survive. Rebuilding a graph bottom-up cannot give its answers.

use std::mem;

use smallvec::SmallVec;

use super::graph::{Key, spread};
use super::{Dag, NodeId, Value};

pub(super) const NO_LINK: u32 = u32::MAX;

/// One entry in a node's list of uses. Entries of removed users stay, and are skipped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    user: NodeId,
    operand: u32,
    next: u32,
}

/// Sharing a node hashes all its operands, so a longer one is not shared again after each edit.
const MOST_OPERANDS_TO_RESHARE: usize = 4;

impl<'a> Dag<'a> {
    /// How many operands name `value`. Results after the first are counted together.
    pub(crate) fn uses(&self, value: Value) -> u32 {
        self[value].uses[usize::from(value.result != 0)]
    }

    pub(crate) fn has_one_use(&self, value: Value) -> bool {
        self.uses(value) == 1
    }

    pub(crate) fn is_unused(&self, id: NodeId) -> bool {
        self[id].uses == [0; 2]
    }

    /// The nodes that use any result of `id`, once for each use, latest first.
    pub(crate) fn users(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let link = |index: u32| self.links.get(index as usize);
        std::iter::successors(link(self[id].first_link), move |previous| link(previous.next))
            .map(|link| link.user)
            .filter(|&user| !self[user].removed)
    }

    /// Makes every user of `old` use `new`, and removes what that leaves dead.
    ///
    /// `touched` hears of each node that was edited or lost a user.
    pub(crate) fn replace(&mut self, old: Value, new: Value, touched: &mut impl FnMut(NodeId)) {
        if old == new {
            return;
        }
        self.generation += 1;
        // An edit can make a user equal to another node, which then replaces it in turn.
        let mut pending: SmallVec<[(Value, Value); 4]> = SmallVec::new();
        pending.push((old, new));
        let mut done = 0;
        while let Some(&(old, new)) = pending.get(done) {
            done += 1;
            if self.root == old {
                self.set_root(new);
            }
            let mut next = mem::replace(&mut self.nodes[old.node.index()].first_link, NO_LINK);
            while let Some(&link) = self.links.get(next as usize) {
                let index = mem::replace(&mut next, link.next);
                if self[link.user].removed {
                    continue;
                }
                let moves = self[link.user].operands[link.operand as usize] == old && link.user != new.node;
                let owner = &mut self.nodes[if moves { new } else { old }.node.index()];
                self.links[index as usize].next = mem::replace(&mut owner.first_link, index);
                if moves {
                    *self.uses_mut(old) -= 1;
                    *self.uses_mut(new) += 1;
                    if let Some(twin) = self.edit_operand(link, new) {
                        let results = 0..self[twin].types.len() as u32;
                        pending.extend(results.map(|i| (link.user.result(i), twin.result(i))));
                    }
                    touched(link.user);
                }
            }
        }
        for (old, _) in pending {
            self.remove_if_unused(old.node, touched);
        }
    }

    /// Changes one operand, and returns the node that the user has become equal to, if any.
    fn edit_operand(&mut self, link: Link, new: Value) -> Option<NodeId> {
        self.unshare(link.user);
        let old = mem::replace(&mut self.nodes[link.user.index()].operands[link.operand as usize], new);
        if self[link.user].operands.len() > MOST_OPERANDS_TO_RESHARE {
            return None;
        }
        if self[old].divergent != self[new].divergent {
            self.update_divergence(link.user);
        }
        let key = Key::of(&self[link.user]);
        let hash = key.hash()?;
        let twin = self.find(hash, key);
        match twin {
            Some(twin) => self.keep_flags(twin, self[link.user].flags),
            None => self.share(link.user, hash),
        }
        twin
    }

    fn update_divergence(&mut self, id: NodeId) {
        let mut stale: SmallVec<[NodeId; 8]> = SmallVec::from_slice(&[id]);
        while let Some(id) = stale.pop() {
            let divergent = self.diverges(self[id].flags, self[id].operands);
            if mem::replace(&mut self.nodes[id.index()].divergent, divergent) != divergent {
                stale.extend(self.users(id));
            }
        }
    }

    /// Removes a node that nothing uses, and the operands that only it kept alive.
    pub(crate) fn remove_if_unused(&mut self, id: NodeId, touched: &mut impl FnMut(NodeId)) {
        if self[id].removed || !self.is_unused(id) {
            return;
        }
        let mut dead: SmallVec<[NodeId; 8]> = SmallVec::from_slice(&[id]);
        while let Some(id) = dead.pop() {
            self.unshare(id);
            self.nodes[id.index()].removed = true;
            for index in 0..self[id].operands.len() {
                let operand = self[id].operands[index];
                *self.uses_mut(operand) -= 1;
                if self.is_unused(operand.node) {
                    dead.push(operand.node);
                } else {
                    touched(operand.node);
                }
            }
        }
    }

    /// The nodes that the root reaches, operands first.
    pub(crate) fn post_order(&self) -> Vec<NodeId> {
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut seen = vec![false; self.nodes.len()];
        let mut path = vec![(self.root.node, 0)];
        while let Some((id, next)) = path.last_mut() {
            match self[*id].operands.get(*next) {
                Some(operand) => {
                    *next += 1;
                    if !mem::replace(&mut seen[operand.node.index()], true) {
                        path.push((operand.node, 0));
                    }
                }
                None => {
                    order.push(*id);
                    path.pop();
                }
            }
        }
        order
    }

    /// A copy with only the live nodes, in which operands precede their users again.
    pub(crate) fn compacted(&self) -> Self {
        let order = self.post_order();
        let mut copy = Self::with_capacity(self.arena, order.len());
        let mut moved = vec![NodeId(0); self.nodes.len()];
        let mut operands = Vec::new();
        for id in order.into_iter().filter(|id| id.0 != 0) {
            let node = &self[id];
            operands.clear();
            operands.extend(node.operands.iter().map(|old| moved[old.node.index()].result(old.result)));
            copy.source = node.source;
            moved[id.index()] = copy.intern(Key { operands: &operands, ..Key::of(node) }, node.flags).node;
        }
        copy.set_root(moved[self.root.node.index()].result(self.root.result));
        copy
    }

    #[inline]
    pub(super) fn uses_mut(&mut self, value: Value) -> &mut u32 {
        &mut self.nodes[value.node.index()].uses[usize::from(value.result != 0)]
    }

    #[inline(always)]
    pub(super) fn link(&mut self, value: Value, user: NodeId, operand: usize) {
        *self.uses_mut(value) += 1;
        let next = mem::replace(&mut self.nodes[value.node.index()].first_link, self.links.len() as u32);
        self.links.push(Link { user, operand: operand as u32, next });
    }

    fn unshare(&mut self, id: NodeId) {
        if let Some(hash) = self.nodes[id.index()].shared.take()
            && let Ok(entry) = self.table.find_entry(spread(hash), |&other| other == id)
        {
            entry.remove();
        }
    }
}
