//! Applies the rules until none fires.

use rustc_hash::FxHashMap;

use super::pattern::Op;
use super::{access, reassociate, rules};
use crate::dag::{Attr, Dag, NodeId, Opcode, Value};
use crate::known_bits::Analysis;
use crate::target::Subtarget;

/// A few rules undo each other on rare graphs, so a run stops after this many visits for each node.
const MOST_VISITS_PER_NODE: usize = 64;

const LONG_CHAIN: usize = 4;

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
    fn make_room(&mut self, nodes: usize) {
        if self.is_queued.len() < nodes {
            self.is_queued.resize(nodes.next_power_of_two(), false);
        }
    }

    #[inline]
    pub fn push(&mut self, id: NodeId) {
        self.make_room(id.index() + 1);
        if !std::mem::replace(&mut self.is_queued[id.index()], true) {
            self.stack.push(id);
        }
    }

    fn pop(&mut self) -> Option<NodeId> {
        self.stack.pop().inspect(|id| self.is_queued[id.index()] = false)
    }
}

/// Combines one graph, through all its phases.
pub(crate) struct Combiner<'c, 'a> {
    pub dag: &'c mut Dag<'a>,
    pub(super) analysis: &'c mut Analysis,
    pub(super) target: &'c Subtarget,
    /// At `-O0` LLVM still runs its generic rules, but not the target's or those about memory.
    pub(super) optimizes: bool,
    pub(super) phase: Phase,
    pub(super) worklist: Worklist,
    /// Where the outcome rests on an approximation, as a line and the reason.
    pub doubts: Vec<(u32, &'static str)>,
    /// The generation and the depth at which demanded bits last found nothing below a shared value.
    pub(super) searched: FxHashMap<Value, (u32, u32)>,
    /// Nodes from this id on are new, and not yet queued.
    seen: usize,
}

impl<'c, 'a> Combiner<'c, 'a> {
    pub fn new(
        dag: &'c mut Dag<'a>,
        analysis: &'c mut Analysis,
        target: &'c Subtarget,
        optimizes: bool,
    ) -> Self {
        let worklist = Worklist::default();
        Self {
            dag,
            analysis,
            target,
            optimizes,
            phase: Phase::Built,
            worklist,
            doubts: Vec::new(),
            searched: FxHashMap::default(),
            seen: 0,
        }
    }

    /// Lets another pass edit the graph, and queues what it touches.
    pub fn edit(&mut self, pass: impl FnOnce(&mut Dag<'a>, &mut dyn FnMut(NodeId))) {
        let worklist = &mut self.worklist;
        pass(self.dag, &mut |id| worklist.push(id));
    }

    /// Combines what is new or was touched since the last run.
    pub fn run(&mut self, phase: Phase) {
        self.phase = phase;
        if phase == Phase::Built {
            self.shorten_long_chains();
        } else {
            // Only these have rules that wait for this phase.
            for id in (0..self.seen as u32).map(NodeId) {
                if matches!(self.dag[id].opcode(), Opcode::Truncate | Opcode::ExtractElement) {
                    self.worklist.push(id);
                }
            }
        }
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

    /// Users first, each link of `((x + c) + d) + …` that has a use of its own would walk the whole
    /// chain, as it does in LLVM. Starting from the other end gives the same sums in linear time.
    fn shorten_long_chains(&mut self) {
        for id in self.dag.ids() {
            let Some(op) = Op::of(self.dag, id.result(0)).filter(|op| op.constant.is_some()) else {
                continue;
            };
            let links =
                std::iter::successors(Some(op.a), |&link| Some(self.with_constant(link, op.opcode)?.0));
            let is_associative =
                matches!(op.opcode, Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor);
            if !is_associative
                || self.dag[id].is_removed()
                || links.take(LONG_CHAIN + 1).count() <= LONG_CHAIN
            {
                continue;
            }
            self.dag.source = self.dag[id].source;
            let rule = if op.opcode == Opcode::Add { reassociate::sum } else { reassociate::constants };
            match rule(self, &op) {
                Some(new) => self.dag.replace(op.value, new, &mut |_| ()),
                None => self
                    .doubts
                    .push((self.dag.source.line, "LLVM splits a long chain of offsets at other places")),
            }
        }
    }

    /// Visits the queued and the new nodes, and whatever their rewrites touch.
    pub(super) fn drain(&mut self) {
        self.queue_new_nodes();
        for _ in 0..MOST_VISITS_PER_NODE * self.dag.ids().len() {
            let Some(id) = self.worklist.pop() else { break };
            if self.dag[id].is_removed() {
                continue;
            }
            let new = self.visit(id);
            if let Some(new) = new {
                self.replace(id.result(0), new);
            }
            if self.seen < self.dag.ids().len() {
                self.queue_new_nodes();
            }
            new.into_iter().for_each(|new| self.worklist.push(new.node));
        }
    }

    /// Drops the nodes that a rule made and did not use, which would count as uses, and queues the rest.
    fn queue_new_nodes(&mut self) {
        let first = std::mem::replace(&mut self.seen, self.dag.ids().len());
        let new = (first as u32..self.seen as u32).map(NodeId);
        for id in new.clone().rev() {
            self.dag.remove_if_unused(id, &mut |_| ());
        }
        self.worklist.make_room(self.seen);
        for id in new {
            if !self.dag[id].is_removed() && !self.dag[id].operands().is_empty() {
                self.worklist.push(id);
            }
        }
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
        // Most nodes are offsets from a base that no other rule can look into.
        if let (Opcode::Add, &[base, offset]) = (node.opcode(), node.operands())
            && self.dag.as_constant(offset).is_some_and(|offset| (1..1 << 17).contains(&offset))
            && self.is_plain_input(base)
        {
            return None;
        }
        let (rules, op) = (rules(node.opcode()), Op::of(self.dag, id.result(0))?);
        if let Some(folded) = self.refold(&op) {
            return Some(folded);
        }
        rules.iter().find_map(|rule| rule(self, &op))
    }

    /// Whether a value is a register, with nothing known of its low 17 bits.
    fn is_plain_input(&self, value: Value) -> bool {
        let is_register = |&value: &Value| self.dag[value].opcode() == Opcode::CopyFromReg;
        match (self.dag[value].opcode(), self.dag[value].attr()) {
            (Opcode::AssertZext, Attr::From(17..)) | (Opcode::BuildPair, _) => {
                self.dag[value].operands().iter().all(is_register)
            }
            _ => is_register(&value),
        }
    }

    /// Folds a node again, since its operands may have changed since it was built.
    fn refold(&mut self, op: &Op) -> Option<Value> {
        let (operands, attr) = ([op.a, op.b, op.c], self.dag[op.value].attr());
        let count = self.dag[op.value].operands().len();
        self.dag.fold(op.opcode, op.ty, operands.get(..count)?, attr, op.flags)
    }
}
