//! `bitdag fold`.

use super::batch::Paths;
use super::output::Output;
use super::reading::ReadingFlags;
use super::status::Outcome;
use super::target::TargetFlags;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  bitdag fold test.ll -mcpu=gfx900
  bitdag fold tests/ --sret opaque --format json > before.json
  bitdag fold test.ll --run-lines --passes";

/// List each access and the immediate that it gets
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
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
    let (reports, status) =
        args.paths.map(&args.reading, |file, text| Ok(crate::fold(text, &options)?.in_file(file)));
    if reports.is_empty() {
        return Ok(status);
    }
    args.output.print(&Report::from_iter(reports))?;
    Ok(status)
}
