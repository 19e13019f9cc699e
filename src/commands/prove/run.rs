//! All the runs of a function, as terms: the paths through its blocks as built, and its phis.
//!
//! For a proof each block is visited once, and a loop's phis are variables, so the visit stands for any
//! iteration. For a counterexample the blocks are gone through again for each back edge that is taken.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::block::{Encoded, Encoder, Other};
use super::inputs::Inputs;
use crate::codegen::pipeline::{Compiled, Flow};
use crate::dag::{BUFFER_RESOURCE, Barriers, Opcode, Reg};
use crate::driver::Unit;
use crate::lowering::{Incoming, Phi, Promise, Promised};
use crate::semantics::exec::{Domain, Input, Request};
use crate::semantics::terms::lanes::{AnyLane, Lane, Lanes, chosen, recut};
use crate::semantics::terms::term::{Term, Terms};

/// What holds of the runs that get to some point.
#[derive(Clone, Copy)]
pub(super) struct Path<'t> {
    /// The condition that the branches lead to this point.
    pub is_taken: Term<'t>,
    /// The branch conditions, promises and invariants of the blocks that dominate this point have held. This says less
    /// than `is_valid`, but is a far smaller term.
    pub is_defined: Term<'t>,
    /// The branches lead to this point, and nothing on the way had undefined behaviour.
    pub is_valid: Term<'t>,
}

impl<'t> Path<'t> {
    fn map(self, change: impl Fn(Term<'t>) -> Term<'t>) -> Self {
        Self {
            is_taken: change(self.is_taken),
            is_defined: change(self.is_defined),
            is_valid: change(self.is_valid),
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            is_taken: self.is_taken | other.is_taken,
            is_defined: self.is_defined | other.is_defined,
            is_valid: self.is_valid | other.is_valid,
        }
    }

    fn assuming(self, promise: Term<'t>, accesses: Term<'t>) -> Self {
        Self { is_defined: self.is_defined & promise, is_valid: self.is_valid & promise & accesses, ..self }
    }
}

pub(super) struct Visit<'t> {
    pub block: usize,
    pub path: Path<'t>,
    pub built: Encoded<'t>,
    pub last: Encoded<'t>,
    /// For positions in the block, in order: the conditions that its promises hold and its accesses are valid up to
    /// there.
    needs: Vec<(u32, Term<'t>, Term<'t>)>,
    barriers: Barriers,
}

impl<'t> Visit<'t> {
    /// The path extended through the instruction at `order` and those that are sure to run after it, and the condition
    /// that the block's accesses up to there are valid.
    pub fn through(&self, order: u32) -> (Path<'t>, Term<'t>) {
        let end = self.needs.partition_point(|need| need.0 <= self.barriers.next(order));
        let (_, promises, accesses) = self.needs[end - 1];
        (self.path.assuming(promises, accesses), accesses)
    }
}

/// An edge that may have been taken into a block.
#[derive(Clone, Copy)]
pub(super) struct Edge<'t> {
    pub from: usize,
    pub path: Path<'t>,
}

pub(super) struct Runs<'r, 't, 'a> {
    pub unit: &'r Unit<'a>,
    pub compiled: &'r Compiled<'a>,
    pub flow: &'r Flow<'r, 'a>,
    pub inputs: Inputs<'t>,
    pub registers: HashMap<Reg, Lanes<'t>>,
    pub visits: Vec<Visit<'t>>,
    /// The edges into each block. A proof keeps them, and an unrolling removes them as it enters the block.
    pub edges: HashMap<usize, Vec<Edge<'t>>>,
}

impl<'r, 't, 'a> Runs<'r, 't, 'a> {
    /// No block is visited yet: [`Self::isolated`], [`Self::inductive`] or [`Self::unrolled`] does that.
    pub fn new(
        unit: &'r Unit<'a>,
        compiled: &'r Compiled<'a>,
        flow: &'r Flow<'r, 'a>,
        terms: &'t Terms,
    ) -> Self {
        let (inputs, always) = (Inputs::new(terms, true), terms.truth(true));
        let start = Edge { from: 0, path: Path { is_taken: always, is_defined: always, is_valid: always } };
        let edges = HashMap::from([(0, vec![start])]);
        Self { unit, compiled, flow, inputs, registers: HashMap::new(), visits: Vec::new(), edges }
    }

    /// A visit of one block that knows nothing of the others, so that each register may hold anything.
    pub fn isolated(mut self, block: usize) -> Self {
        let (dag, registers) = (self.flow.dag(block), &self.compiled.frame.registers);
        let read: BTreeSet<_> = dag.ids().filter_map(|id| dag.register_read(id.result(0))).collect();
        for reg in read.into_iter().filter(|reg| !registers[reg.0 as usize].role.is_input()) {
            self.make_free(reg, "the value from");
        }
        self.visit(block, self.edges[&0][0].path);
        self
    }

