//! Which IR values differ between the lanes of a wave.

use super::paths::{Parting, Paths};
use super::{Lowering, flow};
use crate::dag::is_per_lane;
use crate::input::ir::{Constant, Convention, Detail, Function, Instruction, Opcode, Value};
use crate::support::lists::Lists;

pub(super) fn parameter_diverges(function: &Function, index: usize) -> bool {
    function.convention != Convention::Kernel && !function.parameters[index].attributes.inreg
}

impl Lowering<'_> {
    /// Whether each instruction's result, or for a branch its direction, is divergent.
    ///
    /// Divergence spreads from its sources to their users. A divergent branch also makes the phis divergent
    /// where its paths meet again, and the uses after a loop that lanes leave in different iterations.
    pub(super) fn divergence(&mut self) -> Vec<bool> {
        let (body, cfg, count) = (&self.body, &self.cfg, self.body.instructions.len());
        let block_of = |index: usize| self.usages[body.parameter_names.len() + index].block as usize;
        let (mut uses, mut open) = (Vec::with_capacity(2 * count), Vec::new());
        for &block in &cfg.order {
            for (index, instruction) in flow::instructions(body, block as u32) {
                match self.decided(instruction) {
                    Some(diverges) => open.extend(diverges.then_some(index)),
                    None => instruction.operands.iter().for_each(|operand| match operand.value {
                        Value::Parameter(place) => {
                            open.extend(parameter_diverges(self.function, place as usize).then_some(index))
                        }
                        Value::Instruction(used) => uses.push((used, index as u32)),
                        Value::Constant(_) => {}
                    }),
                }
            }
        }
        let users = Lists::grouped(count, uses.iter().map(|&(used, user)| (used as usize, user)));
        let users = |used: usize| users[used].iter().map(|&user| user as usize);

        let (mut divergent, mut paths, mut has_given_up) = (vec![false; count], Paths::new(cfg), false);
        while let Some(index) = open.pop() {
            if std::mem::replace(&mut divergent[index], true) {
                continue;
            }
            let instruction = &body.instructions[index];
            let saves_exec = self.intrinsics.called_by(instruction).is_some_and(|it| it.saves_exec);
            let is_mask = |user: usize| {
                matches!(
                    body.instructions[user],
                    Instruction { detail: Detail::Path([1]), operands: [_], .. }
                )
            };
            open.extend(users(index).filter(|&user| !(divergent[user] || saves_exec && is_mask(user))));
            if index != flow::terminator(body, block_of(index) as u32) {
                continue;
            }
            let Parting { joins, loops } = match paths.parting_at(block_of(index)) {
                Some(parting) => parting,
                None if std::mem::replace(&mut has_given_up, true) => continue,
                None => {
                    self.frame.note(
                        instruction.line,
                        "the search for divergence was stopped, and takes every phi to be divergent",
                    );
                    Parting { joins: cfg.order[..].into(), loops: Vec::new() }
                }
            };
            for join in joins {
                let phis =
                    flow::instructions(body, join as u32).take_while(|(_, it)| it.opcode == Opcode::Phi);
                let phis = phis.filter(|&(index, phi)| !divergent[index] && !has_one_value(index, phi));
                open.extend(phis.map(|(index, _)| index));
            }
            for header in loops {
                let members = paths.members(header);
                let defined = members.iter().flat_map(|&block| flow::instructions(body, block as u32));
                let later = defined.flat_map(|(index, _)| users(index));
                open.extend(later.filter(|&user| members.binary_search(&block_of(user)).is_err()));
            }
        }
        divergent
    }

    /// An instruction's divergence, if its operands have no say.
    pub(super) fn decided(&self, instruction: &Instruction) -> Option<bool> {
        match instruction.opcode {
            Opcode::Load if instruction.operands[0].ty.address_space().is_some_and(is_per_lane) => Some(true),
            Opcode::AtomicRmw | Opcode::CmpXchg => Some(true),
            Opcode::Call => {
                self.intrinsics.called_by(instruction).map_or(Some(true), |called| called.divergence)
            }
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
