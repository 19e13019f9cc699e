//! The questions about one function, from the cheapest on.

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

/// A counterexample may take fewer back edges than this, within so many nodes.
const MOST_PASSES: usize = 8;
const MOST_UNROLLED_NODES: usize = 100_000;

#[derive(Clone)]
enum Finding {
    Right,
    Wrong(Counterexample),
    /// What has been asked so far shows neither.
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
    /// The accesses of its own block are valid.
    neighbours: Term<'t>,
}

impl<'t> Failure<'t> {
    /// With all assumed but the accesses of other blocks, and what is off the dominators.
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

impl<'t> Prover<'_, 't, '_> {
    fn open(&self) -> Vec<usize> {
        (0..self.subjects.len()).filter(|&index| matches!(self.findings[index].0, Finding::Open)).collect()
    }

    /// The runs in which an access goes wrong at a visit, and the path on to where a run may stop after it.
    fn failure(&self, index: usize, visit: &Visit<'t>, runs: &Runs<'_, 't, '_>) -> Failure<'t> {
        let Subject { block, selected, .. } = &self.subjects[index];
        let dag = &self.compiled.blocks[*block].block.dag;
        let (path, neighbours) = visit.through(dag[selected.node].source.order);
        Failure {
            fails: failure(dag, selected, visit, &self.compiled.target, &runs.inputs),
            path,
            neighbours,
        }
    }

    /// `query` makes one of a subject's failure. If that can never be true, the subject is right.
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
            let runs = Runs::isolated(
                self.unit,
                self.compiled,
                &self.trials.flows()[0],
                self.terms,
                self.subjects[alike[0]].block,
            );
            failures.extend(alike.iter().map(|&index| (index, self.failure(index, &runs.visits[0], &runs))));
        }
        let goals: Vec<_> = (0..self.subjects.len()).map(|index| failures[&index].fails).collect();
        let (goals, lemmas) = sweep(&goals, self.solver)?;
        failures.iter_mut().for_each(|(&index, failure)| failure.fails = goals[index]);
        if !lemmas.is_empty() {
            self.keep(
                "lemmas",
                "unsat if the terms that other queries have merged are equal",
                self.terms.any(lemmas),
            )?;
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
        let mut runs = Runs::inductive(self.unit, self.compiled, flow, self.terms, |runs, header| {
            invariants.propose(runs, header)
        });
        let failures = open
            .into_iter()
            .map(|index| (index, self.failure(index, &runs.visits[self.subjects[index].block], &runs)));
        let failures: HashMap<_, _> = failures.collect();
        self.ask_each(&failures, Failure::nearby)?;

        let open: Vec<_> = self.open().iter().map(|index| failures[index].fails).collect();
        let (switches, proof) = invariants.prove(&mut runs, &open, self.solver)?;
        if switches.as_constant().is_none() {
            self.keep(
                "invariants",
                "unsat if every edge into a loop keeps the invariants that other queries assume",
                proof,
            )?;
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
        let runs = Runs::unrolled(self.unit, self.compiled, &self.trials.flows()[0], self.terms, passes);
        let (replayer, mut latest) = (Replayer::new(&runs), None::<Model>);
        for index in open {
            let subject = &self.subjects[index];
            let visits = runs.visits.iter().enumerate().filter(|(_, visit)| visit.block == subject.block);
            // `exec` runs a block to its end, so all of it must be defined.
            let fails = |visit| self.failure(index, visit, &runs).fails & visit.through(u32::MAX).0.is_valid;
            let failures: Vec<_> = visits.map(|(number, visit)| (number, fails(visit))).collect();
            let query = self.terms.any(failures.iter().map(|&(_, fails)| fails));
            // One run often shows up several accesses.
            let found = latest
                .take()
                .filter(|model| model.holds(query))
                .map_or_else(|| self.solver.satisfy(query), |it| Ok(Ok(it)))?;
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

    fn report(mut self) -> Result<Vec<Judged>> {
        let accesses = self.unit.all_accesses(self.compiled, self.unit.options);
        let each = self.subjects.iter().zip(std::mem::take(&mut self.findings)).map(
            |(subject, (finding, query))| {
                let (access, offset) = (accesses[subject.number].clone(), subject.selected.addressing.imm);
                let open = [Verdict::Unknown, Verdict::Undecided];
                let (verdicts, why, counterexample) = match finding {
                    Finding::Right => ([Verdict::Proved, Verdict::Safe], None, None),
                    Finding::Wrong(run) => ([Verdict::Refuted, Verdict::Unsafe], None, Some(run)),
                    Finding::Open => {
                        (open, Some("no proof was found, and no run in which it goes wrong".to_owned()), None)
                    }
                    Finding::TimedOut => {
                        (open, Some("the solver ran out of time, or gave up".to_owned()), None)
                    }
                };
                let verdict = verdicts[usize::from(subject.is_missed)];
                let meaning = format!("{access}: unsat if no run makes offset:{offset} wrong");
                self.keep(&format!("{}.{verdict}", subject.number), &meaning, query)?;
                Ok(Judged { access, offset, verdict, why, counterexample })
            },
        );
        each.collect()
    }
}
