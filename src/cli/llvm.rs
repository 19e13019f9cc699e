//! The user's own `llc` and `llvm-dis`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::{input, process, status};
use crate::report::Report;
use crate::target::Triple;
use crate::{Error, Options, Passes, Result};

/// Distributions install `llc-22` and the like. These are the versions that read opaque pointers.
const VERSIONS: std::ops::Range<u32> = 15..40;

/// The flags that say which LLVM to run.
#[derive(clap::Args)]
pub struct LlvmFlags {
    /// The llc to run [default: llc from the PATH, or else the newest llc-N there]
    #[arg(long, value_name = "PATH")]
    llc: Option<PathBuf>,
    /// How long llc may take on one file [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    #[arg(skip)]
    found: OnceLock<Result<PathBuf>>,
}

impl LlvmFlags {
    pub fn given_timeout(&self) -> Option<Duration> {
        self.timeout.map(|seconds| Duration::from_secs(seconds.into()))
    }

    fn timeout(&self) -> Duration {
        self.given_timeout().unwrap_or(Duration::from_secs(60))
    }

    pub fn llc(&self) -> Result<Llc> {
        let program = self.found.get_or_init(|| match &self.llc {
            Some(given) => which::which(given).map_err(|_| {
                Error::new(format!("cannot run '{}': there is no such program; check --llc", given.display()))
            }),
            None => self.installed("llc").ok_or_else(|| {
                Error::new("there is no llc on the PATH; install LLVM, or name one with --llc")
            }),
        });
        Ok(Llc { program: program.clone()?, timeout: self.timeout() })
    }

    /// The tool of that name, unless it is too old to read `ptr` and a numbered one is not.
    fn installed(&self, tool: &str) -> Option<PathBuf> {
        let is_old = |program: &Path| {
            let printed =
                process::output(program, &["--version".to_owned()], &[], self.timeout()).unwrap_or_default();
            let major = printed
                .split_once("LLVM version ")
                .and_then(|(_, rest)| rest.split('.').next()?.parse().ok());
            major.is_some_and(|major: u32| major < VERSIONS.start)
        };
        match (which::which(tool).ok(), newest(tool)) {
            (Some(plain), Some(numbered)) if is_old(&plain) => Some(numbered),
            (plain, numbered) => plain.or(numbered),
        }
    }

    /// The text of bitcode, by the `llvm-dis` beside `llc`, or else by the one that is installed.
    pub fn disassemble(&self, bitcode: &[u8]) -> Result<String> {
        let beside = |llc: &Path| {
            which::which(llc.with_file_name(llc.file_name()?.to_str()?.replacen("llc", "llvm-dis", 1)))
                .ok()
                .filter(|it| it != llc)
        };
        let llc = if self.llc.is_some() { Some(self.llc()?) } else { self.llc().ok() };
        let program = llc
            .and_then(|llc| beside(&llc.program))
            .or_else(|| self.installed("llvm-dis"))
            .ok_or_else(|| {
                Error::new(
                    "this is LLVM bitcode, and there is no llvm-dis on the PATH to read it; install LLVM",
                )
            })?;
        let text = process::output(&program, &[], bitcode, self.timeout())?;
        status::warn(format_args!(
            "the lines of bitcode are those that `{} < FILE` prints",
            program.display()
        ));
        Ok(text)
    }
}

fn newest(tool: &str) -> Option<PathBuf> {
    VERSIONS.rev().find_map(|version| which::which(format!("{tool}-{version}")).ok())
}

pub struct Llc {
    program: PathBuf,
    timeout: Duration,
}

impl fmt::Display for Llc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.display().fmt(f)
    }
}

impl Llc {
    pub fn into_passes(self, under_run_lines: bool) -> Passes {
        Passes::new(move |text, arguments| {
            let is_mir = |printed: &String| printed.starts_with("--- |");
            let unusable = || Error::new(format!("{self} printed no usable MIR"));
            let printed =
                self.run(None, text, arguments).and_then(|it| Some(it).filter(is_mir).ok_or_else(unusable));
            printed.inspect_err(|_| {
                if under_run_lines {
                    self.report_failed_run_lines();
                }
            })
        })
    }

    pub fn report_failed_run_lines(&self) {
        status::error_at_exit(&format!("{self} failed on some RUN lines, which are listed as skipped"));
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
        let is_in_mir = text.starts_with("---");
        arguments.extend(is_in_mir.then(|| "-x=mir".to_owned()));
        arguments
            .extend((is_in_mir || options.passes.is_none()).then(|| "-start-before=amdgpu-isel".to_owned()));
        arguments.push("-stop-after=amdgpu-isel".to_owned());
        Report::from_mir_with(&self.run(Some(path), text, &arguments)?, options)
            .map_err(|cause| Error::new(format!("{self} printed no usable MIR: {cause}")))
    }

    fn run(&self, path: Option<&Path>, text: &str, arguments: &[String]) -> Result<String> {
        // The file is named if llc would read the same text from it. A pipe cannot be read twice, and llc
        // refuses a byte-order mark. With `./`, no name can pass for a flag or a response file.
        let is_same = |path: &&Path| {
            !input::is_stdin(path)
                && path.metadata().is_ok_and(|it| it.is_file() && it.len() == text.len() as u64)
        };
        let file = path.filter(is_same).and_then(|path| Some(Path::new(".").join(path).to_str()?.to_owned()));
        let input = if file.is_some() { &[] } else { text.as_bytes() };
        let rest = ["-o".to_owned(), "-".to_owned(), file.unwrap_or("-".to_owned())];
        let mut arguments = [arguments, &rest].concat();
        loop {
            let cause = match process::output(&self.program, &arguments, input, self.timeout) {
                Ok(printed) => return Ok(printed),
                Err(cause) => cause,
            };
            // The target's own flags come and go between releases, and a test may be from another one.
            let is_unknown = |argument: &String| {
                argument.starts_with("-amdgpu-")
                    && cause.message().contains(&format!("argument '{argument}'"))
            };
            if let Some(unknown) = arguments.iter().position(is_unknown) {
                status::warn(format_args!(
                    "{self} has no {}, so RUN lines go without it",
                    arguments.remove(unknown)
                ));
            } else if let Some(newer) = arguments.iter_mut().find(|it| it.starts_with("-mtriple=amdgpu"))
                && cause.message().contains("unable to get target")
            {
                *newer = format!("-mtriple={}", Triple(&newer["-mtriple=".len()..]).as_amdgcn());
            } else if cause.message().contains("-opaque-pointers") {
                let example = newest("llc").map_or(String::new(), |llc| format!(" {}", llc.display()));
                return Err(Error::new(format!(
                    "{self} is older than LLVM 15, so it cannot read `ptr`; use --llc{example}"
                )));
            } else {
                return Err(cause);
            }
        }
    }
}
