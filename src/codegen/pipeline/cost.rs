//! The adds that stay in front of accesses, because a constant or a uniform part did not go into the instruction.
//!
//! An address is taken as a sum of terms, across blocks. A constant costs an add if it is a term, or is the last
//! thing added to an index that a term extends or scales. A uniform term costs one if vector registers add it to a
//! 64-bit address, where a scalar base could have held it.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{BlockValue, Compiled, Flow, Writer};
use crate::codegen::select::{INLINE_CONSTANTS, Reason, Selected};
use crate::dag::{BUFFER_RESOURCE, Dag, Flags, I32, Opcode, Value, is_per_lane};
use crate::lowering::{Incoming, Phi};
use crate::targets::{Form, Generation, Subtarget};

/// One address is followed through this many nodes.
const MOST_STEPS: u32 = 64;

/// Why an address needs an instruction of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CostKind {
    /// The immediate cannot encode the constant, or not all of it.
    OffsetOutOfRange,
    /// The constant is added to a narrower sum, which may wrap.
    OffsetMayWrap,
    /// The base's sign bit is not known to be zero.
    BaseMayBeNegative,
    /// The constant is joined by an `or` whose operands may share a bit.
    OrMayOverlap,
    /// The step of a flat pointer is not `inbounds`.
    NotInBounds,
    /// The instruction has no immediate.
    NoImmediate,
    /// The constant is inside the address or in another block, where the selector does not look.
    InnerConstant,
    /// Vector registers add a uniform part of a 64-bit address.
    LostScalarBase,
    /// The address of dynamic LDS is added, though it is a constant in the end.
    DynamicLds,
}

/// One add, which may take two instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AddressInstruction {
    pub kind: CostKind,
    pub count: usize,
    pub is_in_loop: bool,
    /// The first access that needs it, by its index in [`Compiled::accesses`]. The others share it.
    pub access: usize,
}

/// The adds of one function.
#[derive(Debug, Default)]
pub(crate) struct Costs {
    /// In the order of their accesses.
    pub adds: Vec<AddressInstruction>,
    /// For each access, the kinds of the adds that it needs, shared or not, in order.
    pub kinds: Vec<SmallVec<[CostKind; 4]>>,
}

impl Costs {
    /// `selected` has each access of `compiled`, as some trial selects it. `flow` is that of the final graphs.
    pub fn new(compiled: &Compiled, flow: &Flow, selected: &[Selected]) -> Self {
        let (mut costs, mut counted) = (Self::default(), HashMap::new());
        let (in_cycle, mut numbering) = (flow.cfg.in_cycle(), Numbering::default());
        for (access, ((block, _), selected)) in compiled.accesses().zip(selected).enumerate() {
            let mut search = Search { compiled, flow, steps_left: MOST_STEPS, found: Vec::new() };
            search.access(block, selected);
            let kinds = search.found.into_iter().map(|Add { kind, place, remainder, count }| {
                let key = (numbering.of(flow.dag(place.block), place.value, MOST_STEPS), remainder);
                *counted.entry(key).or_insert_with(|| {
                    costs.adds.push(AddressInstruction {
                        kind,
                        count,
                        is_in_loop: in_cycle[place.block],
                        access,
                    });
                    kind
                })
            });
            let mut kinds: SmallVec<_> = kinds.collect();
            kinds.sort_unstable();
            kinds.dedup();
            costs.kinds.push(kinds);
        }
        costs
    }

    pub fn instructions(&self) -> usize {
        self.adds.iter().map(|add| add.count).sum()
    }

    /// The adds for which this access is the first.
    pub fn of(&self, access: usize) -> &[AddressInstruction] {
        let from = &self.adds[self.adds.partition_point(|add| add.access < access)..];
        &from[..from.partition_point(|add| add.access == access)]
    }
}

/// A node that adds, or a value to which the selector adds a `remainder`.
struct Add {
    kind: CostKind,
    place: BlockValue,
    remainder: i64,
    count: usize,
}

/// Finds the adds of one access.
struct Search<'s, 'a> {
    compiled: &'s Compiled<'a>,
    flow: &'s Flow<'s, 'a>,
    steps_left: u32,
    found: Vec<Add>,
}

