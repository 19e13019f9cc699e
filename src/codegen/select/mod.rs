//! Address selection: which instruction form a private access takes, and with what immediate.

mod mubuf;
mod reason;
mod scratch;

use serde::{Deserialize, Serialize};

use crate::dag::{Dag, Flags, NodeId, Opcode, Value};
use crate::known_bits::Analysis;
use crate::target::Subtarget;
pub use reason::Reason;

/// The family of instructions that performs an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Form {
    /// `buffer_load` and `buffer_store`.
    Mubuf,
    /// `scratch_load` and `scratch_store`.
    Scratch,
}

/// An address as the instruction holds it: `base + remainder`, plus `scalar`, plus `imm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Addressing {
    /// The base register's value; none for a constant address.
    pub base: Option<Value>,
    /// A constant that an earlier instruction adds to the base register.
    pub remainder: i64,
    /// The scalar register of a scratch access that has a vector one as well.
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

/// A private load or store, and how it is addressed.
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
    /// Every private access of the graph, in program order and then by offset.
    pub fn select_all(&mut self) -> Vec<Selected> {
        let dag = self.dag;
        let place = |id: NodeId| {
            let node = &dag[id];
            let address = node.address().filter(|_| node.is_private_access())?;
            Some((
                node.source.order,
                node.opcode() == Opcode::Store,
                dag.base_and_offset(address).1,
                id,
                address,
            ))
        };
        let mut places: Vec<_> = dag.ids().filter_map(place).collect();
        places.sort_by_key(|&(order, is_store, offset, ..)| (order, is_store, offset));
        let form = self.form();
        places
            .into_iter()
            .map(|(.., node, address)| Selected { node, form, addressing: self.select(address) })
            .collect()
    }

    pub fn form(&self) -> Form {
        if self.target.uses_flat_scratch() { Form::Scratch } else { Form::Mubuf }
    }

    pub fn select(&mut self, address: Value) -> Addressing {
        if self.target.uses_flat_scratch() { self.scratch(address) } else { self.mubuf(address) }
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
    fn judge_base(&mut self, base: Value) -> Result<Reason, Reason> {
        if !self.target.checks_base_sign() {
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
