//! The nodes of a stage that touch memory or have another side effect, and the order that chains give them.

use std::cell::Cell;

use smallvec::SmallVec;

use super::places::{Place, Reach};
use super::value::Lane;
use crate::syntax::log::Use;

pub(crate) struct Event<'t, 'g> {
    pub node: usize,
    /// The events that have to come before it.
    pub earlier: EventSet,
    /// Those of them that it follows by chains alone. The others only happen to feed it a value.
    pub chained: EventSet,
    pub reach: Reach<'g>,
    pub action: Action<'t, 'g>,
    /// A hash that its counterpart in another stage shares. Those of a store's pieces add up to the store's.
    pub digest: u64,
    /// Whether it is a store that a load through some other pointer may read.
    pub is_seen: Cell<bool>,
}

pub(crate) enum Action<'t, 'g> {
    Load(Access<'t>),
    Store(Access<'t>),
    /// An uninterpreted node that only reads memory.
    Read,
    Effect(Effect<'t, 'g>),
    /// The start or the end of a stack object's lifetime.
    Lifetime {
        ends: bool,
    },
}

/// A plain load or store.
pub(crate) struct Access<'t> {
    pub address: Lane<'t>,
    pub place: Place,
    /// What it loads or stores, from the lowest address up.
    pub bytes: Vec<Lane<'t>>,
    /// The address and the value, in the graph.
    pub operands: [Use; 2],
}

/// A side effect that is not modelled, such as a call. It may read and write any memory.
pub(crate) struct Effect<'t, 'g> {
    /// All that its text says, but for the values of its operands.
    pub function: String,
    pub arguments: Vec<Lane<'t>>,
    /// The registers that are written right before it, by copies that are glued to it.
    pub registers: Vec<(&'g str, Use)>,
    pub conduct: Conduct,
}

/// How much is known of an uninterpreted node. A change is a fault only as far as this rules out that LLVM knows better.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Conduct {
    Unknown,
    /// It needs every bit of its operands.
    Strict,
    /// It also sees and may change all memory, as a call or a fence does.
    Barrier,
}

impl<'t, 'g> Event<'t, 'g> {
    pub fn access(&self) -> Option<&Access<'t>> {
        if let Action::Load(access) | Action::Store(access) = &self.action { Some(access) } else { None }
    }

    pub fn store(&self) -> Option<&Access<'t>> {
        if let Action::Store(access) = &self.action { Some(access) } else { None }
    }

    pub fn effect(&self) -> Option<&Effect<'t, 'g>> {
        if let Action::Effect(effect) = &self.action { Some(effect) } else { None }
    }

    pub fn only_reads(&self) -> bool {
        matches!(self.action, Action::Load(_) | Action::Read)
    }

    pub fn is_barrier(&self) -> bool {
        self.effect().is_some_and(|it| it.conduct == Conduct::Barrier)
    }
}

impl Access<'_> {
    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        let first = self.place;
        (0..self.bytes.len()).map(move |offset| first.plus(offset))
    }
}

/// A set of events, by their indices in a stage's list.
#[derive(Clone, Default)]
pub(crate) struct EventSet(SmallVec<[u64; 2]>);

impl EventSet {
    fn word(&self, at: usize) -> u64 {
        self.0.get(at).copied().unwrap_or(0)
    }

    pub fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(all, word)| *all |= word);
    }

    pub fn insert(&mut self, event: usize) {
        self.0.resize(self.0.len().max(event / 64 + 1), 0);
        self.0[event / 64] |= 1 << (event % 64);
    }

    pub fn contains(&self, event: usize) -> bool {
        self.word(event / 64) >> (event % 64) & 1 == 1
    }

    pub fn within(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own & other).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().enumerate().map(|(at, own)| own & !other.word(at)).collect())
    }

    /// Takes out the last event. No other event of the set has to come after that one.
    pub fn pop(&mut self) -> Option<usize> {
        while self.0.last() == Some(&0) {
            self.0.pop();
        }
        let bit = self.0.last()?.ilog2() as usize;
        let at = self.0.len() - 1;
        self.0[at] ^= 1 << bit;
        Some(64 * at + bit)
    }

    pub fn latest_first(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.pop())
    }
}

impl FromIterator<usize> for EventSet {
    fn from_iter<I: IntoIterator<Item = usize>>(events: I) -> Self {
        let mut set = Self::default();
        events.into_iter().for_each(|event| set.insert(event));
        set
    }
}
