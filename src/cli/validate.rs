//! `bitdag validate`.

use std::path::PathBuf;

use super::batch::map_files;
use super::input;
use super::llvm::LlvmFlags;
use super::output::Output;
use super::prove::{DEFAULT_TIMEOUT, find_solver};
use super::status::Outcome;
use super::target::ProcessorFlags;
use super::verify::SamplingFlags;
use crate::report::Validation;
use crate::syntax::{lit, mir};
use crate::{Llvm, Options, Result, Validator};

const EXAMPLES: &str = "\
Examples:
  bitdag validate test.ll -mcpu=gfx950
  bitdag validate test.ll -mcpu=gfx950 --global-isel --prove
  bitdag validate llvm/test/CodeGen/AMDGPU --llc build/bin/llc
  bitdag validate selected.mir

Exit status: 1 if some function's code is wrong, 3 if something was not checked, or under --prove not proved.";

const EXTENSIONS: [&str; 3] = ["ll", "bc", "mir"];

/// Check the machine code that your llc selects against the IR, with no GPU
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("timeout", |it| it.help("How long llc may take on one file [default: 1800], and the solver on one query [default: 10]")))]
pub struct Args {
    /// LLVM IR or bitcode, MIR after finalize-isel, folders to search for .ll files, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only this function, by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Also ask a solver about each function that has no loop
    #[arg(long)]
    prove: bool,
    /// The solver for SMT-LIB 2, with any arguments
    #[arg(long, value_name = "COMMAND", default_value = "z3", requires = "prove")]
    solver: String,
    #[command(flatten)]
    sampling: SamplingFlags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    compiling: Compiling,
}

#[derive(clap::Args)]
#[command(next_help_heading = "How llc compiles")]
struct Compiling {
    #[command(flatten)]
    processor: ProcessorFlags,
    /// The optimisation level, from 0 to 3 [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    opt_level: Option<u8>,
    /// Select with GlobalISel
    #[arg(long)]
    global_isel: bool,
    /// Answer once for each RUN line that runs llc [default: if there is one, and no -mcpu]
    #[arg(long)]
    run_lines: bool,
    /// Answer once, whatever the RUN lines say
    #[arg(long, overrides_with = "run_lines")]
    no_run_lines: bool,
    /// Whose calling convention the code follows: 22 or 24 [default: the nearest to the installed llc]
    #[arg(long, value_name = "VERSION")]
    llvm: Option<Llvm>,
    #[command(flatten)]
    programs: LlvmFlags,
}

impl Compiling {
    fn options(&self, text: &str) -> Result<Options> {
        let is_mir = mir::is_mir(text);
        let llc = if is_mir { self.programs.llc_if_any()? } else { Some(self.programs.llc()?) };
        let version = llc.as_ref().and_then(|it| it.version().ok()?);
        let llvm = self.llvm.or(version.map(Llvm::nearest)).unwrap_or_default();
        let defaults = self.processor.on_top_of(Options::released(llvm));
        let wants_run_lines = !is_mir && !self.no_run_lines && defaults.cpu.is_default();
        Ok(Options {
            opt_level: self.opt_level.unwrap_or(defaults.opt_level),
            forced_level: self.opt_level,
            run_lines: self.run_lines || wants_run_lines && !lit::llc_runs(text)?.is_empty(),
            passes: llc.map(|it| it.into_passes(version)),
            ..defaults
        })
    }
}

pub fn run(args: &Args) -> Outcome {
    let programs = &args.compiling.programs;
    let solver = args
        .prove
        .then(|| find_solver(&args.solver, programs.given_timeout().unwrap_or(DEFAULT_TIMEOUT)))
        .transpose()?;
    let (sampling, function) = (args.sampling.sampling(), args.function.clone());
    let validator = Validator { sampling, solver, global_isel: args.compiling.global_isel, function };
    let files = args.paths.iter().flat_map(|path| {
        let mut files = input::files(path, &EXTENSIONS);
        input::keep_first_kind(path, &mut files, &EXTENSIONS, |other| {
            format!("name the .{other} files to read them")
        });
        files
    });
    let (parts, status) = map_files(&files.collect::<Vec<_>>(), |path| {
        let check = |text: &str| {
            Ok(crate::validate(text, &args.compiling.options(text)?, &validator)?.in_file(&input::name(path)))
        };
        input::with_source(path, |source, size| {
            input::with_text_of(source, size, |it| programs.disassemble(it), check)
        })
    });
    if parts.is_empty() {
        return Ok(status);
    }
    let validation = Validation::from_iter(parts);
    args.output.print(&validation)?;
    Ok(status.max(validation.conclusion().into()))
}
