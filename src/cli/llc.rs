//! Running the user's `llc` as far as instruction selection, and no further.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use bumpalo::Bump;

use super::input;
use crate::input::ir;
use crate::report::Report;
use crate::report::text::Plain;
use crate::support::limits::FILE_BYTES;
use crate::target::Triple;
use crate::{Error, Options, Result};

/// Distributions install `llc-22` and the like. These are the versions that read opaque pointers.
const VERSIONS: std::ops::Range<u32> = 15..40;
const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// How much of llc's standard error a message quotes.
const QUOTED_LINES: usize = 5;
const QUOTED_BYTES: u64 = 2000;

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
    pub fn find(given: Option<&Path>, timeout: Duration) -> Result<Self> {
        let program = match given {
            Some(given) => which::which(given).map_err(|_| {
                Error::new(format!("cannot run '{}': there is no such program; check --llc", given.display()))
            })?,
            None => which::which("llc").ok().or_else(newest).ok_or_else(|| {
                Error::new("there is no llc on the PATH; install LLVM, or name one with --llc")
            })?,
        };
        Ok(Self { program, timeout })
    }

    /// The accesses that it selects for `text`, which was read from `path`.
    pub fn select(&self, path: &Path, text: &str, options: &Options) -> Result<Report> {
        let mut command = Command::new(&self.program);
        let arena = Bump::new();
        let own_triple = ir::Module::parse(text, &arena)?.triple.filter(|triple| !triple.is_empty());
        let triple = Triple(options.triple.as_deref().or(own_triple).unwrap_or("amdgcn"));
        command
            .arg(format!("-mcpu={}", triple.cpu_unless(options.cpu)))
            .arg(format!("-O{}", options.opt_level));
        command.args((!options.features.is_empty()).then(|| format!("-mattr={}", options.features)));
        command.arg(format!("-mtriple={}", triple.0));
        // What `llc -stop-before` prints is IR in the wrapping of MIR.
        command.args(text.starts_with("---").then_some("-x=mir"));
        command.args(["-global-isel=0", "-start-before=amdgpu-isel", "-stop-after=amdgpu-isel", "-o", "-"]);

        let cannot_run = |cause| Error::new(format!("cannot run {self}: {cause}"));
        give_input(&mut command, path, text).map_err(cannot_run)?;
        let (status, printed, complaint) = self.run(&mut command).map_err(cannot_run)?;
        let what = match status {
            Some(status) if status.success() => {
                return Report::from_mir(&printed)
                    .map_err(|cause| Error::new(format!("{self} printed no usable MIR: {cause}")));
            }
            Some(_) if complaint.contains("-opaque-pointers") => {
                let example = newest().map_or(String::new(), |llc| format!(" {}", llc.display()));
                return Err(Error::new(format!(
                    "{self} is older than LLVM 15, so it cannot read `ptr`; use --llc{example}"
                )));
            }
            Some(status) if status.code().is_some() => format!("failed ({status})"),
            Some(status) => format!("crashed ({status})"),
            None if printed.len() as u64 > FILE_BYTES => {
                format!("printed more than the limit of {} MiB", FILE_BYTES >> 20)
            }
            None => format!("timed out after {} s and was stopped; see --timeout", self.timeout.as_secs()),
        };
        let quoted: String =
            complaint.lines().take(QUOTED_LINES).map(|line| format!("\n  {}", Plain(line))).collect();
        Err(Error::new(format!("{self} {what}{quoted}")))
    }

    /// The exit status, or none if it had to be stopped, then its standard output and error.
    fn run(&self, command: &mut Command) -> io::Result<(Option<ExitStatus>, String, String)> {
        // A pipe would stay open for as long as any child of a wrapper script lived.
        let (out, err) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut child = command.stdout(out.try_clone()?).stderr(err.try_clone()?).spawn()?;
        let status = self.wait(&mut child, [&out, &err])?;
        Ok((status, read_back(out, FILE_BYTES + 1)?, read_back(err, QUOTED_BYTES)?))
    }

    fn wait(&self, child: &mut Child, outputs: [&File; 2]) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        let is_small = |file: &&File| file.metadata().is_ok_and(|metadata| metadata.len() <= FILE_BYTES);
        while start.elapsed() < self.timeout && outputs.iter().all(is_small) {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        child.kill()?;
        child.wait().map(|_| None)
    }
}

fn newest() -> Option<PathBuf> {
    VERSIONS.rev().find_map(|version| which::which(format!("llc-{version}")).ok())
}

/// Names the file if llc would read the same text from it. A pipe cannot be read twice, and llc
/// refuses a byte-order mark, so those go to its standard input.
fn give_input(command: &mut Command, path: &Path, text: &str) -> io::Result<()> {
    let is_same = !input::is_stdin(path)
        && path.metadata().is_ok_and(|it| it.is_file() && it.len() == text.len() as u64);
    if is_same {
        // With `./`, no name can pass for a flag or a response file.
        command.arg(Path::new(".").join(path)).stdin(Stdio::null());
    } else {
        let mut copy = tempfile::tempfile()?;
        copy.write_all(text.as_bytes())?;
        copy.rewind()?;
        command.arg("-").stdin(copy);
    }
    Ok(())
}

fn read_back(mut file: File, most: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
