//! Which bits of its operands a bit of a node comes from.

use crate::dag::{Attr, Dag, Opcode, Value};

/// The bits of operands that would have to be zero for `bit` of `value` to be.
pub(super) fn sources(dag: &Dag, value: Value, bit: u32) -> Vec<(Value, u32)> {
    use Opcode::*;
    let node = &dag[value];
    let operands = node.operands();
    let width = |index: usize| dag.ty(operands[index]).bits();
    let amount = || dag.as_constant(operands[1]).map_or(0, |amount| amount.min(64) as u32);
    let first = |bit: Option<u32>| bit.filter(|&bit| bit < width(0)).map(|bit| (operands[0], bit));
    let same_bit = |operands: &[Value]| operands.iter().map(|&operand| (operand, bit)).collect();
    Vec::from_iter(match (node.opcode(), node.attr()) {
        (
            Add | Sub | Mul | And | Or | Xor | UMin | UMax | SMin | SMax | OneOf | UMin3 | UMax3 | UMed3
            | SMin3 | SMax3 | SMed3,
            _,
        ) => {
            let is_as_wide = operands.iter().all(|&operand| dag.ty(operand) == dag.ty(value));
            return if is_as_wide { same_bit(operands) } else { Vec::new() };
        }
        (Select | MbcntLo | MbcntHi, _) => return same_bit(&operands[1..]),
        (AssertZext | AssertAlign | Freeze | Truncate | ZeroExtend | AnyExtend | SDiv | SRem, _) => {
            first(Some(bit))
        }
        (AssertSext | SignExtendInReg, Attr::From(from)) => first(Some(bit.min(from - 1))),
        (SignExtend, _) => first(Some(bit.min(width(0) - 1))),
        (Shl, _) => first(bit.checked_sub(amount())),
        (Srl, _) => first(Some(bit + amount())),
        (Sra, _) => first(Some((bit + amount()).min(width(0) - 1))),
        (Slice, Attr::Int(start)) => first(Some(bit + start as u32)),
        _ => None,
    })
}