    fn make_free(&mut self, reg: Reg, what: &str) {
        let register = self.compiled.frame.registers[reg.0 as usize];
        let name = format!("{what} line {}", register.line);
        self.registers.insert(reg, self.inputs.perhaps_poison(&self.inputs.any(register.ty, &name), &name));
    }

    /// Visits each block once, in order. At each loop's header, `invariant` says what may be assumed of the phis.
    pub fn inductive(mut self, mut invariant: impl FnMut(&mut Self, usize) -> Term<'t>) -> Self {
        let (flow, terms) = (self.flow, self.inputs.terms);
        let (start, is_reducible) = (self.edges[&0][0].path, flow.is_reducible());
        for (block, it) in flow.blocks.iter().enumerate() {
            let edges = self.edges[&block].clone();
            let mut path =
                edges.iter().map(|edge| edge.path).reduce(Path::or).filter(|_| is_reducible).unwrap_or(start);
            if let (Some(above), 2.., true) = (flow.cfg.dominator[block], edges.len(), is_reducible) {
                path.is_defined = self.visits[above].through(u32::MAX).0.is_defined;
            }
            let is_header = flow.cfg.predecessors[block].iter().any(|&from| from >= block);
            if is_header || !is_reducible {
                it.phis.iter().for_each(|phi| self.make_free(phi.reg, "the phi at"));
            } else {
                self.enter(block, &edges, path);
            }
            if is_header && is_reducible {
                path = path.assuming(invariant(&mut self, block), terms.truth(true));
            }
            self.visit(block, path);
        }
        self
    }

    /// The runs that take fewer than `passes` back edges.
    pub fn unrolled(mut self, passes: usize) -> Self {
        self.inputs.is_for_proof = false;
        for block in (0..passes).flat_map(|_| 0..self.flow.blocks.len()) {
            let edges = self.edges.remove(&block).unwrap_or_default();
            let path = edges.iter().map(|edge| edge.path).reduce(Path::or);
            if let Some(path) = path.filter(|path| path.is_taken.as_constant() != Some(0)) {
                self.enter(block, &edges, path);
                self.visit(block, path);
            }
        }
        self
    }

