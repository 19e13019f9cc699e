//! Which values can never be `undef` or `poison`.

use smallvec::{SmallVec, smallvec};

use super::{Attr, Dag, Flags, Node, Opcode, Value};

const PROMISES: Flags =
    Flags::NUW.union(Flags::NSW).union(Flags::EXACT).union(Flags::DISJOINT).union(Flags::NNEG);

impl Dag<'_> {
    /// LLVM's `isGuaranteedNotToBeUndefOrPoison`, looking `depth` nodes deep.
    ///
    /// `most` bounds a shift amount or an index from above, given the depth that remains.
    pub(crate) fn is_never_poison(
        &self,
        value: Value,
        depth: u32,
        mut most: impl FnMut(Value, u32) -> u32,
    ) -> bool {
        // One level at a time, so that a shared node is not seen once for each path to it.
        let mut level: SmallVec<[Value; 8]> = smallvec![value];
        for remaining in (0..=depth).rev() {
            let mut next = SmallVec::new();
            for node in level.iter().map(|&value| &self[value]) {
                match node.opcode {
                    Opcode::Freeze => {}
                    _ if remaining == 0 || node.range.is_some() => return false,
                    Opcode::Constant | Opcode::ConstantFP | Opcode::FrameIndex | Opcode::CopyFromReg => {}
                    _ if self.can_create_poison(node, |amount| most(amount, remaining - 1)) => return false,
                    _ => next.extend_from_slice(node.operands()),
                }
            }
            next.sort_unstable();
            next.dedup();
            level = next;
        }
        true
    }

    /// Whether a node may give `undef` or `poison` when no operand does.
    fn can_create_poison(&self, node: &Node, mut most: impl FnMut(Value) -> u32) -> bool {
        use Opcode::*;
        let operands = node.operands();
        if node.flags.intersects(PROMISES) {
            return true;
        }
        match node.opcode {
            Shl | Srl | Sra => most(operands[1]) >= node.types[0].lane_bits(),
            ExtractElement | InsertElement => {
                most(operands[operands.len() - 1]) >= self.ty(operands[0]).lanes()
            }
            VectorShuffle => matches!(node.attr, Attr::Mask(mask) if mask.iter().any(|&lane| lane < 0)),
            Add | Sub | Mul | MulHU | MulHS | And | Or | Xor | Rotl | Rotr | Fshl | Fshr | UMin | UMax
            | SMin | SMax | Abs | AbdU | AbdS | UAddSat | USubSat | SAddSat | SSubSat | Ctpop | Ctlz
            | Cttz | Bswap | BitReverse | SetCC | Select | Truncate | ZeroExtend | SignExtend
            | SignExtendInReg | BuildPair | Bitcast | BuildVector | ConcatVectors | Slice | Join | BfeU32
            | BfeI32 => false,
            _ => true,
        }
    }
}
