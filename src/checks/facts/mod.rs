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
mod composite;
mod doubts;
mod graph;
mod json;
mod listing;
mod sections;
mod text;

use std::collections::BTreeSet;
use std::fmt::Display;

use bumpalo::Bump;
use serde::Serialize;

pub(crate) use accesses::{Last, last_graphs};
pub use graph::Graph;

use crate::checks::log::{self, Heading};
use crate::dag::Opcode;
use crate::known_bits::{Analysis, KnownBits};
use crate::report::Schema;
use crate::report::text::{Few, Name};
use crate::target::Architecture;
use crate::{Error, Options, Result};
use doubts::Doubts;
use listing::{Annotated, Listing};

/// The facts of every graph in a dump. It prints as one `tN BITS SIGN_BITS` line for each node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Facts {
    /// The version of the JSON format.
    pub schema: Schema,
    /// In the order of the dump.
    pub graphs: Vec<GraphFacts>,
    /// Why LLVM may know more, or something else.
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
    listing: Listing,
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

/// Where a graph stands in its dump.
#[derive(Default)]
struct Origin<'a> {
    title: Option<&'a str>,
    heading: Option<Heading>,
    function: Option<String>,
    /// In text, the line and the operation of each node.
    lines: Vec<(&'a str, &'a str)>,
}

struct Request<'r> {
    options: &'r Options,
    /// None if neither the options nor the dump show it.
    architecture: Option<Architecture>,
    /// Whether any graph may lack operands.
    is_lenient: bool,
    /// Only each block's last graph before selection, unfolded and with its accesses.
    is_for_selection: bool,
}

impl<'r> Request<'r> {
    fn new(text: &str, options: &'r Options, is_lenient: bool) -> Self {
        let given = options.triple.as_deref().map(Architecture::of_triple);
        Self {
            options,
            architecture: given.or_else(|| log::architecture(text.lines())),
            is_lenient,
            is_for_selection: false,
        }
    }
}

/// Reads the graphs of a dump, for questions of your own. The processor in `options` gives the wave
/// size and the bound on stack addresses, which LLVM's dumps do not show.
///
/// # Errors
/// If the text is no dump, or a graph has a cycle. An undefined operand or mismatched types are errors too,
/// unless a heading or an error message of LLVM's shows that the graph is quoted from it.
pub fn read<'a>(arena: &'a Bump, text: &'a str, options: &Options) -> Result<Vec<Graph<'a>>> {
    let mut graphs = Vec::new();
    each_graph(arena, text, &Request::new(text, options, false), &mut |graph, _| graphs.push(graph))?;
    Ok(graphs)
}

/// The facts of a dump, in the precision and to the depth that `options` gives.
///
/// # Errors
/// As [`read`], or if the depth is above [`Analysis::MAX_DEPTH`].
pub fn analyse(text: &str, options: &Options) -> Result<Facts> {
    facts_where(text, &Request::new(text, options, false), &mut |_| true)
}

/// The facts of what someone has pasted or logged, in which any graph may be an excerpt. Only the graphs of
/// `function` and of `stage` are given, where those are named.
///
/// # Errors
/// As [`analyse`], or if no graph is found.
pub fn find(text: &str, options: &Options, function: Option<&str>, stage: Option<&str>) -> Result<Facts> {
    let (stage, mut functions, mut stages) =
        (stage.map(Heading::stage_name), BTreeSet::new(), BTreeSet::new());
    let facts = facts_where(text, &Request::new(text, options, true), &mut |origin| {
        let (own_function, own_stage) =
            (origin.function.as_deref(), origin.heading.as_ref().map(|it| &it.stage));
        functions.extend(own_function.map(|name| Name(name).to_string()));
        let is_named =
            function.is_none_or(|wanted| own_function.is_some_and(|it| Heading::names(it, wanted)));
        stages.extend(own_stage.filter(|_| is_named).cloned());
        is_named && stage.as_ref().is_none_or(|stage| own_stage == Some(stage))
    })?;
    if !facts.graphs.is_empty() {
        return Ok(facts);
    }
    Err(Error::new(match (function, stage) {
        (_, Some(stage)) if !stages.is_empty() => {
            format!("no graph is of the stage {stage}; there are {}", Vec::from_iter(stages).join(", "))
        }
        (Some(name), _) if !functions.is_empty() => {
            format!(
                "no graph is of the function {}; there are {}",
                Name(name.trim_start_matches('@')),
                Few(&functions)
            )
        }
        (None, None) => "there is no graph here".to_owned(),
        _ => "no graph has a heading that names its function and its stage".to_owned(),
    }))
}

fn facts_where(text: &str, request: &Request, is_wanted: &mut dyn FnMut(&Origin) -> bool) -> Result<Facts> {
    let options = request.options;
    if options.max_depth > Analysis::MAX_DEPTH {
        return Err(Error::new(format!("the depth is above the limit of {}", Analysis::MAX_DEPTH)));
    }
    let mut analysis = options.analysis(options.experiments());
    let reads_live_outs = options.adds_facts(options.experiments());
    let (arena, mut graphs, mut doubts) = (Bump::new(), Vec::new(), Doubts::default());
    each_graph(&arena, text, request, &mut |graph, origin| {
        if is_wanted(&origin) {
            doubts.add(&graph, &origin);
            graphs.push(facts_of(&graph, origin, &mut analysis, reads_live_outs));
        }
    })?;
    Ok(Facts { schema: Schema, graphs, notes: doubts.notes(request.architecture) })
}

fn each_graph<'a>(
    arena: &'a Bump,
    text: &'a str,
    request: &Request,
    take: &mut dyn FnMut(Graph<'a>, Origin<'a>),
) -> Result<()> {
    if text.trim_start().starts_with('{') {
        json::read(arena, text, take)
    } else {
        text::read(arena, text, request, take)
    }
}

fn facts_of(graph: &Graph, origin: Origin, analysis: &mut Analysis, reads_live_outs: bool) -> GraphFacts {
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
    let lines = graph.values().enumerate().map(|(index, (name, value))| {
        let line = origin
            .lines
            .get(index)
            .map_or_else(|| format!("{name}: {}", dag[value].opcode().name()), |it| it.0.to_owned());
        (line, dag.ty(value).is_int())
    });
    let title =
        origin.title.map(str::to_owned).or(origin.function.as_ref().map(|it| format!("; {}", Name(it))));
    let listing = Listing { title, lines: lines.collect() };
    let (stage, block) = origin.heading.map(|it| (it.stage, it.block)).unzip();
    GraphFacts { nodes: nodes.collect(), function: origin.function, block, stage, listing }
}
