//! Where the accesses of two stages lie, as conditions on an input.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use crate::semantics::printed::encode::Encoded;
use crate::semantics::printed::events::{Access, Event};
use crate::semantics::printed::places::{Group, Object, Place};
use crate::semantics::printed::world::World;
use crate::semantics::terms::term::Term;

type Stages<'s, 't> = [&'s Encoded<'t, 's>; 2];

/// The bytes of one group, from the first that is accessed to the last.
struct Extent {
    first: Place,
    end: i64,
    is_stored: bool,
}

impl Extent {
    fn of(event: &Event, access: &Access) -> Self {
        Self {
            first: access.place,
            end: access.place.plus(access.bytes.len()).offset,
            is_stored: !event.only_reads(),
        }
    }

    fn bytes(&self) -> u64 {
        self.end.abs_diff(self.first.offset)
    }
}

fn extents(stages: Stages) -> BTreeMap<Group, Extent> {
    let mut extents = BTreeMap::new();
    for (event, access) in stages.iter().flat_map(|stage| stage.memory.accesses()) {
        let Extent { first, end, is_stored } = Extent::of(event, access);
        let extent = extents.entry(first.group).or_insert(Extent { first, end, is_stored });
        (extent.first, extent.end) = (extent.first.min(first), extent.end.max(end));
        extent.is_stored |= is_stored;
    }
    extents
}

/// The condition that two accesses of a group overlap only if their places do. It holds if each is at its place, or off
/// by a multiple of a power of two that is larger than the group, as where an index wraps.
pub(super) fn keeps_places<'t>(world: &World<'t>, stages: Stages<'_, 't>) -> Term<'t> {
    let (extents, mut seen) = (extents(stages), HashSet::new());
    let accesses = stages.into_iter().flat_map(|stage| stage.memory.accesses()).map(|it| it.1);
    let stored = accesses.filter(|it| extents[&it.place.group].is_stored);
    world.unknowns.terms.all(stored.filter(|it| seen.insert(it.address.bits.base_and_offset().0.index)).map(
        |access| {
            let (address, bytes) = (access.address.bits, extents[&access.place.group].bytes());
            let low_bits = address.width().min(bytes.max(1).ilog2() + 2);
            let wanted = world.address_of(access.place);
            address.equals(wanted) | (address - wanted).resized(low_bits).is_zero()
        },
    ))
}

/// The condition that groups which are not near each other do not overlap, unless both are only read. An access that
/// has left its place, on an input that the samples missed, must keep out of the other groups too.
pub(super) fn are_groups_apart<'t>(world: &World<'t>, stages: Stages<'_, 't>) -> Term<'t> {
    let extents = Vec::from_iter(extents(stages).into_values().map(|it| (world.address_of(it.first), it)));
    let are_apart = |(own, extent): &(Term<'t>, Extent), (others, other): &(Term<'t>, Extent)| {
        let [group, other_group] = [extent, other].map(|it| it.first.group);
        let may_meet = group.space == other_group.space && own.width() == others.width();
        let is_within =
            |distance: Term<'t>, of: &Extent| distance.is_within(0, (of.bytes().max(1) - 1).into());
        (may_meet && (extent.is_stored || other.is_stored) && !world.are_near(group, other_group))
            .then(|| !is_within(*own - *others, other) & !is_within(*others - *own, extent))
    };
    let mut laws = Vec::new();
    for (at, extent) in extents.iter().enumerate().take_while(|_| !world.is_full()) {
        laws.extend(extents[..at].iter().filter_map(|other| are_apart(extent, other)));
    }
    for (event, access) in stages.iter().flat_map(|it| it.memory.accesses()).take_while(|_| !world.is_full())
    {
        let is_in_place = access.address.bits.equals(world.address_of(access.place));
        let own = (access.address.bits, Extent::of(event, access));
        let others = extents.iter().filter(|_| is_in_place.as_constant() != Some(1));
        laws.extend(others.filter_map(|other| Some(is_in_place | are_apart(&own, other)?)));
    }
    world.unknowns.terms.all(laws)
}

/// Whether LLVM may have used what it alone knows of the arguments on the stack: which of them a tail call writes over, or
/// where they lie, if one access comes to cover two and the log does not show their places.
pub(super) fn relies_on_stack_arguments<'s>(world: &World, [before, after]: Stages<'s, '_>) -> bool {
    let argument = |event: &Event<'_, 's>| {
        if let Some(Object::Fixed(index)) = event.reach.object { Some(index) } else { None }
    };
    let is_placed =
        before.memory.events.iter().filter_map(argument).all(|index| world.anchor_of(index).is_some());
    let [old, new] = [before, after].map(|stage| {
        let accesses = stage.memory.accesses().filter(|it| argument(it.0).is_some());
        HashSet::<Place>::from_iter(accesses.flat_map(|it| it.1.places()))
    });
    before.memory.stores().any(|it| argument(it.0).is_some()) || !is_placed && !new.is_subset(&old)
}
