//! The parser's state, and the small steps that every part of the grammar takes.

use std::fmt::Display;

use bumpalo::Bump;

use super::lexer::{Group, Kind, Lexer, TextPosition, UNNUMBERED};
use super::locals::Locals;
use crate::support::limits::NESTING;
use crate::syntax::ir::{GlobalId, Module, Type};
use crate::{Error, Result};

pub struct Parser<'m, 'a> {
    /// As much of the module as has been read.
    pub module: &'m Module<'a>,
    pub arena: &'a Bump,
    pub token: Lexer<'a>,
    pub locals: Locals<'a>,
    /// Named types that were needed before their definitions were read.
    pub awaited_types: Vec<Name<'a>>,
    /// Uses of globals that are yet to be read, whose address spaces are yet to be checked.
    pub early_uses: Vec<GlobalUse>,
    /// The line and the description of the first construct that is valid but not modelled.
    pub out_of_scope: Option<(u32, &'static str)>,
    /// The latest unnamed struct and its spelling. Calls and their `extractvalue`s repeat one many times.
    pub latest_struct: Option<(&'a str, Type<'a>)>,
    nesting: u32,
}

/// The name of a value, a block, a global or a type. `%"1"` and `%1` differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name<'a> {
    pub text: &'a str,
    pub number: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct GlobalUse {
    pub id: GlobalId,
    pub space: u32,
    pub offset: usize,
}

impl<'a> Name<'a> {
    pub fn numbered(number: u64, arena: &'a Bump) -> Self {
        Self { text: bumpalo::format!(in arena, "{}", number).into_bump_str(), number }
    }

    /// The name in a label or after a sigil.
    pub fn of(token: &Lexer<'a>, arena: &'a Bump) -> Self {
        let text = token.name_text();
        let quoted = token.number == UNNUMBERED && text.starts_with('"');
        Self { text: if quoted { unquote(text, arena) } else { text }, number: token.number }
    }
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        crate::syntax::ir::Spelled(self.text).fmt(f)
    }
}

/// The bytes that the inside of a string stands for.
pub fn unescape(inside: &str) -> Vec<u8> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    let mut bytes = Vec::with_capacity(inside.len());
    let mut rest = inside.as_bytes();
    loop {
        let (byte, tail) = match rest {
            [] => return bytes,
            [b'\\', b'\\', tail @ ..] => (b'\\', tail),
            [b'\\', high, low, tail @ ..] if let (Some(high), Some(low)) = (hex(high), hex(low)) => {
                ((high * 16 + low) as u8, tail)
            }
            [byte, tail @ ..] => (*byte, tail),
        };
        bytes.push(byte);
        rest = tail;
    }
}

/// The text of a string. Escapes that give no UTF-8 stay as written, so that names stay distinct.
fn unquote<'a>(quoted: &'a str, arena: &'a Bump) -> &'a str {
    let inside = &quoted[1..quoted.len() - 1];
    if !inside.contains('\\') {
        return inside;
    }
    str::from_utf8(&unescape(inside)).map_or(inside, |text| arena.alloc_str(text))
}

/// An error at a token, which says what should have stood there.
pub fn unexpected(text: &str, token: &Lexer, wanted: impl Display) -> Error {
    let message = match token.kind {
        Kind::End => format!("expected {wanted}, but the text ends"),
        Kind::Invalid if token.text().ends_with('"') => "this string is never closed".to_owned(),
        Kind::Invalid if text[token.start..].starts_with("/*") => "this comment is never closed".to_owned(),
        _ => {
            let shown = token.text().chars().take(40).map(|c| if c.is_control() { '\u{fffd}' } else { c });
            format!("expected {wanted}, found `{}`", shown.collect::<String>())
        }
    };
    Error::at(text, token.start, message)
}

/// Steps over the group that `token` opens.
pub fn skip_group(text: &str, token: &mut Lexer) -> Result<Group> {
    let group = token.skip_group();
    group.ok_or_else(|| Error::at(text, token.start, format!("this `{}` is never closed", token.text())))
}

impl<'m, 'a> Parser<'m, 'a> {
    pub fn new(module: &'m Module<'a>, arena: &'a Bump, place: TextPosition) -> Self {
        Self {
            module,
            arena,
            token: Lexer::new(&module.text[..module.symbols.end], place),
            locals: Locals::new(arena),
            awaited_types: Vec::new(),
            early_uses: Vec::new(),
            out_of_scope: None,
            latest_struct: None,
            nesting: 0,
        }
    }