impl<'s, 'a> Search<'s, 'a> {
    fn access(&mut self, block: usize, selected: &Selected) {
        let (dag, addressing) = (self.flow.dag(block), selected.addressing);
        let wants_scalar_base = self.compiled.target.has_scalar_base(selected.form);
        if let Some(value) = addressing.base {
            let mut base = BlockValue { block, value };
            if addressing.remainder != 0 {
                // The selector adds the rest of a 64-bit offset in halves, whatever the processor has.
                let count = dag.ty(value).bits().div_ceil(32) as usize;
                let remainder = addressing.remainder;
                self.found.push(Add { kind: CostKind::OffsetOutOfRange, place: base, remainder, count });
            } else if value == selected.address
                && let Some(kind) = kind_of_miss(addressing.reason)
                && let (Opcode::Add | Opcode::PtrAdd | Opcode::Or | Opcode::Xor, &[rest, constant]) =
                    (dag[value].opcode(), dag[value].operands())
                && let Some(offset) = dag.as_signed(constant)
            {
                if !takes_register_offset(dag, selected, offset) {
                    self.add(kind, base);
                }
                base.value = rest;
            }
            self.sum(base, wants_scalar_base);
        }
        if let Some(value) = addressing.scalar {
            self.sum(BlockValue { block, value }, false);
        }
    }

    fn add(&mut self, kind: CostKind, place: BlockValue) {
        let (dag, target) = (self.flow.dag(place.block), &self.compiled.target);
        if !joins_an_xor(dag, place.value, target) {
            let count = target.add_instructions(dag.ty(place.value).bits(), dag[place.value].divergent);
            self.found.push(Add { kind, place, remainder: 0, count });
        }
    }

    /// The value itself, or what another block wrote to the register that it reads. There is none past the limit.
    fn step_to(&mut self, mut place: BlockValue) -> Option<(BlockValue, &'s Dag<'a>)> {
        loop {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let dag = self.flow.dag(place.block);
            place.value = dag.without_assertions(dag.unsealed(place.value));
            match dag.register_read(place.value).and_then(|reg| self.flow.wiring.written(reg)) {
                Some(written) => place = written,
                None => return Some((place, dag)),
            }
        }
    }

    fn sum(&mut self, place: BlockValue, wants_scalar_base: bool) {
        let Some((place, dag)) = self.step_to(place) else { return };
        let Some(terms @ [a, b]) = terms(dag, place.value) else {
            match self.phi(place).filter(|_| wants_scalar_base && dag[place.value].divergent) {
                Some((block, phi)) => self.stepped_pointer(block, phi),
                None => self.index(place, None),
            }
            return;
        };
        if dag.limbs(b).is_some() {
            self.add(CostKind::InnerConstant, place);
        } else if terms.iter().any(|&term| dag.as_dynamic_lds(term).is_some()) {
            self.add(CostKind::DynamicLds, place);
        } else if wants_scalar_base && dag[a].divergent != dag[b].divergent {
            self.add(CostKind::LostScalarBase, place);
        }
        terms.into_iter().for_each(|value| self.sum(BlockValue { value, ..place }, wants_scalar_base));
    }

    /// Looks for the constant of an index. `needed` is the flag that would let it out of the extension above it.
    fn index(&mut self, place: BlockValue, needed: Option<Flags>) {
        let Some((place, dag)) = self.step_to(place) else { return };
        let (node, at) = (&dag[place.value], |value| BlockValue { value, ..place });
        match (node.opcode(), node.operands()) {
            (Opcode::ZeroExtend, &[narrow]) => self.index(at(narrow), Some(Flags::NUW)),
            (Opcode::SignExtend, &[narrow]) => self.index(at(narrow), Some(Flags::NSW)),
            (Opcode::Shl | Opcode::Mul, &[scaled, factor]) if dag.limbs(factor).is_some() => {
                self.index(at(scaled), needed);
            }
            _ if terms(dag, place.value).is_some_and(|[_, last]| dag.limbs(last).is_some()) => {
                let may_wrap = needed.is_some_and(|flag| !node.flags().intersects(flag | Flags::DISJOINT));
                self.add(if may_wrap { CostKind::OffsetMayWrap } else { CostKind::InnerConstant }, place);
            }
            _ => {}
        }
    }

    fn phi(&self, place: BlockValue) -> Option<(usize, &'s Phi)> {
        let reg = self.flow.dag(place.block).register_read(place.value)?;
        let Writer::Phi(block, index) = self.flow.wiring.writer(reg)? else { return None };
        Some((block, &self.flow.blocks[block].phis[index]))
    }

