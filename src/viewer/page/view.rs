//! What the viewer shows of one function.

use serde::{Serialize, Serializer};

use super::shown::Shown;
use crate::commands::edits::Charge;
use crate::report::explanation::Edit;
use crate::report::proof::Judged;
use crate::report::{Change, Compared, Counts, Detail, Setting};
use crate::support::demangle;

/// One function under one setting, or under two.
#[derive(Serialize)]
pub(crate) struct View {
    pub file: String,
    #[serde(flatten)]
    pub names: Names,
    /// The setting of the last side.
    #[serde(flatten)]
    pub setting: Setting,
    /// The setting of each side. The page gets only their processors.
    #[serde(rename = "cpus", serialize_with = "cpus")]
    pub sides: Vec<Setting>,
    /// In a survey, the topic of the bar for which this view is an example.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    pub counts: Counts,
    /// One for each side, if the function is listed.
    pub costs: Vec<Costs>,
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

/// The names by which a link may ask for a function.
#[derive(Serialize)]
pub(crate) struct Names {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    demangled: Option<String>,
    /// The demangled name without its parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    bare: Option<String>,
}

impl Names {
    pub fn new(name: String) -> Self {
        Self { demangled: demangle::full(&name), bare: demangle::bare(&name), name }
    }
}

/// The address instructions of a function on one side, and the edits that would remove them.
#[derive(Clone, Serialize)]
pub(crate) struct Costs {
    pub instructions: usize,
    #[serde(skip)]
    pub charges: Vec<Charge>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
}

/// One row of a view: the accesses that move the same bytes on each side.
pub(crate) struct Row {
    /// The word that `compare` uses for the change, such as "gained", if the sides differ.
    pub(super) change: Option<&'static str>,
    pub(super) sides: Vec<Option<Shown>>,
}

impl View {
    pub fn new(file: &str, compared: Compared, sides: Vec<Setting>, detail: Detail) -> Self {
        // A doubtful function may have a change that the model does not see.
        let is_listed = compared.has_row(detail) || !compared.notes.is_empty();
        let Compared { name, setting, counts, notes, .. } = compared;
        let (file, names, costs, rows) = (file.to_owned(), Names::new(name), Vec::new(), Vec::new());
        Self { file, names, setting, sides, topic: None, counts, costs, notes, is_listed, rows }
    }

    /// The accesses of a view that has one side.
    pub fn accesses(&self) -> impl Iterator<Item = &Shown> {
        self.rows.iter().filter_map(|row| row.sides[0].as_ref())
    }

    /// Attaches each verdict to the access with its number, in a view that has one side.
    pub fn add_proofs(&mut self, proofs: impl Iterator<Item = (usize, Judged)>) {
        for (number, proof) in proofs {
            self.rows[number].sides[0].as_mut().expect("one side has every access").add_proof(proof);
        }
    }
}

impl Row {
    pub fn new(sides: Vec<Option<Shown>>) -> Self {
        let [before, after] = [&sides[0], &sides[sides.len() - 1]].map(|it| it.as_ref().map(|it| &it.access));
        Self { change: Some(Change::new(before, after)).filter(Change::differs).map(|it| it.word()), sides }
    }
}
