//! What a load finds.
//!
//! Stores to its own group of addresses, and to near ones, are followed byte by byte. Any other store or effect that
//! comes between may change the byte too, if it aliases. The log does not say whether it does, so the byte becomes an
//! uninterpreted function of those events: its [`Shadow`]. Two stages then agree only if they keep that order, and a
//! difference is a fault only if it remains when nothing aliases.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::events::{Access, Action, Event, EventSet};
use super::places::{Group, Place, Reach};
use super::unknowns::Kind;
use super::value::Lane;
use super::world::World;
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Term;

/// What a report says has stopped the check, where a change is right only if some accesses do not alias.
pub(crate) const ALIAS_ANALYSIS: &str = "(alias analysis)";

/// The events of one stage.
#[derive(Default)]
pub(crate) struct Memory<'t, 'g> {
    pub events: Vec<Event<'t, 'g>>,
    /// The events that do more than read.
    pub writers: EventSet,
    stores_by_group: HashMap<Group, EventSet>,
    /// The stores to each byte, earliest first.
    pub stores_at: HashMap<Place, SmallVec<[usize; 2]>>,
}

/// The events that may have changed a byte since it was last stored, as sums of their digests.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub(crate) struct Shadow {
    /// The last calls and fences.
    barriers: u64,
    /// The stores through other pointers, and the effects of unknown nodes, after those.
    pub doubts: u64,
    /// Whether the lifetime of the byte's object has ended.
    pub is_dead: bool,
}

/// One byte of memory, at some point of a stage.
#[derive(Clone, Copy)]
pub(crate) struct Byte<'t> {
    /// Its value if nothing aliases it.
    pub lane: Lane<'t>,
    pub is_stored: bool,
    pub shadow: Shadow,
    address: Term<'t>,
}

impl<'t> Byte<'t> {
    /// Its value, whatever aliases it.
    pub fn in_doubt(self, world: &World<'t>) -> Lane<'t> {
        if self.shadow.doubts == 0 {
            return self.lane;
        }
        let name = format!("change {}", self.shadow.doubts);
        let change = world.unknowns.apply(Kind::Doubt, ALIAS_ANALYSIS, name, &[self.address], 8);
        Lane::chosen(change.is_zero(), self.lane, Lane::exact(self.lane.bits ^ change))
    }
}

pub(crate) fn digest(identity: impl Hash) -> u64 {
    FixedState::default().hash_one(identity)
}

impl<'t, 'g> Memory<'t, 'g> {
    /// Adds an event and gives its index. A store's `digest` is made here, of the bytes that it writes.
    pub fn push(
        &mut self,
        node: usize,
        [earlier, chained]: [EventSet; 2],
        reach: Reach<'g>,
        action: Action<'t, 'g>,
        mut sum: u64,
    ) -> usize {
        let index = self.events.len();
        if let Action::Store(store) = &action {
            self.stores_by_group.entry(store.place.group).or_default().insert(index);
            for (place, byte) in store.places().zip(&store.bytes) {
                let stores = self.stores_at.entry(place).or_default();
                // LLVM deletes a store of `undef`.
                sum = sum.wrapping_add(if byte.is_undef() { 0 } else { digest((place, stores.len())) });
                stores.push(index);
            }
        }
        let event = Event { node, earlier, chained, reach, action, digest: sum, is_seen: Cell::new(false) };
        if !event.only_reads() {
            self.writers.insert(index);
        }
        self.events.push(event);
        index
    }

    pub fn accesses(&self) -> impl DoubleEndedIterator<Item = (&Event<'t, 'g>, &Access<'t>)> {
        self.events.iter().filter_map(|event| Some((event, event.access()?)))
    }

    pub fn stores(&self) -> impl DoubleEndedIterator<Item = (&Event<'t, 'g>, &Access<'t>)> {
        self.accesses().filter(|(event, _)| !event.only_reads())
    }

    /// For each access, the condition that its address is neither poison nor arbitrary, and that it does not wrap round
    /// the end of memory.
    pub fn are_defined(&self) -> impl Iterator<Item = Term<'t>> {
        self.accesses().map(|(_, Access { address, bytes, .. })| {
            let end = address.bits + address.bits.like(bytes.len() as u64);
            !(address.is_unstable() | end.is_below(address.bits))
        })
    }

