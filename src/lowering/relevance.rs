//! The one shortcut: a caller that wants only the accesses need not have every block lowered.
//!
//! A block's graph depends on other blocks only through the facts of the integer registers that it
//! reads. So a block can be left out if it makes no access, and no block that stays can learn a fact
//! from it. Those that stay are lowered whole, as for any other caller.

use super::phis::known_constant;
use super::usage::value_index;
use super::{Lowering, flow};
use crate::syntax::ir::{Constant, Instruction, Opcode, Operand, Scalar, Type, Value};
use crate::targets::is_selected;

pub(super) struct Relevance {
    pub blocks: Vec<bool>,
    /// The parameters and instructions whose facts some other block needs.
    pub values: Vec<bool>,
}

/// Whether a constant names a global, which lowering may have to place.
fn has_global(operand: &Operand) -> bool {
    matches!(&operand.value, Value::Constant(constant) if names_global(constant))
}

fn names_global(constant: &Constant) -> bool {
    match constant {
        Constant::Global(_) | Constant::Expression(_) => true,
        Constant::Aggregate(members) => members.iter().any(has_global),
        Constant::Splat(lane) => has_global(lane),
        _ => false,
    }
}

impl<'a> Lowering<'a> {
    /// Whether an instruction may become an access that is selected, a note, or a reason to skip the function.
    fn may_access(&self, instruction: &Instruction<'a>) -> bool {
        use Opcode::*;
        let operands = instruction.operands;
        let is_selected = |operand: &Operand| operand.ty.address_space().is_some_and(is_selected);
        let has_global = |operands: &[Operand]| operands.iter().any(has_global);
        let last = || operands.last().map(|operand| operand.value);
        let is_last_constant = || matches!(last(), Some(Value::Constant(Constant::Bits(_))));
        match instruction.opcode {
            Load | Store | AtomicRmw | CmpXchg => true,
            // It may load an aperture.
            AddrSpaceCast => true,
            Ret if self.is_demoted => true,
            ExtractElement | InsertElement if !is_last_constant() => true,
            VaArg | Invoke | Resume | LandingPad | IndirectBr | CallBr => true,
            Call => {
                let arguments = &operands[..operands.len() - 1];
                has_global(arguments)
                    || match self.intrinsics.called_by(instruction) {
                        Some(called) => arguments.iter().any(is_selected) || called.may_access(),
                        None => !matches!(last(), Some(Value::Constant(Constant::Assembly(_)))),
                    }
            }
            Phi => false,
            _ => has_global(operands),
        }
    }

    /// For each instruction, whether it is a phi of which the text alone shows that it gets no facts.
    fn blank_phis(&self) -> Vec<bool> {
        let mut blank_phis = vec![false; self.body.instructions.len()];
        for block in self.blocks() {
            for (index, phi) in flow::phis(&self.body, block) {
                blank_phis[index] = self.merged_width(block, phi).is_none()
                    || self.inputs(phi).any(|(_, input)| self.is_blank(input, &blank_phis));
            }
        }
        blank_phis
    }

    /// Whether the text alone shows that an operand brings no facts from another block.
    #[inline]
    fn is_blank(&self, operand: &Operand, blank_phis: &[bool]) -> bool {
        match operand.value {
            Value::Parameter(_) => false,
            Value::Constant(_) => known_constant(operand.value).is_none(),
            Value::Instruction(index) => {
                matches!(operand.ty, Type::Scalar(Scalar::Float(_)) | Type::Vector(..))
                    || blank_phis[index as usize]
                    || self.unpacks_if_or_else(&self.body.instructions[index as usize])
            }
        }
    }

    /// From now on, only what bears on an access is lowered.
    pub fn leave_out_irrelevant(&mut self) {
        let body = &self.body;
        let instructions = |block: u32| flow::instructions(body, block).map(|(_, instruction)| instruction);
        let makes_access = |block| instructions(block).any(|instruction| self.may_access(instruction));
        let mut blocks: Vec<_> = (0..body.blocks.len() as u32).map(makes_access).collect();
        // The entry block may load the arguments, which also decide where tail calls put theirs.
        blocks[0] = true;
        let (mut values, blank_phis) = (vec![false; self.usages.len()], self.blank_phis());

        let read_by =
            |block: u32| instructions(block).filter(|it| it.opcode != Opcode::Phi).flat_map(|it| it.operands);
        let mut open: Vec<_> = self.blocks().into_iter().filter(|&block| blocks[block as usize]).collect();
        let mut read: Vec<&Operand> = Vec::new();
        while let Some(block) = open.pop() {
            read.extend(read_by(block));
            while let Some(operand) = read.pop() {
                let Some(local) = value_index(body, operand.value) else { continue };
                if self.is_blank(operand, &blank_phis) || std::mem::replace(&mut values[local], true) {
                    continue;
                }
                let source = self.usages[local].block;
                match operand.value {
                    // A phi needs no graph, so it does not bring in its block.
                    Value::Instruction(index) if body.instructions[index as usize].opcode == Opcode::Phi => {
                        read.extend(self.inputs(&body.instructions[index as usize]).map(|(_, input)| input));
                    }
                    _ => open
                        .extend((!std::mem::replace(&mut blocks[source as usize], true)).then_some(source)),
                }
            }
        }
        self.relevance = Some(Relevance { blocks, values });
    }
}
