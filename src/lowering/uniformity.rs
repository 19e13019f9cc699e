//! Which IR values differ between the lanes of a wave.

use super::flow::{self, Order};
use super::intrinsic::Intrinsic;
use crate::dag::{FLAT, PRIVATE};
use crate::ir::{Body, Convention, Function, Instruction, Module, Opcode, Value};

/// Divergence needs one more pass for each loop that carries it. Past this, all phis diverge.
const MOST_PASSES: u32 = 8;

pub(super) fn parameter_diverges(function: &Function, index: usize) -> bool {
    function.convention != Convention::Kernel && !function.parameters[index].attributes.inreg
}

/// Whether each instruction's result, or for a branch its direction, is divergent.
/// The answer may be wrong for an instruction that is not `wanted`.
pub(super) fn divergence(
    module: &Module,
    function: &Function,
    body: &Body,
    order: &Order,
    wanted: &[bool],
) -> Vec<bool> {
    // Only a phi makes control flow matter, and with it every condition.
    let is_phi = |(&wanted, instruction): (&bool, &Instruction)| wanted && instruction.opcode == Opcode::Phi;
    let needs_flow = wanted.iter().zip(body.instructions).any(is_phi);
    let edges = if needs_flow { order.forward_edges(body) } else { Vec::new() };
    let dominators = order.dominators(&edges);
    let mut divergent = vec![false; body.instructions.len()];
    let has_loop = needs_flow
        && edges.len() < order.blocks.iter().map(|&block| flow::successors(body, block).len()).sum();
    for pass in 1.. {
        let mut changed = false;
        let mut edges = edges.iter().peekable();
        for (rank, &block) in (0..).zip(&order.blocks) {
            // Lanes that parted at the dominator or at a predecessor meet again here.
            let forks = |rank: u32| divergent[flow::terminator(body, order.blocks[rank as usize])];
            let mut lanes_meet =
                pass > MOST_PASSES || needs_flow && rank > 0 && forks(dominators[rank as usize]);
            while let Some(&(from, _)) = edges.next_if(|&&(_, to)| to == rank) {
                lanes_meet |= forks(from);
            }
            for (index, instruction) in flow::instructions(body, block) {
                if !(needs_flow || wanted[index]) || divergent[index] {
                    continue;
                }
                let inherits = || {
                    instruction.operands.iter().any(|operand| match operand.value {
                        Value::Parameter(index) => parameter_diverges(function, index as usize),
                        Value::Instruction(index) => divergent[index as usize],
                        Value::Constant(_) => false,
                    })
                };
                let diverges = match instruction.opcode {
                    Opcode::Phi => lanes_meet && instruction.operands.len() > 1 || inherits(),
                    _ => decided(module, instruction).unwrap_or_else(inherits),
                };
                divergent[index] = diverges;
                changed |= diverges;
            }
        }
        if !changed || !has_loop {
            break;
        }
    }
    divergent
}

/// An instruction's divergence, if its operands have no say.
pub(super) fn decided(module: &Module, instruction: &Instruction) -> Option<bool> {
    match instruction.opcode {
        Opcode::Load if matches!(instruction.operands[0].ty.address_space(), Some(PRIVATE | FLAT)) => {
            Some(true)
        }
        Opcode::AtomicRmw | Opcode::CmpXchg => Some(true),
        Opcode::Call => {
            Intrinsic::called_by(module, instruction).map_or(Some(true), |called| called.divergence())
        }
        _ => None,
    }
}
