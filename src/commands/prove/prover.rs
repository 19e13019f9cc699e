//! The solver's queries about one function's folds, asked from the cheapest to the most costly.

use hashbrown::HashMap;

use super::Subject;
use super::claim::failure;
use super::invariants::Invariants;
use super::replay::Replayer;
use super::run::{Path, Runs, Visit};
use crate::codegen::pipeline::{Compiled, Trials};
use crate::driver::Unit;
use crate::report::proof::{Judged, Verdict};
use crate::report::text::{Name, Plain};
use crate::report::verification::Counterexample;
use crate::semantics::terms::smt::{self, Answer, Model};
use crate::semantics::terms::solver::Solver;
use crate::semantics::terms::sweep::sweep;
use crate::semantics::terms::term::{Term, Terms};
use crate::{Experiments, Result};

/// The search for a counterexample unrolls loops at most this many times, and to at most this many nodes.
const MOST_PASSES: usize = 8;
const MOST_UNROLLED_NODES: usize = 100_000;

#[derive(Clone)]
enum Finding {
    Right,
    Wrong(Counterexample),
    /// No query so far has proved the fold or refuted it.
    Open,
    TimedOut,
}

struct Prover<'p, 't, 'a> {
    unit: &'p Unit<'a>,
    compiled: &'p Compiled<'a>,
    trials: &'p Trials<'p, 'a>,
    subjects: &'p [Subject],
    solver: &'p Solver,
    terms: &'t Terms,
    /// For each subject, what is known so far and the query that showed it.
    findings: Vec<(Finding, Term<'t>)>,
}

struct Failure<'t> {
    fails: Term<'t>,
    path: Path<'t>,
    /// The condition that the accesses of the fold's own block are valid.
    neighbours: Term<'t>,
}

impl<'t> Failure<'t> {
    /// The failure, assuming that the dominating blocks keep their promises and that this block's accesses are valid.
    fn nearby(&self) -> Term<'t> {
        self.fails & self.path.is_defined & self.neighbours
    }
}

pub(super) fn judge(
    unit: &Unit,
    compiled: &Compiled,
    subjects: &[Subject],
    solver: &Solver,
) -> Result<Vec<Judged>> {
    let (terms, trials) = (&Terms::default(), &Trials::new(compiled, unit.options));
    let findings = vec![(Finding::Open, terms.truth(true)); subjects.len()];
    let mut prover = Prover { unit, compiled, trials, subjects, solver, terms, findings };
    prover.prove_within_blocks()?;
    // A fold is most likely right, and a miss that its block does not justify is most likely wrong.
    prover.look_for_runs(1, |subject| subject.is_missed)?;
    prover.prove_across_blocks()?;
    prover.look_for_runs(1, |subject| !subject.is_missed)?;
    let (flow, nodes) =
        (&trials.flows()[0], compiled.built.iter().map(|block| block.dag.ids().len()).sum::<usize>());
    let has_loop = flow.cfg.successors.pairs().any(|(from, to)| to <= from);
    if let passes @ 2.. = (MOST_UNROLLED_NODES / nodes).min(if has_loop { MOST_PASSES } else { 1 }) {
        prover.look_for_runs(passes, |_| true)?;
    }
    prover.report()
}

