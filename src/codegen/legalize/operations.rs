//! Operations that become others: those without an instruction, and intrinsics that become nodes.

use smallvec::SmallVec;

use crate::dag::{Attr, Dag, Flags, I64, Opcode, Value};

pub(super) fn expand(dag: &mut Dag, value: Value) -> Option<Value> {
    use Opcode::*;
    let node = &dag[value];
    let (opcode, attr) = match (node.opcode(), node.attr()) {
        // LLVM knows nothing about the result of its division sequence, of `ffbh` and `ffbl`, or of
        // the two halves that it makes of a count or a signed product.
        (inner @ (UDiv | SDiv | URem | SRem | CtlzZeroUndef | CttzZeroUndef), _) => {
            (Expanded, Attr::Operation(inner))
        }
        (inner @ (Ctlz | Cttz), _) if dag.ty(value) == I64 && node.divergent => {
            (Expanded, Attr::Operation(inner))
        }
        (MulI24, _) if dag.ty(value) == I64 => (Expanded, Attr::Operation(MulI24)),
        // A variable in LDS that has a fixed place is that number.
        (GlobalAddress, _) => {
            let place = node.range.filter(|range| range.end == range.start + 1)?.start;
            return Some(dag.constant(place as u64, dag.ty(value)));
        }
        (Abs, _) => (SMax, Attr::None),
        (Intrinsic, Attr::Operation(inner)) => (inner, Attr::None),
        _ => return None,
    };
    let (ty, mut operands) = (dag.ty(value), SmallVec::<[_; 3]>::from_slice(node.operands()));
    if opcode == SMax {
        let zero = dag.constant(0, ty);
        operands.push(dag.binary(Sub, zero, operands[0], Flags::empty()));
    }
    Some(dag.get(opcode, ty, &operands, attr, Flags::empty()))
}
