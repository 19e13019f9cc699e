//! What a real selector needs of a graph beyond its known bits: its accesses, and its registers' numbers.

use super::decode::{Decoded, register_number};
use crate::dag::{Attr, Extension, Hints, Memory, Opcode, Reg, Type};
use crate::syntax::log::{Graph, MemoryOperand, Node};

/// Adds to a decoded node what the selector needs: `ptradd`, real register numbers and memory operands.
pub(super) fn for_selection<'a>(decoded: Decoded<'a>, graph: &Graph, node: &Node<'a>) -> Decoded<'a> {
    let (opcode, operands) = match (node.operation, &node.operands[..]) {
        ("ptradd", _) => return Decoded { opcode: Opcode::PtrAdd, ..decoded },
        ("CopyFromReg", [_, register]) if decoded.opcode == Opcode::CopyFromReg => {
            return match register_number(&graph.nodes[register.0]) {
                Some(number) => Decoded { attr: Attr::Reg(Reg(number)), ..decoded },
                None => Decoded { opcode: Opcode::Opaque, attr: Attr::Name(node.text), ..decoded },
            };
        }
        ("load" | "AtomicLoad", &[chain, address, ..]) => (Opcode::Load, vec![chain, address]),
        ("store" | "AtomicStore", &[chain, value, address, ..]) => {
            (Opcode::Store, vec![chain, value, address])
        }
        (name, &[chain, address, ref values @ ..]) if is_atomic(name) && node.detail.starts_with('(') => {
            (Opcode::Atomic, [&[chain], values, &[address]].concat())
        }
        _ => return decoded,
    };
    match memory(node, Some(node.types[0]).filter(|_| opcode == Opcode::Load)) {
        Some(memory) => Decoded { opcode, attr: Attr::Memory(memory), operands: operands.into(), ..decoded },
        None => decoded,
    }
}

fn is_atomic(operation: &str) -> bool {
    operation.starts_with("Atomic") || operation.ends_with("::ATOMIC_CMP_SWAP")
}

/// Reads `(volatile load (s8) from %ir.p, align 4, addrspace 5), zext from i8`.
fn memory(node: &Node, loaded: Option<Type>) -> Option<Memory> {
    let operand = Some(node.memory()).filter(MemoryOperand::is_printed)?;
    let whole = || Some((Extension::Any, loaded.or_else(|| operand.integer())?));
    let (extension, ty) = operand.extension().ok()?.or_else(whole)?;
    let (align, is_atomic) =
        (operand.align().unwrap_or(ty.bytes().next_power_of_two()), is_atomic(node.operation));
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
