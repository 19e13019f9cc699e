//! What an atomic operation leaves in memory.

use crate::dag::Opcode;
use crate::semantics::terms::meaning::plain;
use crate::semantics::terms::term::Term;
use crate::syntax::ir::Update;

pub(super) fn updated<'t>(update: Update, old: Term<'t>, operand: Term<'t>) -> Term<'t> {
    let (zero, one, core) = (old.like(0), old.like(1), |opcode| plain(opcode, &[old, operand]));
    match update {
        Update::Xchg => operand,
        Update::Add => old + operand,
        Update::Sub => old - operand,
        Update::And => old & operand,
        Update::Nand => !(old & operand),
        Update::Or => old | operand,
        Update::Xor => old ^ operand,
        Update::Max => core(Opcode::SMax),
        Update::Min => core(Opcode::SMin),
        Update::UMax => core(Opcode::UMax),
        Update::UMin => core(Opcode::UMin),
        Update::UIncWrap => old.is_below(operand).choose(old + one, zero),
        Update::UDecWrap => (old.is_zero() | operand.is_below(old)).choose(operand, old - one),
        Update::USubCond => old.is_below(operand).choose(old, old - operand),
        Update::USubSat => core(Opcode::USubSat),
    }
}

/// The operation that an instruction or a buffer intrinsic has in its name. LDS has a type where the others have a sign.
pub(super) fn named(name: &str, is_signed: bool) -> Option<Update> {
    Some(match name.to_ascii_lowercase().as_str() {
        "swap" | "wrxchg" => Update::Xchg,
        "add" => Update::Add,
        "sub" => Update::Sub,
        "and" => Update::And,
        "or" => Update::Or,
        "xor" => Update::Xor,
        "smax" => Update::Max,
        "smin" => Update::Min,
        "max" if is_signed => Update::Max,
        "min" if is_signed => Update::Min,
        "umax" | "max" => Update::UMax,
        "umin" | "min" => Update::UMin,
        "inc" => Update::UIncWrap,
        "dec" => Update::UDecWrap,
        _ => return None,
    })
}
