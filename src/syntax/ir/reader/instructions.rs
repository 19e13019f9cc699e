//! The grammar of instructions, but for calls, branches and memory accesses.

use super::keywords::Before;
use super::lexer::Kind;
use super::locals::BLANK;
use super::opcodes::{Syntax, classify};
use super::parser::Parser;
use super::types;
use super::typing::{self, Typed};
use crate::Result;
use crate::syntax::ir::{Call, DebugNode, Detail, Flags, Instruction, Opcode, Operand, Predicate, Type};

pub type Operands<'a> = bumpalo::collections::Vec<'a, Operand<'a>>;

/// A further operand, to be read in place.
pub fn add_operand<'o, 'a>(operands: &'o mut Operands<'a>, ty: Type<'a>) -> &'o mut Operand<'a> {
    let index = operands.len();
    operands.push(Operand { ty, ..BLANK });
    &mut operands[index]
}

impl<'a> Parser<'_, 'a> {
    /// Fills in a blank instruction from its opcode on, in a function that returns `result`.
    pub(super) fn instruction(&mut self, instruction: &mut Instruction<'a>, result: Type<'a>) -> Result<()> {
        let (offset, word) = (self.token.start, self.word());
        let Some((opcode, syntax)) = classify(word) else {
            if let b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" = word {
                self.out_of_scope.get_or_insert((self.token.line, "exception handling with funclets"));
            }
            return Err(self.unexpected("an instruction"));
        };
        self.token.advance();
        let mut flags = Flags::empty();
        if opcode == Opcode::Call && word != b"call" {
            flags.set(Flags::TAIL, word != b"notail");
            self.expect_word("call")?;
        }
        flags |= self.flags(opcode)?;
        (instruction.opcode, instruction.flags) = (opcode, flags);
        let ty = match syntax {
            Syntax::Binary => self.binary(instruction)?,
            Syntax::Cast => {
                instruction.operands = self.operands(1)?;
                self.expect_word("to")?;
                let (from, to) = (instruction.operands[0].ty, self.value_type()?);
                let layout = &self.module.layout;
                typing::cast(opcode, from, to, layout).or_else(|why| {
                    // Bytes are read as integers, but they may hold a pointer too.
                    let mut words =
                        self.module.text[offset..self.token.start].split([' ', '>', ',', '\r', '\n']);
                    let has_bytes = words.any(|word| types::byte_width(word.as_bytes()).is_some());
                    let is_same_size =
                        from.scalar().and(to.scalar()).is_some() && layout.bits(from) == layout.bits(to);
                    if opcode == Opcode::BitCast && has_bytes && is_same_size { Ok(to) } else { Err(why) }
                })
            }
            Syntax::Operands(count) => {
                instruction.operands = self.operands(count)?;
                typing::of_operands(opcode, instruction.operands)
            }
            Syntax::Special => self.special(instruction, result)?,
        };
        instruction.ty = ty.map_err(|why| self.error(offset, why))?;
        // A list of operands may already have taken the comma.
        while self.eat(Kind::Comma) || self.at(Kind::Metadata) {
            self.instruction_attachment(instruction)?;
        }
        Ok(())
    }

    /// The flags after an opcode. Those that bear on neither selection nor a value are dropped.
    pub(super) fn flags(&mut self, opcode: Opcode) -> Result<Flags> {
        use Opcode::*;
        let mut flags = Flags::empty();
        while self.at(Kind::Word) {
            flags |= match (self.token.bytes(), opcode) {
                (b"nuw", Add | Sub | Mul | Shl | Trunc | GetElementPtr) => Flags::NUW,
                (b"nsw", Add | Sub | Mul | Shl | Trunc) => Flags::NSW,
                (b"exact", UDiv | SDiv | LShr | AShr) => Flags::EXACT,
                (b"disjoint", Or) => Flags::DISJOINT,
                (b"nneg", ZExt | UIToFP) => Flags::NNEG,
                (b"inbounds", GetElementPtr) => Flags::INBOUNDS | Flags::NUSW,
                (b"nusw", GetElementPtr) => Flags::NUSW,
                (b"nonnull", AddrSpaceCast) => Flags::NONNULL,
                (b"volatile", Load | Store | CmpXchg | AtomicRmw) => Flags::VOLATILE,
                (b"atomic", Load | Store) => Flags::ATOMIC,
                (b"samesign", ICmp) => Flags::SAMESIGN,
                (b"fast" | b"nnan" | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn" | b"reassoc", _) => {
                    Flags::FAST_MATH
                }
                (b"weak", CmpXchg) | (b"inalloca" | b"swifterror", Alloca) => Flags::empty(),
                // Other words follow these opcodes.
                (_, ICmp | FCmp | Call | Invoke | CallBr | Fence | AtomicRmw) => break,
                _ if self.skip_new_keyword(Before::Type)? => continue,
                _ => break,
            };
            self.token.advance();
        }
        Ok(flags)
    }

    fn binary(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let operands = self.arena.alloc([BLANK; 2]);
        self.fill_operand(&mut operands[0])?;
        self.expect(Kind::Comma)?;
        operands[1].ty = operands[0].ty;
        self.fill_value(&mut operands[1])?;
        instruction.operands = operands;
        Ok(typing::arithmetic(instruction.opcode, operands[0].ty))
    }

    /// Reads a given number of typed operands, between commas.
    pub(super) fn operands(&mut self, count: u8) -> Result<&'a [Operand<'a>]> {
        let operands = self.arena.alloc_slice_fill_copy(usize::from(count), BLANK);
        for (index, operand) in operands.iter_mut().enumerate() {
            if index > 0 {
                self.expect(Kind::Comma)?;
            }
            self.fill_operand(operand)?;
        }
        Ok(operands)
    }

    /// Takes a comma, and says whether it leads to another operand rather than to metadata.
    pub(super) fn more(&mut self) -> bool {
        self.eat(Kind::Comma) && !self.at(Kind::Metadata)
    }

    fn special(&mut self, instruction: &mut Instruction<'a>, result: Type<'a>) -> Result<Typed<'a>> {
        match instruction.opcode {
            Opcode::ICmp | Opcode::FCmp => {
                instruction.detail = self.predicate(instruction.opcode)?;
                self.binary(instruction)
            }
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(instruction),
            Opcode::Phi => self.phi(instruction),
            Opcode::ExtractValue | Opcode::InsertValue => self.member_access(instruction),
            Opcode::GetElementPtr => self.element_pointer(instruction),
            Opcode::Alloca => self.alloca(instruction),
            Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw => self.access(instruction),
            Opcode::Fence => self.ordering().map(|()| Ok(Type::Void)),
            Opcode::VaArg => {
                instruction.operands = self.operands(1)?;
                self.expect(Kind::Comma)?;
                self.sized_type().map(Ok)
            }
            Opcode::LandingPad => {
                let ty = self.value_type()?;
                self.eat_word("cleanup");
                while self.eat_any(&["catch", "filter"]) {
                    self.typed_constant()?;
                }
                Ok(Ok(ty))
            }
            Opcode::Ret => {
                let ty = self.ty()?;
                if ty != Type::Void {
                    instruction.operands = self.arena.alloc([self.value(ty)?]);
                }
                let mismatch = || format!("the function returns `{result}`, not `{ty}`");
                Ok((ty == result).then_some(Type::Void).ok_or_else(mismatch))
            }
            Opcode::Br => self.branch(instruction),
            Opcode::Switch => self.switch(instruction),
            Opcode::IndirectBr => {
                instruction.operands = self.arena.alloc([self.address()?]);
                self.expect(Kind::Comma)?;
                self.label_list().map(|()| Ok(Type::Void))
            }
            _ => Ok(Ok(Type::Void)),
        }
    }

    fn predicate(&mut self, opcode: Opcode) -> Result<Detail<'a>> {
        let detail = match self.word() {
            word if opcode == Opcode::FCmp => {
                let mut names =
                    "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(' ');
                let number = names.position(|name| name.as_bytes() == word);
                Detail::Relations(number.ok_or_else(|| self.unexpected("a predicate such as `oeq`"))? as u8)
            }
            b"eq" => Detail::Predicate(Predicate::Eq),
            b"ne" => Detail::Predicate(Predicate::Ne),
            b"ugt" => Detail::Predicate(Predicate::Ugt),
            b"uge" => Detail::Predicate(Predicate::Uge),
            b"ult" => Detail::Predicate(Predicate::Ult),
            b"ule" => Detail::Predicate(Predicate::Ule),
            b"sgt" => Detail::Predicate(Predicate::Sgt),
            b"sge" => Detail::Predicate(Predicate::Sge),
            b"slt" => Detail::Predicate(Predicate::Slt),
            b"sle" => Detail::Predicate(Predicate::Sle),
            _ => return Err(self.unexpected("a predicate such as `eq`")),
        };
        self.token.advance();
        Ok(detail)
    }

    fn member_access(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let operands = self.operands(if instruction.opcode == Opcode::InsertValue { 2 } else { 1 })?;
        self.expect(Kind::Comma)?;
        let mut path = bumpalo::collections::Vec::with_capacity_in(1, self.arena);
        path.push(self.unsigned()?);
        while self.more() {
            path.push(self.unsigned()?);
        }
        let path = path.into_bump_slice();
        (instruction.operands, instruction.detail) = (operands, Detail::Path(path));
        Ok(typing::member_at(operands[0].ty, path).and_then(|member| match operands {
            [aggregate, inserted] => typing::same(inserted.ty, member).map(|()| aggregate.ty),
            _ => Ok(member),
        }))
    }

    fn instruction_attachment(&mut self, instruction: &mut Instruction<'a>) -> Result<()> {
        let (offset, operand) = (self.token.start, self.token.end);
        match self.attachment()? {
            ("!dbg", _) => instruction.location = DebugNode::at(operand),
            ("!amdgpu.uniform", _) => instruction.flags |= Flags::UNIFORM,
            ("!amdgpu.noclobber", _) => instruction.flags |= Flags::NOCLOBBER,
            ("!noundef", _) => instruction.flags |= Flags::NOUNDEF,
            ("!nontemporal", _) => instruction.flags |= Flags::NONTEMPORAL,
            ("!invariant.load", _) => instruction.flags |= Flags::INVARIANT,
            ("!range", node) if let Some((scalar, bounds)) = node.range => {
                if instruction.ty.scalar() != Some(scalar) {
                    let message = format!("a range of `{scalar}` does not fit `{}`", instruction.ty);
                    return Err(self.error(offset, message));
                }
                match &mut instruction.detail {
                    Detail::Memory { range, .. } => *range = Some(bounds),
                    Detail::Call(call) => {
                        let mut result = call.result;
                        result.range = result.range.or(Some(bounds));
                        *call = self.arena.alloc(Call { result, ..**call });
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }
}
