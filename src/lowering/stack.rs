//! A function's stack objects, like LLVM's `MachineFrameInfo`.

use std::ops::Index;

use crate::dag::Slot;

/// The stack pointer is aligned to this many bytes.
pub(crate) const STACK_ALIGN: u64 = 16;

/// The alignment of a place in an argument area.
pub(super) fn align_at(offset: u64) -> u64 {
    1 << (offset | STACK_ALIGN).trailing_zeros()
}

/// An alloca, a temporary or a stack argument.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StackObject {
    pub bytes: u64,
    /// For a fixed object, its place among the incoming arguments.
    pub offset: Option<u64>,
}

#[derive(Debug, Default)]
pub(crate) struct Stack {
    /// A slot's object is at its index, or at `-1 - index` if that is negative.
    objects: Vec<StackObject>,
    /// From the first fixed object to the end of the last.
    pub argument_bytes: u64,
    /// The leading zeros of every address.
    pub high_zeros: u8,
}

impl Stack {
    pub fn new(high_zeros: u32) -> Self {
        Self { high_zeros: high_zeros as u8, ..Self::default() }
    }

    pub fn add(&mut self, bytes: u64, align: u64) -> Slot {
        self.push(StackObject { bytes, offset: None }, align)
    }

    /// An object among the incoming arguments.
    pub fn add_fixed(&mut self, bytes: u64, offset: u64) -> Slot {
        self.push(StackObject { bytes, offset: Some(offset) }, align_at(offset))
    }

    /// Makes sure that `slot` has an object. Each object that this adds has one byte.
    pub fn make_room_for(&mut self, slot: Slot) {
        let count = self.objects.len().max(slot.index.max(-1 - slot.index) as usize + 1);
        self.objects.resize(count, StackObject { bytes: 1, offset: None });
    }

    fn push(&mut self, object: StackObject, align: u64) -> Slot {
        let (place, high_zeros) = (self.objects.len() as i32, self.high_zeros);
        self.objects.push(object);
        self.argument_bytes =
            self.argument_bytes.max(object.offset.map_or(0, |at| at.saturating_add(object.bytes)));
        let align_log2 = (align.trailing_zeros() as u8).min(32 - high_zeros);
        Slot { index: if object.offset.is_some() { -1 - place } else { place }, align_log2, high_zeros }
    }
}

impl Index<Slot> for Stack {
    type Output = StackObject;

    fn index(&self, slot: Slot) -> &StackObject {
        &self.objects[slot.index.max(-1 - slot.index) as usize]
    }
}
