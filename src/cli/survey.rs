//! `bitdag survey`.

use super::batch::Paths;
use super::output::Output;
use super::reading::ReadingFlags;
use super::status::Outcome;
use super::target::{TargetFlags, every_space_is_default};
use crate::report::Survey;

const EXAMPLES: &str = "\
Examples:
  bitdag survey kernels/ --passes
  bitdag survey kernels/ --passes --with nuw     what is left once nuw has landed
  bitdag survey test.ll -mcpu=gfx942 --space local --format json";

/// Rank the experiments by the folds that they gain, and sort the other misses by cause
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = every_space_is_default)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(args: &Args) -> Outcome {
    let options = args.reading.options(&args.target)?;
    let (parts, status) =
        args.paths.map(&args.reading, |file, text| Ok(crate::survey(text, &options)?.in_file(file)));
    if !parts.is_empty() {
        args.output.print(&Survey::from_iter(parts))?;
    }
    Ok(status)
}
