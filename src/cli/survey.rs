//! `bitdag survey`.

use super::batch::Paths;
use super::output;
use super::page::{self, Format};
use super::reading::ReadingFlags;
use super::status::Outcome;
use super::target::TargetFlags;
use crate::report::Survey;
use crate::viewer::page::Page;
use crate::viewer::survey_views;

const EXAMPLES: &str = "\
Examples:
  bitdag survey kernels/
  bitdag survey kernels/ --with nuw     what is left once nuw has landed
  bitdag survey test.ll -mcpu=gfx942 --space local --format json
  bitdag survey kernels/ --format html > survey.html";

/// Rank the causes of address instructions and missed folds, and the experiments that remove them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(args: &Args) -> Outcome {
    let options = args.reading.options(&args.target)?;
    let (parts, status) = args.paths.map(&args.reading, |file, text| {
        let options = args.reading.settle_one(text, &options)?;
        match args.format {
            Format::Html => survey_views(file, text, &options),
            _ => Ok((crate::survey(text, &options)?.in_file(file), Vec::new())),
        }
    });
    if parts.is_empty() {
        return Ok(status);
    }
    let (parts, examples): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    let survey = Survey::from_iter(parts);
    match args.format {
        Format::Text => output::print_text(&survey)?,
        Format::Json => output::print_json(&survey)?,
        Format::Html => page::print(Page::of_survey(&options, &survey, examples))?,
    }
    Ok(status)
}
