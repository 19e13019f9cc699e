//! The grammar of branches and phis.

use smallvec::SmallVec;

use super::instructions::Operands;
use super::lexer::Kind;
use super::parser::Parser;
use super::typing::{self, Typed};
use crate::Result;
use crate::input::ir::{Constant, Detail, Instruction, Type, Value};

impl<'a> Parser<'_, 'a> {
    pub(super) fn phi(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let ty = self.value_type()?;
        let (mut operands, mut blocks) = (Operands::new(), SmallVec::<[u32; 4]>::new());
        let mut more = self.at(Kind::OpenBracket);
        while more {
            self.expect(Kind::OpenBracket)?;
            operands.push(self.value(ty)?);
            self.expect(Kind::Comma)?;
            blocks.push(self.block_name()?);
            self.expect(Kind::CloseBracket)?;
            more = self.more();
        }
        instruction.operands = self.arena.alloc_slice_copy(&operands);
        instruction.detail = Detail::Blocks(self.arena.alloc_slice_copy(&blocks));
        Ok(Ok(ty))
    }

    pub(super) fn branch(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        if self.word() == b"label" {
            instruction.detail = Detail::Blocks(self.arena.alloc([self.label()?]));
            return Ok(Ok(Type::Void));
        }
        let condition = self.operand()?;
        self.expect(Kind::Comma)?;
        let taken = self.label()?;
        self.expect(Kind::Comma)?;
        instruction.detail = Detail::Blocks(self.arena.alloc([taken, self.label()?]));
        instruction.operands = self.arena.alloc([condition]);
        Ok(typing::same(condition.ty, Type::int(1)).map(|()| Type::Void))
    }

    pub(super) fn switch(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let condition = self.operand()?;
        if !typing::is_integer(condition.ty) {
            return Ok(Err(typing::mismatch("an integer", condition.ty)));
        }
        self.expect(Kind::Comma)?;
        let (mut operands, mut blocks) = (vec![condition], vec![self.label()?]);
        self.expect(Kind::OpenBracket)?;
        while !self.eat(Kind::CloseBracket) {
            let offset = self.token.start;
            let case = self.typed_constant()?;
            let is_number = matches!(
                case.value,
                Value::Constant(Constant::Bits(_) | Constant::WideBits(_) | Constant::Zero)
            );
            if case.ty != condition.ty || !is_number {
                return Err(self.error(offset, format!("a case must be a number of type `{}`", condition.ty)));
            }
            self.expect(Kind::Comma)?;
            operands.push(case);
            blocks.push(self.label()?);
        }
        instruction.operands = self.arena.alloc_slice_copy(&operands);
        instruction.detail = Detail::Blocks(self.arena.alloc_slice_copy(&blocks));
        Ok(Ok(Type::Void))
    }

    /// `[label %a, label %b]`, added to `labels`.
    pub(super) fn label_list(&mut self, mut labels: Vec<u32>) -> Result<&'a [u32]> {
        self.expect(Kind::OpenBracket)?;
        self.list(Kind::CloseBracket, |parser| parser.label().map(|label| labels.push(label)))?;
        Ok(self.arena.alloc_slice_copy(&labels))
    }
}