    /// Strength reduction turns a uniform pointer plus a lane's offset into one pointer for each lane. If the
    /// pointer of a loop started with a uniform part, that add counts, and so do the uniform steps.
    fn stepped_pointer(&mut self, block: usize, phi: &Phi) {
        let wiring = &self.flow.wiring;
        let inputs = |is_back: bool| {
            phi.incoming.iter().filter_map(move |&(from, incoming)| match incoming {
                Incoming::Reg(reg) if (wiring.place(from) >= block) == is_back => wiring.written(reg),
                _ => None,
            })
        };
        let earlier = self.found.len();
        inputs(false).filter(|_| inputs(true).next().is_some()).for_each(|start| self.sum(start, true));
        if self.found[earlier..].iter().all(|add| add.kind != CostKind::LostScalarBase) {
            return self.found.truncate(earlier);
        }
        for next in inputs(true) {
            let dag = self.flow.dag(next.block);
            if terms(dag, next.value).is_some_and(|[a, b]| dag[a].divergent != dag[b].divergent) {
                self.add(CostKind::LostScalarBase, next);
            }
        }
    }
}

/// The operands of an `add`, or of an `or` that says that it is one.
fn terms(dag: &Dag, value: Value) -> Option<[Value; 2]> {
    let node = &dag[value];
    let is_sum = node.is_any_add() || node.opcode() == Opcode::Or && node.flags().contains(Flags::DISJOINT);
    node.operands().try_into().ok().filter(|_| is_sum && node.ty.is_word())
}

/// Whether an add is free, because `v_xad_u32` does it along with an `xor` that is needed anyway.
fn joins_an_xor(dag: &Dag, sum: Value, target: &Subtarget) -> bool {
    let (Opcode::Add, I32, &[a, b]) = (dag[sum].opcode(), dag.ty(sum), dag[sum].operands()) else {
        return false;
    };
    // An instruction can read only so many scalar registers and literals.
    let most_scalars = match target.generation {
        generation if generation < Generation::Gfx9 => return false,
        Generation::Gfx9 => 1,
        _ => 2,
    };
    let is_scalar = |&&value: &&Value| {
        !dag[value].divergent
            && !dag.as_signed(value).is_some_and(|it| INLINE_CONSTANTS.contains(&(it as i32)))
    };
    [(a, b), (b, a)].into_iter().any(|(xor, other)| {
        dag[xor].opcode() == Opcode::Xor
            && dag[xor].divergent
            && dag.original_uses(xor) <= 1
            && dag[xor].operands().iter().chain([&other]).filter(is_scalar).count() <= most_scalars
    })
}

fn kind_of_miss(reason: Reason) -> Option<CostKind> {
    match reason {
        Reason::OffsetOutOfRange => Some(CostKind::OffsetOutOfRange),
        Reason::OffsetMayWrap => Some(CostKind::OffsetMayWrap),
        Reason::BaseMayBeNegative => Some(CostKind::BaseMayBeNegative),
        Reason::OrMayOverlap => Some(CostKind::OrMayOverlap),
        Reason::NotInBounds => Some(CostKind::NotInBounds),
        Reason::NoImmediate => Some(CostKind::NoImmediate),
        _ => None,
    }
}

/// A scalar load and MUBUF of global memory have a register for an offset that is too large, and so need no add.
fn takes_register_offset(dag: &Dag, selected: &Selected, offset: i64) -> bool {
    let node = &dag[selected.node];
    let has_pointer = node.opcode() != Opcode::SBufferLoad
        && node.memory().is_some_and(|it| it.space != BUFFER_RESOURCE && !is_per_lane(it.space));
    matches!(selected.form, Form::Smem | Form::Mubuf)
        && selected.addressing.reason == Reason::OffsetOutOfRange
        && has_pointer
        && u32::try_from(offset).is_ok()
}

/// Gives one number to equal values. The experiments make nodes apart from the graph's own, which LLVM would share.
#[derive(Default)]
struct Numbering {
    numbers: HashMap<Value, Value>,
    by_operands: HashMap<(bool, Opcode, SmallVec<[Value; 2]>), Value>,
}

impl Numbering {
    fn of(&mut self, dag: &Dag, value: Value, depth: u32) -> Value {
        use Opcode::*;
        let value = dag.unsealed(value);
        let opcode = if dag[value].is_any_add() { Add } else { dag[value].opcode() };
        if depth == 0 || !matches!(opcode, Add | Xor | Shl | Mul | ZeroExtend | SignExtend) {
            return value;
        }
        self.numbers.get(&value).copied().unwrap_or_else(|| {
            let operands = dag[value].operands().iter().map(|&it| self.of(dag, it, depth - 1)).collect();
            let number =
                *self.by_operands.entry((dag.ty(value).bits() > 32, opcode, operands)).or_insert(value);
            *self.numbers.entry(value).or_insert(number)
        })
    }
}
