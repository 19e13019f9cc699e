//! Finding input files, and reading them as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::status;
use crate::support::limits::FILE_BYTES;
use crate::{Error, Result};

/// The first bytes of plain and of wrapped LLVM bitcode.
const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages and reports call an input.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Hands the text of a file, or of standard input for `-`, to `work`. Any error names the file.
pub fn with_text<T>(path: &Path, work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let refuse = |_: &[u8]| Err(Error::new("this is LLVM bitcode; turn it into text with llvm-dis"));
    with_source(path, |source, size| with_text_of(source, size, refuse, work))
}

/// Hands `work` a file and its size, or standard input and 0 for `-`. Any error names the file.
pub fn with_source<T>(path: &Path, work: impl FnOnce(&mut dyn Read, u64) -> Result<T>) -> Result<T> {
    let result = if is_stdin(path) {
        work(&mut io::stdin(), 0)
    } else {
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
        opened.map_err(unreadable).and_then(|(size, mut file)| work(&mut file, size))
    };
    result.map_err(|error| if error.file().is_some() { error } else { error.in_file(name(path)) })
}

/// Reads all of `source`, which is expected to have `size` bytes, and hands its text to `work`.
pub fn with_text_of<T>(
    source: impl Read,
    size: u64,
    from_bitcode: impl FnOnce(&[u8]) -> Result<String>,
    work: impl FnOnce(&str) -> Result<T>,
) -> Result<T> {
    let mut bytes = Vec::with_capacity(within_limit(size)?);
    // A pipe has no size to check beforehand.
    within_limit(source.take(FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64)?;
    if BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
        return work(&from_bitcode(&bytes)?);
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.contains('\n') { work(&text) } else { work(&text.replace('\r', "\n")) }
}

fn within_limit(size: u64) -> Result<usize> {
    if size > FILE_BYTES {
        return Err(Error::new(format!("the file is larger than the limit of {} MiB", FILE_BYTES >> 20)));
    }
    Ok(size as usize)
}

pub fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot read it: {cause}"))
}

/// A folder's files with one of `extensions`, at any depth and sorted. An unreadable entry gives an error.
pub fn search(folder: &Path, extensions: &[&str]) -> Vec<Result<PathBuf>> {
    let is_wanted = |file: &Path| extensions.iter().any(|extension| has_extension(file, extension));
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let found = entries.filter_map(|entry| match entry {
        Ok(entry) if entry.file_type().is_dir() || !is_wanted(entry.path()) => None,
        // Opening a FIFO would wait for a writer that may never come.
        Ok(entry) if entry.path().metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) => {
            Some(Err(unreadable("it is not a regular file; name it to read it").in_file(name(entry.path()))))
        }
        Ok(entry) => Some(Ok(entry.into_path())),
        Err(cause) => {
            let place = name(cause.path().unwrap_or(folder));
            Some(Err(unreadable(io::Error::from(cause).kind()).in_file(place)))
        }
    });
    found.collect()
}

/// The file itself, or what [`search`] finds in a folder. A folder with no such file is an error.
pub fn files(path: &Path, extensions: &[&str]) -> Vec<Result<PathBuf>> {
    if is_stdin(path) || !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let found = search(path, extensions);
    if found.is_empty() {
        let message = format!("the folder holds no .{} file", extensions.join(" file, and no ."));
        return vec![Err(Error::new(message).in_file(name(path)))];
    }
    found
}

/// Keeps only the files with the first of `extensions` that occurs, and warns if that leaves others out.
pub fn keep_first_kind(
    folder: &Path,
    files: &mut Vec<Result<PathBuf>>,
    extensions: &[&str],
    advice: impl Fn(&str) -> String,
) {
    let holds = |extension: &&&str| files.iter().flatten().any(|file| has_extension(file, extension));
    if let [first, second, ..] = extensions.iter().filter(holds).collect::<Vec<_>>()[..] {
        status::warn(format_args!("{}: reading only .{first} files; {}", name(folder), advice(second)));
        files.retain(|file| file.as_ref().map_or(true, |file| has_extension(file, first)));
    }
}
