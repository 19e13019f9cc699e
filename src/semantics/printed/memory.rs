//! Loads and stores.
//!
//! LLVM reorders accesses on what the IR says of aliasing, and a log does not show that. So two accesses are
//! taken to be apart unless random inputs put them near each other.

use smallvec::SmallVec;

use super::encode::{Encoder, Results, one};
use super::sample::RANDOM_SAMPLES;
use super::unknowns::{AssumedBits, Kind};
use super::value::{Lane, Lanes};
use super::world::World;
use crate::dag::{CHAIN, Extension, Type};
use crate::semantics::terms::lanes::{AnyLane, low_bits, pieces};
use crate::semantics::terms::moves::Policy;
use crate::semantics::terms::term::{Op, Term};
use crate::support::bits::Word;
use crate::syntax::log::{Node, Use};

/// Addresses this close may be in one object.
const NEAR: u128 = 4096;

/// Some whole bytes of a load or a store.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Access<'t> {
    pub space: u32,
    pub address: Lane<'t>,
    pub bytes: u32,
    /// The value that a store writes; `None` for a load.
    pub value: Option<Lane<'t>>,
    pub node: usize,
    /// The address and the value, in the graph.
    pub operands: [Use; 2],
}

/// A set of stores, by their places in a stage's list.
#[derive(Clone, Default)]
pub(super) struct StoreSet(SmallVec<[u64; 2]>);

impl StoreSet {
    pub fn union<'e>(sets: impl Iterator<Item = &'e Self>) -> Self {
        sets.fold(Self::default(), |mut all, set| {
            all.0.resize(all.0.len().max(set.0.len()), 0);
            all.0.iter_mut().zip(&set.0).for_each(|(all, word)| *all |= word);
            all
        })
    }

    fn insert(&mut self, place: usize) {
        self.0.resize(self.0.len().max(place / 64 + 1), 0);
        self.0[place / 64] |= 1 << (place % 64);
    }

    fn contains(&self, place: usize) -> bool {
        self.0.get(place / 64).is_some_and(|word| word >> (place % 64) & 1 == 1)
    }
}

impl<'t> Access<'t> {
    pub fn overlaps(&self, other: &Self) -> Term<'t> {
        let is_within =
            |a: &Self, b: &Self| distance(a.address.bits, b.address.bits).is_within(0, (b.bytes - 1).into());
        is_within(self, other) | is_within(other, self)
    }

    /// Whether its address is plain `poison` or `undef`, as in tests that need some place to store to.
    pub fn is_anywhere(&self) -> bool {
        self.address.is_undef()
    }

    /// Whether two accesses are in the same address space, with addresses of one width.
    pub fn may_meet(&self, other: &Self) -> bool {
        (self.space, self.address.width()) == (other.space, other.address.width())
    }

    /// Whether two accesses may alias: they overlap at a constant distance, or some random sample puts them near each
    /// other.
    pub fn may_overlap(&self, other: &Self, world: &World<'t>) -> bool {
        let width = self.address.width();
        if !self.may_meet(other) || other.is_anywhere() {
            return false;
        }
        let [own, others] = [self, other].map(|it| world.samples.of(&world.unknowns, it.address.bits));
        let distances: [_; RANDOM_SAMPLES] =
            std::array::from_fn(|at| own[at].wrapping_sub(others[at]) & u128::all_ones(width));
        let is_within = |distance: u128, above: u128, below: u128| {
            distance < above || u128::all_ones(width) - distance + 1 < below
        };
        match distances.iter().all(|&it| it == distances[0]) {
            true => is_within(distances[0], other.bytes.into(), self.bytes.into()),
            false => distances.iter().any(|&it| is_within(it, NEAR, NEAR)),
        }
    }

    /// The bytes at this access's address after `stores`, which come oldest first.
    pub fn read(&self, stores: impl Iterator<Item = Self>, kind: Kind, world: &World<'t>) -> Vec<Lane<'t>> {
        let stores: Vec<_> = stores.filter(|store| self.may_overlap(store, world)).collect();
        let byte = |offset: u32| {
            let address = self.address.bits + self.address.bits.like(offset);
            let label = if kind == Kind::Memory { "memory" } else { "a load with !range" };
            let name = format!("memory {} {}", self.space, address.width());
            let found = world.unknowns.apply(kind, label, name, &[address], 8);
            stores.iter().fold(Lane::exact(found), |older, store| {
                let (Some(value), place) = (store.value, distance(address, store.address.bits)) else {
                    return older;
                };
                let is_inside = place.is_within(0, (store.bytes - 1).into());
                let new = match (is_inside.as_constant(), place.as_constant()) {
                    (Some(0), _) => return older,
                    (_, Some(place)) => value.field(8 * place as u32, 8),
                    _ => value.moved(|bits| {
                        bits.apply(Op::Lshr, place.resized(bits.width()) * bits.like(8)).field(0, 8)
                    }),
                };
                Lane::chosen(is_inside, new, older)
            })
        };
        (0..self.bytes).map(byte).collect()
    }
}

