//! Finding the graphs in a text as it is read, among a log's other lines or a report's prose.

use std::io::{BufRead, Read};
use std::mem;
use std::sync::Arc;

use super::live_outs::LiveOuts;
use super::quoting::{Quoting, without_colours};
use super::{Heading, MachineFunction, Malformed, line, machine_function, steps};

/// A line longer than this cannot be a node, and is read in parts.
const LONGEST_LINE: u64 = 1 << 24;
/// What stands between a heading and the nodes.
const NODE_COUNT: &str = "SelectionDAG has ";
const SELECTION_ERROR: &str = "Cannot select";
/// How the lines start that LLVM prints right after a graph. They follow it directly if blank lines were taken out.
const AFTER_A_GRAPH: [&str; 8] =
    ["Legal", "Analyzing", "Creating", "SDDbgValues", "=====", "*****", "After ", "Total amount"];
/// With `-dag-dump-verbose`, each of these ends a line, in the middle of its node.
const DEBUG_VALUE: &str = "DbgVal(";

/// A line of the text and its number.
pub(crate) type Numbered = (usize, String);

/// Who wrote a graph, as far as the text around it shows.
#[derive(Clone, Default)]
pub(crate) enum Author {
    /// Nothing shows that a program wrote the graph, so a node that does not fit its operation is a typing mistake.
    #[default]
    Person,
    Llvm,
    /// A dump of bitdag's own, which also records the known bits of the function's registers.
    Bitdag(Arc<LiveOuts>),
}

/// The lines of one graph.
#[derive(Default)]
pub(crate) struct Listing {
    /// The line that announces it.
    pub title: Option<Numbered>,
    pub heading: Option<Heading>,
    pub function: Option<String>,
    pub author: Author,
    /// The lines of the nodes, each with its indent.
    pub nodes: Vec<Numbered>,
    /// Whether the text stops within it, or says that it leaves lines out.
    pub may_be_cut: bool,
    /// Whether some other line stands among its nodes or right after them, as where a long one was wrapped.
    pub is_interrupted: bool,
    /// The lines of the rewrites that the log shows between the previous graph and this one.
    pub steps: Vec<Numbered>,
    /// The machine code that ends a function, if this is that and no graph.
    pub machine_function: Option<MachineFunction>,
}

impl Listing {
    /// Whether it is a stage of a log before selection.
    pub fn is_stage(&self) -> bool {
        self.heading.as_ref().is_some_and(|heading| heading.stage != Heading::SELECTED)
    }

    /// Whether this is a later stage of the block that `earlier` shows.
    pub fn continues(&self, earlier: &Self) -> bool {
        self.heading.as_ref().zip(earlier.heading.as_ref()).is_some_and(|(own, other)| {
            (&own.function, &own.block) == (&other.function, &other.block) && own.stage != other.stage
        })
    }
}

/// The listings of a text, of which only one is held at a time.
pub(crate) struct Listings<R> {
    text: R,
    number: usize,
    quoting: Quoting,
    /// The start of a line that a debug value has broken, and its number.
    broken: Option<Numbered>,
    current: Listing,
    /// The rewrites since the last heading.
    steps: Vec<Numbered>,
    /// The function that a dump of bitdag's own is in, and the facts of its registers.
    own_function: Option<(String, Arc<LiveOuts>)>,
    is_log: bool,
    /// The last line, if it was neither a node nor blank.
    remark: Option<Remark>,
}

/// A line of a log that is not a node. Other passes print nodes below such lines, and those belong to no graph.
#[derive(Clone, Copy, PartialEq)]
enum Remark {
    /// Its nodes come right below it.
    Plain,
    /// Its nodes come after a blank line.
    OfTheScheduler,
}

impl<R: BufRead> Listings<R> {
    pub fn new(text: R) -> Self {
        let (quoting, broken, current, steps) = Default::default();
        Self {
            text,
            number: 0,
            quoting,
            broken,
            current,
            steps,
            own_function: None,
            is_log: false,
            remark: None,
        }
    }

