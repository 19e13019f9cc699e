//! The nodes that move bits between lanes and values, and compute nothing.

use super::machine::Step;
use super::{Certainty, Datum, Domain, Machine};
use crate::dag::{Attr, Dag, Node, Opcode, Value};

impl Machine<'_> {
    pub(super) fn rearrange(&self, dag: &Dag, node: &Node) -> Datum {
        let (ty, operands) = (node.types()[0], node.operands());
        let (width, mut datum) = (ty.lane_bits(), Datum::zero(ty.bits()));
        match (node.opcode(), node.attr()) {
            (Opcode::Slice, Attr::Int(start)) => datum.copy(0, &self[operands[0]], start as u32, ty.bits()),
            (Opcode::Join | Opcode::BuildPair | Opcode::ConcatVectors, _) => {
                let mut start = 0;
                for &operand in operands {
                    let count = dag.ty(operand).bits().min(ty.bits() - start);
                    datum.copy(start, &self[operand], 0, count);
                    start += count;
                }
            }
            _ => {
                for lane in 0..ty.lanes() {
                    match self.source_of_lane(dag, node, lane) {
                        Some((source, from)) => datum.copy(lane * width, &self[source], from * width, width),
                        None => datum.set_poison(lane * width, width),
                    }
                }
            }
        }
        datum
    }

    /// The operand and the lane of it that a lane of the result copies; `None` if it is poison.
    fn source_of_lane(&self, dag: &Dag, node: &Node, lane: u32) -> Option<(Value, u32)> {
        let operands = node.operands();
        let lanes = dag.ty(operands[0]).lanes();
        match (node.opcode(), node.attr()) {
            (Opcode::BuildVector, _) => Some((operands[lane as usize], 0)),
            (Opcode::InsertElement, _) => {
                let index = self.word(operands[2]).filter(|&index| index < lanes.into())?;
                Some(if index == u64::from(lane) { (operands[1], 0) } else { (operands[0], lane) })
            }
            (Opcode::VectorShuffle, Attr::Mask(mask)) => {
                let pick = u32::try_from(mask[lane as usize]).ok()?;
                Some((operands[(pick / lanes) as usize], pick % lanes))
            }
            _ => {
                let condition: u64 =
                    self[operands[0]].lane(lane % lanes, dag.ty(operands[0]).lane_bits(), 1)?;
                Some((operands[2 - condition as usize], lane))
            }
        }
    }

    pub(super) fn extract(&self, step: &mut Step) -> Datum {
        let (vector, ty) = (step.node.operands()[0], step.node.types()[0]);
        let (lanes, width) = (step.dag.ty(vector).lanes(), step.dag.ty(vector).lane_bits());
        let Some(index) = self.word(step.node.operands()[1]).filter(|&index| index < lanes.into()) else {
            return Datum::poison(ty.bits());
        };
        let mut element = Datum::zero(width);
        element.copy(0, &self[vector], index as u32 * width, width);
        if ty.bits() > width { step.any_extended(&element, width) } else { element }
    }
}

impl Step<'_, '_> {
    /// The result of freezing `value`: each lane that is poison gets arbitrary bits.
    pub fn frozen(&mut self, value: &Datum) -> Datum {
        let ty = self.node.types()[0];
        let (filler, mut frozen) = (self.unset(ty, Domain::default()), Datum::zero(ty.bits()));
        for start in (0..ty.lanes()).map(|lane| lane * ty.lane_bits()) {
            let source = if value.is_poison(start, ty.lane_bits()) { &filler } else { value };
            frozen.copy(start, source, start, ty.lane_bits());
        }
        frozen.taint = value.taint;
        frozen.at_best(if value.is_poison(0, ty.bits()) { Certainty::Chosen } else { Certainty::Exact })
    }
}
