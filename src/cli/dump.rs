//! `bitdag dump`.

use std::path::PathBuf;

use super::reading::ReadingFlags;
use super::status::{Outcome, Status};
use super::target::TargetFlags;
use super::{input, output, page};
use crate::codegen::select::Reason;
use crate::report::Detail;
use crate::viewer::page::{Page, Shown, View};
use crate::viewer::{Request, views};
use crate::{Error, Result, Stage};

const EXAMPLES: &str = "\
Examples:
  bitdag dump test.ll --function f --stage built
  bitdag dump test.ll --function f --format dot | dot -Tpdf > f.pdf
  bitdag dump test.ll --format html > test.html";

/// Print the SelectionDAG, with known bits on every node
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// LLVM IR or bitcode, or - for standard input
    file: PathBuf,
    /// Only this function, by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The access that --format svg draws, counted from 0 [default: the first missed fold]
    #[arg(long, value_name = "INDEX")]
    access: Option<usize>,
    /// The point in the pipeline to show
    #[arg(long, value_enum, default_value = "selected")]
    stage: StageName,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StageName {
    /// Straight from the IR
    Built,
    /// Combined and legalised
    Legal,
    /// With each access's addressing chosen
    Selected,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// Every graph, for Graphviz
    Dot,
    /// The address graph of one access
    Svg,
    /// One offline page, with the address graph of every access
    Html,
}

pub fn run(args: &Args) -> Outcome {
    let stage = match args.stage {
        StageName::Built => Stage::Built,
        StageName::Legal => Stage::Legal,
        StageName::Selected => Stage::Selected,
    };
    if matches!(args.format, Format::Svg | Format::Html) && stage != Stage::Selected {
        return Err(Error::new(
            "svg and html draw selected accesses; use --format dot for an earlier --stage",
        ));
    }
    if args.access.is_some() && args.format != Format::Svg {
        return Err(Error::new("--access needs --format svg"));
    }
    let (options, function) = (args.reading.options(&args.target)?, args.function.as_deref());
    let (file, settle) = (input::name(&args.file), |text: &str| args.reading.settle_one(text, &options));
    let dump = || args.reading.with_ir(&args.file, |text| crate::dump(text, &settle(text)?, stage, function));
    let page = || {
        let views = args.reading.with_ir(&args.file, |text| {
            views(&file, text, Request { function, ..Request::new(&[&settle(text)?]) })
        });
        views.map(|views| Page::new(&[&options], Detail::default(), views))
    };
    match args.format {
        Format::Text => output::print_text(&dump()?)?,
        Format::Json => output::print_json(&dump()?)?,
        Format::Dot => output::print_text(&dump()?.dot())?,
        Format::Svg => {
            let svg = svg(&page()?.functions, args.access).map_err(|error| error.in_file(&file))?;
            output::print_text(&svg)?;
        }
        Format::Html => page::print(page()?)?,
    }
    Ok(Status::Done)
}

/// Draws the chosen access, or else the first missed fold, the first fold or the first access.
fn svg(functions: &[View], chosen: Option<usize>) -> Result<String> {
    let accesses: Vec<_> = functions.iter().flat_map(View::accesses).collect();
    let rank = |Shown { access, .. }: &&&Shown| {
        (access.reason != Some(Reason::BaseMayBeNegative), !access.is_folded())
    };
    let shown = match chosen {
        Some(index) => accesses.get(index),
        None => accesses.iter().min_by_key(rank),
    };
    shown.map(|shown| shown.svg()).ok_or_else(|| match accesses.len() {
        0 => Error::new("there is no access to draw"),
        all => Error::new(format!("--access must be from 0 to {}", all - 1)),
    })
}
