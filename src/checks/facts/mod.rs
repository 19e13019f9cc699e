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

mod graph;
mod json;
mod line;
mod text;
mod tokens;

use std::fmt;

use bumpalo::Bump;
use serde::Serialize;

pub use graph::Graph;

use crate::dag::Opcode;
use crate::known_bits::{Analysis, KnownBits};
use crate::report::Schema;
use crate::target::Subtarget;
use crate::{Error, Options, Result};

/// The facts of every graph in a dump. It prints as one `tN BITS SIGN_BITS` line for each node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Facts {
    /// The version of the JSON format.
    pub schema: Schema,
    /// In the order of the dump.
    pub graphs: Vec<GraphFacts>,
}

/// The facts of one graph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GraphFacts {
    /// The nodes whose first result is an integer or a vector of integers, in the dump's order.
    pub nodes: Vec<NodeFacts>,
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
/// If the text is no dump, or a graph has a cycle, an undefined operand or mismatched types.
pub fn read<'a>(arena: &'a Bump, text: &'a str, options: &Options) -> Result<Vec<Graph<'a>>> {
    let mut graphs = Vec::new();
    each_graph(arena, text, options, &mut |graph| graphs.push(graph))?;
    Ok(graphs)
}

/// The facts of a dump, in the precision and to the depth that `options` gives.
///
/// # Errors
/// As [`read`], or if the depth is above [`Analysis::MAX_DEPTH`].
pub fn analyse(text: &str, options: &Options) -> Result<Facts> {
    if options.max_depth > Analysis::MAX_DEPTH {
        return Err(Error::new(format!("the depth is above the limit of {}", Analysis::MAX_DEPTH)));
    }
    let mut analysis = options.analysis(options.experiments());
    let reads_live_outs = options.adds_facts(options.experiments());
    let mut graphs = Vec::new();
    each_graph(&Bump::new(), text, options, &mut |graph| {
        graphs.push(facts_of(&graph, &mut analysis, reads_live_outs))
    })?;
    Ok(Facts { schema: Schema, graphs })
}

fn each_graph<'a>(
    arena: &'a Bump,
    text: &'a str,
    options: &Options,
    take: &mut dyn FnMut(Graph<'a>),
) -> Result<()> {
    if text.trim_start().starts_with('{') {
        json::read(arena, text, take)
    } else {
        text::read(arena, text, Subtarget::new(options.cpu, false, &[&options.features]), take)
    }
}

fn facts_of(graph: &Graph, analysis: &mut Analysis, reads_live_outs: bool) -> GraphFacts {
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
    GraphFacts { nodes: nodes.collect() }
}

impl fmt::Display for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut nodes = self.graphs.iter().flat_map(|graph| &graph.nodes);
        nodes.try_for_each(|node| writeln!(f, "{} {} {}", node.name, node.known, node.sign_bits))
    }
}
