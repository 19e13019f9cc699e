//! `bitdag prove`.

use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldhash::fast::FixedState;

use super::batch::Paths;
use super::logs::Content;
use super::page::{self, Format};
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

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// A query's file takes at most this many characters from a function's name.
const NAME_LENGTH: usize = 120;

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
    if let Some(folder) = &args.emit_smt {
        std::fs::create_dir_all(folder)
            .map_err(|cause| Error::new(format!("cannot make {}: {cause}", folder.display())))?;
    }
    let solver_for = |file: &str| {
        let mut solver = solver.clone();
        if let Some(folder) = args.emit_smt.clone() {
            let file = file.to_owned();
            solver.keep = Some(Arc::new(move |name, script| write_query(&folder, &file, name, script)));
        }
        solver
    };
    if args.format == Format::Html {
        let files = args.paths.map(&args.reading, |file, text| {
            let (settled, solver) = (args.reading.settle_one(text, &options)?, solver_for(file));
            views(file, text, Request { function, solver: Some(&solver), ..Request::new(&[&settled]) })
        });
        return page::of_files(files, &[&options], Detail::default(), |page| page.proved().into());
    }
    let (parts, status) = args.paths.map_contents(&args.reading, |file, content| match content {
        Content::Ir(text) => {
            let options = args.reading.settle_one(text, &options)?;
            Ok(crate::prove(text, &options, &solver_for(file), function)?.in_file(file))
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

fn find_solver(command: &str, timeout: Duration) -> Result<Solver> {
    // A path may hold a space.
    let words =
        if Path::new(command).is_file() { vec![command] } else { command.split_whitespace().collect() };
    let program = which::which(words.first().unwrap_or(&"")).map_err(|_| {
        Error::new(format!(
            "there is no solver '{command}' on the PATH; install z3 (apt install z3, brew install z3), or name another with --solver"
        ))
    })?;
    let arguments: Vec<_> = words[1..].iter().map(ToString::to_string).collect();
    Ok(Solver::new(move |script| {
        let file = tempfile::Builder::new().suffix(".smt2").tempfile();
        let file = (file.and_then(|mut file| file.write_all(script.as_bytes()).map(|()| file)))
            .map_err(|cause| Error::new(format!("cannot write a query: {cause}")))?;
        process::solver_output(
            &program,
            &[&arguments[..], &[file.path().display().to_string()]].concat(),
            timeout,
        )
    }))
}

/// Writes a query to a file. Its name keeps only safe characters of `name`, and a hash keeps such names apart.
fn write_query(folder: &Path, file: &str, name: &str, script: &str) -> Result<()> {
    let harmless = name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._".contains(it), "_");
    let end = harmless[harmless.len().saturating_sub(NAME_LENGTH)..].trim_start_matches('.');
    let path = folder.join(format!("{end}.{:08x}.smt2", FixedState::default().hash_one((file, name)) as u32));
    let script = format!("; {}\n{script}", crate::report::text::Plain(file));
    std::fs::write(&path, script)
        .map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))
}
