//! Which calls become jumps, and so put their stack arguments over the caller's own.

use super::builder::Builder;
use crate::dag::Value;
use crate::syntax::ir::{self, Call, Constant, Convention, Instruction, Opcode, Passing};

impl<'a> Builder<'_, 'a> {
    /// LLVM's `isEligibleForTailCallOptimization`, except for its check of the room that the stack arguments need.
    pub(super) fn may_be_tail_call(&self, instruction: &Instruction, call: &Call, callee: Value) -> bool {
        let caller = self.function.function;
        let passes = |attributes: &ir::ValueAttributes, way| {
            attributes.pointee.is_some_and(|&(passing, _)| passing == way)
        };
        let returns_into_local =
            call.arguments.iter().zip(instruction.operands).any(|(attributes, argument)| {
                passes(attributes, Passing::Sret) && matches!(argument.value, ir::Value::Instruction(_))
            });
        instruction.flags.contains(ir::Flags::TAIL)
            && matches!(
                (caller.convention, call.convention),
                (Convention::C, Convention::C) | (Convention::Gfx, Convention::Gfx)
            )
            && caller.attribute("disable-tail-calls") != Some("true")
            && !caller.parameters.iter().any(|parameter| passes(&parameter.attributes, Passing::ByVal))
            && !returns_into_local
            && !self.dag[callee].divergent
            && self.returns_next(call)
    }

    /// Whether the function goes on to return the call's result, or nothing of use.
    fn returns_next(&self, call: &Call) -> bool {
        let (next, own) =
            (&self.function.body.instructions[self.position + 1], &self.function.function.result_attributes);
        next.opcode == Opcode::Ret
            && next.operands.iter().all(|returned| match returned.value {
                ir::Value::Instruction(index) => {
                    index as usize == self.position
                        && (own.zeroext, own.signext) == (call.result.zeroext, call.result.signext)
                }
                value => matches!(value, ir::Value::Constant(Constant::Undef | Constant::Poison)),
            })
    }
}
