//! The address spaces, one row each.

use serde::{Deserialize, Serialize};

use super::{Feature, Form, Generation, Subtarget};
use crate::dag::{
    BUFFER_RESOURCE, CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL, Hints, LOCAL, Memory, PRIVATE, REGION, Type,
};

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Space {
    /// `addrspace(5)`: the stack.
    Private,
    /// `addrspace(3)`: LDS.
    Local,
    /// `addrspace(2)`: GDS.
    Region,
    /// `addrspace(1)`.
    Global,
    /// `addrspace(4)` and `addrspace(6)`, with kernel arguments.
    Constant,
    /// `addrspace(0)`, which may point into any of private, local and global memory.
    Flat,
    /// What the buffer intrinsics reach through a resource.
    Buffer,
}

impl Space {
    /// Every space.
    pub const ALL: &[Self] =
        &[Self::Private, Self::Local, Self::Region, Self::Global, Self::Constant, Self::Flat, Self::Buffer];

    pub(crate) fn of(address_space: u32) -> Option<Self> {
        Some(match address_space {
            FLAT => Self::Flat,
            GLOBAL => Self::Global,
            REGION => Self::Region,
            LOCAL => Self::Local,
            CONSTANT | CONSTANT_32_BIT => Self::Constant,
            PRIVATE => Self::Private,
            BUFFER_RESOURCE => Self::Buffer,
            _ => return None,
        })
    }

    pub(super) fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// An access to several 32-bit words, which needs no splitting for its alignment.
#[derive(Clone, Copy)]
pub(crate) struct Wide {
    pub memory: Memory,
    pub words: u32,
    pub is_load: bool,
    pub is_divergent: bool,
}

/// What legalisation does to a [`Wide`] access.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WideStep {
    Keep,
    Halve,
    /// One access for each word.
    Scalarize,
    /// Three words are read as four.
    Widen,
}

/// How one address space is reached.
struct Row {
    /// Whether a pointer is a 32-bit offset into a segment, whose null is all ones.
    is_segment: bool,
    /// LLVM's `allowsMisalignedMemoryAccessesImpl`, for a size and an alignment in bytes. `None` forbids the
    /// access, 0 is slow, and 1 is fast enough to merge stores into but too slow to keep a wide access whole.
    speed: fn(&Subtarget, u32, u64) -> Option<u32>,
    /// The most bytes that stores are merged to.
    most_bytes: fn(&Subtarget) -> u32,
    wide_step: fn(&Subtarget, Wide) -> WideStep,
    /// The instructions that reach it at an address that differs between lanes.
    form: fn(&Subtarget) -> Form,
}

const FAST: u32 = 2;

const GLOBAL_MEMORY: Row = Row {
    is_segment: false,
    speed: |target, _, align| {
        (align >= 4 || target.has(Feature::UNALIGNED_BUFFER | Feature::UNALIGNED_MODE)).then_some(FAST)
    },
    most_bytes: |_| 16,
    wide_step: |target, wide| {
        let is_scalar =
            wide.is_load && target.is_scalar_load(wide.memory, wide.is_divergent) && wide.words < 32;
        let has_three = target.has_three_words(is_scalar);
        let may_overread =
            wide.is_load && (wide.memory.align() >= 8 || wide.memory.hints.contains(Hints::ROOMY));
        match wide.words {
            3 if has_three => WideStep::Keep,
            3 if may_overread => WideStep::Widen,
            words if words.is_power_of_two() && (is_scalar || words <= 4) => WideStep::Keep,
            _ => WideStep::Halve,
        }
    },
    form: |target| match () {
        () if target.generation >= Generation::Gfx9 => Form::Global,
        () if target.generation == Generation::Gfx8 || target.has(Feature::FLAT_FOR_GLOBAL) => Form::Flat,
        () => Form::Mubuf,
    },
};

const FLAT_MEMORY: Row = Row {
    speed: PRIVATE_MEMORY.speed,
    wide_step: |target, wide| match () {
        () if target.misplaces_misaligned_lds() && wide.memory.align() < u64::from(4 * wide.words) => {
            WideStep::Halve
        }
        // Before gfx9 a flat instruction moves no more of private memory than MUBUF does.
        () if target.generation < Generation::Gfx9 && target.has(Feature::FLAT_SCRATCH_INIT) => {
            (PRIVATE_MEMORY.wide_step)(target, wide)
        }
        () => (GLOBAL_MEMORY.wide_step)(target, wide),
    },
    form: |_| Form::Flat,
    ..GLOBAL_MEMORY
};

const BUFFER_MEMORY: Row = Row { form: |_| Form::Mubuf, ..GLOBAL_MEMORY };

const LOCAL_MEMORY: Row = Row {
    is_segment: true,
    speed: lds_speed,
    most_bytes: |_| 8,
    wide_step: |target, wide| match lds_speed(target, 4 * wide.words, wide.memory.align()) {
        Some(FAST) => WideStep::Keep,
        _ => WideStep::Halve,
    },
    form: |_| Form::Ds,
};