    pub fn error(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::at(self.module.text, offset, message)
    }

    pub fn unexpected(&self, wanted: impl Display) -> Error {
        unexpected(self.module.text, &self.token, wanted)
    }

    pub fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    #[inline(always)]
    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.token.advance();
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, kind: Kind) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected(describe(kind))) }
    }

    /// The current word; empty if the token is something else.
    #[inline]
    pub fn word(&self) -> &'a [u8] {
        if self.at(Kind::Word) { self.token.bytes() } else { b"" }
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word.as_bytes() && self.eat(Kind::Word)
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.unexpected(format_args!("`{word}`"))) }
    }

    pub fn eat_any(&mut self, words: &[&str]) -> bool {
        words.iter().any(|word| self.eat_word(word))
    }

    pub fn name(&mut self, kind: Kind) -> Result<Name<'a>> {
        if !self.at(kind) {
            return Err(self.unexpected(describe(kind)));
        }
        let name = Name::of(&self.token, self.arena);
        self.token.advance();
        Ok(name)
    }

    pub fn string(&mut self) -> Result<&'a str> {
        let quoted = self.token.text();
        self.expect(Kind::String)?;
        Ok(unquote(quoted, self.arena))
    }

    /// A number that is not negative and fits a `T`.
    pub fn unsigned<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let number = match self.token.bytes() {
            _ if !self.at(Kind::Integer) => None,
            [b'-', ..] => None,
            digits if digits.len() < 20 => Some(self.token.number),
            _ => self.token.text().parse().ok(),
        };
        let number = number.and_then(|number| T::try_from(number).ok());
        let number = number.ok_or_else(|| {
            self.unexpected(format_args!("an unsigned number of {} bits", 8 * size_of::<T>()))
        })?;
        self.token.advance();
        Ok(number)
    }

    /// Items between commas, up to and including `close`.
    pub fn list(&mut self, close: Kind, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(Kind::Comma) {
                return self.expect(close);
            }
        }
    }

    /// Parameters in parentheses. Tells whether they end in `...`.
    pub fn parameter_list(&mut self, mut parameter: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let mut variadic = false;
        self.expect(Kind::OpenParen)?;
        self.list(Kind::CloseParen, |parser| {
            if variadic {
                return Err(parser.unexpected("nothing after `...`"));
            }
            variadic = parser.eat(Kind::Ellipsis);
            if variadic { Ok(()) } else { parameter(parser) }
        })?;
        Ok(variadic)
    }

    pub fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Kind::OpenParen)?;
        let value = inside(self)?;
        self.expect(Kind::CloseParen)?;
        Ok(value)
    }

    /// Steps over a group that starts with `open`, and returns the text inside it.
    pub fn skip(&mut self, open: Kind) -> Result<&'a str> {
        if !self.at(open) {
            return Err(self.unexpected(describe(open)));
        }
        let group = skip_group(self.module.text, &mut self.token)?;
        Ok(&self.module.text[group.open.offset + 1..group.close.offset])
    }

    /// Steps over parentheses if there are any, and returns the text inside them.
    pub fn skip_arguments(&mut self) -> Result<&'a str> {
        if self.at(Kind::OpenParen) { self.skip(Kind::OpenParen) } else { Ok("") }
    }

    /// Runs a rule that may come back to itself. All recursion passes through here.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting >= NESTING {
            return Err(self.too_deep(self.token.start));
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    pub fn too_deep(&self, offset: usize) -> Error {
        self.error(offset, format!("this type or constant is nested past the limit of {NESTING} levels"))
    }
}

fn describe(kind: Kind) -> &'static str {
    match kind {
        Kind::Comma => "`,`",
        Kind::Equals => "`=`",
        Kind::Star => "`*`",
        Kind::OpenParen => "`(`",
        Kind::CloseParen => "`)`",
        Kind::OpenBracket => "`[`",
        Kind::CloseBracket => "`]`",
        Kind::OpenBrace => "`{`",
        Kind::CloseBrace => "`}`",
        Kind::Less => "`<`",
        Kind::Greater => "`>`",
        Kind::Local => "a name that starts with `%`",
        Kind::Global => "a name that starts with `@`",
        Kind::Metadata => "metadata",
        Kind::Hash => "an attribute group such as `#0`",
        Kind::String => "a string",
        Kind::Integer => "an integer",
        _ => "a keyword",
    }
}
