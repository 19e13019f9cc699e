//! The flags that say what to compile for, and how much the selector may know.

use clap::Parser;

use super::{status, with_two_dashes};
use crate::known_bits::{Analysis, Precision};
use crate::lowering::{Assertion, SretPolicy};
use crate::report::text::Word;
use crate::targets::{Cpu, Llvm, Space};
use crate::{Assumption, Error, Experiments, Options, Result};

/// The flags that mean what they mean to llc.
#[derive(Clone, clap::Args)]
pub struct ProcessorFlags {
    /// The processor; a function's "target-cpu" wins over it [default: llc's own]
    #[arg(long, value_name = "CPU")]
    mcpu: Option<Cpu>,
    /// Features to switch on or off, such as +enable-flat-scratch
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// The triple, in place of the file's own
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
}

/// The flags that bear on the known bits of a graph that is already built.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Target and model")]
pub struct AnalysisFlags {
    #[command(flatten)]
    processor: ProcessorFlags,
    /// Whose selector to model: 22 or 24 [default: the nearest to the installed llc]
    #[arg(long, value_name = "VERSION")]
    pub llvm: Option<Llvm>,
    /// What the selector knows: llvm, or the best that is sound [default: llvm]
    #[arg(long, value_parser = precision)]
    precision: Option<Precision>,
    /// Experiments to switch on, such as nuw,inbounds, or all; `bitdag survey` lists them
    #[arg(long, value_name = "LIST")]
    with: Vec<Experiments>,
    /// The recursion limit of llvm precision [default: 6]
    #[arg(long, value_name = "DEPTH", value_parser = clap::value_parser!(u32).range(0..=Analysis::MAX_DEPTH.into()))]
    max_depth: Option<u32>,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Target and model")]
pub struct TargetFlags {
    #[command(flatten)]
    pub analysis: AnalysisFlags,
    /// The optimisation level, from 0 to 3 [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    opt_level: Option<u8>,
    /// The memory to report: private, local, region, global, constant, flat, buffer or all [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = spaces)]
    pub space: Vec<&'static [Space]>,
    /// How facts reach a demoted return: opaque, live-out or target-hook [default: that LLVM's, or live-out with no llc]
    #[arg(long, value_name = "POLICY")]
    pub sret: Option<SretPolicy>,
    /// What is asserted of an incoming sret pointer: zext:N, sext:N or none
    #[arg(long, value_name = "FACT")]
    sret_fact: Option<Assertion>,
    /// A fact to take as given: a range such as %p=0..4096, or a pattern such as %i=0???...
    #[arg(long, value_name = "%NAME=FACT")]
    assume: Vec<Assumption>,
    /// Fold without checking the base's sign, inbounds or nuw, which gives wrong code
    #[arg(long)]
    no_sign_check: bool,
}

impl ProcessorFlags {
    fn followed_by(self, side: Self) -> Self {
        Self {
            mcpu: side.mcpu.or(self.mcpu),
            mattr: [self.mattr, side.mattr].concat(),
            mtriple: side.mtriple.or(self.mtriple),
        }
    }

    pub fn on_top_of(&self, base: Options) -> Options {
        let features: Vec<_> =
            self.mattr.iter().map(String::as_str).filter(|list| !list.is_empty()).collect();
        let (cpu, triple) = (self.mcpu.unwrap_or(base.cpu), self.mtriple.clone());
        Options {
            cpu,
            features: features.join(","),
            triple,
            on_warning: |message| status::warn(message),
            ..base
        }
    }
}

impl AnalysisFlags {
    fn followed_by(self, side: Self) -> Self {
        Self {
            processor: self.processor.followed_by(side.processor),
            llvm: side.llvm.or(self.llvm),
            precision: side.precision.or(self.precision),
            with: [self.with, side.with].concat(),
            max_depth: side.max_depth.or(self.max_depth),
        }
    }

    pub fn on_top_of(&self, base: Options) -> Options {
        let base = self.processor.on_top_of(base);
        Options {
            llvm: self.llvm.unwrap_or(base.llvm),
            precision: self.precision.unwrap_or(base.precision),
            with: self.with.iter().fold(base.with, |all, &more| all | more),
            max_depth: self.max_depth.unwrap_or(base.max_depth),
            ..base
        }
    }
}

impl TargetFlags {
    /// These flags followed by those of one side of a comparison, which win.
    pub fn followed_by(&self, side: Self) -> Self {
        let common = self.clone();
        Self {
            analysis: common.analysis.followed_by(side.analysis),
            opt_level: side.opt_level.or(common.opt_level),
            space: if side.space.is_empty() { common.space } else { side.space },
            sret: side.sret.or(common.sret),
            sret_fact: side.sret_fact.or(common.sret_fact),
            assume: [common.assume, side.assume].concat(),
            no_sign_check: common.no_sign_check || side.no_sign_check,
        }
    }

    /// Changes the settings that were given, and keeps the others.
    pub fn on_top_of(&self, base: Options) -> Options {
        let base = self.analysis.on_top_of(base);
        Options {
            opt_level: self.opt_level.unwrap_or(base.opt_level),
            sret: self.sret.clone().or(self.analysis.llvm.map(SretPolicy::of)).unwrap_or(base.sret),
            sret_fact: self.sret_fact,
            assume: self.assume.clone(),
            sign_check: !self.no_sign_check,
            spaces: if self.space.is_empty() { base.spaces } else { self.space.concat() },
            forced_level: self.opt_level,
            ..base
        }
    }
}

fn spaces(text: &str) -> Result<&'static [Space]> {
    let named = Space::ALL.chunks(1).find(|one| Word(one[0]).to_string() == text);
    named.or((text == "all").then_some(Space::ALL)).ok_or_else(|| {
        let names: Vec<_> = Space::ALL.iter().map(|space| Word(space).to_string()).collect();
        Error::new(format!("'{text}' is not {} or all", names.join(", ")))
    })
}

fn precision(text: &str) -> Result<Precision> {
    match text {
        "llvm" => Ok(Precision::Llvm),
        "best" => Ok(Precision::Best),
        _ => Err(Error::new(format!("'{text}' is not llvm or best"))),
    }
}

/// Parses `value` as a list of flags. `flag` is `--before` or `--after`, for the error message.
pub fn side_flags<T: clap::Args>(flag: &str, value: &str) -> Result<T> {
    #[derive(Parser)]
    #[command(no_binary_name = true, disable_help_flag = true, args_override_self = true)]
    struct Side<T: clap::Args> {
        #[command(flatten)]
        flags: T,
    }
    let side = Side::try_parse_from(with_two_dashes(value.split_whitespace()));
    side.map(|side| side.flags).map_err(|cause| {
        let message = cause.to_string();
        let first = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Error::new(format!("in {flag} '{value}': {first}"))
    })
}
