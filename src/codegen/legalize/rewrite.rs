//! The accesses that move the pieces of a wider one.

use smallvec::{SmallVec, smallvec};

use super::Results;
use super::split::Piece;
use crate::dag::{Attr, Dag, Flags, Memory, NodeId, Opcode, Type, Value};
use crate::targets::Subtarget;

pub(super) fn access(dag: &mut Dag, id: NodeId, pieces: &[Piece], target: &Subtarget) -> Option<Results> {
    let (memory, address) = (dag[id].memory()?, dag[id].address()?);
    let chain = dag[id].operands()[0];
    let is_load = dag[id].opcode() == Opcode::Load;
    let covered = pieces.last().map_or(0, |last| 8 * (last.offset + last.ty.bytes()));
    dag.source = dag[id].source;
    let stored = (!is_load).then(|| resized(dag, dag[id].operands()[1], covered));

    let mut chains = SmallVec::<[_; 8]>::with_capacity(pieces.len());
    let mut loaded = SmallVec::<[_; 8]>::new();
    for piece in pieces {
        let address = piece_address(dag, address, memory, piece, target);
        let memory = memory.part(piece.offset.into(), piece.ty);
        let register = if piece.is_truncating { Type::int(2 * piece.ty.bits()) } else { piece.ty };
        if let Some(stored) = stored {
            let value = dag.slice(stored, 8 * piece.offset, piece.ty);
            let value = resized(dag, value, register.bits());
            chains.push(dag.store(chain, value, address, memory));
        } else {
            let value = dag.load(chain, address, register, memory);
            chains.push(value.node.result(1));
            loaded.push(dag.slice(value, 0, piece.ty));
        }
    }
    let after = dag.token_factor(&chains);
    if !is_load {
        return Some(smallvec![after]);
    }
    let ty = dag.ty(id.result(0));
    let value = if covered == memory.ty.bits() {
        dag.join(&loaded, memory.ty)
    } else {
        // What a widened load reads past its end stays until the combiner sees who uses it.
        let joined = dag.join(&loaded, Type::of_bits(covered));
        dag.make(Opcode::Slice, &[memory.ty], &[joined], Attr::Int(0), Flags::empty())
    };
    Some(smallvec![dag.resize(value, ty, memory.extension.opcode()), after])
}

/// A value cut or padded to a size.
fn resized(dag: &mut Dag, value: Value, bits: u32) -> Value {
    let (old, new) = (dag.ty(value).bits(), || Type::of_bits(bits));
    match old.cmp(&bits) {
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Greater => dag.slice(value, 0, new()),
        std::cmp::Ordering::Less => {
            let padding = dag.undef(Type::of_bits(bits - old));
            dag.join(&[value, padding], new())
        }
    }
}

/// The address of a piece. An offset that the combiner would surely merge is merged here.
fn piece_address(dag: &mut Dag, address: Value, memory: Memory, piece: &Piece, target: &Subtarget) -> Value {
    if piece.offset == 0 {
        return address;
    }
    let (mut base, mut offset) = (address, i64::from(piece.offset));
    let mut flags = if piece.cannot_wrap { Flags::NUW | Flags::INBOUNDS } else { Flags::empty() };
    if piece.is_nested {
        flags -= Flags::INBOUNDS;
    }
    if let (Opcode::Add, &[inner, first]) = (dag[address].opcode(), dag[address].operands())
        && let Some(sum) = dag.as_signed(first).and_then(|first| first.checked_add(offset))
        && target.is_legal_offset(memory, sum)
    {
        (base, offset, flags) = (inner, sum, flags & dag[address].flags());
    }
    dag.offset(base, offset as u64, flags)
}
