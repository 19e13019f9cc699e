//! `bitdag regprops`.

use std::path::PathBuf;

use super::input;
use super::output::Output;
use super::status::{self, Outcome};
use crate::neighbours::regprops::{self, Members};

const EXAMPLES: &str = "\
Examples:
  bitdag regprops classes.json
  bitdag regprops classes.json --members lowering,instr-info --format json";

/// How each value type is legalised, given a target's register classes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The register classes as JSON, or - for standard input
    file: PathBuf,
    /// The subtarget's members in declaration order, from: frame, lowering, instr-info, register-info
    #[arg(long, value_name = "A,B,C")]
    members: Option<Members>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args) -> Outcome {
    let table = input::with_text(&args.file, |json| regprops::analyze(json, args.members.as_ref()))?;
    args.output.print(&table)?;
    Ok(status::faults(&table.faults))
}
