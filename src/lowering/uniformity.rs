//! Which IR values differ between the lanes of a wave.

use super::flow;
use super::intrinsic::Intrinsic;
use crate::dag::is_per_lane;
use crate::input::ir::{Body, Convention, Function, Instruction, Module, Opcode, Value};
use crate::support::cfg::Cfg;

/// Divergence needs one more pass for each loop that carries it. Past this, all phis diverge.
const MOST_PASSES: u32 = 8;

pub(super) fn parameter_diverges(function: &Function, index: usize) -> bool {
    function.convention != Convention::Kernel && !function.parameters[index].attributes.inreg
}

/// Whether each instruction's result, or for a branch its direction, is divergent.
pub(super) fn divergence(module: &Module, function: &Function, body: &Body, cfg: &Cfg) -> Vec<bool> {
    let mut divergent = vec![false; body.instructions.len()];
    let is_forward = |from: usize, to: usize| cfg.rank[from].is_some() && cfg.rank[from] < cfg.rank[to];
    let has_loop = cfg.order.iter().any(|&from| cfg.successors[from].iter().any(|&to| !is_forward(from, to)));
    for pass in 1.. {
        let mut changed = false;
        for &block in &cfg.order {
            // Lanes that parted at the dominator or at a predecessor meet again here.
            let earlier = cfg.predecessors[block].iter().filter(|&&from| is_forward(from, block));
            let mut sources = earlier.chain(&cfg.dominator[block]);
            let lanes_meet =
                pass > MOST_PASSES || sources.any(|&from| divergent[flow::terminator(body, from as u32)]);
            for (index, instruction) in flow::instructions(body, block as u32) {
                if divergent[index] {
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
        Opcode::Load if instruction.operands[0].ty.address_space().is_some_and(is_per_lane) => Some(true),
        Opcode::AtomicRmw | Opcode::CmpXchg => Some(true),
        Opcode::Call => {
            Intrinsic::called_by(module, instruction).map_or(Some(true), |called| called.divergence())
        }
        _ => None,
    }
}
