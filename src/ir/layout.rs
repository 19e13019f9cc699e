//! The data layout: the size and alignment of each type.

use super::{Extent, Scalar, Type};

/// Sizes and alignments. `llc` always uses the target's own, whatever the file says.
#[derive(Clone, Debug, Default)]
pub struct DataLayout {}

impl DataLayout {
    pub fn scalar_bits(&self, _scalar: Scalar) -> u32 {
        todo!()
    }

    /// The width of the offsets that a `getelementptr` computes in this address space.
    pub fn index_bits(&self, _space: u32) -> u32 {
        todo!()
    }

    pub fn extent(&self, _ty: Type) -> Extent {
        todo!()
    }

    /// LLVM's `getPrefTypeAlign`, in bytes.
    pub fn preferred_align(&self, _ty: Type) -> u64 {
        todo!()
    }
}
