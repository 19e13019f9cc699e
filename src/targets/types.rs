//! The types that fit the registers.

use super::{Change, Subtarget};
use crate::dag::Type;

impl Subtarget {
    pub fn is_legal_type(&self, ty: Type) -> bool {
        let lanes = ty.lanes();
        match (ty.lane_bits(), ty.is_vector()) {
            (16, _) if !self.has_16_bit_instructions() => false,
            (1 | 16 | 32 | 64, false) => true,
            (16, true) => matches!(lanes, 2 | 4 | 8 | 16 | 32),
            (32, true) => matches!(lanes, 2..=12 | 16 | 32),
            (64, true) => matches!(lanes, 2 | 3 | 4 | 8 | 16),
            _ => false,
        }
    }

    /// Whether a call passes two 16-bit lanes in each register.
    pub fn packs_halves(&self) -> bool {
        self.has_16_bit_instructions() || self.llvm.has(Change::PackedHalves)
    }

    /// The 32-bit registers in which a call passes or returns a value.
    pub fn registers_for(&self, ty: Type) -> u32 {
        if ty.lane_bits() == 16 && self.packs_halves() {
            ty.lanes().div_ceil(2)
        } else {
            ty.lanes() * ty.lane_bits().div_ceil(32)
        }
    }
}
