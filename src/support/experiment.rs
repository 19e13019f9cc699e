//! The experiments by name. Each layer asks whether its own are switched on.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// One sound change that a patch could make to LLVM. `docs/experiments.md` says what each assumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Experiment {
    /// The ranges and alignments that the IR states, on any value.
    Ranges,
    /// Facts that a loop keeps, for its phis.
    LoopPhis,
    /// Facts for phis of pointers, as for those of integers.
    PointerPhis,
    /// The facts of an `sret` parameter, beyond the entry block.
    WrittenSret,
    /// All known bits cross blocks, assertions and pairs, and not only the leading ones.
    PassThrough,
    /// Queries of any depth.
    NoDepthLimit,
    /// Sharper rules for arithmetic, comparisons and the target's nodes.
    SharpArithmetic,
    /// `llvm.assume`, and the conditions of the branches that lead to a block.
    Conditions,
    /// The ranges of a counted loop's induction variables.
    LoopBounds,
    /// Facts pass a `freeze` of what cannot be poison.
    Noundef,
    /// MUBUF and gfx6's LDS accept any base whose offset is added with `nuw`.
    Nuw,
    /// A base is accepted if it lies in the object that is accessed.
    Inbounds,
    /// The bits of an `xor`'s constant that overlap nothing become the immediate.
    XorSplit,
    /// A base is accepted if every run also accesses that address, or one a little below.
    Neighbours,
    /// A constant inside an address becomes the immediate, if no extension hides it or its sum cannot wrap.
    ConstantSplit,
    /// The address of a kernel's dynamic LDS is a constant.
    LdsAddress,
    /// A far offset is split, so that accesses near each other share one add.
    SharedBase,
}

impl Experiment {
    /// The experiments before `Nuw` add facts, and the rest change a rule.
    const ALL: &[Self] = &[
        Self::Ranges,
        Self::LoopPhis,
        Self::PointerPhis,
        Self::WrittenSret,
        Self::PassThrough,
        Self::NoDepthLimit,
        Self::SharpArithmetic,
        Self::Conditions,
        Self::LoopBounds,
        Self::Noundef,
        Self::Nuw,
        Self::Inbounds,
        Self::XorSplit,
        Self::Neighbours,
        Self::ConstantSplit,
        Self::LdsAddress,
        Self::SharedBase,
    ];
}

impl fmt::Display for Experiment {
    /// The name that `--with` takes.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Experiment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|experiment| experiment.to_string() == text).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(Self::to_string).collect();
            Error::new(format!("'{text}' is not an experiment; they are {} and all", names.join(", ")))
        })
    }
}

/// A set of experiments. It is read and printed as `--with` takes it, and is a list in JSON.
///
/// ```
/// use bitdag::{Experiment, Experiments};
///
/// let mut options = bitdag::Options::default();
/// options.with = "nuw,inbounds".parse()?;
/// assert_eq!(options.with, Experiments::from(Experiment::Nuw) | Experiment::Inbounds.into());
/// # Ok::<(), bitdag::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<Experiment>", into = "Vec<Experiment>")]
pub struct Experiments(u32);

impl Experiments {
    /// Every experiment of this release.
    pub fn all() -> Self {
        Experiment::ALL.iter().copied().collect()
    }

    /// Whether it holds the experiment.
    #[inline]
    pub fn has(self, experiment: Experiment) -> bool {
        self.0 & Self::from(experiment).0 != 0
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }

    /// The experiments in the set: first those that add facts, and then those that change a rule.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Experiment> + Clone {
        Experiment::ALL.iter().copied().filter(move |&experiment| self.has(experiment))
    }

    pub(crate) fn without(self, others: impl Into<Self>) -> Self {
        Self(self.0 & !others.into().0)
    }

    /// Whether it holds each of `others`.
    pub(crate) fn includes(self, others: Self) -> bool {
        others.without(self).is_empty()
    }

    /// The experiments in the set that add facts.
    pub(crate) fn facts(self) -> Self {
        Self(self.0 & (Self::from(Experiment::Nuw).0 - 1))
    }
}

impl From<Experiment> for Experiments {
    #[inline]
    fn from(experiment: Experiment) -> Self {
        Self(1 << experiment as u32)
    }
}

impl From<Vec<Experiment>> for Experiments {
    fn from(list: Vec<Experiment>) -> Self {
        list.into_iter().collect()
    }
}

impl From<Experiments> for Vec<Experiment> {
    fn from(set: Experiments) -> Self {
        set.iter().collect()
    }
}

impl BitOr for Experiments {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Experiment> for Experiments {
    fn from_iter<T: IntoIterator<Item = Experiment>>(experiments: T) -> Self {
        experiments.into_iter().map(Self::from).fold(Self::default(), Self::bitor)
    }
}

impl FromStr for Experiments {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split(',').map(str::trim).try_fold(Self::default(), |set, name| {
            Ok(set | if name == "all" { Self::all() } else { name.parse::<Experiment>()?.into() })
        })
    }
}

impl fmt::Display for Experiments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::all() {
            return f.write_str("all");
        }
        f.write_str(&self.iter().map(|experiment| experiment.to_string()).collect::<Vec<_>>().join(","))
    }
}
