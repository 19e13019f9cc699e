//! From a dump, in text or in JSON, to its graphs.

use bumpalo::Bump;

use super::decode::{Decoder, Purpose};
use super::graph::{Graph, not_defined};
use super::json;
use crate::syntax::log::{self, Author, Heading, Listing, Listings, Malformed};
use crate::targets::{Architecture, Subtarget};
use crate::{Error, Options, Result};

pub(super) struct Reader<'a, 't> {
    arena: &'a Bump,
    text: &'t str,
    subtarget: Subtarget,
    /// The dump's target, or `None` if neither the options nor the dump show it.
    pub architecture: Option<Architecture>,
}

impl<'a, 't> Reader<'a, 't> {
    pub fn new(arena: &'a Bump, text: &'t str, options: &Options) -> Self {
        let given = options.triple.as_deref().map(Architecture::of_triple);
        let subtarget = Subtarget::new(options.llvm, options.cpu, false, &[&options.features]);
        Self { arena, text, subtarget, architecture: given.or_else(|| Architecture::shown_by(text.lines())) }
    }

    fn is_json(&self) -> bool {
        self.text.trim_start().starts_with('{')
    }

    fn error(&self, (line, why): Malformed) -> Error {
        if self.is_json() {
            json::error(self.text, (line, why))
        } else {
            Error::on_line(self.text, line, why)
        }
    }

    /// Hands each listing that has nodes to `take`. A text with no nodes is an error, unless it has only comments.
    pub fn each_listing(&self, mut take: impl FnMut(Listing) -> Result<()>) -> Result<()> {
        if self.is_json() {
            return json::listings(self.text)?.into_iter().try_for_each(take);
        }
        let mut has_graph = false;
        for listing in Listings::new(self.text.as_bytes()) {
            let listing = listing.map_err(|malformed| self.error(malformed))?;
            if !listing.nodes.is_empty() {
                has_graph = true;
                take(listing)?;
            }
        }
        let is_content = |line: &str| !line.is_empty() && !line.starts_with(';');
        let first = self.text.lines().map(str::trim).take_while(|_| !has_graph).position(is_content);
        let why = "there is no node such as `t3: i32 = add t1, t2` here";
        first.map_or(Ok(()), |index| Err(self.error((index + 1, why.to_owned()))))
    }

    pub fn graph(&self, listing: &Listing, purpose: Purpose) -> Result<Graph<'a>> {
        let Self { arena, ref subtarget, .. } = *self;
        let architecture = self.architecture.unwrap_or(Architecture::AMDGPU);
        let lines: Vec<_> =
            listing.nodes.iter().map(|(number, line)| (*number, &*arena.alloc_str(line))).collect();
        let decoder = Decoder { arena, subtarget, architecture, purpose, author: &listing.author };
        Graph::new(&lines, decoder).map_err(|malformed| self.error(malformed))
    }

    /// As [`Self::graph`], but an undefined operand is an error, unless LLVM printed the listing.
    pub fn whole_graph(&self, listing: &Listing) -> Result<Graph<'a>> {
        let graph = self.graph(listing, Purpose::KnownBits)?;
        match graph.undefined.filter(|_| !matches!(listing.author, Author::Llvm)) {
            Some((line, name)) => Err(self.error((line, not_defined(name)))),
            None => Ok(graph),
        }
    }
}

/// A block's last graph before selection.
pub(crate) struct SelectorInput<'a> {
    pub graph: Graph<'a>,
    pub function: String,
    pub block: String,
}

/// The graphs that the selector is given: for each block, the last stage before selection.
pub(crate) fn last_graphs<'a>(
    arena: &'a Bump,
    text: &str,
    options: &Options,
    function: Option<&str>,
) -> Result<Vec<SelectorInput<'a>>> {
    let reader = Reader::new(arena, text, options);
    if reader.architecture.is_some_and(|it| it != Architecture::AMDGPU) {
        return Err(Error::new(
            "the graphs are not for AMDGPU, and no other target's addressing is modelled",
        ));
    }
    let name = |listing: &Listing| listing.function.clone().unwrap_or("dag".to_owned());
    let mut listings: Vec<Listing> = Vec::new();
    reader.each_listing(|listing| {
        let is_wanted = function.is_none_or(|wanted| Heading::names(&name(&listing), wanted));
        if is_wanted && (listing.is_stage() || listing.heading.is_none()) {
            listings.pop_if(|earlier| listing.continues(earlier));
            listings.push(listing);
        }
        Ok(())
    })?;
    if listings.is_empty() {
        return Err(log::no_graph(function));
    }
    let last = |listing: Listing| {
        let (graph, function) = (reader.graph(&listing, Purpose::Selection)?, name(&listing));
        Ok(SelectorInput {
            graph,
            function,
            block: listing.heading.map_or("entry".to_owned(), |it| it.block),
        })
    };
    listings.into_iter().map(last).collect()
}
