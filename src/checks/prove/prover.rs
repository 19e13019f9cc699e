//! The questions about one function, from the cheapest on.

use super::Subject;
use super::claim::{Claim, claim};
use super::invariants::Invariants;
use super::replay::Replayer;
use super::run::{Runs, Visit};
use super::smt;
use super::solver::{Answer, Solver};
use super::term::{Term, Terms};
use crate::checks::unit::Unit;
use crate::codegen::pipeline::{Compiled, Trials};
use crate::report::proof::{Judged, Verdict};
use crate::report::text::{Name, Plain};
use crate::report::verification::Counterexample;
use crate::{Experiments, Result};

/// A counterexample may take fewer back edges than this, within so many nodes.
const MOST_PASSES: usize = 8;
const MOST_UNROLLED_NODES: usize = 100_000;

enum Finding {
    Right,
    Wrong(Counterexample),
    Open(&'static str),
}

const TIMED_OUT: Finding = Finding::Open("the solver ran out of time, or gave up");
const UNCONFIRMED: Finding = Finding::Open("no proof was found, and no run in which it goes wrong");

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

pub(super) fn judge(
    unit: &Unit,
    compiled: &Compiled,
    subjects: &[Subject],
    solver: &Solver,
) -> Result<Vec<Judged>> {
    let (terms, trials) = (&Terms::default(), &Trials::new(compiled, unit.options));
    let findings = subjects.iter().map(|_| (UNCONFIRMED, terms.truth(true))).collect();
    let mut prover = Prover { unit, compiled, trials, subjects, solver, terms, findings };
    prover.look_for_proofs()?;
    let (flow, nodes) =
        (&trials.flows()[0], compiled.built.iter().map(|block| block.dag.ids().len()).sum::<usize>());
    let has_loop = flow.cfg.successors.iter().enumerate().any(|(from, to)| to.iter().any(|&to| to <= from));
    if let passes @ 2.. = (MOST_UNROLLED_NODES / nodes).min(if has_loop { MOST_PASSES } else { 1 }) {
        prover.look_for_runs(passes)?;
    }
    prover.report()
}

impl<'t> Prover<'_, 't, '_> {
    fn open(&self) -> Vec<usize> {
        (0..self.subjects.len()).filter(|&index| matches!(self.findings[index].0, Finding::Open(_))).collect()
    }

    fn claim(&self, index: usize, visit: &Visit<'t>, runs: &Runs<'_, 't, '_>) -> Claim<'t> {
        let Subject { block, selected, .. } = &self.subjects[index];
        claim(&self.compiled.blocks[*block].block.dag, selected, visit, &self.compiled.target, &runs.inputs)
    }

    /// Asks about each open subject. One whose query can never be true is right.
    fn try_to_prove(&mut self, query: impl Fn(usize) -> Term<'t>) -> Result<()> {
        let open = self.open();
        let queries: Vec<_> = open.iter().map(|&index| query(index)).collect();
        for ((index, query), answer) in open.into_iter().zip(&queries).zip(self.solver.decide(&queries)?) {
            let finding = match answer {
                Answer::Never => Finding::Right,
                Answer::When(_) => UNCONFIRMED,
                Answer::Unknown => TIMED_OUT,
            };
            self.findings[index] = (finding, *query);
        }
        Ok(())
    }

