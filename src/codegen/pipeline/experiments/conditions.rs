//! The facts that follow from `llvm.assume`, from branches, and from the user's assumptions.
//!
//! They are read off the graphs as built, since LLVM drops an assume and rewrites a comparison. They are
//! handed to the final graphs through registers, and through the nodes that no combine has touched.

use hashbrown::HashMap;

use super::bounds::Bounds;
use super::cone::Cone;
use super::{BlockValue, Flow};
use crate::dag::{Attr, Barriers, Control, Dag, Opcode, Predicate, Reg, Value};
use crate::known_bits::Analysis;
use crate::lowering::{Facts, Note, Promise, Promised, registers_written};
use crate::support::cfg::Cfg;

/// A condition is taken apart into at most this many nodes.
const MOST_NODES: usize = 32;
/// A register keeps the first conditions on it, so that many do not take quadratic time.
const MOST_PER_REGISTER: usize = 32;

/// A comparison that is known to hold, of two integers in one block.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub left: BlockValue,
    pub predicate: Predicate,
    pub right: BlockValue,
}

impl Flow<'_, '_> {
    /// The comparisons that hold when a run goes from one block to the next, each both ways round.
    pub(super) fn on_edge(&self, from: usize, to: usize) -> Vec<Comparison> {
        let terminator = &self.dag(from)[self.dag(from).root()];
        match (terminator.opcode(), terminator.operands(), &self.cfg.successors[from][..]) {
            (Opcode::BrCond, &[_, value], &[taken, other]) if taken != other => {
                self.implied(BlockValue { block: from, value }, to == taken)
            }
            _ => Vec::new(),
        }
    }

    /// The comparisons that hold whenever a block runs, because only one edge leads to it.
    pub(super) fn on_entry(&self, block: usize) -> Vec<Comparison> {
        if let [only] = self.cfg.predecessors[block][..] { self.on_edge(only, block) } else { Vec::new() }
    }

    fn implied(&self, condition: BlockValue, truth: bool) -> Vec<Comparison> {
        let (mut waiting, mut found) = (vec![(condition, truth)], Vec::new());
        for _ in 0..MOST_NODES {
            let Some((place, truth)) = waiting.pop() else { break };
            let (dag, beside) = (self.dag(place.block), |value| BlockValue { value, ..place });
            let node = &dag[place.value];
            let is = |value, bit: bool| dag.as_constant(value) == Some(bit.into());
            match (node.opcode(), node.attr(), node.operands(), node.control()) {
                (Opcode::SetCC, Attr::Predicate(predicate), &[a, b], _) if dag.ty(a).is_word() => {
                    let (left, right) = (beside(a), beside(b));
                    let predicate = if truth { predicate } else { predicate.inverse() };
                    found.push(Comparison { left, predicate, right });
                    found.push(Comparison { left: right, predicate: predicate.swapped(), right: left });
                }
                (Opcode::Xor, _, &[a, b], _) if is(b, true) => waiting.push((beside(a), !truth)),
                (opcode @ (Opcode::And | Opcode::Or), _, &[a, b], _) if truth == (opcode == Opcode::And) => {
                    waiting.extend([(beside(a), truth), (beside(b), truth)]);
                }
                (Opcode::Select, _, &[choice, a, b], _) if is(a, !truth) || is(b, !truth) => {
                    let takes_first = is(b, !truth);
                    let chosen = if takes_first { a } else { b };
                    waiting.extend([(beside(choice), takes_first), (beside(chosen), truth)]);
                }
                (.., Some(Control::If(inner) | Control::Loop(inner))) if place.value.result == 0 => {
                    waiting.push((beside(inner), truth));
                }
                (.., Some(Control::Break { now, .. })) if !truth => waiting.push((beside(now), false)),
                _ => waiting.extend(
                    self.register_read(place).and_then(|reg| Some((self.wiring.written(reg)?, truth))),
                ),
            }
        }
        found
    }

    /// What LLVM knows of a value.
    pub(super) fn bounds(&self, place: BlockValue, llvm: &mut Analysis) -> Bounds {
        Bounds::of(Facts::of(llvm, self.dag(place.block), place.value))
    }
}

/// The blocks in which a fact holds: those that `block` dominates, perhaps without itself.
#[derive(Clone, Copy)]
struct Scope {
    block: usize,
    includes_block: bool,
}

/// The bounds that hold in parts of a function.
#[derive(Default)]
pub(super) struct Conditions {
    registers: HashMap<Reg, Vec<(Scope, Bounds)>>,
    /// The bounds of values in the final graphs.
    values: HashMap<Value, Bounds>,
    /// A note for each of the user's assumptions that cannot be used.
    pub notes: Vec<Note>,
}

struct Learner<'c, 'a> {
    built: &'c Flow<'c, 'a>,
    last: &'c Flow<'c, 'a>,
    /// By block, once it is needed: the registers to which each value as built is copied.
    exports: HashMap<usize, HashMap<Value, Vec<Reg>>>,
    /// By block, once it is needed: the value in the final graph that each value as built survives as.
    survivors: HashMap<usize, HashMap<Value, Value>>,
    found: Conditions,
}

impl Learner<'_, '_> {
    fn read_assumptions(&mut self) {
        for (block, Promise { subject: value, kind, source }, is_sure) in self.built.promises() {
            let scope = Scope { block, includes_block: is_sure };
            if let Promised::Given(given) = kind
                && !self.learn(BlockValue { block, value }, Bounds::given(given), scope)
            {
                let text = "LLVM rewrites a value that --assume names, and loses the fact; state one about its operands";
                self.found.notes.push(Note { line: source.line, text: text.to_owned() });
            }
        }
    }

