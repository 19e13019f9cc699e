//! Use lists and edits in place.
//!
//! LLVM's combiner visits users before operands and asks whether a value has one use, and both
//! decide which facts survive. Rebuilding a graph bottom-up cannot give its answers.

use std::mem;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::graph::{Key, spread};
use super::{CHAIN, Dag, Node, NodeId, Opcode, Value};

pub(super) const NO_USE: u32 = u32::MAX;

/// One operand of one node. The uses of a node's results form a list, latest first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    user: u32,
    previous: u32,
    next: u32,
}

/// An edit can make a user equal to another node, its twin, which then replaces it in turn.
#[derive(Default)]
struct Twins {
    pairs: Vec<(NodeId, NodeId)>,
    /// Each user's place in `pairs`.
    places: HashMap<NodeId, usize>,
}

/// CSE hashes all of a node's operands, so a longer one is not looked up again after each edit.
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
        let at = |index: u32| self.uses.get(index as usize);
        std::iter::successors(at(self[id].latest_use), move |previous| at(previous.next))
            .map(|it| self.id(it.user as usize))
    }

    /// The nodes that use a value that is no chain, once for each use of its node.
    pub(crate) fn users_of(&self, value: Value) -> impl Iterator<Item = NodeId> {
        // A token factor takes only chains, and may take too many to search.
        let takes = move |node: &Node| node.opcode != Opcode::TokenFactor && node.operands().contains(&value);
        self.users(value.node).filter(move |&user| takes(&self[user]))
    }

    /// LLVM's `ReplaceAllUsesWith`: makes the users of each of `old`'s results use `new(result)`.
    /// Gives the number of uses that moved.
    pub(crate) fn redirect(&mut self, old: NodeId, new: impl Fn(u32) -> Value) -> usize {
        let mut twins = Twins::default();
        let moved = self.move_uses(old, new, &mut twins);
        let mut done = 0;
        while let Some(&(user, mut twin)) = twins.pairs.get(done) {
            while let Some(&earlier) = twins.places.get(&twin).filter(|&&place| place < done) {
                twin = twins.pairs[earlier].1;
            }
            self.move_uses(user, |result| twin.result(result), &mut twins);
            done += 1;
        }
        twins.pairs.into_iter().for_each(|(user, _)| self.remove_if_unused(user, &mut |_| ()));
        moved
    }

    /// Redirects the users of `old`, and then removes it and the nodes that only it kept alive.
    pub(crate) fn replace(&mut self, old: NodeId, new: &[Value]) {
        self.redirect(old, |result| new[result as usize]);
        self.remove_if_unused(old, &mut |_| ());
    }

    fn move_uses(&mut self, old: NodeId, new: impl Fn(u32) -> Value, twins: &mut Twins) -> usize {
        if self.root.node == old {
            self.set_root(new(self.root.result));
        }
        let (mut next, mut moved) = (self[old].latest_use, 0);
        while let Some(&found) = self.uses.get(next as usize) {
            let user = self.id(found.user as usize);
            let index = (mem::replace(&mut next, found.next) - self[user].first_operand) as usize;
            let from = self[user].operands[index];
            let to = new(from.result);
            if to != from && to.node != user {
                self.set_operand(user, index, to);
                let is_done =
                    || !self[user].operands.iter().any(|it| it.node == old && new(it.result) != *it);
                if self[user].operands.len() <= MOST_OPERANDS_TO_RESHARE
                    && !twins.places.contains_key(&user)
                    && is_done()
                    && let Some(twin) = self.reshare(user)
                {
                    twins.places.insert(user, twins.pairs.len());
                    twins.pairs.push((user, twin));
                }
                moved += 1;
            }
        }
        moved
    }

    /// Gives an access another chain in place, unless that would make it equal to a node, which is then returned.
    pub(crate) fn update_chain(&mut self, id: NodeId, chain: Value) -> NodeId {
        let old = self[id].operands[0];
        self.set_operand(id, 0, chain);
        let Some(twin) = self.reshare(id) else { return id };
        self.set_operand(id, 0, old);
        twin
    }

    fn set_operand(&mut self, user: NodeId, index: usize, new: Value) {
        self.unshare(user);
        let old = mem::replace(&mut self.nodes[user.index()].operands[index], new);
        let place = self[user].first_operand + index as u32;
        self.unlink(old, place);
        self.uses[place as usize] = self.link(new, user, place);
        // No fact depends on a chain.
        if self.ty(new) != CHAIN {
            self.mark_as_edited(user);
            if self[old].divergent != self[new].divergent {
                self.update_divergence(user);
            }
        }
    }

    /// Puts an edited node back in the CSE table, or gives the node that it has become equal to.
    fn reshare(&mut self, id: NodeId) -> Option<NodeId> {
        let key = Key::of(&self[id]);
        let hash = key.hash()?;
        let twin = self.find(hash, key);
        match twin {
            Some(twin) => self.keep_flags(twin, self[id].flags),
            None => self.share(id, hash),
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
                self.unlink(operand, self[id].first_operand + index as u32);
                if self.is_unused(operand.node) {
                    dead.push(operand.node);
                } else {
                    touched(operand.node);
                }
            }
        }
    }

    #[inline]
    pub(super) fn uses_mut(&mut self, value: Value) -> &mut u32 {
        &mut self.nodes[value.node.index()].uses[usize::from(value.result != 0)]
    }

    /// Adds the next operand of a node that is being made.
    pub(super) fn add_use(&mut self, value: Value, user: NodeId) {
        let first = self.link(value, user, self.uses.len() as u32);
        self.uses.push(first);
    }

    /// Puts the use at `place` first in the list of `value`. The caller stores it there.
    #[inline]
    fn link(&mut self, value: Value, user: NodeId, place: u32) -> Use {
        *self.uses_mut(value) += 1;
        let next = mem::replace(&mut self.nodes[value.node.index()].latest_use, place);
        if let Some(next) = self.uses.get_mut(next as usize) {
            next.previous = place;
        }
        Use { user: user.number(), previous: NO_USE, next }
    }

    fn unlink(&mut self, value: Value, place: u32) {
        *self.uses_mut(value) -= 1;
        if self.has_one_use(value) && self.ty(value) != CHAIN && !self[value].operands.is_empty() {
            self.mark_as_edited(value.node);
        }
        let Use { previous, next, .. } = self.uses[place as usize];
        match self.uses.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.nodes[value.node.index()].latest_use = next,
        }
        if let Some(next) = self.uses.get_mut(next as usize) {
            next.previous = previous;
        }
    }

    fn unshare(&mut self, id: NodeId) {
        if let Some(hash) = self.nodes[id.index()].shared.take()
            && let Ok(entry) = self.table.find_entry(spread(hash), |&other| other == id)
        {
            entry.remove();
        }
    }
}
