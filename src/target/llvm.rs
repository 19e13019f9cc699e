//! The releases of LLVM whose selector is modelled.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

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
    pub fn nearest(major: u32) -> Self {
        let newest_first = Self::ALL.iter().copied().rev();
        newest_first.min_by_key(|&llvm| u32::from(llvm).abs_diff(major)).unwrap_or_default()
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
