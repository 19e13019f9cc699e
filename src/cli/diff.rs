//! `bitdag diff`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::compare::TableFlags;
use super::output::{self, Format, Output};
use super::status::{self, Outcome, Status};
use super::target::{TargetFlags, side_flags};
use super::{batch, input};
use crate::checks::diff::check_prefixes;
use crate::report::{Comparison, Report};
use crate::{Error, Options, Result};

/// A folder is read as the first of these kinds that it holds.
const EXTENSIONS: [&str; 4] = ["ll", "mir", "s", "json"];

const EXAMPLES: &str = "\
Each side is a file or a folder of IR (.ll), MIR (.mir), assembly (.s) or saved fold reports (.json).

Examples:
  bitdag diff before.s after.s
  bitdag diff <(git show HEAD~:test.ll) test.ll --check-prefix GFX8
  bitdag diff test.ll test.ll --before '--check-prefix GFX8' -mcpu=fiji
  bitdag diff saved.json tests/ --changed --verbose

Exit status: 1 if a fold is lost.";

/// Count the folds gained and lost between two files or folders
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The side before: a file, a folder, or - for standard input
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The side after
    #[arg(value_name = "B")]
    second: PathBuf,
    /// Flags for A alone: --check-prefix, --extension or target flags
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    before: Option<String>,
    /// Flags for B alone
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    after: Option<String>,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    common: SideFlags,
}

#[derive(clap::Args)]
struct SideFlags {
    /// Read a lit test's CHECK lines with this prefix, in place of its IR or MIR
    #[arg(long, alias = "check-prefixes", value_name = "PREFIX", value_delimiter = ',')]
    check_prefix: Vec<String>,
    /// Which files of a folder to read, if it holds several kinds
    #[arg(long, value_parser = EXTENSIONS)]
    extension: Option<String>,
    #[command(flatten)]
    target: TargetFlags,
}

/// One of the two inputs, and how to read it.
struct Side<'a> {
    path: &'a Path,
    label: String,
    prefixes: Vec<String>,
    extension: Option<String>,
    options: Options,
}

pub fn run(args: &Args) -> Outcome {
    if input::is_stdin(&args.first) && input::is_stdin(&args.second) {
        return Err(Error::new("only one side can be standard input"));
    }
    let options = args.common.target.options();
    let side = |path, flag, flags: &Option<String>| -> Result<Side> {
        let own: SideFlags = side_flags(flag, flags.as_deref().unwrap_or_default())?;
        Ok(Side {
            path,
            label: input::name(path) + &flags.as_ref().map_or(String::new(), |flags| format!(" {flags}")),
            prefixes: if own.check_prefix.is_empty() {
                args.common.check_prefix.clone()
            } else {
                own.check_prefix
            },
            extension: own.extension.or(args.common.extension.clone()),
            options: own.target.on_top_of(options.clone()),
        })
    };
    let (first, second) =
        (side(&args.first, "--before", &args.before)?, side(&args.second, "--after", &args.after)?);
    let (Some((before, first_status)), Some((after, second_status))) = (first.read(), second.read()) else {
        return Ok(Status::BadInput);
    };
    let comparison = Comparison { before: first.label, after: second.label, ..crate::diff(&before, &after) };
    if comparison.functions.is_empty() {
        status::warn("the two sides have no function in common");
    }
    match args.output.format {
        Format::Text => output::print_text(&comparison.text(args.table.detail()))?,
        Format::Json => output::print_json(&comparison)?,
    }
    Ok(first_status.max(second_status).max(Status::check(comparison.totals.lost == 0)))
}

impl Side<'_> {
    /// None if nothing could be read, which has then been reported.
    fn read(&self) -> Option<(Report, Status)> {
        let (reports, status) =
            batch::map_files(&self.files(), |path| input::with_text(path, |text| self.report(path, text)));
        let report = (!reports.is_empty()).then(|| Report::from_iter(reports))?;
        if self.path.is_dir() && !self.prefixes.is_empty() && report.functions.is_empty() {
            status::error(self.no_label(&BTreeSet::new()).in_file(input::name(self.path)));
            return None;
        }
        Some((report, status))
    }

    fn files(&self) -> Vec<Result<PathBuf>> {
        if let Some(extension) = &self.extension {
            return input::files(self.path, &[extension]);
        }
        let mut files = input::files(self.path, &EXTENSIONS);
        let holds =
            |extension: &&str| files.iter().flatten().any(|file| input::has_extension(file, extension));
        if let [first, second, ..] = EXTENSIONS.into_iter().filter(holds).collect::<Vec<_>>()[..] {
            let folder = input::name(self.path);
            status::warn(format_args!(
                "{folder}: reading only .{first} files; --extension {second} reads others"
            ));
            files.retain(|file| file.as_ref().map_or(true, |file| input::has_extension(file, first)));
        }
        files
    }

    fn report(&self, path: &Path, text: &str) -> Result<Report> {
        if text.contains('\r') && !text.contains('\n') {
            return self.report(path, &text.replace('\r', "\n"));
        }
        let extension = EXTENSIONS.into_iter().find(|extension| input::has_extension(path, extension));
        let report = match extension.unwrap_or_else(|| extension_for(text)) {
            "json" => return Report::from_json(text),
            "s" => Report::from_assembly(text).map_err(|cause| match (extension, cause.line()) {
                (None, None) => {
                    Error::new("this is not IR, MIR, assembly or a saved report: it has no function")
                }
                _ => cause,
            })?,
            _ if let Some(report) = self.checks(path, text)? => report,
            // Before instruction selection, llc prints IR in the wrapping of MIR.
            "mir" if extension_for(text) != "ll" => Report::from_mir(text)?,
            _ => crate::fold(text, &self.options)?,
        };
        Ok(report.in_file(&input::name(path)))
    }

    /// None if the file is not to be read as a lit test.
    fn checks(&self, path: &Path, text: &str) -> Result<Option<Report>> {
        if self.prefixes.is_empty() {
            return Ok(None);
        }
        let report =
            Report::from_checks(text, &self.prefixes.iter().map(String::as_str).collect::<Vec<_>>())?;
        // In a folder, many tests have no run with the prefix.
        if !report.functions.is_empty() || path != self.path {
            return Ok(Some(report));
        }
        let others = check_prefixes(text);
        if !others.is_empty() {
            return Err(self.no_label(&others));
        }
        status::warn(format_args!("{}: it has no -LABEL line, so its own code is read", input::name(path)));
        Ok(None)
    }

    fn no_label(&self, others: &BTreeSet<&str>) -> Error {
        let missing = format!("no {}-LABEL line names a function", self.prefixes.join("-LABEL or "));
        let others: Vec<_> = others.iter().copied().take(20).collect();
        Error::new(if others.is_empty() {
            missing
        } else {
            format!("{missing}; the prefixes are {}", others.join(", "))
        })
    }
}

/// The kind of a pipe's text, which has no name to go by.
fn extension_for(text: &str) -> &'static str {
    let has_line = |starts: &[&str]| {
        text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
    };
    if text.trim_start().starts_with('{') {
        "json"
    } else if has_line(&["body:"]) && has_line(&["bb."]) {
        "mir"
    } else if has_line(&["define ", "define\t", "declare ", "target "]) {
        "ll"
    } else {
        "s"
    }
}
