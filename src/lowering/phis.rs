//! Phis, which are registers and no part of a graph.

use super::live_out::merge_phi;
use super::types::leaf_count;
use super::usage::value_index;
use super::{Facts, Incoming, Lowering, Phi, flow};
use crate::dag::Reg;
use crate::syntax::ir::{Constant, Detail, Instruction, Operand, Scalar, Type, Value};

impl<'a> Lowering<'a> {
    /// The phis of a block whose values are needed. Their facts go into the live-out table.
    pub(super) fn phis(&mut self, block: u32) -> Vec<Phi> {
        let mut phis = Vec::new();
        for (index, phi) in flow::phis(&self.body, block) {
            let local = self.body.parameter_names.len() + index;
            let is_wanted =
                self.relevance.as_ref().map_or(self.usages[local].last_user.is_some(), |it| it.values[local]);
            // The builder refuses a phi that is too large.
            if !is_wanted || self.check_type(phi.ty, phi.line).is_err() {
                continue;
            }
            let (first, inputs) = (self.registers_of(local), Vec::from_iter(self.inputs(phi)));
            for leaf in 0..leaf_count(phi.ty) as u32 {
                let incoming = inputs.iter().map(|&(from, operand)| (from, self.incoming(operand, leaf)));
                phis.push(Phi { reg: Reg(first.0 + leaf), incoming: incoming.collect() });
            }
            if let Some((width, phi)) = self.merged_width(block, phi).zip(phis.last()) {
                let registers = &mut self.frame.registers;
                let recorded = |reg: Reg| registers[reg.0 as usize].live_out.or(Some(Facts::unknown(width)));
                registers[phi.reg.0 as usize].live_out = merge_phi(phi, width, recorded);
            }
        }
        phis
    }

    /// A phi's operands from the reachable blocks, each paired with its block.
    pub(super) fn inputs(&self, phi: &Instruction<'a>) -> impl Iterator<Item = (u32, &'a Operand<'a>)> {
        let blocks = if let Detail::Blocks(blocks) = phi.detail { blocks } else { &[] };
        blocks.iter().copied().zip(phi.operands).filter(|&(from, _)| self.cfg.rank[from as usize].is_some())
    }

    /// The width of a phi that gets facts. LLVM merges them only for integers, not pointers, and only
    /// once all predecessors are done.
    pub(super) fn merged_width(&self, block: u32, phi: &Instruction<'a>) -> Option<u32> {
        let Type::Scalar(Scalar::Int(width @ ..=64)) = phi.ty else { return None };
        let rank = |block: u32| self.cfg.rank[block as usize];
        (self.optimizes() && self.inputs(phi).all(|(from, _)| rank(from) < rank(block))).then_some(width)
    }

    fn incoming(&mut self, operand: &Operand<'a>, leaf: u32) -> Incoming {
        match value_index(&self.body, operand.value) {
            None => known_constant(operand.value).map_or(Incoming::Unknown, Incoming::Constant),
            Some(local) => match self.locals[local].slot {
                Some(slot) => Incoming::Slot(slot),
                None => Incoming::Reg(Reg(self.registers_of(local).0 + leaf)),
            },
        }
    }
}

/// The bits of a constant input, if a phi learns anything from it.
pub(super) fn known_constant(input: Value) -> Option<u64> {
    match input {
        Value::Constant(Constant::Bits(bits)) => Some(bits),
        Value::Constant(Constant::Zero) => Some(0),
        _ => None,
    }
}
