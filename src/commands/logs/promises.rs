//! What the later stage promises of its addresses and accesses. It may promise only what the earlier one does, since the
//! selector and the scheduler will rely on it.

use disjoint::DisjointSet;
use hashbrown::{HashMap, HashSet};

use super::observed::{Observations, Observed, Subject};
use crate::semantics::printed::encode::{Encoded, Trust};
use crate::semantics::printed::events::{Access, Action, Event};
use crate::semantics::printed::places::{Group, Object, Place};
use crate::semantics::printed::unknowns::AssumedBits;
use crate::semantics::printed::value::Lane;
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Term;
use crate::syntax::log::MemoryOperand;

const ALIGNMENT: &str = "(an alignment that the log does not bear out)";
const INBOUNDS: &str = "(the flag inbounds)";
const LIFETIMES: &str = "(the lifetimes of stack objects)";
const NEW_ASSERTION: &str = "(a new assertion, as of a work group's size)";
const NEW_STORE: &str = "(a store to other bytes)";
const NOWHERE: &str = "(an access through undef)";

/// One thing that a memory operand says of the bytes that it covers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Promise<'g> {
    Space(u32),
    /// A qualifier such as `invariant`, or metadata such as `!tbaa !3`.
    Word(&'g str),
    /// The pointer that they are based on, with the offset in their group at which that points.
    Pointer(&'g str, i64),
}

fn promises<'g>(operand: MemoryOperand<'g>, place: Place) -> impl Iterator<Item = Promise<'g>> {
    let words =
        operand.qualifiers().filter(|word| !["load", "store"].contains(word)).chain(operand.metadata());
    // LLVM prints `unknown-address + 4` for an offset from no pointer.
    let pointer = operand.pointer().filter(|it| it.0 != "unknown-address");
    let pointer = pointer.map(|(name, offset)| Promise::Pointer(name, place.offset.wrapping_sub(offset)));
    words.map(Promise::Word).chain([Promise::Space(operand.space())]).chain(pointer)
}

fn operand<'g>(stage: &Encoded<'_, 'g>, event: &Event) -> MemoryOperand<'g> {
    stage.graph.nodes[event.node].memory()
}

/// LLVM prints an alignment only where it is not the size.
fn alignment(operand: MemoryOperand, access: &Access) -> u32 {
    operand.align().unwrap_or(access.bytes.len() as u32).max(1)
}

/// For each group, the highest alignment of an access and that one's offset. It implies those of all the others.
pub(super) fn best_alignments(stage: &Encoded) -> HashMap<Group, (u32, i64)> {
    let mut best = HashMap::new();
    for (event, access) in stage.memory.accesses() {
        let own = (alignment(operand(stage, event), access), access.place.offset);
        let own = if own.0.is_power_of_two() { own } else { (1, 0) };
        best.entry(access.place.group).and_modify(|best| *best = own.max(*best)).or_insert(own);
    }
    best
}

