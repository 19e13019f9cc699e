//! One offline page of functions, their accesses, and each access's address graph.
//!
//! What the page says is decided here. Its script only finds things and lays them out.

mod cause;
mod picture;
mod ranking;
mod shown;
mod svg;
mod tables;
mod view;

use std::io::{self, Write};

use serde::Serialize;

pub(crate) use cause::Cause;
pub(crate) use picture::{Card, Edge, Layout, Link, Mark};
pub(crate) use ranking::Bar;
pub(crate) use shown::{Portion, Shown};
pub(crate) use view::{Costs, Row, View};

use crate::Options;
use crate::report::comparison::{labels, shared_flags, why_unlisted};
use crate::report::proof::Totals;
use crate::report::text::Count;
use crate::report::{Answer, Conclusion, Counts, Detail, Settings, Skipped, Survey, separate};
use ranking::Ranking;
use tables::Tables;
use view::Names;

const PAGE: &str = include_str!("../assets/page.html");
const STYLE: &str = concat!(include_str!("../assets/page.css"), include_str!("../assets/picture.css"));
const SCRIPT: &str = concat!(
    include_str!("../assets/data.js"),
    include_str!("../assets/filters.js"),
    include_str!("../assets/text.js"),
    include_str!("../assets/list.js"),
    include_str!("../assets/link.js"),
    include_str!("../assets/header.js"),
    include_str!("../assets/left-out.js"),
    include_str!("../assets/ranking.js"),
    include_str!("../assets/functions.js"),
    include_str!("../assets/accesses.js"),
    include_str!("../assets/picture.js"),
    include_str!("../assets/detail.js"),
    include_str!("../assets/keys.js"),
    include_str!("../assets/page.js"),
);

/// The functions of some files under one setting, or under two side by side.
#[derive(Default, Serialize)]
pub(crate) struct Page {
    sides: Vec<Side>,
    /// The flags that all sides share and that are not the default.
    flags: String,
    pub totals: Counts,
    /// Whether the functions with no change are unlisted, so that nothing is known of their costs and misses.
    hides_unchanged: bool,
    /// How many functions are not listed, and why.
    unlisted: Option<String>,
    skipped: Vec<SkippedLine>,
    /// The command's errors and warnings.
    complaints: Vec<String>,
    ranking: Option<Ranking>,
    #[serde(skip)]
    pub functions: Vec<View>,
}

#[derive(Serialize)]
struct Side {
    /// The flags that set this side apart from the other.
    label: String,
    /// The side's settings, worded as in the heading of the command's text.
    heading: String,
    settings: Option<Settings>,
}

impl Side {
    fn new(label: String, settings: Option<Settings>) -> Self {
        let heading = settings.iter().flat_map(|it| it.phrases_beside(&label)).collect::<Vec<_>>().join(", ");
        Self { label, heading, settings }
    }
}

/// The line that a command prints for what it skips, and the function's names if it is one.
#[derive(Serialize)]
struct SkippedLine {
    text: String,
    #[serde(flatten)]
    names: Names,
}

impl SkippedLine {
    fn new(skipped: &Skipped) -> Self {
        Self { text: skipped.to_string(), names: Names::new(skipped.name.clone()) }
    }
}

impl Page {
    pub fn new(
        settings: &[&Options],
        detail: Detail,
        answers: impl IntoIterator<Item = Answer<View>>,
    ) -> Self {
        let (views, skipped) = separate(answers);
        let mut totals = Counts::default();
        views.iter().for_each(|view| totals += view.counts);
        let labels = settings.try_into().map_or(vec![String::new()], |both| labels(both).into());
        let side = |(at, label)| {
            Side::new(label, Some(Settings::of(settings[at], views.iter().map(|view| &view.sides[at]))))
        };
        let sides = labels.into_iter().enumerate().map(side).collect();
        let why = why_unlisted(views.iter().map(|view| &view.setting), detail);
        let (functions, others): (Vec<_>, Vec<_>) = views.into_iter().partition(|view| view.is_listed);
        Self {
            sides,
            flags: shared_flags(settings),
            totals,
            hides_unchanged: !detail.unchanged && !others.is_empty(),
            unlisted: (!others.is_empty())
                .then(|| format!("not listed: {} with {why}", Count(others.len(), "function"))),
            skipped: skipped.iter().map(SkippedLine::new).collect(),
            functions,
            ..Self::default()
        }
    }

    pub fn of_survey(options: &Options, survey: &Survey, files: Vec<Vec<View>>) -> Self {
        let (ranking, mut views) = (Ranking::new(survey), Vec::from_iter(files.into_iter().flatten()));
        let of_bar = |bar: &Bar| Vec::from_iter(views.extract_if(.., |view| bar.leads_to(view)));
        Self {
            sides: vec![Side::new(String::new(), survey.settings.clone())],
            flags: shared_flags(&[options]),
            skipped: survey.skipped.iter().map(SkippedLine::new).collect(),
            functions: ranking.bars.iter().flat_map(of_bar).collect(),
            ranking: Some(ranking),
            ..Self::default()
        }
    }

    /// The conclusion of all the proofs on the page.
    pub fn proved(&self) -> Conclusion {
        let proofs = self.functions.iter().flat_map(View::accesses).filter_map(|shown| shown.proof.as_ref());
        Totals::default().plus(proofs.map(|proof| proof.verdict)).conclusion(!self.skipped.is_empty())
    }

    pub fn with_complaints(self, complaints: Vec<String>) -> Self {
        Self { complaints, ..self }
    }

    pub fn write_html(&self, out: &mut impl Write) -> io::Result<()> {
        // With no `<`, nothing in the data can end its script element.
        let data = serde_json::to_string(&(self, Tables::new(&self.functions)))?.replace('<', "\\u003c");
        write!(
            out,
            "{PAGE}<style>\n{STYLE}</style>\n<script type=\"application/json\" id=\"data\">{data}</script>\n\
             <script>\n\"use strict\";\n{SCRIPT}</script>\n"
        )
    }
}
