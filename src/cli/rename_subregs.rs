//! `bitdag rename-subregs`.

use std::path::PathBuf;

use super::input;
use super::output::Output;
use super::status::{self, Outcome};
use crate::neighbours::rename_subregs::{self, Llvm};

const EXAMPLES: &str = "\
Examples:
  bitdag rename-subregs test.mir
  bitdag rename-subregs test.mir --llvm pre-fix --format json";

/// Split the virtual registers of AMDGPU MIR whose lanes hold unrelated values, as LLVM does
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// MIR without PHIs, or - for standard input
    file: PathBuf,
    /// Whose behaviour to model: pre-fix, 19 or 22
    #[arg(long, value_name = "VERSION", default_value_t)]
    llvm: Llvm,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args) -> Outcome {
    let renamed = input::with_text(&args.file, |mir| rename_subregs::rename(mir, args.llvm))?;
    args.output.print(&renamed)?;
    for function in &renamed.functions {
        function.notes.iter().for_each(|note| status::warn(format_args!("{}: {note}", function.name)));
    }
    Ok(status::faults(&renamed.faults))
}
