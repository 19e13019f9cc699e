//! The register that a graph built by hand parks a demoted return's hidden pointer in.

use super::graph::Key;
use super::{Attr, Dag, I32, Opcode, Reg, Value};

impl Dag<'_> {
    /// Names the register in which the hidden pointer of a demoted return is parked, as LLVM's `DemoteRegister`.
    ///
    /// [`select`](crate::select()) and the reports on the graph then apply the sret policy to each read of it.
    pub fn set_demote_register(&mut self, reg: Reg) {
        self.demote_register = Some(reg);
    }

    /// A copy with `wrap` applied to each read of the demote register, and the map from old values to new.
    pub(crate) fn wrapping_demoted_reads(
        &self,
        wrap: &dyn Fn(&mut Self, Value) -> Value,
    ) -> (Self, impl Fn(Value) -> Value + use<>) {
        let mut copy = Self::with_capacity(self.arena, self.nodes.len());
        // For each node, its copy and what stands for its first result.
        let mut moved = vec![(copy.entry(), copy.entry())];
        let find = |moved: &[(Value, Value)], old: Value| match (moved[old.node.index()], old.result) {
            ((_, wrapped), 0) => wrapped,
            ((plain, _), result) => plain.node.result(result),
        };
        for node in &self.nodes[1..] {
            let operands: Vec<_> = node.operands().iter().map(|&old| find(&moved, old)).collect();
            copy.source = node.source;
            let plain = copy.intern(Key { operands: &operands, ..Key::of(node) }, node.flags);
            let is_read = (node.opcode, node.ty) == (Opcode::CopyFromReg, I32)
                && self.demote_register.map(Attr::Reg) == Some(node.attr);
            moved.push((plain, if is_read { wrap(&mut copy, plain) } else { plain }));
        }
        copy.set_root(find(&moved, self.root));
        copy.demote_register = self.demote_register;
        (copy, move |old| find(&moved, old))
    }
}
