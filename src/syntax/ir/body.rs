//! Function bodies: blocks, instructions, operands and constants.

use super::{Convention, DebugNode, GlobalId, Range, Type, ValueAttributes};

#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    /// In the order of the text; the first is the entry. Each ends in a terminator.
    pub blocks: &'a [Block<'a>],
    /// Every block's instructions, in the order of the text. Debug records are left out.
    pub instructions: &'a [Instruction<'a>],
    /// The parameters' names, without the `%`.
    pub parameter_names: &'a [&'a str],
}

#[derive(Clone, Debug)]
pub struct Block<'a> {
    pub name: &'a str,
    /// Indices into [`Body::instructions`].
    pub instructions: std::ops::Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub opcode: Opcode,
    pub flags: Flags,
    pub line: u32,
    /// Its `!dbg`.
    pub location: Option<DebugNode>,
    /// The offset in the text of the token that follows the instruction.
    pub end: u32,
    /// Without the `%`. An unnamed value has its number, and an instruction with no value has "".
    pub name: &'a str,
    /// The type of the result.
    pub ty: Type<'a>,
    /// Value operands in the order of the text. A call has its arguments, then its callee; a
    /// switch its condition, then the case values; an alloca its count if it has one.
    pub operands: &'a [Operand<'a>],
    pub detail: Detail<'a>,
}

impl<'a> Instruction<'a> {
    /// What a direct call calls.
    #[inline]
    pub fn callee(&self) -> Option<Constant<'a>> {
        match (self.detail, self.operands) {
            (Detail::Call(_), &[.., Operand { value: Value::Constant(callee), .. }]) => Some(callee),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Opcode {
    Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
    FNeg, FAdd, FSub, FMul, FDiv, FRem,
    Trunc, ZExt, SExt, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP,
    PtrToInt, PtrToAddr, IntToPtr, BitCast, AddrSpaceCast,
    ICmp, FCmp, Select, Phi, Freeze, Call, VaArg,
    ExtractElement, InsertElement, ShuffleVector, ExtractValue, InsertValue,
    Alloca, Load, Store, GetElementPtr, Fence, CmpXchg, AtomicRmw,
    Ret, Br, Switch, IndirectBr, CallBr, Invoke, Resume, LandingPad, Unreachable,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        /// `inbounds` sets `NUSW` too.
        const INBOUNDS = 1 << 5;
        const NUSW = 1 << 6;
        const VOLATILE = 1 << 7;
        const ATOMIC = 1 << 8;
        /// `tail` or `musttail`.
        const TAIL = 1 << 9;
        /// The metadata `!noundef`, `!nontemporal` and `!invariant.load`.
        const NOUNDEF = 1 << 10;
        const NONTEMPORAL = 1 << 11;
        const INVARIANT = 1 << 12;
        /// An `addrspacecast` of a pointer that is not null.
        const NONNULL = 1 << 13;
        /// The metadata `!amdgpu.uniform` and `!amdgpu.noclobber`.
        const UNIFORM = 1 << 14;
        const NOCLOBBER = 1 << 15;
        const SAMESIGN = 1 << 16;
        /// Any of the fast-math flags.
        const FAST_MATH = 1 << 17;
    }
}

/// What an instruction has besides value operands.
#[derive(Clone, Copy, Debug)]
pub enum Detail<'a> {
    None,
    /// The predicate of an `icmp`.
    Predicate(Predicate),
    /// The predicate of an `fcmp`, as LLVM numbers them: it has a bit for each of equal, greater, less and unordered.
    Relations(u8),
    /// The alignment and the operation of an `atomicrmw`, if bitdag knows that operation.
    Update(u64, Option<Update>),
    /// Indices into [`Body::blocks`]: a phi's predecessors, one for each operand, or a
    /// terminator's successors (true then false; default then cases).
    Blocks(&'a [u32]),
    /// The indices of `extractvalue` and `insertvalue`.
    Path(&'a [u32]),
    /// The source element type of a `getelementptr`.
    Source(Type<'a>),
    /// The allocated type and the alignment, which is the type's preferred one if the text gives none.
    Alloca(&'a (Type<'a>, u64)),
    /// A load, store or `cmpxchg`. The alignment is the type's ABI one if the text gives none.
    Memory {
        align: u64,
        range: Option<&'a Range>,
    },
    Call(&'a Call<'a>),
}

/// An integer operation of `atomicrmw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Update { Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, UIncWrap, UDecWrap, USubCond, USubSat }

/// An integer comparison, under its name in `icmp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum Predicate { Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle }

impl Predicate {
    /// The predicate that holds exactly when this one does not.
    pub(crate) fn inverse(self) -> Self {
        use Predicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that gives the same answer with the operands exchanged.
    pub(crate) fn swapped(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub convention: Convention,
    /// `!range` metadata is read as a `range` attribute.
    pub result: ValueAttributes<'a>,
    /// The attributes of each argument.
    pub arguments: &'a [ValueAttributes<'a>],
    /// The successors of an `invoke` or a `callbr`, as indices into [`Body::blocks`].
    pub successors: &'a [u32],
}

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub ty: Type<'a>,
    pub value: Value<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// An index into the function's parameters.
    Parameter(u32),
    /// An index into [`Body::instructions`].
    Instruction(u32),
    Constant(Constant<'a>),
}

#[derive(Clone, Copy, Debug)]
pub enum Constant<'a> {
    /// The bits of an integer or a float of at most 64 bits, zero-extended.
    Bits(u64),
    /// The bits of a wider one, least significant word first.
    WideBits(&'a [u64]),
    /// `null`, `zeroinitializer` and `none`.
    Zero,
    Undef,
    Poison,
    Global(GlobalId),
    /// The name of an intrinsic that is used without a declaration.
    Intrinsic(&'a str),
    /// The elements of a vector, an array, a string or a struct.
    Aggregate(&'a [Operand<'a>]),
    Splat(&'a Operand<'a>),
    /// A constant expression: an instruction whose operands are constants.
    Expression(&'a Instruction<'a>),
    /// Inline assembly, with its constraint string and whether it is marked `sideeffect`.
    Assembly(&'a (&'a str, bool)),
    /// Metadata, a block address or another constant that selection does not look into.
    Other,
}

impl Operand<'_> {
    /// The bits of a constant of at most 64 bits, or those that every lane of a vector has.
    pub fn uniform_bits(&self) -> Option<u64> {
        match self.value {
            Value::Constant(Constant::Bits(bits)) => Some(bits),
            Value::Constant(Constant::Zero) => Some(0),
            Value::Constant(Constant::Splat(lane)) => lane.uniform_bits(),
            Value::Constant(Constant::Aggregate([first, rest @ ..])) if self.ty.lanes().is_some() => {
                first.uniform_bits().filter(|&bits| rest.iter().all(|lane| lane.uniform_bits() == Some(bits)))
            }
            _ => None,
        }
    }
}
