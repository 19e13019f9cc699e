//! The rule that decided an access.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::support::experiment::Experiment;

/// Why an access has the immediate that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// Folded: the base's sign bit is known to be zero.
    BaseNonNegative,
    /// Folded: this hardware accepts a negative base.
    NoRangeCheck,
    /// Folded: the addition cannot wrap, so the base is no larger than a valid address.
    NoUnsignedWrap,
    /// Folded: with a small negative offset, only a non-negative base gives a valid address.
    SmallNegativeOffset,
    /// Folded only because the check of the base is switched off.
    SignCheckRemoved,
    /// The address is a constant, whose low bits are the immediate.
    ConstantAddress,
    /// The offset is too large, and the immediate holds what is left of it after an addition.
    SplitOffset,
    /// Not folded: the address has no constant part.
    NoOffset,
    /// Not folded: the base's sign bit is not known to be zero.
    BaseMayBeNegative,
    /// Not folded: the immediate cannot encode the offset.
    OffsetOutOfRange,
    /// Not folded: the constant is joined by an `or` whose operands may share a bit.
    OrMayOverlap,
    /// Not folded: the address is the private null pointer, -1.
    NullPointer,
    /// Folded: the base is the stack pointer, which goes in the scalar register and is not range-checked.
    StackPointer,
    /// Folded: the immediate can encode the offset, and nothing else is asked.
    OffsetFits,
    /// Folded: the step is `inbounds`, so the base lies in the aperture of the address.
    InBounds,
    /// Not folded: the step is not `inbounds`, so the base may lie in another aperture.
    NotInBounds,
    /// Not folded: the constant is added in 32 bits and may wrap, and the hardware's sum is wider.
    OffsetMayWrap,
    /// Not folded: the instruction has no immediate, or an erratum forbids its use.
    NoImmediate,
    /// Folded by the experiment `nuw`.
    Nuw,
    /// Folded by the experiment `inbounds`.
    Inbounds,
    /// Folded by the experiment `xor-split`.
    XorSplit,
    /// Folded by the experiment `neighbours`.
    Neighbours,
    /// Folded by the experiment `constant-split`.
    ConstantSplit,
    /// Folded by the experiment `lds-address`. The immediate may be 0.
    LdsAddress,
    /// Folded in part by the experiment `shared-base`.
    SharedBase,
}

impl Reason {
    /// The experiment whose rule it is.
    pub(crate) fn experiment(self) -> Option<Experiment> {
        match self {
            Self::Nuw => Some(Experiment::Nuw),
            Self::Inbounds => Some(Experiment::Inbounds),
            Self::XorSplit => Some(Experiment::XorSplit),
            Self::Neighbours => Some(Experiment::Neighbours),
            Self::ConstantSplit => Some(Experiment::ConstantSplit),
            Self::LdsAddress => Some(Experiment::LdsAddress),
            Self::SharedBase => Some(Experiment::SharedBase),
            _ => None,
        }
    }
}

impl fmt::Display for Reason {
    /// The name that reports use.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
