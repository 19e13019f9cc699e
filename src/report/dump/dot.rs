//! Graphs for Graphviz.

use std::fmt::{self, Display, Formatter};

use super::{Block, Dump, Graph};
use crate::report::text::{Name, Plain};

/// A line of a label is cut to this many bytes. Graphviz refuses a string of over 16 KiB.
const LONGEST_LINE: usize = 200;

impl Dump {
    /// One Graphviz digraph, with a cluster for each block.
    pub fn dot(&self) -> impl Display {
        fmt::from_fn(|f| {
            writeln!(f, "digraph dag {{\n  rankdir=BT;\n  node [shape=box, fontname=monospace];")?;
            let blocks = self.functions.iter().flat_map(|it| it.blocks.iter().map(move |block| (it, block)));
            for (index, (function, block)) in blocks.enumerate() {
                let title = Label(&[format!("{}: {}", Name(&function.name), block.name)]);
                writeln!(f, "  subgraph cluster_{index} {{\n    label={title};")?;
                write_block(f, index, block)?;
                writeln!(f, "  }}")?;
            }
            writeln!(f, "}}")
        })
    }
}

/// As in LLVM's pictures, an edge points at an operand, and a chain is blue and dashed.
fn write_block(f: &mut Formatter<'_>, index: usize, block: &Block) -> fmt::Result {
    let (graph, accesses) = (Graph(block), Graph(block).accesses());
    for node in block.nodes.iter().filter(|node| !node.is_inline()) {
        let mut lines = vec![graph.line(node).to_string()];
        lines.extend(node.known.clone());
        lines.extend(accesses.get(&node.id).map(ToString::to_string));
        writeln!(f, "    b{index}_t{} [label={}];", node.id, Label(&lines))?;
        for operand in &node.operands {
            let Some(source) = graph.node(operand.node).filter(|source| !source.is_inline()) else {
                continue;
            };
            let style = if graph.is_chain(*operand) { " [color=blue, style=dashed]" } else { "" };
            writeln!(f, "    b{index}_t{} -> b{index}_t{}{style};", node.id, source.id)?;
        }
    }
    Ok(())
}

/// A quoted string of left-aligned lines. Graphviz reads backslashes and HTML entities in one.
struct Label<'a>(&'a [String]);

impl Display for Label<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("\"")?;
        for line in self.0 {
            let (shown, cut) = line.split_at(line.floor_char_boundary(LONGEST_LINE));
            let escaped =
                Plain(shown).to_string().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            write!(f, "{escaped}{}\\l", if cut.is_empty() { "" } else { " ..." })?;
        }
        f.write_str("\"")
    }
}
