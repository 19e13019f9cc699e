//! Gathering the stages of each block as a log is read, so that only one block is held at a time.

use std::io::BufRead;

use crate::syntax::log::{self, Graph, Heading, Listing, Listings};
use crate::{Error, Result};

/// Why a stage has no graph, as the summary says it.
const PARTIAL: &str = "(part of a graph)";
const UNREADABLE: &str = "(a line that cannot be read)";
const TWO_OF_ONE_NAME: &str = "(two nodes with one name)";

/// One graph of a block before selection.
pub(super) struct Stage {
    pub heading: Heading,
    /// The number of the heading's line.
    pub line: usize,
    pub listing: Listing,
}

impl Stage {
    fn of(listing: Listing) -> Option<Self> {
        let heading = listing.heading.clone().filter(|_| listing.is_stage())?;
        Some(Self { heading, line: listing.title.as_ref()?.0, listing })
    }

    /// The nodes that lead to the root, which LLVM prints last. A listing that may be cut short counts as whole only if
    /// it ends with the same operation as the stage `earlier`.
    pub fn graph(&self, earlier: &Self) -> Result<Graph<'_>, &'static str> {
        let lines: Vec<_> = self.listing.nodes.iter().map(|(number, text)| (*number, &**text)).collect();
        let is_whole = !self.listing.may_be_cut || self.last_operation() == earlier.last_operation();
        let root = log::name_of(lines.last().filter(|_| is_whole).ok_or(PARTIAL)?.1);
        if self.listing.is_interrupted {
            return Err(UNREADABLE);
        }
        // LLVM's numbers for nodes have 16 bits, so a very large graph uses some twice.
        if log::redefinition(&lines).is_some() {
            return Err(TWO_OF_ONE_NAME);
        }
        let graph = Graph::new(&lines, &[root]).map_err(|_| UNREADABLE)?;
        let is_partial = graph.left_out().next().is_some();
        if is_partial { Err(PARTIAL) } else { Ok(graph) }
    }

    fn last_operation(&self) -> Option<&str> {
        self.listing.nodes.last()?.1.split_once("= ")?.1.split([' ', '<']).next()
    }
}

pub(super) struct Blocks<R> {
    listings: Listings<R>,
    /// The first stage of the next block.
    waiting: Option<Stage>,
}

impl<R: BufRead> Blocks<R> {
    pub fn new(log: R) -> Self {
        Self { listings: Listings::new(log), waiting: None }
    }

    /// The stages of the next block, in order.
    pub fn next(&mut self) -> Result<Option<Vec<Stage>>> {
        let mut stages = Vec::from_iter(self.waiting.take());
        for listing in self.listings.by_ref() {
            let listing = listing.map_err(|(line, why)| Error::new(format!("at line {line}, {why}")))?;
            let Some(stage) = Stage::of(listing) else { continue };
            if !stages.iter().all(|earlier| stage.listing.continues(&earlier.listing)) {
                self.waiting = Some(stage);
                break;
            }
            stages.push(stage);
        }
        Ok((!stages.is_empty()).then_some(stages))
    }
}
