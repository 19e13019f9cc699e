//! The YAML around the bodies: documents, top-level keys and scalars.
//!
//! A YAML library would copy each body and lose the source offsets that errors and edits need.

use std::borrow::Cow;

use super::{File, Function, body, error_at, offset_in};
use crate::Result;

/// Reads every document of a `.mir` file.
pub(crate) fn read(source: &str) -> Result<File<'_>> {
    let mut file = File::default();
    let mut lines = LineCounter { source, offset: 0, line: 1 };
    for (marker, text) in documents(source) {
        if marker.trim_start().starts_with('|') {
            file.ir = Some(text);
        } else if let Some(first) = text.lines().find(|line| is_content(line)) {
            file.functions.push(function(source, text, first, &mut lines)?);
        }
    }
    Ok(file)
}

/// Whether a text starts as a `.mir` file does.
pub(crate) fn is_mir(text: &str) -> bool {
    text.lines().find(|line| is_content(line)).is_some_and(|line| line.starts_with("---"))
}

/// Where the first machine code of a `.mir` file starts. Before instruction selection, every body is empty.
pub(crate) fn first_block(text: &str) -> Option<usize> {
    let bodies = is_mir(text).then(|| memchr::memmem::find_iter(text.as_bytes(), "\nbody:"))?;
    let mut first_lines =
        bodies.filter_map(|at| text[at + 1..].lines().skip(1).find(|line| is_content(line)));
    first_lines.find(|line| indentation(line) > 0).map(|line| offset_in(text, line.trim_start()))
}

/// Numbers lines in one pass, for slices that come in order.
pub(super) struct LineCounter<'a> {
    source: &'a str,
    offset: usize,
    line: usize,
}

impl LineCounter<'_> {
    pub fn line_of(&mut self, part: &str) -> usize {
        let offset = offset_in(self.source, part);
        self.line += memchr::memchr_iter(b'\n', &self.source.as_bytes()[self.offset..offset]).count();
        self.offset = offset;
        self.line
    }
}

/// Each YAML document, as the rest of its `---` line and then its text.
fn documents(source: &str) -> Vec<(&str, &str)> {
    let mut documents = Vec::new();
    let (mut marker, mut start) = ("", 0);
    for line in source.split_inclusive('\n') {
        let rest = line.strip_prefix("---").or_else(|| line.strip_prefix("..."));
        if let Some(rest) = rest.filter(|rest| rest.chars().next().is_none_or(char::is_whitespace)) {
            let offset = offset_in(source, line);
            documents.push((marker, &source[start..offset]));
            (marker, start) = (rest, offset + line.len());
        }
    }
    documents.push((marker, &source[start..]));
    documents
}

pub(super) fn is_content(line: &str) -> bool {
    !matches!(line.trim_start().chars().next(), None | Some('#'))
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn function<'a>(
    source: &'a str,
    text: &'a str,
    first: &'a str,
    lines: &mut LineCounter,
) -> Result<Function<'a>> {
    let fields = fields(source, text, indentation(first))?;
    let mut function = Function { name: Cow::default(), fields, registers: Vec::new(), blocks: Vec::new() };
    let unnamed =
        || error_at(source, first, "the document has no `name:`; a function needs that and a `body:`");
    let name = function.field("name").ok_or_else(unnamed)?;
    function.name = scalar(name);
    let Some(body) = function.field("body") else {
        return Err(error_at(source, name.trim(), format!("function `{}` has no `body:`", function.name)));
    };
    if let Some(registers) = function.field("registers") {
        function.registers = declared_registers(source, registers)?;
    }
    let (style, body) = body.split_at(body.find('\n').unwrap_or(body.len()));
    let is_empty = scalar(style).is_empty() && body.trim().is_empty();
    if !is_empty && !style.trim_start().starts_with('|') {
        return Err(error_at(source, style.trim(), "expected `|` after `body:`"));
    }
    function.blocks = body::blocks(source, body, lines)?;
    Ok(function)
}

fn fields<'a>(source: &'a str, text: &'a str, margin: usize) -> Result<Vec<(&'a str, &'a str)>> {
    let mut fields: Vec<(&str, &str)> = Vec::new();
    for line in text.lines().filter(|line| is_content(line)) {
        let continues = indentation(line) > margin || line.trim_start().starts_with("- ");
        if let Some((_, value)) = fields.last_mut().filter(|_| continues) {
            *value = &source[offset_in(source, value)..offset_in(source, line) + line.len()];
            continue;
        }
        let line = line.trim_start();
        let is_key = |key: &str| key.trim_end().chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let Some((key, value)) = line.split_once(':').filter(|(key, _)| is_key(key)) else {
            let word = line.split_whitespace().next().unwrap_or(line);
            return Err(error_at(source, line, format!("expected a key such as `body:`, found `{word}`")));
        };
        let key = key.trim_end();
        if matches!(key, "name" | "body") && fields.iter().any(|field| field.0 == key) {
            return Err(error_at(source, key, format!("a second `{key}:`; is a `---` missing?")));
        }
        fields.push((key, value));
    }
    Ok(fields)
}

/// The value of a one-line scalar: plain, or in either kind of quotes.
fn scalar(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if let Some((inner, _)) = text.strip_prefix('\'').and_then(|rest| rest.rsplit_once('\'')) {
        inner.replace("''", "'").into()
    } else if let Some((inner, _)) = text.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')) {
        // YAML's escapes are JSON's, and `\xNN`.
        let parts: Vec<_> = inner.split(r"\\").map(|part| part.replace(r"\x", r"\u00")).collect();
        serde_json::from_str(&format!("\"{}\"", parts.join(r"\\"))).map_or(inner.into(), Cow::Owned)
    } else {
        text.split(" #").next().unwrap_or(text).trim_end().into()
    }
}

/// Every entry has one `id` and one `class`, so they pair up whatever the YAML style.
fn declared_registers<'a>(source: &'a str, text: &'a str) -> Result<Vec<(&'a str, &'a str)>> {
    let (mut ids, mut classes) = (Vec::new(), Vec::new());
    let lines = text.lines().filter_map(|line| line.split('#').next());
    let mut words = lines
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "{}[],'\"".contains(c)))
        .filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        match word {
            "id:" => ids.extend(words.next()),
            "class:" => classes.extend(words.next()),
            _ => {}
        }
    }
    if ids.len() != classes.len() {
        return Err(error_at(source, text.trim(), "each entry of `registers:` needs an `id` and a `class`"));
    }
    Ok(ids.into_iter().zip(classes).collect())
}
