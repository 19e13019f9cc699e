//! Places in the program from which the IR was compiled.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::text::Plain;

/// What debug information says about an instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// The source file's path, as the compiler was given it.
    pub file: String,
    /// The directory that a relative `file` starts from; empty if that is not recorded.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub directory: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, or 0 for the whole line.
    pub column: u32,
    /// The calls through which it was inlined, innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inlined_at: Vec<Self>,
}

impl Source {
    /// The file, line and column, as in `a.h:4:17`, without the calls that it was inlined through.
    pub(crate) fn position(&self) -> impl Display {
        fmt::from_fn(|f| {
            write!(f, "{}:{}", Plain(&self.file), self.line)?;
            if self.column == 0 { Ok(()) } else { write!(f, ":{}", self.column) }
        })
    }
}

/// `a.h:4:17, inlined at k.cl:10:5`.
impl Display for Source {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.position().fmt(f)?;
        self.inlined_at.iter().try_for_each(|call| write!(f, ", inlined at {}", call.position()))
    }
}
