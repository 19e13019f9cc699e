//! Reads graphs from a dump, and gives the known bits and the sign bits of their integer nodes.
//!
//! A dump is LLVM's text, as in a bug report or from `llc -debug-only=isel`, or bitdag's own text
//! or JSON. An operation that bitdag does not model is opaque: nothing is known of its results.
//!
//! ```
//! let dump = "
//!     t1: i8,ch = CopyFromReg t0, Register:i8 %1
//!     t2: i8 = AssertZext t1, ValueType:ch:i3
//!     t3: i8 = shl t2, Constant:i32<2>";
//! let facts = bitdag::facts::analyse(dump, &Default::default())?;
//! assert_eq!(facts.to_string(), "t1 ???????? 1\nt2 00000??? 5\nt3 000???00 3\n");
//! # Ok::<(), bitdag::Error>(())
//! ```

mod accesses;
mod caveats;
mod decode;
mod graph;
mod json;
mod listing;
mod reading;

use std::collections::BTreeSet;
use std::fmt::Display;

use bumpalo::Bump;
use serde::Serialize;

pub use graph::Graph;
pub(crate) use reading::{SelectorInput, last_graphs};

use crate::dag::Opcode;
use crate::known_bits::{Analysis, KnownBits};
use crate::report::Schema;
use crate::report::text::{Few, Name};
use crate::syntax::log::{Heading, Listing};
use crate::{Error, Options, Result};
use caveats::Caveats;
use decode::Purpose;
use listing::{Annotated, Lines};
use reading::Reader;

/// The facts of every graph in a dump. It prints as one `tN BITS SIGN_BITS` line for each node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Facts {
    /// The version of the JSON format.
    pub schema: Schema,
    /// In the order of the dump.
    pub graphs: Vec<GraphFacts>,
    /// Reasons why LLVM may know more bits than these, or other bits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Facts {
    /// Each graph under its heading, with the facts beside its nodes.
    pub fn annotated(&self) -> impl Display {
        Annotated(self)
    }
}

/// The facts of one graph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GraphFacts {
    /// The nodes whose first result is an integer or a vector of integers, in the dump's order.
    pub nodes: Vec<NodeFacts>,
    /// Its function, if the dump names that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// In a log, its block, as `%bb.2 next`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    /// In a log, its stage, as `optimized-lowered`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    #[serde(skip)]
    lines: Lines,
}

/// What is known of a node's first result. For a vector, it holds of every lane.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodeFacts {
    /// The dump's name for the node, such as `t7`.
    pub name: String,
    /// Its known bits.
    pub known: KnownBits,
    /// How many of its leading bits are known to be equal.
    pub sign_bits: u32,
    /// Whether its operation is one that bitdag does not model.
    pub opaque: bool,
}

/// Reads the graphs of a dump, for questions of your own. The processor in `options` gives the wave
/// size and the bound on stack addresses, which LLVM's dumps do not show.
///
/// # Errors
/// If the text is no dump, or a graph has a cycle. An undefined operand or mismatched types are errors too,
/// unless a heading or an error message of LLVM's shows that the graph is quoted from it.
pub fn read<'a>(arena: &'a Bump, text: &str, options: &Options) -> Result<Vec<Graph<'a>>> {
    let (reader, mut graphs) = (Reader::new(arena, text, options), Vec::new());
    reader.each_listing(|listing| reader.whole_graph(&listing).map(|graph| graphs.push(graph)))?;
    Ok(graphs)
}

/// The facts of a dump, in the precision and to the depth that `options` gives.
///
/// # Errors
/// As [`read`], or if the depth is above [`Analysis::MAX_DEPTH`].
pub fn analyse(text: &str, options: &Options) -> Result<Facts> {
    facts_of_graphs(text, options, |reader, listing| reader.whole_graph(listing).map(Some))
}

