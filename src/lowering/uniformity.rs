//! Which IR values differ between the lanes of a wave.

use super::paths::{Parting, Paths};
use super::{Lowering, flow};
use crate::dag::is_per_lane;
use crate::support::lists::Lists;
use crate::syntax::ir::{Constant, Convention, Detail, Function, Instruction, Opcode, Operand, Value};

pub(super) fn parameter_diverges(function: &Function, index: usize) -> bool {
    function.convention != Convention::Kernel && !function.parameters[index].attributes.inreg
}

/// Whether inline assembly with these constraints has a result that is not in scalar registers.
pub(super) fn assembly_diverges(constraints: &str) -> bool {
    let mut results = constraints.split(',').filter_map(|constraint| constraint.strip_prefix('='));
    results.any(|result| !result.trim_start_matches(['&', '{']).starts_with(['s', 'r']))
}

impl<'a> Lowering<'a> {
    /// Whether each instruction's result, or for a branch its direction, is divergent.
    ///
    /// Divergence spreads from its sources to their users. A divergent branch also makes the phis divergent
    /// where its paths meet again, and the uses after a loop that lanes leave in different iterations.
    pub(super) fn divergence(&mut self) -> Vec<bool> {
        let (body, cfg, count) = (&self.body, &self.cfg, self.body.instructions.len());
        let block_of = |index: usize| self.usages[body.parameter_names.len() + index].block as usize;
        // One pass in order finds most divergence, so only the uses by still uniform instructions are kept.
        let (mut divergent, mut uses, mut open) = (vec![false; count], Vec::new(), Vec::new());
        for &block in &cfg.order {
            for (index, instruction) in flow::instructions(body, block as u32) {
                let decided = self.decided(instruction);
                divergent[index] = decided.unwrap_or_else(|| {
                    instruction.operands.iter().any(|operand| match operand.value {
                        Value::Parameter(place) => parameter_diverges(self.function, place as usize),
                        Value::Instruction(used) => {
                            divergent[used as usize] && !self.is_lane_mask(instruction)
                        }
                        Value::Constant(_) => false,
                    })
                });
                for operand in instruction.operands.iter().filter(|_| decided.is_none() && !divergent[index])
                {
                    if let Value::Instruction(used) = operand.value {
                        uses.push((used, index as u32));
                    }
                }
            }
            open.extend(Some(flow::terminator(body, block as u32)).filter(|&branch| divergent[branch]));
        }
        let users = Lists::grouped(count, uses.iter().map(|&(used, user)| (used as usize, user)));
        let users = |used: usize| users[used].iter().map(|&user| user as usize);
        // That pass reached each phi before the values on its back edges.
        let is_phi = |user: u32| body.instructions[user as usize].opcode == Opcode::Phi;
        let late_uses = uses.iter().filter(|&&(used, user)| divergent[used as usize] && is_phi(user));
        open.extend(late_uses.map(|&(used, _)| used as usize));

        // `open` holds the divergent instructions whose users are still to be marked.
        let (mut paths, mut has_given_up) = (Paths::new(cfg), false);
        while let Some(index) = open.pop() {
            let mut mark = |index: usize| {
                open.extend((!std::mem::replace(&mut divergent[index], true)).then_some(index))
            };
            let instruction = &body.instructions[index];
            users(index).filter(|&user| !self.is_lane_mask(&body.instructions[user])).for_each(&mut mark);
            if index != flow::terminator(body, block_of(index) as u32) {
                continue;
            }
            let Parting { joins, loops } = match paths.parting_at(block_of(index)) {
                Some(parting) => parting,
                None if std::mem::replace(&mut has_given_up, true) => continue,
                None => {
                    let text = "the search for divergence was stopped, and takes every phi to be divergent";
                    self.frame.note(instruction.line, text);
                    Parting { joins: cfg.order[..].into(), loops: Vec::new() }
                }
            };
            for join in joins {
                let phis = flow::phis(body, join as u32);
                phis.filter(|&(index, phi)| !has_one_value(index, phi)).for_each(|(index, _)| mark(index));
            }
            for header in loops {
                let members = paths.members(header);
                let defined = members.iter().flat_map(|&block| flow::instructions(body, block as u32));
                let later = defined.flat_map(|(index, _)| users(index));
                later.filter(|&user| members.binary_search(&block_of(user)).is_err()).for_each(&mut mark);
            }
        }
        divergent
    }

    /// Whether it takes the saved `exec` mask out of the result of `llvm.amdgcn.if` or `else`.
    #[inline]
    fn is_lane_mask(&self, instruction: &Instruction<'a>) -> bool {
        matches!(instruction.detail, Detail::Path([1])) && self.unpacks_if_or_else(instruction)
    }

    /// Whether it extracts either result of `llvm.amdgcn.if` or `else`.
    #[inline]
    pub(super) fn unpacks_if_or_else(&self, instruction: &Instruction<'a>) -> bool {
        let (Opcode::ExtractValue, &[Operand { value: Value::Instruction(call), .. }]) =
            (instruction.opcode, instruction.operands)
        else {
            return false;
        };
        self.intrinsics.called_by(&self.body.instructions[call as usize]).is_some_and(|it| it.saves_exec)
    }

    /// An instruction's divergence, if its operands have no say.
    #[inline]
    fn decided(&self, instruction: &Instruction<'a>) -> Option<bool> {
        match instruction.opcode {
            Opcode::Load if instruction.operands[0].ty.address_space().is_some_and(is_per_lane) => Some(true),
            Opcode::AtomicRmw | Opcode::CmpXchg => Some(true),
            Opcode::Call => match instruction.callee() {
                Some(Constant::Assembly(&(constraints, _))) => Some(assembly_diverges(constraints)),
                _ => self.intrinsics.called_by(instruction).map_or(Some(true), |called| called.divergence),
            },
            _ => None,
        }
    }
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
