//! Address selection: which instruction form an access takes, and with what immediate.

mod buffer;
mod ds;
mod flat;
mod mubuf;
mod reason;
mod scratch;
mod smem;

use hashbrown::HashMap;

use crate::dag::{BUFFER_RESOURCE, Dag, FLAT, Flags, Hints, Memory, NodeId, Opcode, PRIVATE, Value};
use crate::known_bits::Analysis;
use crate::support::experiment::{Experiment, Experiments};
use crate::targets::{Feature, Form, Subtarget};
pub(crate) use flat::{INLINE_CONSTANTS, narrow_sum};
pub use reason::Reason;

/// An address as the instruction holds it: `base + remainder`, plus `scalar`, plus `imm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Addressing {
    /// The base register's value; none for a constant address.
    pub base: Option<Value>,
    pub base_use: BaseUse,
    /// A constant that an earlier instruction adds to the base register.
    pub remainder: i64,
    /// A scalar register that the instruction adds as well.
    pub scalar: Option<Value>,
    pub imm: i64,
    pub reason: Reason,
    /// The value whose sign bit the selector asked for, if the answer decided.
    pub asked: Option<Value>,
}

/// How the base register is made of its value, if that is not all of the register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BaseUse {
    /// As it is, and zero-extended if it is narrower than the address.
    Plain,
    SignExtended,
    Negated,
}

impl Addressing {
    /// A constant address, of which an earlier instruction puts all but `imm` in a register.
    fn constant(address: i64, imm: i64) -> Self {
        let (remainder, reason) = (address - imm, Reason::ConstantAddress);
        Self { base: None, base_use: BaseUse::Plain, remainder, scalar: None, imm, reason, asked: None }
    }

    /// The whole address in a register.
    fn unfolded(address: Value, reason: Reason) -> Self {
        Self::folded(address, 0, reason)
    }

    fn folded(base: Value, imm: i64, reason: Reason) -> Self {
        Self { base: Some(base), reason, ..Self::constant(imm, imm) }
    }

    /// `base + offset`, where the immediate holds only `imm` and an earlier instruction adds the rest.
    fn split(base: Value, offset: i64, imm: i64) -> Result<Self, Reason> {
        match imm {
            0 => Err(Reason::OffsetOutOfRange),
            _ => Ok(Self { remainder: offset - imm, ..Self::folded(base, imm, Reason::SplitOffset) }),
        }
    }
}

/// An access, and how it is addressed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selected {
    pub node: NodeId,
    /// The node's own address, unless an experiment has written that in another way.
    pub address: Value,
    pub form: Form,
    pub addressing: Addressing,
}

impl Selected {
    /// Whether the immediate could hold a constant of the address, and the selector dares not fold it.
    pub fn misses_fold(&self, target: &Subtarget) -> bool {
        use Reason::*;
        matches!(self.addressing.reason, BaseMayBeNegative | OrMayOverlap | NotInBounds | OffsetMayWrap)
            && *target.immediates(self.form).end() > 0
    }
}

/// How far below an address the experiments know memory to be valid, and so a base not to be negative.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Room {
    in_object: Option<i64>,
    to_neighbour: Option<i64>,
    /// Whether a `nuw` on the address is reason enough.
    trusts_nuw: bool,
}

impl Room {
    /// The experiment that vouches for what lies `offset` below the address.
    fn reaches(self, offset: i64) -> Option<Reason> {
        let rooms = [(self.in_object, Reason::Inbounds), (self.to_neighbour, Reason::Neighbours)];
        rooms.into_iter().find(|&(room, _)| offset >= 0 && room >= Some(offset)).map(|(_, reason)| reason)
    }
}

/// Asks the DAG the selector's questions.
pub(crate) struct Selector<'s, 'a> {
    pub dag: &'s Dag<'a>,
    pub target: &'s Subtarget,
    pub analysis: &'s mut Analysis,
    /// Whether a base must be proved non-negative where the hardware needs that.
    pub sign_check: bool,
    /// Whether an `or` must be shown to act as an addition.
    pub overlap_check: bool,
    /// The experiments that are on. Only those that change a rule of the selector are read here.
    pub with: Experiments,
    /// For an access, how far below its address another valid one lies.
    pub neighbours: Option<&'s HashMap<NodeId, i64>>,
}

impl<'s, 'a> Selector<'s, 'a> {
    pub fn new(
        dag: &'s Dag<'a>,
        target: &'s Subtarget,
        analysis: &'s mut Analysis,
        sign_check: bool,
    ) -> Self {
        let (with, neighbours) = Default::default();
        Self { dag, target, analysis, sign_check, overlap_check: true, with, neighbours }
    }

    /// Every access in a space that is reported, in program order and then by offset.
    pub fn select_all(&mut self) -> Vec<Selected> {
        let (dag, target) = (self.dag, self.target);
        let is_reported = |id: NodeId| dag[id].memory().is_some_and(|memory| target.reports(memory.space));
        let accesses =
            dag.ids().filter(|&id| !dag[id].is_removed() && is_reported(id)).map(|id| self.select_one(id));
        let mut accesses: Vec<_> = accesses.collect();
        accesses.sort_by_cached_key(|access| {
            let node = &dag[access.node];
            let offset = node.address().map(|address| dag.base_and_offset(address).1);
            (node.source.order, node.opcode() == Opcode::Store, offset, node.serial)
        });
        accesses
    }

    pub fn select_one(&mut self, id: NodeId) -> Selected {
        self.select_at(id, self.dag[id].address().expect("only accesses are selected"))
    }

