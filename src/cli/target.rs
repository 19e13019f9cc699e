//! The flags that say what to compile for, and how much the selector may know.

use clap::Parser;

use super::{status, with_two_dashes};
use crate::known_bits::{Analysis, Precision};
use crate::lowering::{Assertion, SretPolicy};
use crate::report::text::Word;
use crate::target::{Cpu, Llvm, Space};
use crate::{Assumption, Error, Experiments, Options, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Target and model")]
pub struct TargetFlags {
    /// The processor; a function's "target-cpu" wins over it [default: fiji]
    #[arg(long, value_name = "CPU")]
    mcpu: Option<Cpu>,
    /// Features to switch on or off, such as +enable-flat-scratch
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// The triple, in place of the file's own
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The optimisation level, from 0 to 3 [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    opt_level: Option<u8>,
    /// The memory to report: private, local, region, global, constant, flat, buffer or all [default: private]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = spaces)]
    space: Vec<&'static [Space]>,
    /// Whose selector to model: 22 or 24 [default: the nearest to the installed llc]
    #[arg(long, value_name = "VERSION")]
    llvm: Option<Llvm>,
    /// How facts reach a demoted return: opaque, live-out or target-hook [default: live-out]
    #[arg(long, value_name = "POLICY")]
    sret: Option<SretPolicy>,
    /// What is asserted of an incoming sret pointer: zext:N, sext:N or none
    #[arg(long, value_name = "FACT")]
    sret_fact: Option<Assertion>,
    /// What the selector knows: llvm, or the best that is sound [default: llvm]
    #[arg(long, value_parser = precision)]
    precision: Option<Precision>,
    /// Experiments to switch on, such as nuw,inbounds, or all; `bitdag survey` lists them
    #[arg(long, value_name = "LIST")]
    with: Vec<Experiments>,
    /// A fact to take as given: a range such as %p=0..4096, or a pattern such as %i=0???...
    #[arg(long, value_name = "%NAME=FACT")]
    assume: Vec<Assumption>,
    /// The recursion limit of llvm precision [default: 6]
    #[arg(long, value_name = "DEPTH", value_parser = clap::value_parser!(u32).range(0..=Analysis::MAX_DEPTH.into()))]
    max_depth: Option<u32>,
    /// Fold without checking the base's sign, inbounds or nuw, which gives wrong code
    #[arg(long)]
    no_sign_check: bool,
}

impl TargetFlags {
    pub fn options(&self) -> Options {
        self.on_top_of(Options { on_warning: |message| status::warn(message), ..Options::default() })
    }

    /// Changes the settings that were given, and keeps the others.
    pub fn on_top_of(&self, base: Options) -> Options {
        let lists = [&base.features].into_iter().chain(&self.mattr).filter(|list| !list.is_empty());
        Options {
            cpu: self.mcpu.unwrap_or(base.cpu),
            features: lists.map(String::as_str).collect::<Vec<_>>().join(","),
            triple: self.mtriple.clone().or(base.triple),
            opt_level: self.opt_level.unwrap_or(base.opt_level),
            llvm: self.llvm.unwrap_or(base.llvm),
            sret: self.sret.clone().or(self.llvm.map(SretPolicy::of)).unwrap_or(base.sret),
            sret_fact: self.sret_fact.or(base.sret_fact),
            precision: self.precision.unwrap_or(base.precision),
            with: self.with.iter().fold(base.with, |all, &more| all | more),
            assume: [&base.assume[..], &self.assume].concat(),
            max_depth: self.max_depth.unwrap_or(base.max_depth),
            sign_check: base.sign_check && !self.no_sign_check,
            spaces: if self.space.is_empty() { base.spaces } else { self.space.concat() },
            spaces_are_given: base.spaces_are_given || !self.space.is_empty(),
            level_is_given: base.level_is_given || self.opt_level.is_some(),
            ..base
        }
    }
}

/// For a command that is about all of memory unless it is told otherwise.
pub fn every_space_is_default(flag: clap::Arg) -> clap::Arg {
    if flag.get_id() != "space" {
        return flag;
    }
    let help = flag.get_help().map(|help| help.to_string().replace(" [default: private]", ""));
    flag.default_value("all").help(help.unwrap_or_default())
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

/// Reads the value of `--before` or `--after`, which is `flag`.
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
