//! Applies the table's combines until none fires, in the order of LLVM's worklist.

use std::collections::BTreeSet;

use super::demanded;
use super::memory::{Marks, merge};
use super::table::{Phase, first_combine};
use crate::dag::{Dag, NodeId, Opcode, Value};
use crate::known_bits::Analysis;
use crate::lowering::Frame;
use crate::targets::Subtarget;

/// A run stops, with a note, after this many changes for each node and some spare ones. Rules may undo each
/// other, and moving each constant to the end of a long sum is quadratic.
const MOST_CHANGES_PER_NODE: usize = 6;
const SPARE_CHANGES_PER_NODE: usize = 64;
const MOST_SPARE_CHANGES: usize = 20_000;

/// LLVM visits all users of a replacement. Beyond those that moved to it, this many are enough.
const MOST_OTHER_USERS: usize = 16;

const WIDEST_REBUILT: usize = 128;

const LONG_CHAIN: usize = 4;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    New,
    Queued,
    Visited,
}

/// The nodes still to visit; the last is next. One that is queued already keeps its place.
#[derive(Default)]
pub(super) struct Worklist {
    stack: Vec<NodeId>,
    /// Wide token factors, which wait until the stack is empty.
    late: BTreeSet<NodeId>,
    states: Vec<State>,
}

impl Worklist {
    #[inline]
    fn state(&mut self, id: NodeId) -> &mut State {
        if self.states.len() <= id.index() {
            self.states.resize((id.index() + 1).next_power_of_two(), State::New);
        }
        &mut self.states[id.index()]
    }

    #[inline]
    pub fn push(&mut self, id: NodeId) {
        if std::mem::replace(self.state(id), State::Queued) != State::Queued {
            self.stack.push(id);
        }
    }

    fn pop(&mut self) -> Option<NodeId> {
        let next = self.stack.pop().or_else(|| self.late.pop_last());
        next.inspect(|id| self.states[id.index()] = State::Visited)
    }
}

/// Combines one graph, in each phase.
pub struct Combiner<'c, 'a> {
    pub dag: &'c mut Dag<'a>,
    pub frame: &'c mut Frame,
    pub(super) analysis: &'c mut Analysis,
    pub(super) target: &'c Subtarget,
    pub(super) level: u8,
    pub(super) phase: Phase,
    pub(super) worklist: Worklist,
    /// See [`demanded::dry_run`].
    pub(super) is_dry_run: bool,
    pub(super) unmerged: merge::Unmerged,
    pub(super) marks: Marks,
    /// The place of each chain in the token factor that is being flattened.
    pub(super) places: Marks<u32>,
    /// Nodes from this number on were made by the latest visit.
    first_new: usize,
}

impl<'c, 'a> Combiner<'c, 'a> {
    pub fn new(
        dag: &'c mut Dag<'a>,
        frame: &'c mut Frame,
        analysis: &'c mut Analysis,
        target: &'c Subtarget,
        level: u8,
    ) -> Self {
        Self {
            dag,
            frame,
            analysis,
            target,
            level,
            phase: Phase::Built,
            worklist: Worklist::default(),
            is_dry_run: false,
            unmerged: merge::Unmerged::default(),
            marks: Marks::default(),
            places: Marks::default(),
            first_new: 0,
        }
    }

    /// Visits `nodes` from the last, and whatever their rewrites touch.
    pub fn run(&mut self, phase: Phase, nodes: &[NodeId]) {
        self.phase = phase;
        self.remove_unused_new_nodes();
        self.worklist.stack.reserve(nodes.len());
        self.worklist.states.resize(self.worklist.states.len().max(self.first_new), State::New);
        nodes.iter().for_each(|&id| self.worklist.push(id));
        self.learn_facts(nodes);
        nodes.iter().for_each(|&id| self.shorten_long_chain(id));

        let spare = (SPARE_CHANGES_PER_NODE * nodes.len()).min(MOST_SPARE_CHANGES);
        let mut changes_left = MOST_CHANGES_PER_NODE * nodes.len() + spare;
        while let Some(id) = self.worklist.pop() {
            // LLVM rebuilds a token factor after each change to one of its chains, which is quadratic.
            // No access looks into a wide one, so that counts as a change now and is done last.
            let is_wide = self.dag[id].opcode() == Opcode::TokenFactor
                && self.dag[id].operands().len() > WIDEST_REBUILT;
            if is_wide && !self.worklist.stack.is_empty() {
                self.worklist.late.insert(id);
                self.unmerged.clear();
                continue;
            }
            let Some(fired) = self.visit(id) else { continue };
            changes_left -= 1;
            if changes_left == 0 {
                self.doubt(format!("the model's version of {fired} did not settle, and was stopped"));
                return self.worklist = Worklist::default();
            }
        }
    }

