//! Extracting, inserting and shuffling the lanes of vectors.

use super::builder::Builder;
use crate::dag::{Attr, Flags, I32, Opcode, Value};
use crate::syntax::ir::Instruction;

impl<'a> Builder<'_, 'a> {
    /// `extractelement` or `insertelement`, whose last operand is the lane.
    pub(super) fn element_operation(&mut self, instruction: &Instruction<'a>) -> Value {
        let mut operands = self.values(instruction.operands);
        let last = operands.len() - 1;
        operands[last] = self.dag.resize(operands[last], I32, Opcode::ZeroExtend);
        let opcode = if last == 1 { Opcode::ExtractElement } else { Opcode::InsertElement };
        self.dag.get(opcode, self.ty(instruction.ty), &operands, Attr::None, Flags::empty())
    }

    /// `opcode` over all lanes of a vector, as legalisation does it: one half with the other, again and again.
    pub(super) fn reduce(&mut self, opcode: Opcode, vector: Value) -> Value {
        let ty = self.dag.ty(vector);
        let mut lanes: Vec<_> =
            (0..ty.lanes()).map(|lane| self.dag.slice(vector, lane * ty.lane_bits(), ty.element())).collect();
        while lanes.len() > 1 {
            for (place, high) in lanes.split_off(lanes.len().div_ceil(2)).into_iter().enumerate() {
                lanes[place] = self.dag.binary(opcode, lanes[place], high, Flags::empty());
            }
        }
        lanes[0]
    }

    pub(super) fn shuffle(&mut self, instruction: &Instruction<'a>) -> Value {
        let (values, ty) = (self.values(instruction.operands), self.ty(instruction.ty));
        let (sources, source_lanes) = (&values[..2], self.dag.ty(values[0]).lanes());
        // Each lane's source and place in it; none if it is undefined.
        let picks: Vec<_> = (0..ty.lanes())
            .map(|lane| {
                let pick = self.dag.slice(values[2], 32 * lane, I32);
                let pick = self.dag.as_constant(pick)? as u32;
                let source = *sources.get((pick / source_lanes) as usize)?;
                (!self.dag.is_undef(source)).then_some((source, pick % source_lanes))
            })
            .collect();
        if let Some((source, first)) = picks[0]
            && first.is_multiple_of(ty.lanes())
            && (first..).zip(&picks).all(|(lane, &pick)| pick == Some((source, lane)))
        {
            return self.dag.slice(source, first * ty.lane_bits(), ty);
        }
        // Until the combiner lists its lanes, a broadcast is two more steps for known bits to pass.
        if let Some((source, 0)) = picks[0]
            && self.dag[source].opcode() == Opcode::InsertElement
            && source_lanes == ty.lanes()
            && picks.iter().all(|&pick| pick == picks[0])
        {
            let mask = Attr::Mask(self.function.arena.alloc_slice_fill_copy(picks.len(), 0));
            let operands = [source, self.dag.undef(ty)];
            return self.dag.get(Opcode::VectorShuffle, ty, &operands, mask, Flags::empty());
        }
        let lanes: Vec<_> = (picks.into_iter())
            .map(|pick| match pick {
                Some((source, lane)) => self.dag.slice(source, lane * ty.lane_bits(), ty.element()),
                None => self.dag.undef(ty.element()),
            })
            .collect();
        self.dag.build_vector(ty, &lanes)
    }
}
