//! The buffer intrinsics: raw and struct, with either kind of resource, and `s.buffer.load`.

use smallvec::smallvec;

use super::builder::{Builder, Parts};
use super::intrinsic::Intrinsic;
use super::types::leaves;
use crate::dag::{Attr, BUFFER_RESOURCE, Flags, I32, Memory, Opcode, Type};
use crate::syntax::ir::{self, Operand};

/// The widest MUBUF access.
const PIECE_BYTES: u32 = 16;

impl<'a> Builder<'_, 'a> {
    pub(super) fn buffer_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        result: ir::Type,
        arguments: &[Operand<'a>],
    ) -> Option<Parts> {
        let opcode = intrinsic.buffer_access?;
        let mut operands = self.values(arguments);
        // The scalar offset and the cache policy follow the vector offset; a scalar load has only the policy.
        let place = operands.len().checked_sub(if opcode == Opcode::SBufferLoad { 2 } else { 3 })?;
        let offset = Some(operands.remove(place)).filter(|&offset| self.dag.ty(offset) == I32)?;
        let moved = match opcode {
            Opcode::BufferStore => self.dag.ty(*operands.first()?),
            _ => leaves(&self.function.module.layout, result).first()?.ty,
        };
        let mut memory =
            Memory::new(self.buffer_type(opcode, moved, self.dag[offset].divergent), BUFFER_RESOURCE, 4);
        if opcode != Opcode::SBufferLoad {
            memory.volatile = opcode != Opcode::BufferLoad || intrinsic.name.is_atomic();
            operands.push(offset);
            let flags = if opcode == Opcode::Atomic { Flags::VARIES } else { Flags::empty() };
            return Some(self.ordered_access(opcode, result, &operands, memory, flags));
        }
        let load = |builder: &mut Self, ty: Type, place: u32, memory| {
            let operands = [&operands[..], &[builder.dag.constant(place.into(), I32), offset]].concat();
            builder.dag.make(opcode, &[ty], &operands, Attr::Memory(memory), Flags::empty())
        };
        if !self.dag[offset].divergent || moved.bytes() <= PIECE_BYTES {
            return Some(smallvec![load(self, moved, 0, memory)]);
        }
        let (piece, count) = (I32.vector(PIECE_BYTES / 4), moved.bytes().next_power_of_two() / PIECE_BYTES);
        // The first immediate is aligned so that those of the other pieces fit too.
        let memory = Memory::new(piece, BUFFER_RESOURCE, (count * PIECE_BYTES).into());
        let pieces: Parts = (0..count).map(|index| load(self, piece, index * PIECE_BYTES, memory)).collect();
        let whole = self.dag.join(&pieces, I32.vector(piece.lanes() * pieces.len() as u32));
        Some(smallvec![self.dag.slice(whole, 0, moved)])
    }

    /// The type that the instruction moves. A load reads four words if the target cannot read three.
    fn buffer_type(&self, opcode: Opcode, ty: Type, is_divergent: bool) -> Type {
        let is_scalar = opcode == Opcode::SBufferLoad && !is_divergent;
        let target = &self.function.settings.target;
        match ty.bytes() {
            12 if opcode != Opcode::BufferStore && !target.has_three_words(is_scalar) => I32.vector(4),
            6 => I32.vector(2),
            _ => ty,
        }
    }
}
