//! `bitdag facts`.

use std::path::PathBuf;

use super::input;
use super::output::{self, Output};
use super::status::{self, Outcome, Status};
use super::target::AnalysisFlags;
use crate::Options;
use crate::commands::facts;

const EXAMPLES: &str = "\
Examples:
  bitdag facts bug.dag --precision best
  bitdag facts isel.log --function f --stage optimized-legalized --annotate
  llc -mtriple=aarch64 test.ll 2>&1 | bitdag facts - -mtriple=aarch64
  bitdag dump test.ll --format json | bitdag facts -";

/// Print the known bits and the sign bits of each integer node of a DAG dump
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A log, an error message or a dump by LLVM, a dump by bitdag, or - for standard input
    file: PathBuf,
    /// Only the graphs of this function, by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Only the graphs of this stage of a log, such as initial or optimized-legalized
    #[arg(long)]
    stage: Option<String>,
    /// Print each graph under its heading, with the facts beside its nodes
    #[arg(long, conflicts_with = "format")]
    annotate: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    target: AnalysisFlags,
}

pub fn run(args: &Args) -> Outcome {
    let options = args.target.on_top_of(Options::default());
    let (function, stage) = (args.function.as_deref(), args.stage.as_deref());
    let facts = input::with_text(&args.file, |text| facts::find(text, &options, function, stage))?;
    facts.notes.iter().for_each(status::warn);
    if args.annotate {
        output::print_text(&facts.annotated())?
    } else {
        args.output.print(&facts)?
    }
    Ok(Status::Done)
}
