//! The grammar of instructions that allocate, address or access memory.

use super::instructions::{Operands, add_operand};
use super::keywords::Before;
use super::lexer::Kind;
use super::opcodes::classify;
use super::parser::Parser;
use super::typing::{self, Typed};
use crate::Result;
use crate::syntax::ir::{Detail, Flags, Instruction, Opcode, Operand, Scalar, Type, Update};

const ORDERINGS: &[&str] = &["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

impl<'a> Parser<'_, 'a> {
    pub(super) fn alloca(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let ty = self.sized_type()?;
        let (mut align, mut space) = (None, 0);
        while self.more() {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if let Some(written) = self.address_space()? {
                space = written;
            } else {
                let count = self.operand()?;
                if !typing::is_integer(count.ty) {
                    return Ok(Err(typing::mismatch("an integer count", count.ty)));
                }
                instruction.operands = self.arena.alloc([count]);
            }
        }
        let align = align.unwrap_or_else(|| self.module.layout.preferred_align(ty));
        instruction.detail = Detail::Alloca(self.arena.alloc((ty, align)));
        Ok(Ok(Type::pointer(space)))
    }

    pub(super) fn element_pointer(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let source = self.ty()?;
        self.expect(Kind::Comma)?;
        let mut operands = Operands::with_capacity_in(2, self.arena);
        while operands.is_empty() || self.more() {
            self.fill_operand(add_operand(&mut operands, Type::Void))?;
        }
        (instruction.operands, instruction.detail) = (operands.into_bump_slice(), Detail::Source(source));
        Ok(typing::element_pointer(source, instruction.operands))
    }

    /// An operand that must be a pointer.
    pub(super) fn address(&mut self) -> Result<Operand<'a>> {
        let offset = self.token.start;
        match self.operand()? {
            address @ Operand { ty: Type::Scalar(Scalar::Ptr(_)), .. } => Ok(address),
            other => Err(self.error(offset, typing::mismatch("a pointer", other.ty))),
        }
    }

    /// A load, a store or an atomic update.
    pub(super) fn access(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let update = (instruction.opcode == Opcode::AtomicRmw).then(|| self.update()).transpose()?;
        let (accessed, result) = match instruction.opcode {
            Opcode::Load => {
                let ty = self.sized_type()?;
                self.expect(Kind::Comma)?;
                instruction.operands = self.arena.alloc([self.address()?]);
                (ty, Ok(ty))
            }
            Opcode::Store => {
                let value = self.operand()?;
                self.expect(Kind::Comma)?;
                instruction.operands = self.arena.alloc([value, self.address()?]);
                let has_no_size = || typing::mismatch("a type with a size", value.ty);
                (value.ty, value.ty.is_sized().then_some(Type::Void).ok_or_else(has_no_size))
            }
            _ => self.atomic_update(instruction)?,
        };
        if instruction.flags.contains(Flags::ATOMIC) {
            self.ordering()?;
        }
        if instruction.opcode == Opcode::CmpXchg {
            self.ordering()?;
        }
        let align = if self.more() {
            self.expect_word("align")?;
            self.alignment()?
        } else if instruction.flags.contains(Flags::ATOMIC) {
            self.module.layout.bits(accessed).div_ceil(8).next_power_of_two()
        } else {
            self.module.layout.extent(accessed).align
        };
        instruction.detail =
            update.map_or(Detail::Memory { align, range: None }, |it| Detail::Update(align, it));
        Ok(result)
    }

    /// The operation of an `atomicrmw`, if it is one on integers. A newer LLVM may put further words before it.
    fn update(&mut self) -> Result<Option<Update>> {
        use Update::*;
        let names = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat"
            .split(' ');
        let all =
            [Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, UIncWrap, UDecWrap, USubCond, USubSat];
        loop {
            let known = names.clone().zip(all).find(|it| it.0.as_bytes() == self.word());
            if known.is_some() || classify(self.word()).is_some() {
                self.token.advance();
                return Ok(known.map(|it| it.1));
            } else if !self.skip_new_keyword(Before::Type)? {
                return Ok(None);
            }
        }
    }

    /// The operands of `atomicrmw` or `cmpxchg`. Returns the type in memory and that of the result.
    fn atomic_update(&mut self, instruction: &mut Instruction<'a>) -> Result<(Type<'a>, Typed<'a>)> {
        instruction.flags |= Flags::ATOMIC;
        let address = self.address()?;
        self.expect(Kind::Comma)?;
        let value = self.operand()?;
        let ty = value.ty;
        if ty.scalar().is_none() {
            let message = typing::mismatch("a scalar or a vector before this", ty);
            return Err(self.error(self.token.start, message));
        }
        if instruction.opcode == Opcode::AtomicRmw {
            instruction.operands = self.arena.alloc([address, value]);
            return Ok((ty, Ok(ty)));
        }
        self.expect(Kind::Comma)?;
        let replacement = self.operand()?;
        instruction.operands = self.arena.alloc([address, value, replacement]);
        let pair =
            self.module.layout.structure(None, false, self.arena.alloc([ty, Type::int(1)]), self.arena);
        Ok((ty, typing::same(replacement.ty, ty).map(|()| Type::Struct(self.arena.alloc(pair)))))
    }

    /// An atomic ordering, with its scope if it has one.
    pub(super) fn ordering(&mut self) -> Result<()> {
        if self.eat_word("syncscope") {
            self.parenthesized(Self::string)?;
        }
        if self.eat_any(ORDERINGS) { Ok(()) } else { Err(self.unexpected("an ordering such as `seq_cst`")) }
    }
}
