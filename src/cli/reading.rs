//! The flags that say how to take a file of IR.

use std::path::Path;

use super::input;
use super::llvm::LlvmFlags;
use super::target::TargetFlags;
use crate::{Options, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct ReadingFlags {
    /// Answer once for each RUN line that runs llc, with its flags; those given here win
    #[arg(long)]
    pub run_lines: bool,
    /// Run llc's IR passes first, and model what they leave
    #[arg(long)]
    pub passes: bool,
    /// Take the IR as it is written
    #[arg(long, overrides_with = "passes")]
    no_passes: bool,
    #[command(flatten)]
    pub llvm: LlvmFlags,
}

impl ReadingFlags {
    pub fn options(&self, target: &TargetFlags) -> Result<Options> {
        let llc = self.passes.then(|| self.llvm.llc()).transpose()?;
        let passes = llc.map(|llc| llc.into_passes(self.run_lines));
        Ok(Options { run_lines: self.run_lines, passes, ..target.options() })
    }

    /// As [`input::with_text`], but bitcode is turned into text.
    pub fn with_ir<T>(&self, path: &Path, work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        input::with_text_or(path, |bitcode| self.llvm.disassemble(bitcode), work)
    }
}
