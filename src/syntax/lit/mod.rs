//! The runs of `llc` that a lit test's `RUN` lines ask for. They are read, and never executed.

mod script;
mod shell;
#[cfg(test)]
mod tests;

use hashbrown::HashMap;
use shell::Command;

use crate::support::limits::RUN_LINES;
use crate::{Error, Result};

/// The flags whose value may be the next word.
const TAKE_A_VALUE: [&str; 17] = [
    "mtriple",
    "mcpu",
    "mattr",
    "march",
    "o",
    "x",
    "O",
    "filetype",
    "run-pass",
    "passes",
    "start-before",
    "start-after",
    "stop-before",
    "stop-after",
    "check-prefix",
    "check-prefixes",
    "input-file",
];

/// One run of `llc`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LlcRun {
    /// The line on which its `RUN` line starts.
    pub line: u32,
    pub flags: Flags,
    /// The program that makes its input; `None` if it reads the test unchanged.
    pub fed_by: Option<String>,
    /// Whether it runs under `not`.
    pub must_fail: bool,
    /// The prefixes of each FileCheck that reads its output.
    pub checks: Vec<Vec<String>>,
}

/// Each flag's name without dashes, and its value or "".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub Vec<(String, String)>);

impl Flags {
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(flag, _)| flag == name).map(|(_, value)| value.as_str())
    }

    /// The value of a flag. If the flag is repeated, the last value wins.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).last()
    }
}

/// What a file or a pipe holds.
#[derive(Clone)]
enum Content {
    Test,
    /// The output of one of the runs, perhaps filtered.
    Run(usize),
    MadeBy(String),
}

/// Follows the test's text through pipes and temporary files to `llc`, and from there to FileCheck.
pub fn llc_runs(text: &str) -> Result<Vec<LlcRun>> {
    let (mut runs, mut readers) = (Vec::<LlcRun>::new(), 0);
    let mut files: HashMap<_, _> = HashMap::from([("%s".to_owned(), Content::Test)]);
    for (line, command_line) in script::read(text)? {
        let error = |message: &str| Error::on_line(text, line as usize, message);
        for pipeline in shell::pipelines(&command_line).ok_or_else(|| error("a quote is not closed"))? {
            let mut piped = None;
            for command in &pipeline {
                let Invocation { program, must_fail, flags, operands } = Invocation::of(command);
                // FileCheck's operand is the file of checks.
                let operand =
                    operands.iter().copied().find(|it| program != "FileCheck" && files.contains_key(*it));
                let named = flags.value("input-file").or(operand).or(command.stdin.as_deref());
                let input = named.map_or(piped.take(), |name| files.get(name).cloned());
                let written = flags.value("o").filter(|&file| file != "-").map(str::to_owned);
                readers += usize::from(matches!(program, "llc" | "FileCheck"));
                if readers > RUN_LINES {
                    let message = format!("llc and FileCheck run more than the limit of {RUN_LINES} times");
                    return Err(error(&message));
                }
                let output = match (program, input) {
                    ("llc", input) => {
                        let fed_by = match input {
                            Some(Content::Test) => None,
                            Some(Content::MadeBy(program)) => Some(program),
                            Some(Content::Run(_)) => Some("llc".to_owned()),
                            None => Some("another file".to_owned()),
                        };
                        runs.push(LlcRun { line, flags, fed_by, must_fail, checks: Vec::new() });
                        Content::Run(runs.len() - 1)
                    }
                    ("FileCheck", Some(Content::Run(index))) => {
                        runs[index].checks.push(prefixes(&flags));
                        continue;
                    }
                    (_, Some(filtered @ Content::Run(_))) => filtered,
                    ("cat" | "tee" | "llvm-as" | "llvm-dis", Some(same)) => same,
                    _ => Content::MadeBy(program.to_owned()),
                };
                let copy = operands.first().filter(|_| program == "tee").map(|&file| file.to_owned());
                let outputs = [written, command.stdout.clone(), copy].into_iter().flatten();
                files.extend(outputs.map(|file| (file, output.clone())));
                piped = Some(output);
            }
        }
    }
    Ok(runs)
}

/// The prefixes of every FileCheck in the test, whatever it reads.
pub fn check_prefixes(text: &str) -> Result<Vec<Vec<String>>> {
    let pipelines = script::read(text)?.into_iter().filter_map(|(_, line)| shell::pipelines(&line)).flatten();
    let checks = pipelines.flatten().filter_map(|command| {
        let Invocation { program, flags, .. } = Invocation::of(&command);
        (program == "FileCheck").then(|| prefixes(&flags))
    });
    Ok(checks.collect())
}

fn prefixes(file_check: &Flags) -> Vec<String> {
    let lists = file_check.values("check-prefix").chain(file_check.values("check-prefixes"));
    let named: Vec<_> = lists.flat_map(|list| list.split(',')).map(str::to_owned).collect();
    if named.is_empty() { vec!["CHECK".to_owned()] } else { named }
}

/// A command's words, as an LLVM tool takes them.
struct Invocation<'a> {
    program: &'a str,
    must_fail: bool,
    flags: Flags,
    operands: Vec<&'a str>,
}

impl<'a> Invocation<'a> {
    fn of(command: &'a Command) -> Self {
        let is_wrapper =
            |word: &&String| matches!(word.as_str(), "not" | "--crash" | "env") || word.contains('=');
        let wrappers = command.words.iter().take_while(is_wrapper).count();
        let mut words = command.words[wrappers..].iter().map(String::as_str);
        let program = words.next().unwrap_or_default().rsplit('/').next().unwrap_or_default();
        let is_llc = program.strip_prefix("llc-").is_some_and(|version| version.parse::<u32>().is_ok());
        let (mut flags, mut operands) = (Vec::new(), Vec::new());
        while let Some(word) = words.next() {
            let flag = word.trim_start_matches('-');
            let (name, value) = match flag.split_once('=') {
                _ if flag.len() == word.len() || flag.is_empty() => {
                    operands.push(word);
                    continue;
                }
                Some(both) => both,
                None if TAKE_A_VALUE.contains(&flag) => (flag, words.next().unwrap_or_default()),
                None if flag.len() == 2 && flag.starts_with('O') => flag.split_at(1),
                None => (flag, ""),
            };
            flags.push((name.to_owned(), value.to_owned()));
        }
        let must_fail = command.words[..wrappers].iter().any(|word| word == "not");
        Self { program: if is_llc { "llc" } else { program }, must_fail, flags: Flags(flags), operands }
    }
}
