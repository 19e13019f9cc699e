//! Debug information, read on demand. What is malformed counts as absent, as it does in LLVM.

use std::num::NonZeroU32;

use bumpalo::Bump;
use hashbrown::HashMap;

use super::lexer::{Kind, Lexer, TextPosition, UNNUMBERED};
use super::parser::Parser;
use super::trace::ORIGINAL;
use crate::support::limits::NESTING;
use crate::syntax::ir::{Function, Instruction, Module};

/// Where the text names a node, as `!7`, or spells it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugNode(NonZeroU32);

impl DebugNode {
    pub(super) fn at(offset: usize) -> Option<Self> {
        NonZeroU32::new(offset.try_into().ok()?).map(Self)
    }

    pub(super) fn offset(self) -> usize {
        self.0.get() as usize
    }
}

/// A place in a source file. Line 0 is no place, and column 0 is the whole line.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub file: &'a str,
    pub directory: &'a str,
    pub line: u32,
    pub column: u32,
}

impl<'a> Module<'a> {
    /// The place of a `DILocation`, and then each call through which it was inlined.
    pub fn source_frames(&self, location: DebugNode, arena: &'a Bump) -> impl Iterator<Item = Frame<'a>> {
        self.frames(Some(location), arena).filter(|frame| frame.line != 0 && frame.file != ORIGINAL)
    }

    /// The source's name for each value that a debug record gives to a variable, by its spelling in the IR.
    pub fn variable_names(&self, function: &Function, arena: &'a Bump) -> HashMap<&'a str, &'a str> {
        let name_in = |record: &Lexer<'a>| {
            let group = self.token_at(record.end).skip_group()?;
            let span = group.open.offset + 1..group.close.offset;
            // With such an expression, the variable is computed from the value.
            (!self.text[span.clone()].contains("DW_OP_stack_value")).then_some(())?;
            let mut tokens = self.tokens(span).filter(|(_, depth)| *depth == 0).map(|(token, _)| token);
            let value = tokens.find(|token| token.kind == Kind::Local)?;
            let variable = DebugNode::at(tokens.find(|token| token.kind == Kind::Metadata)?.start)?;
            Some((
                value.text(),
                Parser::new(self, arena, self.field(variable, "name:")?.place()).string().ok()?,
            ))
        };
        let tokens = self.tokens(function.body.clone().unwrap_or_default()).map(|(token, _)| token);
        let records =
            tokens.filter(|token| matches!(token.text(), "#dbg_value" | "#dbg_declare" | "#dbg_assign"));
        let mut names = HashMap::new();
        for (value, name) in records.filter_map(|record| name_in(&record)) {
            names.entry(value).or_insert(name);
        }
        names
    }

    /// Gives each instruction the line of the traced text that it comes from, or 0.
    pub(super) fn restore_lines(&self, instructions: &mut [Instruction], arena: &'a Bump) {
        // All the marks of a function have one scope, so few scopes have to be read.
        let mut is_of_marks = HashMap::new();
        let mut line = |location| {
            let scope = self.field(location, "scope:")?.number;
            let names_original =
                || self.frames(Some(location), arena).next().is_some_and(|it| it.file == ORIGINAL);
            is_of_marks.entry(scope).or_insert_with(names_original).then_some(())?;
            self.field(location, "line:")?.text().parse().ok()
        };
        instructions.iter_mut().for_each(|it| it.line = it.location.and_then(&mut line).unwrap_or(0));
    }

    fn frames(&self, location: Option<DebugNode>, arena: &'a Bump) -> impl Iterator<Item = Frame<'a>> {
        let node = |of, name| self.field(of, name).and_then(|value| DebugNode::at(value.start));
        let number = |of, name| self.field(of, name).and_then(|value| value.text().parse().ok()).unwrap_or(0);
        let string = move |of, name| Parser::new(self, arena, self.field(of, name)?.place()).string().ok();
        // The limit also ends a cycle.
        let chain =
            std::iter::successors(location, move |&inner| node(inner, "inlinedAt:")).take(NESTING as usize);
        chain.filter_map(move |location| {
            let file = node(node(location, "scope:")?, "file:")?;
            Some(Frame {
                file: string(file, "filename:")?,
                directory: string(file, "directory:").unwrap_or_default(),
                line: number(location, "line:"),
                column: number(location, "column:"),
            })
        })
    }

    /// The first token of the value that follows `label` in a node.
    fn field(&self, node: DebugNode, label: &str) -> Option<Lexer<'a>> {
        let mut token = self.token_at(node.offset());
        if token.text() == "distinct" {
            token.advance();
        }
        let start = match (token.kind, token.number) {
            (Kind::Metadata, UNNUMBERED) => {
                token.advance();
                Some(token.end).filter(|_| token.kind == Kind::OpenParen)?
            }
            (Kind::Metadata, number) => self.symbols.metadata.get(&number)?.fields?,
            _ => return None,
        };
        let mut token = self.token_at(start);
        loop {
            match token.kind {
                Kind::Label if token.text() == label => return Some(self.token_at(token.end)),
                Kind::OpenParen => _ = token.skip_group()?,
                Kind::CloseParen | Kind::Invalid | Kind::End => return None,
                _ => token.advance(),
            }
        }
    }

    pub(super) fn token_at(&self, offset: usize) -> Lexer<'a> {
        Lexer::new(&self.text[..self.symbols.end], TextPosition { offset, line: 0 })
    }
}
