//! Running an `llc`, and saying what to do when it does not compile what it was asked to.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{input, process, status};
use crate::report::Report;
use crate::syntax::mir;
use crate::targets::Triple;
use crate::{Error, Options, Passes, Result};

/// Distributions install `llc-22` and the like. These are the versions that read opaque pointers.
const VERSIONS: std::ops::Range<u32> = 15..40;

/// Part of the warning that `llc` prints, after a CPU's name, before it falls back to a generic processor.
const UNKNOWN_PROCESSOR: &str = " is not a recognized processor";

const ADVICE: &str = "name a newer llc with --llc, or give --no-passes to take the IR as it is written";

pub fn newest(tool: &str) -> Option<PathBuf> {
    VERSIONS.rev().find_map(|version| which::which(format!("{tool}-{version}")).ok())
}

#[derive(Clone)]
pub struct Llc {
    pub program: PathBuf,
    timeout: Duration,
    /// What it prints for `--version`. Clones share the cell, so the program is asked once.
    banner: Arc<OnceLock<Result<String>>>,
}

impl fmt::Display for Llc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.display().fmt(f)
    }
}

impl Llc {
    pub fn new(program: PathBuf, timeout: Duration) -> Self {
        Self { program, timeout, banner: Arc::default() }
    }

    fn banner(&self) -> Result<&str> {
        let ask = || process::output(&self.program, &["--version".to_owned()], &[], self.timeout);
        self.banner.get_or_init(ask).as_deref().map_err(Error::clone)
    }

    /// Its major version, if it states one.
    pub fn version(&self) -> Result<Option<u32>> {
        let after = self.banner()?.split_once("LLVM version ").map(|(_, rest)| rest);
        Ok(after.and_then(|rest| rest.split('.').next()?.parse().ok()))
    }

    /// Why it cannot compile today's IR for AMDGPU, if its banner shows that.
    pub fn why_unfit(&self) -> Option<String> {
        let targets = self.banner().ok()?.split_once("Registered Targets:").map(|(_, targets)| targets);
        match self.version().ok()? {
            Some(version) if version < VERSIONS.start => {
                Some(format!("{self} is of LLVM {version}, which cannot read `ptr`"))
            }
            _ if targets.is_some_and(|it| !it.contains("amdg")) => {
                Some(format!("{self} has no AMDGPU target"))
            }
            _ => None,
        }
    }

    pub fn into_passes(self, version: Option<u32>) -> Passes {
        let passes = Passes::new(move |text, arguments| {
            let printed = Some(self.run(None, text, arguments)?).filter(|it| mir::is_mir(it));
            printed.ok_or_else(|| Error::new(format!("{self} printed no usable MIR")))
        });
        Passes { version, on_failed_run_line: report_failed_run_line, ..passes }
    }

    /// The accesses that it selects for `text`, which was read from `path`.
    pub fn select(
        &self,
        path: &Path,
        text: &str,
        mut arguments: Vec<String>,
        options: &Options,
    ) -> Result<Report> {
        // What `llc -stop-before` prints is IR in the wrapping of MIR, and has had its passes.
        let is_in_mir = mir::is_mir(text);
        let skips_passes = is_in_mir || options.passes.is_none();
        arguments.extend(is_in_mir.then(|| "-x=mir".to_owned()));
        arguments.extend(skips_passes.then(|| "-start-before=amdgpu-isel".to_owned()));
        arguments.push("-stop-after=amdgpu-isel".to_owned());
        Report::from_mir(&self.run(Some(path), text, &arguments)?, options)
            .map_err(|cause| Error::new(format!("{self} printed no usable MIR: {cause}")))
    }

    pub fn assembly(&self, text: &str, arguments: &[String]) -> Result<String> {
        self.run(None, text, arguments)
    }

    fn run(&self, path: Option<&Path>, text: &str, arguments: &[String]) -> Result<String> {
        // llc is given the path only if it would read the same text there: a pipe cannot be read twice, and llc
        // refuses a byte-order mark. With `./` before it, no path can pass for a flag or a response file.
        let is_same = |path: &&Path| {
            !input::is_stdin(path)
                && path.metadata().is_ok_and(|it| it.is_file() && it.len() == text.len() as u64)
        };
        let file = path.filter(is_same).and_then(|path| Some(Path::new(".").join(path).to_str()?.to_owned()));
        let input = if file.is_some() { &[] } else { text.as_bytes() };
        let rest = ["-o".to_owned(), "-".to_owned(), file.unwrap_or("-".to_owned())];
        let mut arguments = [arguments, &rest].concat();
        loop {
            let finished = process::run(&self.program, &arguments, input, self.timeout)?;
            let warned = finished.stderr.lines().find_map(|line| line.split_once(UNKNOWN_PROCESSOR));
            if let Some((cpu, _)) = warned {
                return Err(Error::new(format!(
                    "{self} does not know the processor {cpu}, and would compile for another; {ADVICE}"
                )));
            }
            let cause = match finished.success() {
                Ok(finished) => return Ok(finished.stdout),
                Err(cause) => cause,
            };
            // The target's own flags come and go between releases, and a test may be from another one.
            let is_unknown = |argument: &String| {
                argument.starts_with("-amdgpu-")
                    && cause.message().contains(&format!("argument '{argument}'"))
            };
            if let Some(unknown) = arguments.iter().position(is_unknown) {
                let flag = arguments.remove(unknown);
                status::warn(format_args!("{self} has no {flag}, so RUN lines go without it"));
            } else if let Some(newer) = arguments.iter_mut().find(|it| it.starts_with("-mtriple=amdgpu"))
                && cause.message().contains("unable to get target")
            {
                *newer = format!("-mtriple={}", Triple(&newer["-mtriple=".len()..]).as_amdgcn());
            } else {
                return Err(self.with_advice(cause, &rest[2]));
            }
        }
    }

    /// Adds advice to llc's error. bitdag has parsed the text, so an `llc` that refuses it is probably too old.
    fn with_advice(&self, cause: Error, file: &str) -> Error {
        let place = format!("{}:", if file == "-" { "<stdin>" } else { file });
        let refuses_text = [&place, "cannot be verified"].iter().any(|it| cause.message().contains(it));
        match self.why_unfit() {
            Some(why) => Error::new(format!("{why}; {ADVICE}")),
            None if refuses_text => {
                Error::new(format!("{cause}\n  if the IR is from a newer LLVM than this llc, {ADVICE}"))
            }
            None => cause,
        }
    }
}

pub fn report_failed_run_line() {
    status::error_at_exit("llc failed on some RUN lines, which are listed as skipped");
}
