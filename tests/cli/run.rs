//! Running the binary.

use std::io::{Seek, Write};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fixtures");
pub const SAMPLE: &str = include_str!("fixtures/sample.ll");

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// The command, in the folder of fixtures. It finds no llc, so that no result depends on what is installed.
/// `BITDAG` names a quicker build, for large inputs.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("BITDAG").unwrap_or(env!("CARGO_BIN_EXE_bitdag").into()));
    command.env("PATH", "").env("TOOLS", std::env::var_os("PATH").unwrap_or_default());
    command.args(args).current_dir(FIXTURES).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

pub fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code().unwrap(), out, err }
}

pub fn bitdag(args: &[&str]) -> Run {
    run(&mut command(args))
}

pub fn piped(input: impl AsRef<[u8]>, args: &[&str]) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    run(command(args).stdin(file))
}

/// A temporary folder with these files.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// A program for the command to run, which itself finds the usual tools.
#[cfg(unix)]
pub fn add_script(folder: &TempDir, name: &str, script: &str) {
    use std::os::unix::fs::PermissionsExt;

    let path = folder.path().join(name);
    std::fs::write(&path, format!("#!/bin/sh\nPATH=$TOOLS\n{script}\n")).unwrap();
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

pub fn within(folder: &TempDir, args: &[&str]) -> Run {
    run(command(args).current_dir(folder))
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "no `{text}` in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no `{text}` in:\n{}", self.err);
        self
    }

    /// It ends with status 2 and this message, and prints nothing.
    #[track_caller]
    pub fn refuses(self, text: &str) {
        assert_eq!(self.exits(2).complains(text).out, "");
    }
}
