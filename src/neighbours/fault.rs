//! A modelled back-end fault, as `regprops`, `dxil-types` and `rename-subregs` report it.

use std::fmt;

use serde::Serialize;

/// Something that LLVM would get wrong on input that is itself well formed.
///
/// It prints as `fault: KIND at PLACE: explanation`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// A stable name for the fault, such as `unrecorded-lanes`.
    pub kind: &'static str,
    /// Where it strikes, in the input's own names.
    pub at: String,
    /// An explanation for people. Its wording may change.
    pub message: String,
}

impl Fault {
    pub(crate) fn new(kind: &'static str, at: impl Into<String>, message: impl Into<String>) -> Self {
        Self { kind, at: at.into(), message: message.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fault: {} at {}: {}", self.kind, self.at, self.message)
    }
}
