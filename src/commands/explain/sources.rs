//! Which bits of its operands a bit of a node comes from.

use crate::dag::{Attr, Dag, Opcode, Value};

/// The bits of its operands that would have to be zero for `bit` of `value` to be zero.
pub(super) fn sources(dag: &Dag, value: Value, bit: u32) -> Vec<(Value, u32)> {
    use Opcode::*;
    let node = &dag[value];
    let operands = node.operands();
    if let Some((whole, start)) = dag.as_piece(value) {
        return vec![(whole, start + bit)];
    }
    let width = |index: usize| dag.ty(operands[index]).bits();
    let amount = || dag.as_constant(operands[1]).map_or(0, |amount| amount.min(64) as u32);
    let first = |bit: Option<u32>| bit.filter(|&bit| bit < width(0)).map(|bit| (operands[0], bit));
    let same_bit = |operands: &[Value]| operands.iter().map(|&operand| (operand, bit)).collect();
    Vec::from_iter(match (node.opcode(), node.attr()) {
        // These count bits within a lane, and `bit` counts through the whole vector.
        (Shl | Srl | Sra | Truncate | ZeroExtend | SignExtend | AnyExtend | SignExtendInReg, _)
            if dag.ty(value).is_vector() =>
        {
            None
        }
        (
            Add | PtrAdd | Sub | Mul | And | Or | Xor | UMin | UMax | SMin | SMax | OneOf | PackedIds | UMin3
            | UMax3 | UMed3 | SMin3 | SMax3 | SMed3,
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
        (Bitcast | ExtractElement, _) => first(Some(bit)),
        (BuildPair | Join | BuildVector | ConcatVectors, _) => {
            let starts = (0..operands.len())
                .scan(0, |end, index| Some((index, std::mem::replace(end, *end + width(index)))));
            starts
                .take_while(|&(_, start)| start <= bit)
                .last()
                .map(|(index, start)| (operands[index], bit - start))
        }
        _ => None,
    })
}