/// The facts of what someone has pasted or logged, in which any graph may be an excerpt. Only the graphs of
/// `function` and of `stage` are given, where those are named.
///
/// # Errors
/// As [`analyse`], or if no graph is found.
pub fn find(text: &str, options: &Options, function: Option<&str>, stage: Option<&str>) -> Result<Facts> {
    let (stage, mut functions, mut stages) =
        (stage.map(Heading::stage_name), BTreeSet::new(), BTreeSet::new());
    let facts = facts_of_graphs(text, options, |reader, listing| {
        let (own_function, own_stage) =
            (listing.function.as_deref(), listing.heading.as_ref().map(|it| &it.stage));
        functions.extend(own_function.map(|name| Name(name).to_string()));
        let is_named =
            function.is_none_or(|wanted| own_function.is_some_and(|it| Heading::names(it, wanted)));
        stages.extend(own_stage.filter(|_| is_named).cloned());
        let is_wanted = is_named && stage.as_ref().is_none_or(|stage| own_stage == Some(stage));
        is_wanted.then(|| reader.graph(listing, Purpose::KnownBits)).transpose()
    })?;
    if !facts.graphs.is_empty() {
        return Ok(facts);
    }
    Err(Error::new(match (function, stage) {
        (_, Some(stage)) if !stages.is_empty() => {
            format!("no graph is of the stage {stage}; there are {}", Vec::from_iter(stages).join(", "))
        }
        (Some(name), _) if !functions.is_empty() => {
            let name = Name(name.trim_start_matches('@'));
            format!("no graph is of the function {name}; there are {}", Few(&functions))
        }
        (None, None) => "there is no graph here".to_owned(),
        _ => "no graph has a heading that names its function and its stage".to_owned(),
    }))
}

/// The facts of the graphs that `graph_of` makes of a dump's listings.
fn facts_of_graphs(
    text: &str,
    options: &Options,
    mut graph_of: impl for<'a> FnMut(&Reader<'a, '_>, &Listing) -> Result<Option<Graph<'a>>>,
) -> Result<Facts> {
    if options.max_depth > Analysis::MAX_DEPTH {
        return Err(Error::new(format!("the depth is above the limit of {}", Analysis::MAX_DEPTH)));
    }
    let mut analysis = options.analysis(options.experiments());
    let reads_live_outs = options.adds_facts(options.experiments());
    let (arena, mut graphs, mut caveats) = (Bump::new(), Vec::new(), Caveats::default());
    let reader = Reader::new(&arena, text, options);
    reader.each_listing(|listing| {
        if let Some(graph) = graph_of(&reader, &listing)? {
            caveats.add(&graph, &listing);
            graphs.push(facts_of(&graph, listing, &mut analysis, reads_live_outs));
        }
        Ok(())
    })?;
    Ok(Facts { schema: Schema, graphs, notes: caveats.notes(reader.architecture) })
}

fn facts_of(graph: &Graph, listing: Listing, analysis: &mut Analysis, reads_live_outs: bool) -> GraphFacts {
    analysis.forget_assumptions();
    for &(reg, known, sign_bits) in graph.live_outs.iter().filter(|_| reads_live_outs) {
        analysis.assume(reg, known, sign_bits);
    }
    let dag = graph.dag();
    let nodes = graph.values().filter(|&(_, value)| dag.ty(value).is_int()).map(|(name, value)| NodeFacts {
        name: name.to_owned(),
        known: analysis.known_bits(dag, value),
        sign_bits: analysis.sign_bits(dag, value),
        opaque: dag[value].opcode() == Opcode::Opaque,
    });
    let Listing { title, heading, function, .. } = listing;
    let lines = Lines {
        title: title.map(|it| it.1).or(function.as_ref().map(|it| format!("; {}", Name(it)))),
        nodes: graph.nodes.iter().map(|node| (node.line.to_owned(), dag.ty(node.value).is_int())).collect(),
    };
    let (stage, block) = heading.map(|it| (it.stage, it.block)).unzip();
    GraphFacts { nodes: nodes.collect(), function, block, stage, lines }
}
