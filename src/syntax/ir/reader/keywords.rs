//! Attributes and flags that a newer LLVM has and this reader does not. They are skipped.

use super::lexer::Kind;
use super::opcodes::classify;
use super::parser::Parser;
use crate::Result;

/// The keywords that bear on an address. A word that is one slip away from one is a typo, and is not skipped.
#[rustfmt::skip]
const SIGNIFICANT: &[&str] = &[
    "zeroext", "signext", "inreg", "byval", "byref", "sret", "align", "range", "optnone", "addrspace",
    "nuw", "nsw", "nusw", "nneg", "exact", "disjoint", "inbounds", "volatile", "atomic", "nonnull",
];

/// Whether a word starts a type, a constant, a part of a function's header or a top-level entity.
#[rustfmt::skip]
fn is_grammar(word: &[u8]) -> bool {
    matches!(word,
        b"ptr" | b"float" | b"double" | b"half" | b"bfloat" | b"fp128" | b"x86_fp80" | b"ppc_fp128" | b"void"
        | b"metadata" | b"label" | b"token" | b"x86_amx" | b"target" | [b'b', b'0'..=b'9', ..]
        | b"poison" | b"undef" | b"zeroinitializer" | b"null" | b"none" | b"true" | b"false" | b"splat" | b"c"
        | [b'u' | b's' | b'f', b'0', b'x', ..] | b"blockaddress" | b"ptrauth" | b"dso_local_equivalent"
        | b"no_cfi" | b"asm" | b"to" | b"inrange"
        | b"section" | b"partition" | b"code_model" | b"gc" | b"comdat" | b"prefix" | b"prologue" | b"personality"
        | b"define" | b"declare" | b"attributes" | b"source_filename" | b"module" | b"uselistorder"
        | b"uselistorder_bb")
        || classify(word).is_some()
}

/// What comes after the attributes or flags that are being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Before {
    Type,
    Value,
    /// No particular token has to follow.
    Anything,
}

impl Parser<'_, '_> {
    /// Steps over a new keyword and its arguments, if one is next. A word that starts a line, or that
    /// stands where the type or the value must, is left to be reported as a misspelling.
    pub(super) fn skip_new_keyword(&mut self, before: Before) -> Result<bool> {
        if !self.at(Kind::Word) || is_grammar(self.word()) {
            return Ok(false);
        }
        let word = self.token.text();
        let starts_line = self.module.text[..self.token.start].trim_end_matches([' ', '\t']).ends_with('\n');
        // A new calling convention does bear on addresses.
        let is_significant = word.starts_with("amdgpu_")
            || SIGNIFICANT.iter().any(|known| strsim::damerau_levenshtein(known, word) <= 1);
        if starts_line || is_significant {
            return Ok(false);
        }
        let start = self.token.clone();
        self.token.advance();
        self.skip_arguments()?;
        let fits = match before {
            Before::Type => matches!(
                self.token.kind,
                Kind::Word | Kind::IntegerType | Kind::Less | Kind::OpenBrace | Kind::OpenBracket
            ),
            Before::Value => !matches!(self.token.kind, Kind::Comma | Kind::CloseParen),
            Before::Anything => true,
        };
        if !fits {
            self.token = start;
        }
        Ok(fits)
    }
}
