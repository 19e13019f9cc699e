//! The facts of each kind of node, from those of its operands.
//!
//! The rules here are LLVM 22's `computeKnownBits` and `ComputeNumSignBits`, worked out together.
//! LLVM reads sign bits off the known bits only for some nodes: those use [`Facts::of`] or
//! [`Facts::with`], and the others state their count, even where the known bits show more.

mod amdgpu;
mod best;
mod carry;
mod integer;
mod leaf;
mod vector;

use super::Known;
use super::memo::{EntryId, Facts};
use super::transfer::Amount;
use super::walk::{Visit, Walk};
use crate::dag::{Attr, Dag, Flags, Opcode, Value};
use crate::support::bits::Word;

impl<W: Word> Facts<Known<W>> {
    /// The known bits, and the sign bits that they show.
    fn of(known: Known<W>) -> Self {
        Self { sign_bits: known.min_sign_bits(), known }
    }

    /// The known bits, and `sign_bits` unless they show more.
    fn with(known: Known<W>, sign_bits: u32) -> Self {
        Self { sign_bits: known.min_sign_bits().max(sign_bits), known }
    }

    /// The facts of a value that is one of the two.
    fn or(self, other: Self) -> Self {
        Self { known: self.known.intersect_with(other.known), sign_bits: self.sign_bits.min(other.sign_bits) }
    }
}

impl Visit<'_, '_> {
    pub(super) fn llvm_rule<W: Word>(&mut self) -> Facts<Known<W>> {
        use Opcode::*;
        let width = self.width;
        match self.node.opcode {
            Add | PtrAdd | Sub | Mul | MulHU | MulHS | UDiv | SDiv | URem | SRem | And | Or | Xor | UMin
            | UMax | SMin | SMax | AbdU | AbdS | USubSat => self.binary(),
            Shl | Srl | Sra => self.shift(),
            Rotl | Rotr => self.rotate(),
            Constant | ConstantFP => self.constant(),
            Abs | Ctpop | Ctlz | Cttz | CtlzZeroUndef | CttzZeroUndef | Bswap | BitReverse | AssertZext
            | SignExtendInReg => self.unary(),
            Truncate | ZeroExtend | SignExtend | AnyExtend => self.resize(),
            AssertSext => Facts { known: Known::unknown(width), sign_bits: width - self.source_width() + 1 },
            Select => self.operand::<W>(1).or(self.operand(2)),
            Fshl | Fshr => self.funnel_shift(),
            AssertAlign => Facts::of(Known::zeros(W::low_mask(self.number().trailing_zeros(), width), width)),
            SetCC | Parity => Facts::of(Known::unknown(width).zext_from(1)),
            AvgFloorU | AvgFloorS | AvgCeilU | AvgCeilS => self.non_monotonic(|visit| visit.average()),
            AddCarry | SubBorrow | MulLow => self.non_monotonic(|visit| visit.first_result()),
            Freeze => self.non_monotonic(|visit| visit.freeze()),
            Load => self.load(),
            FrameIndex => self.frame_index(),
            MergeValues => self.operand(0),
            BuildVector | ExtractElement | InsertElement | ConcatVectors | VectorShuffle | Bitcast
            | Slice | Join => {
                self.reach.is_non_monotonic = self.node.opcode == VectorShuffle;
                self.rearranged().get()
            }
            BfeU32 | BfeI32 | MulU24 | MulI24 | Perm | UMin3 | UMax3 | UMed3 | SMin3 | SMax3 | SMed3
            | MbcntLo | MbcntHi | WorkItemIdX | WorkItemIdY | WorkItemIdZ => match width {
                ..=64 => self.non_monotonic(|visit| Facts::from(visit.amdgpu()).get()),
                _ => Facts::nothing(width),
            },
            // LLVM has no rule for these.
            CopyFromReg | UAddSat | SAddSat | SSubSat | BuildPair | MulHiU24 | MulHiI24 | MadU24 | MadI24
            | UCmp | SCmp | Undef | Poison | GlobalAddress | StackPointer | PackedIds | OneOf | Intrinsic
            | Expanded | Opaque | OpaqueRead | Atomic | BufferLoad | BufferStore | SBufferLoad
            | IntrinsicLoad => Facts::nothing(width),
            EntryToken | TokenFactor | CopyToReg | Store | LifetimeStart | LifetimeEnd | CallSeqStart
            | Call | Br | BrCond | Switch | Return => unreachable!("a chain has no bits"),
        }
    }

    /// Facts hold only of what is not poison, so they pass a freeze only if its operand never is.
    /// Those of the second walk rest on more than LLVM checks, so it has its own list of such operands.
    fn freeze<W: Word>(&mut self) -> Facts<Known<W>> {
        let frozen = self.node.operands()[0];
        let is_needless = if self.is_best() {
            self.walk.extras.defined.contains(&frozen)
        } else {
            self.is_never_poison(frozen)
        };
        if is_needless { self.operand(0) } else { Facts::of(Known::unknown(self.width)) }
    }

    /// The known bits with `sign_bits`, or, if that is 0, with the sign bits that the known bits show.
    fn preferring<W: Word>(&mut self, known: Known<W>, sign_bits: u32) -> Facts<Known<W>> {
        let shown = known.min_sign_bits();
        self.reach.is_non_monotonic |= (1..shown).contains(&sign_bits);
        Facts { known, sign_bits: if sign_bits > 0 { sign_bits } else { shown } }
    }

    fn has(&self, flag: Flags) -> bool {
        self.node.flags.contains(flag)
    }

    /// The width that the node extends from.
    fn source_width(&self) -> u32 {
        if let Attr::From(from) = self.node.attr { from } else { self.width }
    }

    fn number(&self) -> u64 {
        if let Attr::Int(number) = self.node.attr { number } else { 0 }
    }

    fn amount(&mut self, index: usize) -> Amount {
        let value = self.node.operands()[index];
        if let Some(bits) = self.dag.as_constant(value) {
            return Amount::of(&Known::constant(bits, 64));
        }
        let place = self.locate(value, self.lanes);
        self.walk.amount(place)
    }

    /// The limbs of an operand that is one constant in all the lanes that were asked about.
    fn constant_operand(&self, index: usize) -> Option<&[u64]> {
        self.dag.splat_limbs(self.node.operands()[index], self.lanes)
    }

    fn is_never_poison(&mut self, value: Value) -> bool {
        let depth = self.depth_below();
        match (self.lanes, &self.dag[value]) {
            (Some(lanes), vector) if vector.opcode == Opcode::BuildVector && depth > 0 => {
                let mut elements = lanes.iter().map(|&lane| vector.operands()[lane as usize]);
                elements.all(|element| self.walk.is_never_poison(self.dag, element, depth - 1))
            }
            _ => self.walk.is_never_poison(self.dag, value, depth),
        }
    }
}

impl Walk {
    #[inline]
    fn amount(&self, place: EntryId) -> Amount {
        match self.memo.entry(place).width() {
            ..=64 => Amount::of(&self.memo.get::<u64>(place).known),
            _ => Amount::of_any(&self.memo.known_bits(place)),
        }
    }

    pub(super) fn is_never_poison(&mut self, dag: &Dag, value: Value, depth: u32) -> bool {
        self.memo.is_unwatched = true;
        dag.is_never_poison(value, depth, |amount, left| {
            let place = self.locate(dag, amount, left as u8);
            self.amount(place).most()
        })
    }
}

impl Facts {
    #[inline]
    fn get<W: Word>(&self) -> Facts<Known<W>> {
        Facts { known: self.known.get(), sign_bits: self.sign_bits }
    }
}
