//! A function's body: its blocks, and the names that its instructions define.

use std::ops::Range;

use bumpalo::Bump;

use super::lexer::{Group, Kind, TextPosition};
use super::locals::{Local, Resolved};
use super::parser::{Name, Parser};
use crate::syntax::ir::{
    Block, Body, Call, Detail, Flags, Function, Instruction, Module, Opcode, Operand, Type,
};
use crate::{Error, Result};

/// What the header of a function leaves for the reader of its body.
#[derive(Clone, Debug, Default)]
pub struct Prologue<'a> {
    /// Each parameter's name, if it has one, and its offset.
    pub(super) parameters: &'a [(Option<Name<'a>>, usize)],
    pub(super) braces: Option<Group>,
    pub(super) out_of_scope: Option<(u32, &'static str)>,
}

/// The bytes of a short instruction, to bound the guess at how many a body has.
const SHORT_INSTRUCTION: usize = 16;

pub fn body<'a>(module: &'a Module<'a>, function: &Function<'a>, arena: &'a Bump) -> Result<Body<'a>> {
    let Some(Group { open, close, comments }) = function.prologue.braces else {
        let message = format!("`@{}` has no body", function.name);
        return Err(Error::on_line(module.text, function.line as usize, message));
    };
    let mut parser = Parser::new(module, arena, TextPosition { offset: open.offset + 1, ..open });
    parser.out_of_scope = function.prologue.out_of_scope;
    let (bytes, lines) = (close.offset - open.offset, (close.line - open.line).saturating_sub(comments));
    // LLVM prints a comment after each label.
    let most = bytes / SHORT_INSTRUCTION;
    parser.locals.reserve(bytes, (lines as usize).min(most), (comments as usize).min(most));
    parser.locals.parameter_types = function.parameters.iter().map(|parameter| parameter.ty).collect();
    let names = function.prologue.parameters.iter().zip(0..);
    let names = names.map(|(&(name, offset), index)| parser.define(name, Local::Parameter(index), offset));
    let names: Vec<&str> = names.collect::<Result<_>>()?;

    let (mut blocks, mut unresolved) = (Vec::new(), Vec::new());
    while blocks.is_empty() || !(parser.at(Kind::CloseBrace) || parser.word() == b"uselistorder") {
        let block = parser.block(blocks.len() as u32, function.result, &mut unresolved);
        if let Some((line, what)) = parser.out_of_scope {
            return Err(Error::out_of_scope(format!("line {line}: {what} is not modelled")));
        }
        blocks.push(block?);
    }
    while !parser.at(Kind::CloseBrace) {
        parser.use_list_order()?;
    }

    let resolved = parser.resolve()?;
    let instructions = parser.locals.instructions.into_bump_slice_mut();
    for (index, labels) in unresolved {
        let (instruction, blocks) = (&mut instructions[index], &resolved.blocks[labels]);
        patch(instruction, &resolved, blocks, arena);
        if instruction.opcode != Opcode::Phi && blocks.contains(&0) {
            let message = "nothing may branch to the entry block";
            return Err(Error::on_line(module.text, instruction.line as usize, message));
        }
    }
    if module.is_traced {
        module.restore_lines(instructions, arena);
    }
    let (blocks, parameter_names) = (arena.alloc_slice_clone(&blocks), arena.alloc_slice_copy(&names));
    Ok(Body { blocks, instructions, parameter_names })
}

/// Replaces an instruction's stand-ins, and gives it the blocks that it names.
fn patch<'a>(instruction: &mut Instruction<'a>, resolved: &Resolved, blocks: &'a [u32], arena: &'a Bump) {
    if instruction.operands.iter().any(Resolved::is_stand_in) {
        instruction.operands =
            arena.alloc_slice_fill_iter(instruction.operands.iter().map(|operand| resolved.operand(operand)));
    }
    match &mut instruction.detail {
        _ if blocks.is_empty() => {}
        Detail::Call(call) => *call = arena.alloc(Call { successors: blocks, ..**call }),
        detail => *detail = Detail::Blocks(blocks),
    }
}

impl<'a> Parser<'_, 'a> {
    /// Adds to `unresolved` the instructions that hold stand-ins or name blocks, each with its uses of labels.
    fn block(
        &mut self,
        index: u32,
        result: Type<'a>,
        unresolved: &mut Vec<(usize, Range<usize>)>,
    ) -> Result<Block<'a>> {
        let offset = self.token.start;
        let label = self.at(Kind::Label).then(|| self.name(Kind::Label)).transpose()?;
        let name = self.define(label, Local::Block(index), offset)?;
        let first = self.locals.instructions.len();
        let mut past_phis = false;
        loop {
            while self.at(Kind::Hash) && self.token.bytes().starts_with(b"#dbg_") {
                self.token.advance();
                self.skip(Kind::OpenParen)?;
            }
            let offset = self.token.start;
            let (index, deferred) = (self.locals.instructions.len(), self.locals.deferred());
            if self.at(Kind::Label) || self.at(Kind::CloseBrace) {
                let message = format!("the block `%{name}` ends without a terminator such as `ret` or `br`");
                return Err(self.error(offset, message));
            }
            let mut instruction = Instruction {
                opcode: Opcode::Unreachable,
                flags: Flags::empty(),
                line: self.token.line,
                location: None,
                end: 0,
                name: "",
                ty: Type::Void,
                operands: &[],
                detail: Detail::None,
            };
            self.statement(&mut instruction, result)?;
            if self.is_debug_call(&instruction) {
                continue;
            }
            instruction.end = self.token.start as u32;
            let opcode = instruction.opcode;
            if opcode == Opcode::Phi && past_phis {
                let message = "a `phi` must come before the other instructions of its block";
                return Err(self.error(offset, message));
            }
            past_phis = opcode != Opcode::Phi;
            self.locals.instructions.push(instruction);
            if self.locals.deferred() != deferred {
                unresolved.push((index, deferred.1..self.locals.deferred().1));
            }
            if is_terminator(opcode) {
                return Ok(Block { name, instructions: first as u32..index as u32 + 1 });
            }
        }
    }

    /// An instruction, with the name of its value.
    fn statement(&mut self, instruction: &mut Instruction<'a>, result: Type<'a>) -> Result<()> {
        let offset = self.token.start;
        let mut name = None;
        if self.at(Kind::Local) {
            name = Some(Name::of(&self.token, self.arena));
            self.token.advance();
            self.expect(Kind::Equals)?;
        }
        self.instruction(instruction, result)?;
        if !matches!(instruction.ty, Type::Void) {
            instruction.name =
                self.define(name, Local::Instruction(self.locals.instructions.len() as u32), offset)?;
        } else if let Some(name) = name {
            return Err(self.error(offset, format!("`%{name}` names an instruction that has no value")));
        }
        Ok(())
    }

    /// Whether an instruction calls `llvm.dbg.*`, the older spelling of a debug record.
    fn is_debug_call(&self, instruction: &Instruction<'a>) -> bool {
        matches!(
            instruction,
            Instruction { ty: Type::Void, operands: [Operand { ty: Type::Unsized, .. }, _, ..], .. }
        ) && self.module.callee_name(instruction).is_some_and(|name| name.starts_with("llvm.dbg."))
    }
}

fn is_terminator(opcode: Opcode) -> bool {
    use Opcode::{Br, CallBr, IndirectBr, Invoke, Resume, Ret, Switch, Unreachable};
    matches!(opcode, Ret | Br | Switch | IndirectBr | CallBr | Invoke | Resume | Unreachable)
}
