//! `bitdag diff`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::compare::TableFlags;
use super::output::{self, Format, Output};
use super::reading::ReadingFlags;
use super::status::{self, Outcome, Status};
use super::target::{TargetFlags, side_flags};
use super::{batch, input};
use crate::commands::diff::{has_checks, label_prefixes};
use crate::report::text::Word;
use crate::report::{Comparison, Report};
use crate::syntax::lit;
use crate::{Error, Options, Result, Space};

/// A folder is read as the first of these kinds that it holds.
const EXTENSIONS: [&str; 4] = ["ll", "mir", "s", "json"];

const EXAMPLES: &str = "\
Each side is a file or a folder of IR (.ll), MIR (.mir), assembly (.s) or saved fold reports (.json).
Of a lit test, the CHECK lines of each RUN line are read, unless -mcpu is given.

Examples:
  bitdag diff before.s after.s
  bitdag diff old/ new/ --changed
  bitdag diff <(git show HEAD~:test.ll) test.ll --check-prefix GFX8
  bitdag diff test.ll test.ll --before '--check-prefix GFX8' --after '--sret live-out' -mcpu=fiji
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
    /// The spaces that `--space` names, if it was given. A saved report must have them all.
    named_spaces: Option<Vec<Space>>,
    reading: &'a ReadingFlags,
}

pub fn run(args: &Args) -> Outcome {
    if input::is_stdin(&args.first) && input::is_stdin(&args.second) {
        return Err(Error::new("only one side can be standard input"));
    }
    let side = |path, flag, flags: &Option<String>| -> Result<Side> {
        let own: SideFlags = side_flags(flag, flags.as_deref().unwrap_or_default())?;
        let target = args.common.target.followed_by(own.target);
        let prefixes =
            if own.check_prefix.is_empty() { &args.common.check_prefix } else { &own.check_prefix };
        Ok(Side {
            path,
            label: input::name(path) + &flags.as_ref().map_or(String::new(), |flags| format!(" {flags}")),
            prefixes: prefixes.clone(),
            extension: own.extension.or(args.common.extension.clone()),
            options: args.reading.options(&target)?,
            named_spaces: (!target.space.is_empty()).then(|| target.space.concat()),
            reading: &args.reading,
        })
    };
    let sides = [side(&args.first, "--before", &args.before)?, side(&args.second, "--after", &args.after)?];
    let files = sides.each_ref().map(Side::files);
    // A saved report holds the model's answers, so the other side is modelled too, not read from `CHECK` lines.
    let has_saved_report = files.iter().flatten().flatten().any(|file| input::has_extension(file, "json"));
    let by_run_line = args.reading.run_lines
        || args.reading.wants_run_lines(&sides.each_ref().map(|side| &side.options))
            && !has_saved_report
            && sides.iter().all(|side| side.prefixes.is_empty());
    let [first, second] = sides;
    let (Some((before, first_status)), Some((after, second_status))) =
        (first.read(&files[0], by_run_line), second.read(&files[1], by_run_line))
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
    /// Reads this side's files into one report, or gives `None` after reporting that nothing could be read. With
    /// `by_run_line`, a lit test stands for the code in the `CHECK` lines of each of its `RUN` lines.
    fn read(&self, files: &[Result<PathBuf>], by_run_line: bool) -> Option<(Report, Status)> {
        let read = |path: &Path| self.reading.with_ir(path, |text| self.report(path, text, by_run_line));
        let (reports, status) = batch::map_files(files, read);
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
        // An empty folder is no error here, since one side of a commit may hold no test at all.
        let mut files = input::search(self.path, &EXTENSIONS);
        // A folder of lit tests has `.ll` and `.mir` tests side by side, so `.mir` tests are kept beside any kind.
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

    fn report(&self, path: &Path, text: &str, by_run_line: bool) -> Result<Report> {
        let extension = EXTENSIONS.into_iter().find(|extension| input::has_extension(path, extension));
        let report = match extension.unwrap_or_else(|| extension_for(text)) {
            "json" => return self.saved(text),
            "s" => match Report::from_assembly(text, &self.options) {
                Err(cause) if extension.is_none() && cause.line().is_none() => {
                    return Err(Error::new(
                        "this is not IR, MIR, assembly or a saved report: it has no function",
                    ));
                }
                report => report?,
            },
            _ if let Some(report) = self.checks(path, text, by_run_line)? => report,
            // Before instruction selection, llc prints IR in the wrapping of MIR.
            "mir" if extension_for(text) != "ll" => Report::from_mir(text, &self.options)?,
            _ => crate::fold(text, &self.reading.settle_one(text, &self.options)?)?,
        };
        Ok(report.in_file(&input::name(path)))
    }

    /// Reads a saved report, and keeps only the chosen spaces.
    fn saved(&self, text: &str) -> Result<Report> {
        let mut report = Report::from_json(text)?;
        for function in &mut report.functions {
            let is_missing = |space: &&_| !function.setting.listed_spaces().contains(space);
            if let Some(missing) = self.named_spaces.iter().flatten().find(is_missing) {
                return Err(Error::new(format!("this report was saved without --space {}", Word(missing))));
            }
            function.keep_spaces(&self.options.spaces);
        }
        Ok(report)
    }

    /// The accesses in a lit test's `CHECK` lines, or `None` if the file's own code is to be read.
    fn checks(&self, path: &Path, text: &str, by_run_line: bool) -> Result<Option<Report>> {
        if by_run_line && has_checks(text)? {
            let mut report = Report::from_run_lines(text, &self.options.spaces)?;
            let is_chosen = |prefix: &String| self.prefixes.contains(prefix);
            report
                .functions
                .retain(|it| self.prefixes.is_empty() || it.setting.prefixes.iter().any(is_chosen));
            return Ok(Some(report));
        }
        if self.prefixes.is_empty() {
            return Ok(None);
        }
        let prefixes: Vec<_> = self.prefixes.iter().map(String::as_str).collect();
        let report = Report::from_checks(text, &prefixes, &self.options)?;
        // In a folder, many tests have no run with the prefix.
        if !report.functions.is_empty() || path != self.path {
            return Ok(Some(report));
        }
        let others = label_prefixes(text);
        if !others.is_empty() {
            return Err(self.no_label(&others));
        }
        status::warn(format_args!("{}: it has no -LABEL line, so its own code is read", input::name(path)));
        Ok(None)
    }

    fn no_label(&self, others: &BTreeSet<&str>) -> Error {
        let missing = format!("no {}-LABEL line names a function", self.prefixes.join("-LABEL or "));
        if others.is_empty() {
            return Error::new(missing);
        }
        let shown: Vec<_> = others.iter().copied().take(20).collect();
        Error::new(format!("{missing}; the prefixes are {}", shown.join(", ")))
    }
}

/// Guesses the extension from the text, for input such as a pipe whose name does not tell its kind.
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