const PRIVATE_MEMORY: Row = Row {
    is_segment: true,
    speed: |target, _, align| {
        (align >= 4 || target.has(Feature::UNALIGNED_SCRATCH | Feature::UNALIGNED_MODE)).then_some(FAST)
    },
    most_bytes: |target| match () {
        () if target.uses_flat_scratch() || target.has(Feature::ELEMENT_SIZE_16) => 16,
        () if target.has(Feature::ELEMENT_SIZE_8) => 8,
        () => 4,
    },
    wide_step: |target, wide| match target.most_bytes(PRIVATE) / 4 {
        1 => WideStep::Scalarize,
        most if wide.words > most || wide.words == 3 && !wide.is_load && !target.uses_flat_scratch() => {
            WideStep::Halve
        }
        _ => WideStep::Keep,
    },
    form: |target| if target.uses_flat_scratch() { Form::Scratch } else { Form::Mubuf },
};

/// An access of two or four words that is aligned to half its size is a `ds2`, which gfx6 avoids.
fn lds_speed(target: &Subtarget, bytes: u32, align: u64) -> Option<u32> {
    let is_unaligned_mode = target.generation >= Generation::Gfx9 && target.has(Feature::UNALIGNED_MODE);
    let natural = u64::from(bytes.next_power_of_two());
    let needed = match bytes {
        _ if align < 4 && !is_unaligned_mode && align < natural => return None,
        ..=4 => return Some(if align >= natural { FAST } else { 0 }),
        _ if align < natural && target.misplaces_misaligned_lds() => return None,
        8 if target.generation >= Generation::Gfx7 => 4,
        8 => 8,
        12 if target.has_three_words(false) => 16,
        16 if target.has(Feature::CI_INSTRUCTIONS | Feature::DS_128) => 8,
        _ => return None,
    };
    match align {
        _ if align >= needed => Some(FAST),
        // Narrower accesses would be no better aligned, and so no faster.
        ..4 => Some(FAST),
        _ => is_unaligned_mode.then_some(1),
    }
}

fn row(space: u32) -> &'static Row {
    match space {
        FLAT => &FLAT_MEMORY,
        REGION | LOCAL => &LOCAL_MEMORY,
        PRIVATE => &PRIVATE_MEMORY,
        BUFFER_RESOURCE => &BUFFER_MEMORY,
        _ => &GLOBAL_MEMORY,
    }
}

/// Whether a pointer into `space` is a 32-bit offset into a segment, whose null is all ones.
pub(crate) fn is_segment(space: u32) -> bool {
    row(space).is_segment
}

/// Whether the accesses to `space` are legalised and given instructions.
pub(crate) fn is_selected(space: u32) -> bool {
    Space::of(space).is_some()
}

impl Subtarget {
    pub fn reports(&self, space: u32) -> bool {
        Space::of(space).is_some_and(|space| self.reported & space.bit() != 0)
    }

    /// The instructions that reach `space` at an address that differs between lanes.
    pub fn form(&self, space: u32) -> Form {
        (row(space).form)(self)
    }

    /// The most bytes that stores are merged to.
    pub fn most_bytes(&self, space: u32) -> u32 {
        (row(space).most_bytes)(self)
    }

    pub fn wide_step(&self, wide: Wide) -> WideStep {
        if wide.memory.hints.contains(Hints::ATOMIC) {
            WideStep::Keep
        } else {
            (row(wide.memory.space).wide_step)(self, wide)
        }
    }

    /// LLVM's `isUniformLoad`: whether the scalar unit can load it.
    pub fn is_scalar_load(&self, memory: Memory, is_divergent: bool) -> bool {
        let is_unchanged = match memory.space {
            CONSTANT | CONSTANT_32_BIT => true,
            GLOBAL => {
                let is_unclobbered = !memory.volatile && memory.hints.contains(Hints::UNCLOBBERED);
                memory.invariant || is_unclobbered && self.has(Feature::SCALARIZE_GLOBAL_LOADS)
            }
            _ => false,
        };
        let bytes = u64::from(memory.ty.bytes());
        is_unchanged
            && (!is_divergent || memory.hints.contains(Hints::UNIFORM))
            && !memory.hints.contains(Hints::ATOMIC)
            && memory.align() >= bytes.min(4)
            && (bytes >= 4 || self.generation >= Generation::Gfx12)
    }

    fn misplaces_misaligned_lds(&self) -> bool {
        self.has(Feature::LDS_MISALIGNED_BUG) && !self.has(Feature::CU_MODE)
    }

    /// LLVM's `allowsMisalignedMemoryAccesses`: whether an access may be less aligned than its size.
    pub fn allows_misaligned(&self, ty: Type, space: u32, align: u64) -> bool {
        (row(space).speed)(self, ty.bytes(), align).is_some()
    }

    /// Whether a misaligned access is allowed, and LLVM also takes it to be fast.
    pub fn is_fast_misaligned(&self, ty: Type, space: u32, align: u64) -> bool {
        (row(space).speed)(self, ty.bytes(), align).is_some_and(|speed| speed > 0)
    }

    /// LLVM's `allowsMemoryAccess`: whether an access needs no splitting for its alignment, and is fast.
    pub fn allows_access(&self, ty: Type, space: u32, align: u64) -> bool {
        align >= u64::from(ty.bytes()).next_power_of_two() || self.is_fast_misaligned(ty, space, align)
    }
}
