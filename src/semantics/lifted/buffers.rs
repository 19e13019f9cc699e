//! The address and the range check of an access through a buffer descriptor, which is taken not to be swizzled.

use super::Access;
use crate::semantics::terms::term::Term;

pub(super) struct Buffer<'t> {
    /// 128 bits.
    pub descriptor: Term<'t>,
    pub index: Option<Term<'t>>,
    /// The lane's offset and the immediate, in 64 bits.
    pub offset: Term<'t>,
    pub scalar_offset: Term<'t>,
}

impl<'t> Buffer<'t> {
    pub fn address(&self) -> Term<'t> {
        let [base, stride] =
            [(0, 48), (48, 14)].map(|(start, width)| self.descriptor.field(start, width).resized(64));
        let row = self.index.map_or(base, |index| base + index.resized(64) * stride);
        (row + self.offset + self.scalar_offset.resized(64)).resized(48).resized(64)
    }

    /// Whether the index, or else the offset and `more` bytes, lie within the buffer.
    pub fn holds(&self, more: Term<'t>) -> Term<'t> {
        let records = self.descriptor.field(64, 32).resized(64);
        self.index.map_or(self.offset + more, |index| index.resized(64)).is_below(records)
    }

    /// The scalar offset is not range-checked.
    pub fn access(&self) -> Access<'t> {
        Access { is_active: self.holds(self.offset.like(0)), ..Access::at(self.address()) }
    }
}
