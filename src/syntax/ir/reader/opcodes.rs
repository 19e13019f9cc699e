//! The word that starts each instruction.

use crate::syntax::ir::Opcode;

/// How an instruction's operands are written.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// `TYPE a, b`.
    Binary,
    /// `TYPE a to TYPE`.
    Cast,
    /// This many operands, each written `TYPE a`.
    Operands(u8),
    /// The instruction has a grammar of its own.
    Special,
}

pub fn classify(word: &[u8]) -> Option<(Opcode, Syntax)> {
    use Syntax::{Binary, Cast, Operands, Special};
    Some(match word {
        b"add" => (Opcode::Add, Binary),
        b"sub" => (Opcode::Sub, Binary),
        b"mul" => (Opcode::Mul, Binary),
        b"udiv" => (Opcode::UDiv, Binary),
        b"sdiv" => (Opcode::SDiv, Binary),
        b"urem" => (Opcode::URem, Binary),
        b"srem" => (Opcode::SRem, Binary),
        b"shl" => (Opcode::Shl, Binary),
        b"lshr" => (Opcode::LShr, Binary),
        b"ashr" => (Opcode::AShr, Binary),
        b"and" => (Opcode::And, Binary),
        b"or" => (Opcode::Or, Binary),
        b"xor" => (Opcode::Xor, Binary),
        b"fadd" => (Opcode::FAdd, Binary),
        b"fsub" => (Opcode::FSub, Binary),
        b"fmul" => (Opcode::FMul, Binary),
        b"fdiv" => (Opcode::FDiv, Binary),
        b"frem" => (Opcode::FRem, Binary),
        b"trunc" => (Opcode::Trunc, Cast),
        b"zext" => (Opcode::ZExt, Cast),
        b"sext" => (Opcode::SExt, Cast),
        b"fptrunc" => (Opcode::FPTrunc, Cast),
        b"fpext" => (Opcode::FPExt, Cast),
        b"fptoui" => (Opcode::FPToUI, Cast),
        b"fptosi" => (Opcode::FPToSI, Cast),
        b"uitofp" => (Opcode::UIToFP, Cast),
        b"sitofp" => (Opcode::SIToFP, Cast),
        b"ptrtoint" => (Opcode::PtrToInt, Cast),
        b"ptrtoaddr" => (Opcode::PtrToAddr, Cast),
        b"inttoptr" => (Opcode::IntToPtr, Cast),
        b"bitcast" => (Opcode::BitCast, Cast),
        b"addrspacecast" => (Opcode::AddrSpaceCast, Cast),
        b"fneg" => (Opcode::FNeg, Operands(1)),
        b"freeze" => (Opcode::Freeze, Operands(1)),
        b"resume" => (Opcode::Resume, Operands(1)),
        b"select" => (Opcode::Select, Operands(3)),
        b"extractelement" => (Opcode::ExtractElement, Operands(2)),
        b"insertelement" => (Opcode::InsertElement, Operands(3)),
        b"shufflevector" => (Opcode::ShuffleVector, Operands(3)),
        b"icmp" => (Opcode::ICmp, Special),
        b"fcmp" => (Opcode::FCmp, Special),
        b"phi" => (Opcode::Phi, Special),
        b"call" | b"tail" | b"musttail" | b"notail" => (Opcode::Call, Special),
        b"va_arg" => (Opcode::VaArg, Special),
        b"extractvalue" => (Opcode::ExtractValue, Special),
        b"insertvalue" => (Opcode::InsertValue, Special),
        b"alloca" => (Opcode::Alloca, Special),
        b"load" => (Opcode::Load, Special),
        b"store" => (Opcode::Store, Special),
        b"getelementptr" => (Opcode::GetElementPtr, Special),
        b"fence" => (Opcode::Fence, Special),
        b"cmpxchg" => (Opcode::CmpXchg, Special),
        b"atomicrmw" => (Opcode::AtomicRmw, Special),
        b"ret" => (Opcode::Ret, Special),
        b"br" => (Opcode::Br, Special),
        b"switch" => (Opcode::Switch, Special),
        b"indirectbr" => (Opcode::IndirectBr, Special),
        b"callbr" => (Opcode::CallBr, Special),
        b"invoke" => (Opcode::Invoke, Special),
        b"landingpad" => (Opcode::LandingPad, Special),
        b"unreachable" => (Opcode::Unreachable, Special),
        _ => return None,
    })
}
