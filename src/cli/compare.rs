//! `bitdag compare`.

use super::batch::Paths;
use super::output;
use super::page::{self, Format};
use super::reading::ReadingFlags;
use super::status::{Outcome, Status};
use super::target::{TargetFlags, side_flags};
use crate::commands::fold::cannot_differ;
use crate::report::{Comparison, Detail};
use crate::viewer::{Request, views};
use crate::{Result, SretPolicy};

const EXAMPLES: &str = "\
Examples:
  bitdag compare corpus
  bitdag compare llvm/test/CodeGen/AMDGPU --changed
  bitdag compare test.ll -O0 --after '--sret target-hook' --verbose
  bitdag compare test.ll --after '--precision best'
  bitdag compare corpus --format html > folds.html

With neither --before nor --after, it holds --sret opaque against --sret live-out.

Exit status: 1 if a fold is lost.";

/// Count the folds gained and lost between two settings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Target flags for the first setting, on top of the common ones
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    before: Option<String>,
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

impl Args {
    fn sides(&self) -> Result<[TargetFlags; 2]> {
        let side = |flag, value: &Option<String>| {
            side_flags(flag, value.as_deref().unwrap_or_default()).map(|own| self.target.followed_by(own))
        };
        let (mut before, mut after) = (side("--before", &self.before)?, side("--after", &self.after)?);
        if self.before.is_none() && self.after.is_none() {
            before.sret = Some(SretPolicy::Opaque);
            after.sret.get_or_insert(SretPolicy::LiveOut);
        }
        Ok([before, after])
    }
}

pub fn run(args: &Args) -> Outcome {
    let [before, after] = args.sides()?.map(|flags| args.reading.options(&flags));
    let (before, after) = (before?, after?);
    let mut detail = args.table.detail();

    if args.format == Format::Html {
        let files = args.paths.map(&args.reading, |file, text| {
            let settled = args.reading.settle(text, [&before, &after])?;
            views(file, text, Request { detail, ..Request::new(&settled.each_ref()) })
        });
        return page::of_files(files, &[&before, &after], detail, |page| {
            Status::check(page.totals.lost == 0)
        });
    }

    let (parts, status) = args.paths.map(&args.reading, |file, text| {
        let [before, after] = args.reading.settle(text, [&before, &after])?;
        if !detail.unchanged && before.passes.is_some() && cannot_differ(text, [&before, &after])? {
            let empty = Comparison::of_settings(text, [&before, &after], Vec::new());
            return Ok(Comparison { cannot_change: vec![file.to_owned()], ..empty });
        }
        Ok(crate::compare(text, &before, &after)?.in_file(file))
    });
    if parts.is_empty() {
        return Ok(status);
    }
    let comparison = Comparison::from_iter(parts);
    // Between two precisions or sets of experiments, the point is which folds LLVM misses.
    detail.accesses |= before.experiments() != after.experiments();
    if args.format == Format::Json {
        output::print_json(&comparison)?;
    } else {
        output::print_text(&comparison.text(detail))?;
    }
    Ok(status.max(Status::check(comparison.totals.lost == 0)))
}
