//! The demoted return pointer: what is recorded about it, and what the return asserts again.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::Facts;
use crate::Error;
use crate::dag::{Dag, Range, Value};
use crate::known_bits::{Known64, KnownBits};
use crate::targets::{Change, Llvm, Subtarget};

const POINTER_BITS: u32 = 32;

/// A fact about a value's high bits, in the form that the DAG can state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    /// No assertion.
    None,
    /// `AssertZext` from this many bits.
    Zext(u32),
    /// `AssertSext` from this many bits.
    Sext(u32),
}

impl Assertion {
    /// The assertion that restates a register's recorded facts.
    ///
    /// ```
    /// use bitdag::lowering::Assertion;
    ///
    /// assert_eq!(Assertion::rebuild(&"000?????".parse()?, 3), Assertion::Zext(5));
    /// assert_eq!(Assertion::rebuild(&"????????".parse()?, 3), Assertion::Sext(6));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rebuild(known: &KnownBits, sign_bits: u32) -> Self {
        Self::from_counts(known.width(), known.min_leading_zeros(), sign_bits)
    }

    pub(crate) fn from_counts(width: u32, leading_zeros: u32, sign_bits: u32) -> Self {
        // There is no `i0` to extend from, so a known zero falls to its sign bits.
        if (1..width).contains(&leading_zeros) {
            Self::Zext(width - leading_zeros)
        } else if sign_bits > 1 {
            Self::Sext(width - sign_bits.min(width) + 1)
        } else {
            Self::None
        }
    }

    /// What the ABI guarantees of an sret pointer, unless the user has `chosen` otherwise.
    pub(crate) fn about_sret(chosen: Option<Self>, target: &Subtarget) -> Self {
        chosen.unwrap_or(Self::Zext(POINTER_BITS - target.stack_high_zeros()))
    }

    /// What it says of a value of this width.
    pub(crate) fn facts(self, width: u32) -> Facts {
        match self {
            Self::Zext(from) if from < width => Facts::of_known(Known64::at_most(&((1 << from) - 1), width)),
            Self::Sext(from) if from < width => {
                Facts { sign_bits: width - from + 1, ..Facts::unknown(width) }
            }
            _ => Facts::unknown(width),
        }
    }

    /// Wraps `value` in the assertion, unless that says nothing at its width.
    #[track_caller]
    pub(crate) fn apply(self, dag: &mut Dag, value: Value) -> Value {
        let narrower = 1..dag.operand_ty(value).bits();
        match self {
            Self::Zext(from) if narrower.contains(&from) => dag.assert_zext(value, from),
            Self::Sext(from) if narrower.contains(&from) => dag.assert_sext(value, from),
            _ => value,
        }
    }

    /// The range of 32-bit values that satisfy the assertion.
    pub(crate) fn range(self) -> Option<Range> {
        match self {
            Self::Zext(from @ 1..POINTER_BITS) => Some(Range { start: 0, end: 1 << from }),
            Self::Sext(from @ 1..POINTER_BITS) => {
                let half = 1 << (from - 1);
                Some(Range { start: (1 << POINTER_BITS) - half, end: half })
            }
            _ => None,
        }
    }
}

impl FromStr for Assertion {
    type Err = Error;

    /// Reads `zext:N`, `sext:N` or `none`, about a 32-bit pointer.
    fn from_str(text: &str) -> Result<Self, Error> {
        let width = |digits: &str| digits.parse().ok().filter(|bits| (1..=POINTER_BITS).contains(bits));
        match text.split_once(':') {
            None if text == "none" => Some(Self::None),
            Some(("zext", digits)) => width(digits).map(Self::Zext),
            Some(("sext", digits)) => width(digits).map(Self::Sext),
            _ => None,
        }
        .ok_or_else(|| Error::new(format!("'{text}' is not zext:N, sext:N or none, with N from 1 to 32")))
    }
}

impl fmt::Display for Assertion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Zext(from) => write!(f, "zext:{from}"),
            Self::Sext(from) => write!(f, "sext:{from}"),
        }
    }
}

/// The hidden pointer as argument lowering sees it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DemotedPointer {
    /// Its known bits.
    pub known: KnownBits,
    /// Its sign bits.
    pub sign_bits: u32,
    /// The optimisation level, from 0 to 3.
    pub opt_level: u8,
}

/// How facts about the hidden pointer get from the arguments to a return.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum SretPolicy {
    /// They do not, as in LLVM 22.
    Opaque,
    /// Above `-O0` they are recorded as the demote register's live-out facts, and rebuilt.
    #[default]
    LiveOut,
    /// The target asserts its own fact again, at every level, as in LLVM 24.
    TargetHook,
    /// Your own rule for what a return may assert. `verify` checks it.
    Custom(Arc<dyn Fn(&DemotedPointer) -> Assertion + Send + Sync>),
}

impl SretPolicy {
    /// The policy that an LLVM was released with.
    pub fn of(llvm: Llvm) -> Self {
        if llvm.has(Change::SretHook) { Self::TargetHook } else { Self::Opaque }
    }

    /// A policy from a rule of your own.
    pub fn custom(rule: impl Fn(&DemotedPointer) -> Assertion + Send + Sync + 'static) -> Self {
        Self::Custom(Arc::new(rule))
    }
}

impl FromStr for SretPolicy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named =
            [Self::Opaque, Self::LiveOut, Self::TargetHook].into_iter().find(|p| p.to_string() == text);
        named.ok_or_else(|| Error::new(format!("'{text}' is not opaque, live-out or target-hook")))
    }
}

impl fmt::Display for SretPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Opaque => "opaque",
            Self::LiveOut => "live-out",
            Self::TargetHook => "target-hook",
            Self::Custom(_) => "custom",
        })
    }
}

impl fmt::Debug for SretPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
