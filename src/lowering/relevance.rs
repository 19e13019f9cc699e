//! The one shortcut: a caller that wants only the accesses need not have every block lowered.
//!
//! A block's graph depends on other blocks only through the facts of the integer registers that it
//! reads. So a block can be left out if it makes no access, and no block that stays reads an integer
//! of it. Those that stay are lowered whole, as for any other caller.

use super::intrinsic::Intrinsic;
use super::usage::value_index;
use super::{Lowering, flow};
use crate::input::ir::{Constant, Instruction, Opcode, Operand, Scalar, Type, Value};

impl Lowering<'_> {
    /// Whether an instruction may become an access that is selected, a note, or a reason to skip the function.
    fn may_access(&self, instruction: &Instruction) -> bool {
        use Opcode::*;
        let is_selected = |operand: &Operand| {
            operand.ty.address_space().is_some_and(|space| self.settings.target.selects(space))
        };
        let last = instruction.operands.last().map(|operand| operand.value);
        match instruction.opcode {
            Load | AtomicRmw | CmpXchg => is_selected(&instruction.operands[0]),
            Store => is_selected(&instruction.operands[1]),
            Ret => self.is_demoted,
            ExtractElement | InsertElement => !matches!(last, Some(Value::Constant(Constant::Bits(_)))),
            VaArg | Invoke | Resume | LandingPad | IndirectBr | CallBr => true,
            Call if Intrinsic::called_by(self.module, instruction).is_some() => {
                instruction.operands.iter().any(is_selected)
            }
            Call => !matches!(last, Some(Value::Constant(Constant::Assembly(_)))),
            _ => false,
        }
    }

    /// For each block, whether it bears on an access.
    pub(super) fn relevant_blocks(&self) -> Vec<bool> {
        // Arguments and casts load too, so few blocks could be left out.
        if self.settings.target.models_every_space() {
            return vec![true; self.body.blocks.len()];
        }
        let instructions =
            |block: u32| flow::instructions(&self.body, block).map(|(_, instruction)| instruction);
        let makes_access = |block| instructions(block).any(|instruction| self.may_access(instruction));
        let mut relevant: Vec<_> = (0..self.body.blocks.len() as u32).map(makes_access).collect();
        // The entry block lowers the arguments, which decide where tail calls put theirs and how returns are made.
        relevant[0] |= relevant.contains(&true) || self.has_stack_arguments();
        let mut open: Vec<_> =
            (0..).zip(&relevant).filter_map(|(block, &is_relevant)| is_relevant.then_some(block)).collect();
        while let Some(block) = open.pop() {
            let operands = instructions(block).flat_map(|instruction| instruction.operands);
            let integers = operands
                .filter(|operand| !matches!(operand.ty, Type::Scalar(Scalar::Float(_)) | Type::Vector(..)));
            for local in integers.filter_map(|operand| value_index(&self.body, operand.value)) {
                let source = self.usages[local].block;
                open.extend((!std::mem::replace(&mut relevant[source as usize], true)).then_some(source));
            }
        }
        relevant
    }
}
