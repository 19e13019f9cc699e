//! The grammar of branches and phis.

use super::instructions::{Operands, add_operand};
use super::lexer::Kind;
use super::parser::Parser;
use super::typing::{self, Typed};
use crate::Result;
use crate::syntax::ir::Constant::{Bits, WideBits, Zero};
use crate::syntax::ir::{Detail, Instruction, Type, Value};

impl<'a> Parser<'_, 'a> {
    pub(super) fn phi(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let ty = self.value_type()?;
        let mut operands = Operands::with_capacity_in(2, self.arena);
        let mut more = self.at(Kind::OpenBracket);
        while more {
            self.expect(Kind::OpenBracket)?;
            self.fill_value(add_operand(&mut operands, ty))?;
            self.expect(Kind::Comma)?;
            self.block_name()?;
            self.expect(Kind::CloseBracket)?;
            more = self.more();
        }
        (instruction.operands, instruction.detail) = (operands.into_bump_slice(), Detail::Blocks(&[]));
        Ok(Ok(ty))
    }

    pub(super) fn branch(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        if self.eat_word("label") {
            return self.block_name().map(|()| Ok(Type::Void));
        }
        instruction.operands = self.operands(1)?;
        for _ in 0..2 {
            self.expect(Kind::Comma)?;
            self.label()?;
        }
        Ok(typing::same(instruction.operands[0].ty, Type::int(1)).map(|()| Type::Void))
    }

    pub(super) fn switch(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let condition = self.operand()?;
        if !typing::is_integer(condition.ty) {
            return Ok(Err(typing::mismatch("an integer", condition.ty)));
        }
        self.expect(Kind::Comma)?;
        self.label()?;
        let mut operands = vec![condition];
        self.expect(Kind::OpenBracket)?;
        while !self.eat(Kind::CloseBracket) {
            let offset = self.token.start;
            let case = self.typed_constant()?;
            let is_number = matches!(case.value, Value::Constant(Bits(_) | WideBits(_) | Zero));
            if case.ty != condition.ty || !is_number {
                return Err(self.error(offset, format!("a case must be a number of type `{}`", condition.ty)));
            }
            self.expect(Kind::Comma)?;
            operands.push(case);
            self.label()?;
        }
        instruction.operands = self.arena.alloc_slice_copy(&operands);
        Ok(Ok(Type::Void))
    }

    /// `[label %a, label %b]`.
    pub(super) fn label_list(&mut self) -> Result<()> {
        self.expect(Kind::OpenBracket)?;
        self.list(Kind::CloseBracket, Self::label)
    }
}
