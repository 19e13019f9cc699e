//! `bitdag diff`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::compare::TableFlags;
use super::output::{self, Format, Output};
use super::reading::ReadingFlags;
use super::status::{self, Outcome, Status};
use super::target::{TargetFlags, side_flags};
use super::{batch, input};
use crate::commands::diff::{check_prefixes, has_checks};
use crate::report::text::Word;
use crate::report::{Comparison, Report};
use crate::syntax::lit;
use crate::{Error, Options, Result};

/// A folder is read as the first of these kinds that it holds.
const EXTENSIONS: [&str; 4] = ["ll", "mir", "s", "json"];

const EXAMPLES: &str = "\
Each side is a file or a folder of IR (.ll), MIR (.mir), assembly (.s) or saved fold reports (.json).
Of a lit test, the CHECK lines of each RUN line are read, unless -mcpu is given.

Examples:
  bitdag diff before.s after.s
  bitdag diff old/ new/ --changed
  bitdag diff <(git show HEAD~:test.ll) test.ll --check-prefix GFX8
  bitdag diff test.ll test.ll --before '--check-prefix GFX8' -mcpu=fiji
  bitdag diff saved.json tests/ --changed --verbose

Exit status: 1 if a fold is lost, 3 if something was not compared.";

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
    /// Whether `--space` was given, so that a saved report must have those spaces.
    names_spaces: bool,
    /// Whether a lit test stands for the code in the `CHECK` lines of each of its `RUN` lines.
    reads_checks: bool,
    reading: &'a ReadingFlags,
}

pub fn run(args: &Args) -> Outcome {
    if input::is_stdin(&args.first) && input::is_stdin(&args.second) {
        return Err(Error::new("only one side can be standard input"));
    }
    let side = |path, flag, flags: &Option<String>| -> Result<Side> {
        let own: SideFlags = side_flags(flag, flags.as_deref().unwrap_or_default())?;
        let target = args.common.target.followed_by(own.target);
        Ok(Side {
            path,
            label: input::name(path) + &flags.as_ref().map_or(String::new(), |flags| format!(" {flags}")),
            prefixes: if own.check_prefix.is_empty() {
                args.common.check_prefix.clone()
            } else {
                own.check_prefix
            },
            extension: own.extension.or(args.common.extension.clone()),
            options: args.reading.options(&target)?,
            names_spaces: !target.space.is_empty(),
            reads_checks: false,
            reading: &args.reading,
        })
    };
    let mut sides =
        [side(&args.first, "--before", &args.before)?, side(&args.second, "--after", &args.after)?];
    let files = sides.each_ref().map(Side::files);
    // A saved report holds the model's answers, so it is held against the model's.
    let has_saved_report = files.iter().flatten().flatten().any(|file| input::has_extension(file, "json"));
    let reads_checks = args.reading.run_lines
        || args.reading.wants_run_lines(&sides.each_ref().map(|side| &side.options))
            && !has_saved_report
            && sides.iter().all(|side| side.prefixes.is_empty());
    sides.iter_mut().for_each(|side| side.reads_checks = reads_checks);
    let [first, second] = sides;
    let (Some((before, first_status)), Some((after, second_status))) =
        (first.read(&files[0]), second.read(&files[1]))
    else {
        return Ok(Status::BadInput);
    };
    let comparison = Comparison { before: first.label, after: second.label, ..crate::diff(&before, &after) };
    let is_by_run = |report: &Report| report.functions.iter().any(|function| function.setting.run.is_some());
    if !comparison.functions.is_empty() {
        if comparison.totals.accesses_before + comparison.totals.accesses_after == 0 {
            status::warn(
                "nothing was compared: no function that both sides have has an access in the chosen spaces",
            );
        }
    } else if is_by_run(&before) != is_by_run(&after) {
        status::warn(
            "nothing was compared: one side alone has RUN lines; choose with -mcpu or --check-prefix",
        );
    } else {
        status::warn("nothing was compared: the two sides have no function in common");
    }
    match args.output.format {
        Format::Text => output::print_text(&comparison.text(args.table.detail()))?,
        Format::Json => output::print_json(&comparison)?,
    }
    Ok(first_status.max(second_status).max(comparison.conclusion().into()))
}

