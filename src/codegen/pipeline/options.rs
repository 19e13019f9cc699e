//! The settings of a run.

use std::fmt;
use std::sync::Arc;

use crate::known_bits::{Analysis, Precision, Rule};
use crate::lowering::{Assertion, Assumption, SretPolicy};
use crate::support::experiment::Experiments;
use crate::targets::{Cpu, Llvm, Space};
use crate::{Error, Result};

/// What to compile for, and how much the selector may know.
///
/// The default takes IR as it is written, with LLVM 22's selector and the `live-out` patch.
///
/// ```
/// let mut options = bitdag::Options::default();
/// options.cpu = "gfx900".parse()?;
/// options.opt_level = 0;
/// # Ok::<(), bitdag::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// `-mcpu`. A function's `"target-cpu"` attribute wins over it.
    pub cpu: Cpu,
    /// `-mattr`, such as `+enable-flat-scratch`. It is applied after `"target-features"`.
    pub features: String,
    /// `-mtriple`, which wins over the file's own. Its OS matters, and its processor if `cpu` is the default.
    pub triple: Option<String>,
    /// From 0 to 3; the default is 2. Only 0 differs from the others.
    pub opt_level: u8,
    /// Whose selector is modelled. This leaves `sret` as it is; [`Options::released`] sets both.
    pub llvm: Llvm,
    /// `-amdgpu-scalarize-global-loads`, which is on by default.
    pub scalarize_global_loads: bool,
    /// How facts about a demoted return's pointer reach the return.
    pub sret: SretPolicy,
    /// Replaces what the target asserts about an incoming sret pointer.
    pub sret_fact: Option<Assertion>,
    /// The precision of the selector's questions.
    pub precision: Precision,
    /// The recursion limit of `llvm` precision; LLVM's is 6, and the most is 64.
    pub max_depth: u32,
    /// The experiments that are switched on, besides those of `precision`.
    pub with: Experiments,
    /// What the user states about values of the IR.
    pub assume: Vec<Assumption>,
    /// Known-bits rules of the user's own, for the selector.
    pub rules: Vec<Rule>,
    /// Whether a base must be proved non-negative where the hardware needs that.
    /// Switching this off gives wrong code, which `verify` shows.
    pub sign_check: bool,
    /// The spaces whose accesses are reported. The default is all.
    pub spaces: Vec<Space>,
    /// Whether the text is a lit test, to be answered once for each `RUN` line that runs `llc`.
    /// A field that is not at its default wins over the line's flag.
    pub run_lines: bool,
    /// Runs LLVM's IR passes first, so that what they leave is modelled. IR in the wrapping of MIR has had
    /// them, and a `RUN` line may start after them.
    pub passes: Option<Passes>,
    /// Hears of each setting that has no effect, such as a feature that is not modelled. The default ignores them.
    pub on_warning: fn(&str),
    /// The `-O` of the command line. It wins over a `RUN` line's even if it is the default level.
    pub(crate) forced_level: Option<u8>,
}

/// A way to run LLVM's IR passes, since the library starts no program itself.
#[derive(Clone)]
pub struct Passes {
    pub(crate) llc: Arc<Llc>,
    /// The major version of that `llc`, for reports to name.
    pub(crate) version: Option<u32>,
    /// Hears that a `RUN` line is skipped because `llc` failed on it.
    pub(crate) on_failed_run_line: fn(),
}

type Llc = dyn Fn(&str, &[String]) -> Result<String> + Send + Sync;

impl Passes {
    /// `llc` gets IR text and arguments, and gives what a real `llc` prints for those.
    pub fn new(llc: impl Fn(&str, &[String]) -> Result<String> + Send + Sync + 'static) -> Self {
        Self { llc: Arc::new(llc), version: None, on_failed_run_line: || {} }
    }
}

impl fmt::Debug for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Passes")
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cpu: Cpu::default(),
            features: String::new(),
            triple: None,
            opt_level: 2,
            llvm: Llvm::default(),
            scalarize_global_loads: true,
            sret: SretPolicy::default(),
            sret_fact: None,
            precision: Precision::Llvm,
            max_depth: 6,
            with: Experiments::default(),
            assume: Vec::new(),
            rules: Vec::new(),
            sign_check: true,
            spaces: Space::ALL.to_vec(),
            run_lines: false,
            passes: None,
            on_warning: |_| {},
            forced_level: None,
        }
    }
}

impl Options {
    /// The selector of an LLVM as it was released, with that LLVM's sret policy.
    pub fn released(llvm: Llvm) -> Self {
        Self { llvm, sret: SretPolicy::of(llvm), ..Self::default() }
    }

    pub(crate) fn experiments(&self) -> Experiments {
        self.with | self.precision.experiments()
    }

    /// Whether the selector knows more than LLVM's does, under these experiments.
    pub(crate) fn adds_facts(&self, with: Experiments) -> bool {
        !(with.facts().is_empty() && self.assume.is_empty() && self.rules.is_empty())
    }

    /// Whether the selector is LLVM's own.
    pub(crate) fn is_plain(&self) -> bool {
        self.with.is_empty() && !self.adds_facts(self.experiments())
    }

    pub(crate) fn llvm_analysis(&self) -> Analysis {
        Analysis::new(Precision::Llvm).with_max_depth(self.max_depth)
    }

    /// An analysis with these experiments and the user's rules, which is yet to be told about a function.
    pub(crate) fn analysis(&self, with: Experiments) -> Analysis {
        self.rules.iter().cloned().fold(self.llvm_analysis().trying(with), Analysis::with_rule)
    }

    /// Refuses a setting that is out of range.
    pub(crate) fn check(&self) -> Result<()> {
        let (depth, most) = (self.max_depth, Analysis::MAX_DEPTH);
        if depth > most {
            return Err(Error::new(format!("max_depth is {depth}, and can be at most {most}")));
        }
        Ok(())
    }
}
