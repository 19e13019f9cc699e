//! Gathering the stages of each block as a log is read, and noticing where the log is not whole.

use std::collections::VecDeque;
use std::io::BufRead;

use crate::report::stages::GraphLocation;
use crate::syntax::log::{self, Author, Graph, Heading, Listing, Listings, MachineFunction};
use crate::{Error, Result};

/// Why a stage has no graph, as the summary says it.
const PARTIAL: &str = "(part of a graph)";
const UNREADABLE: &str = "(a line that cannot be read)";
const INTERRUPTED: &str = "(a wrapped or stray line)";
const TWO_OF_ONE_NAME: &str = "(two nodes with one name)";
const NO_HEADING: &str = "(a graph without its heading)";

/// One graph of a block.
pub(super) struct Stage {
    pub heading: Heading,
    /// The number of the heading's line.
    pub line: usize,
    pub listing: Listing,
}

impl Stage {
    pub fn location(&self) -> GraphLocation {
        let Heading { function, block, stage } = self.heading.clone();
        GraphLocation { file: String::new(), function, block, stage, line: self.line }
    }

    /// The nodes that lead to the root, which LLVM prints last. A listing that may be cut short counts as whole only if
    /// it ends with the same operation as the stage `earlier`.
    pub fn graph(&self, earlier: &Self) -> Result<Graph<'_>, &'static str> {
        let lines: Vec<_> = self.listing.nodes.iter().map(|(number, text)| (*number, &**text)).collect();
        if self.listing.is_interrupted || lines.iter().any(|(_, text)| text.ends_with(',')) {
            return Err(INTERRUPTED);
        }
        let is_whole = !self.listing.may_be_cut || self.last_operation() == earlier.last_operation();
        let root = log::name_of(lines.last().filter(|_| is_whole).ok_or(PARTIAL)?.1);
        // LLVM's numbers for nodes have 16 bits, so a very large graph uses some twice.
        if log::redefinition(&lines).is_some() {
            return Err(TWO_OF_ONE_NAME);
        }
        let graph = Graph::new(&lines, &[root], &Author::Llvm)
            .ok()
            .filter(|it| !it.has_unreadable_line)
            .ok_or(UNREADABLE)?;
        let is_partial = graph.left_out().next().is_some();
        if is_partial { Err(PARTIAL) } else { Ok(graph.with_opaque_values_as_words()) }
    }

    fn last_operation(&self) -> Option<&str> {
        self.listing.nodes.last()?.1.split_once("= ")?.1.split([' ', '<']).next()
    }

    /// Whether two stages have the very same nodes.
    pub fn is_like(&self, other: &Self) -> bool {
        self.listing.nodes.iter().map(|it| &it.1).eq(other.listing.nodes.iter().map(|it| &it.1))
    }

    /// A copy that holds only the graph.
    pub fn without_steps(&self) -> Self {
        let listing = Listing { nodes: self.listing.nodes.clone(), ..Listing::default() };
        Self { heading: self.heading.clone(), line: self.line, listing }
    }

    fn is_last(&self) -> bool {
        Heading::ALWAYS_PRINTED.last() == Some(&&*self.heading.stage)
    }
}

#[derive(Default)]
pub(super) struct Block {
    /// Those before selection.
    pub stages: Vec<Stage>,
    pub selected: Option<Box<Stage>>,
    /// Whether the log has gone past those stages.
    has_ended: bool,
    /// The first line of a graph among them that has lost its heading.
    headless: Option<usize>,
}

impl Block {
    /// What the log lacks of the block, and where that shows.
    pub fn damage(&self) -> Option<(String, GraphLocation)> {
        let location = self.stages.first().map(Stage::location).unwrap_or_default();
        let is_missing = |name: &&&str| self.stages.iter().all(|stage| stage.heading.stage != **name);
        match self.headless {
            Some(line) => Some((NO_HEADING.to_owned(), GraphLocation { line, ..location })),
            None => Heading::ALWAYS_PRINTED
                .iter()
                .find(is_missing)
                .map(|name| (format!("(no {name} stage)"), location)),
        }
    }

    fn function(&self) -> Option<&str> {
        Some(&self.stages.first()?.heading.function)
    }

