//! The effects and the volatile accesses of two stages: each must have its counterpart, and they must keep their order.

use hashbrown::{HashMap, HashSet};

use super::observed::{Observations, Observed, Subject};
use crate::semantics::printed::encode::Encoded;
use crate::semantics::printed::events::{Conduct, Event, EventSet};
use crate::semantics::printed::places::Place;
use crate::semantics::printed::value::Lane;
use crate::semantics::terms::lanes::AnyLane;
use crate::syntax::log::Node;

/// An event of the earlier stage and one of the later, by their indices.
pub(super) type Pair = [usize; 2];

/// One byte of a volatile or atomic access. Legalisation may cut an access into pieces, but keeps each byte.
#[derive(Clone, Copy)]
struct OrderedByte<'t> {
    event: usize,
    address: Lane<'t>,
    value: Lane<'t>,
}

/// The kind of an access, such as `volatile load`, a byte's place, and how many such accesses to it come before.
type Identity = (String, Place, usize);

fn node_of<'g>(stage: &Encoded<'_, 'g>, event: usize) -> &'g Node<'g> {
    &stage.graph.nodes[stage.memory.events[event].node]
}

/// Whether LLVM may neither delete a node nor move it past another such node, whatever it knows.
fn is_fixed(node: &Node) -> bool {
    node.memory().ordering().next().is_some()
        || node.operation.ends_with("CALL")
        || node.operation == "AtomicFence"
}

fn described(node: &Node) -> String {
    let words = node.memory().ordering().filter(|_| matches!(node.operation, "load" | "store"));
    format!("the {} {}", Vec::from_iter(words.chain([node.operation])).join(" "), node.name)
}

fn ordered_bytes<'t>(stage: &Encoded<'t, '_>) -> Vec<(Identity, OrderedByte<'t>)> {
    let (mut bytes, mut counts) = (Vec::new(), HashMap::new());
    for (event, it) in stage.memory.events.iter().enumerate() {
        let node = node_of(stage, event);
        let Some(access) = it.access().filter(|_| is_fixed(node)) else { continue };
        let kind = String::from_iter(node.memory().ordering().chain([node.operation]));
        for ((place, &value), offset) in access.places().zip(&access.bytes).zip(0_u64..) {
            let count = *counts.entry((kind.clone(), place)).and_modify(|count| *count += 1).or_insert(0);
            let address =
                Lane { bits: access.address.bits + access.address.bits.like(offset), ..access.address };
            bytes.push(((kind.clone(), place, count), OrderedByte { event, address, value }));
        }
    }
    bytes
}

