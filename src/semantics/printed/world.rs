//! What the stages of a block share.

use std::cell::{OnceCell, RefCell};

use hashbrown::HashSet;

use super::encode::Encoded;
use super::places::Groups;
use super::sample::RandomSamples;
use super::unknowns::Unknowns;
use crate::semantics::terms::term::{Term, Terms};
use crate::targets::Architecture;

/// A block whose stages need more terms is not checked.
const MOST_TERMS: usize = 1 << 20;

pub(crate) struct World<'t> {
    pub unknowns: Unknowns<'t>,
    pub samples: RandomSamples,
    pub groups: Groups<'t>,
    pub architecture: Architecture,
    pub is_big_endian: bool,
    /// The indices of the first stage's stack objects, as they are printed.
    frames: OnceCell<HashSet<String>>,
    /// The conditions that the stages so far let a check assume.
    given: RefCell<HashSet<u32>>,
}

impl<'t> World<'t> {
    pub fn new(terms: &'t Terms, architecture: Architecture, is_big_endian: bool) -> Self {
        let (table, samples, groups, frames, given) = Default::default();
        Self {
            unknowns: Unknowns { terms, table },
            samples,
            groups,
            architecture,
            is_big_endian,
            frames,
            given,
        }
    }

    /// Takes note of the next stage's assertions and accesses, and of its stack objects if it is the first.
    pub fn add_stage(&self, stage: &Encoded<'t, '_>) {
        let frames = stage.graph.nodes.iter().filter(|node| node.operation.ends_with("FrameIndex"));
        self.frames.get_or_init(|| frames.map(|node| node.detail.to_owned()).collect());
        let given = Vec::from_iter(stage.given.iter().copied().chain(stage.memory.are_defined()));
        self.given.borrow_mut().extend(given.iter().map(|it| it.index));
    }

    pub fn has_no_stage(&self) -> bool {
        self.frames.get().is_none()
    }

    pub fn given(&self) -> Term<'t> {
        let mut given = Vec::from_iter(self.given.borrow().iter().copied());
        given.sort_unstable();
        self.unknowns.terms.all(given.into_iter().map(|index| self.unknowns.term(index)))
    }

    pub fn is_given(&self, condition: Term<'t>) -> bool {
        condition.as_constant() == Some(1) || self.given.borrow().contains(&condition.index)
    }

    /// Whether the stack object with this index is the back end's own.
    pub fn is_temporary(&self, index: &str) -> bool {
        self.frames.get().is_some_and(|frames| !frames.contains(index))
    }

    pub fn is_full(&self) -> bool {
        self.unknowns.terms.0.borrow().definitions.len() > MOST_TERMS
    }
}
