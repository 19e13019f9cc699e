//! Cuts text into tokens, which are spans of it: nothing is copied or allocated.

use memchr::{memchr, memchr_iter, memchr2, memchr3, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    End,
    /// A character that starts no token, or a string or comment that never ends.
    Invalid,
    Word,
    /// `name:`, `"name":` or `12:`.
    Label,
    /// `%name`.
    Local,
    /// `@name`.
    Global,
    /// `$name`.
    Comdat,
    /// `!name`, `!12`, or the `!` before a tuple or a string.
    Metadata,
    /// `#0` or `#dbg_value`.
    Hash,
    /// `^0`.
    Summary,
    /// `i32`.
    IntegerType,
    Integer,
    Float,
    String,
    Ellipsis,
    Comma,
    Equals,
    Star,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Less,
    Greater,
    /// `|` and `:`, which only metadata and summaries use.
    Separator,
}

/// A byte offset and its line.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextPosition {
    pub offset: usize,
    pub line: u32,
}

/// The text from an opening bracket to its partner.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub open: TextPosition,
    pub close: TextPosition,
    pub comments: u32,
}

/// The `number` of a name that is not a number.
pub const UNNUMBERED: u64 = u64::MAX;

/// A cursor that stands on one token.
#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    text: &'a str,
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    pub line: u32,
    /// The low bits of an integer, the width of an integer type, or the number that is a name.
    pub number: u64,
    /// No label ends before this offset, which saves scanning a long run of tokens again.
    unlabelled_until: usize,
}

const WORD: u8 = 1;
const HEX: u8 = 2;
const DIGIT: u8 = 4;
const NAME: u8 = 8;
const SPACE: u8 = 16;
/// White space, or the start of a comment.
const GAP: u8 = 32;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => NAME | WORD | HEX | DIGIT,
            b'a'..=b'f' | b'A'..=b'F' => NAME | WORD | HEX,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' => NAME | WORD,
            b'-' | b'$' | b'.' => NAME,
            b' ' | b'\t' | b'\r' => SPACE | GAP,
            b'\n' | b';' | b'/' => GAP,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

impl<'a> Lexer<'a> {
    /// A cursor on the first token at or after `place`.
    pub fn new(text: &'a str, place: TextPosition) -> Self {
        let TextPosition { offset, line } = place;
        let mut lexer =
            Self { text, kind: Kind::End, start: offset, end: offset, line, number: 0, unlabelled_until: 0 };
        lexer.advance();
        lexer
    }

    pub fn place(&self) -> TextPosition {
        TextPosition { offset: self.start, line: self.line }
    }