    fn look_for_proofs(&mut self) -> Result<()> {
        let Self { compiled, trials, subjects, .. } = *self;
        let mut invariants = Invariants::new(
            &trials.knowledge(Experiments::all()).0.registers,
            trials.loops(),
            &trials.flows()[0],
        );
        let mut runs =
            Runs::inductive(self.unit, self.compiled, &trials.flows()[0], self.terms, |runs, header| {
                invariants.propose(runs, header)
            });
        let claims: Vec<_> = (0..subjects.len())
            .map(|index| self.claim(index, &runs.visits[subjects[index].block], &runs))
            .collect();
        let fails = |index: usize| claims[index].is_wrong & claims[index].is_valid;
        self.try_to_prove(|index| fails(index))?;

        // What follows the access counts too, up to where a run may stop.
        let through = |runs: &Runs<'_, 't, '_>, index: usize| {
            let Subject { block, selected, .. } = subjects[index];
            runs.visits[block].through(compiled.blocks[block].block.dag[selected.node].source.order)
        };
        let nearby = |runs: &Runs<'_, 't, '_>, index: usize| {
            let (path, own_accesses) = through(runs, index);
            fails(index) & path.is_defined & own_accesses
        };
        self.try_to_prove(|index| nearby(&runs, index))?;
        self.look_for_runs(1)?;

        let open: Vec<_> = self.open().into_iter().map(fails).collect();
        let (switches, proof) = invariants.prove(&mut runs, &open, self.solver)?;
        if switches.as_constant().is_none() {
            self.keep(
                "invariants",
                "unsat if every edge into a loop keeps the invariants that other queries assume",
                proof,
            )?;
            self.try_to_prove(|index| nearby(&runs, index) & switches)?;
        }
        self.try_to_prove(|index| fails(index) & switches & through(&runs, index).0.is_valid)
    }

    fn look_for_runs(&mut self, passes: usize) -> Result<()> {
        let open = self.open();
        if open.is_empty() {
            return Ok(());
        }
        let runs = Runs::unrolled(self.unit, self.compiled, &self.trials.flows()[0], self.terms, passes);
        let failures = open.iter().map(|&index| {
            let visits =
                runs.visits.iter().enumerate().filter(|(_, visit)| visit.block == self.subjects[index].block);
            let fails = |visit| {
                let Claim { is_wrong, is_valid } = self.claim(index, visit, &runs);
                is_wrong & is_valid & visit.through(u32::MAX).0.is_valid
            };
            visits.map(|(number, visit)| (number, fails(visit))).collect::<Vec<_>>()
        });
        let failures: Vec<_> = failures.collect();
        let queries: Vec<_> =
            failures.iter().map(|each| self.terms.any(each.iter().map(|&(_, fails)| fails))).collect();
        let replayer = Replayer::new(&runs);
        for (place, answer) in self.solver.decide(&queries)?.into_iter().enumerate() {
            let index = open[place];
            match answer {
                Answer::When(model) => {
                    let end = failures[place].iter().find(|&&(_, fails)| model.holds(fails));
                    if let Some(run) = end
                        .and_then(|&(end, _)| replayer.confirm(&model, end, &self.subjects[index].selected))
                    {
                        self.findings[index] = (Finding::Wrong(run), queries[place]);
                    }
                }
                Answer::Unknown => self.findings[index].0 = TIMED_OUT,
                Answer::Never => {}
            }
        }
        Ok(())
    }

    fn keep(&self, label: &str, meaning: &str, query: Term) -> Result<()> {
        let Some(keep) = &self.solver.keep else { return Ok(()) };
        let (function, setting) = (self.unit.function.name, &self.unit.setting);
        let run = setting.run.map_or(String::new(), |line| format!("run{line}."));
        let heading = format!("; {} on {}\n; {}\n", Name(function), Plain(&setting.cpu), Plain(meaning));
        keep(&format!("{function}.{run}{label}"), &(heading + &smt::script(query, false)))
    }

    fn report(mut self) -> Result<Vec<Judged>> {
        let accesses = self.unit.all_accesses(self.compiled, self.unit.options);
        let each = self.subjects.iter().zip(std::mem::take(&mut self.findings)).map(
            |(subject, (finding, query))| {
                let (access, offset) = (accesses[subject.number], subject.selected.addressing.imm);
                let (verdicts, why, counterexample) = match finding {
                    Finding::Right => ([Verdict::Proved, Verdict::Safe], None, None),
                    Finding::Wrong(run) => ([Verdict::Refuted, Verdict::Unsafe], None, Some(run)),
                    Finding::Open(why) => {
                        ([Verdict::Unknown, Verdict::Undecided], Some(why.to_owned()), None)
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
