//! MUBUF addressing of private memory: a base register, which may be range-checked, and an unsigned immediate.

use super::{Addressing, Reason, Room, Selector};
use crate::dag::{Opcode, Value};
use crate::targets::Form;

const NULL: u64 = u32::MAX as u64;

impl Selector<'_, '_> {
    pub(super) fn mubuf(&mut self, address: Value, room: Room) -> Addressing {
        match self.dag.as_constant(address) {
            Some(NULL) => return Addressing::unfolded(address, Reason::NullPointer),
            Some(constant) => {
                let imm = constant as i64 & self.target.immediates(Form::Mubuf).end();
                return Addressing::constant(constant as i64, imm);
            }
            None => {}
        }
        let (base, offset) = match self.split(address) {
            Ok(parts) => parts,
            Err(reason) => return Addressing::unfolded(address, reason),
        };
        if !self.target.is_legal_immediate(Form::Mubuf, offset) {
            let window = self.target.immediates(Form::Mubuf).end() + 1;
            return self.far_offset(Form::Mubuf, address, (base, offset), window);
        }
        if self.dag[base].opcode() == Opcode::StackPointer && self.dag[address].opcode() == Opcode::Add {
            return Addressing::folded(base, offset, Reason::StackPointer);
        }
        let asked = self.target.checks_base_sign(Form::Mubuf).then_some(base);
        match self.judge_sum(Form::Mubuf, address, (base, offset), room) {
            Ok(reason) => Addressing { asked, ..Addressing::folded(base, offset, reason) },
            Err(reason) => Addressing { asked, ..Addressing::unfolded(address, reason) },
        }
    }
}