    /// Fills the memo from the operands up, so that most facts are found once and hold at any depth.
    fn learn_facts(&mut self, nodes: &[NodeId]) {
        for value in nodes.iter().map(|id| id.result(0)) {
            if self.phase == Phase::Legal && self.is_wide_load(value) {
                // Only now can demanded bits take half of it.
                self.dag.mark_as_edited(value.node);
            } else if self.dag[value].operands().len() > 1 && !self.dag[value].is_removed() {
                demanded::dry_run(self, value);
            }
        }
    }

    /// In `((x + c) + d) + …`, each link that has a use of its own walks the whole chain when users go
    /// first, as it does in LLVM. Starting from the other end gives the same sums in linear time.
    fn shorten_long_chain(&mut self, id: NodeId) {
        let opcode = self.dag[id].opcode();
        let below = |&link: &Value| Some(self.with_constant(link, opcode)?.0);
        if opcode.is_commutative()
            && !self.dag[id].is_removed()
            && std::iter::successors(Some(id.result(0)), below).nth(LONG_CHAIN + 1).is_some()
            && self.visit(id).is_none()
        {
            self.doubt("LLVM splits a long chain of offsets at other places");
        }
    }

    /// Applies the first combine that fires, and gives its name in LLVM.
    fn visit(&mut self, id: NodeId) -> Option<&'static str> {
        if self.dag[id].is_removed() || self.dag[id].operands().is_empty() {
            return None;
        }
        for operand in self.dag[id].operands() {
            if *self.worklist.state(operand.node) == State::New {
                self.worklist.push(operand.node);
            }
        }
        self.dag.source = self.dag[id].source;
        // The node's operands may have changed since it was built.
        let folded = self.dag.refold(id).map(|folded| (folded, "getNode"));
        let found = folded.or_else(|| first_combine(self, id.result(0)));
        if let Some((new, _)) = found {
            self.unmerged.clear();
            if new.node != id {
                self.replace(id, &[new]);
            }
        }
        if self.first_new < self.dag.ids().len() {
            self.remove_unused_new_nodes();
        }
        found.map(|(_, llvm)| llvm)
    }

    /// What a rule made and did not use would count as a use of its operands.
    fn remove_unused_new_nodes(&mut self) {
        let first = std::mem::replace(&mut self.first_new, self.dag.ids().len());
        for index in (first..self.first_new).rev() {
            self.dag.remove_if_unused(self.dag.id(index), &mut |_| ());
        }
    }

    /// LLVM's `CombineTo`: replaces each of a node's results, and queues all that this bears on.
    pub(super) fn replace(&mut self, old: NodeId, new: &[Value]) {
        let moved = self.dag.redirect(old, |result| new[result as usize]);
        for value in new.iter().filter(|&&value| value != self.dag.entry()) {
            let users = self.dag.users(value.node).take(moved + MOST_OTHER_USERS);
            users.for_each(|user| self.worklist.push(user));
            self.worklist.push(value.node);
        }
        self.dag.remove_if_unused(old, &mut |id| self.worklist.push(id));
    }

    /// Replaces one of a node's results, and leaves the users of the others as they are.
    pub(super) fn replace_value(&mut self, old: Value, new: Value) {
        let results = (0..self.dag[old].types().len() as u32).map(|result| old.node.result(result));
        let results: smallvec::SmallVec<[_; 2]> =
            results.map(|it| if it == old { new } else { it }).collect();
        self.replace(old.node, &results);
    }

    /// Notes that the outcome at the node being visited rests on an approximation.
    pub(super) fn doubt(&mut self, text: impl Into<String>) {
        self.frame.note(self.dag.source.line, text);
    }
}
