//! The size and the resource use of a function's code, as far as its assembly shows them.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// The measures of a function's code. Each is absent if the assembly does not show it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Cost {
    /// Machine instructions of every kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<u64>,
    /// `codeLenInByte`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_bytes: Option<u64>,
    /// `NumVgprs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vgprs: Option<u64>,
    /// `ScratchSize`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scratch_bytes: Option<u64>,
    /// The stores that spill a register to memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spills: Option<u64>,
    /// `Occupancy`: how many waves of a kernel fit on one SIMD. That of several functions is the least.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occupancy: Option<u64>,
}

const NAMES: [&str; 6] = ["instructions", "code bytes", "VGPRs", "scratch bytes", "spills", "occupancy"];

impl Cost {
    fn members(self) -> [Option<u64>; 6] {
        [self.instructions, self.code_bytes, self.vgprs, self.scratch_bytes, self.spills, self.occupancy]
    }

    fn merged(self, other: Self, merge: fn(Option<u64>, Option<u64>) -> Option<u64>) -> Self {
        let [instructions, code_bytes, vgprs, scratch_bytes, spills, occupancy] =
            std::array::from_fn(|index| merge(self.members()[index], other.members()[index]));
        Self { instructions, code_bytes, vgprs, scratch_bytes, spills, occupancy }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    /// Keeps only the measures that `other` has too.
    pub(super) fn comparable_with(self, other: Self) -> Self {
        self.merged(other, |own, other| other.and(own))
    }

    /// `instructions 70 -> 38 (-32), VGPRs 4`.
    pub(super) fn change_to(self, after: Self) -> String {
        let both = NAMES.into_iter().zip(self.members().into_iter().zip(after.members()));
        let parts = both.filter_map(|(name, (before, after))| match (before?, after?) {
            (before, after) if before == after => Some(format!("{name} {after}")),
            (before, after) => {
                Some(format!("{name} {before} -> {after} ({:+})", i128::from(after) - i128::from(before)))
            }
        });
        parts.collect::<Vec<_>>().join(", ")
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        let sums = self.merged(other, |own, other| own.into_iter().chain(other).reduce(u64::saturating_add));
        *self = Self { occupancy: self.occupancy.into_iter().chain(other.occupancy).min(), ..sums };
    }
}
