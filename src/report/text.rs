//! The small pieces that text output is made of.

use std::fmt::{self, Display, Formatter, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::Setting;
use crate::support::demangle;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const RED: Style = AnsiColor::Red.on_default();

/// Prose is wrapped to this many characters.
pub(crate) const WIDTH: usize = 88;

/// Writes `text`, in `style` if colour was asked for with `{:#}`.
pub(crate) fn paint(f: &mut Formatter<'_>, style: Style, text: impl Display) -> fmt::Result {
    if f.alternate() { write!(f, "{style}{text}{style:#}") } else { write!(f, "{text}") }
}

/// Writes `text` as [`paint`] does, and ends the line.
pub(super) fn paint_line(f: &mut Formatter<'_>, style: Style, text: impl Display) -> fmt::Result {
    paint(f, style, text).and_then(|()| writeln!(f))
}

/// Text from the input, with control characters escaped so that it cannot drive a terminal.
pub(crate) struct Plain<'a>(pub &'a str);

impl Display for Plain<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut chars = self.0.chars();
        chars.try_for_each(|c| if c.is_control() { write!(f, "\\{:02X}", c as u32) } else { f.write_char(c) })
    }
}

/// A function's name as IR spells it: `@f`, or `@"a b"`.
pub(crate) struct Name<'a>(pub &'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.0.is_empty()
            && self.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte))
        {
            return write!(f, "@{}", self.0);
        }
        write!(f, "@\"{}\"", Plain(&self.0.replace('\\', "\\5C").replace('"', "\\22")))
    }
}

/// The comment that ends a line about a C++ or Rust function: `  ; ns::f(int)`. It is empty for others.
pub(crate) struct Demangled<'a>(pub &'a str);

impl Display for Demangled<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        demangle::full(self.0).iter().try_for_each(|name| write!(f, "  ; {}", Plain(name)))
    }
}

/// A file and a function in it: `a.ll @f`, or `a.ll @f (RUN line 2, gfx900)`.
pub(crate) struct FunctionLabel<'a>(pub &'a str, pub &'a str, pub &'a Setting);

impl FunctionLabel<'_> {
    /// Writes the lines that open a function's part of a report: this label and `summary`, then the notes.
    pub fn write_heading(
        &self,
        f: &mut Formatter<'_>,
        summary: impl Display,
        notes: &[String],
    ) -> fmt::Result {
        paint(f, BOLD, self)?;
        writeln!(f, "{summary}{}", Demangled(self.1))?;
        notes.iter().try_for_each(|note| writeln!(f, "  note: {}", Plain(note)))
    }
}

impl Display for FunctionLabel<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(file, name, Setting { run, cpu, .. }) = self;
        let space = if file.is_empty() { "" } else { " " };
        write!(f, "{}{space}{}", Plain(file), Name(name))?;
        let comma = if cpu.is_empty() { "" } else { ", " };
        run.iter().try_for_each(|line| write!(f, " (RUN line {line}{comma}{})", Plain(cpu)))
    }
}

/// Prints an enum variant that has no fields, under the name that JSON gives it.
pub(crate) struct Word<T>(pub T);

impl<T: Serialize> Display for Word<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.serialize(f)
    }
}

/// A number and its noun: `1 byte`, `4 bytes`.
pub(crate) struct Count(pub usize, pub &'static str);

impl Display for Count {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ending = match self {
            Self(1, _) => "",
            Self(_, noun) if noun.ends_with('s') => "es",
            _ => "s",
        };
        write!(f, "{} {}{ending}", self.0, self.1)
    }
}

/// The first few of some names: `a, b, c and 4 more`.
pub(crate) struct Few<'a, T>(pub &'a std::collections::BTreeSet<T>);

impl<T: AsRef<str>> Display for Few<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        Plain(&Vec::from_iter(self.0.iter().take(SHOWN).map(AsRef::as_ref)).join(", ")).fmt(f)?;
        if self.0.len() > SHOWN { write!(f, " and {} more", self.0.len() - SHOWN) } else { Ok(()) }
    }
}

/// The lines of an input, for quoting.
pub(crate) struct SourceLines<'a> {
    text: &'a str,
    /// The offset of each line.
    starts: Vec<usize>,
}

impl<'a> SourceLines<'a> {
    /// A longer line is cut, since a constant can run to megabytes.
    const BYTES: usize = 160;

    pub fn new(text: &'a str) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        Self { text, starts: [0].into_iter().chain(later).collect() }
    }

    /// The text of the line with this number, counted from 1, trimmed and cut to length.
    pub fn quote(&self, line: u32) -> Option<String> {
        let start = *self.starts.get((line as usize).checked_sub(1)?).filter(|&&it| it < self.text.len())?;
        let text = self.text[start..*self.starts.get(line as usize).unwrap_or(&self.text.len())].trim();
        let (shown, cut) = text.split_at(text.floor_char_boundary(Self::BYTES));
        Some(shown.replace('\t', " ") + if cut.is_empty() { "" } else { " ..." })
    }
}

/// Prints a set of line numbers: ` at line 7`, ` at lines 7, 9 and 3 more`, or nothing.
pub(crate) struct Lines(std::collections::BTreeSet<u32>);

impl Lines {
    const SHOWN: usize = 6;

    pub fn of(lines: impl IntoIterator<Item = Option<u32>>) -> Self {
        Self(lines.into_iter().flatten().collect())
    }
}

impl Display for Lines {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shown: Vec<_> = self.0.iter().take(Self::SHOWN).map(u32::to_string).collect();
        match self.0.len() {
            0 => Ok(()),
            1 => write!(f, " at line {}", shown[0]),
            2..=Self::SHOWN => write!(f, " at lines {}", shown.join(", ")),
            all => write!(f, " at lines {} and {} more", shown.join(", "), all - Self::SHOWN),
        }
    }
}
