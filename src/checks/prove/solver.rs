//! Putting questions to the user's solver, many at a time.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::smt::{self, Model, Reply};
use super::term::Term;
use crate::{Error, Result};

/// Starting a solver takes longer than most questions, so this many are asked as one.
const BATCH: usize = 48;

/// A way to run an SMT solver, since the library starts no program itself.
#[derive(Clone)]
pub struct Solver {
    run: Arc<Run>,
    pub(crate) keep: Option<Arc<Keep>>,
}

type Run = dyn Fn(&str) -> Result<Option<String>> + Send + Sync;
/// Gets a name that no other query about the text has, and a script.
type Keep = dyn Fn(&str, &str) -> Result<()> + Send + Sync;

/// Whether a term can be true.
#[derive(Clone)]
pub(super) enum Answer {
    Never,
    When(Rc<Model>),
    Unknown,
}

impl Solver {
    /// `run` gets a script of SMT-LIB 2, and gives what the solver prints, or `None` if it ran out of time.
    pub fn new(run: impl Fn(&str) -> Result<Option<String>> + Send + Sync + 'static) -> Self {
        Self { run: Arc::new(run), keep: None }
    }

    pub(super) fn decide(&self, goals: &[Term]) -> Result<Vec<Answer>> {
        let (mut answers, mut open) = (FxHashMap::default(), Vec::new());
        for &goal in goals {
            if answers.insert(goal.index, Answer::Never).is_none() && goal.as_constant() != Some(0) {
                open.push(goal);
            }
        }
        let mut batches: Vec<_> = open.chunks(BATCH).map(<[_]>::to_vec).collect();
        while let Some(batch) = batches.pop() {
            let any = batch[0].terms.any(batch.iter().copied());
            let printed = (self.run)(&smt::script(any, true))?;
            match printed.map_or(Ok(Reply::Unknown), |text| smt::reply(&text, any)).map_err(Error::new)? {
                Reply::Unsat => {}
                Reply::Sat(model) if model.holds(any) => {
                    let (met, rest): (Vec<_>, Vec<_>) =
                        batch.into_iter().partition(|&goal| model.holds(goal));
                    let model = Rc::new(model);
                    answers.extend(met.iter().map(|goal| (goal.index, Answer::When(Rc::clone(&model)))));
                    batches.extend((!rest.is_empty()).then_some(rest));
                }
                Reply::Sat(_) => {
                    return Err(Error::new("the solver says sat, and its values do not satisfy the query"));
                }
                Reply::Unknown if batch.len() > 1 => batches.extend(batch.into_iter().map(|goal| vec![goal])),
                Reply::Unknown => _ = answers.insert(any.index, Answer::Unknown),
            }
        }
        Ok(goals.iter().map(|goal| answers[&goal.index].clone()).collect())
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Solver")
    }
}