    /// What a phi takes from a predecessor.
    pub fn incoming(&mut self, phi: &Phi, from: usize) -> Lanes<'t> {
        let (ty, terms) = (self.compiled.frame.registers[phi.reg.0 as usize].ty, self.inputs.terms);
        let incoming = phi.incoming.iter().find(|&&(index, _)| self.flow.wiring.place(index) == from);
        let word = |bits| recut(&[Lane::exact(bits)], 0, ty);
        match incoming.map_or(Incoming::Unknown, |&(_, incoming)| incoming) {
            Incoming::Reg(reg) if let Some(lanes) = self.registers.get(&reg) => lanes.clone(),
            Incoming::Constant(bits) => word(terms.constant(bits, 64)),
            Incoming::Slot(slot) => word(self.inputs.slot_address(slot, &self.compiled.frame.stack)),
            _ => {
                let request = Request { input: Input::Register(phi.reg), ty, domain: Domain::default() };
                let name = "an undefined input of a phi";
                let lanes = self.inputs.take(Some(self.visits.len()), request, name);
                self.inputs.perhaps_poison(&lanes, name)
            }
        }
    }

    /// Writes a block's phis, all at once.
    fn enter(&mut self, block: usize, edges: &[Edge<'t>], path: Path<'t>) {
        let mut arriving = Vec::new();
        for phi in &self.flow.blocks[block].phis {
            let each: Vec<_> =
                edges.iter().map(|edge| (edge.path.is_taken, self.incoming(phi, edge.from))).collect();
            let merged = each
                .into_iter()
                .reduce(|(_, rest), (is_taken, lanes)| (is_taken, chosen(is_taken, &lanes, &rest)));
            arriving.extend(merged.map(|(_, lanes)| (phi.reg, lanes)));
        }
        arriving.into_iter().for_each(|(reg, lanes)| self.write(reg, lanes, path));
    }

    fn write(&mut self, reg: Reg, lanes: Lanes<'t>, path: Path<'t>) {
        let merged = self.registers.get(&reg).map(|earlier| chosen(path.is_taken, &lanes, earlier));
        self.registers.insert(reg, merged.unwrap_or(lanes));
    }

    fn visit(&mut self, block: usize, path: Path<'t>) {
        let (unit, compiled, terms) = (self.unit, self.compiled, self.inputs.terms);
        let built = self.flow.blocks[block];
        let last = &compiled.blocks[block].block.dag;
        let mut encode = |dag, other: Other<'_, 't>| {
            let (frame, visit, encoded) = (&compiled.frame, self.visits.len(), Encoded::default());
            let (inputs, registers) = (&mut self.inputs, &self.registers);
            let name_of = &|reg| unit.argument_name(frame, reg);
            Encoder { inputs, frame, registers, name_of, visit, block, dag, other, encoded }.encode()
        };
        let freezes: Vec<_> =
            last.ids().filter(|&id| last[id].opcode() == Opcode::Freeze).map(|id| last[id].serial).collect();
        let as_built = encode(&built.dag, Other::Last(&freezes));
        let as_selected = encode(last, Other::Built(&as_built));

        // A register that only the final graphs have is one that an experiment has added.
        for (dag, encoded, is_built) in [(&built.dag, &as_built, true), (last, &as_selected, false)] {
            for node in dag.ids().map(|id| &dag[id]) {
                let Some(reg) = node.register_written() else { continue };
                if !is_built && self.flow.wiring.written(reg).is_some() {
                    continue;
                }
                // The final graph may leave any bits in place of poison.
                let any = |width| terms.variable(width, "the bits of poison".to_owned());
                let with_any_bits = |lane: &Lane<'t>| match lane.poison.as_constant() {
                    Some(0) => *lane,
                    _ => lane.map(|bits| lane.poison.choose(any(bits.width()), bits)),
                };
                let lanes = encoded.values[&node.operands()[1]].iter().map(with_any_bits).collect();
                self.write(reg, lanes, path);
            }
        }

        let always = terms.truth(true);
        let accesses = as_built.effects.iter().filter_map(|effect| {
            let access = effect.access.as_ref().filter(|it| it.memory.space != BUFFER_RESOURCE)?;
            Some((effect.order, always, access.vouches(&compiled.target, &self.inputs)))
        });
        let promises =
            built.promises.iter().map(|promise| (promise.source.order, holds(promise, &as_built), always));
        let divisions = as_built.divisions.iter().map(|&(order, is_defined)| (order, is_defined, always));
        let mut needs: Vec<_> =
            [(0, always, always)].into_iter().chain(accesses).chain(promises).chain(divisions).collect();
        needs.sort_by_key(|need| need.0);
        for index in 1..needs.len() {
            let [(_, promises, accesses), own] = [needs[index - 1], needs[index]];
            needs[index] = (own.0, promises & own.1, accesses & own.2);
        }
        let barriers = Barriers::new(&built.dag);
        let visit = Visit { block, path, built: as_built, last: as_selected, needs, barriers };
        self.leave(&visit);
        self.visits.push(visit);
    }

    fn leave(&mut self, visit: &Visit<'t>) {
        let (dag, terms) = (self.flow.dag(visit.block), self.inputs.terms);
        let (terminator, lanes) = (&dag[dag.root()], |value| &visit.built.values[value]);
        let (mut conditions, mut is_poison) = (Vec::new(), terms.truth(false));
        if let (Opcode::BrCond | Opcode::Switch, [_, value, cases @ ..]) =
            (terminator.opcode(), terminator.operands())
        {
            let is_case = |case| {
                terms.all(lanes(case).iter().zip(lanes(value).iter()).map(|(a, b)| a.bits.equals(b.bits)))
            };
            conditions = cases.iter().map(is_case).collect();
            conditions
                .extend((terminator.opcode() == Opcode::BrCond).then(|| !lanes(value)[0].bits.field(0, 1)));
            conditions.insert(0, !terms.any(conditions.iter().copied()));
            is_poison = terms.any(lanes(value).iter().map(|lane| lane.poison));
        }
        let path = visit.through(u32::MAX).0.assuming(!is_poison, terms.truth(true));
        let successors = &self.flow.cfg.successors[visit.block];
        // Other terminators are not modelled, so they may go to any successor.
        let choice = terms.variable(32, "the way that a terminator takes".to_owned());
        for (index, &to) in successors.iter().enumerate() {
            let is_chosen = match successors.len() {
                1 => terms.truth(true),
                _ => choice.equals(choice.like(index as u32)),
            };
            let condition = conditions.get(index).copied().unwrap_or(is_chosen);
            let edge = Edge { from: visit.block, path: path.map(|holds| holds & condition) };
            self.edges.entry(to).or_default().push(edge);
        }
    }
}

fn holds<'t>(promise: &Promise, encoded: &Encoded<'t>) -> Term<'t> {
    let lanes = &encoded.values[&promise.subject];
    let (bits, terms) = (lanes[0].bits, lanes[0].bits.terms);
    let claim = match promise.kind {
        Promised::Defined => terms.truth(true),
        Promised::True => bits.field(0, 1),
        Promised::Dereferenceable => !bits.is_negative(),
        Promised::Given(given) => {
            bits.has(given.known) & bits.is_within(given.first.into(), given.span.into())
        }
    };
    claim & !terms.any(lanes.iter().map(|lane| lane.poison))
}
