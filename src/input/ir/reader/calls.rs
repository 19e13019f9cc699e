//! The grammar of `call`, `invoke` and `callbr`.

use smallvec::SmallVec;

use super::instructions::Operands;
use super::keywords::Before;
use super::lexer::Kind;
use super::locals::BLANK;
use super::parser::Parser;
use super::types::Signature;
use super::typing::{self, Typed};
use crate::Result;
use crate::input::ir::{Call, Constant, Detail, Instruction, Opcode, Operand, Type, Value, ValueAttributes};

impl<'a> Parser<'_, 'a> {
    pub(super) fn call(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let convention = self.convention()?;
        let result = self.value_attributes(Before::Type)?;
        let pointer = self.code_pointer()?;
        let (ty, signature) = self.callee_type()?;
        let result = self.fit_attributes(result, ty)?;
        let callee = if self.eat_word("asm") { self.assembly(pointer)? } else { self.value(pointer)? };

        let (mut operands, mut attributes) = (Operands::new(), SmallVec::<[ValueAttributes; 4]>::new());
        self.expect(Kind::OpenParen)?;
        self.list(Kind::CloseParen, |parser| {
            // A `musttail` call passes on its caller's variable arguments as `...`.
            if !parser.eat(Kind::Ellipsis) {
                let index = operands.len();
                operands.push(BLANK);
                attributes.push(ValueAttributes::default());
                parser.argument(&mut operands[index], &mut attributes[index])?;
            }
            Ok(())
        })?;
        let fits = signature.map_or(Ok(()), |signature| check_arguments(signature, &operands));
        operands.push(callee);
        self.function_attributes()?;
        if self.eat(Kind::OpenBracket) {
            self.list(Kind::CloseBracket, Self::operand_bundle)?;
        }
        let successors = self.successors(instruction.opcode)?;
        let arguments = self.arena.alloc_slice_copy(&attributes);
        instruction.operands = self.arena.alloc_slice_copy(&operands);
        instruction.detail =
            Detail::Call(self.arena.alloc(Call { convention, result, arguments, successors }));
        Ok(fits.map(|()| ty))
    }

    /// After the word `asm`.
    fn assembly(&mut self, ty: Type<'a>) -> Result<Operand<'a>> {
        let has_side_effects = self.eat_word("sideeffect");
        while self.eat_any(&["alignstack", "inteldialect", "unwind"]) {}
        self.string()?;
        self.expect(Kind::Comma)?;
        Ok(Operand {
            ty,
            value: Value::Constant(Constant::Assembly(self.arena.alloc((self.string()?, has_side_effects)))),
        })
    }

    #[inline(always)]
    fn argument(&mut self, operand: &mut Operand<'a>, attributes: &mut ValueAttributes<'a>) -> Result<()> {
        if self.eat_word("metadata") {
            *operand = Operand { ty: Type::Unsized, value: Value::Constant(Constant::Other) };
            return self.metadata_argument();
        }
        self.fill_type(&mut operand.ty)?;
        if self.at(Kind::Word) || self.at(Kind::String) {
            let found = self.value_attributes(Before::Value)?;
            *attributes = self.fit_attributes(found, operand.ty)?;
        }
        self.fill_value(operand)
    }

    /// Checked, and then dropped.
    fn operand_bundle(&mut self) -> Result<()> {
        self.string()?;
        self.expect(Kind::OpenParen)?;
        self.list(Kind::CloseParen, |parser| parser.argument(&mut { BLANK }, &mut ValueAttributes::default()))
    }

    fn successors(&mut self, opcode: Opcode) -> Result<&'a [u32]> {
        if opcode == Opcode::Call {
            return Ok(&[]);
        }
        self.expect_word("to")?;
        let normal = self.label()?;
        if opcode == Opcode::CallBr {
            return self.label_list(vec![normal]);
        }
        self.expect_word("unwind")?;
        Ok(self.arena.alloc([normal, self.label()?]))
    }
}

/// Only the call's own function type binds its arguments: as in LLVM, the callee's may differ.
fn check_arguments(signature: Signature, arguments: &[Operand]) -> Result<(), String> {
    let (wanted, found) = (signature.parameters.len(), arguments.len());
    if found < wanted || (found > wanted && !signature.variadic) {
        return Err(format!("the function type takes {wanted} arguments, but the call passes {found}"));
    }
    arguments.iter().zip(signature.parameters).try_for_each(|(argument, &ty)| typing::same(argument.ty, ty))
}