impl<'t> Observations<'_, 't> {
    pub(super) fn promises(&mut self) {
        let [before, after] = self.stages;
        let markers = self.stages.map(|stage| {
            let markers =
                stage.memory.events.iter().filter(|it| matches!(it.action, Action::Lifetime { .. }));
            markers.fold(0, |sum: u64, it| sum.wrapping_add(it.digest))
        });
        if markers[0] != markers[1] {
            self.stop_at(LIFETIMES);
        }
        self.new_assertions();
        // After an access through poison, anything may happen.
        if before.accesses_nowhere {
            return;
        } else if after.accesses_nowhere {
            self.stop_at(NOWHERE);
        }
        self.addresses();
        self.memory_operands();
        self.alignments();
        self.inbounds_steps();
    }

    /// An assertion about a new register must say no more than the earlier stage does of the input that it replaces.
    fn new_assertions(&mut self) {
        let [before, after] = self.stages;
        let mut known = HashMap::<u32, Vec<AssumedBits>>::new();
        before
            .assumptions
            .iter()
            .for_each(|&(term, assumed, _)| known.entry(term.index).or_default().push(assumed));
        let is_new = |&(term, assumed, node): &(Term, AssumedBits, usize)| {
            let mut known = known.get(&term.index).into_iter().flatten();
            after.graph.nodes[node].operation.starts_with("Assert")
                && !known.any(|it| it.implies(assumed, term.width()))
        };
        if after.assumptions.iter().any(is_new) {
            self.stop_at(NEW_ASSERTION);
        }
    }

    /// The earlier stage is taken to be defined, so the later one must not access a poison address.
    fn addresses(&mut self) {
        let [before, after] = self.stages;
        let groups = HashSet::<Group>::from_iter(before.memory.accesses().map(|it| it.1.place.group));
        let mut seen = HashSet::<_>::from_iter(before.memory.accesses().map(|it| it.1.address.poison.index));
        for (event, access) in after.memory.accesses().filter(|it| seen.insert(it.1.address.poison.index)) {
            // Only the target knows where its own tables lie.
            if let Trust::NewInputs(first) = after.trust
                && !groups.contains(&access.place.group)
                && self.world.unknowns.depends_on_input_since(access.address.bits, first)
            {
                continue;
            }
            let node = &after.graph.nodes[event.node];
            let (subject, states) =
                (format!("the address of the {} {}", node.operation, node.name), ["defined", "poison"]);
            let mut observed =
                Observed::state(subject, states.map(str::to_owned), [None; 2], access.address.is_poison());
            (observed.values[1], observed.sources[1]) = (vec![access.address], Some(access.operands[0]));
            self.add(observed);
        }
    }

    fn memory_operands(&mut self) {
        let [before, after] = self.stages;
        let mut earlier = HashMap::<Place, Vec<(bool, Promise)>>::new();
        for (event, access) in before.memory.accesses() {
            let made: Vec<_> =
                promises(operand(before, event), access.place).map(|it| (event.only_reads(), it)).collect();
            for place in access.places() {
                let known = earlier.entry(place).or_default();
                known.extend(Vec::from_iter(made.iter().filter(|it| !known.contains(it))));
            }
        }
        let groups = HashSet::<Group>::from_iter(before.memory.accesses().map(|it| it.1.place.group));
        for (event, access) in after.memory.accesses() {
            let known: Vec<_> = access.places().filter_map(|place| earlier.get(&place)).collect();
            let is_stored = |it: &&Vec<(bool, Promise)>| it.iter().any(|it| !it.0);
            if !event.only_reads()
                && groups.contains(&access.place.group)
                && known.iter().copied().filter(is_stored).count() < access.bytes.len()
            {
                self.stop_at(NEW_STORE);
            }
            // Memory that the earlier stage does not touch is the back end's own, such as a constant pool.
            let is_kept = |promise: &Promise| {
                known.is_empty() || known.iter().any(|it| it.iter().any(|it| it.1 == *promise))
            };
            match promises(operand(after, event), access.place).find(|it| !is_kept(it)) {
                Some(Promise::Space(_)) => self.stop_at("(another address space)"),
                Some(Promise::Word(word)) => {
                    self.stop_at(format!("(a new {})", word.split(' ').next().unwrap_or(word)))
                }
                Some(Promise::Pointer(..)) => self.stop_at("(another pointer in a memory operand)"),
                None => {}
            }
        }
    }

    fn alignments(&mut self) {
        let [before, after] = self.stages;
        let best = best_alignments(before);
        for (event, access @ &Access { address, place, .. }) in after.memory.accesses() {
            let align = alignment(operand(after, event), access);
            let follows = |&(known, offset): &(u32, i64)| {
                known >= align && place.offset.wrapping_sub(offset) % i64::from(align) == 0
            };
            // A log does not show how a global is aligned, so that is taken to be what LLVM says.
            let is_known = matches!(event.reach.object, Some(Object::Global(_)))
                || best.get(&place.group).map_or(event.reach.is_constant, follows);
            if is_known || !align.is_power_of_two() && operand(after, event).align().is_none() {
                continue;
            } else if !self.world.is_always_aligned(address.bits, align) {
                return self.stop_at(ALIGNMENT);
            }
            let low = address.moved(|bits| bits & bits.like(align - 1));
            let values = [vec![Lane::exact(low.bits.like(0))], vec![low]];
            let observed = Observed::new(Subject::Value(ALIGNMENT.to_owned()), values, [None; 2]);
            self.add(Observed { unknown: Some(ALIGNMENT.to_owned()), ..observed });
        }
    }

    /// An `inbounds` step stays in one object. The log shows that only of the earlier stage's steps, and of the bytes from
    /// one access to another at a constant distance.
    fn inbounds_steps(&mut self) {
        let [old_steps, new_steps] = self.stages.map(|stage| self.steps(stage));
        let mut spans = HashMap::<Group, (i64, i64)>::new();
        for stage in self.stages.into_iter().filter(|_| !new_steps.is_empty()) {
            for (_, access) in stage.memory.accesses() {
                let first = self.world.place(0, access.address.bits);
                let end = first.plus(access.bytes.len()).offset;
                let span = spans.entry(first.group).or_insert((first.offset, end));
                *span = (span.0.min(first.offset), span.1.max(end));
            }
        }
        for &[a, b] in old_steps.iter().filter(|[a, b]| a.group == b.group) {
            let (low, high) = (a.offset.min(b.offset), a.offset.max(b.offset));
            if let Some(span) = spans.get_mut(&a.group).filter(|span| low <= span.1 && span.0 <= high) {
                *span = (span.0.min(low), span.1.max(high));
            }
        }
        let (mut numbers, mut objects) = (HashMap::new(), DisjointSet::new());
        let mut number = |place: Place, objects: &mut DisjointSet| {
            let span = spans.get(&place.group).filter(|span| (span.0..=span.1).contains(&place.offset));
            *numbers
                .entry(Place { offset: span.map_or(place.offset, |span| span.0), ..place })
                .or_insert_with(|| objects.add_singleton())
        };
        for step in old_steps {
            let [a, b] = step.map(|it| number(it, &mut objects));
            objects.join(a, b);
        }
        let is_known = |step: [Place; 2]| {
            let [a, b] = step.map(|it| number(it, &mut objects));
            objects.is_joined(a, b)
        };
        if !new_steps.into_iter().all(is_known) {
            self.stop_at(INBOUNDS);
        }
    }

    /// The pointer and the result of each of a stage's `inbounds` steps.
    fn steps(&self, stage: &Encoded<'t, '_>) -> Vec<[Place; 2]> {
        let nodes = stage.graph.nodes.iter().enumerate().filter(|(_, node)| node.flags.contains(&"inbounds"));
        let ends = nodes
            .filter_map(|(index, node)| stage.value(*node.operands.first()?).zip(stage.value((index, 0))));
        let lanes = ends.flat_map(|(pointers, results)| pointers.iter().zip(results.iter()));
        let lanes = lanes.filter(|(a, b)| a.width() == b.width() && a.width() <= 64);
        lanes.map(|(a, b)| [a, b].map(|it| self.world.place(0, it.bits))).collect()
    }
}
