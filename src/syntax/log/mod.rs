//! The one reader of what LLVM prints of its graphs, in a debug log, an error message or an excerpt.
//!
//! [`Listings`] finds the lines of each graph, and [`Graph`] decodes them.

mod graph;
mod heading;
mod line;
mod live_outs;
mod machine_function;
mod memory;
pub(crate) mod pool;
mod quoting;
mod reader;
pub(crate) mod steps;
pub(crate) mod tokens;

pub(crate) use graph::{Graph, Malformed, Node, Shown, Use, name_of, redefinition};
pub(crate) use heading::Heading;
pub(crate) use line::named_operands;
pub(crate) use live_outs::LiveOuts;
pub(crate) use machine_function::{FixedObjects, MachineFunction, Phi};
pub(crate) use memory::MemoryOperand;
pub(crate) use reader::{Author, Listing, Listings, Numbered};

use crate::Error;
use crate::report::text::Name;

/// Whether some line of `text` is a graph's heading, or an `EntryToken` or `CopyFromReg` node. IR has such text only in
/// comments.
#[cfg(feature = "cli")]
pub(crate) fn is_log(text: &str) -> bool {
    let mut places = [heading::AFTER_TITLE, " = CopyFromReg ", " = EntryToken"]
        .into_iter()
        .flat_map(|it| memchr::memmem::find_iter(text.as_bytes(), it));
    places.any(|at| {
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let line = quoting::without_colours(text[start..].lines().next().unwrap_or_default());
        let line = quoting::Quoting::default().unquoted(&line).trim();
        Heading::parse(line).is_some() || line::is_node(line) && line::parse(line).is_ok()
    })
}

pub(crate) fn no_graph(function: Option<&str>) -> Error {
    Error::new(match function {
        Some(name) => format!("the log has no graph of {}", Name(name.trim_start_matches('@'))),
        None => {
            "there is no graph before selection under its heading; -debug-only=isel prints those".to_owned()
        }
    })
}

/// Whether a node's line has something that R600 has and the later GPUs do not.
pub(crate) fn shows_r600(line: &str) -> bool {
    let nodes = ["BRANCH_COND", "DWORDADDR", "CONST_ADDRESS", "STORE_MSKOR", "R600_"];
    line.split_once("= AMDGPUISD::").is_some_and(|(_, name)| nodes.iter().any(|node| name.starts_with(node)))
}
