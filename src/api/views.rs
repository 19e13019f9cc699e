//! The viewer's pages, which only the command offers.

use super::graphs;
use crate::checks::unit::each_function;
use crate::report::text::SourceLines;
use crate::report::viewer::View;
use crate::report::{Answer, Skipped};
use crate::{Options, Result, Stage};

/// What the viewer shows of each function, or of the one that is named, under one or two settings.
pub(crate) fn views(
    file: &str,
    text: &str,
    settings: &[&Options],
    function: Option<&str>,
) -> Result<Vec<Answer<View>>> {
    let source = SourceLines::new(text);
    let answers = each_function(text, settings, function, |units| {
        let sides = units.iter().map(|unit| graphs(unit, Stage::Selected));
        Ok(sides.collect::<Result<Answer<Vec<_>>>>()?.map(|sides| View::new(file, &source, &sides)))
    })?;
    Ok(answers
        .into_iter()
        .map(|it| it.map_err(|skipped| Skipped { file: file.to_owned(), ..skipped }))
        .collect())
}
