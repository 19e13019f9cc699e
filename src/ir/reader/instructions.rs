//! The grammar of instructions, but for calls and memory accesses.

use smallvec::SmallVec;

use super::lexer::Kind;
use super::locals::BLANK;
use super::parser::Parser;
use super::typing::{self, Typed};
use crate::Result;
use crate::ir::{Call, Constant, Detail, Flags, Instruction, Opcode, Operand, Predicate, Type, Value};

/// How an instruction's operands are written.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// `TYPE a, b`.
    Binary,
    /// `TYPE a to TYPE`.
    Cast,
    /// This many of `TYPE a`.
    Operands(u8),
    /// In a way of its own.
    Special,
}

pub type Operands<'a> = SmallVec<[Operand<'a>; 4]>;

#[inline(always)]
pub fn classify(word: &[u8]) -> Option<(Opcode, Syntax)> {
    use Syntax::{Binary, Cast, Operands, Special};
    Some(match word {
        b"add" => (Opcode::Add, Binary),
        b"sub" => (Opcode::Sub, Binary),
        b"mul" => (Opcode::Mul, Binary),
        b"udiv" => (Opcode::UDiv, Binary),
        b"sdiv" => (Opcode::SDiv, Binary),
        b"urem" => (Opcode::URem, Binary),
        b"srem" => (Opcode::SRem, Binary),
        b"shl" => (Opcode::Shl, Binary),
        b"lshr" => (Opcode::LShr, Binary),
        b"ashr" => (Opcode::AShr, Binary),
        b"and" => (Opcode::And, Binary),
        b"or" => (Opcode::Or, Binary),
        b"xor" => (Opcode::Xor, Binary),
        b"fadd" => (Opcode::FAdd, Binary),
        b"fsub" => (Opcode::FSub, Binary),
        b"fmul" => (Opcode::FMul, Binary),
        b"fdiv" => (Opcode::FDiv, Binary),
        b"frem" => (Opcode::FRem, Binary),
        b"trunc" => (Opcode::Trunc, Cast),
        b"zext" => (Opcode::ZExt, Cast),
        b"sext" => (Opcode::SExt, Cast),
        b"fptrunc" => (Opcode::FPTrunc, Cast),
        b"fpext" => (Opcode::FPExt, Cast),
        b"fptoui" => (Opcode::FPToUI, Cast),
        b"fptosi" => (Opcode::FPToSI, Cast),
        b"uitofp" => (Opcode::UIToFP, Cast),
        b"sitofp" => (Opcode::SIToFP, Cast),
        b"ptrtoint" => (Opcode::PtrToInt, Cast),
        b"ptrtoaddr" => (Opcode::PtrToAddr, Cast),
        b"inttoptr" => (Opcode::IntToPtr, Cast),
        b"bitcast" => (Opcode::BitCast, Cast),
        b"addrspacecast" => (Opcode::AddrSpaceCast, Cast),
        b"fneg" => (Opcode::FNeg, Operands(1)),
        b"freeze" => (Opcode::Freeze, Operands(1)),
        b"resume" => (Opcode::Resume, Operands(1)),
        b"select" => (Opcode::Select, Operands(3)),
        b"extractelement" => (Opcode::ExtractElement, Operands(2)),
        b"insertelement" => (Opcode::InsertElement, Operands(3)),
        b"shufflevector" => (Opcode::ShuffleVector, Operands(3)),
        b"icmp" => (Opcode::ICmp, Special),
        b"fcmp" => (Opcode::FCmp, Special),
        b"phi" => (Opcode::Phi, Special),
        b"call" | b"tail" | b"musttail" | b"notail" => (Opcode::Call, Special),
        b"va_arg" => (Opcode::VaArg, Special),
        b"extractvalue" => (Opcode::ExtractValue, Special),
        b"insertvalue" => (Opcode::InsertValue, Special),
        b"alloca" => (Opcode::Alloca, Special),
        b"load" => (Opcode::Load, Special),
        b"store" => (Opcode::Store, Special),
        b"getelementptr" => (Opcode::GetElementPtr, Special),
        b"fence" => (Opcode::Fence, Special),
        b"cmpxchg" => (Opcode::CmpXchg, Special),
        b"atomicrmw" => (Opcode::AtomicRmw, Special),
        b"ret" => (Opcode::Ret, Special),
        b"br" => (Opcode::Br, Special),
        b"switch" => (Opcode::Switch, Special),
        b"indirectbr" => (Opcode::IndirectBr, Special),
        b"callbr" => (Opcode::CallBr, Special),
        b"invoke" => (Opcode::Invoke, Special),
        b"landingpad" => (Opcode::LandingPad, Special),
        b"unreachable" => (Opcode::Unreachable, Special),
        _ => return None,
    })
}

