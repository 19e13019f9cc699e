//! The page's data. Accesses share most of what is shown of them, so each distinct part is stored once, in
//! a table, and named by its index there.

use std::hash::Hash;

use hashbrown::HashMap;
use serde::{Serialize, Serializer};

use super::cause::Cause;
use super::picture::{Card, Layout};
use super::shown::{Portion, Shown, Standing};
use super::view::View;
use crate::report::Access;
use crate::report::proof::Judged;

struct Table<T>(HashMap<T, usize>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Hash + Eq> Table<T> {
    fn index(&mut self, part: T) -> usize {
        let next = self.0.len();
        *self.0.entry(part).or_insert(next)
    }
}

impl<T: Serialize> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let mut parts = Vec::from_iter(&self.0);
        parts.sort_unstable_by_key(|&(_, index)| index);
        json.collect_seq(parts.into_iter().map(|(part, _)| part))
    }
}

#[derive(Default, Serialize)]
pub(super) struct Tables<'p> {
    functions: Vec<Listed<'p>>,
    shown: Table<ShownIndices>,
    accesses: Table<&'p Access>,
    lines: Table<Option<&'p str>>,
    causes: Table<&'p Cause>,
    layouts: Table<&'p Layout>,
    cards: Table<&'p Card>,
    proofs: Vec<&'p Judged>,
}

#[derive(Serialize)]
struct Listed<'p> {
    #[serde(flatten)]
    view: &'p View,
    /// For each row, the kind of change, and for each side an index into `shown`.
    rows: Vec<(Option<&'static str>, Vec<Option<usize>>)>,
}

/// A [`Shown`] whose shared parts are replaced by indices into the tables.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct ShownIndices {
    access: usize,
    line: usize,
    cause: usize,
    layout: usize,
    cards: Vec<usize>,
    portion: Portion,
    standing: Standing,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_missed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<usize>,
}

impl<'p> Tables<'p> {
    pub fn new(views: &'p [View]) -> Self {
        let mut tables = Self::default();
        for view in views {
            let rows = view.rows.iter().map(|row| {
                (row.change, row.sides.iter().map(|side| side.as_ref().map(|it| tables.add(it))).collect())
            });
            let rows = rows.collect();
            tables.functions.push(Listed { view, rows });
        }
        tables
    }

    fn add(&mut self, shown: &'p Shown) -> usize {
        self.shown.index(ShownIndices {
            access: self.accesses.index(&shown.access),
            line: self.lines.index(shown.quoted.as_deref()),
            cause: self.causes.index(&shown.cause),
            layout: self.layouts.index(&shown.layout),
            cards: shown.cards.iter().map(|card| self.cards.index(card)).collect(),
            portion: shown.portion,
            standing: shown.standing(),
            is_missed: shown.is_missed,
            cost: shown.cost,
            proof: shown.proof.as_ref().map(|proof| {
                self.proofs.push(proof);
                self.proofs.len() - 1
            }),
        })
    }
}
