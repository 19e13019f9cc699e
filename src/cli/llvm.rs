//! Finding the user's own `llc`, and the programs that come with it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::llc::{Llc, newest};
use super::{process, status};
use crate::{Error, Result};

/// The passes take minutes on the largest real programs, so this only ends an `llc` that hangs.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1800);

/// The flags that say which LLVM to run.
#[derive(clap::Args)]
pub struct LlvmFlags {
    /// The llc to run [default: llc from the PATH, or else the newest llc-N there]
    #[arg(long, value_name = "PATH")]
    llc: Option<PathBuf>,
    /// How long llc may take on one file [default: 1800]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    #[arg(skip)]
    named: OnceLock<Result<Llc>>,
    /// The `llc` on the PATH, or why there is none that will do.
    #[arg(skip)]
    installed: OnceLock<Result<Llc, String>>,
}

impl LlvmFlags {
    pub fn given_timeout(&self) -> Option<Duration> {
        self.timeout.map(|seconds| Duration::from_secs(seconds.into()))
    }

    fn timeout(&self) -> Duration {
        self.given_timeout().unwrap_or(DEFAULT_TIMEOUT)
    }

    /// The `llc` that `--llc` names, which must exist, or else the installed one, if there is one.
    pub fn llc_if_any(&self) -> Result<Option<Llc>> {
        let Some(given) = &self.llc else { return Ok(self.installed().clone().ok()) };
        let find = || {
            let program = which::which(given).map_err(|_| {
                Error::new(format!("cannot run '{}': there is no such program; check --llc", given.display()))
            })?;
            Ok(Llc::new(program, self.timeout()))
        };
        self.named.get_or_init(find).clone().map(Some)
    }

    pub fn llc(&self) -> Result<Llc> {
        let missing =
            || Error::new(format!("{}; install LLVM, or name an llc with --llc", self.why_no_llc()));
        self.llc_if_any()?.ok_or_else(missing)
    }

    pub fn why_no_llc(&self) -> &str {
        self.installed().as_ref().err().map_or("", String::as_str)
    }

    fn installed(&self) -> &Result<Llc, String> {
        self.installed.get_or_init(|| {
            let mut first_unfit = None;
            for program in which::which("llc").ok().into_iter().chain(newest("llc")) {
                let llc = Llc::new(program, self.timeout());
                let Some(why) = llc.why_unfit() else { return Ok(llc) };
                first_unfit.get_or_insert(why);
            }
            Err(first_unfit.unwrap_or_else(|| "there is no llc on the PATH".to_owned()))
        })
    }

    /// Another of LLVM's programs: the one beside `llc`, or else the newest that is installed.
    fn tool(&self, name: &str) -> Result<Option<PathBuf>> {
        let beside = |llc: &Path| {
            let name = llc.file_name()?.to_str()?.replacen("llc", name, 1);
            which::which(llc.with_file_name(name)).ok().filter(|it| it != llc)
        };
        let found = self.llc_if_any()?.and_then(|llc| beside(&llc.program));
        Ok(found.or_else(|| newest(name).or_else(|| which::which(name).ok())))
    }

    /// What one of LLVM's other programs prints.
    pub fn run_tool(&self, name: &str, arguments: &[String], input: &str) -> Result<String> {
        let missing =
            || Error::new(format!("there is no {name} beside llc or on the PATH; install LLVM's tools"));
        process::output(&self.tool(name)?.ok_or_else(missing)?, arguments, input.as_bytes(), self.timeout())
    }

    /// Turns bitcode into text.
    pub fn disassemble(&self, bitcode: &[u8]) -> Result<String> {
        let missing = "this is LLVM bitcode, and there is no llvm-dis on the PATH to read it; install LLVM";
        let program = self.tool("llvm-dis")?.ok_or_else(|| Error::new(missing))?;
        let advice = "if the bitcode is from a newer LLVM, name that LLVM's llc with --llc";
        let text = process::output(&program, &[], bitcode, self.timeout())
            .map_err(|cause| Error::new(format!("{cause}\n{advice}")))?;
        status::warn(format_args!(
            "the lines of bitcode are those that `{} < FILE` prints",
            program.display()
        ));
        Ok(text)
    }
}
