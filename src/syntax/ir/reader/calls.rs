//! The grammar of `call`, `invoke` and `callbr`.

use smallvec::SmallVec;

use super::instructions::{Operands, add_operand};
use super::keywords::Before;
use super::lexer::Kind;
use super::locals::BLANK;
use super::parser::Parser;
use super::types::Signature;
use super::typing::{self, Typed};
use crate::Result;
use crate::syntax::ir::{Call, Constant, Detail, Instruction, Opcode, Operand, Type, Value, ValueAttributes};

/// Calls whose arguments have no attributes share this list.
static NO_ATTRIBUTES: [ValueAttributes; 16] = [ValueAttributes::NONE; 16];

impl<'a> Parser<'_, 'a> {
    pub(super) fn call(&mut self, instruction: &mut Instruction<'a>) -> Result<Typed<'a>> {
        let convention = self.convention()?;
        let result = self.value_attributes(Before::Type)?;
        let pointer = self.code_pointer()?;
        let (ty, signature) = self.callee_type()?;
        let result = self.fit_attributes(result, ty)?;
        let callee = if self.eat_word("asm") { self.assembly(pointer)? } else { self.value(pointer)? };

        let mut operands = Operands::with_capacity_in(4, self.arena);
        let mut attributes = SmallVec::<[_; 4]>::new();
        self.expect(Kind::OpenParen)?;
        self.list(Kind::CloseParen, |parser| {
            // A `musttail` call passes on its caller's variable arguments as `...`.
            if !parser.eat(Kind::Ellipsis)
                && let Some(found) = parser.argument(add_operand(&mut operands, Type::Void))?
            {
                attributes.resize(operands.len() - 1, ValueAttributes::NONE);
                attributes.push(found);
            }
            Ok(())
        })?;
        let arguments = match NO_ATTRIBUTES.get(..operands.len()) {
            Some(plain) if attributes.is_empty() => plain,
            _ => self.arena.alloc_slice_fill_with(operands.len(), |at| {
                *attributes.get(at).unwrap_or(&ValueAttributes::NONE)
            }),
        };
        let fits = signature.map_or(Ok(()), |signature| check_arguments(signature, &operands));
        operands.push(callee);
        self.function_attributes()?;
        if self.eat(Kind::OpenBracket) {
            self.list(Kind::CloseBracket, Self::operand_bundle)?;
        }
        self.successors(instruction.opcode)?;
        instruction.operands = operands.into_bump_slice();
        let call = Call { convention, result, arguments, successors: &[] };
        instruction.detail = Detail::Call(self.arena.alloc(call));
        Ok(fits.map(|()| ty))
    }

    /// Inline assembly, from the token after the word `asm`.
    fn assembly(&mut self, ty: Type<'a>) -> Result<Operand<'a>> {
        let has_side_effects = self.eat_word("sideeffect");
        while self.eat_any(&["alignstack", "inteldialect", "unwind"]) {}
        self.string()?;
        self.expect(Kind::Comma)?;
        let assembly = self.arena.alloc((self.string()?, has_side_effects));
        Ok(Operand { ty, value: Value::Constant(Constant::Assembly(assembly)) })
    }

    /// Reads one argument of a call, and gives its attributes if it has any.
    fn argument(&mut self, operand: &mut Operand<'a>) -> Result<Option<ValueAttributes<'a>>> {
        if self.eat_word("metadata") {
            *operand = Operand { ty: Type::Unsized, value: Value::Constant(Constant::Other) };
            return self.metadata_argument().map(|()| None);
        }
        self.fill_type(&mut operand.ty)?;
        let mut attributes = None;
        if self.at(Kind::Word) || self.at(Kind::String) {
            let found = self.value_attributes(Before::Value)?;
            attributes = Some(self.fit_attributes(found, operand.ty)?);
        }
        self.fill_value(operand).map(|()| attributes)
    }

    /// A bundle has no bearing on addresses, so it is checked and then dropped.
    fn operand_bundle(&mut self) -> Result<()> {
        self.string()?;
        self.expect(Kind::OpenParen)?;
        self.list(Kind::CloseParen, |parser| parser.argument(&mut { BLANK }).map(drop))
    }

    fn successors(&mut self, opcode: Opcode) -> Result<()> {
        if opcode == Opcode::Call {
            return Ok(());
        }
        self.expect_word("to")?;
        self.label()?;
        if opcode == Opcode::CallBr {
            return self.label_list();
        }
        self.expect_word("unwind")?;
        self.label()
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