    fn read_listing(&mut self) -> Result<Option<Listing>, Malformed> {
        let mut bytes = Vec::new();
        loop {
            bytes.clear();
            let read = self.text.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes);
            if read.map_err(|cause| (self.number + 1, format!("cannot read it: {cause}")))? == 0 {
                self.current.may_be_cut = true;
                return Ok(self.finish());
            }
            self.number += 1;
            let text = String::from_utf8_lossy(&bytes);
            let text = without_colours(&text);
            let line = self.quoting.unquoted(&text).trim_end();
            let ended = self.join_line(line);
            if let Some(listing) = ended.map_err(|why| (self.number, why))? {
                return Ok(Some(listing));
            }
        }
    }

    /// Leaves out debug values, and takes the rest of their node as one line.
    fn join_line(&mut self, line: &str) -> Result<Option<Listing>, String> {
        match (line.split_once(DEBUG_VALUE), self.broken.take()) {
            (Some((start, _)), None) if start.contains("[NoOfDbgValues=") => {
                self.broken = Some((self.number, start.to_owned()))
            }
            (Some(_), broken @ Some(_)) => self.broken = broken,
            (_, Some((number, start))) => {
                return self.take_line(number, (start + line.trim_start()).trim_end());
            }
            (_, None) => return self.take_line(self.number, line),
        }
        Ok(None)
    }

    /// Gives the listing that this line ends, if it ends one.
    fn take_line(&mut self, number: usize, indented: &str) -> Result<Option<Listing>, String> {
        let line = indented.trim_start();
        if line::is_node(line) {
            self.take_node(number, indented);
        } else if let Some((_, node)) = self.current.nodes.last_mut().filter(|it| is_in_assembly(&it.1)) {
            node.push_str(line);
        } else if let Some(heading) = Heading::parse(line) {
            let (ended, steps) = (self.finish(), mem::take(&mut self.steps));
            let (title, function) = (Some((number, line.to_owned())), Some(heading.function.clone()));
            let (heading, author) = (Some(heading), Author::Llvm);
            self.current = Listing { title, heading, function, author, steps, ..Listing::default() };
            (self.is_log, self.remark) = (true, None);
            return Ok(ended);
        } else if let Some(found) = &mut self.current.machine_function {
            found.read(line);
            return Ok(if line.starts_with(machine_function::END) { self.finish() } else { None });
        } else if line == machine_function::START {
            let ended = self.finish();
            self.current.machine_function = Some(MachineFunction::default());
            return Ok(ended);
        } else if line.is_empty() || line.starts_with("```") {
            self.remark = self.remark.filter(|&remark| remark == Remark::OfTheScheduler);
            return Ok(self.finish_if_begun());
        } else if steps::is_of_a_step(line) {
            self.steps.push((number, line.to_owned()));
            self.remark = Some(Remark::Plain);
            return Ok(self.finish_if_begun());
        } else if line.starts_with(NODE_COUNT) {
            let ended = self.finish_if_begun();
            self.current.author = Author::Llvm;
            return Ok(ended);
        } else if let Some(root) = line.split_once(SELECTION_ERROR).and_then(|it| it.1.strip_prefix(": ")) {
            let (ended, title) = (self.finish(), Some((number, SELECTION_ERROR.to_owned())));
            let nodes = vec![(number, root.to_owned())];
            self.current = Listing { title, author: Author::Llvm, nodes, ..Listing::default() };
            return Ok(ended);
        } else if let Some(heading) = line.strip_prefix("; function ") {
            let (ended, name) = (self.finish(), heading.trim_start_matches('@').split([' ', ',']).next());
            self.own_function = Some((name.unwrap_or_default().to_owned(), Arc::default()));
            return Ok(ended);
        } else if let Some((facts, (_, live_outs))) =
            line.strip_prefix("; live-out %").zip(self.own_function.as_mut())
        {
            Arc::make_mut(live_outs).read(facts)?;
        } else if let Some(function) = line.strip_prefix("In function: ") {
            self.current.function = Some(function.to_owned());
        } else if line == "..." {
            (self.current.author, self.current.may_be_cut) = (Author::Llvm, true);
        } else if !self.is_log && !matches!(line::parse(line), Ok(None)) {
            // The line looks like a malformed node. It is kept, so that decoding the graph reports what is wrong.
            self.take_node(number, indented);
        } else {
            let is_in_graph = self.current.heading.is_some();
            self.current.is_interrupted |=
                is_in_graph && !AFTER_A_GRAPH.iter().any(|start| line.starts_with(start));
            self.remark = Some(if line.contains("SU(") { Remark::OfTheScheduler } else { Remark::Plain });
        }
        Ok(None)
    }

    fn take_node(&mut self, number: usize, indented: &str) {
        if matches!(self.current.author, Author::Llvm) {
            self.current.is_interrupted |= self.remark.take().is_some() && !self.current.nodes.is_empty();
        } else if self.is_log && self.remark.is_some() {
            return;
        }
        self.current.nodes.push((number, indented.to_owned()));
    }

    /// Ends the listing only if it has nodes, since a pasted graph may have a blank line under its heading.
    fn finish_if_begun(&mut self) -> Option<Listing> {
        if self.current.nodes.is_empty() { None } else { self.finish() }
    }

    fn finish(&mut self) -> Option<Listing> {
        let mut listing = mem::take(&mut self.current);
        if let Some((function, live_outs)) = &self.own_function {
            listing.function.get_or_insert_with(|| function.clone());
            listing.author = Author::Bitdag(Arc::clone(live_outs));
        }
        // Machine code that is cut short may lack some phis, but those that it has are whole.
        (listing.heading.is_some() || !listing.nodes.is_empty() || listing.machine_function.is_some())
            .then_some(listing)
    }
}

impl<R: BufRead> Iterator for Listings<R> {
    type Item = Result<Listing, Malformed>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_listing().transpose()
    }
}

/// Whether a node's line ends inside the text of inline assembly, which may go on for several lines, even blank ones.
fn is_in_assembly(node: &str) -> bool {
    node.contains("= inlineasm") && node.matches('\'').count() == 1
}
