//! What a load or a store knows about the memory it touches.

use serde::{Deserialize, Serialize};

use super::{Opcode, Type};

/// The address space of private memory.
pub const PRIVATE: u32 = 5;
pub(crate) const FLAT: u32 = 0;
pub(crate) const GLOBAL: u32 = 1;
pub(crate) const REGION: u32 = 2;
pub(crate) const LOCAL: u32 = 3;
pub(crate) const CONSTANT: u32 = 4;
pub(crate) const CONSTANT_32_BIT: u32 = 6;
pub(crate) const BUFFER_FAT_POINTER: u32 = 7;
pub(crate) const BUFFER_RESOURCE: u32 = 8;

/// Whether one address may hold another value in each lane. A flat pointer may point into private memory.
pub(crate) fn is_per_lane(space: u32) -> bool {
    matches!(space, PRIVATE | FLAT)
}

/// Why an access exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Origin {
    /// It stores part of a demoted return value.
    Return,
    /// It comes from an instruction or a memory intrinsic.
    Ir,
    /// It moves a stack argument, a call's result or a temporary.
    Frame,
}

/// How a load fills the bits above those it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    /// With anything. This is also the case of a load that fills its whole type, and of a store.
    Any,
    /// With zeros.
    Zero,
    /// With copies of the sign bit.
    Sign,
}

impl Extension {
    pub(crate) fn opcode(self) -> Opcode {
        match self {
            Self::Any => Opcode::AnyExtend,
            Self::Zero => Opcode::ZeroExtend,
            Self::Sign => Opcode::SignExtend,
        }
    }
}

/// What the IR shows about the object that an address lies in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    #[default]
    Unknown,
    /// A global, or whatever a parameter points to, which is none of the numbered objects.
    Argument,
    /// Whatever a pointer from memory or from an integer points to, which is no hidden object.
    Loaded,
    /// The alloca, `noalias` parameter or `byval` parameter with this number.
    Distinct(u16),
    /// The alloca with this number, whose address is never stored or passed on.
    Hidden(u16),
    /// The stack slot with this index, which the back end made and the IR cannot reach.
    Temporary(u16),
}

impl Object {
    /// Whether no byte is in both.
    pub fn is_apart_from(self, other: Self) -> bool {
        use Object::*;
        [(self, other), (other, self)].into_iter().any(|pair| match pair {
            (Distinct(a) | Hidden(a), Distinct(b) | Hidden(b)) => a != b,
            (Distinct(_) | Hidden(_), Argument) | (Hidden(_), Loaded) => true,
            _ => false,
        })
    }
}

/// The memory operand of a load or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Memory {
    /// The type in memory, which may be narrower than the value.
    pub ty: Type,
    /// The address space.
    pub space: u32,
    /// The address is a multiple of two to this power.
    pub align_log2: u8,
    /// How a load widens `ty` to its result.
    pub extension: Extension,
    /// Whether the access is volatile or atomic, and so must stay as it is.
    pub volatile: bool,
    /// Why the access exists.
    pub origin: Origin,
    pub(crate) object: Object,
    pub(crate) nontemporal: bool,
    /// Whether nothing writes what it loads.
    pub(crate) invariant: bool,
    pub(crate) hints: Hints,
    /// How many bytes below the address are known to lie in an object. Only the experiments keep count.
    pub(crate) room: u16,
}

bitflags::bitflags! {
    /// What the IR says about an access that bears on the instruction for it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Hints: u8 {
        /// The pointer is the same in all lanes, whatever the graph shows.
        const UNIFORM = 1;
        /// `!amdgpu.noclobber`: the kernel has not written it before.
        const UNCLOBBERED = 1 << 1;
        const ATOMIC = 1 << 2;
        /// Sixteen bytes can be read there.
        const ROOMY = 1 << 3;
        /// The flat pointer was read from constant memory. The host wrote it, and cannot see a segment.
        const FROM_HOST = 1 << 4;
        /// It is one lane of a masked access, so the flags of its address are an IR pass's invention.
        const WAS_MASKED = 1 << 5;
    }
}

impl Memory {
    /// A plain access to an address that is a multiple of `align` bytes.
    pub fn new(ty: Type, space: u32, align: u64) -> Self {
        let align_log2 = align.trailing_zeros().min(32) as u8;
        Self {
            ty,
            space,
            align_log2,
            extension: Extension::Any,
            volatile: false,
            origin: Origin::Ir,
            object: Object::Unknown,
            nontemporal: false,
            invariant: false,
            hints: Hints::empty(),
            room: 0,
        }
    }

    /// The alignment in bytes.
    pub fn align(self) -> u64 {
        1 << self.align_log2
    }

    pub(crate) fn is_atomic(self) -> bool {
        self.hints.contains(Hints::ATOMIC)
    }

    /// AMDGPU's alias analysis: whether the address spaces of two accesses keep them apart.
    pub(crate) fn is_in_another_space(self, other: Self) -> bool {
        [(self, other), (other, self)].into_iter().any(|(a, b)| match (a.space, b.space) {
            _ if a.space == b.space => false,
            (LOCAL | PRIVATE, FLAT) => b.hints.contains(Hints::FROM_HOST),
            (LOCAL | PRIVATE | REGION, _) => true,
            _ => false,
        })
    }

    /// Whether it is to a stack slot that the back end made.
    pub(crate) fn is_temporary(self) -> bool {
        matches!(self.object, Object::Temporary(_))
    }

    /// The access to the part of this memory that starts `offset` bytes in.
    pub(crate) fn part(self, offset: u64, ty: Type) -> Self {
        let align_log2 = self.align_log2.min(offset.trailing_zeros() as u8);
        let room = self.room.saturating_add(offset.try_into().unwrap_or(0));
        Self { ty, align_log2, extension: Extension::Any, room, ..self }
    }

    /// The access to a lane of this memory whose index is not known.
    pub(crate) fn any_lane(self, ty: Type) -> Self {
        Self { room: self.room, ..self.part(ty.bytes().into(), ty) }
    }
}
