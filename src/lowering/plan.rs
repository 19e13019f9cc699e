//! What to lower: the values that cross blocks, and the blocks that can affect a private access.

use super::flow;
use super::intrinsic::{Intrinsic, Meaning};
use crate::dag::PRIVATE;
use crate::input::ir::{Body, Constant, Instruction, Module, Opcode, Operand, Scalar, Type, Value};
use crate::support::cfg::Cfg;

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
    /// Whether an instruction of its block that is not lowered uses it.
    pub has_skipped_user: bool,
}

pub(super) fn usages(body: &Body, cfg: &Cfg) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); body.parameter_names.len()];
    for (block, range) in (0..).zip(body.blocks) {
        usages.extend(range.instructions.clone().map(|_| Usage { block, ..Usage::default() }));
    }
    for block in cfg.order.iter().map(|&block| block as u32) {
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

/// Whether an instruction is there for more than its value.
fn has_effect(module: &Module, instruction: &Instruction) -> bool {
    use Opcode::*;
    match instruction.opcode {
        Call => Intrinsic::called_by(module, instruction).is_none_or(|called| called.is_effect(instruction)),
        Load | Alloca | CmpXchg | AtomicRmw | VaArg | Invoke | CallBr | LandingPad => true,
        _ => matches!(instruction.ty, Type::Void),
    }
}

/// Whether an instruction's value is its operands' bits, rearranged.
fn only_moves_bits(instruction: &Instruction) -> bool {
    use Opcode::*;
    matches!(
        instruction.opcode,
        BitCast
            | Trunc
            | ZExt
            | PtrToInt
            | IntToPtr
            | Freeze
            | ExtractElement
            | InsertElement
            | ShuffleVector
            | ExtractValue
            | InsertValue
    )
}

/// Marks the instructions of one block that bear on an access. Most are arithmetic that does not.
///
/// They are those in the address `slice`, the effects, what decides where a stored value comes
/// from, and the users of any of these values, since a rule may ask whether a value has one use.
pub(super) fn mark_needed(
    module: &Module,
    body: &Body,
    block: u32,
    slice: &[bool],
    needed: &mut [bool],
    usages: &mut [Usage],
) {
    let parameters = body.parameter_names.len();
    let range = &body.blocks[block as usize].instructions;
    let here = |operand: &Operand| match operand.value {
        Value::Instruction(index) if range.contains(&index) => Some(index as usize),
        _ => None,
    };
    let mut is_traced = vec![false; range.len()];
    let place = |index: usize| index - range.start as usize;
    for (index, instruction) in flow::instructions(body, block).rev() {
        let is_effect = has_effect(module, instruction);
        let is_access = is_effect && instruction.operands.iter().any(is_private);
        is_traced[place(index)] |= slice[parameters + index] || is_access;
        needed[index] |= is_effect;
        for source in instruction.operands.iter().filter_map(here) {
            let is_pointer = body.instructions[source].ty.address_space().is_some();
            let is_moved = only_moves_bits(&body.instructions[source])
                || body.instructions[source].opcode == Opcode::Load;
            let is_traced_through = is_traced[place(index)] || instruction.opcode == Opcode::Ret;
            is_traced[place(source)] |= is_moved && is_traced_through;
            needed[source] |= is_pointer && needed[index];
        }
    }
    for (index, instruction) in flow::instructions(body, block) {
        let is_user = instruction.operands.iter().any(|operand| match here(operand) {
            Some(source) => is_traced[place(source)],
            None => value_index(body, operand.value).is_some_and(|local| slice[local]),
        });
        let is_constant =
            instruction.operands.iter().all(|operand| matches!(operand.value, Value::Constant(_)));
        is_traced[place(index)] |= (is_user || is_constant) && instruction.opcode != Opcode::Phi;
        needed[index] |= is_traced[place(index)];
        for source in instruction.operands.iter().filter_map(here).filter(|_| !needed[index]) {
            usages[parameters + source].has_skipped_user = true;
        }
    }
}
