//! The releases of LLVM whose selector is modelled, and the table of what changed between them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::support::experiment::{Experiment, Experiments};

/// A release of LLVM whose instruction selector is modelled. In JSON it is its major version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
#[non_exhaustive]
pub enum Llvm {
    /// LLVM 22.
    #[default]
    V22 = 22,
    /// LLVM 24.
    V24 = 24,
}

impl Llvm {
    /// Every modelled release, oldest first.
    pub const ALL: &[Self] = &[Self::V22, Self::V24];

    /// The modelled release that is nearest to a major version, or the newer of two that are equally near.
    #[cfg(feature = "cli")]
    pub(crate) fn nearest(major: u32) -> Self {
        let newest_first = Self::ALL.iter().copied().rev();
        newest_first.min_by_key(|&llvm| u32::from(llvm).abs_diff(major)).unwrap_or_default()
    }
}

macro_rules! changes {
    ($($(#[doc = $sentence:literal])+ $name:ident: $first:ident;)*) => {
        /// A way in which LLVM has changed since the oldest modelled release. The code that it bears on asks
        /// for it by name, and nothing else compares releases.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Change {
            $($(#[doc = $sentence])+ $name,)*
        }

        impl Llvm {
            /// Whether this release has the change.
            pub(crate) fn has(self, change: Change) -> bool {
                self >= match change {
                    $(Change::$name => Self::$first,)*
                }
            }
        }
    };
}

// A row is what changed, its name, and the first modelled release that has it. `docs/model.md` lists them too.
changes! {
    /// The target asserts its fact about a demoted return's pointer again at each return.
    SretHook: V24;
    /// Calls pass 16-bit lanes in pairs on gfx6 and gfx7 too.
    PackedHalves: V24;
    /// The range of a call's result gives its leading zeros even if it does not start at 0.
    RangesAboveZero: V24;
    /// `readfirstlane` of a constant is that constant.
    ConstantFirstLane: V24;
    /// Each end of a `memcpy` or `memmove` keeps its own alignment, and no longer takes the lesser.
    SeparateCopyAlignments: V24;
    /// On gfx1250, a zero-extended offset goes beside a scalar base only if it is not negative as a word.
    SignedOffsetCheck: V24;
    /// On gfx1250, the constant of a divergent `s.buffer.load` offset folds only if the sum cannot wrap.
    ScalarBufferWrapCheck: V24;
    /// `SeparateConstOffsetFromGEP` does what the experiment `xor-split` does.
    XorSplit: V24;
}

impl Llvm {
    /// The experiments that this release has not already adopted.
    pub(crate) fn lacking(self) -> Experiments {
        let is_landed = |experiment| experiment == Experiment::XorSplit && self.has(Change::XorSplit);
        Experiments::all().iter().filter(|&experiment| !is_landed(experiment)).collect()
    }
}

impl From<Llvm> for u32 {
    fn from(llvm: Llvm) -> Self {
        llvm as Self
    }
}

impl TryFrom<u32> for Llvm {
    type Error = Error;

    fn try_from(major: u32) -> Result<Self, Error> {
        major.to_string().parse()
    }
}

impl FromStr for Llvm {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|llvm| llvm.to_string() == text).ok_or_else(|| {
            let modelled: Vec<_> = Self::ALL.iter().map(Self::to_string).collect();
            Error::new(format!("'{text}' is not a modelled LLVM; those are {}", modelled.join(" and ")))
        })
    }
}

impl fmt::Display for Llvm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        u32::from(*self).fmt(f)
    }
}
