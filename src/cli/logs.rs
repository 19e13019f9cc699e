//! Telling a log from IR by its text, without holding a long one in memory.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;

use super::input;
use super::reading::ReadingFlags;
use crate::Result;
use crate::syntax::log::is_log;

/// How much of a file is searched for a graph. A log whose first graph comes later is read whole, not streamed.
const HEAD_BYTES: u64 = 8 << 20;

/// What a file holds.
pub enum Content<'c> {
    Ir(&'c str),
    Log(&'c mut dyn BufRead),
}

/// Hands a file's content to `work`. Any error names the file.
pub fn with_content<T>(
    path: &Path,
    reading: &ReadingFlags,
    work: impl FnOnce(Content) -> Result<T>,
) -> Result<T> {
    input::with_source(path, |source, size| {
        let mut head = Vec::new();
        source.take(HEAD_BYTES).read_to_end(&mut head).map_err(input::unreadable)?;
        let is_long_log = head.len() as u64 == HEAD_BYTES && is_log(&encoding_rs::UTF_8.decode(&head).0);
        let whole = Cursor::new(head).chain(source);
        if is_long_log {
            return work(Content::Log(&mut BufReader::with_capacity(1 << 16, DecodeReaderBytes::new(whole))));
        }
        let disassemble = |bitcode: &[u8]| reading.llvm.disassemble(bitcode);
        input::with_text_of(whole, size, disassemble, |text| {
            if is_log(text) { work(Content::Log(&mut text.as_bytes())) } else { work(Content::Ir(text)) }
        })
    })
}
