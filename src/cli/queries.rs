//! The folder of `prove --emit-smt`.

use std::hash::BuildHasher;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::report::text::{Name, Plain};
use crate::{Error, Result};

/// A query's file takes at most this many characters from a function's name.
const NAME_LENGTH: usize = 120;

pub struct Folder {
    path: PathBuf,
    /// The queries of earlier runs that this one has not written again, each with its first two lines. Those name its
    /// input and its function.
    earlier: Mutex<HashMap<PathBuf, [String; 2]>>,
}

fn failure(verb: &str, path: &Path, cause: &std::io::Error) -> Error {
    Error::new(format!("cannot {verb} {}: {cause}", path.display()))
}

/// The first two lines of a file, if it has the name and the start of a query that bitdag wrote.
fn heading(path: &Path) -> Option<[String; 2]> {
    let (_, hash) = path.file_name()?.to_str()?.strip_suffix(".smt2")?.rsplit_once('.')?;
    u32::from_str_radix(hash, 16).ok().filter(|_| hash.len() == 8)?;
    let mut lines = BufReader::new(std::fs::File::open(path).ok()?).lines();
    Some([lines.next()?.ok()?, lines.next()?.ok()?]).filter(|[_, function]| function.starts_with("; @"))
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let entries = std::fs::create_dir_all(path)
            .and_then(|()| path.read_dir())
            .map_err(|cause| failure("make", path, &cause))?;
        let earlier = entries.flatten().filter_map(|entry| Some((entry.path(), heading(&entry.path())?)));
        Ok(Self { path: path.to_owned(), earlier: Mutex::new(earlier.collect()) })
    }

    fn earlier(&self) -> MutexGuard<'_, HashMap<PathBuf, [String; 2]>> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes a query about the input `file`. Its name keeps only safe characters of `name`, and a hash keeps such names
    /// apart.
    pub fn write(&self, file: &str, name: &str, script: &str) -> Result<()> {
        let harmless = name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._".contains(it), "_");
        let end = harmless[harmless.len().saturating_sub(NAME_LENGTH)..].trim_start_matches('.');
        let path =
            self.path.join(format!("{end}.{:08x}.smt2", FixedState::default().hash_one((file, name)) as u32));
        self.earlier().remove(&path);
        std::fs::write(&path, format!("; {}\n{script}", Plain(file)))
            .map_err(|cause| failure("write", &path, &cause))
    }

    /// Removes the queries that earlier runs wrote about `file`, since their verdicts may no longer hold. If only some
    /// `functions` were proved again, those about the others stay.
    pub fn remove_stale(&self, file: &str, functions: Option<Vec<&str>>) -> Result<()> {
        let is_named = |line: &str| {
            functions
                .as_ref()
                .is_none_or(|all| all.iter().any(|it| line.starts_with(&format!("; {} on ", Name(it)))))
        };
        let input = format!("; {}", Plain(file));
        let mut earlier = self.earlier();
        let mut stale = earlier.extract_if(|_, [first, second]| *first == input && is_named(second));
        stale.try_for_each(|(path, _)| {
            std::fs::remove_file(&path).map_err(|cause| failure("remove", &path, &cause))
        })
    }
}
