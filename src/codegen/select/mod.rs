//! Address selection: which instruction form an access takes, and with what immediate.

mod mubuf;
mod reason;
mod scratch;

use crate::dag::{Dag, Flags, NodeId, Opcode, Value};
use crate::known_bits::Analysis;
use crate::target::{Form, Subtarget};
pub use reason::Reason;

/// An address as the instruction holds it: `base + remainder`, plus `scalar`, plus `imm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Addressing {
    /// The base register's value; none for a constant address.
    pub base: Option<Value>,
    /// A constant that an earlier instruction adds to the base register.
    pub remainder: i64,
    /// A scalar register that the instruction adds as well.
    pub scalar: Option<Value>,
    pub imm: i64,
    pub reason: Reason,
    /// The value whose sign bit the selector asked for, if the answer decided.
    pub asked: Option<Value>,
}

impl Addressing {
    /// The whole address in a register.
    fn unfolded(address: Value, reason: Reason) -> Self {
        Self::folded(address, 0, reason)
    }

    fn folded(base: Value, imm: i64, reason: Reason) -> Self {
        Self { base: Some(base), remainder: 0, scalar: None, imm, reason, asked: None }
    }
}

/// A load or a store, and how it is addressed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selected {
    pub node: NodeId,
    pub form: Form,
    pub addressing: Addressing,
}

/// Asks the DAG the selector's questions.
pub(crate) struct Selector<'s, 'a> {
    pub dag: &'s Dag<'a>,
    pub target: &'s Subtarget,
    pub analysis: &'s mut Analysis,
    /// Whether a base must be proved non-negative where the hardware needs that.
    pub sign_check: bool,
}

impl Selector<'_, '_> {
    /// Every access in a space that is selected, in program order and then by offset.
    pub fn select_all(&mut self) -> Vec<Selected> {
        let (dag, target) = (self.dag, self.target);
        let accesses = dag.ids().filter(|&id| !dag[id].is_removed()).filter_map(|id| {
            let (form, address) = (target.form(dag[id].memory()?.space)?, dag[id].address()?);
            Some(Selected { node: id, form, addressing: self.select(form, address) })
        });
        let mut accesses: Vec<_> = accesses.collect();
        accesses.sort_by_cached_key(|access| {
            let node = &dag[access.node];
            let offset = node.address().map(|address| dag.base_and_offset(address).1);
            (node.source.order, node.opcode() == Opcode::Store, offset, node.serial)
        });
        accesses
    }

    pub fn select(&mut self, form: Form, address: Value) -> Addressing {
        match form {
            Form::Mubuf => self.mubuf(address),
            Form::Scratch => self.scratch(address),
        }
    }

    /// The base and the offset of an `add` of a constant, or of an `or` that acts as one.
    fn split(&mut self, address: Value) -> Result<(Value, i64), Reason> {
        let node = &self.dag[address];
        let (&[base, offset], Opcode::Add | Opcode::Or | Opcode::Xor) = (node.operands(), node.opcode())
        else {
            return Err(Reason::NoOffset);
        };
        let offset = self.dag.as_signed(offset).ok_or(Reason::NoOffset)?;
        match node.opcode() {
            Opcode::Xor if offset != i64::from(i32::MIN) => Err(Reason::NoOffset),
            Opcode::Or if !node.flags().contains(Flags::DISJOINT) => {
                let overlap = offset as u32 & !self.analysis.word_at(self.dag, base, 0).zero as u32;
                if overlap == 0 { Ok((base, offset)) } else { Err(Reason::OrMayOverlap) }
            }
            _ => Ok((base, offset)),
        }
    }

    /// Why the hardware accepts `base` in a register, or why it may not.
    fn judge_base(&mut self, form: Form, base: Value) -> Result<Reason, Reason> {
        if !self.target.checks_base_sign(form) {
            Ok(Reason::NoRangeCheck)
        } else if self.analysis.word_at(self.dag, base, 0).is_non_negative() {
            Ok(Reason::BaseNonNegative)
        } else if self.sign_check {
            Err(Reason::BaseMayBeNegative)
        } else {
            Ok(Reason::SignCheckRemoved)
        }
    }
}
