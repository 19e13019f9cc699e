//! How a command ends: exit codes, and messages on standard error.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anstyle::{AnsiColor, Style};

use crate::Fault;
use crate::report::Conclusion;
use crate::report::text::Plain;

/// How a command that ran to its end came out. The worst of several is their `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    NotChecked,
    CheckFailed,
    /// Some input was refused, and has been reported already.
    BadInput,
}

impl Status {
    /// The status of a check that either passes or fails, with nothing left unchecked.
    pub fn check(passed: bool) -> Self {
        if passed { Self::Done } else { Self::CheckFailed }
    }

    fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::CheckFailed => 1,
            Self::BadInput => 2,
            Self::NotChecked => 3,
        }
    }
}

impl From<Conclusion> for Status {
    fn from(conclusion: Conclusion) -> Self {
        match conclusion {
            Conclusion::Holds => Self::Done,
            Conclusion::NotChecked => Self::NotChecked,
            Conclusion::Fault => Self::CheckFailed,
        }
    }
}

/// What a command returns. An `Err` is printed, and counts as [`Status::BadInput`].
pub type Outcome = crate::Result<Status>;

/// The warnings and errors that are printed once each, after the result, where they do not scroll away.
fn deferred() -> MutexGuard<'static, BTreeMap<String, Status>> {
    static DEFERRED: Mutex<BTreeMap<String, Status>> = Mutex::new(BTreeMap::new());
    DEFERRED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The errors that have been reported.
fn errors() -> MutexGuard<'static, Vec<String>> {
    static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    ERRORS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The errors so far, and then the deferred messages, each with its label.
pub fn diagnostics() -> Vec<String> {
    let mut all: Vec<_> = errors().iter().map(|message| format!("error: {message}")).collect();
    for (message, &status) in deferred().iter() {
        let label = if status == Status::BadInput { "error" } else { "warning" };
        all.push(format!("{label}: {}", printable(message)));
    }
    all
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    let mut worst = outcome.unwrap_or_else(error);
    for (message, &status) in deferred().iter() {
        match status {
            Status::BadInput => worst = error(message),
            _ => say(AnsiColor::Yellow.on_default().bold(), "warning", message),
        }
    }
    ExitCode::from(worst.code())
}

/// Reports, at the end, something that went wrong in the middle of a result.
pub fn error_at_exit(message: &str) {
    deferred().insert(message.to_owned(), Status::BadInput);
}

/// Warns at the end, once however often it is called.
pub fn warn(message: impl Display) {
    deferred().insert(message.to_string(), Status::Done);
}

/// The warnings qualify a result, so they are dropped if nobody reads any of it.
pub fn forget_warnings() {
    deferred().retain(|_, status| *status != Status::Done);
}

/// Reports bad input.
pub fn error(message: impl Display) -> Status {
    errors().push(printable(&message));
    say(AnsiColor::Red.on_default().bold(), "error", message);
    Status::BadInput
}

/// Reports modelled faults, one a line. Any fault fails the check.
pub fn faults(faults: &[Fault]) -> Status {
    for fault in faults {
        let _ = writeln!(anstream::stderr(), "{}", printable(fault));
    }
    Status::check(faults.is_empty())
}

fn say(style: Style, label: &str, message: impl Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(message));
}

/// A message may quote its input, whose control characters must not reach the terminal.
fn printable(message: impl Display) -> String {
    let lines: Vec<_> = message.to_string().split('\n').map(|line| Plain(line).to_string()).collect();
    lines.join("\n")
}
