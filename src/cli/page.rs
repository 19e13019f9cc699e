//! Printing the viewer's page.

use super::output;
use super::status::{self, Outcome, Status};
use crate::report::{Answer, Detail};
use crate::viewer::page::{Page, View};
use crate::{Options, Result};

/// The formats of a command that has a page.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// One offline page, with the address graph of each access
    Html,
}

/// Prints the page for some files, unless none could be read. `check` gives the command's status from the page.
pub fn of_files(
    (files, status): (Vec<Vec<Answer<View>>>, Status),
    sides: &[&Options],
    detail: Detail,
    check: fn(&Page) -> Status,
) -> Outcome {
    if files.is_empty() {
        return Ok(status);
    }
    let page = Page::new(sides, detail, files.into_iter().flatten());
    let status = status.max(check(&page));
    print(page).map(|()| status)
}

/// Prints a page with the run's errors and warnings in it, since its reader does not see standard error.
pub fn print(page: Page) -> Result<()> {
    let page = page.with_complaints(status::diagnostics());
    output::print_with(|out| page.write_html(out))
}