impl Side<'_> {
    /// None if nothing could be read, which has then been reported.
    fn read(&self, files: &[Result<PathBuf>]) -> Option<(Report, Status)> {
        let (reports, status) =
            batch::map_files(files, |path| self.reading.with_ir(path, |text| self.report(path, text)));
        if reports.is_empty() && status == Status::BadInput {
            return None;
        }
        let report = Report::from_iter(reports);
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
        if !self.path.is_dir() {
            return vec![Ok(self.path.to_owned())];
        }
        // One side of a commit may hold no test at all.
        let mut files = input::search(self.path, &EXTENSIONS);
        // A folder of lit tests has both kinds side by side.
        let is_mir_test = |file: &mut Result<PathBuf>| {
            let has_run_lines = |text: &str| Ok(!lit::llc_runs(text)?.is_empty());
            file.as_ref().is_ok_and(|file| {
                input::has_extension(file, "mir") && input::with_text(file, has_run_lines).unwrap_or(false)
            })
        };
        let wants_tests = self.reading.wants_run_lines(&[&self.options]);
        let mir_tests: Vec<_> = files.extract_if(.., |file| wants_tests && is_mir_test(file)).collect();
        input::keep_first_kind(self.path, &mut files, &EXTENSIONS, |other| {
            format!("--extension {other} reads others")
        });
        files.extend(mir_tests);
        files
    }

    fn report(&self, path: &Path, text: &str) -> Result<Report> {
        let extension = EXTENSIONS.into_iter().find(|extension| input::has_extension(path, extension));
        let report = match extension.unwrap_or_else(|| extension_for(text)) {
            "json" => return self.saved(text),
            "s" => Report::from_assembly(text, &self.options).map_err(|cause| {
                match (extension, cause.line()) {
                    (None, None) => {
                        Error::new("this is not IR, MIR, assembly or a saved report: it has no function")
                    }
                    _ => cause,
                }
            })?,
            _ if let Some(report) = self.checks(path, text)? => report,
            // Before instruction selection, llc prints IR in the wrapping of MIR.
            "mir" if extension_for(text) != "ll" => Report::from_mir(text, &self.options)?,
            _ => crate::fold(text, &self.reading.settle_one(text, &self.options)?)?,
        };
        Ok(report.in_file(&input::name(path)))
    }

    /// A saved report must have each space that `--space` names, and its others are left out.
    fn saved(&self, text: &str) -> Result<Report> {
        let mut report = Report::from_json(text)?;
        for function in &mut report.functions {
            let is_missing = |space: &&_| !function.setting.listed_spaces().contains(space);
            if let Some(missing) = self.options.spaces.iter().find(is_missing).filter(|_| self.names_spaces) {
                return Err(Error::new(format!("this report was saved without --space {}", Word(missing))));
            }
            function.keep_spaces(&self.options.spaces);
        }
        Ok(report)
    }

    fn run_lines(&self, text: &str) -> Result<Report> {
        let mut report = Report::from_run_lines(text, &self.options.spaces)?;
        let is_chosen = |prefixes: &[String]| {
            self.prefixes.is_empty() || prefixes.iter().any(|it| self.prefixes.contains(it))
        };
        report.functions.retain(|function| is_chosen(&function.setting.prefixes));
        Ok(report)
    }

    /// None if the file is not to be read as a lit test.
    fn checks(&self, path: &Path, text: &str) -> Result<Option<Report>> {
        if self.reads_checks && has_checks(text)? {
            return self.run_lines(text).map(Some);
        }
        if self.prefixes.is_empty() {
            return Ok(None);
        }
        let report = Report::from_checks(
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
