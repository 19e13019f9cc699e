//! Which IR values differ between the lanes of a wave.

use super::intrinsic::Intrinsic;
use super::paths::{Parting, Paths};
use super::{Frame, flow};
use crate::dag::is_per_lane;
use crate::input::ir::{Body, Constant, Convention, Detail, Function, Instruction, Module, Opcode, Value};
use crate::support::cfg::Cfg;

pub(super) fn parameter_diverges(function: &Function, index: usize) -> bool {
    function.convention != Convention::Kernel && !function.parameters[index].attributes.inreg
}

/// Whether each instruction's result, or for a branch its direction, is divergent.
///
/// Divergence spreads from its sources to their users. A divergent branch also makes the phis divergent
/// where its paths meet again, and the uses after a loop that lanes leave in different iterations.
pub(super) fn divergence(
    module: &Module,
    function: &Function,
    body: &Body,
    cfg: &Cfg,
    frame: &mut Frame,
) -> Vec<bool> {
    let count = body.instructions.len();
    let (mut block_of, mut uses, mut open) = (vec![0; count], Vec::new(), Vec::new());
    for &block in &cfg.order {
        for (index, instruction) in flow::instructions(body, block as u32) {
            block_of[index] = block;
            match decided(module, instruction) {
                Some(diverges) => open.extend(diverges.then_some(index)),
                None => instruction.operands.iter().for_each(|operand| match operand.value {
                    Value::Parameter(place) => {
                        open.extend(parameter_diverges(function, place as usize).then_some(index))
                    }
                    Value::Instruction(used) => uses.push((used, index as u32)),
                    Value::Constant(_) => {}
                }),
            }
        }
    }
    uses.sort_unstable();
    let users = |used: usize| {
        let first = uses.partition_point(|&(other, _)| (other as usize) < used);
        uses[first..]
            .iter()
            .take_while(move |&&(other, _)| other as usize == used)
            .map(|&(_, user)| user as usize)
    };

    let (mut divergent, mut paths, mut has_given_up) = (vec![false; count], Paths::new(cfg), false);
    while let Some(index) = open.pop() {
        if std::mem::replace(&mut divergent[index], true) {
            continue;
        }
        open.extend(users(index).filter(|&user| !is_lane_mask(module, body, user)));
        let block = block_of[index];
        if index != flow::terminator(body, block as u32) {
            continue;
        }
        let Parting { joins, loops } = match paths.parting_at(block) {
            Some(parting) => parting,
            None if std::mem::replace(&mut has_given_up, true) => continue,
            None => {
                frame.note(
                    body.instructions[index].line,
                    "the search for divergence was stopped, and takes every phi to be divergent",
                );
                Parting { joins: cfg.order.clone(), loops: Vec::new() }
            }
        };
        for join in joins {
            let phis = flow::instructions(body, join as u32).take_while(|(_, it)| it.opcode == Opcode::Phi);
            open.extend(phis.filter(|&(index, phi)| !has_one_value(index, phi)).map(|(index, _)| index));
        }
        for header in loops {
            let members = paths.members(header);
            let defined = members.iter().flat_map(|&block| flow::instructions(body, block as u32));
            let later = defined.flat_map(|(index, _)| users(index));
            open.extend(later.filter(|&user| members.binary_search(&block_of[user]).is_err()));
        }
    }
    divergent
}

fn has_one_value(index: usize, phi: &Instruction) -> bool {
    let mut values = phi.operands.iter().filter_map(|operand| match operand.value {
        Value::Constant(Constant::Undef | Constant::Poison) => None,
        Value::Instruction(other) if other as usize == index => None,
        Value::Instruction(other) => Some(Some((0, other.into()))),
        Value::Parameter(other) => Some(Some((1, other.into()))),
        Value::Constant(Constant::Bits(bits)) => Some(Some((2, bits))),
        Value::Constant(_) => Some(None),
    });
    values.next().is_none_or(|first| values.all(|value| value.is_some() && value == first))
}

/// Whether it takes the saved `exec` mask out of the result of `llvm.amdgcn.if` or `else`.
fn is_lane_mask(module: &Module, body: &Body, index: usize) -> bool {
    let Instruction { detail: Detail::Path([1]), operands: &[pair], .. } = body.instructions[index] else {
        return false;
    };
    let Value::Instruction(call) = pair.value else { return false };
    let called = Intrinsic::called_by(module, &body.instructions[call as usize]);
    called.is_some_and(|called| called.0.starts_with("amdgcn.if.") || called.0.starts_with("amdgcn.else."))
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
