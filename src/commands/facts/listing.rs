//! The facts as text: a line for each node, or beside the dump's own lines.

use std::fmt::{self, Display, Formatter};

use super::Facts;
use crate::report::text::{BOLD, DIM, Plain, paint};

/// The facts line up at this column at most, so that one long line does not push them all to the right.
const WIDEST_COLUMN: usize = 72;

/// One graph as the dump has it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Lines {
    pub title: Option<String>,
    /// Each node's line, and whether it has facts.
    pub nodes: Vec<(String, bool)>,
}

impl Display for Facts {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut nodes = self.graphs.iter().flat_map(|graph| &graph.nodes);
        nodes.try_for_each(|node| writeln!(f, "{} {} {}", node.name, node.known, node.sign_bits))
    }
}

pub(super) struct Annotated<'f>(pub &'f Facts);

impl Display for Annotated<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, graph) in self.0.graphs.iter().enumerate() {
            let Lines { title, nodes: lines } = &graph.lines;
            f.write_str(if index == 0 { "" } else { "\n" })?;
            if let Some(title) = title {
                paint(f, BOLD, format_args!("{}\n", Plain(title)))?;
            }
            let lengths = lines.iter().filter(|it| it.1).map(|(line, _)| line.chars().count());
            let (column, mut nodes) = (lengths.max().unwrap_or(0).min(WIDEST_COLUMN), graph.nodes.iter());
            for (line, has_facts) in lines {
                let line = Plain(&line.replace('\t', "  ")).to_string();
                match has_facts.then(|| nodes.next()).flatten() {
                    Some(node) => {
                        write!(f, "{line:column$} ; {} {}", node.known, node.sign_bits)?;
                        paint(f, DIM, if node.opaque { " opaque\n" } else { "\n" })?;
                    }
                    None => writeln!(f, "{line}")?,
                }
            }
        }
        Ok(())
    }
}
