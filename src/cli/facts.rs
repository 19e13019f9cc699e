//! `bitdag facts`.

use std::path::PathBuf;

use super::input;
use super::output::Output;
use super::status::{Outcome, Status};
use super::target::TargetFlags;
use crate::checks::facts;

const EXAMPLES: &str = "\
Examples:
  bitdag facts bug.dag --precision best
  llc -debug-only=isel test.ll 2>&1 | bitdag facts -
  bitdag dump test.ll --format json | bitdag facts -";

/// These are accepted, and bear on no node of a dump.
const UNUSED: [&str; 7] = ["assume", "space", "mtriple", "opt_level", "sret", "sret_fact", "no_sign_check"];

/// Print the known bits and the sign bits of each integer node of a DAG dump
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hide_unused)]
pub struct Args {
    /// A dump by LLVM or by bitdag, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(args: &Args) -> Outcome {
    let options = args.target.options();
    args.output.print(&input::with_text(&args.file, |text| facts::analyse(text, &options))?)?;
    Ok(Status::Done)
}

fn hide_unused(flag: clap::Arg) -> clap::Arg {
    let is_unused = UNUSED.contains(&flag.get_id().as_str());
    flag.hide(is_unused)
}
