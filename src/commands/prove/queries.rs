//! Keeping the solver's work in proportion to the function.
//!
//! What may be assumed at an access grows with the function, so a query has only the premises that bear on its goal.
//! Leaving one out is sound, since it can only let more runs through.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use crate::Result;
use crate::semantics::terms::smt::Answer;
use crate::semantics::terms::solver::Solver;
use crate::semantics::terms::term::{Term, Terms};

/// The queries about a function may have this many terms in all, and this many more for each access.
const MOST_TERMS: usize = 2_000_000;
const TERMS_PER_ACCESS: usize = 5_000;
/// A first query takes this many of the latest premises, and this many of the earliest.
const LATEST_PREMISES: usize = 16;
const EARLIEST_PREMISES: usize = 8;

/// Which of the premises that share variables with a goal, directly or through others, a query has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Premises {
    Few,
    All,
}

/// The parts of one conjunction.
#[derive(Default)]
struct Context {
    /// In the order in which they were made.
    by_variable: HashMap<u32, Vec<u32>>,
    is_false: bool,
}

pub(super) struct Queries<'q, 't> {
    pub solver: &'q Solver,
    terms: &'t Terms,
    terms_left: Cell<usize>,
    variables: RefCell<HashMap<u32, Rc<[u32]>>>,
    /// Accesses that follow each other mostly have the same context.
    latest: RefCell<Option<(u32, Rc<Context>)>>,
}

impl<'q, 't> Queries<'q, 't> {
    pub fn new(solver: &'q Solver, terms: &'t Terms, accesses: usize) -> Self {
        let (terms_left, (variables, latest)) =
            (Cell::new(MOST_TERMS + TERMS_PER_ACCESS * accesses), Default::default());
        Self { solver, terms, terms_left, variables, latest }
    }

    /// Counts a term against the limit, and gives the terms that it is made of. It gives none past the limit.
    fn charge(&self, term: u32) -> Option<Vec<u32>> {
        let parts = (self.terms_left.get() > 0).then(|| self.terms.cone([term], |_| false))?;
        self.terms_left.set(self.terms_left.get().saturating_sub(parts.len()));
        Some(parts)
    }

    fn variables(&self, term: u32) -> Rc<[u32]> {
        let find =
            || self.charge(term).into_iter().flatten().filter(|&it| self.term(it).is_variable()).collect();
        Rc::clone(self.variables.borrow_mut().entry(term).or_insert_with(find))
    }

    fn term(&self, index: u32) -> Term<'t> {
        Term { terms: self.terms, index }
    }

    fn context(&self, conjunction: Term<'t>) -> Rc<Context> {
        if let Some((_, context)) = self.latest.borrow().as_ref().filter(|it| it.0 == conjunction.index) {
            return Rc::clone(context);
        }
        let mut context = Context { is_false: conjunction.as_constant() == Some(0), ..Context::default() };
        for premise in conjunction.conjuncts() {
            self.variables(premise)
                .iter()
                .for_each(|&it| context.by_variable.entry(it).or_default().push(premise));
        }
        Rc::clone(&self.latest.borrow_mut().insert((conjunction.index, Rc::new(context))).1)
    }

    /// The part of a `conjunction` that bears on `goal`.
    pub fn bearing_on(&self, goal: Term<'t>, conjunction: Term<'t>, wanted: Premises) -> Term<'t> {
        let context = self.context(conjunction);
        let (mut variables, mut next) = (self.variables(goal.index).to_vec(), 0);
        let (mut seen, mut taken) = (HashSet::<u32>::from_iter(variables.iter().copied()), HashSet::new());
        let mut room =
            if wanted == Premises::Few { 2 * (LATEST_PREMISES + EARLIEST_PREMISES) } else { usize::MAX };
        while let Some(variable) = variables.get(next) {
            let all = context.by_variable.get(variable).map_or(&[][..], |it| it);
            let (earliest, rest) = all.split_at(all.len().min(EARLIEST_PREMISES));
            let latest =
                rest.iter().rev().take(if wanted == Premises::Few { LATEST_PREMISES } else { usize::MAX });
            for &premise in latest.chain(earliest) {
                // A premise that is one variable switches an invariant on, and costs nothing.
                let is_free = self.term(premise).is_variable();
                if (room > 0 || is_free) && taken.insert(premise) {
                    room -= usize::from(!is_free);
                    variables.extend(self.variables(premise).iter().filter(|&&it| seen.insert(it)));
                }
            }
            next += 1;
        }
        let mut taken = Vec::from_iter(taken);
        taken.sort_unstable();
        self.terms.all(taken.into_iter().map(|it| self.term(it))) & self.terms.truth(!context.is_false)
    }

    /// Whether the function's queries have room for one more.
    pub fn admits(&self, query: Term<'t>) -> bool {
        query.as_constant().is_some() || self.charge(query.index).is_some()
    }

    /// For each query, whether it can be true. There is no answer past the limit.
    pub fn decide(&self, queries: &[Term<'t>]) -> Result<Vec<Option<Answer>>> {
        // A query that holds when every variable is zero needs no solver.
        let is_asked: Vec<_> = queries.iter().map(|&it| it.at_zero() == 0 && self.admits(it)).collect();
        let asked: Vec<_> = queries.iter().zip(&is_asked).filter(|it| *it.1).map(|it| *it.0).collect();
        let mut answers = self.solver.decide(&asked)?.into_iter();
        let answer = |(query, is_asked): (&Term, bool)| {
            if is_asked { answers.next() } else { (query.at_zero() == 1).then_some(Answer::Sat) }
        };
        Ok(queries.iter().zip(is_asked).map(answer).collect())
    }
}
