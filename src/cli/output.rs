//! Writing a result to standard output.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use super::{json, status};
use crate::{Error, Result};

const BUFFER_BYTES: usize = 1 << 16;

pub type Out = BufWriter<Stdout>;

/// Standard output, which remembers whether any write has succeeded.
pub struct Stdout {
    lock: StdoutLock<'static>,
    has_had_a_reader: bool,
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock.write(bytes).inspect(|_| self.has_had_a_reader = true)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.lock.flush()
    }
}

/// The formats that every command has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// The `--format` flag.
#[derive(clap::Args)]
pub struct Output {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
}

impl Output {
    pub fn print(&self, report: &(impl Display + Serialize)) -> Result<()> {
        match self.format {
            Format::Text => print_text(report),
            Format::Json => print_json(report),
        }
    }
}

/// Prints text that has its own final newline. It is formatted with `{:#}` if standard output takes colour.
pub fn print_text(text: &impl Display) -> Result<()> {
    let coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    print_with(|out| if coloured { write!(out, "{text:#}") } else { write!(out, "{text}") })
}

pub fn print_json(report: &impl Serialize) -> Result<()> {
    print_with(|out| json::write(out, report))
}

/// Lends buffered standard output to `write`. A reader that has left, as `head` does, is no error.
pub fn print_with(write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
    let mut out =
        BufWriter::with_capacity(BUFFER_BYTES, Stdout { lock: io::stdout().lock(), has_had_a_reader: false });
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        Err(_) if !out.get_ref().has_had_a_reader => {
            status::forget_warnings();
            Ok(())
        }
        _ => Ok(()),
    }
}
