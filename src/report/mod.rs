//! Owned results that outlive the analysis. Their `serde` form is the JSON that commands print.
//!
//! Each prints as text with `{}`, and in colour with `{:#}`.

pub(crate) mod comparison;
mod conclusion;
mod cost;
#[cfg(feature = "cli")]
pub(crate) mod crosscheck;
pub mod dump;
pub mod explanation;
mod fold;
pub(crate) mod json;
pub mod proof;
mod setting;
mod settings;
mod skipped;
mod source;
pub mod stages;
pub mod survey;
pub(crate) mod text;
pub mod verification;

pub use comparison::{Change, Compared, Comparison, Counts, Detail, Regrouped, Unmatched};
pub use conclusion::Conclusion;
pub use cost::Cost;
pub use dump::Dump;
pub use explanation::Explanation;
pub use fold::{Access, AccessKind, Function, Report};
pub use json::Schema;
pub use proof::Proof;
pub use setting::Setting;
pub use settings::Settings;
pub use skipped::Skipped;
pub(crate) use skipped::{Answer, separate};
pub use source::Source;
pub use stages::Stages;
pub use survey::Survey;
pub(crate) use text::Name;
pub use verification::Verification;

/// What each report's `in_file` does to its answers, and to what it has skipped.
fn name_file<'r>(file: &str, answers: impl Iterator<Item = &'r mut String>, skipped: &'r mut [Skipped]) {
    answers.chain(skipped.iter_mut().map(|it| &mut it.file)).for_each(|name| file.clone_into(name));
}
