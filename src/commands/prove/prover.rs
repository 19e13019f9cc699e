//! The solver's queries about one function's folds, asked from the cheapest to the most costly.

use hashbrown::HashMap;

use super::Subject;
use super::claim::failure;
use super::invariants::Invariants;
use super::queries::{Premises, Queries};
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
/// Confirming a counterexample runs the whole function, so those of one function may take this many nodes in all.
const MOST_REPLAYED_NODES: usize = 2_000_000;

const TOO_LARGE: &str = "the function is past the limit of what is asked about one";
const CONDITIONS_PER_QUERY: usize = 16;

#[derive(Clone)]
enum Finding {
    Right,
    Wrong(Counterexample),
    /// No query so far has proved the fold or refuted it.
    Open,
    TimedOut,
    /// The function's queries or counterexamples have reached their limit.
    TooLarge,
    /// What its proof assumes contradicts itself.
    Vacuous,
}

struct Prover<'p, 't, 'a> {
    unit: &'p Unit<'a>,
    compiled: &'p Compiled<'a>,
    trials: &'p Trials<'p, 'a>,
    subjects: &'p [Subject],
    queries: Queries<'p, 't>,
    replays_left: usize,
    terms: &'t Terms,
    /// For each subject, what is known so far and the query that showed it.
    findings: Vec<(Finding, Term<'t>)>,
}

struct Failure<'t> {
    fails: Term<'t>,
    /// The condition that the access itself is defined.
    is_valid: Term<'t>,
    path: Path<'t>,
    /// The condition that the accesses of the fold's own block are valid.
    neighbours: Term<'t>,
}

