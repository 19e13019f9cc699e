//! What the experiments know about registers: a fixed point over every block and loop.
//!
//! A register starts with no value at all, and only ever loses facts, so the iteration ends. What
//! is left holds on entry and is kept by every block, so it holds always, unless the register is poison.

use hashbrown::{HashMap, HashSet};

use super::bounds::Bounds;
use super::conditions::Conditions;
use super::cone::Cone;
use super::flow::Stale;
use super::loops::Induction;
use super::{Flow, Loop, Supposed};
use crate::codegen::pipeline::{Compiled, Options};
use crate::dag::Reg;
use crate::known_bits::{Analysis, Known64};
use crate::lowering::{Content, Facts, Phi, Register, Role, registers_written};
use crate::support::experiment::{Experiment, Experiments};

pub(super) struct FixedPoint<'p, 'a> {
    pub compiled: &'p Compiled<'a>,
    pub flow: &'p Flow<'p, 'a>,
    pub options: &'p Options,
    /// The registers whose facts are wanted.
    pub cone: &'p Cone,
    pub with: Experiments,
    pub supposed: Option<Supposed>,
    pub conditions: &'p Conditions,
    pub loops: &'p [Loop],
    /// The registers that must get no facts, since they may be poison and are read frozen.
    pub withheld: &'p HashSet<Reg>,
}

impl FixedPoint<'_, '_> {
    pub fn solve(&self, mut analysis: Analysis) -> Vec<(Reg, Facts)> {
        let registers = &self.compiled.frame.registers;
        let mut table: Vec<_> = (0..).map(Reg).zip(registers).map(|(reg, it)| self.stated(reg, it)).collect();
        let supposed = self.supposed.iter().flat_map(|it| it.inputs(self.compiled, self.options));
        for (reg, facts) in supposed.filter(|(reg, _)| !self.withheld.contains(reg)) {
            let stated = table[reg.0 as usize].map_or(facts.known, |it| it.known.union_with(facts.known));
            table[reg.0 as usize] = Some(Facts { known: stated, ..facts });
        }
        for (reg, facts) in (0..).map(Reg).zip(&table) {
            facts.iter().for_each(|facts| analysis.assume(reg, facts.known, facts.sign_bits));
        }
        let counted = self.loops.iter().filter_map(|it| Some((&it.inductions, it.trips?)));
        let inductions: HashMap<_, _> =
            counted.flat_map(|(all, trips)| all.iter().map(move |&it| (it.reg, (it, trips)))).collect();

        let mut stale = Stale::new(self.flow, self.cone.blocks.iter().copied());
        while let Some((place, gives_up)) = stale.pop() {
            let block = self.flow.blocks[place];
            let mut weaken = |table: &mut [Option<Facts>], analysis: &mut Analysis, reg: Reg, new: Facts| {
                let new = if self.withheld.contains(&reg) { Facts::unknown(new.known.width) } else { new };
                let old = &mut table[reg.0 as usize];
                let new = old.map_or(new, |old| old.meet(new));
                if old.replace(new) != Some(new) {
                    let read = self.as_read(reg, new);
                    analysis.assume(reg, read.known, read.sign_bits);
                    stale.add(self.flow.readers(reg));
                }
            };
            let is_wanted = |reg: Reg| self.cone.has(reg) && registers[reg.0 as usize].ty.is_word();
            for phi in block.phis.iter().filter(|phi| is_wanted(phi.reg)) {
                let facts = self.of_phi(place, phi, inductions.get(&phi.reg).copied(), &table);
                let facts = if gives_up { Facts::unknown(facts.known.width) } else { facts };
                weaken(&mut table, &mut analysis, phi.reg, facts);
            }
            analysis.reset();
            // The policy alone decides what is known of the demote register.
            let exports = registers_written(&block.dag)
                .filter(|&(reg, _)| self.cone.has(reg) && registers[reg.0 as usize].role == Role::Export);
            let written = exports.map(|(reg, value)| match self.records(reg) {
                true => (reg, Facts::of(&mut analysis, &block.dag, value)),
                false => (reg, Facts::unknown(block.dag.ty(value).bits())),
            });
            for (reg, facts) in written.collect::<Vec<_>>() {
                weaken(&mut table, &mut analysis, reg, facts);
            }
        }
        (0..).map(Reg).zip(table).filter_map(|(reg, facts)| Some((reg, self.as_read(reg, facts?)))).collect()
    }

    /// The alignment that the IR states for an input.
    fn stated(&self, reg: Reg, register: &Register) -> Option<Facts> {
        let is_used =
            register.align > 1 && self.with.has(Experiment::Ranges) && !self.withheld.contains(&reg);
        (is_used && register.ty.is_word()).then(|| Facts {
            known: Known64::zeros((register.align - 1) & register.ty.mask(), register.ty.bits()),
            sign_bits: 1,
        })
    }

    /// Whether a copy to the register leaves its facts in the table.
    fn records(&self, reg: Reg) -> bool {
        let register = &self.compiled.frame.registers[reg.0 as usize];
        match register.content {
            _ if self.supposed.is_some_and(|it| it.makes_sret(reg, self.compiled)) => {
                self.with.has(Experiment::WrittenSret)
            }
            _ if register.live_out.is_some() => true,
            Content::Sret => self.with.has(Experiment::WrittenSret),
            _ => self.with.has(Experiment::PassThrough),
        }
    }

    /// The part of a register's facts that its readers get. LLVM restates only the leading bits.
    fn as_read(&self, reg: Reg, facts: Facts) -> Facts {
        let is_input = self.compiled.frame.registers[reg.0 as usize].align > 1;
        match is_input || self.with.has(Experiment::PassThrough) {
            true => facts,
            false => Facts { known: Known64::at_most(&facts.known.max(), facts.known.width), ..facts },
        }
    }

    fn of_phi(
        &self,
        block: usize,
        phi: &Phi,
        counted: Option<(Induction, u32)>,
        table: &[Option<Facts>],
    ) -> Facts {
        let registers = &self.compiled.frame.registers;
        let (register, has) = (&registers[phi.reg.0 as usize], |experiment| self.with.has(experiment));
        let (width, unknown) = (register.ty.bits(), Facts::unknown(register.ty.bits()));
        let so_far = |reg: Reg| match registers[reg.0 as usize].role {
            Role::Export | Role::Phi => table[reg.0 as usize],
            _ => Some(unknown),
        };
        let is_merged = (self.compiled.opt_level > 0 || has(Experiment::PassThrough))
            && (register.content == Content::Other || has(Experiment::PointerPhis))
            && (!self.flow.wiring.has_back_edge(block, phi) || has(Experiment::LoopPhis));
        let arriving = phi.incoming.iter().filter(|_| is_merged).filter_map(|&(from, incoming)| {
            Facts::of_incoming(incoming, width, |reg| {
                let (facts, from) = (so_far(reg)?, self.flow.wiring.place(from));
                let bounds = self.conditions.of_register(&self.flow.cfg, reg, from, true);
                Some(bounds.map_or(facts, |bounds| Bounds::of(facts).and(bounds).facts()))
            })
        });
        let merged = arriving.reduce(Facts::meet).unwrap_or(unknown);
        counted.map_or(merged, |(induction, trips)| {
            let start = Facts::of_incoming(induction.start, width, so_far).unwrap_or(unknown);
            Bounds::of(induction.facts(start, trips)).and(Bounds::of(merged)).facts()
        })
    }
}
