//! `bitdag fold`.

use super::batch::Paths;
use super::output::Output;
use super::status::Outcome;
use super::target::TargetFlags;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  bitdag fold test.ll -mcpu=gfx900
  bitdag fold tests/ --sret opaque --format json > before.json
  llc -stop-before=amdgpu-isel test.ll -o - | bitdag fold -";

/// List each private access and the immediate that it gets
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(args: &Args) -> Outcome {
    let options = args.target.options();
    let (reports, status) = args.paths.map(|file, text| Ok(crate::fold(text, &options)?.in_file(file)));
    if reports.is_empty() {
        return Ok(status);
    }
    args.output.print(&Report::from_iter(reports))?;
    Ok(status)
}
