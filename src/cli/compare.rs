//! `bitdag compare`.

use super::batch::Paths;
use super::output;
use super::page::{self, Format};
use super::reading::ReadingFlags;
use super::status::{Outcome, Status};
use super::target::{TargetFlags, side_flags};
use crate::api::{Request, views};
use crate::report::{Comparison, Detail};

const EXAMPLES: &str = "\
Examples:
  bitdag compare corpus
  bitdag compare llvm/test/CodeGen/AMDGPU --run-lines --changed
  bitdag compare test.ll -O0 --after '--sret target-hook' --verbose
  bitdag compare test.ll --before '--precision llvm' --after '--precision best'
  bitdag compare corpus --format html > folds.html

Exit status: 1 if a fold is lost.";

/// Count the folds gained and lost between two settings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Target flags for the first setting, on top of the common ones
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, default_value = "--sret opaque")]
    before: String,
    /// Target flags for the second setting, on top of the common ones
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    after: Option<String>,
    #[command(flatten)]
    table: TableFlags,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    target: TargetFlags,
}

/// How much the text of a comparison shows.
#[derive(clap::Args)]
pub struct TableFlags {
    /// List each access that changed, with its line
    #[arg(short, long)]
    verbose: bool,
    /// Leave functions with no change out of the table
    #[arg(long)]
    changed: bool,
}

impl TableFlags {
    pub fn detail(&self) -> Detail {
        Detail { accesses: self.verbose, unchanged: !self.changed }
    }
}

pub fn run(args: &Args) -> Outcome {
    let common = args.reading.options(&args.target)?;
    let side =
        |flag, value| side_flags(flag, value).map(|flags: TargetFlags| flags.on_top_of(common.clone()));
    let before = side("--before", &args.before)?;
    let after = side("--after", args.after.as_deref().unwrap_or_default())?;

    if args.format == Format::Html {
        let settings = [&before, &after];
        let request = Request { detail: args.table.detail(), ..Request::new(&settings) };
        let files = args.paths.map(&args.reading, |file, text| views(file, text, request));
        return page::of_files(files, request, |page| page.totals.lost == 0);
    }

    let (parts, status) =
        args.paths.map(&args.reading, |file, text| Ok(crate::compare(text, &before, &after)?.in_file(file)));
    if parts.is_empty() {
        return Ok(status);
    }
    let comparison = Comparison::from_iter(parts);
    let mut detail = args.table.detail();
    // Between two precisions or sets of experiments, the point is which folds LLVM misses.
    detail.accesses |= before.experiments() != after.experiments();
    if args.format == Format::Json {
        output::print_json(&comparison)?;
    } else {
        output::print_text(&comparison.text(detail))?;
    }
    Ok(status.max(Status::check(comparison.totals.lost == 0)))
}
