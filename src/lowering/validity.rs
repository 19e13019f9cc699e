//! The rules of LLVM's verifier that the model relies on, and that the grammar does not enforce.

use smallvec::SmallVec;

use super::size::Size;
use super::usage::value_index;
use super::{Failure, Lowering, Note, flow};
use crate::dag::PRIVATE;
use crate::syntax::ir::{Detail, Instruction, Opcode, Value};

impl Lowering<'_> {
    /// Refuses a function at the first line that breaks one of these rules, or that makes it too large.
    pub fn check_validity(&self) -> Result<(), Failure> {
        let mut size = Size::default();
        for block in 0..self.body.blocks.len() as u32 {
            for (index, instruction) in flow::instructions(&self.body, block) {
                self.check_size(&mut size, index)?;
                let fault = match (instruction.opcode, instruction.detail) {
                    (Opcode::Phi, Detail::Blocks(sources)) => self.phi_fault(block, instruction, sources),
                    (Opcode::Alloca, _) if instruction.ty.address_space() != Some(PRIVATE) => {
                        let text = format!("an alloca must be in addrspace({PRIVATE}) on AMDGPU");
                        // With no triple, this may be valid IR for another target.
                        if self.module.triple.is_none() {
                            return Err(Failure::Skipped(Note { line: instruction.line, text }));
                        }
                        Some(text)
                    }
                    _ => instruction.operands.iter().find_map(|it| self.use_fault(it.value, block, index)),
                };
                if let Some(message) = fault {
                    return Err(self.refusal(instruction.line, message));
                }
            }
        }
        Ok(())
    }

    fn phi_fault(&self, block: u32, phi: &Instruction, sources: &[u32]) -> Option<String> {
        let name = |block: usize| self.body.blocks[block].name;
        // Predecessors are listed in order.
        let predecessors = &self.cfg.predecessors[block as usize];
        let mut listed = SmallVec::<[_; 8]>::from_slice(sources);
        listed.sort_unstable();
        if let Some(&missing) = predecessors.iter().find(|&&it| listed.binary_search(&(it as u32)).is_err()) {
            return Some(format!("the phi has no input for the predecessor `%{}`", name(missing)));
        }
        phi.operands.iter().zip(sources).find_map(|(operand, &source)| {
            match predecessors.binary_search(&(source as usize)) {
                Ok(_) => self.use_fault(operand.value, source, usize::MAX),
                Err(_) => Some(format!(
                    "the phi has an input for `%{}`, which is not a predecessor",
                    name(source as usize)
                )),
            }
        })
    }

    /// What is wrong with using `value` in `block`, at the instruction with the index `user`.
    fn use_fault(&self, value: Value, block: u32, user: usize) -> Option<String> {
        let Value::Instruction(definition) = value else { return None };
        let home = self.usages[value_index(&self.body, value)?].block;
        let is_available = match home == block {
            true => (definition as usize) < user || self.cfg.rank[block as usize].is_none(),
            false => self.cfg.dominates(home as usize, block as usize),
        };
        (!is_available).then(|| {
            format!("`%{}` does not dominate this use", self.body.instructions[definition as usize].name)
        })
    }
}
