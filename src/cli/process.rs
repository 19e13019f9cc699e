//! Running another program: with no shell, for a limited time, and leaving no child behind.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;
use wait_timeout::ChildExt;

use crate::support::limits::FILE_BYTES;
use crate::{Error, Result};

/// How often a running program's output is held against its limit.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How much of a program's standard error a message quotes.
const QUOTED_LINES: usize = 5;
const QUOTED_LINE_BYTES: usize = 400;
const READ_ERROR_BYTES: u64 = 1 << 20;
/// The exit status that a shell gives to a command that Ctrl-C ends.
const INTERRUPTED: i32 = 130;

/// A program that has ended, and what it printed.
pub struct Finished<'p> {
    program: &'p Path,
    timeout: Duration,
    /// `None` if the program had to be stopped.
    status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished<'_> {
    /// The result itself if the program succeeded, or else an error that quotes its standard error.
    pub fn success(self) -> Result<Self> {
        let what = match self.status {
            _ if self.stdout.len() as u64 > FILE_BYTES => {
                format!("printed more than the limit of {} MiB", FILE_BYTES >> 20)
            }
            Some(status) if status.success() => return Ok(self),
            Some(status) if status.code().is_some() => format!("failed ({status})"),
            Some(status) => format!("crashed ({status})"),
            None => format!("timed out after {} s and was stopped; see --timeout", self.timeout.as_secs()),
        };
        // Warnings may come first, and a crash ends in a stack dump.
        let lines = self.stderr.lines().take_while(|line| !line.starts_with("PLEASE submit"));
        let first_error = lines.clone().position(|line| line.contains("error:") || line.contains("ERROR:"));
        let earlier = if self.stderr.contains("cannot be verified") { 0 } else { first_error.unwrap_or(0) };
        let quoted = lines.skip(earlier).take(QUOTED_LINES);
        let quoted: String =
            quoted.flat_map(|line| ["\n  ", &line[..line.floor_char_boundary(QUOTED_LINE_BYTES)]]).collect();
        Err(Error::new(format!("{} {what}{quoted}", self.program.display())))
    }
}

/// What a program prints, if it succeeds.
pub fn output(program: &Path, arguments: &[String], input: &[u8], timeout: Duration) -> Result<String> {
    Ok(run(program, arguments, input, timeout)?.success()?.stdout)
}

/// What a solver prints until it ends or is stopped. Its exit status tells nothing once it has printed an
/// answer, as it fails when it is asked for the values of a model that does not exist.
pub fn solver_output(
    program: &Path,
    arguments: &[String],
    script: &str,
    timeout: Duration,
) -> Result<String> {
    let query = Query::new(script).map_err(|cause| Error::new(format!("cannot write a query: {cause}")))?;
    let finished =
        run(program, &[arguments, &[query.0.path().display().to_string()]].concat(), &[], timeout)?;
    if !finished.stdout.trim().is_empty() || finished.status.is_none_or(was_killed) {
        return Ok(finished.stdout);
    }
    let cause =
        finished.success().err().unwrap_or(Error::new(format!("{} printed no answer", program.display())));
    Err(Error::new(format!("the solver is broken: {cause}")))
}

/// A temporary file for a solver, which an interrupt removes too.
struct Query(NamedTempFile);

impl Query {
    fn new(script: &str) -> io::Result<Self> {
        let mut running = running();
        let mut file = tempfile::Builder::new().suffix(".smt2").tempfile()?;
        file.write_all(script.as_bytes())?;
        running.files.push(file.path().to_owned());
        Ok(Self(file))
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        let mut running = running();
        running.files.retain(|path| path != self.0.path());
        let _ = std::fs::remove_file(self.0.path());
    }
}

/// The system kills a program that runs out of memory, which is no more its fault than running out of time.
#[cfg(unix)]
fn was_killed(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(rustix::process::Signal::KILL.as_raw())
}

#[cfg(not(unix))]
fn was_killed(_: ExitStatus) -> bool {
    false
}

pub fn run<'p>(
    program: &'p Path,
    arguments: &[String],
    input: &[u8],
    timeout: Duration,
) -> Result<Finished<'p>> {
    let run = || -> io::Result<_> {
        // Files stand in for pipes, which would stay open for as long as any child of a wrapper script lived.
        let (mut stdin, out, err) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(stdin).stdout(out.try_clone()?).stderr(err.try_clone()?);
        let mut child = spawn(&mut command)?;
        let status = wait(&mut child, [&out, &err], timeout);
        running().groups.retain(|&id| id != child.id());
        let (status, stdout) = (status?, read_back(out, FILE_BYTES + 1)?);
        Ok(Finished { program, timeout, status, stdout, stderr: read_back(err, READ_ERROR_BYTES)? })
    };
    run().map_err(|cause| Error::new(format!("cannot run {}: {cause}", program.display())))
}

/// What an interrupt has to clean up.
struct Running {
    groups: Vec<u32>,
    files: Vec<PathBuf>,
}

fn running() -> MutexGuard<'static, Running> {
    static RUNNING: Mutex<Running> = Mutex::new(Running { groups: Vec::new(), files: Vec::new() });
    static HANDLER: Once = Once::new();
    let lock = || RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    HANDLER.call_once(|| {
        let _ = ctrlc::set_handler(move || {
            let running = lock();
            running.groups.iter().copied().for_each(kill_group);
            running.files.iter().for_each(|path| _ = std::fs::remove_file(path));
            std::process::exit(INTERRUPTED);
        });
    });
    lock()
}

/// Starts a child in a process group of its own. Ctrl-C does not reach that group, so a handler kills it.
fn spawn(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut running = running();
    command.spawn().inspect(|child| running.groups.push(child.id()))
}

fn wait(child: &mut Child, outputs: [&File; 2], timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    let is_small = |file: &&File| file.metadata().is_ok_and(|metadata| metadata.len() <= FILE_BYTES);
    while start.elapsed() < timeout && outputs.iter().all(is_small) {
        if let Some(status) = child.wait_timeout(POLL_INTERVAL)? {
            return Ok(Some(status));
        }
    }
    kill_group(child.id());
    child.kill()?;
    child.wait().map(|_| None)
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};

    let _ = Pid::from_raw(leader.cast_signed()).map(|group| kill_process_group(group, Signal::KILL));
}

#[cfg(not(unix))]
fn kill_group(_: u32) {}

fn read_back(mut file: File, most: u64) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
    file.rewind()?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
