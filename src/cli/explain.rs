//! `bitdag explain`.

use super::batch::Paths;
use super::input;
use super::logs::Content;
use super::output::Output;
use super::reading::ReadingFlags;
use super::status::{self, Outcome};
use super::target::TargetFlags;
use crate::report::Explanation;
use crate::{Options, Result};

const EXAMPLES: &str = "\
Examples:
  bitdag explain test.ll --function f
  bitdag explain kernel.bc --function ns::trace
  bitdag explain test.ll -mcpu=gfx1100 -O0 --format json
  bitdag explain isel.log -mcpu=gfx900";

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
    let (parts, status) = args.paths.map_contents(&args.reading, |file, content| {
        let explanation = match content {
            Content::Ir(text) => crate::explain(text, &args.reading.settle_one(text, &options)?, function)?,
            Content::Log(log) => explain_log(log, &options, function)?,
        };
        Ok(explanation.in_file(file))
    });
    if !parts.is_empty() {
        args.output.print(&Explanation::from_iter(parts))?;
    }
    Ok(status)
}

fn explain_log(log: impl std::io::Read, options: &Options, function: Option<&str>) -> Result<Explanation> {
    let no_bitcode = |_: &[u8]| Ok(String::new());
    input::with_text_of(log, 0, no_bitcode, |text| {
        let cpu = options.cpu;
        if cpu.is_default() {
            status::warn(format_args!("a log does not name its CPU, so {cpu} is assumed; give -mcpu"));
        }
        crate::explain_log(text, options, function)
    })
}
