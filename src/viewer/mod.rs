//! The HTML and SVG viewer, which only the command line offers. It is built on the other commands' reports.

mod address;
pub(crate) mod page;
mod side;

use crate::commands::prove::prove_function;
use crate::commands::survey::survey_with;
use crate::driver::{Unit, each_function};
use crate::report::comparison::{Sources, pair};
use crate::report::text::SourceLines;
use crate::report::{Access, Answer, Compared, Detail, Skipped, Survey};
use crate::viewer::page::{Bar, Row, View};
use crate::{Experiments, Options, Result, Solver};
use side::{Pictures, Side};

/// What a page is to show.
#[derive(Clone, Copy)]
pub(crate) struct Request<'r> {
    /// One setting, or two side by side.
    pub settings: &'r [&'r Options],
    /// Only the function of this name.
    pub function: Option<&'r str>,
    /// Which functions are listed, as in the table of `compare`.
    pub detail: Detail,
    /// The solver that proves the folds. It is given only with one setting.
    pub solver: Option<&'r Solver>,
}

impl<'r> Request<'r> {
    pub fn new(settings: &'r [&'r Options]) -> Self {
        Self { settings, function: None, detail: Detail::default(), solver: None }
    }
}

/// Unwraps a `Result<Answer<T>>`, returning early on an error or a skipped function.
macro_rules! answer {
    ($result:expr) => {
        match $result? {
            Ok(answer) => answer,
            Err(skipped) => return Ok(Err(skipped)),
        }
    };
}

pub(crate) fn views(file: &str, text: &str, request: Request) -> Result<Vec<Answer<View>>> {
    let source = SourceLines::new(text);
    let answers = each_function(text, request.settings, request.function, |units| {
        let mut view = answer!(empty_view(file, &Vec::from_iter(units), request.detail));
        if view.is_listed {
            let sides = units.iter().map(|unit| Side::new(unit, &source));
            let sides = answer!(sides.collect::<Result<Answer<Vec<_>>>>());
            view.rows = rows(&Vec::from_iter(&sides), &source, |_| true);
        }
        if let Some(solver) = request.solver.filter(|_| view.is_listed) {
            let (proved, numbers) = answer!(prove_function(&units[0], solver));
            view.add_proofs(numbers.into_iter().zip(proved.accesses));
        }
        Ok(Ok(view))
    })?;
    let in_file = |skipped| Skipped { file: file.to_owned(), ..skipped };
    Ok(answers.into_iter().map(|answer| answer.map_err(in_file)).collect())
}

/// The survey of a file, and a view of each of its examples.
pub(crate) fn survey_views(file: &str, text: &str, options: &Options) -> Result<(Survey, Vec<View>)> {
    let source = SourceLines::new(text);
    let (survey, views) =
        survey_with(text, options, |unit, part| examples(file, unit, &Bar::all(part), &source))?;
    let survey = survey.in_file(file);
    let bars = Bar::all(&survey);
    let views = views.into_iter().flatten().filter(|view| bars.iter().any(|bar| bar.leads_to(view)));
    let views = views.collect();
    Ok((survey, views))
}

/// For each bar of one function's survey, a view of its example without the bar's experiments and with them.
fn examples(file: &str, unit: &Unit, bars: &[Bar], source: &SourceLines) -> Result<Answer<Vec<View>>> {
    let mut views = Vec::new();
    if bars.iter().all(|bar| bar.examples.is_empty()) {
        return Ok(Ok(views));
    }
    let before = answer!(Side::new(unit, source));
    for (bar, example) in bars.iter().filter_map(|bar| Some((bar, bar.examples.first()?))) {
        let options = Options { with: unit.options.with | bar.with, ..unit.options.clone() };
        let tried = unit.with_options(&options);
        let view = answer!(empty_view(file, &[unit, &tried], Detail::default()));
        let after = answer!(Side::new(&tried, source));
        let is_example = |[old, new]: [Option<usize>; 2]| {
            old.is_some_and(|old| !before.accesses[old].is_folded())
                && new.is_some_and(|new| {
                    Access { with: Experiments::default(), ..after.accesses[new].clone() } == example.access
                })
        };
        let mut rows = rows(&[&before, &after], source, is_example);
        rows.truncate(1);
        views.push(View { topic: Some(bar.name.clone()), rows, ..view });
    }
    Ok(Ok(views))
}

/// A view with no rows yet: a function's counts and notes, as `compare` reports them.
fn empty_view(file: &str, units: &[&Unit], detail: Detail) -> Result<Answer<View>> {
    let sides = answer!(units.iter().map(|unit| unit.with_offsets()).collect::<Result<Answer<Vec<_>>>>());
    let compared = Compared::of_settings([&sides[0], &sides[sides.len() - 1]]);
    let settings = sides.into_iter().map(|side| side.function.setting).collect();
    Ok(Ok(View::new(file, compared, settings, detail)))
}

fn rows(sides: &[&Side], source: &SourceLines, is_wanted: impl Fn([Option<usize>; 2]) -> bool) -> Vec<Row> {
    let mut pictures: Vec<_> = sides.iter().map(|side| Pictures::new(side)).collect();
    let (before, after) = (sides[0], sides[sides.len() - 1]);
    let pairs = pair(&before.accesses, &after.accesses, Sources::Same([&before.offsets, &after.offsets]));
    let rows = pairs.into_iter().filter(|&pair| is_wanted(pair)).map(|pair| {
        Row::new(
            pictures.iter_mut().zip(pair).map(|(side, number)| Some(side.show(number?, source))).collect(),
        )
    });
    rows.collect()
}
