//! Selecting one function's accesses again, under other experiments.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::conditions::Conditions;
use super::cone::Cone;
use super::poison::{Noundef, Poison};
use super::registers::FixedPoint;
use super::{Flow, Knowledge, Loop, Supposed, neighbours};
use crate::codegen::pipeline::{Compiled, Costs, Options};
use crate::codegen::select::Selected;
use crate::lowering::{Facts, Note};
use crate::support::experiment::{Experiment, Experiments};

type Trial = (Experiments, Option<Supposed>);

/// Trials need every block, and its copy as built. Accesses are numbered through the blocks in order.
pub(crate) struct Trials<'t, 'a> {
    compiled: &'t Compiled<'a>,
    options: &'t Options,
    flows: OnceCell<[Flow<'t, 'a>; 2]>,
    loops: OnceCell<Vec<Loop>>,
    /// Without the experiment `conditions` and with it.
    conditions: [OnceCell<Conditions>; 2],
    /// Without `noundef` and with it.
    poison: [OnceCell<Poison>; 2],
    behind_addresses: OnceCell<Cone>,
    done: RefCell<HashMap<Trial, Rc<[Selected]>>>,
    costs: RefCell<HashMap<Experiments, Rc<Costs>>>,
}

impl<'t, 'a> Trials<'t, 'a> {
    pub fn new(compiled: &'t Compiled<'a>, options: &'t Options) -> Self {
        let (flows, loops, conditions, poison, behind_addresses, done, costs) = Default::default();
        Self { compiled, options, flows, loops, conditions, poison, behind_addresses, done, costs }
    }

    /// The experiments that are worth trying, since the modelled LLVM does not have them.
    pub fn lacking(&self) -> Experiments {
        self.options.llvm.lacking()
    }

    /// The graphs as built, and the final ones.
    pub fn flows(&self) -> &[Flow<'t, 'a>; 2] {
        let Compiled { built, blocks, .. } = self.compiled;
        self.flows.get_or_init(|| [Flow::new(built.iter()), Flow::new(blocks.iter().map(|it| &it.block))])
    }

    pub fn loops(&self) -> &[Loop] {
        self.loops
            .get_or_init(|| self.flows()[0].loops(&self.compiled.frame, &mut self.options.llvm_analysis()))
    }

    /// What the experiments know, and a note for each assumption that is of no use.
    pub fn knowledge(&self, with: Experiments) -> (Knowledge, Vec<Note>) {
        self.prepare((with, None), &Cone::all(self.compiled))
    }

    /// Most of a function computes data, on which no answer of the selector rests.
    fn behind_addresses(&self) -> &Cone {
        self.behind_addresses.get_or_init(|| match self.options.rules[..] {
            [] => Cone::behind_addresses(self.compiled, &self.flows()[1]),
            // A rule of the user's may read the operands of a load.
            _ => Cone::all(self.compiled),
        })
    }

