//! Where each IR value is defined, and whether it crosses blocks.

use super::flow;
use crate::support::cfg::Cfg;
use crate::syntax::ir::{Body, Opcode, Value};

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
    /// The index of the user that is lowered last, if it has any.
    pub last_user: Option<u32>,
    /// Whether a phi or another block uses it.
    pub escapes: bool,
}

pub(super) fn usages(body: &Body, cfg: &Cfg) -> Vec<Usage> {
    let mut usages = Vec::with_capacity(body.parameter_names.len() + body.instructions.len());
    usages.resize(body.parameter_names.len(), Usage::default());
    for (block, range) in (0..).zip(body.blocks) {
        usages.extend(range.instructions.clone().map(|_| Usage { block, ..Usage::default() }));
    }
    for block in cfg.order.iter().map(|&block| block as u32) {
        for (user, instruction) in flow::instructions(body, block) {
            for index in instruction.operands.iter().filter_map(|operand| value_index(body, operand.value)) {
                let usage = &mut usages[index];
                usage.last_user = Some(user as u32);
                usage.escapes |= usage.block != block || instruction.opcode == Opcode::Phi;
            }
        }
    }
    usages
}
