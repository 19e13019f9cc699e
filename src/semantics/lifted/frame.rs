//! Where the stack objects lie.
//!
//! From the frame's base up come the incoming arguments, the objects of the machine code, the allocas that the passes
//! have removed, and the arguments of calls. All private memory above the base belongs to the function.

use std::ops::Range;

use hashbrown::HashMap;

use super::header::entries;
use super::{Aperture, Lifted, unknown};
use crate::semantics::terms::term::Term;
use crate::syntax::ir::{Body, DataLayout, Detail, Opcode};
use crate::syntax::mir;

/// Objects lie this far apart, so that a run that leaves one does not at once reach the next.
const GAP: u64 = 16;

struct Object {
    name: String,
    bytes: Range<u64>,
}

pub(crate) struct Frame<'t> {
    /// A private address. Every other place is an offset from it.
    pub base: Term<'t>,
    pub(super) align: u64,
    /// Where the incoming arguments end.
    pub incoming: u64,
    /// Where the arguments of calls start.
    pub(super) outgoing: u64,
    /// The offsets of `%stack.N` and of `%fixed-stack.N`.
    pub(super) places: [HashMap<u32, u64>; 2],
    objects: Vec<Object>,
    /// What a callee can reach, besides its arguments.
    pub(super) escaped: Vec<Range<u64>>,
}

/// An alloca's bytes, and whether the machine code has an object for it.
pub(super) type Placed = HashMap<u32, (Range<u64>, bool)>;

impl<'t> Frame<'t> {
    pub(super) fn new(base: Term<'t>, code: &mir::Function, incoming: u64) -> Lifted<Self> {
        let (places, objects, escaped) = Default::default();
        let mut frame = Self { base, align: 16, incoming, outgoing: incoming, places, objects, escaped };
        for entry in entries(code, "stack") {
            let (Some(id), Some(size)) = (entry.number("id"), entry.number("size").filter(|&it| it > 0))
            else {
                return unknown("a stack object of variable size");
            };
            let bytes = frame.reserve(size.into(), entry.number("alignment").unwrap_or(1).into());
            frame.places[0].insert(id, bytes.start);
            frame.objects.push(Object { name: entry.text("name").to_owned(), bytes });
        }
        let fixed = entries(code, "fixedStack");
        frame.places[1].extend(
            fixed.iter().filter_map(|it| Some((it.number("id")?, it.number("offset").unwrap_or(0).into()))),
        );
        Ok(frame)
    }

    fn reserve(&mut self, size: u64, align: u64) -> Range<u64> {
        let align = align.next_power_of_two();
        let start = self.outgoing.next_multiple_of(align);
        (self.align, self.outgoing) = (self.align.max(align), (start + size + GAP).next_multiple_of(16));
        start..start + size
    }

    /// Gives each alloca the object of its name. One without a name gets the next such object of its size.
    pub(super) fn place(&mut self, body: &Body, layout: &DataLayout) -> Lifted<Placed> {
        let mut free = HashMap::<_, Vec<_>>::new();
        for Object { name, bytes } in self.objects.iter().rev() {
            free.entry((name.clone(), bytes.end - bytes.start)).or_default().push(bytes.clone());
        }
        let mut placed = Placed::new();
        for (index, instruction) in (0..).zip(body.instructions).filter(|it| it.1.opcode == Opcode::Alloca) {
            let count = instruction.operands.first().map_or(Some(1), |it| it.uniform_bits());
            let (Detail::Alloca(&(ty, align)), Some(count), true) =
                (instruction.detail, count, body.blocks[0].instructions.contains(&index))
            else {
                return unknown("a dynamic alloca");
            };
            let Ok(size) = u32::try_from(layout.extent(ty).size.saturating_mul(count).max(1)) else {
                return unknown("(too large)");
            };
            let name = if instruction.name.parse::<u32>().is_ok() { "" } else { instruction.name };
            let own = free.get_mut(&(name.to_owned(), size.into())).and_then(Vec::pop);
            placed.insert(
                index,
                own.map_or_else(|| (self.reserve(size.into(), align), false), |it| (it, true)),
            );
        }
        Ok(placed)
    }

    pub(super) fn pointer(&self, offset: u64) -> Term<'t> {
        self.base + self.base.like(offset)
    }

    pub(super) fn address(&self, offset: u64) -> Term<'t> {
        Aperture::Private.flat(self.pointer(offset))
    }

    pub fn has_objects(&self) -> bool {
        self.outgoing > 0
    }

    pub fn has(&self, address: Term<'t>) -> Term<'t> {
        Aperture::Private.has(address) & !address.field(0, 32).is_below(self.base)
    }

    /// The parts of the frame that a callee can see, as offsets.
    pub fn seen_by_callees(&self) -> impl Iterator<Item = Range<u64>> {
        self.escaped.iter().cloned().chain(std::iter::once(self.outgoing..1 << 31))
    }
}
