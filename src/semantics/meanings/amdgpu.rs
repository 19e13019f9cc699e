//! AMDGPU's nodes and intrinsics.
//!
//! Those that the model builds itself, such as `BFE_U32`, are core opcodes.

use super::Behaviour::*;
use super::Meaning::{Composite, Special};
use super::shapes::plain;
use super::{Builder, Results, Row, Temporary};
use crate::dag::Opcode::{self, *};
use crate::dag::Predicate::{Eq, Ult};
use crate::dag::{I1, I32, I64};

pub(super) const ROWS: &[Row] = &[
    ("llvm.amdgcn.mul.u24", Composite(|b| intrinsic(b, MulU24))),
    ("llvm.amdgcn.mul.i24", Composite(|b| intrinsic(b, MulI24))),
    ("llvm.amdgcn.mulhi.u24", Composite(|b| intrinsic(b, MulHiU24))),
    ("llvm.amdgcn.mulhi.i24", Composite(|b| intrinsic(b, MulHiI24))),
    ("llvm.amdgcn.ubfe", Composite(|b| intrinsic(b, BfeU32))),
    ("llvm.amdgcn.sbfe", Composite(|b| intrinsic(b, BfeI32))),
    ("llvm.amdgcn.perm", Composite(|b| intrinsic(b, Perm))),
    ("FFBH_U32", Composite(|b| find_first_bit(b, Ctlz))),
    ("FFBL_B32", Composite(|b| find_first_bit(b, Cttz))),
    ("CARRY", Composite(carry)),
    ("BORROW", Composite(borrow)),
    ("MAD_U64_U32", Composite(|b| wide_multiply_add(b, ZeroExtend))),
    ("MAD_I64_I32", Composite(|b| wide_multiply_add(b, SignExtend))),
    ("S_MUL_U64_U32_PSEUDO", Composite(|b| scalar_wide_product(b, ZeroExtend))),
    ("S_MUL_I64_I32_PSEUDO", Composite(|b| scalar_wide_product(b, SignExtend))),
    ("llvm.amdgcn.end.cf SI_END_CF", Special(Function("end.cf"))),
    ("llvm.amdgcn.if.break SI_IF_BREAK", Special(Function("if.break"))),
    ("llvm.amdgcn.rcp RCP", Special(Function("rcp"))),
    ("llvm.amdgcn.rsq RSQ", Special(Function("rsq"))),
    ("llvm.amdgcn.fract FRACT", Special(Function("fract"))),
    ("llvm.amdgcn.fmul.legacy FMUL_LEGACY", Special(Function("fmul.legacy"))),
    ("llvm.amdgcn.sffbh FFBH_I32", Special(Function("sffbh"))),
    ("llvm.amdgcn.workgroup.id.* llvm.amdgcn.dispatch.id llvm.amdgcn.*.ptr", Special(KernelInput)),
    ("llvm.amdgcn.readfirstlane", Special(AcrossLanes("readfirstlane"))),
    ("llvm.amdgcn.readlane", Special(AcrossLanes("readlane"))),
    ("llvm.amdgcn.ballot", Special(Ballot)),
    ("SETCC", Special(CompareMask)),
    ("llvm.amdgcn.if IF", Special(DivergentBranch("if"))),
    ("llvm.amdgcn.else ELSE", Special(DivergentBranch("else"))),
    ("llvm.amdgcn.loop LOOP", Special(DivergentBranch("loop"))),
    ("FP_TO_FP16", Special(Float)),
    ("ATOMIC_CMP_SWAP", Special(CompareAndSwap)),
    ("llvm.amdgcn.s.barrier llvm.amdgcn.s.barrier.wait", Special(Barrier)),
    ("llvm.amdgcn.raw.* llvm.amdgcn.struct.* llvm.amdgcn.s.buffer.load BUFFER_*", Special(Buffer)),
];

/// Older releases print AMDGPU's nodes without their prefix.
pub(crate) fn bare_name(operation: &str) -> &str {
    operation.strip_prefix("AMDGPUISD::").unwrap_or(operation)
}

/// An intrinsic that legalisation turns into a node with the same operands.
fn intrinsic(b: &Builder, opcode: Opcode) -> Results {
    Some(vec![b.unseen(plain(b, opcode)?[0])])
}

/// The count of zeros, or -1 if no bit is set.
fn find_first_bit(b: &Builder, count: Opcode) -> Results {
    let [value] = b.operands().filter(|[value]| value.ty.is_int() && value.ty.bits() >= 32)?;
    let (zeros, none, is_zero) =
        (b.apply(count, &[value]), b.constant(-1, I32), b.compare_with_zero(value, Eq));
    let zeros = b.resize(zeros, I32, ZeroExtend);
    let found = b.select(is_zero, none, zeros);
    Some(vec![b.unseen(found)])
}

fn carry(b: &Builder) -> Results {
    let [x, y] = b.operands()?;
    let sum = b.apply(Add, &[x, y]);
    is_below(b, sum, x)
}

fn borrow(b: &Builder) -> Results {
    let [x, y] = b.operands()?;
    is_below(b, x, y)
}

fn is_below(b: &Builder, x: Temporary, y: Temporary) -> Results {
    let holds = b.compare(x, Ult, y);
    let holds = b.unseen(holds);
    Some(vec![b.node(ZeroExtend, I32, &[holds])])
}

fn wide_multiply_add(b: &Builder, extension: Opcode) -> Results {
    let [x, y, addend] = b.operands().filter(|[x, y, _]| [x.ty, y.ty] == [I32; 2])?;
    let factors = [x, y].map(|factor| b.node(extension, I64, &[factor]));
    let product = b.apply(Mul, &factors);
    let sum = b.apply(Add, &[product, addend]);
    Some(vec![b.unseen(sum), b.unknown(I1)])
}

/// The node's operands are 64 bits wide, and it multiplies their low halves.
fn scalar_wide_product(b: &Builder, extension: Opcode) -> Results {
    let factors = b.operands::<2>()?.map(|factor| {
        let low = b.node(Truncate, I32, &[factor]);
        b.node(extension, I64, &[low])
    });
    let product = b.apply(Mul, &factors);
    Some(vec![b.unseen(product)])
}
