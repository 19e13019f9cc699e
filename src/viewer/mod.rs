//! The HTML and SVG viewer, which only the command line offers. It is built on the other commands' reports.

mod address;
mod examples;
pub(crate) mod page;
mod side;

pub(crate) use examples::survey_views;

use crate::commands::edits::propose;
use crate::commands::prove::prove_function;
use crate::driver::{Unit, each_function};
use crate::report::comparison::{Sources, pair};
use crate::report::text::SourceLines;
use crate::report::{Answer, Compared, Detail, Skipped};
use crate::syntax::log::is_log;
use crate::viewer::page::{Row, View};
use crate::{Error, Options, Result, Solver};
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
use answer;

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

/// Replaces the syntax error that a log gives. The text is tried as IR first, since a test's comments may quote a log.
fn blame_a_log(text: &str, cause: Error) -> Error {
    let why = "this is a log, and a log has no page or picture; give the IR that it was made from, \
        or run `explain`, `verify` or `prove` on it with --format text or json";
    if is_log(text) { Error::new(why) } else { cause }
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
