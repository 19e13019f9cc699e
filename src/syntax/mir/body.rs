//! The blocks and instructions of a `body:`.

use super::document::{LineCounter, is_content};
use super::{Block, Instruction, block_number, error_at};
use crate::Result;

pub(super) fn blocks<'a>(source: &'a str, body: &'a str, lines: &mut LineCounter) -> Result<Vec<Block<'a>>> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut open_bundle = None;
    for line in body.lines().filter(|line| is_content(line)) {
        let comment = top_level(line).find(|&(_, byte)| byte == b';');
        let mut code = line[..comment.map_or(line.len(), |(at, _)| at)].trim();
        if code.is_empty() {
            continue;
        }
        if code.starts_with("bb.") {
            let Some(number) = block_number(code).filter(|_| code.ends_with(':')) else {
                return Err(error_at(source, code, format!("`{code}` is not a block label like `bb.0:`")));
            };
            let instructions = Vec::new();
            blocks.push(Block { number, label: code, successors: None, instructions, last_line: line });
            continue;
        }
        let Some(block) = blocks.last_mut() else {
            let message = format!("expected a block label like `bb.0:`, found `{code}`");
            return Err(error_at(source, code, message));
        };
        block.last_line = line;
        if let Some(list) = code.strip_prefix("successors:") {
            block.successors.get_or_insert_default().extend(items(list));
        } else if !code.starts_with("liveins:") {
            let bundled = open_bundle.is_some();
            if let Some(head) = code.strip_suffix('{') {
                (code, open_bundle) = (head.trim_end(), Some(code));
            } else if let Some(last) = code.strip_suffix('}').filter(|_| bundled) {
                (code, open_bundle) = (last.trim_end(), None);
            }
            if !code.is_empty() {
                block.instructions.push(instruction(source, code, lines.line_of(code), bundled)?);
            }
        }
    }
    match open_bundle {
        Some(head) => Err(error_at(source, head, "this bundle's `{` is never closed")),
        None => Ok(blocks),
    }
}

fn instruction<'a>(source: &'a str, text: &'a str, line: usize, bundled: bool) -> Result<Instruction<'a>> {
    let (code, memory) =
        match top_level(text).find(|&(at, byte)| byte == b':' && text[at..].starts_with("::")) {
            Some((at, _)) => (&text[..at], Some(text[at + 2..].trim())),
            None => (text, None),
        };
    let (defs, rest) = match top_level(code).find(|&(_, byte)| byte == b'=') {
        Some((at, _)) => (&code[..at], &code[at + 1..]),
        None => ("", code),
    };
    // Flags such as `nofpexcept` come first, and no opcode is all lower case.
    let is_flag = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let word = rest.split_whitespace().find(|word| !is_flag(word));
    let Some(opcode) =
        word.filter(|word| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
    else {
        let found = word.unwrap_or(text);
        return Err(error_at(source, found, format!("expected an opcode, found `{found}`")));
    };
    let mut operands: Vec<_> = items(defs).collect();
    let defs = operands.len();
    operands.extend(items(&rest[super::offset_in(rest, opcode) + opcode.len()..]));
    Ok(Instruction { text, line, opcode, operands, defs, memory, bundled })
}

/// The items of a comma-separated list.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let commas = top_level(list).filter(|&(_, byte)| byte == b',').map(|(at, _)| at);
    let mut start = 0;
    let items = commas.chain([list.len()]).map(move |end| &list[std::mem::replace(&mut start, end + 1)..end]);
    items.map(str::trim).filter(|item| !item.is_empty())
}

/// The bytes outside parentheses, quotes and `/* */`, with their offsets.
fn top_level(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let bytes = text.as_bytes();
    let (mut next, mut depth) = (0, 0_usize);
    std::iter::from_fn(move || {
        loop {
            let (at, byte) = (next, *bytes.get(next)?);
            next += 1;
            match byte {
                b'"' | b'`' => next += memchr::memchr(byte, &bytes[next..])? + 1,
                b'/' if bytes.get(next) == Some(&b'*') => next += text[next..].find("*/")? + 2,
                b'(' => depth += 1,
                b')' => depth = depth.saturating_sub(1),
                _ if depth == 0 => return Some((at, byte)),
                _ => {}
            }
        }
    })
}
