//! What the hardware requires of an access, independently of what LLVM believes.

use super::{Feature, Form, Subtarget};
use crate::dag::{BUFFER_RESOURCE, LOCAL, Memory, PRIVATE, REGION};

impl Subtarget {
    /// The first address past a memory whose addresses have `width` bits.
    pub(crate) fn end_of(&self, space: u32, width: u32) -> u128 {
        match space {
            PRIVATE => 1 << (32 - self.stack_high_zeros()),
            LOCAL => u128::from(self.cpu.family.lds_kib) << 10,
            REGION => 1 << 16,
            _ => 1 << width,
        }
    }

    /// Whether an access at an address of `width` bits is aligned, and inside its memory.
    pub(crate) fn can_hold(&self, memory: Memory, address: u64, width: u32) -> bool {
        let end = self.end_of(memory.space, width);
        let align = if memory.space == BUFFER_RESOURCE { 1 } else { memory.align() };
        u128::from(address) + u128::from(memory.ty.bytes()) <= end && address.is_multiple_of(align)
    }

    /// Whether an access with a negative register is dropped.
    pub(crate) fn checks_sign_in(&self, space: u32, form: Form) -> bool {
        self.checks_base_sign(form) && matches!(space, PRIVATE | LOCAL | REGION)
    }

    /// Whether the immediate is added in more bits than a 32-bit address has.
    pub(crate) fn adds_without_wrapping(&self, space: u32, form: Form) -> bool {
        form == Form::Smem || space == BUFFER_RESOURCE && self.has(Feature::SIGNED_VECTOR_OFFSETS)
    }
}
