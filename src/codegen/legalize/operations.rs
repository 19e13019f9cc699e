//! Operations that become others: those without an instruction, and intrinsics that become nodes.

use smallvec::SmallVec;

use super::Results;
use crate::dag::{Attr, Dag, Flags, I32, I64, NodeId, Opcode, SEALED_OFFSET, Value};
use crate::lowering::Frame;
use crate::targets::Subtarget;

pub(super) fn expand(dag: &mut Dag, value: Value, target: &Subtarget, frame: &Frame) -> Option<Value> {
    use Opcode::*;
    let node = &dag[value];
    let (opcode, attr) = match (node.opcode(), node.attr()) {
        // LLVM knows nothing about the result of its division sequence, of `ffbh` and `ffbl`, or of
        // the two halves that it makes of a count or a product.
        (inner @ (UDiv | SDiv | URem | SRem | CtlzZeroUndef | CttzZeroUndef), _) => {
            (Expanded, Attr::Operation(inner))
        }
        (inner @ (Ctlz | Cttz), _) if dag.ty(value) == I64 && node.divergent => {
            (Expanded, Attr::Operation(inner))
        }
        (Mul, _) if dag.ty(value) == I64 && node.divergent && !target.has_wide_vector_multiply() => {
            (Expanded, Attr::Operation(Mul))
        }
        (GlobalAddress, _) if frame.poisons_lds && node.range.is_none() && dag.ty(value) == I32 => {
            return Some(dag.poison(I32));
        }
        // A variable in LDS that has a fixed place is that number.
        (GlobalAddress, _) => {
            let place = node.range.filter(|range| range.end == range.start + 1)?.start;
            return Some(dag.constant(place as u64, dag.ty(value)));
        }
        (Slice | ExtractElement, _) => return zero_extended_lane(dag, value),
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

/// A lane of a zero extension to 64 bits becomes a pair of words, in which the selector sees no extension.
fn zero_extended_lane(dag: &mut Dag, lane: Value) -> Option<Value> {
    let (whole, start) = dag.as_piece(lane).filter(|&(_, start)| dag.ty(lane) == I64 && start % 64 == 0)?;
    if dag[whole].opcode() != Opcode::ZeroExtend || dag.ty(whole).element() != I64 {
        return None;
    }
    let source = dag[whole].operands()[0];
    let narrow = Some(dag.ty(source).element()).filter(|narrow| narrow.bits() <= 32)?;
    let low = dag.slice(source, start / 64 * narrow.bits(), narrow);
    let halves = [dag.resize(low, I32, Opcode::ZeroExtend), dag.constant(0, I32)];
    let pair = dag.join(&halves, I32.vector(2));
    Some(dag.bitcast(pair, I64))
}

/// LLVM takes the constant off a buffer's offset here, and later combines do not change its mind.
pub(super) fn seal_buffer_offset(dag: &mut Dag, id: NodeId) -> Option<Results> {
    let offset = dag[id].address().filter(|&offset| dag.limbs(offset).is_none())?;
    if dag[id].opcode() == Opcode::SBufferLoad && !dag[offset].divergent {
        return None;
    }
    let seal = |dag: &mut Dag, value| {
        dag.make(Opcode::OneOf, &[I32], &[value], Attr::Name(SEALED_OFFSET), Flags::empty())
    };
    let sealed = match (dag[offset].opcode(), dag[offset].operands()) {
        (opcode @ (Opcode::Add | Opcode::Or), &[base, constant]) if dag.limbs(constant).is_some() => {
            let (flags, base) = (dag[offset].flags(), seal(dag, base));
            dag.binary(opcode, base, constant, flags)
        }
        _ => seal(dag, offset),
    };
    Some(dag.readdressed(id, sealed))
}
