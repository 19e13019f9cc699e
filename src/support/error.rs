//! The one error type of every reader: what is wrong, and where.

use std::fmt;

/// The result of reading or analysing input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, with as much of its place as is known.
///
/// It prints as `file:line:column: message`, then the source line with a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    file: Option<String>,
    place: Option<Location>,
    is_out_of_scope: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Location {
    line: usize,
    column: usize,
    excerpt: String,
    caret: usize,
}

/// Characters shown on each side of the caret, so that a huge line stays readable.
const EXCERPT_REACH: usize = 100;

impl Error {
    /// An error with no place in the text.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), file: None, place: None, is_out_of_scope: false }))
    }

    /// Valid input that is not modelled. Only the function that holds it goes without an answer.
    pub(crate) fn out_of_scope(message: String) -> Self {
        let mut error = Self::new(message);
        error.0.is_out_of_scope = true;
        error
    }

    pub(crate) fn is_out_of_scope(&self) -> bool {
        self.0.is_out_of_scope
    }

    /// An error at a byte offset of `text`.
    pub(crate) fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let column = lead.chars().count();
        let caret = column.min(EXCERPT_REACH);
        let rest = after.lines().next().unwrap_or_default().chars().take(EXCERPT_REACH);
        let shown = lead.chars().skip(column - caret).chain(rest);
        let mut error = Self::new(message);
        error.0.place = Some(Location {
            line: before.matches('\n').count() + 1,
            column: column + 1,
            excerpt: shown.map(|c| if c.is_control() { ' ' } else { c }).collect(),
            caret,
        });
        error
    }

    /// An error at the first word of a line of `text`, counted from 1.
    pub(crate) fn on_line(text: &str, line: usize, message: impl Into<String>) -> Self {
        let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let indent = text[start..].len() - text[start..].trim_start_matches([' ', '\t']).len();
        Self::at(text, start + indent, message)
    }

    /// serde's complaint about `text`, with its "at line L column C" turned into a place.
    pub(crate) fn in_json(text: &str, cause: &serde_json::Error) -> Self {
        let line: usize = text.split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
        let message = cause.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        Self::at(text, line + cause.column().saturating_sub(1), message)
    }

    /// Names the file that the error is in.
    #[must_use]
    pub fn in_file(mut self, file: impl Into<String>) -> Self {
        self.0.file = Some(file.into());
        self
    }

    /// The cause, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file, if one was named.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.place.as_ref().map(|place| place.line)
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.place.as_ref().map(|place| place.column)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, file, place, .. } = &*self.0;
        match (file, place) {
            (None, None) => f.write_str(message),
            (Some(file), None) => write!(f, "{file}: {message}"),
            (file, Some(Location { line, column, excerpt, caret })) => {
                if let Some(file) = file {
                    write!(f, "{file}:")?;
                }
                write!(f, "{line}:{column}: {message}\n{excerpt}\n{:caret$}^", "")
            }
        }
    }
}

impl std::error::Error for Error {}
