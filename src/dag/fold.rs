//! The folds that LLVM applies as it builds a node.

use super::{Attr, Dag, Flags, Opcode, Type, Value};

impl<'a> Dag<'a> {
    /// LLVM's `getNode`: the value of a node with one result, folded if it is trivial.
    ///
    /// The caller vouches for the operands' number and types.
    pub(crate) fn get(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Value],
        attr: Attr<'a>,
        flags: Flags,
    ) -> Value {
        self.make(opcode, &[ty], operands, attr, flags)
    }
}
