//! Owned results that outlive the analysis. Their `serde` form is the JSON that commands print.
//!
//! Each prints as text with `{}`, and in colour with `{:#}`.

/// Gives a report that lists `functions` its `in_file` and its `FromIterator`. The optional block joins the
/// report's other fields, from `part` into `all`.
macro_rules! per_file_report {
    ($report:ty $(, |$all:ident, $part:ident| $join_rest:block)?) => {
        impl $report {
            /// Names the file of every function.
            #[must_use]
            pub fn in_file(mut self, file: &str) -> Self {
                super::name_file(file, self.functions.iter_mut().map(|it| &mut it.file), &mut self.skipped);
                self
            }
        }

        /// Joins the reports of several files that were made with the same options.
        impl FromIterator<Self> for $report {
            fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
                parts.into_iter().fold(Self::default(), |mut all, part| {
                    $(let ($all, $part) = (&mut all, &part);
                    $join_rest)?
                    all.settings = Settings::join(all.settings, part.settings);
                    all.functions.extend(part.functions);
                    all.skipped.extend(part.skipped);
                    all
                })
            }
        }
    };
}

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
pub mod validation;
pub mod verification;

#[cfg(feature = "cli")]
pub(crate) use comparison::Detail;
pub use comparison::{Change, Compared, Comparison, Counts, Regrouped, Unmatched};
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
pub use validation::Validation;
pub use verification::Verification;

/// What each report's `in_file` does to its answers, and to what it has skipped.
fn name_file<'r>(file: &str, answers: impl Iterator<Item = &'r mut String>, skipped: &'r mut [Skipped]) {
    answers.chain(skipped.iter_mut().map(|it| &mut it.file)).for_each(|name| file.clone_into(name));
}
