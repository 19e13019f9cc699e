//! Telling addresses apart.
//!
//! Addresses that lie at a constant distance on random inputs form a group, and within it each byte has an offset that
//! is the same in every stage. Two groups are near if some random input brings them close, as with an index into an
//! array. Between all other groups there is only alias analysis, and of that a log shows no more than [`Reach`] does.

use std::cell::RefCell;

use hashbrown::HashMap;

use super::sample::RANDOM_SAMPLES;
use super::world::World;
use crate::dag::{FLAT, LOCAL, PRIVATE, REGION};
use crate::semantics::terms::term::Term;
use crate::support::bits::Word;

/// Addresses this close may be in one object.
const NEAR: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Group {
    pub space: u32,
    index: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Place {
    pub group: Group,
    /// The distance in bytes from the group's base.
    pub offset: i64,
}

impl Place {
    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset.wrapping_add(bytes as i64), ..self }
    }
}

type Samples = [u64; RANDOM_SAMPLES];

#[derive(Default)]
pub(crate) struct Groups<'t> {
    /// The first address that was found of each group, without its constant part, and its values.
    bases: RefCell<Vec<(Term<'t>, Samples)>>,
    /// The groups, by their width and by how their values change from sample to sample.
    by_shape: RefCell<HashMap<(u32, Samples), usize>>,
}

impl<'t> World<'t> {
    /// The place of an address of at most 64 bits.
    pub fn place(&self, space: u32, address: Term<'t>) -> Place {
        let ((base, offset), width) = (address.base_and_offset(), address.width());
        let samples = self.samples.of(&self.unknowns, base).map(|bits| bits as u64);
        let shape = samples.map(|bits| bits.minus(&samples[0], width));
        let bases = &mut *self.groups.bases.borrow_mut();
        let index = *self.groups.by_shape.borrow_mut().entry((width, shape)).or_insert_with(|| {
            bases.push((base, samples));
            bases.len() - 1
        });
        let offset = samples[0].minus(&bases[index].1[0], width).plus(&(offset.at_zero() as u64), width);
        Place { group: Group { space, index }, offset: offset.sext_from(width, 64) as i64 }
    }

    /// The address that `place` stands for on the random inputs. On rare others, its own addresses may be elsewhere.
    pub fn address_of(&self, place: Place) -> Term<'t> {
        let base = self.groups.bases.borrow()[place.group.index].0;
        base + base.like(place.offset)
    }

    pub fn is_always_aligned(&self, address: Term<'t>, align: u32) -> bool {
        self.samples.of(&self.unknowns, address).iter().all(|bits| bits % u128::from(align.max(1)) == 0)
    }

    pub fn are_near(&self, a: Group, b: Group) -> bool {
        let bases = self.groups.bases.borrow();
        let [(own, own_samples), (other, other_samples)] = [&bases[a.index], &bases[b.index]];
        let width = own.width();
        let is_close = |(a, b): (&u64, &u64)| a.minus(b, width).min(b.minus(a, width)) < NEAR;
        a.space == b.space && width == other.width() && own_samples.iter().zip(other_samples).any(is_close)
    }
}

/// The stack object or the global that an address is computed from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Object<'g> {
    Global(&'g str),
    /// A constant in the back end's pool, as it is printed.
    Pool(&'g str),
    /// A jump table, by its number.
    Table(&'g str),
    /// An argument on the stack. Those may overlap each other.
    Fixed(&'g str),
    Stack(&'g str),
    /// A stack object that the back end has made, and that nothing reads after the block.
    Temporary(&'g str),
}

/// What a log shows of the memory that a node may touch.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach<'g> {
    /// The address space, on AMDGPU. Elsewhere, two spaces may hold the same bytes.
    pub space: Option<u32>,
    pub object: Option<Object<'g>>,
    /// Whether the object is a temporary whose address has gone nowhere but into loads and stores.
    pub is_private: bool,
    /// Whether nothing writes the memory while the function runs.
    pub is_constant: bool,
}

impl Reach<'_> {
    pub fn is_apart_from(self, other: Self) -> bool {
        let is_own_memory = |a, b| a == REGION || matches!(a, LOCAL | PRIVATE) && b != FLAT;
        let spaces = self.space.zip(other.space);
        self.is_constant
            || other.is_constant
            || spaces.is_some_and(|(a, b)| a != b && (is_own_memory(a, b) || is_own_memory(b, a)))
            || match (self.object, other.object) {
                (Some(Object::Fixed(_)), Some(Object::Fixed(_))) => false,
                (Some(own), Some(others)) => own != others,
                _ => self.is_private || other.is_private,
            }
    }
}
