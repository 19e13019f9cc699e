//! `bitdag verify`.

use super::batch::Paths;
use super::logs::Content;
use super::output::Output;
use super::reading::ReadingFlags;
use super::status::Outcome;
use super::target::TargetFlags;
use crate::Sampling;
use crate::report::Verification;

const EXAMPLES: &str = "\
Examples:
  bitdag verify tests/ --precision best
  bitdag verify test.ll --function f --runs 100000 --seed 7
  bitdag verify test.ll -mcpu=fiji --no-sign-check
  llc -debug-only=isel,dagcombine test.ll 2>&1 | bitdag verify -

Exit status: 1 if a run refutes a claim, 3 if something was not checked.";

/// Run each function on sampled inputs, and check every fact and fold, or each stage of a log
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Only this function, by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    sampling: SamplingFlags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(clap::Args)]
pub struct SamplingFlags {
    /// The runs of each function
    #[arg(long, value_name = "COUNT", default_value_t = Sampling::default().runs, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The same seed gives the same runs
    #[arg(long, value_name = "NUMBER", default_value_t = Sampling::default().seed)]
    seed: u64,
}

impl SamplingFlags {
    pub fn sampling(&self) -> Sampling {
        Sampling { runs: self.runs, seed: self.seed }
    }
}

pub fn run(args: &Args) -> Outcome {
    let (options, sampling) = (args.reading.options(&args.target)?, args.sampling.sampling());
    let function = args.function.as_deref();
    let (parts, status) = args.paths.map_contents(&args.reading, |file, content| match content {
        Content::Ir(text) => {
            let options = args.reading.settle_one(text, &options)?;
            Ok(crate::verify(text, &options, sampling, function)?.in_file(file))
        }
        Content::Log(log) => {
            let logs = Some(crate::check_log(log, &options, sampling, None, function)?.in_file(file));
            Ok(Verification { seed: sampling.seed, logs, ..Verification::default() })
        }
    });
    if parts.is_empty() {
        return Ok(status);
    }
    let verification = Verification::from_iter(parts);
    args.output.print(&verification)?;
    Ok(status.max(verification.conclusion().into()))
}
