//! Running another program: with no shell, for a limited time, and leaving no child behind.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use crate::support::limits::FILE_BYTES;
use crate::{Error, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// How much of its standard error a message quotes.
const QUOTED_LINES: usize = 5;
const QUOTED_LINE_BYTES: usize = 400;
const READ_ERROR_BYTES: u64 = 1 << 20;
/// That of a shell for a command that Ctrl-C ends.
const INTERRUPTED: i32 = 130;

/// What the program prints, or else an error that quotes its own.
pub fn output(program: &Path, arguments: &[String], input: &[u8], timeout: Duration) -> Result<String> {
    let (status, printed, complaint) = run(program, arguments, input, timeout)?;
    let what = match status {
        _ if printed.len() as u64 > FILE_BYTES => {
            format!("printed more than the limit of {} MiB", FILE_BYTES >> 20)
        }
        Some(status) if status.success() => return Ok(printed),
        Some(status) if status.code().is_some() => format!("failed ({status})"),
        Some(status) => format!("crashed ({status})"),
        None => format!("timed out after {} s and was stopped; see --timeout", timeout.as_secs()),
    };
    // Warnings may come first, and a crash ends in a stack dump.
    let lines = complaint.lines().take_while(|line| !line.starts_with("PLEASE submit"));
    let first_error = lines.clone().position(|line| line.contains("error:") || line.contains("ERROR:"));
    let earlier = if complaint.contains("cannot be verified") { 0 } else { first_error.unwrap_or(0) };
    let quoted = lines.skip(earlier).take(QUOTED_LINES);
    let quoted: String =
        quoted.flat_map(|line| ["\n  ", &line[..line.floor_char_boundary(QUOTED_LINE_BYTES)]]).collect();
    Err(Error::new(format!("{} {what}{quoted}", program.display())))
}

/// What a solver prints until it ends or is stopped, or else its complaint. Its exit status tells nothing,
/// as it fails when it is asked for the values of a model that does not exist.
pub fn reply(program: &Path, arguments: &[String], timeout: Duration) -> Result<String> {
    let (status, printed, complaint) = run(program, arguments, &[], timeout)?;
    // A signal ends one that runs out of memory.
    let has_ended = status.is_some_and(|status| status.code().is_some());
    Ok(if printed.is_empty() && has_ended { complaint } else { printed })
}

/// The exit status, or none if it had to be stopped, then its standard output and error.
type Ending = (Option<ExitStatus>, String, String);

fn run(program: &Path, arguments: &[String], input: &[u8], timeout: Duration) -> Result<Ending> {
    run_command(Command::new(program).args(arguments), input, timeout)
        .map_err(|cause| Error::new(format!("cannot run {}: {cause}", program.display())))
}

fn run_command(command: &mut Command, input: &[u8], timeout: Duration) -> io::Result<Ending> {
    // A pipe would stay open for as long as any child of a wrapper script lived.
    let (mut given, out, err) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    given.write_all(input)?;
    given.rewind()?;
    let mut child = spawn(command.stdin(given).stdout(out.try_clone()?).stderr(err.try_clone()?))?;
    let status = wait(&mut child, [&out, &err], timeout);
    running().retain(|&id| id != child.id());
    Ok((status?, read_back(out, FILE_BYTES + 1)?, read_back(err, READ_ERROR_BYTES)?))
}

fn running() -> MutexGuard<'static, Vec<u32>> {
    static IDS: Mutex<Vec<u32>> = Mutex::new(Vec::new());
    IDS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The child leads a process group of its own. Ctrl-C does not reach that, and so is passed on.
fn spawn(command: &mut Command) -> io::Result<Child> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let _ = ctrlc::set_handler(|| {
            let ids = running();
            ids.iter().copied().for_each(kill_group);
            std::process::exit(INTERRUPTED);
        });
    });
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut ids = running();
    command.spawn().inspect(|child| ids.push(child.id()))
}

fn wait(child: &mut Child, outputs: [&File; 2], timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    let is_small = |file: &&File| file.metadata().is_ok_and(|metadata| metadata.len() <= FILE_BYTES);
    while start.elapsed() < timeout && outputs.iter().all(is_small) {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(POLL_INTERVAL);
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
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
