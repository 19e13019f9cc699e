//! `bitdag crosscheck`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::batch::Paths;
use super::input;
use super::llc::Llc;
use super::output::Output;
use super::status::{Outcome, Status};
use super::target::TargetFlags;
use crate::dag::Origin;
use crate::lowering::SretPolicy;
use crate::report::Report;
use crate::report::crosscheck::Crosscheck;
use crate::{Options, Result};

const POLICIES: [SretPolicy; 3] = [SretPolicy::Opaque, SretPolicy::TargetHook, SretPolicy::LiveOut];

const EXAMPLES: &str = "\
Examples:
  bitdag crosscheck tests/ --llc llc-22 --sret opaque
  bitdag crosscheck test.ll --llc build/bin/llc -mcpu=gfx900 --sret target-hook

Exit status: 1 if llc and the model differ.";

/// Run your own llc, and list where it and the model differ
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// The llc to run [default: llc from the PATH, or else the newest llc-N there]
    #[arg(long, value_name = "PATH")]
    llc: Option<PathBuf>,
    /// How long llc may take on one file
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Which accesses to hold against llc's
    #[arg(long, value_delimiter = ',', default_value = "return,ir", value_parser = origin())]
    origin: Vec<Origin>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    target: TargetFlags,
}

fn origin() -> impl TypedValueParser<Value = Origin> {
    PossibleValuesParser::new(["return", "ir", "frame"]).try_map(|name| serde_json::from_value(name.into()))
}

/// What llc and the model say about one file.
struct Answers {
    real: Report,
    model: Report,
    /// For each of [`POLICIES`], whether the two would agree under it.
    would_agree: [bool; 3],
}

pub fn run(args: &Args) -> Outcome {
    let llc = Llc::find(args.llc.as_deref(), Duration::from_secs(args.timeout.into()))?;
    let options = args.target.options();
    let (files, status) = args.paths.map_paths(|path| answers(path, &llc, &options, &args.origin));
    if files.is_empty() {
        return Ok(status);
    }
    let mut check = Crosscheck { llc: llc.to_string(), ..Crosscheck::default() };
    files.iter().for_each(|file| check.add(&file.model, &file.real, &args.origin));
    let agrees = check.functions.is_empty();
    let matching =
        (0..POLICIES.len()).find(|&policy| !agrees && files.iter().all(|file| file.would_agree[policy]));
    check.matching_sret = matching.map(|policy| POLICIES[policy].to_string());
    args.output.print(&check)?;
    Ok(status.max(Status::check(agrees)))
}

fn answers(path: &Path, llc: &Llc, options: &Options, origins: &[Origin]) -> Result<Answers> {
    input::with_text(path, |text| {
        let model = crate::fold(text, options)?.in_file(&input::name(path));
        let real = llc.select(path, text, options)?;
        let would_agree = POLICIES.map(|sret| {
            crate::fold(text, &Options { sret, ..options.clone() }).is_ok_and(|other| {
                let mut check = Crosscheck::default();
                check.add(&other, &real, origins);
                check.functions.is_empty()
            })
        });
        Ok(Answers { real, model, would_agree })
    })
}