/// `address - start`, which is a constant if the two have the same base.
fn distance<'t>(address: Term<'t>, start: Term<'t>) -> Term<'t> {
    let [(a, a_offset), (b, b_offset)] = [address, start].map(Term::base_and_offset);
    if a == b { a_offset - b_offset } else { address - start }
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn access(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (operands, is_plain) =
            (Vec::from_iter(self.graph.values(node)), self.world.architecture.is_little_endian());
        let is_address = |lanes: &&Lanes| matches!(lanes[..], [only] if (16..=64).contains(&only.width()));
        x.get(usize::from(node.operation == "store")).filter(is_address)?;
        let operand = Some(node.memory()).filter(|it| is_plain && it.is_printed())?;
        let access = |address: &Lanes<'t>, bytes, operands| {
            // A flat, a global and a constant pointer name the same memory.
            let space = if address[0].width() == 64 { 0 } else { operand.space() };
            Access { space, address: address[0], bytes, value: None, node: self.index, operands }
        };
        match (node.operation, x, &node.types[..]) {
            ("load", [address, ..], &[ty, CHAIN]) if ty.bits() > 0 => {
                let (extension, held) =
                    operand.extension().ok()?.or(Some((Extension::Any, ty))).filter(|it| it.1.bits() > 0)?;
                let access = access(address, held.bytes(), [operands[0]; 2]);
                let kind = if operand.has_range() { Kind::HiddenFacts } else { Kind::Memory };
                self.load(access, kind, held, extension, ty)
            }
            ("store", [value, address, ..], [CHAIN]) => {
                let ty = self.graph.ty(operands[0]);
                let held = operand.truncation().ok()?.or(Some(ty)).filter(|it| it.bits() > 0)?;
                let lanes: Vec<_> = match ty.is_vector() {
                    true => {
                        let lanes = value.iter().map(|it| low_bits(&[*it], held.element()));
                        lanes.collect::<Option<Vec<_>>>()?.concat()
                    }
                    false => low_bits(value, held)?.to_vec(),
                };
                self.store(access(address, 0, [operands[1], operands[0]]), lanes, held);
                Some(Results::new())
            }
            _ => None,
        }
    }

    fn load(
        &mut self,
        access: Access<'t>,
        kind: Kind,
        held: Type,
        extension: Extension,
        ty: Type,
    ) -> Option<Results<'t>> {
        let earlier = &self.earlier[self.index];
        let stores = self.out.stores.iter().enumerate().filter(|it| earlier.contains(it.0)).map(|it| *it.1);
        let bytes = access.read(stores, kind, self.world);
        // A store fills the rest of its last byte with zeros, and a load may count on that.
        if let (Some(last), used @ 1..) = (bytes.last(), held.bits() % 8) {
            self.assume(last.bits, AssumedBits::zeros(u128::MAX << used));
        }
        self.out.loads.push(access);
        let width = ty.lane_bits();
        let risk = access.address.is_unstable();
        let lanes = low_bits(&bytes, held)?;
        let extended = lanes.iter().enumerate().map(|(place, &lane)| match extension {
            _ if held == ty => lane,
            Extension::Any => self.any_resized(lane, place, width),
            Extension::Zero => lane.moved(|bits| bits.resized(width)),
            Extension::Sign => lane.moved(|bits| bits.sign_resized(width)),
        });
        let is_modelled = held == ty || width <= 128 && ty.is_int();
        is_modelled.then(|| one(extended.map(|it| it.maybe_poison_if(risk)).collect()))?
    }

    fn store(&mut self, access: Access<'t>, mut lanes: Vec<Lane<'t>>, held: Type) {
        if !lanes[0].width().is_multiple_of(8) {
            let padding = 8 * held.bytes() - held.bits();
            lanes.extend((padding > 0).then(|| Lane::arbitrary(self.terms.constant(0, padding))));
            lanes = pieces(&lanes, 8);
        }
        let mut address = access.address;
        for lane in lanes {
            self.earlier[self.index].insert(self.out.stores.len());
            self.out.stores.push(Access { address, bytes: lane.width() / 8, value: Some(lane), ..access });
            address.bits = address.bits + address.bits.like(lane.width() / 8);
        }
    }
}
