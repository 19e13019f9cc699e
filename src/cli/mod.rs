//! The command line: the only part of the crate that touches files and terminals.
//!
//! A command is one file with an `Args` type and a `run(&Args) -> Outcome`, and one line in each of
//! the two lists below.

mod batch;
mod compare;
mod completions;
mod crosscheck;
mod diff;
mod dump;
mod dxil_types;
mod explain;
mod facts;
mod fold;
mod input;
mod json;
mod llc;
mod llvm;
mod logs;
mod output;
mod page;
mod process;
mod prove;
mod queries;
mod reading;
mod reduce;
mod regprops;
mod rename_subregs;
mod status;
mod survey;
mod target;
mod validate;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use status::Outcome;

const AFTER_HELP: &str = "\
Examples:
  bitdag fold test.ll                   each access and its immediate
  bitdag compare corpus                 folds gained by the sret fix
  bitdag explain test.ll --function f   why an access does not fold
  bitdag survey kernels/                which patch to LLVM would gain most
  bitdag validate tests/                is the code that llc selects right?
  bitdag diff old/ new/                 what a patch did to a folder of lit tests

With no flags it answers for the installed llc, and for each RUN line of a lit test.

Exit status: 0 done, 1 a fault was found, 2 bad input or usage, 3 something was not checked.";

/// Predicts, explains and checks which AMDGPU memory accesses fold their offset
#[derive(Parser)]
#[command(name = "bitdag", version, args_override_self = true, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Fold(fold::Args),
    Compare(compare::Args),
    Diff(diff::Args),
    Dump(dump::Args),
    Facts(facts::Args),
    Explain(explain::Args),
    Survey(survey::Args),
    Verify(verify::Args),
    Prove(prove::Args),
    Reduce(reduce::Args),
    Validate(validate::Args),
    Crosscheck(crosscheck::Args),
    Regprops(regprops::Args),
    DxilTypes(dxil_types::Args),
    RenameSubregs(rename_subregs::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(&self) -> Outcome {
        match self {
            Self::Fold(args) => fold::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Dump(args) => dump::run(args),
            Self::Facts(args) => facts::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Survey(args) => survey::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Prove(args) => prove::run(args),
            Self::Reduce(args) => reduce::run(args),
            Self::Validate(args) => validate::run(args),
            Self::Crosscheck(args) => crosscheck::run(args),
            Self::Regprops(args) => regprops::run(args),
            Self::DxilTypes(args) => dxil_types::run(args),
            Self::RenameSubregs(args) => rename_subregs::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    status::exit_code(Cli::parse_from(with_two_dashes(std::env::args_os())).command.run())
}

/// Gives a second dash to the long flags that `llc` and FileCheck spell with one.
fn with_two_dashes(words: impl IntoIterator<Item = impl Into<OsString>>) -> impl Iterator<Item = OsString> {
    let mut only_paths = false;
    words.into_iter().map(Into::into).map(move |word| {
        only_paths |= word == "--";
        let text = word.to_str().unwrap_or_default();
        let flag = text.split('=').next().unwrap_or_default();
        let is_long = matches!(
            flag,
            "-mcpu" | "-global-isel" | "-mattr" | "-mtriple" | "-check-prefix" | "-check-prefixes"
        );
        if is_long && !only_paths { format!("-{text}").into() } else { word }
    })
}