    pub fn is_entry(&self) -> bool {
        self.stages.first().is_some_and(|it| it.heading.is_entry())
    }

    fn takes(&self, stage: &Stage) -> bool {
        let may_follow = !self.has_ended && stage.heading.stage != Heading::ALWAYS_PRINTED[0];
        may_follow && self.stages.iter().all(|earlier| stage.listing.continues(&earlier.listing))
    }
}

pub(super) enum Part {
    Block(Block),
    /// The machine code of the function whose blocks came last.
    End(MachineFunction),
}

/// For each of some parts, the machine code of its function, if that is among them.
pub(super) fn machine_functions(parts: &[Part]) -> impl Iterator<Item = Option<&MachineFunction>> {
    let are_of_one_function = |earlier: &Part, later: &Part| match (earlier, later) {
        (Part::End(_), _) => false,
        (_, Part::End(_)) => true,
        (Part::Block(earlier), Part::Block(later)) => {
            earlier.function() == later.function() && !later.is_entry()
        }
    };
    parts.chunk_by(are_of_one_function).flat_map(|function| {
        let code = if let Some(Part::End(code)) = function.last() { Some(code) } else { None };
        std::iter::repeat_n(code, function.len())
    })
}

/// The parts of a log, of which only one is held at a time.
pub(super) struct Parts<R> {
    listings: Listings<R>,
    open: Option<Block>,
    ready: VecDeque<Part>,
}

impl<R: BufRead> Parts<R> {
    pub fn new(log: R) -> Self {
        Self { listings: Listings::new(log), open: None, ready: VecDeque::new() }
    }

    pub fn next(&mut self) -> Result<Option<Part>> {
        while self.ready.is_empty() {
            match self
                .listings
                .next()
                .transpose()
                .map_err(|(line, why)| Error::new(format!("at line {line}, {why}")))?
            {
                Some(listing) => self.take(listing),
                None => return Ok(self.open.take().map(Part::Block)),
            }
        }
        Ok(self.ready.pop_front())
    }

    fn close(&mut self) {
        self.ready.extend(self.open.take().map(Part::Block));
    }

    fn take(&mut self, mut listing: Listing) {
        match (
            listing.machine_function.take(),
            listing.heading.clone().zip(listing.title.as_ref().map(|it| it.0)),
        ) {
            (Some(function), _) => {
                self.close();
                self.ready.push_back(Part::End(function));
            }
            (_, Some((heading, line))) if listing.is_stage() => {
                let stage = Stage { heading, line, listing };
                if !self.open.as_ref().is_some_and(|block| block.takes(&stage)) {
                    self.close();
                }
                self.open.get_or_insert_default().stages.push(stage);
            }
            (_, Some((heading, line))) => {
                let is_of = |last: &Stage| {
                    last.is_last()
                        && (&last.heading.function, &last.heading.block)
                            == (&heading.function, &heading.block)
                };
                if let Some(block) = self
                    .open
                    .as_mut()
                    .filter(|it| heading.stage == Heading::SELECTED && it.stages.last().is_some_and(is_of))
                {
                    block.selected = Some(Box::new(Stage { heading, line, listing }));
                }
                self.close();
            }
            (_, None) => self.take_headless(&listing),
        }
    }

    fn take_headless(&mut self, listing: &Listing) {
        let Some((line, text)) = listing.nodes.first() else { return };
        if self.open.as_ref().is_some_and(|it| it.has_ended) && text.contains("= EntryToken") {
            self.close();
        }
        let previous = self.open.as_mut().and_then(|block| block.stages.last_mut());
        match previous {
            // A blank line has come between the nodes of one graph.
            Some(stage) if !text.contains("= EntryToken") => {
                stage.listing.is_interrupted |=
                    stage.listing.nodes.last().is_some_and(|last| last.0 + 2 >= *line);
            }
            // AMDGPU prints its graph once more before selection, with no heading.
            Some(stage) if stage.is_last() => self.open.iter_mut().for_each(|it| it.has_ended = true),
            _ if text.contains("= EntryToken") => {
                _ = self.open.get_or_insert_default().headless.get_or_insert(*line)
            }
            _ => {}
        }
    }
}
