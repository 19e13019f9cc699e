//! How far below its address the object of an access is known to reach.
//!
//! Reassociation moves constants about, so the flag of the last addition says nothing of the selector's
//! base. A distance from the address does: any base that is no further below lies in the object too.

use hashbrown::HashMap;

use super::builder::Builder;
use super::promises::Subject;
use super::{Promise, Promised, registers_written};
use crate::dag::{Barriers, FLAT, Flags, Hints, I32, Value};
use crate::targets::is_segment;

/// A chain of constant steps is followed this far.
const MOST_STEPS: usize = 64;

impl Builder<'_, '_> {
    /// Records the room of each access in the finished block, and of each register that the block writes.
    pub(super) fn record_rooms(&mut self, promises: &[Promise<Subject>]) {
        // The pointers that are promised to be into an object, each with the first place at which it is.
        let mut objects = HashMap::new();
        for promise in promises.iter().filter(|promise| promise.kind == Promised::Dereferenceable) {
            if let Subject::Value(pointer) = promise.subject {
                objects.entry(pointer).or_insert(promise.source.order);
            }
        }
        let barriers = (!objects.is_empty()).then(|| Barriers::new(&self.dag));
        for id in self.dag.ids() {
            let Some((memory, address)) = self.dag[id].memory().zip(self.dag[id].address()) else { continue };
            let is_reached = |place: u32| {
                barriers.as_ref().is_some_and(|it| it.leads_to(self.dag[id].source.order, place))
            };
            let is_object = |pointer: Value| objects.get(&pointer).is_some_and(|&place| is_reached(place));
            let room = match memory.space {
                _ if memory.hints.contains(Hints::WAS_MASKED) => 0,
                FLAT => self.flat_room(address),
                space => self.segment_room(address, is_object).filter(|_| is_segment(space)).unwrap_or(0),
            };
            self.dag.set_room(id, room.clamp(0, u16::MAX.into()) as u16);
        }
        for (reg, value) in registers_written(&self.dag).filter(|&(_, value)| self.dag.ty(value) == I32) {
            self.function.frame.registers[reg.0 as usize].room =
                self.segment_room(value, |it| objects.contains_key(&it));
        }
    }

    /// The constant steps that lead to `pointer`, the last first: each one's start, size and flags.
    fn constant_steps(&self, pointer: Value) -> impl Iterator<Item = (Value, i64, Flags)> {
        let step = |pointer: Value| match *self.dag[pointer].operands() {
            [start, size] if self.dag[pointer].is_any_add() => {
                let size =
                    self.dag.as_signed(size).filter(|size| (1..1 << 24).contains(&size.unsigned_abs()))?;
                Some((start, size, self.dag[pointer].flags()))
            }
            _ => None,
        };
        std::iter::successors(step(pointer), move |&(start, ..)| step(start)).take(MOST_STEPS)
    }

    /// Two flat objects may lie in different apertures, so only an unbroken run of `inbounds` steps counts.
    fn flat_room(&self, address: Value) -> i64 {
        let steps = self.constant_steps(address).take_while(|(.., flags)| flags.contains(Flags::INBOUNDS));
        let distances = steps.scan(0, |distance, (_, size, _)| {
            *distance += size;
            Some(*distance)
        });
        distances.max().unwrap_or(0)
    }

    /// The greatest distance down to a pointer into some object, which is thus not negative.
    fn segment_room(&self, pointer: Value, is_object: impl Fn(Value) -> bool) -> Option<i64> {
        let (mut start, mut distance, mut room) = (pointer, 0, None);
        for (below, size, flags) in self.constant_steps(pointer) {
            let ends = flags.contains(Flags::INBOUNDS).then_some(distance.max(distance + size));
            room = room.max(ends).max(is_object(start).then_some(distance));
            (start, distance) = (below, distance + size);
        }
        let read =
            self.dag.register_read(start).and_then(|reg| self.function.frame.registers[reg.0 as usize].room);
        let below_start = read.max(is_object(start).then_some(0));
        room.max(below_start.map(|below| distance + below)).filter(|room| room.abs() < 1 << 30)
    }
}
