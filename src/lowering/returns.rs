//! Returns, and the hidden pointer through which a demoted one is stored.

use super::builder::Builder;
use super::types::leaves;
use super::{Assertion, DemoteRegister, Facts, Role};
use crate::dag::{I32, Memory, Opcode, Origin, PRIVATE, Value};
use crate::syntax::ir::Instruction;

impl<'a> Builder<'_, 'a> {
    /// What the target says of an incoming sret pointer: it is an address on the caller's stack.
    pub(super) fn sret_fact(&self) -> Assertion {
        let settings = &self.function.settings;
        Assertion::about_sret(settings.sret_fact, &settings.target)
    }

    /// Parks the hidden pointer in the demote register, and settles what a return may assert of it.
    pub(super) fn park_hidden_pointer(&mut self, pointer: Value) {
        let reg = self.input(I32, Role::Demote);
        self.function.frame.demote_register = Some(reg);
        self.chain = self.dag.copy_to_reg(self.chain, reg, pointer);

        let facts = Facts::of(&mut self.function.analysis, &self.dag, pointer);
        let settings = self.function.settings;
        let demoted = DemoteRegister::record(facts, settings.sret, settings.opt_level, self.sret_fact());
        self.function.frame.registers[reg.0 as usize].live_out = demoted.recorded;
        self.function.return_assertion = demoted.assertion();
    }

    pub(super) fn ret(&mut self, instruction: &Instruction<'a>) {
        let values = self.values(instruction.operands);
        let (Some(reg), [operand]) = (self.function.frame.demote_register, instruction.operands) else {
            let registers: Vec<_> = values.into_iter().flat_map(|value| self.registers_of(value)).collect();
            return self.terminate(Opcode::Return, &registers);
        };
        let values = self.members(values.into_iter().collect());
        // LLVM gives the demote register a scalar class, and so takes the pointer to be uniform.
        let pointer = self.read_register(self.chain, reg, false);
        let pointer = self.function.return_assertion.apply(&mut self.dag, pointer);
        let layout = &self.function.module.layout;
        let align = layout.preferred_align(operand.ty);
        let whole = Memory { origin: Origin::Return, ..Memory::new(I32, PRIVATE, align) };
        self.chain = self.store_leaves(self.chain, pointer, &leaves(layout, operand.ty), &values, whole);
        self.terminate(Opcode::Return, &[]);
    }
}
