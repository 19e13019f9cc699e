//! What to lower: the values that cross blocks, and the blocks that can affect a private access.

use super::flow::{self, Order, UNREACHABLE};
use super::intrinsic::{Intrinsic, Meaning};
use crate::dag::PRIVATE;
use crate::ir::{Body, Constant, Instruction, Module, Opcode, Operand, Scalar, Value};

/// Parameters and then instructions, numbered together.
pub(super) fn value_index(body: &Body, value: Value) -> Option<usize> {
    match value {
        Value::Parameter(index) => Some(index as usize),
        Value::Instruction(index) => Some(body.parameter_names.len() + index as usize),
        Value::Constant(_) => None,
    }
}

/// How one IR value is used.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    /// The block that defines it.
    pub block: u32,
    pub uses: u32,
    /// Whether a phi or another block uses it.
    pub escapes: bool,
}

pub(super) fn usages(body: &Body, order: &Order) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); body.parameter_names.len()];
    for (block, range) in (0..).zip(body.blocks) {
        usages.extend(range.instructions.clone().map(|_| Usage { block, ..Usage::default() }));
    }
    for block in (0..body.blocks.len() as u32).filter(|&block| order.rank[block as usize] != UNREACHABLE) {
        for (_, instruction) in flow::instructions(body, block) {
            for index in instruction.operands.iter().filter_map(|operand| value_index(body, operand.value)) {
                let usage = &mut usages[index];
                usage.uses += 1;
                usage.escapes |= usage.block != block || instruction.opcode == Opcode::Phi;
            }
        }
    }
    usages
}

fn is_private(operand: &Operand) -> bool {
    operand.ty.address_space() == Some(PRIVATE)
}

/// Whether an instruction may become a private access.
pub(super) fn may_access(module: &Module, instruction: &Instruction, is_demoted: bool) -> bool {
    match instruction.opcode {
        Opcode::Load | Opcode::AtomicRmw | Opcode::CmpXchg => is_private(&instruction.operands[0]),
        Opcode::Store => is_private(&instruction.operands[1]),
        Opcode::Ret => is_demoted,
        Opcode::VaArg | Opcode::Invoke => true,
        Opcode::Call => match instruction.operands.last().map(|callee| callee.value) {
            Some(Value::Constant(Constant::Assembly(_))) => false,
            _ => Intrinsic::called_by(module, instruction).is_none_or(|called| {
                instruction.operands.iter().any(is_private)
                    && !matches!(called.meaning(), Meaning::Ignored | Meaning::LifetimeEnd)
            }),
        },
        _ => false,
    }
}

/// For each parameter and instruction, whether the address of one of the `accesses` depends on it.
pub(super) fn address_slice(module: &Module, body: &Body, accesses: &[usize]) -> Vec<bool> {
    let mut pending: Vec<&Operand> = Vec::new();
    for access in accesses.iter().map(|&index| &body.instructions[index]) {
        // A length decides the accesses of a memory intrinsic too.
        let is_transfer = access.opcode == Opcode::Call && Intrinsic::called_by(module, access).is_some();
        pending.extend(access.operands.iter().filter(|&operand| is_transfer || is_private(operand)));
    }
    let mut slice = vec![false; body.parameter_names.len() + body.instructions.len()];
    let mut stores = body
        .instructions
        .iter()
        .filter(|store| store.opcode == Opcode::Store && is_private(&store.operands[1]));
    while let Some(operand) = pending.pop() {
        let local = value_index(body, operand.value)
            .filter(|_| !matches!(operand.ty.scalar(), Some(Scalar::Float(_))));
        let is_new = local.is_some_and(|local| !std::mem::replace(&mut slice[local], true));
        let (Value::Instruction(index), true) = (operand.value, is_new) else { continue };
        let instruction = &body.instructions[index as usize];
        match instruction.opcode {
            // The load may be given any value that was stored.
            Opcode::Load if is_private(&instruction.operands[0]) => {
                pending.extend(stores.by_ref().map(|store| &store.operands[0]))
            }
            Opcode::Load => {}
            _ => pending.extend(instruction.operands),
        }
    }
    slice
}
