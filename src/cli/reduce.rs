//! `bitdag reduce`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::prove::{DEFAULT_TIMEOUT, find_solver};
use super::queries::Folder;
use super::reading::ReadingFlags;
use super::status::{Outcome, Status};
use super::target::ProcessorFlags;
use super::{input, output};
use crate::commands::reduce::{Gain, assumptions, gains, is_fit_for_a_test, lit_test, with_run_line};
use crate::report::Name;
use crate::{Error, Experiments, Options, Result};

const EXAMPLES: &str = "\
Examples:
  bitdag reduce kernel.ll --with nuw -o finding
  bitdag reduce kernel.bc --with shared-base --function gemm -o finding

The folder gets test.ll, proof.txt and the solver's queries. Exit status: that of `prove` on the test.";

/// Cut a program down to a lit test in which an experiment gains, with its proof
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// LLVM IR or bitcode, or - for standard input
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// The experiments, such as nuw; `bitdag survey` lists them
    #[arg(long, value_name = "LIST")]
    with: Experiments,
    /// The folder to make
    #[arg(short, long, value_name = "DIR", required_unless_present = "candidate")]
    output: Option<PathBuf>,
    /// Start from this function [default: the smallest that gains]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The solver, with any arguments; it is given a file of SMT-LIB 2
    #[arg(long, value_name = "COMMAND", default_value = "z3")]
    solver: String,
    /// With this, the command is llvm-reduce's test: it succeeds if the file is worth keeping under these flags of llc.
    #[arg(long, hide = true, allow_hyphen_values = true)]
    candidate: Option<String>,
    #[command(flatten)]
    processor: ProcessorFlags,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: &Args) -> Outcome {
    args.reading.llvm.llc()?;
    let installed = Options { with: args.with, ..args.reading.installed()? };
    let options = args.processor.on_top_of(installed.clone());
    let reduction = Reduction { args, options, by_run_line: Options { run_lines: true, ..installed } };
    args.reading.with_ir(&args.path, |text| match (&args.candidate, &args.output) {
        (Some(flags), _) => Ok(Status::check(reduction.gain_in_test(flags, text)?.is_some())),
        (None, folder) => {
            reduction.write_finding(text, folder.as_deref().expect("clap asks for one of them"))
        }
    })
}

struct Reduction<'r> {
    args: &'r Args,
    options: Options,
    /// The options under which a test is taken by its `RUN` line alone.
    by_run_line: Options,
}

impl Reduction<'_> {
    fn gain_in_test(&self, flags: &str, ir: &str) -> Result<Option<Gain>> {
        if !is_fit_for_a_test(ir)? {
            return Ok(None);
        }
        Ok(gains(&with_run_line(flags, ir), &self.by_run_line, None)?.into_iter().next())
    }

    fn tool(&self, name: &str, arguments: &[&str], input: &str) -> Result<String> {
        self.args.reading.llvm.run_tool(
            name,
            &Vec::from_iter(arguments.iter().map(ToString::to_string)),
            input,
        )
    }

    /// The IR with no debug information, and with a name for each value.
    fn tidied(&self, ir: &str) -> Result<String> {
        self.tool("opt", &["-S", "--strip-debug", "-passes=instnamer"], ir)
    }

    fn write_finding(&self, text: &str, folder: &Path) -> Outcome {
        let Args { with, reading, .. } = self.args;
        let mut solver = find_solver(&self.args.solver, DEFAULT_TIMEOUT)?;
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::new(format!("{} is not empty; name a new folder", folder.display())));
        }
        let (start, arguments) = self.start(text)?;
        let flags = arguments.join(" ");
        let reduced = self.reduced(&start, &flags)?;
        let lost = || Error::new("the gain was lost in the reduction");
        let gain = self.gain_in_test(&flags, &reduced)?.ok_or_else(lost)?;
        let test =
            lit_test(&flags, &reduced, &gain, *with, &reading.llvm.llc()?.assembly(&reduced, &arguments)?)?;

        let queries = Folder::open(folder)?;
        write(&folder.join("test.ll"), &test)?;
        solver.keep = Some(Arc::new(move |name, script| queries.write("test.ll", name, script)));
        let proof = crate::prove(&test, &self.by_run_line, &solver, None)?.in_file("test.ll");
        let judged = proof.functions.iter().flat_map(|function| &function.accesses);
        let verdicts = String::from_iter(judged.map(|it| format!("- {}: {}\n", it.access, it.verdict)));
        let assumed = String::from_iter(assumptions(*with).iter().map(|it| format!("- {it}\n")));
        let report = format!("{proof}\nThe verdicts:\n{verdicts}\nThe proof assumes:\n{assumed}");
        write(&folder.join("proof.txt"), &report)?;
        output::print_text(&report)?;
        Ok(proof.conclusion().into())
    }

    /// The smallest function that still gains when it stands alone, and its flags for `llc`. Each of llvm-reduce's
    /// thousands of tries compiles its input, so that must be small from the start.
    fn start(&self, text: &str) -> Result<(String, Vec<String>)> {
        let (with, options) = (self.args.with, self.args.reading.settle_one(text, &self.options)?);
        let gains = gains(text, &options, self.args.function.as_deref())?;
        for gain in &gains {
            let flags = gain.llc_flags(text, &options)?;
            let alone = self.tidied(&self.tool(
                "llvm-extract",
                &["-S", &format!("--func={}", gain.function)],
                text,
            )?)?;
            if self.gain_in_test(&flags.join(" "), &alone)?.is_some() {
                return Ok((alone, flags));
            }
        }
        Err(Error::new(match gains.first() {
            None => format!("--with {with} gains nothing here; `bitdag survey` says what does"),
            Some(gain) => format!(
                "no function will do for a test. {}, for one, gains only beside its callers, or has a block that \
                 cannot return, or uses a pointer that is null or poison",
                Name(&gain.function)
            ),
        }))
    }

    /// What llvm-reduce leaves of a function that gains.
    fn reduced(&self, start: &str, flags: &str) -> Result<String> {
        let llvm = &self.args.reading.llvm;
        let failure = |cause: std::io::Error| Error::new(format!("cannot start the reduction: {cause}"));
        let (work, own) = (tempfile::tempdir().map_err(failure)?, std::env::current_exe().map_err(failure)?);
        let [before, after] = ["before.ll", "after.ll"].map(|name| work.path().join(name));
        write(&before, start)?;
        let test = [
            "reduce".to_owned(),
            format!("--with={}", self.args.with),
            format!("--llc={}", llvm.llc()?),
            format!("--candidate={flags}"),
        ];
        let mut arguments = Vec::from_iter(test.iter().map(|argument| format!("--test-arg={argument}")));
        arguments.extend([
            format!("--test={}", own.display()),
            format!("-o={}", after.display()),
            before.display().to_string(),
        ]);
        arguments.push(format!("-j={}", rayon::current_num_threads()));
        llvm.run_tool("llvm-reduce", &arguments, "")?;
        input::with_text(&after, |ir| self.tidied(ir))
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text)
        .map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))
}
