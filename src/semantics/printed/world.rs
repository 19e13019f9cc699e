//! What the stages of a block share.

use std::cell::OnceCell;

use super::sample::RandomSamples;
use super::unknowns::{Kind, Unknowns};
use crate::semantics::terms::term::{Term, Terms};
use crate::targets::Architecture;

/// A block whose stages need more terms is not checked.
const MOST_TERMS: usize = 1 << 20;

pub(crate) struct World<'t> {
    pub unknowns: Unknowns<'t>,
    pub samples: RandomSamples,
    pub architecture: Architecture,
    first: OnceCell<FirstStage<'t>>,
}

/// What is kept of a block's first stage, which alone is trusted to say what the IR says.
struct FirstStage<'t> {
    frames: Vec<Term<'t>>,
    given: Term<'t>,
    /// How many terms there were once this stage was encoded.
    terms: usize,
}

impl<'t> World<'t> {
    pub fn new(terms: &'t Terms, architecture: Architecture) -> Self {
        let unknowns = Unknowns { terms, table: Default::default() };
        Self { unknowns, samples: RandomSamples::default(), architecture, first: OnceCell::new() }
    }

    /// Takes note of a stage's stack objects and assertions, if it is the first.
    pub fn start_with(&self, frames: &[Term<'t>], given: &[Term<'t>]) {
        let given = || self.unknowns.terms.all(given.iter().copied());
        self.first.get_or_init(|| FirstStage { frames: frames.to_vec(), given: given(), terms: self.size() });
    }

    /// What the first stage asserts.
    pub fn given(&self) -> Option<Term<'t>> {
        self.first.get().map(|first| first.given)
    }

    /// Whether a stack object is the back end's own, which nothing reads after the block.
    pub fn is_temporary(&self, frame: Term<'t>) -> bool {
        self.first.get().is_some_and(|first| !first.frames.contains(&frame))
    }

    /// Whether an assertion about `term` may be assumed: it is in the first stage, or `term` depends on an input that
    /// the first stage does not have. Any other assertion is a claim of LLVM's, which has to be checked.
    pub fn trusts_assertion(&self, term: Term<'t>) -> bool {
        self.first.get().is_none_or(|first| {
            let newer = self.unknowns.cone([term.index], |index| (index as usize) < first.terms);
            newer.into_iter().any(|index| self.unknowns.kind(index).is_some_and(|kind| kind != Kind::Choice))
        })
    }

    pub fn is_full(&self) -> bool {
        self.size() > MOST_TERMS
    }

    fn size(&self) -> usize {
        self.unknowns.terms.0.borrow().definitions.len()
    }
}
