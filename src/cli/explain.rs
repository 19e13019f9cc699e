//! `bitdag explain`.

use super::batch::Paths;
use super::input;
use super::logs::Content;
use super::output::{self, Format, Output};
use super::reading::ReadingFlags;
use super::status::{self, Outcome};
use super::target::TargetFlags;
use crate::commands::measure::measure;
use crate::report::Explanation;
use crate::{Error, Options, Result};

const EXAMPLES: &str = "\
Examples:
  bitdag explain test.ll --function f
  bitdag explain kernel.bc --function ns::trace
  bitdag explain kernel.ll --measure
  bitdag explain test.ll -mcpu=gfx1100 -O0 --format json
  bitdag explain isel.log -mcpu=gfx900";

/// Say what each address costs, why its offset folds or does not, and what would help
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Only this function, by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Try each edit in the IR, and show what llc makes of it
    #[arg(long)]
    measure: bool,
    /// Also explain the accesses that cost nothing
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(args: &Args) -> Outcome {
    let (options, function) = (args.reading.options(&args.target)?, args.function.as_deref());
    let llc = args.measure.then(|| args.reading.llvm.llc()).transpose()?;
    let (parts, status) = args.paths.map_contents(&args.reading, |file, content| {
        let explanation = match content {
            Content::Ir(text) => {
                let options = args.reading.settle_one(text, &options)?;
                let mut explanation = crate::explain(text, &options, function)?;
                if let Some(llc) = &llc {
                    measure(text, &options, &mut explanation.functions, &|text, flags| {
                        llc.assembly(text, flags)
                    })?;
                }
                explanation
            }
            Content::Log(_) if args.measure => {
                return Err(Error::new("--measure is for IR, and this is a log"));
            }
            Content::Log(log) => explain_log(log, &options, function)?,
        };
        Ok(explanation.in_file(file))
    });
    if parts.is_empty() {
        return Ok(status);
    }
    let explanation = Explanation::from_iter(parts);
    if args.all && args.output.format == Format::Text {
        output::print_text(&explanation.in_full())?;
    } else {
        args.output.print(&explanation)?;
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
