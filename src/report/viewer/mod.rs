//! The viewer: one offline page of functions, their accesses, and each access's address graph.
//!
//! All drawing happens here. A picture is a list of SVG fragments, which the accesses of a function
//! mostly share, and the page's script only joins the fragments of the chosen one.

mod address;
mod picture;

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::comparison::{Sources, pair};
use super::text::SourceLines;
use super::{Access, Change, Compared, Counts, Regrouped, Setting, Skipped, dump};
use crate::support::demangle;
use address::Addresses;
use picture::Fragments;

const PAGE: &str = include_str!("page.html");
const PAGE_STYLE: &str = include_str!("page.css");
const PICTURE_STYLE: &str = include_str!("picture.css");
const SCRIPT: &str = include_str!("page.js");

/// The functions of some files under one setting, or under two side by side.
#[derive(Serialize)]
pub(crate) struct Page {
    /// The flags that tell two settings apart; empty for one setting.
    labels: Vec<String>,
    pub totals: Counts,
    pub functions: Vec<View>,
    skipped: Vec<Skipped>,
}

/// One function.
#[derive(Serialize)]
pub(crate) struct View {
    file: String,
    name: String,
    demangled: Option<String>,
    #[serde(flatten)]
    setting: Setting,
    counts: Counts,
    notes: Vec<String>,
    lines: BTreeMap<u32, String>,
    fragments: Vec<String>,
    /// For each access, what each setting makes of it.
    rows: Vec<Vec<Option<Shown>>>,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    access: Access,
    regrouped: Option<Regrouped>,
    /// Indices into the function's fragments.
    picture: Vec<usize>,
}

impl View {
    /// Takes the function's selected graphs under each of one or two settings.
    pub fn new(file: &str, source: &SourceLines, sides: &[dump::Function]) -> Self {
        let graphs: Vec<_> = sides.iter().map(Addresses::new).collect();
        let summary = |side: usize| super::Function {
            notes: sides[side].notes.clone(),
            accesses: graphs[side].accesses.iter().map(|(_, selected)| selected.access).collect(),
            ..super::Function::default()
        };
        let (before, after) = (summary(0), summary(sides.len() - 1));
        let Compared { counts, notes, .. } = Compared::new(&before, &after, Sources::Same);

        let (mut fragments, mut lines) = (Fragments::default(), BTreeMap::new());
        let mut show = |graph: &Addresses, index: usize, regrouped| {
            let access = graph.accesses[index].1.access;
            if let Some(line) = access.line {
                lines.entry(line).or_insert_with(|| source.quote(line).unwrap_or_default());
            }
            Shown { access, regrouped, picture: fragments.add(picture::draw(&graph.address(index))) }
        };
        let rows = pair(&before.accesses, &after.accesses, Sources::Same)
            .into_iter()
            .map(|pair @ [old, new]| {
                let change = Change::new(old.map(|at| before.accesses[at]), new.map(|at| after.accesses[at]));
                graphs
                    .iter()
                    .zip(pair)
                    .map(|(graph, index)| Some(show(graph, index?, change.regrouped)))
                    .collect()
            })
            .collect();
        let (file, name) = (file.to_owned(), sides[0].name.clone());
        let (demangled, setting) = (demangle::full(&name), sides[sides.len() - 1].setting.clone());
        Self { file, name, demangled, setting, counts, notes, lines, fragments: fragments.into_vec(), rows }
    }

    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        self.rows.iter().filter_map(|row| Some(row[0].as_ref()?.access))
    }

    /// The address graph of one of [`Self::accesses`], as an SVG document.
    pub fn svg(&self, index: usize) -> Option<String> {
        let (opening, rest) = self.rows.get(index)?[0].as_ref()?.picture.split_first()?;
        let rest: String = rest.iter().map(|&fragment| self.fragments[fragment].as_str()).collect();
        Some(format!("{}<style>{PICTURE_STYLE}</style>{rest}\n", self.fragments[*opening]))
    }
}

impl Page {
    pub fn new(labels: Vec<String>, answers: impl IntoIterator<Item = super::Answer<View>>) -> Self {
        let (functions, skipped) = super::separate(answers);
        let mut totals = Counts::default();
        functions.iter().for_each(|function| totals += function.counts);
        Self { labels, totals, functions, skipped }
    }

    pub fn write_html(&self, out: &mut impl Write) -> io::Result<()> {
        // With no `<`, nothing in the data can end its script element.
        let data = serde_json::to_string(self)?.replace('<', "\\u003c");
        write!(
            out,
            "{PAGE}<style>\n{PAGE_STYLE}{PICTURE_STYLE}</style>\n\
             <script type=\"application/json\" id=\"data\">{data}</script>\n<script>\n{SCRIPT}</script>\n"
        )
    }
}
