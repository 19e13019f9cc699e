//! Applies the rules until none fires.

use super::pattern::Op;
use super::{access, rules};
use crate::dag::{Dag, NodeId, Opcode, Value};
use crate::known_bits::Analysis;
use crate::target::Subtarget;

/// A few rules undo each other on rare graphs, so a run stops after this many visits for each node.
const MOST_VISITS_PER_NODE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Built,
    Legal,
}

/// The nodes still to visit; the last is next.
#[derive(Default)]
pub(super) struct Worklist {
    stack: Vec<NodeId>,
    is_queued: Vec<bool>,
}

impl Worklist {
    pub fn push(&mut self, id: NodeId) {
        if self.is_queued.len() <= id.index() {
            self.is_queued.resize(2 * id.index() + 16, false);
        }
        if !std::mem::replace(&mut self.is_queued[id.index()], true) {
            self.stack.push(id);
        }
    }

    fn pop(&mut self) -> Option<NodeId> {
        self.stack.pop().inspect(|id| self.is_queued[id.index()] = false)
    }
}

pub(crate) struct Combiner<'c, 'a> {
    pub(super) dag: &'c mut Dag<'a>,
    pub(super) analysis: &'c mut Analysis,
    pub(super) target: &'c Subtarget,
    /// At `-O0` LLVM still runs its generic rules, but not the target's or those about memory.
    pub(super) optimizes: bool,
    pub(super) phase: Phase,
    pub(super) worklist: Worklist,
    /// Nodes from this id on are new, and not yet queued.
    seen: usize,
}

impl<'c, 'a> Combiner<'c, 'a> {
    pub fn new(
        dag: &'c mut Dag<'a>,
        analysis: &'c mut Analysis,
        target: &'c Subtarget,
        optimizes: bool,
        phase: Phase,
    ) -> Self {
        Self { dag, analysis, target, optimizes, phase, worklist: Worklist::default(), seen: 0 }
    }

    /// Combines the whole graph.
    pub fn run(&mut self) {
        self.drain();
        if self.optimizes {
            // Forwarding a value can reveal an address, and so another access to remove.
            for _ in 0..4 {
                if !self.remove_redundant_accesses() {
                    break;
                }
                self.drain();
            }
        }
    }

    /// Visits the queued and the new nodes, and whatever their rewrites touch.
    pub fn drain(&mut self) {
        self.queue_new_nodes();
        for _ in 0..MOST_VISITS_PER_NODE * self.dag.ids().len() {
            let Some(id) = self.worklist.pop() else { break };
            if self.dag[id].is_removed() {
                continue;
            }
            if let Some(new) = self.visit(id) {
                self.replace(id.result(0), new);
                self.worklist.push(new.node);
            }
            self.queue_new_nodes();
        }
    }

    /// Drops the nodes that a rule made and did not use, which would count as uses, and queues the rest.
    fn queue_new_nodes(&mut self) {
        let first = std::mem::replace(&mut self.seen, self.dag.ids().len());
        let new = (first as u32..self.seen as u32).map(NodeId);
        for id in new.clone().rev() {
            self.dag.remove_if_unused(id, &mut |_| ());
        }
        // The last is the replacement, which stays next in line.
        let next = self
            .worklist
            .stack
            .last()
            .copied()
            .filter(|next| new.len() > 0 && next.index() + new.len() >= self.seen);
        if next.is_some() {
            self.worklist.pop();
        }
        let dag = &*self.dag;
        new.filter(|&id| Some(id) != next && !dag[id].is_removed() && !dag[id].operands().is_empty())
            .chain(next)
            .for_each(|id| self.worklist.push(id));
    }

    pub(super) fn replace(&mut self, old: Value, new: Value) {
        let worklist = &mut self.worklist;
        self.dag.replace(old, new, &mut |id| worklist.push(id));
    }

    fn visit(&mut self, id: NodeId) -> Option<Value> {
        self.dag.source = self.dag[id].source;
        let node = &self.dag[id];
        match node.opcode() {
            Opcode::Load => return access::load(self, id),
            Opcode::Store => return access::store(self, id),
            Opcode::Slice | Opcode::ExtractElement | Opcode::InsertElement | Opcode::Bitcast => {
                return access::piece(self, id.result(0));
            }
            _ => {}
        }
        let (rules, op) = (rules(node.opcode()), Op::of(self.dag, id.result(0))?);
        if let Some(folded) = self.refold(&op) {
            return Some(folded);
        }
        rules.iter().find_map(|rule| rule(self, &op))
    }

    /// Folds a node again, since its operands may have changed since it was built.
    fn refold(&mut self, op: &Op) -> Option<Value> {
        let (operands, attr) = ([op.a, op.b, op.c], self.dag[op.value].attr());
        let count = self.dag[op.value].operands().len();
        self.dag.fold(op.opcode, op.ty, operands.get(..count)?, attr, op.flags)
    }
}
