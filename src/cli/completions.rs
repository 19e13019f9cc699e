//! `bitdag completions`.

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use super::status::{Outcome, Status};
use super::{Cli, output};

/// Print a script that completes bitdag's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(bitdag completions bash)")]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(args: &Args) -> Outcome {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "bitdag", &mut script);
    output::print_with(|out| out.write_all(&script))?;
    Ok(Status::Done)
}