impl<'t> Failure<'t> {
    /// The condition that the dominating blocks keep their promises and that this block's accesses are valid.
    fn nearby(&self) -> Term<'t> {
        self.path.is_defined & self.neighbours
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
    let nodes = compiled.built.iter().map(|block| block.dag.ids().len()).sum::<usize>();
    let (queries, replays_left) =
        (Queries::new(solver, terms, subjects.len()), 1 + MOST_REPLAYED_NODES / nodes);
    let mut prover = Prover { unit, compiled, trials, subjects, queries, replays_left, terms, findings };
    prover.prove_within_blocks()?;
    // A fold is most likely right, and a miss that its block does not justify is most likely wrong.
    prover.look_for_runs(1, |subject| subject.is_missed)?;
    prover.prove_across_blocks()?;
    prover.look_for_runs(1, |subject| !subject.is_missed)?;
    let has_loop = trials.flows()[0].cfg.successors.pairs().any(|(from, to)| to <= from);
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
        let [fails, is_valid] = failure(dag, selected, visit, &self.compiled.target, &runs.inputs);
        Failure { fails, is_valid, path, neighbours }
    }

    /// Asks the solver whether each open subject can fail, given what `context` says. If not, and some run meets those
    /// premises, the fold is proved.
    fn ask_each(
        &mut self,
        failures: &HashMap<usize, Failure<'t>>,
        premises: Premises,
        context: impl Fn(&Failure<'t>) -> Term<'t>,
    ) -> Result<()> {
        let open = self.open();
        let given = |it: &Failure<'t>| self.queries.bearing_on(it.fails, context(it), premises);
        let asked: Vec<_> = open.iter().map(|index| &failures[index]).map(|it| (it, given(it))).collect();
        let queries: Vec<_> = asked.iter().map(|&(it, given)| it.fails & given).collect();
        let answers = self.queries.decide(&queries)?;
        let proofs = asked.iter().zip(&answers).filter(|it| *it.1 == Some(Answer::Unsat));
        let mut has_runs =
            self.have_runs(&Vec::from_iter(proofs.map(|(&(it, given), _)| it.is_valid & given)))?.into_iter();
        for ((index, query), answer) in open.into_iter().zip(queries).zip(answers) {
            let finding = match answer {
                Some(Answer::Unsat) if has_runs.next() == Some(false) => Finding::Vacuous,
                Some(Answer::Unsat) => Finding::Right,
                Some(Answer::Sat) => Finding::Open,
                Some(Answer::Unknown) => Finding::TimedOut,
                None => Finding::TooLarge,
            };
            self.findings[index] = (finding, query);
        }
        Ok(())
    }

    /// Whether each condition may hold. Those of one block often hold together, so one query may serve them all.
    fn have_runs(&self, conditions: &[Term<'t>]) -> Result<Vec<bool>> {
        let mut found = Vec::new();
        let groups: Vec<_> = conditions.chunks(CONDITIONS_PER_QUERY).collect();
        let together: Vec<_> = groups.iter().map(|group| self.terms.all(group.iter().copied())).collect();
        for (group, answer) in groups.into_iter().zip(self.queries.decide(&together)?) {
            let answers = if answer == Some(Answer::Sat) {
                vec![answer; group.len()]
            } else {
                self.queries.decide(group)?
            };
            found.extend(answers.into_iter().map(|it| it != Some(Answer::Unsat)));
        }
        Ok(found)
    }

    fn prove_within_blocks(&mut self) -> Result<()> {
        let mut failures = HashMap::new();
        for alike in self.open().chunk_by(|&a, &b| self.subjects[a].block == self.subjects[b].block) {
            let runs = self.runs().isolated(self.subjects[alike[0]].block);
            failures.extend(alike.iter().map(|&index| (index, self.failure(index, &runs.visits[0], &runs))));
        }
        let goals: Vec<_> = (0..self.subjects.len()).map(|index| failures[&index].fails).collect();
        let (goals, lemmas) = sweep(&goals, self.queries.solver)?;
        failures.iter_mut().for_each(|(&index, failure)| failure.fails = goals[index]);
        if !lemmas.is_empty() {
            let meaning = "unsat if the terms that other queries have merged are equal";
            self.keep("lemmas", meaning, self.terms.any(lemmas))?;
        }
        let always = self.terms.truth(true);
        self.ask_each(&failures, Premises::Few, |_| always)?;
        self.ask_each(&failures, Premises::Few, Failure::nearby)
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
        self.ask_each(&failures, Premises::Few, Failure::nearby)?;

        let open: Vec<_> = self.open().iter().map(|index| failures[index].fails).collect();
        let (switches, proof) = invariants.prove(&mut runs, &open, &self.queries)?;
        if switches.as_constant().is_none() {
            let meaning = "unsat if every edge into a loop keeps the invariants that other queries assume";
            self.keep("invariants", meaning, proof)?;
            self.ask_each(&failures, Premises::Few, |it| it.nearby() & switches)?;
        }
        self.ask_each(&failures, Premises::All, |it| it.path.is_valid & switches)
    }

    fn look_for_runs(&mut self, passes: usize, is_wanted: fn(&Subject) -> bool) -> Result<()> {
        let open: Vec<_> =
            self.open().into_iter().filter(|&index| is_wanted(&self.subjects[index])).collect();
        if open.is_empty() {
            return Ok(());
        }
        let runs = self.runs().unrolled(passes);
        let (replayer, mut latest) = (Replayer::new(&runs, open.len()), None::<Model>);
        for index in open {
            // A subject that is left out here may still be proved, and else ends as too large.
            if self.replays_left == 0 {
                break;
            }
            self.replays_left = self.replays_left.saturating_sub(passes);
            let subject = &self.subjects[index];
            let visits = runs.visits.iter().enumerate().filter(|(_, visit)| visit.block == subject.block);
            // `exec` runs a block to its end, so all of it must be defined.
            let parts = |visit| [self.failure(index, visit, &runs).fails, visit.through(u32::MAX).0.is_valid];
            let parts: Vec<_> = visits.map(|(number, visit)| (number, parts(visit))).collect();
            let failures: Vec<_> =
                parts.iter().map(|&(number, [fails, is_valid])| (number, fails & is_valid)).collect();
            let query = self.terms.any(failures.iter().map(|&(_, fails)| fails));
            // One run often refutes several folds, so the last model is tried before the solver is asked.
            let found = match latest.take() {
                Some(model) if model.holds(query) => Ok(model),
                _ => self.satisfy(query, parts.first().map(|it| it.1).filter(|_| parts.len() == 1))?,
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

    /// Values that make `query` true. If it is a goal and a context, the variables that do not bear on that goal are
    /// first tried as zeros.
    fn satisfy(&self, query: Term<'t>, parts: Option<[Term<'t>; 2]>) -> Result<Result<Model, Answer>> {
        let smaller =
            parts.map(|[goal, context]| goal & self.queries.bearing_on(goal, context, Premises::All));
        for asked in smaller.into_iter().chain([query]).take_while(|&it| self.queries.admits(it)) {
            match self.queries.solver.satisfy(asked)? {
                Ok(model) if !model.holds(query) => {}
                found => return Ok(found),
            }
        }
        Ok(Err(Answer::Unknown))
    }

    fn keep(&self, label: &str, meaning: &str, query: Term) -> Result<()> {
        let Some(keep) = &self.queries.solver.keep else { return Ok(()) };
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
                Finding::Open if self.replays_left == 0 => (open, Some(TOO_LARGE), None),
                Finding::TooLarge => (open, Some(TOO_LARGE), None),
                Finding::Vacuous => {
                    (open, Some("no run that reaches it is defined and meets the assumptions"), None)
                }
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
