//! The views to which a survey's bars lead.

use super::page::{Bar, View};
use super::side::Side;
use super::{Pair, add_edits, answer, blame_a_log, empty_view, fill, pairs};
use crate::commands::survey::survey_with;
use crate::driver::Unit;
use crate::report::text::SourceLines;
use crate::report::{Access, Answer, Detail, Survey};
use crate::{Experiments, Options, Result};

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
