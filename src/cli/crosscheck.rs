//! `bitdag crosscheck`.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::batch::Paths;
use super::input;
use super::llc::{Llc, report_failed_run_line};
use super::output::Output;
use super::reading::ReadingFlags;
use super::status::Outcome;
use super::target::TargetFlags;
use crate::dag::Origin;
use crate::driver::{each_function, runs};
use crate::lowering::SretPolicy;
use crate::report::crosscheck::Crosscheck;
use crate::report::{Function, Report, Settings, Skipped, separate};
use crate::syntax::ir;
use crate::{Options, Result};

const POLICIES: [SretPolicy; 3] = [SretPolicy::Opaque, SretPolicy::TargetHook, SretPolicy::LiveOut];

const EXAMPLES: &str = "\
Examples:
  bitdag crosscheck tests/
  bitdag crosscheck test.ll --llc build/bin/llc -mcpu=gfx900

Exit status: 1 if llc and the model differ, 3 if something was skipped or nothing was compared.";

/// Run your own llc, and list where it and the model differ
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Which accesses to hold against llc's
    #[arg(long, value_delimiter = ',', default_value = "return,ir,frame", value_parser = origin())]
    origin: Vec<Origin>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    target: TargetFlags,
}

fn origin() -> impl TypedValueParser<Value = Origin> {
    PossibleValuesParser::new(["return", "ir", "frame"]).try_map(|name| serde_json::from_value(name.into()))
}

/// What llc and the model say about one file under one `RUN` line.
struct Answers {
    real: Report,
    /// For each function, the model's answer under the user's options, and then under each of [`POLICIES`].
    model: Vec<Vec<Function>>,
}

pub fn run(args: &Args) -> Outcome {
    let (llc, options) = (args.reading.llvm.llc()?, args.reading.options(&args.target)?);
    let (files, status) = args.paths.map_paths(|path| {
        args.reading
            .with_ir(path, |text| answers(path, text, &llc, &args.reading.settle_one(text, &options)?))
    });
    if files.is_empty() {
        return Ok(status);
    }
    let (runs, skipped): (Vec<_>, Vec<_>) = files.into_iter().unzip();
    let check = |variant: usize| {
        let mut check = Crosscheck::default();
        for Answers { real, model } in runs.iter().flatten() {
            check.add(model.iter().map(|variants| &variants[variant]), real, &args.origin);
        }
        check
    };
    let functions = runs.iter().flatten().flat_map(|answers| &answers.model);
    let settings = Some(Settings::of(&options, functions.map(|variants| &variants[0].setting)));
    let mut result = Crosscheck { settings, llc: llc.to_string(), skipped: skipped.concat(), ..check(0) };
    let agrees = result.functions.is_empty();
    let matching =
        POLICIES.iter().zip(1..).find(|&(_, variant)| !agrees && check(variant).functions.is_empty());
    result.matching_sret = matching.map(|(policy, _)| policy.to_string());
    args.output.print(&result)?;
    Ok(status.max(result.conclusion().into()))
}

fn answers(path: &Path, text: &str, llc: &Llc, options: &Options) -> Result<(Vec<Answers>, Vec<Skipped>)> {
    let file = input::name(path);
    let (mut functions, mut skipped) = separate(each_function(text, &[options], None, |units| {
        let unit = &units[0];
        let others = POLICIES.map(|sret| Options { sret, ..unit.options.clone() });
        let variants = [unit.options].into_iter().chain(&others).map(|options| unit.accesses(options));
        let in_file = |function| Function { file: file.clone(), ..function };
        variants.map(|answer| Ok(answer?.map(in_file))).collect()
    })?);
    let mut answers = Vec::new();
    for run in runs(text, &[options])?.into_iter().flatten() {
        let line = run.setting.run;
        let model: Vec<Vec<Function>> =
            functions.extract_if(.., |it: &mut Vec<Function>| it[0].setting.run == line).collect();
        if model.is_empty() && line.is_some() {
            continue;
        }
        let arguments = run.llc_arguments(&run.options[0], ir::triple_of(text));
        match llc.select(path, text, arguments, &run.options[0]) {
            Ok(real) => answers.push(Answers { real, model }),
            Err(cause) if line.is_some() => {
                report_failed_run_line();
                skipped.push(Skipped::run_line(line, cause.message()));
            }
            Err(cause) => return Err(cause),
        }
    }
    skipped.iter_mut().for_each(|skipped| file.clone_into(&mut skipped.file));
    Ok((answers, skipped))
}
