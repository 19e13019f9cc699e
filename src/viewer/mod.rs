//! The HTML and SVG viewer, which only the command line offers. It is built on the other commands' reports.

mod address;
pub(crate) mod page;
mod side;

use crate::commands::edits::propose;
use crate::commands::prove::prove_function;
use crate::commands::survey::survey_with;
use crate::driver::{Unit, each_function};
use crate::report::comparison::{Sources, pair};
use crate::report::text::SourceLines;
use crate::report::{Access, Answer, Compared, Detail, Skipped, Survey};
use crate::syntax::log::is_log;
use crate::viewer::page::{Bar, Row, View};
use crate::{Error, Experiments, Options, Result, Solver};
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
            let sides = Vec::from_iter(&sides);
            fill(&mut view, &sides, pairs(&sides), &source);
        }
        if let Some(solver) = request.solver.filter(|_| view.is_listed) {
            let (proved, numbers) = answer!(prove_function(&units[0], solver));
            view.add_proofs(numbers.into_iter().zip(proved.accesses));
        }
        Ok(Ok(view))
    });
    let mut answers = answers.map_err(|cause| blame_a_log(text, cause))?;
    add_edits(text, request.settings, answers.iter_mut().flatten().collect())?;
    let in_file = |skipped| Skipped { file: file.to_owned(), ..skipped };
    Ok(answers.into_iter().map(|answer| answer.map_err(in_file)).collect())
}

/// The survey of a file, and a view of each of its examples.
pub(crate) fn survey_views(file: &str, text: &str, options: &Options) -> Result<(Survey, Vec<View>)> {
    let source = SourceLines::new(text);
    let (survey, views) =
        survey_with(text, options, |unit, part| examples(file, unit, &Bar::all(part), &source))
            .map_err(|cause| blame_a_log(text, cause))?;
    let survey = survey.in_file(file);
    let bars = Bar::all(&survey);
    let views = views.into_iter().flatten().filter(|view| bars.iter().any(|bar| bar.leads_to(view)));
    let mut views = Vec::from_iter(views);
    add_edits(text, &[options, options], views.iter_mut().collect())?;
    Ok((survey, views))
}

/// Replaces the syntax error that a log gives. The text is tried as IR first, since a test's comments may quote a log.
fn blame_a_log(text: &str, cause: Error) -> Error {
    let why = "this is a log, and a log has no page or picture; give the IR that it was made from, \
        or run `explain`, `verify` or `prove` on it with --format text or json";
    if is_log(text) { Error::new(why) } else { cause }
}

/// For each bar of one function's survey, a view of its example. If the bar has experiments, the view has a second
/// side with them.
fn examples(file: &str, unit: &Unit, bars: &[Bar], source: &SourceLines) -> Result<Answer<Vec<View>>> {
    let mut views = Vec::new();
    if bars.iter().all(|bar| bar.examples.is_empty()) {
        return Ok(Ok(views));
    }
    let before = answer!(Side::new(unit, source));
    for (bar, example) in bars.iter().filter_map(|bar| Some((bar, bar.examples.first()?))) {
        let options = Options { with: unit.options.with | bar.with, ..unit.options.clone() };
        let tried = unit.with_options(&options);
        let after = if bar.with.is_empty() { None } else { Some(answer!(Side::new(&tried, source))) };
        let sides = Vec::from_iter([&before].into_iter().chain(&after));
        let units = Vec::from_iter(sides.iter().map(|side| side.unit));
        let mut view = answer!(empty_view(file, &units, Detail::default()));
        view.topic = Some(bar.topic.clone());
        fill(&mut view, &sides, example_pair(&sides, &example.access), source);
        views.push(view);
    }
    Ok(Ok(views))
}

/// The pair whose last side is `example`. Accesses of one line may look alike, so a gain is preferred, and then a cost.
fn example_pair(sides: &[&Side], example: &Access) -> Option<Pair> {
    let (before, after) = (sides[0], sides[sides.len() - 1]);
    let is_example =
        |new: usize| Access { with: Experiments::default(), ..after.accesses[new].clone() } == *example;
    let alike = pairs(sides).into_iter().filter(|&[_, new]| new.is_some_and(is_example));
    alike.min_by_key(|&[old, _]| {
        old.map_or((true, true), |old| (before.accesses[old].is_folded(), before.access_costs[old].is_none()))
    })
}

/// A view with no rows yet: a function's counts and notes, as `compare` reports them.
fn empty_view(file: &str, units: &[&Unit], detail: Detail) -> Result<Answer<View>> {
    let sides = answer!(units.iter().map(|unit| unit.with_offsets()).collect::<Result<Answer<Vec<_>>>>());
    let compared = Compared::of_settings([&sides[0], &sides[sides.len() - 1]]);
    let settings = sides.into_iter().map(|side| side.function.setting).collect();
    Ok(Ok(View::new(file, compared, settings, detail)))
}

/// The number of an access on the first side and on the last, where that side has it.
type Pair = [Option<usize>; 2];

fn pairs(sides: &[&Side]) -> Vec<Pair> {
    let (before, after) = (sides[0], sides[sides.len() - 1]);
    pair(&before.accesses, &after.accesses, Sources::Same([&before.offsets, &after.offsets]))
}

/// Gives a view its costs, and a row for each pair.
fn fill(view: &mut View, sides: &[&Side], pairs: impl IntoIterator<Item = Pair>, source: &SourceLines) {
    let mut pictures: Vec<_> = sides.iter().map(|side| Pictures::new(side)).collect();
    let rows = pairs.into_iter().map(|pair| {
        Row::new(
            pictures.iter_mut().zip(pair).map(|(side, number)| Some(side.show(number?, source))).collect(),
        )
    });
    view.rows = rows.collect();
    view.costs = sides.iter().map(|side| side.costs.clone()).collect();
}

/// Finds the edits that `explain` would offer for each side of a file's views.
fn add_edits(text: &str, settings: &[&Options], mut views: Vec<&mut View>) -> Result<()> {
    for (side, options) in settings.iter().enumerate() {
        views.retain(|view| side < view.costs.len());
        let charged = views.iter().map(|view| (&*view.names.name, &view.costs[side].charges[..]));
        let edits = propose(text, options, &Vec::from_iter(charged))?;
        views.iter_mut().zip(edits).for_each(|(view, edits)| view.costs[side].edits = edits);
    }
    Ok(())
}
