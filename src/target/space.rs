//! The address spaces, one row each.

use super::{Feature, Form, Generation, Subtarget};
use crate::dag::{FLAT, LOCAL, PRIVATE, REGION, Type};

/// How one address space is reached.
struct Space {
    /// Whether a pointer is a 32-bit offset into a segment, whose null is all ones.
    is_segment: bool,
    /// Whether the hardware can reach it at any alignment, once that mode is switched on.
    can_be_unaligned: fn(&Subtarget) -> bool,
    /// Whether a wide access that is aligned to half its size is still fast, as two halves.
    pairs_halves: bool,
    /// The most bytes that one instruction moves, and that stores are merged to.
    most_bytes: fn(&Subtarget) -> u32,
    /// The instructions that reach it. Accesses are legalised, selected and reported only if it has some.
    form: fn(&Subtarget) -> Option<Form>,
}

const GLOBAL_MEMORY: Space = Space {
    is_segment: false,
    can_be_unaligned: |target| target.has(Feature::UNALIGNED_BUFFER),
    pairs_halves: false,
    most_bytes: |_| 16,
    form: |_| None,
};

const FLAT_MEMORY: Space = Space { can_be_unaligned: PRIVATE_MEMORY.can_be_unaligned, ..GLOBAL_MEMORY };

const LOCAL_MEMORY: Space = Space {
    is_segment: true,
    can_be_unaligned: |target| target.generation >= Generation::Gfx9,
    pairs_halves: true,
    most_bytes: |_| 8,
    form: |_| None,
};

const PRIVATE_MEMORY: Space = Space {
    is_segment: true,
    can_be_unaligned: |target| target.has(Feature::UNALIGNED_SCRATCH),
    pairs_halves: false,
    most_bytes: |target| match () {
        () if target.uses_flat_scratch() || target.has(Feature::ELEMENT_SIZE_16) => 16,
        () if target.has(Feature::ELEMENT_SIZE_8) => 8,
        () => 4,
    },
    form: |target| Some(if target.uses_flat_scratch() { Form::Scratch } else { Form::Mubuf }),
};

fn row(space: u32) -> &'static Space {
    match space {
        FLAT => &FLAT_MEMORY,
        REGION | LOCAL => &LOCAL_MEMORY,
        PRIVATE => &PRIVATE_MEMORY,
        _ => &GLOBAL_MEMORY,
    }
}

/// Whether a pointer into `space` is a 32-bit offset into a segment, whose null is all ones.
pub(crate) fn is_segment(space: u32) -> bool {
    row(space).is_segment
}

impl Subtarget {
    /// The instructions that reach `space`, if the model selects its accesses.
    pub fn form(&self, space: u32) -> Option<Form> {
        (row(space).form)(self)
    }

    pub fn selects(&self, space: u32) -> bool {
        self.form(space).is_some()
    }

    /// The most bytes that one instruction moves, and that stores are merged to.
    pub fn most_bytes(&self, space: u32) -> u32 {
        (row(space).most_bytes)(self)
    }

    /// LLVM's `allowsMisalignedMemoryAccesses`: whether an access may be less aligned than its size.
    pub fn allows_misaligned(&self, space: u32, align: u64) -> bool {
        align >= 4 || (row(space).can_be_unaligned)(self) && self.has(Feature::UNALIGNED_MODE)
    }

    /// Whether LLVM takes such an access to be fast, too.
    pub fn is_fast_misaligned(&self, ty: Type, space: u32, align: u64) -> bool {
        let least = if row(space).pairs_halves { u64::from(ty.bytes() / 2) } else { 0 };
        self.allows_misaligned(space, if align >= least { align } else { 1 })
    }

    /// LLVM's `allowsMemoryAccess`: whether an access needs no splitting for its alignment, and is fast.
    pub fn allows_access(&self, ty: Type, space: u32, align: u64) -> bool {
        align >= u64::from(ty.bytes()).next_power_of_two() || self.is_fast_misaligned(ty, space, align)
    }
}
