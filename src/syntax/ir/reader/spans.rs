//! Where the parts of a function stand in the text, for those who edit it.

use std::ops::Range;

use super::lexer::{Kind, Lexer};
use crate::syntax::ir::{Body, Function, Module, Opcode, Spelled};

/// The words that may follow the pointer of an atomic load or store.
const ORDERINGS: [&str; 6] = ["syncscope", "unordered", "monotonic", "acquire", "release", "seq_cst"];

/// The text of a load or a store.
pub struct AccessSpans {
    /// From its first token to the comma before its pointer.
    pub head: Range<usize>,
    pub pointer_end: usize,
    /// The number after `align`.
    pub align: Option<Range<usize>>,
}

impl<'a> Module<'a> {
    /// The tokens of a span, each with how many brackets are open before it.
    pub(super) fn tokens(&self, span: Range<usize>) -> impl Iterator<Item = (Lexer<'a>, u32)> + use<'a> {
        let next = |(token, depth): &(Lexer<'a>, u32)| {
            let depth = match token.kind {
                Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace | Kind::Less => depth + 1,
                Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace | Kind::Greater => {
                    depth.saturating_sub(1)
                }
                _ => *depth,
            };
            let mut token = token.clone();
            token.advance();
            Some((token, depth))
        };
        std::iter::successors(Some((self.token_at(span.start), 0)), next).take_while(move |(token, _)| {
            token.start < span.end && !matches!(token.kind, Kind::End | Kind::Invalid)
        })
    }

    /// The spans of the instruction with this index, if it is a load or a store.
    pub fn access_spans(&self, function: &Function, body: &Body, index: usize) -> Option<AccessSpans> {
        let access =
            Some(&body.instructions[index]).filter(|it| matches!(it.opcode, Opcode::Load | Opcode::Store))?;
        let after = index
            .checked_sub(1)
            .map_or(function.body.as_ref()?.start, |it| body.instructions[it].end as usize);
        let tokens: Vec<_> = self.tokens(after..access.end as usize).collect();
        // A label and debug records may come first.
        let find = |from: usize, is_wanted: &dyn Fn(&Lexer) -> bool| {
            (from..tokens.len()).find(|&at| tokens[at].1 == 0 && is_wanted(&tokens[at].0))
        };
        let first = find(0, &|token| matches!(token.kind, Kind::Local | Kind::Word))?;
        let comma = find(first, &|token| token.kind == Kind::Comma)?;
        let ends_pointer = |token: &Lexer| {
            matches!(token.kind, Kind::Comma | Kind::Label | Kind::Hash) || ORDERINGS.contains(&token.text())
        };
        let past = find(comma + 1, &ends_pointer).unwrap_or(tokens.len());
        let align = find(past, &|token| token.text() == "align").and_then(|at| tokens.get(at + 1));
        Some(AccessSpans {
            head: tokens[first].0.start..tokens[comma].0.end,
            pointer_end: tokens[past - 1].0.end,
            align: align.map(|(number, _)| number.start..number.end),
        })
    }

    /// Each place at which a function's body names a global.
    pub fn mentions(&self, function: &Function, global: &str) -> Vec<Range<usize>> {
        let spelling = Spelled(global).to_string();
        let tokens = self.tokens(function.body.clone().unwrap_or_default()).map(|(token, _)| token);
        tokens
            .filter(|it| it.kind == Kind::Global && it.name_text() == spelling)
            .map(|it| it.start..it.end)
            .collect()
    }
}
