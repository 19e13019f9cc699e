//! bitdag's JSON dump. The facts that it states of nodes are checked for form, and worked out anew.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::Origin;
use super::graph::{self, Author, Graph, LiveOuts, Operand, Statement};
use crate::checks::log::tokens;
use crate::dag::{Attr, Extension, Flags, Memory, Opcode, Range, Reg, Slot, Type};
use crate::known_bits::KnownBits;
use crate::report::dump::{Dump, Node};
use crate::report::json;
use crate::{Error, Result};

pub(super) fn read<'a>(
    arena: &'a Bump,
    text: &str,
    take: &mut dyn FnMut(Graph<'a>, Origin<'a>),
) -> Result<()> {
    let dump: Dump = json::read(text)?;
    let at_node = |(place, message)| Error::at(text, nth_key(text, "\"op\"", place), message);
    let mut places = 0..;
    for function in &dump.functions {
        let mut live_outs = LiveOuts::default();
        for live in &function.live_outs {
            live_outs.record(live.reg, &live.known, live.sign_bits).map_err(|message| {
                Error::at(text, text.find(&format!("\"{}\"", live.known)).unwrap_or(0), message)
            })?;
        }
        for block in &function.blocks {
            let read = |(node, place)| statement(arena, node, place).map_err(|message| (place, message));
            let statements: Result<Vec<_>, _> = block.nodes.iter().zip(&mut places).map(read).collect();
            take(
                statements
                    .and_then(|statements| graph::build(arena, &statements, Author::Bitdag(&live_outs)))
                    .map_err(at_node)?,
                Origin { function: Some(function.name.clone()), ..Origin::default() },
            );
        }
    }
    Ok(())
}

/// The offset of one use of a key, counted from 0. Parsed values do not remember their place.
fn nth_key(text: &str, key: &str, index: usize) -> usize {
    let offsets = text.match_indices(key).map(|(offset, _)| offset);
    offsets.filter(|offset| text[offset + key.len()..].trim_start().starts_with(':')).nth(index).unwrap_or(0)
}

fn statement<'a>(arena: &'a Bump, node: &Node, place: usize) -> Result<Statement<'a>, String> {
    let name_of = |id: u32| bumpalo::format!(in arena, "t{}", id).into_bump_str();
    let types: SmallVec<[Type; 2]> = node.types.iter().map(|ty| tokens::ty(ty)).collect::<Result<_, _>>()?;
    let &ty = types.first().ok_or("the node has no type")?;
    if let Some(pattern) = &node.known {
        let width = pattern.parse::<KnownBits>().map_err(|error| error.message().to_owned())?.width();
        if width != ty.lane_bits() {
            return Err(format!("the pattern has {width} bits, and the node's type is {ty}"));
        }
    }
    let name = name_of(node.id);
    // A node that gives only a chain has no facts, and passes none on.
    let (opcode, attr) =
        match Opcode::from_name(&node.op).filter(|&opcode| ty.bits() > 0 && !graph::is_opaque(opcode)) {
            None => (Opcode::Opaque, Attr::Name(name)),
            Some(opcode) => (opcode, attribute(arena, node, opcode, ty)?),
        };
    let range = match &node.range {
        Some(range) => Some(Range { start: tokens::number(&range.start)?, end: tokens::number(&range.end)? }),
        None => None,
    };
    let operands =
        node.operands.iter().map(|operand| Operand::Named(name_of(operand.node), operand.result)).collect();
    let flags = node.flags.iter().map(|flag| tokens::flag(flag)).collect::<Flags>();
    Ok(Statement { name, place, opcode, types, operands, attr, flags, range, composite: None })
}

fn attribute<'a>(arena: &'a Bump, node: &Node, opcode: Opcode, ty: Type) -> Result<Attr<'a>, String> {
    Ok(match node {
        Node { value: Some(bits), .. } if matches!(opcode, Opcode::Constant | Opcode::ConstantFP) => {
            tokens::constant(arena, bits, ty)?
        }
        Node { value: Some(number), .. } => Attr::Int(tokens::number(number)?),
        Node { from: Some(from), .. } => Attr::From(tokens::ty(from)?.lane_bits()),
        Node { reg: Some(reg), .. } => Attr::Reg(Reg(*reg)),
        Node { slot: Some(slot), .. } => Attr::Slot(Slot {
            index: slot.index,
            align_log2: tokens::align_log2(slot.align)?,
            high_zeros: slot.high_zeros,
        }),
        Node { predicate: Some(name), .. } => Attr::Predicate(
            tokens::predicate(name).ok_or_else(|| format!("`{name}` is not a comparison of integers"))?,
        ),
        Node { mask: Some(mask), .. } => Attr::Mask(arena.alloc_slice_copy(mask)),
        Node { memory: Some(memory), .. } => Attr::Memory(Memory {
            extension: memory.extension.as_deref().map_or(Ok(Extension::Any), tokens::extension)?,
            // So that two loads of the dump stay two.
            volatile: true,
            ..Memory::new(tokens::ty(&memory.ty)?, memory.space, memory.align)
        }),
        Node { name: Some(name), .. } => Attr::Name(arena.alloc_str(name)),
        _ => Attr::None,
    })
}