impl<'a> Parser<'_, 'a> {
    /// Fills in a blank instruction from its opcode on, in a function that returns `result`.
    #[inline]
    pub(super) fn instruction(&mut self, instruction: &mut Instruction<'a>, result: Type<'a>) -> Result<()> {
        let (offset, word) = (self.token.start, self.word());
        let (opcode, syntax) = classify(word).ok_or_else(|| match word {
            b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                self.error(offset, "exception handling with funclets is not supported")
            }
            _ => self.unexpected("an instruction"),
        })?;
        self.token.advance();
        let mut flags = Flags::empty();
        if opcode == Opcode::Call && word != b"call" {
            flags.set(Flags::TAIL, word != b"notail");
            self.expect_word("call")?;
        }
        flags |= self.flags(opcode);
        (instruction.opcode, instruction.flags) = (opcode, flags);
        let ty = match syntax {
            Syntax::Binary => self.binary(instruction)?,
            Syntax::Cast => {
                instruction.operands = self.operands(1)?;
                self.expect_word("to")?;
                typing::cast(opcode, instruction.operands[0].ty, self.value_type()?, &self.module.layout)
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

    /// The flags after an opcode. Those that selection does not use, fast-math among them, are dropped.
    #[inline(always)]
    pub(super) fn flags(&mut self, opcode: Opcode) -> Flags {
        use Opcode::{
            AShr, Add, AtomicRmw, CmpXchg, GetElementPtr, LShr, Load, Mul, Or, SDiv, Shl, Store, Sub, Trunc,
            UDiv, UIToFP, ZExt,
        };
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
                (b"volatile", Load | Store | CmpXchg | AtomicRmw) => Flags::VOLATILE,
                (b"atomic", Load | Store) => Flags::ATOMIC,
                (b"weak", CmpXchg)
                | (b"samesign", Opcode::ICmp)
                | (b"inalloca" | b"swifterror", Opcode::Alloca)
                | (b"fast" | b"nnan" | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn" | b"reassoc", _) => {
                    Flags::empty()
                }
                _ => break,
            };
            self.token.advance();
        }
        flags
    }

    #[inline(always)]
    fn binary(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let operands = self.arena.alloc([BLANK; 2]);
        self.fill_operand(&mut operands[0])?;
        self.expect(Kind::Comma)?;
        operands[1].ty = operands[0].ty;
        self.fill_value(&mut operands[1])?;
        instruction.operands = operands;
        Ok(typing::arithmetic(instruction.opcode, operands[0].ty))
    }

    /// So many typed operands, between commas.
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
    #[inline]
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
                Ok(if ty == result {
                    Ok(Type::Void)
                } else {
                    Err(format!("the function returns `{result}`, not `{ty}`"))
                })
            }
            Opcode::Br => self.branch(instruction),
            Opcode::Switch => self.switch(instruction),
            Opcode::IndirectBr => {
                instruction.operands = self.arena.alloc([self.address()?]);
                self.expect(Kind::Comma)?;
                instruction.detail = Detail::Blocks(self.label_list(Vec::new())?);
                Ok(Ok(Type::Void))
            }
            _ => Ok(Ok(Type::Void)),
        }
    }

    fn predicate(&mut self, opcode: Opcode) -> Result<Detail<'a>> {
        let detail = match self.word() {
            b"false" | b"oeq" | b"ogt" | b"oge" | b"olt" | b"ole" | b"one" | b"ord" | b"ueq" | b"ugt"
            | b"uge" | b"ult" | b"ule" | b"une" | b"uno" | b"true"
                if opcode == Opcode::FCmp =>
            {
                Detail::None
            }
            _ if opcode == Opcode::FCmp => return Err(self.unexpected("a predicate such as `oeq`")),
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

    fn phi(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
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

    fn member_access(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let operands = self.operands(if instruction.opcode == Opcode::InsertValue { 2 } else { 1 })?;
        self.expect(Kind::Comma)?;
        let mut path = SmallVec::<[u32; 4]>::from_elem(self.unsigned()?, 1);
        while self.more() {
            path.push(self.unsigned()?);
        }
        instruction.operands = operands;
        instruction.detail = Detail::Path(self.arena.alloc_slice_copy(&path));
        Ok(typing::member_at(operands[0].ty, &path).and_then(|member| match operands {
            [aggregate, inserted] => typing::same(inserted.ty, member).map(|()| aggregate.ty),
            _ => Ok(member),
        }))
    }

    fn branch(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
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

    fn switch(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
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

    fn instruction_attachment(&mut self, instruction: &mut Instruction<'a>) -> Result<()> {
        let offset = self.token.start;
        match self.attachment()? {
            ("!noundef", _) => instruction.flags |= Flags::NOUNDEF,
            ("!nontemporal", _) => instruction.flags |= Flags::NONTEMPORAL,
            ("!invariant.load", _) => instruction.flags |= Flags::INVARIANT,
            ("!range", node) if let Some((scalar, bounds)) = node.range => {
                if instruction.ty.scalar() != Some(scalar) {
                    return Err(self
                        .error(offset, format!("a range of `{scalar}` does not fit `{}`", instruction.ty)));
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
