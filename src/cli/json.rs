//! The layout of the JSON that commands print.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

/// Writes compact JSON with a line for each object of a top-level list, and a final newline.
pub fn write(out: &mut impl Write, report: &impl Serialize) -> io::Result<()> {
    report.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Lines::default()))?;
    out.write_all(b"\n")
}

#[derive(Default)]
struct Lines {
    open_lists: u32,
    /// Whether an element of an outermost list is about to be written.
    starts_element: bool,
}

impl Formatter for Lines {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_lists += 1;
        out.write_all(b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        (self.open_lists, self.starts_element) = (self.open_lists - 1, false);
        out.write_all(b"]")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.starts_element = self.open_lists == 1;
        out.write_all(if first { b"" } else { b"," })
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if std::mem::take(&mut self.starts_element) { b"\n{" } else { b"{" })
    }
}
