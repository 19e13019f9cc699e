//! What `explain` says of an access's group, as the labelled lines above its picture.

use serde::Serialize;

use crate::report::explanation::{Group, Lost};
use crate::report::proof::Verdict;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Cause(pub(super) Vec<Line>);

/// A label, its text, and how that is set.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Line(pub &'static str, pub String, pub Font);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Font {
    Prose,
    Code,
}

impl Cause {
    pub fn new(group: &Group) -> Self {
        let prose = |label| move |text| Line(label, text, Font::Prose);
        let sharers = match group.accesses.len() {
            1 => String::new(),
            all => format!(", over {all} such accesses"),
        };
        let mut lines =
            Vec::from_iter(group.cost_lines().into_iter().map(|cost| prose("cost")(cost + &sharers)));
        lines.push(prose("rule")(group.rule.clone()));
        lines.extend(group.not_scalar.iter().flat_map(|lost| loss_lines("lanes", lost)));
        lines.extend(group.lost.iter().flat_map(|lost| loss_lines("lost", lost)));
        lines.extend(group.fixes().into_iter().map(prose("fix")));
        Self(lines)
    }

    /// The cause of a fold that the selector did not check. `explain` can only say that it may be wrong, but
    /// here there is a verdict.
    pub(super) fn of_unchecked_fold(&self, verdict: Verdict) -> Self {
        let outcome = match verdict {
            Verdict::Proved => "The proof shows that this fold is right all the same.",
            Verdict::Refuted => "The run above shows that this fold is wrong code.",
            _ => "The solver has not shown whether this fold is right.",
        };
        let mut cause = self.clone();
        for Line(_, rule, _) in cause.0.iter_mut().filter(|line| line.0 == "rule") {
            *rule = format!(
                "This offset folds only because --no-sign-check turns off a check of the base. {outcome}"
            );
        }
        cause
    }
}

/// The line of IR at which something is lost, its place in the source, and why.
fn loss_lines(label: &'static str, lost: &Lost) -> impl Iterator<Item = Line> {
    let Lost { node, why, .. } = lost;
    let quoted = node.line.zip(node.source.as_ref()).map(|(line, text)| format!("IR line {line}: {text}"));
    let places = quoted.into_iter().chain(node.location.as_ref().map(|location| format!("at {location}")));
    places.map(move |place| Line(label, place, Font::Code)).chain([Line(label, why.to_owned(), Font::Prose)])
}
