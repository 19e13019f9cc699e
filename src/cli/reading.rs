//! The flags that say how to take a file of IR, and what is done without them.

use std::path::Path;

use super::input;
use super::llvm::LlvmFlags;
use super::target::TargetFlags;
use crate::driver::{Readiness, runs};
use crate::syntax::lit;
use crate::{Error, Llvm, Options, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct ReadingFlags {
    /// Answer once for each RUN line that runs llc [default: if there is one, and no -mcpu]
    #[arg(long)]
    pub run_lines: bool,
    /// Answer once, whatever the RUN lines say
    #[arg(long, overrides_with = "run_lines")]
    no_run_lines: bool,
    /// Have llc run its IR passes first [default: unless the IR has been through them]
    #[arg(long)]
    passes: bool,
    /// Take the IR as it is written
    #[arg(long, overrides_with = "passes")]
    no_passes: bool,
    #[command(flatten)]
    pub llvm: LlvmFlags,
}

impl ReadingFlags {
    /// The options that the flags give, on top of the installed `llc`'s. [`Self::settle`] adapts them to each file.
    pub fn options(&self, target: &TargetFlags) -> Result<Options> {
        let needs_no_llc = self.no_passes && target.analysis.llvm.is_some();
        Ok(target.on_top_of(if needs_no_llc { Options::default() } else { self.installed()? }))
    }

    /// The options that answer for the installed `llc`, or the library's defaults if there is none.
    pub fn installed(&self) -> Result<Options> {
        let llc = if self.passes { Some(self.llvm.llc()?) } else { self.llvm.llc_if_any()? };
        let Some(llc) = llc else { return Ok(Options::default()) };
        let version = match llc.version() {
            // With `--no-passes` llc is not run again, so this is the only chance to report that it is broken.
            Err(cause) if self.no_passes => return Err(cause),
            version => version.ok().flatten(),
        };
        let released = Options::released(version.map(Llvm::nearest).unwrap_or_default());
        let passes = (!self.no_passes).then(|| llc.into_passes(version));
        Ok(Options { passes, ..released })
    }

    /// Whether a lit test is to be taken by its `RUN` lines.
    pub fn wants_run_lines(&self, sides: &[&Options]) -> bool {
        self.run_lines || !self.no_run_lines && sides.iter().all(|options| options.cpu.is_default())
    }

    /// Decides for one text whether its `RUN` lines are read, and whether the passes run.
    pub fn settle<const N: usize>(&self, text: &str, sides: [&Options; N]) -> Result<[Options; N]> {
        let wants_run_lines = self.wants_run_lines(&sides);
        // A broken `RUN` line that is not to be read is no error.
        let lines =
            lit::llc_runs(text).or_else(|cause| if wants_run_lines { Err(cause) } else { Ok(Vec::new()) })?;
        let run_lines = self.run_lines || wants_run_lines && !lines.is_empty();
        let readiness =
            if self.passes || self.no_passes { Readiness::Unknown } else { Readiness::of(text, &lines) };
        let sides = sides.map(|options| Options {
            run_lines,
            passes: options.passes.clone().filter(|_| readiness != Readiness::Ready),
            ..options.clone()
        });
        match readiness {
            // A test for another target would be skipped if there were an `llc`, so the lack of one is no error.
            Readiness::NeedsPasses(why)
                if sides[0].passes.is_none() && runs(text, &sides.each_ref())?.iter().any(Result::is_ok) =>
            {
                Err(Error::new(format!(
                    "llc's IR passes remove and merge many accesses, and {why}, but {}; install LLVM or name \
                     an llc with --llc, or give --no-passes to take the IR as it is written",
                    self.llvm.why_no_llc()
                )))
            }
            _ => Ok(sides),
        }
    }

    /// As [`Self::settle`], for a command that has one set of options.
    pub fn settle_one(&self, text: &str, options: &Options) -> Result<Options> {
        self.settle(text, [options]).map(|[settled]| settled)
    }

    /// As [`input::with_text`], but bitcode is turned into text.
    pub fn with_ir<T>(&self, path: &Path, work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let disassemble = |bitcode: &[u8]| self.llvm.disassemble(bitcode);
        input::with_source(path, |source, size| input::with_text_of(source, size, disassemble, work))
    }
}
