//! `bitdag dxil-types`.

use std::path::PathBuf;

use super::input;
use super::output::Output;
use super::status::{self, Outcome};
use crate::neighbours::dxil_types::{self, Options};

/// The typed pointer that DXIL gives each ptr, and the records of constant GEPs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bitdag dxil-types shader.ll --before 154446")]
pub struct Args {
    /// LLVM IR with opaque pointers, or - for standard input
    file: PathBuf,
    /// Behave as LLVM did before this pull request; may be repeated
    #[arg(long, value_name = "PR", value_enum)]
    before: Vec<Fix>,
    /// Let the constant GEPs that folding replaced still vote
    #[arg(long)]
    keep_dead_constants: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Fix {
    /// A GEP takes the type of any alloca, not only that of an array
    #[value(name = "145758")]
    RetypeOnlyArrays,
    /// Constant GEPs get no type, and one record code is unreadable
    #[value(name = "154446")]
    TypeConstantGeps,
}

pub fn run(args: &Args) -> Outcome {
    let options = Options {
        retype_any_alloca: args.before.contains(&Fix::RetypeOnlyArrays),
        skip_constant_geps: args.before.contains(&Fix::TypeConstantGeps),
        keep_dead_constants: args.keep_dead_constants,
    };
    let report = input::with_text(&args.file, |ir| dxil_types::analyze(ir, options))?;
    args.output.print(&report)?;
    Ok(status::faults(&report.faults))
}
