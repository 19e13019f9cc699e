//! What the viewer shows of one function.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::picture::{Card, Layout};
use crate::report::explanation::{Group, Lost};
use crate::report::proof::{Judged, Verdict};
use crate::report::{Access, Change, Compared, Counts, Detail, Setting};
use crate::support::demangle;

/// One function under one setting, or under two.
#[derive(Serialize)]
pub(crate) struct View {
    pub file: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub demangled: Option<String>,
    /// The setting of the last side.
    #[serde(flatten)]
    pub setting: Setting,
    /// The setting of each side. The page gets only their processors.
    #[serde(rename = "cpus", serialize_with = "cpus")]
    pub sides: Vec<Setting>,
    /// In a survey, the name of the bar for which this view is an example.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    pub counts: Counts,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Whether the page lists the function. An unlisted one only adds to the totals.
    #[serde(skip)]
    pub is_listed: bool,
    #[serde(skip)]
    pub rows: Vec<Row>,
}

fn cpus<S: Serializer>(sides: &[Setting], json: S) -> Result<S::Ok, S::Error> {
    json.collect_seq(sides.iter().map(|side| &side.cpu))
}

/// One row of a view: the accesses that move the same bytes on each side.
pub(crate) struct Row {
    /// The word that `compare` uses for the change, such as "gained", if the sides differ.
    pub(super) change: Option<&'static str>,
    pub(super) sides: Vec<Option<Shown>>,
}

/// One access under one setting.
pub(crate) struct Shown {
    pub access: Access,
    pub is_missed: bool,
    /// The text of its line of IR.
    pub quoted: Option<String>,
    pub cause: Arc<Cause>,
    pub cards: Vec<Arc<Card>>,
    pub layout: Layout,
    pub proof: Option<Proved>,
}

/// What `explain` says of an access's group: its lines, each with its label.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Cause(pub(super) Vec<(&'static str, String)>);

/// What `prove` says of an access.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Proved {
    pub(super) verdict: Verdict,
    offset: i64,
    why: Option<String>,
    counterexample: Option<String>,
}

impl View {
    pub fn new(file: &str, compared: Compared, sides: Vec<Setting>, detail: Detail) -> Self {
        let is_listed = compared.has_row(detail);
        let Compared { name, setting, counts, notes, .. } = compared;
        let (file, demangled, rows) = (file.to_owned(), demangle::full(&name), Vec::new());
        Self { file, name, demangled, setting, sides, topic: None, counts, notes, is_listed, rows }
    }

    /// The accesses of a view that has one side.
    pub fn accesses(&self) -> impl Iterator<Item = &Shown> {
        self.rows.iter().filter_map(|row| row.sides[0].as_ref())
    }

    /// Attaches each verdict to the access with its number, in a view that has one side.
    pub fn add_proofs(&mut self, proofs: impl Iterator<Item = (usize, Judged)>) {
        for (number, Judged { verdict, offset, why, counterexample, .. }) in proofs {
            let counterexample = counterexample.map(|run| run.to_string().trim_end().to_owned());
            let shown = self.rows[number].sides[0].as_mut().expect("one side has every access");
            shown.proof = Some(Proved { verdict, offset, why, counterexample });
        }
    }
}

impl Row {
    pub fn new(sides: Vec<Option<Shown>>) -> Self {
        let [before, after] = [&sides[0], &sides[sides.len() - 1]].map(|it| it.as_ref().map(|it| &it.access));
        Self { change: Some(Change::new(before, after)).filter(Change::differs).map(|it| it.word()), sides }
    }
}

impl From<&Group> for Cause {
    fn from(group: &Group) -> Self {
        let placed = |Lost { node, why, .. }: &Lost| match (node.line, node.location.as_ref()) {
            (Some(line), Some(location)) => format!("line {line}, at {location}: {why}"),
            (Some(line), None) => format!("line {line}: {why}"),
            _ => why.clone(),
        };
        let mut lines = Vec::from_iter(group.cost_lines().into_iter().map(|cost| ("cost", cost)));
        lines.push(("rule", group.rule.clone()));
        lines.extend(group.not_scalar.iter().map(|it| ("lanes", placed(it))));
        lines.extend(group.lost.iter().map(|it| ("lost", placed(it))));
        lines.extend(group.fixes().into_iter().map(|fix| ("fix", fix)));
        Self(lines)
    }
}
