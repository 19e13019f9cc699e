//! Refusing a function whose few lines would become more nodes than memory holds.

use super::types::leaf_count;
use super::{Failure, Lowering};
use crate::support::limits::{FUNCTION_ACCESSES, FUNCTION_PARTS, VALUE_BYTES};
use crate::syntax::ir::{Detail, Instruction, Opcode, Type, Value};

/// A value of no more parts than this costs no more than its text does.
const FEW_PARTS: u64 = 16;

#[inline]
fn parts_of(ty: Type) -> u64 {
    ty.lanes().map_or_else(|| leaf_count(ty), u64::from)
}

/// How many accesses and parts the instructions checked so far become.
#[derive(Default)]
pub(super) struct Size {
    accesses: u64,
    parts: u64,
}

impl<'a> Lowering<'a> {
    /// Adds the instruction with this index to `size`.
    #[inline]
    pub(super) fn check_size(&self, size: &mut Size, index: usize) -> Result<(), Failure> {
        let instruction = &self.body.instructions[index];
        let has_few_parts = |ty| parts_of(ty) <= FEW_PARTS;
        let may_access = match instruction.opcode {
            Opcode::Load | Opcode::Store | Opcode::Ret => true,
            Opcode::Call => self.intrinsics.called_by(instruction).is_none_or(|it| it.meaning.is_transfer()),
            _ => false,
        };
        let is_small =
            || has_few_parts(instruction.ty) && instruction.operands.iter().all(|it| has_few_parts(it.ty));
        if !may_access && is_small() {
            return Ok(());
        }
        self.add_size(size, index)
    }

    #[inline(never)]
    fn add_size(&self, size: &mut Size, index: usize) -> Result<(), Failure> {
        let instruction = &self.body.instructions[index];
        size.accesses += self.accesses(instruction);
        size.parts += self.parts(index);
        let (limit, what) = match *size {
            Size { accesses, .. } if accesses > FUNCTION_ACCESSES => (FUNCTION_ACCESSES, "accesses"),
            Size { parts, .. } if parts > FUNCTION_PARTS => {
                (FUNCTION_PARTS, "members of aggregates and lanes")
            }
            _ => return Ok(()),
        };
        let message = format!("with this line, the function is past the limit of {limit} {what}");
        Err(self.refusal(instruction.line, message))
    }

    /// How many accesses a value may become. A value that is past the limit alone counts as 0: it has its own error.
    fn pieces(&self, ty: Type, align: u64) -> u64 {
        match ty {
            Type::Void | Type::Unsized => 0,
            Type::Vector(..) if let bytes @ ..=VALUE_BYTES = self.module.layout.bits(ty).div_ceil(8) => {
                bytes.div_ceil(align.min(4))
            }
            _ => match (self.module.layout.extent(ty).size, leaf_count(ty)) {
                (bytes, leaves) if bytes.max(leaves) > VALUE_BYTES => 0,
                (bytes, leaves) => leaves.max(bytes / align.min(4)),
            },
        }
    }

    fn accesses(&self, instruction: &Instruction<'a>) -> u64 {
        let operands = instruction.operands;
        match (instruction.opcode, instruction.detail) {
            (Opcode::Load, Detail::Memory { align, .. }) => self.pieces(instruction.ty, align),
            (Opcode::Store, Detail::Memory { align, .. }) => self.pieces(operands[0].ty, align),
            (Opcode::Ret, _) if self.is_demoted => self.pieces(operands[0].ty, 4),
            (Opcode::Call, Detail::Call(call)) => {
                match self.intrinsics.called_by(instruction).map(|it| it.meaning) {
                    Some(meaning) if meaning.is_transfer() => {
                        let bytes =
                            operands.get(2).and_then(|it| it.uniform_bits()).filter(|&it| it <= VALUE_BYTES);
                        let align = call.arguments.iter().take(2).filter_map(|it| it.align).min();
                        bytes.unwrap_or(0) / align.unwrap_or(1).min(4)
                    }
                    Some(_) => 0,
                    None => {
                        let copied = call.arguments.iter().filter_map(|it| Some(it.pointee?.1));
                        let passed = operands.iter().map(|it| it.ty).chain(copied).chain([instruction.ty]);
                        // Registers take the small ones.
                        passed.map(|ty| self.pieces(ty, 4)).filter(|&pieces| pieces > FEW_PARTS).sum()
                    }
                }
            }
            _ => 0,
        }
    }

    #[inline]
    fn parts(&self, index: usize) -> u64 {
        let Instruction { opcode, ty, operands, .. } = self.body.instructions[index];
        let counted = |ty| {
            Some(parts_of(ty)).filter(|parts| (FEW_PARTS + 1..=VALUE_BYTES).contains(parts)).unwrap_or(0)
        };
        let escapes = self.usages[self.body.parameter_names.len() + index].escapes;
        match (opcode, operands) {
            // These work on the operand where it lies.
            (Opcode::ExtractValue | Opcode::ExtractElement, [whole, ..])
                if !matches!(whole.value, Value::Constant(_)) =>
            {
                counted(ty)
            }
            (Opcode::InsertElement, _) => 0,
            (Opcode::InsertValue, [whole, member])
                if !escapes && self.last_used_by(index, whole).is_some() =>
            {
                counted(member.ty)
            }
            _ => counted(ty) + operands.iter().map(|operand| counted(operand.ty)).sum::<u64>(),
        }
    }
}
