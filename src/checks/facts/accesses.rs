//! The graphs that a real selector is given, with what it needs beyond their known bits.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::graph::{Graph, Operand, Statement};
use super::{Request, text};
use crate::checks::log::line::{Item, Line};
use crate::checks::log::{self, Heading, MemoryOperand};
use crate::dag::{Attr, Extension, Flags, Hints, Memory, Opcode, Reg, Type};
use crate::target::Architecture;
use crate::{Error, Options, Result};

/// A block's last graph before selection.
pub(crate) struct Last<'a> {
    pub graph: Graph<'a>,
    pub function: String,
    pub block: String,
    /// Of each of the graph's values.
    pub lines: Vec<&'a str>,
}

pub(crate) fn last_graphs<'a>(
    arena: &'a Bump,
    text: &'a str,
    options: &Options,
    function: Option<&str>,
) -> Result<Vec<Last<'a>>> {
    let request = Request { is_for_selection: true, ..Request::new(text, options, true) };
    if request.architecture.is_some_and(|it| it != Architecture::AMDGPU) {
        return Err(Error::new(
            "the graphs are not for AMDGPU, and no other target's addressing is modelled",
        ));
    }
    let mut graphs = Vec::new();
    text::read(arena, text, &request, &mut |graph, origin| {
        let (name, block) = (
            origin.function.unwrap_or("dag".to_owned()),
            origin.heading.map_or("entry".to_owned(), |it| it.block),
        );
        if function.is_none_or(|wanted| Heading::names(&name, wanted)) {
            graphs.push(Last {
                graph,
                function: name,
                block,
                lines: origin.lines.iter().map(|it| it.0.trim()).collect(),
            });
        }
    })?;
    if graphs.is_empty() { Err(log::no_graph(function)) } else { Ok(graphs) }
}

/// Gives a statement its divergence, its register or its memory operand. `operands` reads some of the line's.
pub(super) fn complete<'a>(
    statement: &mut Statement<'a>,
    line: &Line<'a>,
    text: &'a str,
    operands: impl Fn(&[Item<'a>]) -> Result<SmallVec<[Operand<'a>; 2]>, String>,
) -> Result<(), String> {
    statement.flags |= if text.contains("# D:1") { Flags::VARIES } else { Flags::UNIFORM };
    let (opcode, items) = match (line.operation, &line.operands[..]) {
        ("ptradd", _) => {
            statement.opcode = Opcode::PtrAdd;
            return Ok(());
        }
        ("CopyFromReg", [_, Item::Leaf { rest, .. }, ..]) if statement.opcode == Opcode::CopyFromReg => {
            (statement.opcode, statement.attr) = match rest.strip_prefix('%').and_then(|it| it.parse().ok()) {
                Some(number) => (Opcode::CopyFromReg, Attr::Reg(Reg(number))),
                None => (Opcode::Opaque, Attr::Name(text)),
            };
            return Ok(());
        }
        ("load" | "AtomicLoad", &[chain, address, ..]) => (Opcode::Load, vec![chain, address]),
        ("store" | "AtomicStore", &[chain, value, address, ..]) => {
            (Opcode::Store, vec![chain, value, address])
        }
        (name, &[chain, address, ref values @ ..]) if is_atomic(name) && line.detail.starts_with('(') => {
            (Opcode::Atomic, [&[chain], values, &[address]].concat())
        }
        _ => return Ok(()),
    };
    let loaded = statement.types.first().copied().filter(|_| opcode == Opcode::Load);
    if let Some(memory) = memory(line, loaded) {
        (statement.opcode, statement.attr, statement.operands) =
            (opcode, Attr::Memory(memory), operands(&items)?);
    }
    Ok(())
}

fn is_atomic(operation: &str) -> bool {
    operation.starts_with("Atomic") || operation.ends_with("::ATOMIC_CMP_SWAP")
}

/// Reads `(volatile load (s8) from %ir.p, align 4, addrspace 5), zext from i8`.
fn memory(line: &Line, loaded: Option<Type>) -> Option<Memory> {
    let operand = Some(MemoryOperand::new(line.detail)).filter(MemoryOperand::is_printed)?;
    let whole = || Some((Extension::Any, loaded.or_else(|| operand.integer())?));
    let (extension, ty) = operand.extension().ok()?.or_else(whole)?;
    let (align, is_atomic) =
        (operand.align().unwrap_or(ty.bytes().next_power_of_two()), is_atomic(line.operation));
    let mut hints = Hints::empty();
    hints.set(Hints::UNCLOBBERED, operand.is("amdgpu-noclobber"));
    hints.set(Hints::ATOMIC, is_atomic);
    Some(Memory {
        extension,
        hints,
        volatile: operand.is("volatile") || is_atomic,
        invariant: operand.is("invariant"),
        ..Memory::new(ty, operand.space(), align.into())
    })
}
