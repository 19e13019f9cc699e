//! The accesses that no chain puts in order, though they may overlap.
//!
//! The first stage has such pairs only where the IR rules out an overlap, as between the source and the target of a
//! `memcpy`. Two stores that lose their order show in their shadows, so most of what is left is about loads.

use hashbrown::{HashMap, HashSet};

use super::observed::{Observations, Observed};
use super::order::Pair;
use super::promises::best_alignments;
use crate::semantics::printed::encode::Encoded;
use crate::semantics::printed::events::{Access, Event, EventSet};
use crate::semantics::printed::memory::{ALIAS_ANALYSIS, Memory, digest};
use crate::semantics::printed::places::{Group, Place};

impl<'t> Observations<'_, 't> {
    /// Checks that the later stage leaves two accesses that may overlap in no order only where the earlier one does.
    pub(super) fn races(&mut self) {
        let [before, after] = self.stages;
        let races = overlapping_races(&after.memory);
        let excused: HashSet<_> = if races.is_empty() {
            HashSet::new()
        } else {
            overlapping_races(&before.memory).iter().map(|it| it.0).collect()
        };
        if let Some(&(place, pair)) = races.iter().find(|it| !excused.contains(&it.0)) {
            self.overlapping_race(place, pair);
        }
        let races = self.possible_races(after, |it| &it.earlier);
        let excused =
            if races.is_empty() { HashMap::new() } else { self.possible_races(before, |it| &it.chained) };
        let covers = |outer: &Span, inner: &Span| outer.0 <= inner.0 && inner.1 <= outer.1;
        let is_excused = |(key, spans): (_, &[Span; 2])| {
            excused
                .get(key)
                .is_some_and(|it: &[Span; 2]| covers(&it[0], &spans[0]) && covers(&it[1], &spans[1]))
        };
        if !races.iter().all(is_excused) {
            self.stop_at(ALIAS_ANALYSIS);
        }
    }

    /// A byte that the later stage stores in no order with another access to it is a fault, if the order matters.
    fn overlapping_race(&mut self, place: Place, pair: Pair) {
        let [before, after] = self.stages;
        let events = pair.map(|it| &after.memory.events[it]);
        let [(own, address), (other, other_address)] = pair.map(|it| after.memory.byte_of(it, place));
        let matters = address.equals(other_address)
            & !own.bits.equals(other.bits)
            & !own.is_unstable()
            & !other.is_unstable();
        let [first, second] = events.map(|it| &after.graph.nodes[it.node]);
        let subject = format!(
            "the order of the {} {} and the {} {} of the same byte",
            first.operation, first.name, second.operation, second.name
        );
        let observed = Observed::state(
            subject,
            ["fixed", "open"].map(str::to_owned),
            [None, Some(events[1].node)],
            matters,
        );
        // A load that is widened does not use the bytes that it gains.
        let is_needed = |event: &Event| {
            before.memory.accesses().any(|(it, access)| {
                it.only_reads() == event.only_reads() && access.places().any(|it| it == place)
            })
        };
        self.stop_at(ALIAS_ANALYSIS);
        if events.into_iter().all(is_needed) {
            self.add(observed);
        }
    }

    /// The reads that are in no order with a writer that may alias them. For each kind of read and of writer, it gives
    /// the offsets that they span. `earlier` gives the events that count as coming before one.
    fn possible_races(
        &self,
        stage: &Encoded<'t, '_>,
        earlier: for<'e> fn(&'e Event) -> &'e EventSet,
    ) -> HashMap<[u64; 2], [Span; 2]> {
        let (memory, mut races) = (&stage.memory, HashMap::new());
        let alignments = best_alignments(self.stages[0]);
        let kind = |event: &Event| event.access().map_or(event.digest, |it| digest(it.place.group));
        let span = |event: &Event| {
            event.access().map_or((0, 0), |it| (it.place.offset, it.place.plus(it.bytes.len()).offset))
        };
        for (index, read) in
            memory.events.iter().enumerate().filter(|it| it.1.only_reads() && !it.1.reach.is_constant)
        {
            let writers = memory.other_writers(read.access().map(|it| it.place.group)).without(earlier(read));
            let writers = writers.latest_first().map(|it| &memory.events[it]);
            for writer in
                writers.filter(|it| !earlier(it).contains(index) && !are_interleaved(&alignments, read, it))
            {
                let is_near = read
                    .access()
                    .zip(writer.store())
                    .is_some_and(|(a, b)| self.world.are_near(a.place.group, b.place.group));
                if is_near || !read.reach.is_apart_from(writer.reach) {
                    let own = [read, writer].map(span);
                    let spans: &mut [Span; 2] = races.entry([read, writer].map(kind)).or_insert(own);
                    *spans = [0, 1].map(|at| (spans[at].0.min(own[at].0), spans[at].1.max(own[at].1)));
                }
            }
        }
        races
    }
}

/// Whether the alignments of their groups keep two accesses in different parts of any aligned run of bytes.
fn are_interleaved(alignments: &HashMap<Group, (u32, i64)>, a: &Event, b: &Event) -> bool {
    let known =
        [a, b].map(|event| event.access().and_then(|it| Some((it, alignments.get(&it.place.group)?))));
    let [Some((a, &(a_align, a_start))), Some((b, &(b_align, b_start)))] = known else { return false };
    let period = i64::from(a_align.min(b_align));
    let distance = b
        .place
        .offset
        .wrapping_sub(b_start)
        .wrapping_sub(a.place.offset.wrapping_sub(a_start))
        .rem_euclid(period);
    a.bytes.len() as i64 <= distance && distance + b.bytes.len() as i64 <= period
}

/// The first offset of some bytes, and that after the last.
type Span = (i64, i64);

/// The bytes that an access and a store both touch while no chain puts them in order, each with those two events.
fn overlapping_races(memory: &Memory) -> Vec<(Place, Pair)> {
    let mut races = Vec::new();
    for (index, event) in memory.events.iter().enumerate().filter(|it| !it.1.reach.is_constant) {
        for place in event.access().into_iter().flat_map(Access::places) {
            // If each store is in order with the one before, an access need only be so with the two around it.
            let stores = memory.stores_at.get(&place).map_or(&[][..], |it| it);
            let (earlier, later) = stores.split_at(stores.partition_point(|&it| it < index));
            let pairs =
                earlier.last().map(|&it| [it, index]).into_iter().chain(later.first().map(|&it| [index, it]));
            let is_open =
                |&[first, second]: &Pair| first != second && !memory.events[second].earlier.contains(first);
            races.extend(pairs.filter(is_open).map(|pair| (place, pair)));
        }
    }
    races
}
