//! What all JSON formats share: the version, the layout, and errors that give their place.

use std::io::{self, Write};

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::ser::Formatter;

use super::{Access, Function, Report};
use crate::{Error, Result};

const VERSION: u32 = 1;

/// The `"schema"` member of a report. It is written as this release's version of the formats, and
/// reading a later one fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schema;

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(VERSION)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u64::deserialize(deserializer)? {
            0 => Err(D::Error::custom("there is no schema 0")),
            version if version <= VERSION.into() => Ok(Self),
            version => Err(D::Error::custom(format!(
                "this file has schema {version} and this bitdag reads up to {VERSION}; use a newer bitdag"
            ))),
        }
    }
}

/// Reads a saved report. The version is read first, since a later format may differ anywhere.
pub(crate) fn read<T: DeserializeOwned>(text: &str) -> Result<T> {
    #[derive(Deserialize)]
    #[serde(expecting = "a report of bitdag")]
    struct Versioned {
        #[serde(rename = "schema")]
        _schema: Schema,
    }
    serde_json::from_str::<Versioned>(text)
        .and_then(|_| serde_json::from_str(text))
        .map_err(|cause| Error::in_json(text, &cause))
}

/// Writes compact JSON with a line for each element of a top-level list, and a final newline.
pub(crate) fn write(out: &mut impl Write, report: &impl Serialize) -> io::Result<()> {
    report.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Lines::default()))?;
    out.write_all(b"\n")
}

/// Writes what [`write`] would, several times as fast: neighbouring accesses mostly differ only in
/// the immediate, so the text around it is serialised once for them all.
pub(crate) fn write_report(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let mut text = Vec::new();
    write(&mut text, &Report { skipped: report.skipped.clone(), ..Report::default() })?;
    let (head, tail) = split_after(&text, b"\"functions\":[");
    out.write_all(head)?;
    let mut scratch = Vec::new();
    for (index, function) in report.functions.iter().enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        write_function(out, function, &mut scratch)?;
    }
    out.write_all(tail)
}

fn write_function(out: &mut impl Write, function: &Function, scratch: &mut Vec<u8>) -> io::Result<()> {
    let Function { file, name, demoted, notes, accesses, on_stack: _ } = function;
    out.write_all(b"{\"file\":")?;
    serde_json::to_writer(&mut *out, file)?;
    out.write_all(b",\"name\":")?;
    serde_json::to_writer(&mut *out, name)?;
    write!(out, ",\"demoted\":{demoted},\"notes\":")?;
    serde_json::to_writer(&mut *out, notes)?;
    out.write_all(b",\"accesses\":[")?;
    let blank = |access: &Access| Access { imm: 0, ..*access };
    let mut skip_comma = 1;
    for alike in accesses.chunk_by(|a, b| blank(a) == blank(b)) {
        scratch.clear();
        scratch.push(b',');
        serde_json::to_writer(&mut *scratch, &blank(&alike[0]))?;
        let (head, zero_and_tail) = split_after(scratch, b"\"imm\":");
        for access in alike {
            out.write_all(&head[std::mem::take(&mut skip_comma)..])?;
            out.write_all(itoa::Buffer::new().format(access.imm).as_bytes())?;
            out.write_all(&zero_and_tail[1..])?;
        }
    }
    out.write_all(b"]}")
}

fn split_after<'a>(text: &'a [u8], key: &[u8]) -> (&'a [u8], &'a [u8]) {
    text.split_at(memchr::memmem::find(text, key).expect("the member is always written") + key.len())
}

#[derive(Default)]
struct Lines {
    open_lists: u32,
}

impl Formatter for Lines {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_lists += 1;
        out.write_all(b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_lists -= 1;
        out.write_all(b"]")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if !first {
            out.write_all(b",")?;
        }
        if self.open_lists == 1 { out.write_all(b"\n") } else { Ok(()) }
    }
}
