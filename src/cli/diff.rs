//! `bitdag diff`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::compare::TableFlags;
use super::output::{self, Format, Output};
use super::reading::ReadingFlags;
use super::status::{self, Outcome, Status};
use super::target::{TargetFlags, side_flags};
use super::{batch, input};
use crate::checks::diff::{check_fingerprint, check_prefixes};
use crate::report::text::Word;
use crate::report::{Comparison, Report};
use crate::{Error, Options, Result, Space};

/// A folder is read as the first of these kinds that it holds.
const EXTENSIONS: [&str; 4] = ["ll", "mir", "s", "json"];

const EXAMPLES: &str = "\
Each side is a file or a folder of IR (.ll), MIR (.mir), assembly (.s) or saved fold reports (.json).

Examples:
  bitdag diff before.s after.s
  bitdag diff old/ new/ --run-lines --changed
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
    #[command(flatten)]
    reading: ReadingFlags,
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
    reading: &'a ReadingFlags,
}

/// What one side holds.
struct Contents {
    report: Report,
    status: Status,
    /// For each lit test whose code was read, a hash of the `CHECK` lines that were not.
    unread_checks: BTreeSet<u64>,
}

pub fn run(args: &Args) -> Outcome {
    if input::is_stdin(&args.first) && input::is_stdin(&args.second) {
        return Err(Error::new("only one side can be standard input"));
    }
    let options = args.reading.options(&args.common.target)?;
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
            reading: &args.reading,
        })
    };
    let (first, second) =
        (side(&args.first, "--before", &args.before)?, side(&args.second, "--after", &args.after)?);
    let (Some(before), Some(after)) = (first.read(), second.read()) else {
        return Ok(Status::BadInput);
    };
    let comparison =
        Comparison { before: first.label, after: second.label, ..crate::diff(&before.report, &after.report) };
    if comparison.functions.is_empty() {
        status::warn("nothing was compared: the two sides have no function in common");
    } else if comparison.totals.accesses_before + comparison.totals.accesses_after == 0 {
        status::warn(
            "nothing was compared: no function that both sides have has an access in the chosen spaces; see --space",
        );
    }
    if first.prefixes.is_empty()
        && second.prefixes.is_empty()
        && before.unread_checks != after.unread_checks
        && !before.unread_checks.is_empty()
        && !after.unread_checks.is_empty()
    {
        status::warn(
            "the CHECK lines differ, and only the code was compared; --run-lines or --check-prefix reads them",
        );
    }
    match args.output.format {
        Format::Text => output::print_text(&comparison.text(args.table.detail()))?,
        Format::Json => output::print_json(&comparison)?,
    }
    Ok(before.status.max(after.status).max(Status::check(comparison.totals.lost == 0)))
}

impl Side<'_> {
    /// None if nothing could be read, which has then been reported.
    fn read(&self) -> Option<Contents> {
        let (files, status) = batch::map_files(&self.files(), |path| {
            self.reading.with_ir(path, |text| self.report(path, text))
        });
        if files.is_empty() && status == Status::BadInput {
            return None;
        }
        let unread_checks = files.iter().filter_map(|&(_, unread)| unread).collect();
        let report = Report::from_iter(files.into_iter().map(|(report, _)| report));
        if self.path.is_dir() && !self.prefixes.is_empty() && report.functions.is_empty() {
            status::error(self.no_label(&BTreeSet::new()).in_file(input::name(self.path)));
            return None;
        }
        Some(Contents { report, status, unread_checks })
    }

    fn files(&self) -> Vec<Result<PathBuf>> {
        if let Some(extension) = &self.extension {
            return input::files(self.path, &[extension]);
        }
        if self.options.run_lines && self.path.is_dir() {
            // One side of a commit may hold no test at all.
            return input::search(self.path, &["ll", "mir"]);
        }
        let mut files = input::files(self.path, &EXTENSIONS);
        input::keep_first_kind(self.path, &mut files, &EXTENSIONS, |other| {
            format!("--extension {other} reads others")
        });
        files
    }

    /// With the fingerprint of its `CHECK` lines, if its code was read in their place.
    fn report(&self, path: &Path, text: &str) -> Result<(Report, Option<u64>)> {
        let extension = EXTENSIONS.into_iter().find(|extension| input::has_extension(path, extension));
        let (report, unread) = match extension.unwrap_or_else(|| extension_for(text)) {
            "json" => return Ok((self.saved(text)?, None)),
            "s" => {
                let report = Report::from_assembly_with(text, &self.options).map_err(|cause| {
                    match (extension, cause.line()) {
                        (None, None) => {
                            Error::new("this is not IR, MIR, assembly or a saved report: it has no function")
                        }
                        _ => cause,
                    }
                })?;
                (report, None)
            }
            _ if let Some(report) = self.checks(path, text)? => (report, None),
            // Before instruction selection, llc prints IR in the wrapping of MIR.
            "mir" if extension_for(text) != "ll" => {
                (Report::from_mir_with(text, &self.options)?, check_fingerprint(text))
            }
            _ => (crate::fold(text, &self.options)?, check_fingerprint(text)),
        };
        Ok((report.in_file(&input::name(path)), unread))
    }

    /// A saved report must have each space that is asked for, and its others are left out.
    fn saved(&self, text: &str) -> Result<Report> {
        let mut report = Report::from_json(text)?;
        for function in &mut report.functions {
            let saved = if function.setting.spaces.is_empty() {
                &[Space::Private]
            } else {
                &function.setting.spaces[..]
            };
            if let Some(missing) = self.options.spaces.iter().find(|space| !saved.contains(space)) {
                return Err(Error::new(format!("this report was saved without --space {}", Word(missing))));
            }
            function
                .accesses
                .retain(|access| self.options.spaces.contains(&access.space.unwrap_or(Space::Private)));
        }
        Ok(report)
    }

    /// None for a single file of IR with no `-LABEL` line.
    fn run_lines(&self, path: &Path, text: &str) -> Result<Option<Report>> {
        if path == self.path && extension_for(text) == "ll" && check_prefixes(text).is_empty() {
            status::warn(format_args!(
                "{}: it has no -LABEL line, so its own code is read",
                input::name(path)
            ));
            return Ok(None);
        }
        let mut report = Report::from_run_lines(text, &self.options.spaces)?;
        let is_chosen = |prefixes: &[String]| {
            self.prefixes.is_empty() || prefixes.iter().any(|it| self.prefixes.contains(it))
        };
        report.functions.retain(|function| is_chosen(&function.setting.prefixes));
        Ok(Some(report))
    }

    /// None if the file is not to be read as a lit test.
    fn checks(&self, path: &Path, text: &str) -> Result<Option<Report>> {
        if self.options.run_lines {
            return self.run_lines(path, text);
        }
        if self.prefixes.is_empty() {
            return Ok(None);
        }
        let report = Report::from_checks_with(
            text,
            &self.prefixes.iter().map(String::as_str).collect::<Vec<_>>(),
            &self.options,
        )?;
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
