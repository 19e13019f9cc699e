//! The overall outcome of a check.

/// The overall outcome of a check. The conclusion of several checks is their `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conclusion {
    /// All that was asked was checked, and holds.
    Holds,
    /// No fault was found, but something was not checked or not decided, or there was nothing to check.
    NotChecked,
    /// A fault was found.
    Fault,
}

impl Conclusion {
    /// `is_whole` says that there was something to check, and that all of it was checked.
    pub(crate) fn of(has_fault: bool, is_whole: bool) -> Self {
        match (has_fault, is_whole) {
            (true, _) => Self::Fault,
            (false, false) => Self::NotChecked,
            (false, true) => Self::Holds,
        }
    }

    /// The conclusion of a report on IR and on logs, either of which it may lack.
    pub(super) fn of_parts(ir: Option<Self>, logs: Option<&super::Stages>) -> Self {
        ir.max(logs.map(super::Stages::conclusion)).unwrap_or(Self::NotChecked)
    }
}