impl<'p, 't, 'a> Prover<'p, 't, 'a> {
    fn runs(&self) -> Runs<'p, 't, 'a> {
        Runs::new(self.unit, self.compiled, &self.trials.flows()[0], self.terms)
    }

    fn open(&self) -> Vec<usize> {
        (0..self.subjects.len()).filter(|&index| matches!(self.findings[index].0, Finding::Open)).collect()
    }

    /// The condition that subject `index` goes wrong in `visit`, with the path up to the first point after the access
    /// at which a run may stop.
    fn failure(&self, index: usize, visit: &Visit<'t>, runs: &Runs<'_, 't, '_>) -> Failure<'t> {
        let Subject { block, selected, .. } = &self.subjects[index];
        let dag = &self.compiled.blocks[*block].block.dag;
        let (path, neighbours) = visit.through(dag[selected.node].source.order);
        let fails = failure(dag, selected, visit, &self.compiled.target, &runs.inputs);
        Failure { fails, path, neighbours }
    }

    /// Asks the solver about each open subject, with the query that `query` makes of its failure. Unsat proves the
    /// fold.
    fn ask_each(
        &mut self,
        failures: &HashMap<usize, Failure<'t>>,
        query: impl Fn(&Failure<'t>) -> Term<'t>,
    ) -> Result<()> {
        let open = self.open();
        let queries: Vec<_> = open.iter().map(|index| query(&failures[index])).collect();
        let answers = self.solver.decide(&queries)?;
        for ((index, query), answer) in open.into_iter().zip(queries).zip(answers) {
            let finding = match answer {
                Answer::Unsat => Finding::Right,
                Answer::Sat => Finding::Open,
                Answer::Unknown => Finding::TimedOut,
            };
            self.findings[index] = (finding, query);
        }
        Ok(())
    }

    fn prove_within_blocks(&mut self) -> Result<()> {
        let mut failures = HashMap::new();
        for alike in self.open().chunk_by(|&a, &b| self.subjects[a].block == self.subjects[b].block) {
            let runs = self.runs().isolated(self.subjects[alike[0]].block);
            failures.extend(alike.iter().map(|&index| (index, self.failure(index, &runs.visits[0], &runs))));
        }
        let goals: Vec<_> = (0..self.subjects.len()).map(|index| failures[&index].fails).collect();
        let (goals, lemmas) = sweep(&goals, self.solver)?;
        failures.iter_mut().for_each(|(&index, failure)| failure.fails = goals[index]);
        if !lemmas.is_empty() {
            let meaning = "unsat if the terms that other queries have merged are equal";
            self.keep("lemmas", meaning, self.terms.any(lemmas))?;
        }
        self.ask_each(&failures, |it| it.fails)?;
        self.ask_each(&failures, Failure::nearby)
    }

    fn prove_across_blocks(&mut self) -> Result<()> {
        let (open, trials) = (self.open(), self.trials);
        if open.is_empty() {
            return Ok(());
        }
        let flow = &trials.flows()[0];
        let mut invariants =
            Invariants::new(&trials.knowledge(Experiments::all()).0.registers, trials.loops(), flow);
        let mut runs = self.runs().inductive(|runs, header| invariants.propose(runs, header));
        let failures = open
            .into_iter()
            .map(|index| (index, self.failure(index, &runs.visits[self.subjects[index].block], &runs)));
        let failures: HashMap<_, _> = failures.collect();
        self.ask_each(&failures, Failure::nearby)?;

        let open: Vec<_> = self.open().iter().map(|index| failures[index].fails).collect();
        let (switches, proof) = invariants.prove(&mut runs, &open, self.solver)?;
        if switches.as_constant().is_none() {
            let meaning = "unsat if every edge into a loop keeps the invariants that other queries assume";
            self.keep("invariants", meaning, proof)?;
            self.ask_each(&failures, |it| it.nearby() & switches)?;
        }
        self.ask_each(&failures, |it| it.fails & it.path.is_valid & switches)
    }

    fn look_for_runs(&mut self, passes: usize, is_wanted: fn(&Subject) -> bool) -> Result<()> {
        let open: Vec<_> =
            self.open().into_iter().filter(|&index| is_wanted(&self.subjects[index])).collect();
        if open.is_empty() {
            return Ok(());
        }
        let runs = self.runs().unrolled(passes);
        let (replayer, mut latest) = (Replayer::new(&runs), None::<Model>);
        for index in open {
            let subject = &self.subjects[index];
            let visits = runs.visits.iter().enumerate().filter(|(_, visit)| visit.block == subject.block);
            // `exec` runs a block to its end, so all of it must be defined.
            let fails = |visit| self.failure(index, visit, &runs).fails & visit.through(u32::MAX).0.is_valid;
            let failures: Vec<_> = visits.map(|(number, visit)| (number, fails(visit))).collect();
            let query = self.terms.any(failures.iter().map(|&(_, fails)| fails));
            // One run often refutes several folds, so the last model is tried before the solver is asked.
            let found = match latest.take() {
                Some(model) if model.holds(query) => Ok(model),
                _ => self.solver.satisfy(query)?,
            };
            match found {
                Ok(model) => {
                    let end = failures.iter().find(|&&(_, fails)| model.holds(fails));
                    if let Some(run) =
                        end.and_then(|&(end, _)| replayer.confirm(&model, end, &subject.selected))
                    {
                        self.findings[index] = (Finding::Wrong(run), query);
                    }
                    latest = Some(model);
                }
                Err(Answer::Unknown) if passes > 1 => self.findings[index].0 = Finding::TimedOut,
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn keep(&self, label: &str, meaning: &str, query: Term) -> Result<()> {
        let Some(keep) = &self.solver.keep else { return Ok(()) };
        let (function, setting) = (self.unit.function.name, &self.unit.setting);
        let run = setting.run.map_or(String::new(), |line| format!("run{line}."));
        let heading = format!("; {} on {}\n; {}\n", Name(function), Plain(&setting.cpu), Plain(meaning));
        keep(&format!("{function}.{run}{label}"), &(heading + &smt::script(query)))
    }

    fn report(self) -> Result<Vec<Judged>> {
        let accesses = self.unit.all_accesses(self.compiled, self.unit.options);
        let mut judged = Vec::new();
        for (subject, (finding, query)) in self.subjects.iter().zip(&self.findings) {
            let (access, offset) = (accesses[subject.number].clone(), subject.selected.addressing.imm);
            let open = [Verdict::Unknown, Verdict::Undecided];
            let (verdicts, why, counterexample) = match finding {
                Finding::Right => ([Verdict::Proved, Verdict::Safe], None, None),
                Finding::Wrong(run) => ([Verdict::Refuted, Verdict::Unsafe], None, Some(run.clone())),
                Finding::Open => (open, Some("no proof was found, and no run in which it goes wrong"), None),
                Finding::TimedOut => (open, Some("the solver ran out of time, or gave up"), None),
            };
            let verdict = verdicts[usize::from(subject.is_missed)];
            let meaning = format!("{access}: unsat if no run makes offset:{offset} wrong");
            self.keep(&format!("{}.{verdict}", subject.number), &meaning, *query)?;
            judged.push(Judged { access, offset, verdict, why: why.map(str::to_owned), counterexample });
        }
        Ok(judged)
    }
}
