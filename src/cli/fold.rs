//! `bitdag fold`.

use super::batch::Paths;
use super::output::Output;
use super::reading::ReadingFlags;
use super::status::Outcome;
use super::target::TargetFlags;
use crate::commands::fold::fold_function;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  bitdag fold test.ll -mcpu=gfx900
  bitdag fold kernel.bc --function ns::trace --space local
  bitdag fold tests/ --format json > before.json";

/// List each access and the immediate that it gets
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Only this function, by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(args: &Args) -> Outcome {
    let options = args.reading.options(&args.target)?;
    let (reports, status) = args.paths.map(&args.reading, |file, text| {
        let options = args.reading.settle_one(text, &options)?;
        Ok(fold_function(text, &options, args.function.as_deref())?.in_file(file))
    });
    if !reports.is_empty() {
        args.output.print(&Report::from_iter(reports))?;
    }
    Ok(status)
}
