//! Finds the top-level entities of a file without parsing them.

use bumpalo::Bump;

use super::lexer::{Group, Kind, Lexer, TextPosition};
use super::parser::{Name, skip_group, unexpected};
use crate::Result;

pub const ENTITY: &str = "a top-level entity such as `define`";

/// The kinds of entity, in the order in which they must be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    /// The triple, the data layout and other one-line directives.
    Directive,
    Type,
    Attributes,
    Metadata,
    /// A variable, an alias or a function.
    Global,
    UseListOrder,
}

#[derive(Clone, Copy, Debug)]
pub struct Entity<'a> {
    pub category: Category,
    pub start: TextPosition,
    /// Where the next entity starts.
    pub end: usize,
    /// The name of a type or a global, and where that name stands.
    pub name: Option<(Name<'a>, usize)>,
    /// Its last pair of braces: for a definition, the body.
    pub braces: Option<Group>,
}

/// Where the IR starts: after the first line of a MIR file, or else at 0.
pub fn ir_start(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n').scan(0, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len(), line))
    });
    match lines.find(|(_, line)| !line.trim().is_empty() && !line.starts_with('#')) {
        Some((offset, line))
            if line.strip_prefix("---").is_some_and(|rest| rest.trim_start().starts_with('|')) =>
        {
            offset + line.len()
        }
        _ => 0,
    }
}

/// The entities from `start` on, and where they end. In a MIR file that is the first line with no indentation.
pub fn outline<'a>(text: &'a str, start: usize, arena: &'a Bump) -> Result<(Vec<Entity<'a>>, usize)> {
    let line = 1 + text[..start].matches('\n').count() as u32;
    let mut token = Lexer::new(text, TextPosition { offset: start, line });
    let mut entities: Vec<Entity> = Vec::new();
    while token.kind != Kind::End && !(start > 0 && text[..token.start].ends_with('\n')) {
        let current = token.clone();
        let mut braces = None;
        match token.kind {
            Kind::Invalid => return Err(unexpected(text, &token, "LLVM IR")),
            Kind::OpenBrace => braces = Some(skip_group(text, &mut token)?),
            Kind::OpenParen => _ = skip_group(text, &mut token)?,
            _ => token.advance(),
        }
        if let Some(category) = category(&current, &token) {
            entities.push(Entity { category, start: current.place(), end: 0, name: None, braces: None });
        }
        let entity = entities.last_mut().ok_or_else(|| unexpected(text, &current, ENTITY))?;
        (entity.end, entity.braces) = (token.start, braces.or(entity.braces));
        if let (None, Category::Global, Kind::Global) | (None, Category::Type, Kind::Local) =
            (entity.name, entity.category, current.kind)
        {
            entity.name = Some((Name::of(&current, arena), current.start));
        }
    }
    Ok((entities, token.start))
}

/// The kind of entity that starts with these two tokens, if any does.
fn category(first: &Lexer, second: &Lexer) -> Option<Category> {
    Some(match (first.kind, second.kind) {
        (Kind::Local, Kind::Equals) => Category::Type,
        (Kind::Global, Kind::Equals) => Category::Global,
        (Kind::Metadata, Kind::Equals) => Category::Metadata,
        (Kind::Comdat | Kind::Summary, Kind::Equals) => Category::Directive,
        (Kind::Word, next) => match first.text() {
            "define" | "declare" => Category::Global,
            "attributes" => Category::Attributes,
            "source_filename" | "module" => Category::Directive,
            "target" if next != Kind::OpenParen => Category::Directive,
            "uselistorder" | "uselistorder_bb" => Category::UseListOrder,
            _ => return None,
        },
        _ => return None,
    })
}
