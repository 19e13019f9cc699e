//! Which object a pointer is into, as far as LLVM's basic alias analysis tells.

use super::Lowering;
use super::intrinsic::Meaning;
use super::usage::value_index;
use crate::dag::{CONSTANT, Object};
use crate::syntax::ir::{Body, Constant, Detail, Instruction, Opcode, Passing, Scalar, Type, Value};

const MOST_OFFSETS: u32 = 10;

fn is_offset_or_cast(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::GetElementPtr | Opcode::BitCast | Opcode::AddrSpaceCast)
}

/// The pointer that `pointer` is an offset or a cast of.
fn root<'a>(body: &Body<'a>, mut pointer: Value<'a>) -> Value<'a> {
    for _ in 0..MOST_OFFSETS {
        match pointer {
            Value::Instruction(index) if is_offset_or_cast(&body.instructions[index as usize]) => {
                pointer = body.instructions[index as usize].operands[0].value;
            }
            _ => break,
        }
    }
    pointer
}

impl<'a> Lowering<'a> {
    /// Marks each pointer that is used as more than an address, so that another may be equal to it.
    pub(super) fn find_captures(&mut self) {
        // Only the capture of an alloca makes a difference.
        if !self.body.instructions.iter().any(|it| it.opcode == Opcode::Alloca) {
            return;
        }
        for instruction in self.body.instructions {
            let addresses = match instruction.opcode {
                Opcode::Load => 0..1,
                Opcode::Store => 1..2,
                Opcode::Call => match self.intrinsics.called_by(instruction).map(|it| it.meaning) {
                    Some(Meaning::Lifetime(_) | Meaning::Ignored) => 0..2,
                    Some(meaning) if meaning.is_transfer() => 0..2,
                    _ => 0..0,
                },
                _ => 0..0,
            };
            let operands = instruction.operands.iter().enumerate();
            for (place, operand) in operands.filter(|(_, operand)| operand.ty.address_space().is_some()) {
                let source = root(&self.body, operand.value);
                // An offset hands its uses on to its root, unless that is too far to find.
                let is_followed =
                    is_offset_or_cast(instruction) && self.steps_from_root(instruction) < MOST_OFFSETS;
                let captures = !addresses.contains(&place) && !is_followed;
                if let Some(local) = value_index(&self.body, source).filter(|_| captures) {
                    self.locals[local].is_captured = true;
                }
            }
        }
    }

    /// The bytes that are `dereferenceable` at a pointer, which may be a constant byte offset from another.
    pub(super) fn readable_bytes(&self, pointer: Value) -> u64 {
        let stated = |pointer| match pointer {
            Value::Parameter(index) => self.function.parameters[index as usize].attributes.dereferenceable,
            Value::Instruction(index)
                if let Detail::Call(call) = self.body.instructions[index as usize].detail =>
            {
                call.result.dereferenceable
            }
            _ => 0,
        };
        match pointer {
            Value::Instruction(index)
                if let Instruction {
                    detail: Detail::Source(Type::Scalar(Scalar::Int(8))),
                    operands: [base, step],
                    ..
                } = self.body.instructions[index as usize]
                    && let Value::Constant(Constant::Bits(offset)) = step.value =>
            {
                u64::from(stated(base.value)).saturating_sub(offset)
            }
            _ => stated(pointer).into(),
        }
    }

    fn steps_from_root(&self, instruction: &Instruction) -> u32 {
        let source = |instruction: &&Instruction| match instruction.operands[0].value {
            Value::Instruction(index) => {
                Some(&self.body.instructions[index as usize]).filter(|source| is_offset_or_cast(source))
            }
            _ => None,
        };
        std::iter::successors(Some(instruction), source).take(MOST_OFFSETS as usize).count() as u32
    }

    /// Whether a pointer is an offset or a cast of one that was loaded from constant memory.
    pub(super) fn is_from_constant_memory(&self, pointer: Value<'a>) -> bool {
        let Value::Instruction(index) = root(&self.body, pointer) else { return false };
        let source = &self.body.instructions[index as usize];
        source.opcode == Opcode::Load && source.operands[0].ty.address_space() == Some(CONSTANT)
    }

    pub(super) fn object(&self, pointer: Value<'a>) -> Object {
        let root = root(&self.body, pointer);
        let distinct = |is_alloca: bool| {
            let local = value_index(&self.body, root)?;
            let number = u16::try_from(local).ok()?;
            let is_hidden = is_alloca && !self.locals[local].is_captured;
            Some(if is_hidden { Object::Hidden(number) } else { Object::Distinct(number) })
        };
        match root {
            Value::Constant(Constant::Global(_)) => Some(Object::Argument),
            Value::Constant(_) => None,
            Value::Parameter(index) => {
                let attributes = &self.function.parameters[index as usize].attributes;
                let is_distinct =
                    attributes.noalias || matches!(attributes.pointee, Some((Passing::ByVal, _)));
                if is_distinct { distinct(false) } else { Some(Object::Argument) }
            }
            Value::Instruction(index) => match self.body.instructions[index as usize].opcode {
                Opcode::Alloca => distinct(true),
                Opcode::Load | Opcode::IntToPtr => Some(Object::Loaded),
                _ => None,
            },
        }
        .unwrap_or_default()
    }
}
