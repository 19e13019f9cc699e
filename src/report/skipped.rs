//! The functions and `RUN` lines that the model skips, and why.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::Setting;
use super::text::{Count, Demangled, FunctionLabel, Plain};

/// The text names this many of the tests and `RUN` lines that are skipped for one reason.
const MOST_NAMED: usize = 3;

/// A function that uses something which is not modelled, or a `RUN` line or a whole test that does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The file that defines it; empty if none was named.
    #[serde(default)]
    pub file: String,
    /// Its name, without the `@`; empty if it is no function.
    pub name: String,
    /// Its `RUN` line.
    #[serde(flatten)]
    pub setting: Box<Setting>,
    /// The construct, and its line.
    pub why: String,
}

/// The model's result for one function, or the reason that it skipped the function.
pub(crate) type Answer<T> = Result<T, Skipped>;

/// The functions that have an answer, and those that have none.
pub(crate) fn separate<T>(answers: impl IntoIterator<Item = Answer<T>>) -> (Vec<T>, Vec<Skipped>) {
    let mut skipped = Vec::new();
    let answered = answers.into_iter().filter_map(|answer| answer.map_err(|why| skipped.push(why)).ok());
    (answered.collect(), skipped)
}

impl Skipped {
    pub(crate) fn function(name: &str, setting: Setting, why: impl Display) -> Self {
        Self { file: String::new(), name: name.to_owned(), setting: Box::new(setting), why: why.to_string() }
    }

    /// A skipped `RUN` line, or the whole test if `run` is `None`.
    pub(crate) fn run_line(run: Option<u32>, why: impl Display) -> Self {
        Self::function("", Setting { run, ..Setting::default() }, why.to_string().replace("\n ", ":"))
    }

    fn run_location(&self) -> String {
        match (self.file.as_str(), self.setting.run) {
            ("", None) => "the test".to_owned(),
            ("", Some(line)) => format!("line {line}"),
            (file, None) => Plain(file).to_string(),
            (file, Some(line)) => format!("{}:{line}", Plain(file)),
        }
    }

    /// Writes a line for each function, and one for all the `RUN` lines that share a reason.
    pub(super) fn write_all(all: &[Self], f: &mut Formatter<'_>) -> fmt::Result {
        let (mut runs, functions): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.name.is_empty());
        functions.iter().try_for_each(|function| writeln!(f, "{function}"))?;
        runs.sort_by_key(|run| &run.why);
        for alike in runs.chunk_by(|a, b| a.why == b.why) {
            let locations: Vec<_> = alike.iter().take(MOST_NAMED).map(|run| run.run_location()).collect();
            write!(f, "skipped: {}", locations.join(", "))?;
            if alike.len() > MOST_NAMED {
                let noun = if alike[0].setting.run.is_some() { "other RUN line" } else { "other test" };
                write!(f, " and {}", Count(alike.len() - MOST_NAMED, noun))?;
            }
            writeln!(f, ": {}", Plain(&alike[0].why))?;
        }
        Ok(())
    }
}

impl Display for Skipped {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() {
            return write!(f, "skipped: {}: {}", self.run_location(), Plain(&self.why));
        }
        let label = FunctionLabel(&self.file, &self.name, &self.setting);
        write!(f, "skipped: {label}: {}{}", Plain(&self.why), Demangled(&self.name))
    }
}
