//! What a pointer is based on. An access that leaves that object is undefined.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use crate::semantics::lifted::Source;
use crate::syntax::ir::{Constant, GlobalId, Instruction, Opcode, Operand, Value};

/// The search for a pointer's roots passes at most this many instructions.
const MOST_STEPS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Root {
    Alloca(u32),
    Parameter(u32),
    Global(GlobalId),
    /// It comes from memory, a call or an integer, so it may be based on whatever has escaped.
    Other,
    /// The search gave up.
    Any,
}

pub(super) struct Roots<'a> {
    source: Source<'a>,
}

/// The operands that an instruction's result is based on, if it hands pointers on.
fn bases<'i, 'a>(instruction: &'i Instruction<'a>) -> Option<&'i [Operand<'a>]> {
    match instruction.opcode {
        Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::BitCast | Opcode::Freeze => {
            instruction.operands.get(..1)
        }
        Opcode::Select => instruction.operands.get(1..),
        Opcode::Phi => Some(instruction.operands),
        _ => None,
    }
}

impl<'a> Roots<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source }
    }

    pub fn of(&self, pointer: &Operand) -> Vec<Root> {
        let (mut waiting, mut seen, mut roots) = (vec![pointer.value], HashSet::new(), Vec::new());
        while let Some(value) = waiting.pop() {
            let (instruction, root) = match value {
                _ if seen.len() > MOST_STEPS => return vec![Root::Any],
                Value::Instruction(index) if !seen.insert(index) => continue,
                Value::Instruction(index) => {
                    let instruction = &self.source.body.instructions[index as usize];
                    (
                        Some(instruction),
                        if instruction.opcode == Opcode::Alloca { Root::Alloca(index) } else { Root::Other },
                    )
                }
                Value::Constant(Constant::Expression(expression)) => (Some(expression), Root::Other),
                Value::Constant(Constant::Global(id)) => (None, Root::Global(id)),
                Value::Constant(_) => (None, Root::Other),
                Value::Parameter(index) => (None, Root::Parameter(index)),
            };
            match instruction.and_then(bases) {
                Some(bases) => waiting.extend(bases.iter().map(|it| it.value)),
                None => roots.extend((!roots.contains(&root)).then_some(root)),
            }
        }
        roots
    }

    /// The allocas whose address goes into memory, a call or an integer.
    pub fn escaped(&self) -> BTreeSet<u32> {
        let instructions = self.source.body.instructions;
        let allocas = BTreeSet::from_iter(
            (0..).zip(instructions).filter(|it| it.1.opcode == Opcode::Alloca).map(|it| it.0),
        );
        let mut escaped = BTreeSet::new();
        for instruction in instructions.iter().take_while(|_| !allocas.is_empty()) {
            let callee = self.source.module.callee_name(instruction).unwrap_or_default();
            let captured = match instruction.opcode {
                _ if bases(instruction).is_some()
                    || ["llvm.mem", "llvm.lifetime."].iter().any(|it| callee.starts_with(it)) =>
                {
                    &[]
                }
                Opcode::Load | Opcode::ICmp => &[],
                Opcode::Store => &instruction.operands[..1],
                Opcode::AtomicRmw | Opcode::CmpXchg => &instruction.operands[1..],
                _ => instruction.operands,
            };
            for root in
                captured.iter().filter(|it| it.ty.address_space().is_some()).flat_map(|it| self.of(it))
            {
                match root {
                    Root::Alloca(index) => _ = escaped.insert(index),
                    Root::Any => return allocas,
                    _ => {}
                }
            }
        }
        escaped
    }
}
