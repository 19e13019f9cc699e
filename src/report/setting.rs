//! What a function was compiled for.

use serde::{Deserialize, Serialize};

use crate::targets::Space;

/// The processor and the `RUN` line for which a function has its answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setting {
    /// The processor; empty if the input does not show it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cpu: String,
    /// The spaces whose accesses are listed. Stored JSON without them lists private memory alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spaces: Vec<Space>,
    /// Whether `llc`'s IR passes were run on the function first.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub passes: bool,
    /// The line on which the `RUN` line starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<u32>,
    /// Those of the `RUN` line's flags that bear on the answer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub flags: String,
    /// The prefixes of the `CHECK` lines that were read for the `RUN` line.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prefixes: Vec<String>,
}

impl Setting {
    /// The spaces whose accesses are listed. Stored JSON that names none lists private memory alone.
    pub(crate) fn listed_spaces(&self) -> &[Space] {
        if self.spaces.is_empty() { &[Space::Private] } else { &self.spaces }
    }
}

pub(super) fn is_every_space(spaces: &[Space]) -> bool {
    Space::ALL.iter().all(|space| spaces.contains(space))
}

/// The phrase for functions with no listed access: "no such access" if some space is not reported.
pub(super) fn no_access<'a>(mut settings: impl Iterator<Item = &'a Setting>) -> &'static str {
    if settings.all(|setting| is_every_space(&setting.spaces)) { "no access" } else { "no such access" }
}