    pub fn text(&self) -> &'a str {
        &self.text[self.start..self.end]
    }

    /// The text without a label's colon, or without its sigil.
    pub fn name_text(&self) -> &'a str {
        let is_label = self.kind == Kind::Label;
        &self.text[self.start + usize::from(!is_label)..self.end - usize::from(is_label)]
    }

    pub fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.start..self.end]
    }

    /// The byte at an offset, or zero past the end.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn is(&self, at: usize, class: u8) -> bool {
        CLASSES[usize::from(self.byte(at))] & class != 0
    }

    /// The end of the run of bytes of a class that starts at `at`.
    fn run(&self, at: usize, class: u8) -> usize {
        let rest = self.text.as_bytes().get(at..).unwrap_or_default();
        at + rest.iter().take_while(|&&byte| CLASSES[usize::from(byte)] & class != 0).count()
    }

    /// Reads digits into `number`.
    fn digits(&mut self, mut at: usize) -> usize {
        let mut number = 0u64;
        while let digit @ 0..=9 = self.byte(at).wrapping_sub(b'0') {
            number = number.wrapping_mul(10).wrapping_add(u64::from(digit));
            at += 1;
        }
        self.number = number;
        at
    }

    /// Steps over white space and comments.
    fn blanks_end(&mut self, mut at: usize) -> usize {
        while self.is(at, GAP) {
            at = match self.byte(at) {
                b'\n' => {
                    self.line += 1;
                    self.run(at + 1, SPACE)
                }
                b';' => self.line_end(at),
                b'/' => {
                    let Some(end) = self.block_comment_end(at) else { break };
                    self.count_lines(at, end);
                    end
                }
                _ => at + 1,
            };
        }
        at
    }

    pub fn advance(&mut self) {
        // One space is by far the commonest gap.
        let at = self.blanks_end(self.end + usize::from(self.byte(self.end) == b' '));
        self.start = at;
        let next = at + 1;
        (self.kind, self.end) = match self.byte(at) {
            b'%' => self.name(Kind::Local, next),
            b'@' => self.name(Kind::Global, next),
            b'i' if self.is(next, DIGIT) => {
                let end = self.digits(next);
                self.label_or(Kind::IntegerType, end)
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.label_or(Kind::Word, self.run(next, WORD)),
            b'0'..=b'9' | b'-' | b'+' => self.numeral(at),
            b'!' if self.is(next, DIGIT) => (Kind::Metadata, self.digits(next)),
            b'!' => {
                self.number = UNNUMBERED;
                let mut end = self.run(next, NAME);
                while self.byte(end) == b'\\' {
                    end = self.run(end + 1, NAME);
                }
                (Kind::Metadata, end)
            }
            b',' => (Kind::Comma, next),
            b'=' => (Kind::Equals, next),
            b'<' => (Kind::Less, next),
            b'>' => (Kind::Greater, next),
            b'(' => (Kind::OpenParen, next),
            b')' => (Kind::CloseParen, next),
            b'[' => (Kind::OpenBracket, next),
            b']' => (Kind::CloseBracket, next),
            b'{' => (Kind::OpenBrace, next),
            b'}' => (Kind::CloseBrace, next),
            b'*' => (Kind::Star, next),
            _ => self.rare_token(at),
        };
    }

    fn rare_token(&mut self, at: usize) -> (Kind, usize) {
        let next = at + 1;
        match self.byte(at) {
            b'"' => match self.quoted(Kind::String, at) {
                (Kind::String, end) if self.byte(end) == b':' => (Kind::Label, end + 1),
                token => token,
            },
            b'#' => self.name(Kind::Hash, next),
            b'^' => self.name(Kind::Summary, next),
            b'$' | b'.' if let Some(end) = self.label_end(next) => (Kind::Label, end),
            b'$' => self.name(Kind::Comdat, next),
            b'.' if self.text[at..].starts_with("...") => (Kind::Ellipsis, at + 3),
            b'|' | b':' => (Kind::Separator, next),
            _ if at >= self.text.len() => (Kind::End, at),
            _ => (Kind::Invalid, self.text.ceil_char_boundary(next)),
        }
    }

    /// What follows a sigil: a number, a name or a quoted name.
    #[inline(always)]
    fn name(&mut self, kind: Kind, at: usize) -> (Kind, usize) {
        if self.is(at, DIGIT) {
            let end = self.digits(at);
            let fits = end - at <= 10 && self.number < u64::from(u32::MAX);
            return (if fits { kind } else { Kind::Invalid }, end);
        }
        self.number = UNNUMBERED;
        match self.run(at, NAME) {
            end if end > at => (kind, end),
            _ if self.byte(at) == b'"' => self.quoted(kind, at),
            _ => (Kind::Invalid, at),
        }
    }

    fn quoted(&mut self, kind: Kind, quote: usize) -> (Kind, usize) {
        self.number = UNNUMBERED;
        let Some(end) = self.string_end(quote) else { return (Kind::Invalid, quote + 1) };
        self.count_lines(quote, end);
        (kind, end)
    }

    /// The end of the point, the digits and the exponent at `at`, if there are any.
    fn fraction(&self, at: usize, digits: u8, exponent_mark: u8) -> usize {
        if self.byte(at) != b'.' {
            return at;
        }
        let end = self.run(at + 1, digits);
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        let has_exponent = self.byte(end).to_ascii_lowercase() == exponent_mark && self.is(exponent, DIGIT);
        if has_exponent { self.run(exponent, DIGIT) } else { end }
    }

    /// What follows a sign that no digit does.
    fn infinity_or_nan(&mut self, at: usize) -> (Kind, usize) {
        let end = self.run(at, WORD);
        let payload_end = self.run(end + 1, WORD);
        match &self.text.as_bytes()[at..end] {
            b"inf" | b"qnan" => self.label_or(Kind::Float, end),
            b"nan" | b"snan" if self.byte(end) == b'(' && self.byte(payload_end) == b')' => {
                (Kind::Float, payload_end + 1)
            }
            _ => self.label_or(Kind::Invalid, at),
        }
    }

    fn numeral(&mut self, at: usize) -> (Kind, usize) {
        let sign = self.byte(at);
        let first = at + usize::from(!sign.is_ascii_digit());
        let end = self.digits(first);
        if end == first {
            return self.infinity_or_nan(first);
        }
        match self.byte(end) {
            b'x' if self.byte(first) == b'0' && end == first + 1 => {
                let format = usize::from(b"HRKLM".contains(&self.byte(end + 1)));
                let end = self.fraction(self.run(end + 1 + format, HEX), HEX, b'p');
                self.label_or(Kind::Float, end)
            }
            b'.' => self.label_or(Kind::Float, self.fraction(end, DIGIT, b'e')),
            b':' if first == at && end - at <= 10 => (Kind::Label, end + 1),
            _ => {
                if sign == b'-' {
                    self.number = self.number.wrapping_neg();
                }
                self.label_or(Kind::Integer, end)
            }
        }
    }

    /// The token that ends at `end`, unless it is only the start of a label.
    fn label_or(&mut self, kind: Kind, end: usize) -> (Kind, usize) {
        self.label_end(end).map_or((kind, end), |end| (Kind::Label, end))
    }

    fn label_end(&mut self, from: usize) -> Option<usize> {
        if from < self.unlabelled_until {
            return None;
        }
        let end = self.run(from, NAME);
        if self.byte(end) != b':' {
            self.unlabelled_until = end;
            return None;
        }
        self.number = UNNUMBERED;
        Some(end + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        memchr2(b'\n', b'\r', &self.text.as_bytes()[at..]).map_or(self.text.len(), |length| at + length)
    }

    fn string_end(&self, quote: usize) -> Option<usize> {
        memchr(b'"', &self.text.as_bytes()[quote + 1..]).map(|length| quote + length + 2)
    }

    fn block_comment_end(&self, at: usize) -> Option<usize> {
        let inside = self.text.as_bytes()[at..].strip_prefix(b"/*")?;
        memmem::find(inside, b"*/").map(|length| at + length + 4)
    }

    fn count_lines(&mut self, from: usize, to: usize) {
        self.line += memchr_iter(b'\n', &self.text.as_bytes()[from..to]).count() as u32;
    }

    /// Steps from a `(` or a `{` to the token after its partner, without reading the tokens between.
    /// It stays where it is if there is no partner.
    pub fn skip_group(&mut self) -> Option<Group> {
        let bytes = self.text.as_bytes();
        let (opener, closer) = if self.kind == Kind::OpenBrace { (b'{', b'}') } else { (b'(', b')') };
        let (mut at, mut depth, mut comments) = (self.end, 1usize, 0);
        // It is kept while comments before it are skipped, so that no text is searched twice.
        let mut bracket_or_quote = 0;
        while depth > 0 {
            if bracket_or_quote < at {
                bracket_or_quote = at + memchr3(opener, closer, b'"', &bytes[at..])?;
            }
            at += memchr2(b';', b'/', &bytes[at..bracket_or_quote]).unwrap_or(bracket_or_quote - at);
            at = match bytes[at] {
                b'"' => self.string_end(at)?,
                b';' => {
                    comments += 1;
                    (self.line_end(at) + 1).min(bytes.len())
                }
                b'/' if self.byte(at + 1) == b'*' => self.block_comment_end(at)?,
                b'/' => at + 1,
                bracket => {
                    depth = if bracket == opener { depth + 1 } else { depth - 1 };
                    at + 1
                }
            };
        }
        let open = self.place();
        self.count_lines(open.offset, at);
        let group = Group { open, close: TextPosition { offset: at - 1, line: self.line }, comments };
        self.resume_after(group);
        Some(group)
    }

    /// Moves to the token after a group.
    pub fn resume_after(&mut self, group: Group) {
        self.resume_at(TextPosition { offset: group.close.offset + 1, ..group.close });
    }

    /// Moves to the first token at or after a place.
    pub fn resume_at(&mut self, place: TextPosition) {
        (self.end, self.line) = (place.offset, place.line);
        self.advance();
    }
}
