//! The operations of the DAG, under the names that LLVM's dumps give them.

macro_rules! opcodes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// What a node computes. Operands are those of LLVM's node, less the ones in [`Attr`].
        ///
        /// [`Attr`]: super::Attr
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode {
            $(#[doc = concat!("`", $name, "`.")] $(#[$doc])* $variant,)*
        }

        impl Opcode {
            /// The name in a dump.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The opcode that a dump calls `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

opcodes! {
    EntryToken = "EntryToken",
    TokenFactor = "TokenFactor",
    /// Its bits are `Attr::Int` up to 64 bits and `Attr::Wide` above.
    Constant = "Constant",
    /// Its bits are held as those of `Constant` are.
    ConstantFP = "ConstantFP",
    Undef = "undef",
    Poison = "poison",
    /// The address of the stack slot `Attr::Slot`.
    FrameIndex = "FrameIndex",
    /// Takes a chain, reads `Attr::Reg`, and gives the value and a chain.
    CopyFromReg = "CopyFromReg",
    /// Takes a chain and a value, writes `Attr::Reg`, and gives a chain.
    CopyToReg = "CopyToReg",
    /// The operand is zero-extended from `Attr::From` bits.
    AssertZext = "AssertZext",
    /// The operand is sign-extended from `Attr::From` bits.
    AssertSext = "AssertSext",
    /// The operand is a multiple of `Attr::Int`, a power of two.
    AssertAlign = "AssertAlign",

    Add = "add",
    Sub = "sub",
    Mul = "mul",
    MulHU = "mulhu",
    MulHS = "mulhs",
    UDiv = "udiv",
    SDiv = "sdiv",
    URem = "urem",
    SRem = "srem",
    And = "and",
    Or = "or",
    Xor = "xor",
    Shl = "shl",
    Srl = "srl",
    Sra = "sra",
    Rotl = "rotl",
    Rotr = "rotr",
    Fshl = "fshl",
    Fshr = "fshr",
    UMin = "umin",
    UMax = "umax",
    SMin = "smin",
    SMax = "smax",
    Abs = "abs",
    AbdU = "abdu",
    AbdS = "abds",
    UAddSat = "uaddsat",
    USubSat = "usubsat",
    SAddSat = "saddsat",
    SSubSat = "ssubsat",
    Ctpop = "ctpop",
    Ctlz = "ctlz",
    Cttz = "cttz",
    Bswap = "bswap",
    BitReverse = "bitreverse",
    /// Compares by `Attr::Predicate`.
    SetCC = "setcc",
    /// The condition is a scalar, or a vector that chooses lane by lane.
    Select = "select",
    Freeze = "freeze",
    Truncate = "truncate",
    ZeroExtend = "zero_extend",
    SignExtend = "sign_extend",
    AnyExtend = "any_extend",
    /// Extends from the low `Attr::From` bits.
    SignExtendInReg = "sign_extend_inreg",
    BuildPair = "build_pair",
    Bitcast = "bitcast",

    BuildVector = "BUILD_VECTOR",
    ExtractElement = "extract_vector_elt",
    InsertElement = "insert_vector_elt",
    ConcatVectors = "concat_vectors",
    /// Picks lanes by `Attr::Mask`.
    VectorShuffle = "vector_shuffle",
    /// bitdag's own: the operand's bits from bit `Attr::Int` up, as the result type. It stands for
    /// the extracts, shifts and casts with which LLVM takes a value apart.
    Slice = "slice",
    /// bitdag's own: the operands' bits end to end, lowest first, as the result type.
    Join = "join",

    /// Takes a chain and an address, reads by `Attr::Memory`, and gives the value and a chain.
    Load = "load",
    /// Takes a chain, a value and an address, and writes the value's low bits by `Attr::Memory`.
    Store = "store",
    /// Takes a chain and a frame index, whose contents are dead from here on.
    LifetimeEnd = "lifetime.end",
    /// Takes a chain, and goes to the block's successor.
    Br = "br",
    /// Takes a chain and a condition, and goes to the first successor if it holds, else the second.
    BrCond = "brcond",
    /// bitdag's own: takes a chain, a value and the cases, and goes to the successor after the
    /// first that belongs to the matching case, or else to the first.
    Switch = "switch",
    /// Takes a chain and the values returned in registers.
    Return = "RET_GLUE",

    BfeU32 = "BFE_U32",
    BfeI32 = "BFE_I32",
    MulU24 = "MUL_U24",
    MulI24 = "MUL_I24",
    MulHiU24 = "MULHI_U24",
    MulHiI24 = "MULHI_I24",
    MadU24 = "MAD_U24",
    MadI24 = "MAD_I24",
    Perm = "PERM",
    UMin3 = "UMIN3",
    UMax3 = "UMAX3",
    UMed3 = "UMED3",
    SMin3 = "SMIN3",
    SMax3 = "SMAX3",
    SMed3 = "SMED3",
    /// Takes a mask and an addend; `Attr::Int` is the wave size.
    MbcntLo = "llvm.amdgcn.mbcnt.lo",
    /// Takes a mask and an addend; `Attr::Int` is the wave size.
    MbcntHi = "llvm.amdgcn.mbcnt.hi",
    /// No larger than `Attr::Int`.
    WorkItemIdX = "llvm.amdgcn.workitem.id.x",
    /// No larger than `Attr::Int`.
    WorkItemIdY = "llvm.amdgcn.workitem.id.y",
    /// No larger than `Attr::Int`.
    WorkItemIdZ = "llvm.amdgcn.workitem.id.z",

    /// bitdag's own: the intrinsic `Attr::Name`, whose result is one of its operands in some lane.
    /// LLVM knows nothing about it.
    OneOf = "one_of",
    /// bitdag's own: the operation `Attr::Name`, whose results are unknown. If it takes a chain
    /// and gives one, it may read and write any memory.
    Opaque = "opaque",
}

impl Opcode {
    /// Whether the first two operands may change places.
    pub fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Add | Mul
                | MulHU
                | MulHS
                | And
                | Or
                | Xor
                | UMin
                | UMax
                | SMin
                | SMax
                | AbdU
                | AbdS
                | UAddSat
                | SAddSat
        )
    }
}
