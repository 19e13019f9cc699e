//! Addresses that LLVM rewrites in ways that are not modelled.

use crate::codegen::select::{Reason, Selected};
use crate::dag::{Attr, Dag, I32, Opcode, Value};
use crate::lowering::Note;

/// A note for the first access whose fold could turn on such a rewrite.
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
            return node
                .operands()
                .iter()
                .take(3)
                .find_map(|&operand| unmodelled(dag, operand, depth.checked_sub(1)?));
        }
    };
    Some((node.source.line, what))
}
