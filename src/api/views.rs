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
    each_function(text, settings, function, |unit| {
        let sides = settings.iter().map(|options| graphs(unit, options, Stage::Selected));
        Ok(match sides.collect::<Result<Answer<Vec<_>>>>()? {
            Ok(sides) => Ok(View::new(file, &source, &sides)),
            Err(skipped) => Err(Skipped { file: file.to_owned(), ..skipped }),
        })
    })
}
