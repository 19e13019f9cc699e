//! `bitdag explain`.

use super::batch::Paths;
use super::output::Output;
use super::reading::ReadingFlags;
use super::status::Outcome;
use super::target::TargetFlags;
use crate::report::Explanation;

const EXAMPLES: &str = "\
Examples:
  bitdag explain test.ll --function f --sret opaque
  bitdag explain kernel.bc --passes --function ns::trace
  bitdag explain test.ll -mcpu=gfx1100 -O0 --format json";

/// Say why each access folds its offset or does not, and what would make it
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
    let (options, function) = (args.reading.options(&args.target)?, args.function.as_deref());
    let (parts, status) = args
        .paths
        .map(&args.reading, |file, text| Ok(crate::explain(text, &options, function)?.in_file(file)));
    if !parts.is_empty() {
        args.output.print(&Explanation::from_iter(parts))?;
    }
    Ok(status)
}
