//! The syntax of one line of a dump: `t5: i32,ch = load<(load (s8)), zext from i8> t0, t2, a.c:3:9`.

use smallvec::SmallVec;

use super::tokens;

pub(super) const EXPECTED: &str = "expected a node such as `t3: i32 = add t1, t2`";

/// How the notes start that `-dag-dump-verbose` adds to a node. They say nothing of its meaning.
const VERBOSE_NOTES: [&str; 3] = ["ORD=", "ID=", "NoOfDbgValues"];

/// A node's line, cut into its parts.
#[derive(Default)]
pub(super) struct Line<'a> {
    pub name: &'a str,
    pub types: &'a str,
    pub operation: &'a str,
    /// What stands in angle brackets after the operation.
    pub detail: &'a str,
    pub flags: Vec<&'a str>,
    /// What stands in other brackets, such as `3 -> 0` of an `addrspacecast`.
    pub notes: Vec<&'a str>,
    /// What stands in `range<...>`, which is bitdag's own.
    pub range: &'a str,
    pub operands: SmallVec<[Item<'a>; 4]>,
}

/// One operand.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    /// `t5` or `t5:1`.
    Named(&'a str, u32),
    /// `Constant:i32<4>` or `Register:i32 %1`: the operation, its type and whatever follows.
    Leaf { text: &'a str, operation: &'a str, ty: &'a str, rest: &'a str },
    /// Anything else, such as the offset of a symbol.
    Other(&'a str),
}

/// A build of LLVM with assertions numbers its nodes, and one without prints their addresses.
fn is_name(word: &str) -> bool {
    let is_number =
        |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    word.strip_prefix('t').is_some_and(|id| is_number(id, 10))
        || word.strip_prefix("0x").is_some_and(|id| is_number(id, 16))
}

/// Whether a line starts as a node's does.
pub(super) fn is_node(line: &str) -> bool {
    line.split_once(':').is_some_and(|(name, _)| is_name(name))
}

/// Splits before the first of `stops`, if any.
fn split_before<'a>(text: &'a str, stops: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.find(stops).unwrap_or(text.len()))
}

/// The offset of the first byte outside brackets and quotes that `is_stop` accepts, or the length.
/// A closing bracket counts as outside.
fn find_outside(text: &str, is_stop: impl Fn(u8) -> bool) -> Result<usize, String> {
    let (mut depth, mut quote, mut previous) = (0_usize, None, 0);
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != byte),
            b'"' | b'\'' => quote = Some(byte),
            b'<' | b'(' | b'[' => depth += 1,
            b'>' if previous == b'-' => {}
            b'>' | b')' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 && quote.is_none() && is_stop(byte) {
            return Ok(offset);
        }
        previous = byte;
    }
    if depth == 0 { Ok(text.len()) } else { Err("a bracket is not closed".to_owned()) }
}

/// What is inside the bracket that `text` starts with, and what follows it.
fn bracketed(text: &str) -> Result<(&str, &str), String> {
    let end = find_outside(text, |_| true)?;
    text.get(1..end).zip(text.get(end + 1..)).ok_or_else(|| "a value in angle brackets is missing".to_owned())
}

/// `None` for a line that is not a node's, such as a heading in a log.
pub(super) fn parse(text: &str) -> Result<Option<Line<'_>>, String> {
    let (name, rest) = split_before(text, &[':', ' ', '\t']);
    let parts = rest.trim_start().strip_prefix(':').and_then(|rest| rest.split_once('='));
    let (types, rest) = match parts {
        Some((types, rest)) if is_name(name) => (types.trim(), rest.trim_start()),
        Some((types, _)) if tokens::ty(split_before(types.trim(), &[',']).0).is_ok() => {
            return Err(format!("a node has a name such as t7, not `{name}`"));
        }
        None if is_name(name) => return Err(EXPECTED.to_owned()),
        _ => return Ok(None),
    };
    let rest = if rest.contains(';') { &rest[..find_outside(rest, |byte| byte == b';')?] } else { rest };
    let (operation, mut rest) = split_before(rest, &[' ', '\t', '<', '[', ',']);
    if operation.is_empty() && !rest.starts_with("<<") {
        return Err("the node has no operation".to_owned());
    }
    let mut line = Line { name, types, operation, ..Line::default() };
    while let Some(after) = line.take_annotation(rest.trim())? {
        rest = after;
    }
    while !rest.trim().is_empty() {
        let (item, after) = rest.split_at(find_outside(rest, |byte| byte == b',')?);
        line.operands.extend(operand(item.trim())?);
        rest = after.get(1..).unwrap_or_default();
    }
    Ok(Some(line))
}

/// For each operand in a node's line, the name and the result that it uses, unless it is written in place.
pub(crate) fn named_operands(text: &str) -> Vec<Option<(&str, usize)>> {
    let named =
        |item| if let Item::Named(name, result) = item { Some((name, result as usize)) } else { None };
    parse(text).ok().flatten().map_or(Vec::new(), |line| line.operands.into_iter().map(named).collect())
}

impl<'a> Line<'a> {
    /// Reads one of the things between the operation and its operands, and gives the text after it.
    fn take_annotation(&mut self, text: &'a str) -> Result<Option<&'a str>, String> {
        let (word, after) = text.split_at(text.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(text.len()));
        Ok(Some(match (word, after.bytes().next()) {
            ("", Some(b'[')) => {
                let (inside, rest) = bracketed(after)?;
                self.notes.extend(
                    Some(inside).filter(|it| !VERBOSE_NOTES.iter().any(|start| it.starts_with(start))),
                );
                rest
            }
            ("", Some(b'#')) if after.starts_with("# D:") => after.get(5..).unwrap_or_default(),
            ("" | "range", Some(b'<')) => {
                let (inside, rest) = bracketed(after)?;
                let earlier = std::mem::replace(
                    if word.is_empty() { &mut self.detail } else { &mut self.range },
                    inside,
                );
                self.notes.extend(Some(earlier).filter(|it| !it.is_empty()));
                rest
            }
            (_, None | Some(b' ' | b'\t' | b'<')) if !word.is_empty() => {
                self.flags.push(word);
                after
            }
            _ => return Ok(None),
        }))
    }
}

/// `None` for a source location, and for nothing at all.
fn operand(text: &str) -> Result<Option<Item<'_>>, String> {
    // A verbose dump annotates leaves too, and a location may name where it was inlined.
    let ends = [" [ORD=", " [ID=", " # D:", " @["]
        .into_iter()
        .filter_map(|note| text.contains(['[', '#']).then(|| text.find(note))?);
    let text = &text[..ends.min().unwrap_or(text.len())];
    let (head, tail) = text.split_once(':').unwrap_or((text, "0"));
    let is_location = text.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    Ok(if is_name(head) {
        let result =
            tail.parse().map_err(|_| format!("`{text}` is not a node's result; is a comma missing?"))?;
        Some(Item::Named(head, result))
    } else if text.is_empty() || is_location {
        None
    } else if head.len() < text.len()
        && head.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
    {
        let (ty, rest) = split_before(tail, &[' ', '\t', '<', ':', '\'']);
        Some(Item::Leaf { text, operation: head, ty, rest: rest.trim() })
    } else {
        Some(Item::Other(text))
    })
}
