//! `bitdag prove`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::batch::Paths;
use super::logs::Content;
use super::page::{self, Format};
use super::queries::Folder;
use super::reading::ReadingFlags;
use super::status::Outcome;
use super::target::TargetFlags;
use super::{output, process};
use crate::report::{Detail, Proof};
use crate::viewer::{Request, views};
use crate::{Error, Result, Solver};

const EXAMPLES: &str = "\
Examples:
  bitdag prove test.ll -mcpu=fiji --with nuw
  bitdag prove kernel.ll --function f --emit-smt queries/
  bitdag prove tests/ --solver cvc5 --timeout 30
  bitdag prove isel.log --function f

Exit status: 1 if a fold is refuted, or a stage of a log departs from the one before;
3 if something was not checked or not decided.";

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// Prove each fold with an SMT solver, and say whether each missed fold would be safe, or prove each stage of a log
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("timeout", limits_the_solver))]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Only this function, by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The solver, with any arguments; it is given a file of SMT-LIB 2
    #[arg(long, value_name = "COMMAND", default_value = "z3")]
    solver: String,
    /// Write the query that decides each access to this folder
    #[arg(long, value_name = "DIR")]
    emit_smt: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    target: TargetFlags,
}

fn limits_the_solver(flag: clap::Arg) -> clap::Arg {
    flag.help("How long the solver may take on one query [default: 10], and llc on one file [default: 1800]")
}

pub fn run(args: &Args) -> Outcome {
    let (options, function) = (args.reading.options(&args.target)?, args.function.as_deref());
    let solver = find_solver(&args.solver, args.reading.llvm.given_timeout().unwrap_or(DEFAULT_TIMEOUT))?;
    let folder = args.emit_smt.as_deref().map(Folder::open).transpose()?.map(Arc::new);
    let solver_for = |file: &str| {
        let mut solver = solver.clone();
        if let Some(folder) = folder.clone() {
            let file = file.to_owned();
            solver.keep = Some(Arc::new(move |name, script| folder.write(&file, name, script)));
        }
        solver
    };
    let remove_stale = |file: &str, proved: Vec<&str>| {
        folder.as_ref().map_or(Ok(()), |folder| folder.remove_stale(file, function.map(|_| proved)))
    };
    if args.format == Format::Html {
        let files = args.paths.map(&args.reading, |file, text| {
            let (settled, solver) = (args.reading.settle_one(text, &options)?, solver_for(file));
            let views =
                views(file, text, Request { function, solver: Some(&solver), ..Request::new(&[&settled]) })?;
            remove_stale(file, function.into_iter().collect()).map(|()| views)
        });
        return page::of_files(files, &[&options], Detail::default(), |page| page.proved().into());
    }
    let (parts, status) = args.paths.map_contents(&args.reading, |file, content| match content {
        Content::Ir(text) => {
            let options = args.reading.settle_one(text, &options)?;
            let proof = crate::prove(text, &options, &solver_for(file), function)?;
            remove_stale(file, proof.functions.iter().map(|it| &*it.name).collect())?;
            Ok(proof.in_file(file))
        }
        Content::Log(_) if args.emit_smt.is_some() => {
            Err(Error::new("--emit-smt is for IR, and this is a log"))
        }
        Content::Log(log) => {
            let stages = crate::check_log(log, &options, Default::default(), Some(&solver), function)?;
            Ok(Proof { logs: Some(stages.in_file(file)), ..Proof::default() })
        }
    });
    if parts.is_empty() {
        return Ok(status);
    }
    let proof = Proof::from_iter(parts);
    if args.format == Format::Json {
        output::print_json(&proof)?;
    } else {
        output::print_text(&proof)?;
    }
    Ok(status.max(proof.conclusion().into()))
}

pub fn find_solver(command: &str, timeout: Duration) -> Result<Solver> {
    // A path may hold a space.
    let words =
        if Path::new(command).is_file() { vec![command] } else { command.split_whitespace().collect() };
    let program = which::which(words.first().unwrap_or(&"")).map_err(|_| {
        Error::new(format!(
            "there is no solver '{command}' on the PATH; install z3 (apt install z3, brew install z3), or name another with --solver"
        ))
    })?;
    let arguments: Vec<_> = words[1..].iter().map(ToString::to_string).collect();
    Ok(Solver::new(move |script| process::solver_output(&program, &arguments, script, timeout)))
}
