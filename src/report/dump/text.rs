//! Graphs in the syntax of LLVM's own dumps. All that LLVM would not print is in `;` comments.

use std::fmt::{self, Display, Formatter};

use super::{Block, Dump, Function, Memory, Node, Operand};
use crate::report::Access;
use crate::report::text::{BOLD, DIM, Demangled, FunctionLabel, Plain, paint, paint_line};

/// Facts line up at this column, unless the node is longer.
const FACTS_COLUMN: usize = 56;

/// A block, for printing nodes with their constant operands in place.
#[derive(Clone, Copy)]
pub(crate) struct Graph<'a>(pub &'a Block);

impl Node {
    /// Whether LLVM prints the node inside its users, with no line of its own.
    pub(crate) fn is_inline(&self) -> bool {
        matches!(self.op.as_str(), "Constant" | "undef" | "poison")
    }
}

impl<'a> Graph<'a> {
    pub fn node(self, id: u32) -> Option<&'a Node> {
        let nodes = &self.0.nodes;
        let in_place = nodes.get(id as usize).filter(|node| node.id == id);
        in_place.or_else(|| nodes.iter().find(|node| node.id == id))
    }

    /// `t7: i32 = add nuw t5, Constant:i32<4>`.
    pub fn line(self, node: &Node) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "t{}: {} = {}", node.id, node.types.join(","), node.op)?;
            write_details(f, node)?;
            let mut operands: Vec<_> = node.operands.iter().map(|&it| self.operand(it).to_string()).collect();
            if let Some(reg) = node.reg {
                let copied = node.operands.get(1).and_then(|&operand| self.type_of(operand));
                let ty = copied.or(node.types.first()).map_or("", String::as_str);
                operands.insert(operands.len().min(1), format!("Register:{ty} %{reg}"));
            }
            operands.extend(node.from.iter().map(|from| format!("ValueType:ch:{from}")));
            operands.extend(node.predicate.iter().map(|predicate| format!("{predicate}:ch")));
            if operands.is_empty() { Ok(()) } else { write!(f, " {}", operands.join(", ")) }
        })
    }

    pub fn is_chain(self, operand: Operand) -> bool {
        self.type_of(operand).is_some_and(|ty| ty == "ch")
    }

    fn type_of(self, operand: Operand) -> Option<&'a String> {
        self.node(operand.node)?.types.get(operand.result as usize)
    }

    fn operand(self, operand: Operand) -> impl Display {
        fmt::from_fn(move |f| match self.node(operand.node).filter(|node| node.is_inline()) {
            Some(node) => {
                write!(f, "{}:{}", node.op, node.types.join(","))?;
                write_details(f, node)
            }
            None if operand.result == 0 => write!(f, "t{}", operand.node),
            None => write!(f, "t{}:{}", operand.node, operand.result),
        })
    }

    /// The accesses by the `id` of their node.
    pub fn accesses(self) -> hashbrown::HashMap<u32, Access> {
        self.0.accesses.iter().map(|selected| (selected.node, selected.access.clone())).collect()
    }
}

/// Writes what stands between the name of a node's operation and its operands.
fn write_details(f: &mut Formatter<'_>, node: &Node) -> fmt::Result {
    if let Some(value) = &node.value {
        match signed(node, value) {
            Some(number) => write!(f, "<{number}>")?,
            None if node.op == "ConstantFP"
                && let Ok(bits) = value.parse::<u64>() =>
            {
                write!(f, "<{bits:#x}>")?
            }
            None => write!(f, "<{value}>")?,
        }
    }
    if let Some(slot) = node.slot {
        write!(f, "<{}, align {}, high_zeros {}>", slot.index, slot.align, slot.high_zeros)?;
    }
    if let Some(mask) = &node.mask {
        let lanes: Vec<_> =
            mask.iter().map(|&at| if at < 0 { "u".to_owned() } else { at.to_string() }).collect();
        write!(f, "<{}>", lanes.join(","))?;
    }
    if let Some(memory) = &node.memory {
        write_memory(f, &node.op, memory)?;
    }
    if let Some(name) = &node.name {
        let is_safe = |c: char| c.is_alphanumeric() || "-$._".contains(c);
        write!(f, "<{}>", name.replace(|c| !is_safe(c), "_"))?;
    }
    // LLVM's dumps do not show divergence, and no fact depends on it.
    let mut flags = node.flags.iter().filter(|flag| !matches!(flag.as_str(), "varies" | "uniform"));
    flags.try_for_each(|flag| write!(f, " {flag}"))?;
    node.range.iter().try_for_each(|range| write!(f, " range<{},{}>", range.start, range.end))
}

/// LLVM prints integer constants as signed numbers.
fn signed(node: &Node, value: &str) -> Option<i64> {
    let width: u32 = node.types.first().filter(|_| node.op == "Constant")?.strip_prefix('i')?.parse().ok()?;
    let spare = 64_u32.checked_sub(width)?;
    Some(value.parse::<u64>().ok()?.checked_shl(spare)? as i64 >> spare)
}

fn write_memory(f: &mut Formatter<'_>, op: &str, memory: &Memory) -> fmt::Result {
    let volatile = if memory.volatile { "volatile " } else { "" };
    write!(f, "<({volatile}{op} ({}), align {}, addrspace {})", memory.ty, memory.align, memory.space)?;
    memory.extension.iter().try_for_each(|extension| write!(f, ", {extension} from {}", memory.ty))?;
    f.write_str(">")
}

impl Display for Dump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.settings.iter().try_for_each(|settings| writeln!(f, "; {settings}"))?;
        self.functions.iter().try_for_each(|function| function.fmt(f))?;
        self.skipped.iter().try_for_each(|skipped| writeln!(f, "; {skipped}"))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let demoted = if self.demoted { ", demoted return" } else { "" };
        let label = FunctionLabel("", &self.name, &self.setting);
        paint(f, BOLD, format_args!("; function {label}{demoted}{}\n", Demangled(&self.name)))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "; note: {}", Plain(note)))?;
        for live in &self.live_outs {
            writeln!(f, "; live-out %{}: {} {}", live.reg, live.known, live.sign_bits)?;
        }
        self.blocks.iter().try_for_each(|block| block.fmt(f))
    }
}

/// A blank line ends each graph.
impl Display for Block {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        paint(f, BOLD, format_args!("; block {}, root t{}\n", Plain(&self.name), self.root))?;
        let (graph, accesses) = (Graph(self), Graph(self).accesses());
        for node in self.nodes.iter().filter(|node| !node.is_inline()) {
            let bits = node.known.iter().zip(node.sign_bits).map(|(known, signs)| format!("{known} {signs}"));
            let access = accesses.get(&node.id).map(ToString::to_string);
            let (line, facts) = (graph.line(node).to_string(), bits.chain(access).collect::<Vec<_>>());
            if facts.is_empty() {
                writeln!(f, "  {line}")?;
            } else {
                write!(f, "  {line:FACTS_COLUMN$} ")?;
                paint_line(f, DIM, format_args!("; {}", facts.join("; ")))?;
            }
        }
        writeln!(f)
    }
}
