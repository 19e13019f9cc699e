//! Operations that become others: those without an instruction, and intrinsics that become nodes.

use smallvec::SmallVec;

use super::Touched;
use crate::dag::{Attr, Dag, Flags, Opcode, Value};

pub(super) fn expand(dag: &mut Dag, mut touched: Touched) {
    for id in dag.ids() {
        if let Some(new) = expansion(dag, id.result(0)) {
            dag.replace(id.result(0), new, &mut touched);
        }
    }
}

fn expansion(dag: &mut Dag, value: Value) -> Option<Value> {
    let node = &dag[value];
    let (opcode, attr) = match (node.opcode(), node.attr()) {
        _ if node.is_removed() => return None,
        // LLVM knows nothing about the result of its division sequence.
        (Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem, _) => {
            (Opcode::Opaque, Attr::Name(node.opcode().name()))
        }
        (Opcode::Abs, _) => (Opcode::SMax, Attr::None),
        (Opcode::Opaque, Attr::Name(name @ ("BFE_U32" | "BFE_I32" | "PERM"))) => {
            (Opcode::from_name(name)?, Attr::None)
        }
        _ => return None,
    };
    let (ty, mut operands) = (dag.ty(value), SmallVec::<[_; 3]>::from_slice(node.operands()));
    dag.source = node.source;
    if opcode == Opcode::SMax {
        let zero = dag.constant(0, ty);
        operands.push(dag.binary(Opcode::Sub, zero, operands[0], Flags::empty()));
    }
    Some(dag.get(opcode, ty, &operands, attr, Flags::empty()))
}