    fn read_branches_and_assumes(&mut self, llvm: &mut Analysis) {
        let built = self.built;
        let mut learn = |comparisons: Vec<Comparison>, scope| {
            for Comparison { left, predicate, right } in comparisons {
                let bounds = built.bounds(right, llvm).compared(predicate);
                self.learn(left, bounds.and(built.bounds(left, llvm)), scope);
            }
        };
        for (block, it) in built.blocks.iter().enumerate() {
            learn(built.on_entry(block), Scope { block, includes_block: true });
            let mut assumes = it.promises.iter().filter(|promise| promise.kind == Promised::True).peekable();
            let barrier = assumes.peek().map_or(0, |_| first_barrier_after_an_access(&it.dag));
            for promise in assumes {
                let scope = Scope { block, includes_block: promise.source.order < barrier };
                learn(built.implied(BlockValue { block, value: promise.subject }, true), scope);
            }
        }
    }

    /// Records bounds for a value, and tells whether they reach its users in its own block.
    fn learn(&mut self, place: BlockValue, bounds: Bounds, scope: Scope) -> bool {
        let dag = self.built.dag(place.block);
        let value = dag.without_assertions(place.value);
        let read = self.built.register_read(place);
        let exports = self.exports.entry(place.block).or_insert_with(|| {
            let mut exports = HashMap::<_, Vec<_>>::new();
            registers_written(dag)
                .for_each(|(reg, value)| exports.entry(dag.without_assertions(value)).or_default().push(reg));
            exports
        });
        for reg in exports.get(&value).into_iter().flatten().copied().chain(read) {
            let known = self.found.registers.entry(reg).or_default();
            known.extend((known.len() < MOST_PER_REGISTER).then_some((scope, bounds)));
        }
        let survivor = (scope.includes_block && scope.block == place.block).then(|| {
            let last = self.last.dag(place.block);
            self.survivors.entry(place.block).or_insert_with(|| dag.survivors_in(last)).get(&value).copied()
        });
        if let Some(survivor) = survivor.flatten() {
            self.found.values.entry(survivor).and_modify(|old| *old = old.and(bounds)).or_insert(bounds);
        }
        // A range check is written `x + c < n`, and a test of alignment `x & m == 0`.
        let inner = match (dag[value].opcode(), dag[value].operands()) {
            (Opcode::Add, &[x, c]) => {
                dag.as_signed(c).map(|c| (x, bounds.plus((-i128::from(c), -i128::from(c)))))
            }
            (Opcode::And, &[x, m]) => dag.as_constant(m).map(|m| (x, bounds.before_mask(m))),
            _ => None,
        };
        let is_last_step = |x: Value| !matches!(dag[x].opcode(), Opcode::Add | Opcode::And);
        let reaches_operand = (inner.filter(|&(x, _)| is_last_step(x)))
            .is_some_and(|(value, bounds)| self.learn(BlockValue { value, ..place }, bounds, scope));
        read.is_some() || survivor.flatten().is_some() || reaches_operand
    }
}

impl Conditions {
    /// Reads the user's assumptions. If `llvm` is given, also reads the function's branches and assumes.
    pub fn new<'a>(built: &Flow<'_, 'a>, last: &Flow<'_, 'a>, llvm: Option<&mut Analysis>) -> Self {
        let (exports, survivors, found) = Default::default();
        let mut learner = Learner { built, last, exports, survivors, found };
        learner.read_assumptions();
        llvm.into_iter().for_each(|llvm| learner.read_branches_and_assumes(llvm));
        learner.found
    }

    pub fn is_empty(&self) -> bool {
        self.registers.is_empty() && self.values.is_empty()
    }

    /// What holds of a register in a block, or as a run leaves it.
    pub fn of_register(&self, cfg: &Cfg, reg: Reg, block: usize, is_leaving: bool) -> Option<Bounds> {
        let holds = |scope: Scope| {
            cfg.dominates(scope.block, block) && (scope.includes_block || is_leaving || scope.block != block)
        };
        let known = self.registers.get(&reg)?.iter().filter(|(scope, _)| holds(*scope));
        known.map(|&(_, bounds)| bounds).reduce(Bounds::and)
    }

    /// The facts of the final graphs' values.
    pub fn given(&self, last: &Flow, cone: &Cone) -> Vec<(Value, Facts)> {
        let mut values = self.values.clone();
        for &block in cone.blocks.iter().filter(|_| !self.registers.is_empty()) {
            let dag = last.dag(block);
            let reads = dag.ids().filter(|&id| dag[id].opcode() == Opcode::CopyFromReg);
            for value in reads.map(|id| id.result(0)) {
                let reg = dag.register_read(value);
                if let Some(bounds) = reg.and_then(|reg| self.of_register(&last.cfg, reg, block, false)) {
                    values.entry(value).and_modify(|old| *old = old.and(bounds)).or_insert(bounds);
                }
            }
        }
        values.into_iter().map(|(value, bounds)| (value, bounds.facts())).collect()
    }
}

/// An assume after this place says nothing of the block's accesses, as a run may stop between them.
fn first_barrier_after_an_access(dag: &Dag) -> u32 {
    let accesses = dag.ids().map(|id| &dag[id]).filter(|node| node.memory().is_some());
    accesses.map(|node| node.source.order).min().map_or(u32::MAX, |first| Barriers::new(dag).next(first))
}
