//! Addresses that LLVM rewrites in ways that are not modelled, and accesses that have no answer.

use crate::codegen::select::{Reason, Selected};
use crate::dag::{Attr, Dag, FLAT, I32, Opcode, REGION, Value};
use crate::lowering::Note;
use crate::targets::{Generation, Subtarget, is_selected};

pub(super) fn about_left_out(lines: &[u32]) -> Option<Note> {
    let text = format!(
        "special accesses, such as those to images or typed buffers and copies to LDS, are left out: {} in all",
        lines.len()
    );
    Some(Note { line: *lines.iter().min()?, text })
}

/// A note for the first access that LLVM could not select as it stands.
pub(super) fn about_spaces(dag: &Dag, target: &Subtarget) -> Option<Note> {
    dag.ids().filter(|&id| !dag[id].is_removed()).find_map(|id| {
        let text = match dag[id].memory()?.space {
            space if !is_selected(space) => {
                "an access through a fat pointer is left out; LLVM's passes make it a buffer intrinsic"
            }
            FLAT if target.generation == Generation::Gfx6 => {
                "gfx6 has no flat instructions, so LLVM fails on this access"
            }
            REGION if dag[id].opcode() != Opcode::Atomic => {
                "LLVM 22 selects only atomic operations on GDS, and fails on this access"
            }
            _ => return None,
        };
        Some(Note { line: dag[id].source.line, text: text.to_owned() })
    })
}

/// A note for the first access whose fold could turn on a rewrite of its address that is not modelled.
pub(super) fn about_addresses(dag: &Dag, accesses: &[Selected], max_depth: u32) -> Option<Note> {
    let mut previous = None;
    accesses.iter().find_map(|access| {
        let addressing = access.addressing;
        // A rewrite may prove the sign, or void the `nuw`.
        if !matches!(addressing.reason, Reason::BaseMayBeNegative | Reason::NoUnsignedWrap) {
            return None;
        }
        let base = addressing.asked.or(addressing.base);
        let (line, what) =
            unmodelled(dag, base.filter(|_| std::mem::replace(&mut previous, base) != base)?, max_depth)?;
        Some(Note { line, text: format!("an address depends on {what}, which LLVM rewrites further") })
    })
}

fn unmodelled(dag: &Dag, value: Value, depth: u32) -> Option<(u32, &'static str)> {
    use Opcode::*;
    let node = &dag[value];
    let what = match (node.opcode(), node.attr()) {
        (Freeze, _) if dag[node.operands()[0]].opcode() != CopyFromReg => "a freeze",
        (Expanded, Attr::Operation(UDiv | SDiv | URem | SRem)) => "a division",
        (GlobalAddress, _) => "the address of a global",
        (Add | Sub | Mul | And | Or | Xor | Shl | Srl | Sra, _) if dag.ty(value) != I32 => {
            "arithmetic that is not 32 bits wide"
        }
        (Load | CopyFromReg | Opaque | OpaqueRead | Expanded | OneOf | SetCC, _) => return None,
        _ => {
            let mut operands = node.operands().iter().take(3);
            return operands.find_map(|&operand| unmodelled(dag, operand, depth.checked_sub(1)?));
        }
    };
    Some((node.source.line, what))
}
