//! Finding the graphs in a text, among a log's other lines or a report's prose.

use crate::checks::log::{Heading, NODE_COUNT, line};

/// The lines of one graph.
#[derive(Default)]
pub(super) struct Section<'a> {
    /// The line that announces it.
    pub title: Option<&'a str>,
    pub heading: Option<Heading>,
    pub function: Option<String>,
    /// Whether LLVM's own words show that it printed the graph, of which the text may hold only a part.
    pub is_quoted: bool,
    /// Each with its number and its indent.
    pub lines: Vec<(usize, &'a str)>,
}

const SELECTION_ERROR: &str = "Cannot select: ";

pub(super) fn sections(text: &str) -> Vec<Section<'_>> {
    let (mut sections, mut current) = (Vec::new(), Section::default());
    // In a log, other passes print nodes too: right below a remark, or for the scheduler after a blank line.
    let (mut is_log, mut remark) = (false, None::<&str>);
    for (number, whole) in (1..).zip(text.lines().chain([""])) {
        let whole = whole.trim_start_matches('>').trim_end();
        let line = whole.trim_start();
        let (heading, root) = (Heading::parse(line), line.split_once(SELECTION_ERROR).map(|it| it.1));
        let is_break = line.is_empty() || line.starts_with("```");
        let starts_graph = line.starts_with(NODE_COUNT) || line.starts_with("; function ") || root.is_some();
        if heading.is_some() || (is_break || starts_graph) && !current.lines.is_empty() {
            sections.push(std::mem::take(&mut current));
        }
        if let Some(heading) = heading {
            is_log = true;
            let function = Some(heading.function.clone());
            current =
                Section { title: Some(line), heading: Some(heading), function, is_quoted: true, ..current };
        } else if let Some(root) = root {
            current = Section { title: Some("Cannot select"), is_quoted: true, ..Section::default() };
            current.lines.push((number, root));
        } else if let Some(function) = line.strip_prefix("In function: ") {
            current.function = Some(function.to_owned());
        } else if line.starts_with(NODE_COUNT) || line == "..." {
            current.is_quoted = true;
        } else if is_break {
            remark = remark.filter(|remark| remark.contains("SU("));
        } else if is_log && !current.is_quoted && (remark.is_some() || !line::is_node(line)) {
            remark = if line::is_node(line) { remark } else { Some(line) };
        } else {
            current.lines.push((number, whole));
        }
    }
    sections.retain(|section| !section.lines.is_empty());
    sections
}

/// Keeps what the selector is given: of the graphs of one block in a row, the last that is not its own work.
pub(super) fn last_of_each_block(mut sections: Vec<Section>) -> Vec<Section> {
    sections.retain(|section| section.heading.as_ref().is_none_or(|it| it.stage != Heading::SELECTED));
    sections.reverse();
    sections.dedup_by(|earlier, later| match (&earlier.heading, &later.heading) {
        (Some(earlier), Some(later)) => {
            (&earlier.function, &earlier.block) == (&later.function, &later.block)
        }
        _ => false,
    });
    sections.reverse();
    sections
}
