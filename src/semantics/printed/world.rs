//! What the stages of a block share.

use std::cell::{OnceCell, RefCell};

use hashbrown::HashSet;

use super::encode::Encoded;
use super::places::Groups;
use super::sample::RandomSamples;
use super::unknowns::Unknowns;
use crate::semantics::terms::term::{Term, Terms};
use crate::syntax::log::FixedObjects;
use crate::targets::Architecture;

/// A block whose stages need more terms is not checked.
const MOST_TERMS: usize = 1 << 20;

pub(crate) struct World<'t> {
    pub unknowns: Unknowns<'t>,
    pub samples: RandomSamples,
    pub groups: Groups<'t>,
    pub architecture: Architecture,
    pub is_big_endian: bool,
    /// Where the arguments on the stack lie, if the log shows that.
    pub fixed_objects: Option<&'t FixedObjects>,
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
            fixed_objects: None,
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

    /// The stack object from which the one with this index lies at a known distance, and that distance. For the
    /// arguments it is the best aligned of them, so that each of the others is as aligned as LLVM takes it to be.
    pub fn anchor_of(&self, index: &str) -> Option<(&'t str, i64)> {
        // AMDGPU's addresses have a bound, which would not hold below the anchor.
        let objects = self.fixed_objects.filter(|_| !self.architecture.is_amdgpu())?;
        let offset = objects.get(index)?.offset;
        let (name, anchor) = objects.iter().max_by_key(|(name, object)| (object.align, *name))?;
        Some((name, i64::from(offset) - i64::from(anchor.offset)))
    }

    /// Whether the stack object with this index is the back end's own.
    pub fn is_temporary(&self, index: &str) -> bool {
        self.frames.get().is_some_and(|frames| !frames.contains(index))
    }

    pub fn is_full(&self) -> bool {
        self.unknowns.terms.0.borrow().definitions.len() > MOST_TERMS
    }
}
