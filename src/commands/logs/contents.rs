//! What memory holds as a block ends and at each of its effects.

use hashbrown::HashSet;

use super::observed::{Observations, Observed, Subject};
use super::order::Pair;
use crate::semantics::printed::events::{Access, Event, EventSet};
use crate::semantics::printed::memory::{ALIAS_ANALYSIS, Byte, Memory};
use crate::semantics::printed::places::Object;
use crate::semantics::printed::value::Lane;

const LIFETIME: &str = "(the end of a lifetime)";

/// A point of the block at which memory is looked at, by the events before it in each stage.
struct View<'v> {
    events: [&'v EventSet; 2],
    /// The operation of the effect that looks, and whether it is sure to. There is none at the end of the block.
    effect: Option<(&'v str, bool)>,
}

/// The stores that an effect is the first to see. A barrier also sees those that other effects have seen.
fn fresh_stores(memory: &Memory, effect: &Event) -> Vec<usize> {
    let (mut waiting, mut stores) = (effect.earlier.within(&memory.writers), Vec::new());
    while let Some(index) = waiting.pop() {
        let event = &memory.events[index];
        if event.store().is_some() {
            stores.push(index);
        } else if event.is_barrier() || event.effect().is_some() && !effect.is_barrier() {
            waiting = waiting.without(&event.earlier);
        }
    }
    stores
}

impl<'t> Observations<'_, 't> {
    pub(super) fn contents(&mut self, effects: &[Pair]) {
        let stages @ [before, _] = self.stages;
        let all = stages.map(|stage| EventSet::from_iter(0..stage.memory.events.len()));
        // Nothing reads a temporary after the block.
        let lasts = |event: &Event| {
            event.store().is_some() && !matches!(event.reach.object, Some(Object::Temporary(_)))
        };
        let stores = stages.map(|stage| {
            Vec::from_iter((0..stage.memory.events.len()).filter(|&it| lasts(&stage.memory.events[it])))
        });
        self.view(&View { events: all.each_ref(), effect: None }, stores);
        for pair in effects {
            let events = [0, 1].map(|side| &stages[side].memory.events[pair[side]]);
            let is_last = events[0].node + 1 == before.graph.nodes.len();
            if !is_last || events[0].is_barrier() {
                let effect = Some((before.graph.nodes[events[0].node].operation, events[0].is_barrier()));
                let stores = [0, 1].map(|side| fresh_stores(&stages[side].memory, events[side]));
                self.view(&View { events: events.map(|it| &it.earlier), effect }, stores);
            }
        }
        self.seen_stores();
    }

    /// Compares the bytes that some stores of each stage write.
    fn view(&mut self, view: &View, stores: [Vec<usize>; 2]) {
        let (world, stages, mut seen) = (self.world, self.stages, HashSet::new());
        // What the earlier stage stores through a pointer that is poison may go anywhere.
        for side in 0..if stages[0].accesses_nowhere { 1 } else { 2 } {
            for event in stores[side]
                .iter()
                .map(|&it| &stages[side].memory.events[it])
                .take_while(|_| !world.is_full())
            {
                let Some(Access { address, place, bytes, .. }) =
                    event.store().filter(|_| !event.reach.is_private)
                else {
                    continue;
                };
                if seen.insert((place.group.space, address.bits.index, bytes.len())) {
                    let read = |side: usize| {
                        stages[side].memory.read(
                            view.events[side],
                            (address.bits, *place),
                            bytes.len(),
                            event.reach,
                            world,
                        )
                    };
                    let values = self.live_bytes(read(0), read(1));
                    if !values[0].is_empty() {
                        let subject = Subject::Memory(view.effect.map(|it| it.0.to_owned()));
                        let unknown = view.effect.filter(|it| !it.1).map(|it| it.0.to_owned());
                        self.add(Observed {
                            address: Some(*address),
                            unknown,
                            ..Observed::new(subject, values, [None; 2])
                        });
                    }
                }
            }
        }
    }

    /// The values of some bytes in each stage, or none if their object's lifetime has ended.
    fn live_bytes(&mut self, old: Vec<Byte<'t>>, new: Vec<Byte<'t>>) -> [Vec<Lane<'t>>; 2] {
        let pairs = old.into_iter().zip(new);
        let (dead, live): (Vec<_>, Vec<_>) = pairs.partition(|(old, _)| old.shadow.is_dead);
        // The object's place may have gone to another by now.
        if dead.iter().any(|(_, new)| new.is_stored && !new.shadow.is_dead) {
            self.stop_at(LIFETIME);
        }
        let values = live.into_iter().map(|(old, new)| match old.shadow == new.shadow {
            true => (old.lane, new.lane),
            false => (old.in_doubt(self.world), new.in_doubt(self.world)),
        });
        let (old, new) = values.unzip();
        [old, new]
    }

    /// A shadow names a store by its byte and its turn, so both stages must store the same in that turn.
    fn seen_stores(&mut self) {
        let [before, after] = self.stages.map(|stage| &stage.memory);
        for (index, event) in before.events.iter().enumerate().filter(|it| it.1.is_seen.get()) {
            for (place, &old) in event.store().into_iter().flat_map(|it| it.places().zip(&it.bytes)) {
                let stores = &before.stores_at[&place];
                let turn = stores.partition_point(|&it| it < index);
                // The last value of a byte is compared as the block ends, unless its object does not last.
                let is_compared = turn + 1 == stores.len() && event.reach.object.is_none();
                let counterparts =
                    after.stores_at.get(&place).filter(|it| !is_compared || it.len() != stores.len());
                if let Some(&store) =
                    counterparts.and_then(|it| it.get(turn)).filter(|&&it| after.events[it].is_seen.get())
                {
                    let values = [vec![old], vec![after.byte_of(store, place).0]];
                    let observed = Observed::new(Subject::Memory(None), values, [None; 2]);
                    self.add(Observed { unknown: Some(ALIAS_ANALYSIS.to_owned()), ..observed });
                }
            }
        }
    }
}