    /// Selects an access as if `address` were its operand.
    pub fn select_at(&mut self, id: NodeId, address: Value) -> Selected {
        let memory = self.dag[id].memory().expect("only accesses are selected");
        let room = Room {
            in_object: self.with.has(Experiment::Inbounds).then_some(memory.room.into()),
            to_neighbour: self.neighbours.and_then(|distances| distances.get(&id)).copied(),
            trusts_nuw: self.with.has(Experiment::Nuw) && !memory.hints.contains(Hints::WAS_MASKED),
        };
        let (form, addressing) = self.select(id, memory, address, room);
        Selected { node: id, address, form, addressing }
    }

    fn select(&mut self, id: NodeId, memory: Memory, address: Value, room: Room) -> (Form, Addressing) {
        let (node, form) = (&self.dag[id], self.target.form(memory.space));
        match (node.opcode(), memory.space, form) {
            (Opcode::SBufferLoad, ..) => self.scalar_buffer(node, memory, address),
            (_, BUFFER_RESOURCE, _) => (form, self.buffer(address)),
            (_, PRIVATE, _) => (form, self.private(form, address, room)),
            // The one such load of flat memory has no form with a scalar base.
            (Opcode::IntrinsicLoad, _, Form::Flat) => (form, self.vector_address(form, address, room)),
            (.., Form::Ds) => self.ds(memory, address, room),
            (Opcode::Load, ..) if self.is_scalar_load(id, memory) => (Form::Smem, self.smem(address)),
            (.., Form::Mubuf) => (form, self.global_mubuf(address)),
            // From gfx8 there is no `addr64`, but a uniform address can be the base of a resource.
            (_, space, _)
                if space != FLAT
                    && !self.target.has(Feature::FLAT_FOR_GLOBAL)
                    && self.is_resource_base(address) =>
            {
                (Form::Mubuf, self.global_mubuf(address))
            }
            _ => self.flat(form, memory, address, room),
        }
    }

    pub fn private(&mut self, form: Form, address: Value, room: Room) -> Addressing {
        if form == Form::Scratch { self.scratch(address, room) } else { self.mubuf(address, room) }
    }

    /// The base and the offset of an `add` of a constant, or of an `or` that acts as one.
    fn split(&mut self, address: Value) -> Result<(Value, i64), Reason> {
        let node = &self.dag[address];
        let (&[base, offset], Opcode::Add | Opcode::PtrAdd | Opcode::Or | Opcode::Xor) =
            (node.operands(), node.opcode())
        else {
            return Err(Reason::NoOffset);
        };
        let offset = self.dag.as_signed(offset).ok_or(Reason::NoOffset)?;
        let ty = self.dag.ty(address);
        match node.opcode() {
            Opcode::Xor if offset != i64::MIN >> (64 - ty.bits()) => Err(Reason::NoOffset),
            Opcode::Or if self.overlap_check && !node.flags().contains(Flags::DISJOINT) => {
                let overlap = offset as u64 & ty.mask() & !self.analysis.word_at(self.dag, base, 0).zero;
                if overlap == 0 { Ok((base, offset)) } else { Err(Reason::OrMayOverlap) }
            }
            _ => Ok((base, offset)),
        }
    }

    /// An offset that the immediate cannot encode stays in the address. Under `shared-base` the immediate takes
    /// what lies above a multiple of `window`, unless the hardware checks the new base, of which nothing is known.
    fn far_offset(
        &self,
        form: Form,
        address: Value,
        (base, offset): (Value, i64),
        window: i64,
    ) -> Addressing {
        let imm = offset.rem_euclid(window);
        if imm == 0 || !self.with.has(Experiment::SharedBase) || self.target.checks_base_sign(form) {
            return Addressing::unfolded(address, Reason::OffsetOutOfRange);
        }
        Addressing { remainder: offset - imm, ..Addressing::folded(base, imm, Reason::SharedBase) }
    }

    /// Whether a sum cannot wrap. Only an `or` that acts as an addition gets here, and that never carries.
    fn cannot_wrap(&self, sum: Value) -> bool {
        let node = &self.dag[sum];
        node.opcode() == Opcode::Or || node.opcode() == Opcode::Add && node.flags().contains(Flags::NUW)
    }

    /// `passed` if a check of the base is met or switched off, or else `failed`.
    fn checked(&self, is_met: bool, passed: Reason, failed: Reason) -> Result<Reason, Reason> {
        match (is_met, self.sign_check) {
            (true, _) => Ok(passed),
            (false, true) => Err(failed),
            (false, false) => Ok(Reason::SignCheckRemoved),
        }
    }

    /// Why the hardware accepts `base` in a register, or why it may not.
    fn judge_base(&mut self, form: Form, base: Value) -> Result<Reason, Reason> {
        if !self.target.checks_base_sign(form) {
            return Ok(Reason::NoRangeCheck);
        }
        let is_non_negative = self.analysis.word_at(self.dag, base, 0).is_non_negative();
        self.checked(is_non_negative, Reason::BaseNonNegative, Reason::BaseMayBeNegative)
    }

    /// Judges the base of `base + offset`, which an experiment may accept without knowing its bits.
    fn judge_sum(
        &mut self,
        form: Form,
        sum: Value,
        (base, offset): (Value, i64),
        room: Room,
    ) -> Result<Reason, Reason> {
        let trusts_nuw = room.trusts_nuw && self.cannot_wrap(sum);
        self.judge_base(form, base)
            .or_else(|missed| trusts_nuw.then_some(Reason::Nuw).or(room.reaches(offset)).ok_or(missed))
    }
}
