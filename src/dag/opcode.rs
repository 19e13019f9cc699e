//! The operations of the DAG, one row each, under the names that LLVM's dumps give them.
//!
//! A row is `Variant = "name": signature, what it holds, what makes it poison`, and then
//! `commutative` if it is. Checking, sharing, `getNode`'s folds and the poison analysis read the row.
//!
//! The rows stand in groups, and each group's name is a pattern, as in `groups::moves!()`. So a match that
//! gives opcodes their meaning needs no wildcard, and the compiler asks about a new one.

use super::poison::MakesPoison;
use super::signature::{Holds, Signature};

macro_rules! opcodes {
    (@is commutative) => { true };
    (@is) => { false };
    ($($group:ident {$(
        $(#[$doc:meta])*
        $variant:ident = $name:literal: $signature:ident $(($arity:literal))?, $holds:ident, $poison:ident
            $(, $commutative:ident)?;
    )*})*) => {
        pub(crate) mod groups {$(
            macro_rules! $group {
                () => { $($crate::dag::Opcode::$variant)|* };
            }
            pub(crate) use $group;
        )*}

        /// What a node computes. Operands are those of LLVM's node, less the ones in [`Attr`].
        ///
        /// [`Attr`]: super::Attr
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode {
            $($(#[doc = concat!("`", $name, "`.")] $(#[$doc])* $variant,)*)*
        }

        impl Opcode {
            #[cfg(test)]
            pub(crate) const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            /// The name in a dump.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            /// The opcode that a dump calls `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($($name => Some(Self::$variant),)*)*
                    _ => None,
                }
            }

            /// Whether the first two operands may change places.
            #[inline]
            pub fn is_commutative(self) -> bool {
                match self {
                    $($(Self::$variant => opcodes!(@is $($commutative)?),)*)*
                }
            }

            #[inline]
            pub(crate) fn signature(self) -> Signature {
                match self {
                    $($(Self::$variant => Signature::$signature $(($arity))?,)*)*
                }
            }

            pub(crate) fn holds(self) -> Holds {
                match self {
                    $($(Self::$variant => Holds::$holds,)*)*
                }
            }

            pub(crate) fn makes_poison(self) -> MakesPoison {
                match self {
                    $($(Self::$variant => MakesPoison::$poison,)*)*
                }
            }
        }
    };
}

opcodes! {
    // Each lane of the result is computed from the same lanes of the operands.
    arithmetic {
        Add = "add": Binary, Nothing, ByFlags, commutative;
        /// The sum of a 64-bit pointer and an offset, which combines less freely than `add`.
        PtrAdd = "ptradd": Binary, Nothing, ByFlags;
        Sub = "sub": Binary, Nothing, ByFlags;
        /// bitdag's own: the first result of `uaddo` and its kin. The lowest bit of the last operand is the carry.
        AddCarry = "add_with_carry": FunnelShift, Nothing, ByFlags;
        /// bitdag's own: the same of `usubo` and its kin.
        SubBorrow = "sub_with_borrow": FunnelShift, Nothing, ByFlags;
        Mul = "mul": Binary, Nothing, ByFlags, commutative;
        /// bitdag's own: the first result of `umul_lohi` or `smul_lohi`.
        MulLow = "mul_low": Binary, Nothing, ByFlags, commutative;
        MulHU = "mulhu": Binary, Nothing, ByFlags, commutative;
        MulHS = "mulhs": Binary, Nothing, ByFlags, commutative;
        UDiv = "udiv": Binary, Nothing, May;
        SDiv = "sdiv": Binary, Nothing, May;
        URem = "urem": Binary, Nothing, May;
        SRem = "srem": Binary, Nothing, May;
        And = "and": Binary, Nothing, ByFlags, commutative;
        Or = "or": Binary, Nothing, ByFlags, commutative;
        Xor = "xor": Binary, Nothing, ByFlags, commutative;
        Shl = "shl": Shift, Nothing, ByAmount;
        Srl = "srl": Shift, Nothing, ByAmount;
        Sra = "sra": Shift, Nothing, ByAmount;
        Rotl = "rotl": Shift, Nothing, ByFlags;
        Rotr = "rotr": Shift, Nothing, ByFlags;
        Fshl = "fshl": FunnelShift, Nothing, ByFlags;
        Fshr = "fshr": FunnelShift, Nothing, ByFlags;
        UMin = "umin": Binary, Nothing, ByFlags, commutative;
        UMax = "umax": Binary, Nothing, ByFlags, commutative;
        SMin = "smin": Binary, Nothing, ByFlags, commutative;
        SMax = "smax": Binary, Nothing, ByFlags, commutative;
        Abs = "abs": Unary, Nothing, ByFlags;
        AbdU = "abdu": Binary, Nothing, ByFlags, commutative;
        AbdS = "abds": Binary, Nothing, ByFlags, commutative;
        AvgFloorU = "avgflooru": Binary, Nothing, ByFlags, commutative;
        AvgFloorS = "avgfloors": Binary, Nothing, ByFlags, commutative;
        AvgCeilU = "avgceilu": Binary, Nothing, ByFlags, commutative;
        AvgCeilS = "avgceils": Binary, Nothing, ByFlags, commutative;
        UAddSat = "uaddsat": Binary, Nothing, ByFlags, commutative;
        USubSat = "usubsat": Binary, Nothing, ByFlags;
        SAddSat = "saddsat": Binary, Nothing, ByFlags, commutative;
        SSubSat = "ssubsat": Binary, Nothing, ByFlags;
        Ctpop = "ctpop": Unary, Nothing, ByFlags;
        Parity = "parity": Unary, Nothing, ByFlags;
        Ctlz = "ctlz": Unary, Nothing, ByFlags;
        Cttz = "cttz": Unary, Nothing, ByFlags;
        /// `ctlz` of a value that is not zero.
        CtlzZeroUndef = "ctlz_zero_undef": Unary, Nothing, May;
        /// `cttz` of a value that is not zero.
        CttzZeroUndef = "cttz_zero_undef": Unary, Nothing, May;
        Bswap = "bswap": ByteSwap, Nothing, ByFlags;
        BitReverse = "bitreverse": Unary, Nothing, ByFlags;
        /// Compares by `Attr::Predicate`.
        SetCC = "setcc": Comparison, Predicate, ByFlags;
        /// Gives -1, 0 or 1.
        UCmp = "ucmp": Comparison, Nothing, ByFlags;
        /// Gives -1, 0 or 1.
        SCmp = "scmp": Comparison, Nothing, ByFlags;
        Truncate = "truncate": Truncation, Nothing, ByFlags;
        ZeroExtend = "zero_extend": Extension, Nothing, ByFlags;
        SignExtend = "sign_extend": Extension, Nothing, ByFlags;
        /// Extends from the low `Attr::From` bits.
        SignExtendInReg = "sign_extend_inreg": Unary, SourceWidth, ByFlags;

        BfeU32 = "BFE_U32": BitField, Nothing, ByFlags;
        BfeI32 = "BFE_I32": BitField, Nothing, ByFlags;
        MulU24 = "MUL_U24": NarrowProduct, Nothing, May;
        MulI24 = "MUL_I24": NarrowProduct, Nothing, May;
        MulHiU24 = "MULHI_U24": Words(2), Nothing, May;
        MulHiI24 = "MULHI_I24": Words(2), Nothing, May;
        MadU24 = "MAD_U24": Words(3), Nothing, May;
        MadI24 = "MAD_I24": Words(3), Nothing, May;
        Perm = "PERM": Words(3), Nothing, May;
        UMin3 = "UMIN3": Ternary, Nothing, May;
        UMax3 = "UMAX3": Ternary, Nothing, May;
        UMed3 = "UMED3": Ternary, Nothing, May;
        SMin3 = "SMIN3": Ternary, Nothing, May;
        SMax3 = "SMAX3": Ternary, Nothing, May;
        SMed3 = "SMED3": Ternary, Nothing, May;
    }

    // They move or choose bits, and compute none.
    moves {
        /// The condition is a scalar, or a vector that chooses lane by lane.
        Select = "select": Select, Nothing, ByFlags;
        Freeze = "freeze": Freeze, Nothing, Never;
        AnyExtend = "any_extend": Extension, Nothing, May;
        BuildPair = "build_pair": BuildPair, Nothing, ByFlags;
        Bitcast = "bitcast": Bitcast, Nothing, ByFlags;
        BuildVector = "BUILD_VECTOR": BuildVector, Nothing, ByFlags;
        ExtractElement = "extract_vector_elt": Extract, Nothing, ByIndex;
        InsertElement = "insert_vector_elt": Insert, Nothing, ByIndex;
        ConcatVectors = "concat_vectors": ConcatVectors, Nothing, ByFlags;
        /// Picks lanes by `Attr::Mask`.
        VectorShuffle = "vector_shuffle": Shuffle, Mask, ByMask;
        /// bitdag's own: the operand's bits from bit `Attr::Int` up, as the result type. It stands for
        /// the extracts, shifts and casts with which LLVM takes a value apart.
        Slice = "slice": Slice, FirstBit, ByFlags;
        /// bitdag's own: the operands' bits end to end, lowest first, as the result type.
        Join = "join": Join, Nothing, ByFlags;
    }

    // They give only a chain.
    effects {
        EntryToken = "EntryToken": Entry, Nothing, May;
        TokenFactor = "TokenFactor": Chains, Nothing, May;
        /// Takes a chain and a value, writes `Attr::Reg`, and gives a chain.
        CopyToReg = "CopyToReg": Write, Register, May;
        /// Takes a chain, a value and an address, and writes the value's low bits by `Attr::Memory`.
        Store = "store": Store, Memory, May;
        /// Takes a chain and a frame index, whose contents are undefined until they are written.
        LifetimeStart = "lifetime.start": Write, Nothing, May;
        /// Takes a chain and a frame index, whose contents are dead from here on.
        LifetimeEnd = "lifetime.end": Write, Nothing, May;
        /// Takes a chain, and comes before the stores of a call's stack arguments.
        CallSeqStart = "callseq_start": Effect, Nothing, May;
        /// Takes a chain and what is passed in registers, and may read and write any memory.
        Call = "CALL": Effect, Nothing, May;
        /// Takes a chain, and goes to the block's successor.
        Br = "br": Effect, Nothing, May;
        /// Takes a chain and a condition, and goes to the first successor if it holds, else the second.
        BrCond = "brcond": Write, Nothing, May;
        /// bitdag's own: takes a chain, a value and the cases, and goes to the successor after the
        /// first that belongs to the matching case, or else to the first.
        Switch = "switch": Effect, Nothing, May;
        /// Takes a chain and the values returned in registers.
        Return = "RET_GLUE": Effect, Nothing, May;
    }

    // Their results are not computed: a run chooses them.
    unknowns {
        /// Takes a chain, its values and last an address, and reads and writes by `Attr::Memory`.
        Atomic = "AtomicRMW": Any, Memory, May;
        /// Takes a chain, the other arguments of a buffer intrinsic, and last its vector offset.
        BufferLoad = "BUFFER_LOAD": Any, Memory, May;
        /// As `BUFFER_LOAD`.
        BufferStore = "BUFFER_STORE": Any, Memory, May;
        /// Takes a resource, a cache policy, its place among the pieces of a wider load, and an offset.
        /// It reads memory that nothing writes.
        SBufferLoad = "SBUFFER_LOAD": Any, Memory, May;
        /// bitdag's own: takes a chain, the other arguments of an intrinsic such as a transposing load, and last
        /// an address. It reads by `Attr::Memory`, and its result may come from what other lanes read.
        IntrinsicLoad = "intrinsic_load": Any, Memory, May;
        /// bitdag's own: the operation `Attr::Name`, whose results are unknown. If it takes a chain
        /// and gives one, it may read and write any memory.
        Opaque = "opaque": Any, Name, May;
        /// bitdag's own: as `opaque` with a chain, but it writes no memory.
        OpaqueRead = "opaque_read": Any, Name, May;
    }

    // Each has a meaning of its own: leaves, reads, assertions and wrappers.
    others {
        /// Its bits are `Attr::Int` up to 64 bits and `Attr::Wide` above.
        Constant = "Constant": IntLeaf, Bits, Never;
        /// Its bits are held as those of `Constant` are.
        ConstantFP = "ConstantFP": FloatLeaf, Bits, Never;
        Undef = "undef": Leaf, Nothing, May;
        Poison = "poison": Leaf, Nothing, May;
        /// The address of the stack slot `Attr::Slot`.
        FrameIndex = "FrameIndex": IntLeaf, Slot, Never;
        /// The address of the global `Attr::Name`.
        GlobalAddress = "GlobalAddress": IntLeaf, Name, May;
        /// bitdag's own: takes a chain, and gives the stack pointer there. LLVM copies a physical register.
        StackPointer = "stack_pointer": StackPointer, Nothing, Never;
        /// Takes a chain, reads `Attr::Reg`, and gives the value and a chain.
        CopyFromReg = "CopyFromReg": Read, Register, Never;
        /// Takes a chain and an address, reads by `Attr::Memory`, and gives the value and a chain.
        Load = "load": Load, LoadedMemory, May;

        /// The operand is zero-extended from `Attr::From` bits.
        AssertZext = "AssertZext": Assertion, SourceWidth, May;
        /// The operand is sign-extended from `Attr::From` bits.
        AssertSext = "AssertSext": Assertion, SourceWidth, May;
        /// The operand is a multiple of `Attr::Int`, a power of two.
        AssertAlign = "AssertAlign": Assertion, Alignment, May;
        /// Its results are its operands: the members of an aggregate.
        MergeValues = "merge_values": Members, Nothing, May;

        /// Takes a mask and an addend; `Attr::Int` is the wave size.
        MbcntLo = "llvm.amdgcn.mbcnt.lo": Words(2), WaveSize, May;
        /// Takes a mask and an addend; `Attr::Int` is the wave size.
        MbcntHi = "llvm.amdgcn.mbcnt.hi": Words(2), WaveSize, May;
        /// No larger than `Attr::Int`.
        WorkItemIdX = "llvm.amdgcn.workitem.id.x": Words(0), Bound, May;
        /// No larger than `Attr::Int`.
        WorkItemIdY = "llvm.amdgcn.workitem.id.y": Words(0), Bound, May;
        /// No larger than `Attr::Int`.
        WorkItemIdZ = "llvm.amdgcn.workitem.id.z": Words(0), Bound, May;
        /// bitdag's own: the register of all three work-item ids, of which the operand is the lowest.
        PackedIds = "packed_ids": Words(1), Nothing, May;
        /// bitdag's own: the intrinsic `Attr::Name`, whose result is one of its operands in some lane.
        /// LLVM knows nothing about it.
        OneOf = "one_of": Choices, Name, May;
        /// bitdag's own: an intrinsic that legalisation turns into the node `Attr::Operation`.
        /// Until then LLVM knows nothing about it.
        Intrinsic = "intrinsic": Wrapper, Operation, May;
        /// bitdag's own: the instructions into which LLVM expands the node `Attr::Operation`.
        /// They have its value, and LLVM knows nothing about it.
        Expanded = "expanded": Wrapper, Operation, May;
    }
}