impl<'t> Observations<'_, 't> {
    /// Pairs the effects that both stages have equally often, and compares what they are given.
    pub(super) fn effects(&mut self) -> Vec<Pair> {
        let mut by_function = HashMap::<&str, [Vec<usize>; 2]>::new();
        for (side, stage) in self.stages.into_iter().enumerate() {
            let effects =
                stage.memory.events.iter().enumerate().filter_map(|(at, it)| Some((at, it.effect()?)));
            effects.for_each(|(at, it)| by_function.entry(&it.function).or_default()[side].push(at));
        }
        let (mut kept, mut changed): (Vec<_>, Vec<_>) =
            by_function.into_values().partition(|[old, new]| old.len() == new.len());
        kept.sort_unstable();
        changed
            .sort_unstable_by_key(|[old, new]| (old.is_empty(), old.first().copied(), new.first().copied()));
        self.are_effects_changed = !changed.is_empty();
        self.changed_effects(&changed);
        let mut pairs = Vec::new();
        for lists in kept {
            // Effects that no chain puts in order may have been printed in another one.
            let is_in_order = |side: usize| {
                lists[side]
                    .windows(2)
                    .all(|it| self.stages[side].memory.events[it[1]].earlier.contains(it[0]))
            };
            let is_sure = is_in_order(0) && is_in_order(1);
            for pair in lists[0].iter().zip(&lists[1]).map(|(&old, &new)| [old, new]) {
                self.operands(pair, is_sure);
                pairs.push(pair);
            }
        }
        pairs
    }

    /// An effect that is gone is a fault if it is fixed, and nothing has come that could stand in for it.
    fn changed_effects(&mut self, changed: &[[Vec<usize>; 2]]) {
        let Some([old, new]) = changed.first() else { return };
        let [before, after] = self.stages;
        let node = old.last().map_or_else(|| node_of(after, new[0]), |&event| node_of(before, event));
        self.stop_at(node.operation);
        let accesses = |stage: &Encoded| stage.memory.accesses().map(|(_, it)| it.bytes.len()).sum::<usize>();
        let is_unreplaced =
            changed.iter().all(|[old, new]| old.len() > new.len()) && accesses(after) <= accesses(before);
        let gone = changed.iter().flat_map(|[old, _]| old).find(|&&event| {
            let node = node_of(before, event);
            is_fixed(node) && after.graph.find(node.name).is_none()
        });
        if let Some(&event) = gone.filter(|_| is_unreplaced) {
            self.add(self.gone(event));
        }
    }

    fn gone(&self, event: usize) -> Observed<'t> {
        let (before, states) = (self.stages[0], ["there", "gone"].map(str::to_owned));
        let nodes = [Some(before.memory.events[event].node), None];
        Observed::state(
            described(node_of(before, event)),
            states,
            nodes,
            self.world.unknowns.terms.truth(true),
        )
    }

    fn operands(&mut self, pair: Pair, is_sure: bool) {
        let events = [0, 1].map(|side| &self.stages[side].memory.events[pair[side]]);
        let [Some(old), Some(new)] = events.map(Event::effect) else { return };
        let (operation, first) = (node_of(self.stages[0], pair[0]).operation, self.observed.len());
        self.registers([&old.registers, &new.registers]);
        if !old.arguments.is_empty() {
            let subject = Subject::Value(format!("what {operation} is given"));
            let (values, sources) =
                ([old, new].map(|it| it.arguments.clone()), events.map(|it| Some((it.node, 0))));
            let is_alike =
                old.arguments.iter().map(|it| it.width()).eq(new.arguments.iter().map(|it| it.width()));
            let unknown = (old.conduct == Conduct::Unknown || !is_alike).then(|| operation.to_owned());
            self.add(Observed { unknown, ..Observed::new(subject, values, sources) });
        }
        for observed in self.observed[first..].iter_mut().filter(|_| !is_sure) {
            observed.unknown = Some(operation.to_owned());
        }
    }

    /// Checks that the later stage keeps each chain between effects and volatile accesses.
    pub(super) fn order(&mut self, effects: &[Pair]) {
        let [before, after] = self.stages;
        let mut counterparts = HashMap::<usize, Vec<usize>>::new();
        let mut pairs = [effects, &self.ordered_accesses()].concat();
        pairs.sort_unstable();
        pairs.dedup();
        pairs.iter().for_each(|&[old, new]| counterparts.entry(old).or_default().push(new));
        let ordered = EventSet::from_iter(counterparts.keys().copied());
        for [old, new] in pairs {
            let mut waiting = before.memory.events[old].earlier.within(&ordered);
            while let Some(previous) = waiting.pop() {
                waiting = waiting.without(&before.memory.events[previous].earlier);
                if !counterparts[&previous].iter().all(|&it| after.memory.events[new].earlier.contains(it)) {
                    return self.lost_order(previous, [old, new]);
                }
            }
        }
    }

    fn lost_order(&mut self, previous: usize, pair: Pair) {
        let before = self.stages[0];
        let [first, second] = [previous, pair[0]].map(|event| node_of(before, event));
        let may_move =
            |&event: &usize| !is_fixed(node_of(before, event)) && !before.memory.events[event].is_barrier();
        let unknown =
            [previous, pair[0]].into_iter().find(may_move).map(|it| node_of(before, it).operation.to_owned());
        let states = [format!("after {}", described(first)), "not".to_owned()];
        let nodes = [0, 1].map(|side| Some(self.stages[side].memory.events[pair[side]].node));
        self.add(Observed {
            unknown,
            ..Observed::state(described(second), states, nodes, self.world.unknowns.terms.truth(true))
        });
    }

    /// Pairs the volatile and atomic accesses by their bytes, and compares where they go and what they store.
    fn ordered_accesses(&mut self) -> Vec<Pair> {
        let [before, after] = self.stages;
        let [old_bytes, new_bytes] = self.stages.map(ordered_bytes);
        let known = HashSet::<_>::from_iter(old_bytes.iter().map(|it| &it.0));
        let added: Vec<_> = new_bytes.iter().filter(|it| !known.contains(&it.0)).collect();
        let by_identity =
            HashMap::<_, _>::from_iter(new_bytes.iter().map(|(identity, byte)| (identity, *byte)));
        if let Some((_, byte)) = added.first().filter(|_| !before.accesses_nowhere) {
            self.are_effects_changed = true;
            self.stop_at(format!("(a new {} that is volatile)", node_of(after, byte.event).operation));
        }
        let (mut pairs, mut lost) = (Vec::new(), None);
        for (identity, old) in &old_bytes {
            let Some(&new) = by_identity.get(identity) else {
                lost = lost.or(Some((identity, *old)));
                continue;
            };
            let (node, pair) = (node_of(before, old.event), [old.event, new.event]);
            let operand = |at: usize| {
                [0, 1].map(|side| Some(self.stages[side].memory.events[pair[side]].access()?.operands[at]))
            };
            let subject = |what: &str| Subject::Value(format!("{what} {}", described(node)));
            let address =
                Observed::new(subject("an address of"), [*old, new].map(|it| vec![it.address]), operand(0));
            let value = Observed::new(subject("a byte of"), [*old, new].map(|it| vec![it.value]), operand(1));
            self.add(address);
            if node.operation == "store" {
                self.add(value);
            }
            pairs.push(pair);
        }
        if let Some(((kind, ..), old)) = lost {
            // It may be among those that are new, at an address that is the same only where the stage is defined.
            let alike =
                added.iter().filter(|it| it.0.0 == *kind && it.1.address.width() == old.address.width());
            let is_elsewhere =
                self.world.unknowns.terms.all(alike.map(|it| !it.1.address.bits.equals(old.address.bits)));
            self.stop_at(node_of(before, old.event).operation);
            // Some versions of LLVM delete a volatile store of `undef`.
            if !old.value.is_undef() {
                self.add(Observed { is_violated: is_elsewhere, ..self.gone(old.event) });
            }
        }
        pairs
    }
}
