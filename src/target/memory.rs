//! Which accesses and immediates the memory instructions take.

use std::ops::RangeInclusive;

use super::{Feature, Generation, Subtarget};
use crate::dag::{FLAT, LOCAL, PRIVATE, Type};

impl Subtarget {
    /// The most bytes that one private access moves.
    pub fn max_private_bytes(&self) -> u32 {
        if self.uses_flat_scratch() || self.has(Feature::ELEMENT_SIZE_16) {
            16
        } else if self.has(Feature::ELEMENT_SIZE_8) {
            8
        } else {
            4
        }
    }

    /// The most bytes that stores in this address space are merged to.
    pub fn max_merged_bytes(&self, space: u32) -> u32 {
        match space {
            PRIVATE => self.max_private_bytes(),
            LOCAL => 8,
            _ => 16,
        }
    }

    /// Whether an access in this address space may be less aligned than its size.
    pub fn allows_misaligned_in(&self, space: u32, align: u64) -> bool {
        let hardware = match space {
            PRIVATE | FLAT => self.has(Feature::UNALIGNED_SCRATCH),
            LOCAL => self.generation >= Generation::Gfx9,
            _ => self.has(Feature::UNALIGNED_BUFFER),
        };
        align >= 4 || hardware && self.has(Feature::UNALIGNED_MODE)
    }

    /// Whether LLVM takes such an access to be fast, too.
    pub fn is_fast_misaligned(&self, ty: Type, space: u32, align: u64) -> bool {
        match space {
            LOCAL if !self.allows_misaligned_in(space, 1) => align >= u64::from(ty.bytes() / 2).max(4),
            _ => self.allows_misaligned_in(space, align),
        }
    }

    /// Whether an access needs no splitting for its alignment, and is fast.
    pub fn allows_access(&self, ty: Type, space: u32, align: u64) -> bool {
        align >= u64::from(ty.bytes()).next_power_of_two() || self.is_fast_misaligned(ty, space, align)
    }

    /// The immediates that the private-memory instructions can encode.
    pub fn immediates(&self) -> RangeInclusive<i64> {
        let bits = match self.generation {
            Generation::Gfx12 => 23,
            Generation::Gfx10 if self.uses_flat_scratch() => 11,
            _ => 12,
        };
        let is_signed = self.uses_flat_scratch() && !self.has(Feature::NEGATIVE_OFFSET_BUG);
        (if is_signed { -1 << bits } else { 0 })..=(1 << bits) - 1
    }

    pub fn is_legal_immediate(&self, offset: i64) -> bool {
        self.immediates().contains(&offset) && !self.trips_unaligned_bug(offset)
    }

    /// The part of an offset that a scratch instruction keeps when the whole does not fit.
    pub fn immediate_part(&self, offset: i64) -> i64 {
        let immediates = self.immediates();
        match offset % (immediates.end() + 1) {
            _ if offset < 0 && *immediates.start() == 0 => 0,
            part if self.trips_unaligned_bug(part) => part - part % 4,
            part => part,
        }
    }

    fn trips_unaligned_bug(&self, offset: i64) -> bool {
        self.has(Feature::NEGATIVE_UNALIGNED_OFFSET_BUG) && offset < 0 && offset % 4 != 0
    }
}
