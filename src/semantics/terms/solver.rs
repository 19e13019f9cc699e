//! Putting questions to the user's solver, many at a time.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hashbrown::HashMap;

use super::smt::{self, Answer, Model};
use super::term::Term;
use crate::Result;

/// Starting a solver takes longer than most questions, so it is given this many in turn.
const BATCH: usize = 64;

/// A way to run an SMT solver, since the library starts no program itself.
#[derive(Clone)]
pub struct Solver {
    run: Arc<Run>,
    has_refused_scopes: Arc<AtomicBool>,
    pub(crate) keep: Option<Arc<Keep>>,
}

type Run = dyn Fn(&str) -> Result<String> + Send + Sync;
/// Saves a query. It gets a name that is unique among the queries about one input text, and the script.
type Keep = dyn Fn(&str, &str) -> Result<()> + Send + Sync;

impl Solver {
    /// `run` gets a script of SMT-LIB 2, and gives what the solver prints. If the solver is stopped for
    /// taking too long, that is what it has printed so far.
    pub fn new(run: impl Fn(&str) -> Result<String> + Send + Sync + 'static) -> Self {
        Self { run: Arc::new(run), has_refused_scopes: Arc::default(), keep: None }
    }

    /// For each goal, whether it can be true.
    pub(crate) fn decide(&self, goals: &[Term]) -> Result<Vec<Answer>> {
        self.decide_with_patience(goals, &mut { usize::MAX })
    }

    /// As [`Self::decide`]. Each goal that stays unknown costs one of `patience`, and with none left no more are asked.
    pub(crate) fn decide_with_patience(&self, goals: &[Term], patience: &mut usize) -> Result<Vec<Answer>> {
        let (mut answers, mut open) = (HashMap::new(), Vec::new());
        for &goal in goals {
            let unasked = if goal.as_constant() == Some(0) { Answer::Unsat } else { Answer::Unknown };
            if answers.insert(goal.index, unasked).is_none() && unasked == Answer::Unknown {
                open.push(goal);
            }
        }
        let mut rest = &open[..];
        while !rest.is_empty() && *patience > 0 {
            let batch = &rest[..rest.len().min(BATCH)];
            let mut found = if batch.len() > 1 { self.ask_in_turn(batch)? } else { Vec::new() };
            found.truncate(batch.len());
            // The question at which the solver was stopped gets the whole time to itself.
            if let Some(&hard) = batch.get(found.len()) {
                found.push(smt::answer(&(self.run)(&smt::script(hard))?)?);
            }
            rest = &rest[found.len()..];
            *patience = patience.saturating_sub(found.iter().filter(|&&it| it == Answer::Unknown).count());
            answers.extend(batch.iter().map(|goal| goal.index).zip(found));
        }
        Ok(goals.iter().map(|goal| answers[&goal.index]).collect())
    }

    /// The answers to `goals`, as far as the solver gets in its time.
    fn ask_in_turn(&self, goals: &[Term]) -> Result<Vec<Answer>> {
        if !self.has_refused_scopes.load(Ordering::Relaxed)
            && let Ok(answers) = smt::answers(&(self.run)(&smt::script_with_scopes(goals))?)
        {
            return Ok(answers);
        }
        self.has_refused_scopes.store(true, Ordering::Relaxed);
        smt::answers(&(self.run)(&smt::script_with_resets(goals))?)
    }

    /// Values that make `goal` true, or else the solver's answer, which is `Unsat` or `Unknown`.
    pub(crate) fn satisfy(&self, goal: Term) -> Result<Result<Model, Answer>> {
        if goal.as_constant() == Some(0) {
            return Ok(Err(Answer::Unsat));
        }
        let printed = (self.run)(&smt::script_for_model(goal))?;
        match smt::answer(&printed)? {
            Answer::Sat => smt::model(&printed, goal).map(Ok),
            other => Ok(Err(other)),
        }
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Solver")
    }
}