    /// What an access loads from one of its places or stores there, and that byte's address.
    pub fn byte_of(&self, event: usize, place: Place) -> (Lane<'t>, Term<'t>) {
        let access = self.events[event].access().expect("only accesses have places");
        let offset = place.offset.wrapping_sub(access.place.offset);
        (access.bytes[offset as usize], access.address.bits + access.address.bits.like(offset))
    }

    /// The events that write, but for the stores to one group.
    pub fn other_writers(&self, group: Option<Group>) -> EventSet {
        let own = group.and_then(|group| self.stores_by_group.get(&group));
        own.map_or_else(|| self.writers.clone(), |own| self.writers.without(own))
    }

    /// The `count` bytes at an address once the events of `view` have happened.
    pub fn read(
        &self,
        view: &EventSet,
        (address, first): (Term<'t>, Place),
        count: usize,
        reach: Reach,
        world: &World<'t>,
    ) -> Vec<Byte<'t>> {
        let mut shadows = HashMap::new();
        let byte = |offset: usize| {
            let (address, place) = (address + address.like(offset as u64), first.plus(offset));
            let stores = self.stores_at.get(&place).into_iter().flatten().rev();
            let mut stores = stores.copied().filter(|&store| view.contains(store)).peekable();
            let last = stores.peek().copied();
            let (shadow, near) = &*shadows
                .entry(last)
                .or_insert_with(|| self.shadow(view, last, Some(place.group), reach, world));
            // What may be found at the address, the latest first, up to a store that is sure to be there.
            let mut writes = Vec::new();
            for store in near.iter().filter_map(|&store| self.events[store].store()) {
                let each = store.bytes.iter().zip(0_u64..);
                writes.extend(each.map(|(&byte, at)| (byte, store.address.bits + address.like(at))));
            }
            for write in stores.take_while(|_| shadow.barriers == 0).map(|store| self.byte_of(store, place)) {
                writes.push(write);
                if write.1 == address {
                    break;
                }
            }
            let kind = if shadow.barriers == 0 { Kind::Memory } else { Kind::Outcome };
            let name = format!("memory {} {} {}", place.group.space, address.width(), shadow.barriers);
            let found = Lane::exact(world.unknowns.apply(kind, "memory after a call", name, &[address], 8));
            let written = |older, &(byte, at)| Lane::chosen(address.equals(at), byte, older);
            Byte {
                lane: writes.iter().rev().fold(found, written),
                is_stored: last.is_some(),
                shadow: *shadow,
                address,
            }
        };
        (0..count).map(byte).collect()
    }

    /// The shadow on a byte of `group` since the store `last`, and the near stores that follow that, the latest first.
    pub fn shadow(
        &self,
        view: &EventSet,
        last: Option<usize>,
        group: Option<Group>,
        reach: Reach,
        world: &World<'t>,
    ) -> (Shadow, Vec<usize>) {
        let (mut shadow, mut near, mut has_ended) = (Shadow::default(), Vec::new(), None);
        let mut waiting = view.within(&self.other_writers(group));
        if let Some(last) = last {
            waiting = waiting.without(&self.events[last].earlier);
        }
        while let Some(index) = waiting.pop() {
            let event = &self.events[index];
            let is_near =
                event.store().zip(group).is_some_and(|(it, own)| world.are_near(own, it.place.group));
            if is_near && last.is_none_or(|last| event.earlier.contains(last)) {
                near.push(index);
            } else if reach.is_apart_from(event.reach) {
            } else if event.is_barrier() {
                shadow.barriers = shadow.barriers.wrapping_add(event.digest);
                waiting = waiting.without(&event.earlier);
            } else {
                shadow.doubts = shadow.doubts.wrapping_add(event.digest);
                event.is_seen.set(true);
                if let (Action::Lifetime { ends }, true) = (&event.action, event.reach.object == reach.object)
                {
                    has_ended.get_or_insert(*ends);
                }
            }
        }
        (Shadow { is_dead: has_ended == Some(true), ..shadow }, near)
    }
}