    /// Finds what the selector needs for a trial. Only the registers of `cone` get facts.
    fn prepare(&self, (with, supposed): Trial, cone: &Cone) -> (Knowledge, Vec<Note>) {
        if with.has(Experiment::Neighbours) {
            self.compiled
                .neighbours
                .get_or_init(|| neighbours::distances(&self.flows()[1], self.behind_addresses()));
        }
        if supposed.is_none() && !self.options.adds_facts(with) {
            return Default::default();
        }
        let ([built, last], llvm) = (self.flows(), &mut self.options.llvm_analysis());
        let reads_conditions = with.has(Experiment::Conditions);
        let conditions = self.conditions[usize::from(reads_conditions)]
            .get_or_init(|| Conditions::new(built, last, reads_conditions.then_some(llvm)));
        let reads_noundef = with.has(Experiment::Noundef);
        let Poison { withheld, defined } = self.poison[usize::from(reads_noundef)].get_or_init(|| {
            let noundef = reads_noundef.then(|| Noundef::new(built, last));
            Poison::new(last, &self.compiled.frame, noundef.as_ref(), llvm)
        });
        let loops = if with.has(Experiment::LoopBounds) { self.loops() } else { &[] };
        let Self { compiled, options, .. } = *self;
        let solve = |conditions: &Conditions, given, is_of_one_lane| {
            let knowledge =
                Knowledge { registers: Vec::new(), given, defined: defined.clone(), is_of_one_lane };
            let fixed_point = FixedPoint {
                compiled,
                options,
                cone,
                supposed,
                flow: last,
                with,
                conditions,
                loops,
                withheld,
            };
            Knowledge { registers: fixed_point.solve(knowledge.told_to(options.analysis(with))), ..knowledge }
        };
        let mut given = conditions.given(last, cone);
        let crossings = if conditions.is_empty() { Vec::new() } else { cone.crossings(last) };
        if !crossings.is_empty() {
            // A value from another lane has only the facts that hold without any condition.
            let mut everywhere =
                solve(&Conditions::default(), Vec::new(), false).told_to(options.analysis(with));
            let own = HashSet::<_>::from_iter(given.iter().map(|it| it.0));
            let others = crossings.iter().filter(|it| !own.contains(&it.value));
            given.extend(
                others.map(|it| (it.value, Facts::of(&mut everywhere, last.dag(it.block), it.value))),
            );
        }
        (solve(conditions, given, !crossings.is_empty()), conditions.notes.clone())
    }

    /// Every access, as these experiments alone would have it selected.
    pub fn select(&self, with: Experiments) -> Rc<[Selected]> {
        self.run((with, None))
    }

    fn run(&self, trial @ (with, _): Trial) -> Rc<[Selected]> {
        let mut done = self.done.borrow_mut();
        let selected = done.entry(trial).or_insert_with(|| {
            let mut analysis =
                self.prepare(trial, self.behind_addresses()).0.told_to(self.options.analysis(with));
            let mut selected = Vec::new();
            let blocks = self.compiled.blocks.iter().enumerate();
            for (block, it) in blocks.filter(|(_, it)| !it.accesses.is_empty()) {
                let mut selector = self.compiled.selector(block, &mut analysis, self.options, with);
                for access in &it.accesses {
                    selected.push(self.compiled.rewritten(selector.select_one(access.node), &mut selector));
                }
            }
            selected.into()
        });
        Rc::clone(selected)
    }

    /// The adds that the addresses need under these experiments.
    pub fn costs(&self, with: Experiments) -> Rc<Costs> {
        let find = || match &*self.select(with) {
            [] => Rc::default(),
            selected => Rc::new(Costs::new(self.compiled, &self.flows()[1], selected)),
        };
        Rc::clone(self.costs.borrow_mut().entry(with).or_insert_with(find))
    }

    /// How many of `accesses` have an immediate under these experiments.
    pub fn folded(&self, with: Experiments, accesses: &[usize]) -> usize {
        self.folded_supposing(None, with, accesses)
    }

    /// How many would have an immediate if a parameter also had the `supposed` attribute.
    pub fn folded_supposing(
        &self,
        supposed: Option<Supposed>,
        with: Experiments,
        accesses: &[usize],
    ) -> usize {
        let selected = self.run((with, supposed));
        accesses.iter().filter(|&&index| selected[index].addressing.imm != 0).count()
    }

    /// The fewest of `choice` that, on top of `base`, fold as many of `accesses` as all of them do.
    pub fn smallest(&self, base: Experiments, choice: Experiments, accesses: &[usize]) -> Experiments {
        let most = self.folded(base | choice, accesses);
        let is_enough = |added: &Experiments| self.folded(base | *added, accesses) >= most;
        // The rules come last in the list, and are the cheapest to try.
        let singles = choice.iter().rev().map(Experiments::from);
        [Experiments::default()].into_iter().chain(singles.clone()).find(is_enough).unwrap_or_else(|| {
            let drop_spare =
                |kept: Experiments, one| Some(kept.without(one)).filter(is_enough).unwrap_or(kept);
            let needed = choice.iter().fold(choice, drop_spare);
            let pairs = singles.clone().flat_map(|a| singles.clone().map(move |b| a | b));
            pairs.filter(|_| needed.iter().count() > 2).find(is_enough).unwrap_or(needed)
        })
    }
}
