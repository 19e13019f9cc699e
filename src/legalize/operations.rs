//! Operations without an instruction. LLVM knows nothing about the results of their expansions.

use smallvec::SmallVec;

use crate::dag::{Attr, Dag, Flags, Opcode};

pub(super) fn expand(dag: &mut Dag) {
    for id in dag.ids() {
        let (opcode, old) = (dag[id].opcode(), id.result(0));
        if !matches!(opcode, Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem | Opcode::Abs)
            || dag[id].is_removed()
        {
            continue;
        }
        let (ty, operands) = (dag.ty(old), SmallVec::<[_; 2]>::from_slice(dag[id].operands()));
        dag.source = dag[id].source;
        let new = if opcode == Opcode::Abs {
            let zero = dag.constant(0, ty);
            let negated = dag.binary(Opcode::Sub, zero, operands[0], Flags::empty());
            dag.binary(Opcode::SMax, operands[0], negated, Flags::empty())
        } else {
            dag.make(Opcode::Opaque, &[ty], &operands, Attr::Name(opcode.name()), Flags::empty())
        };
        dag.replace(old, new, &mut |_| ());
    }
}
