//! Accesses that move fewer bytes, because the others are not used or not changed.

use super::{Access, part};
use crate::codegen::combine::{Combiner, Op, Phase};
use crate::dag::Opcode::{self, And, Or, Shl, SignExtend, SignExtendInReg, Sra, Srl, Truncate, ZeroExtend};
use crate::dag::{Attr, Flags, I32, Memory, Origin, Type, Value};

impl Combiner<'_, '_> {
    /// The part of a load that starts at bit `start`, if it is whole bytes that one instruction can read.
    pub(super) fn narrowed(&mut self, load: &Access, start: u32, ty: Type, flags: Flags) -> Option<Value> {
        let memory = load.memory.part((start / 8).into(), ty);
        let is_allowed = start == 0 || self.target.allows_access(ty, memory.space, memory.align());
        let is_inside = start + ty.bits() <= load.memory.ty.bits();
        (is_allowed && (start | ty.bits()).is_multiple_of(8) && is_inside).then(|| {
            let address = self.dag.offset(load.address, (start / 8).into(), flags);
            self.reload(load, address, memory)
        })
    }
}

/// AMDGPU's `shouldReduceLoadWidth`: a load is not narrowed to less than a register, unless it is already.
fn may_narrow(from: Type, to: Type) -> bool {
    to.bits() >= 32 || from.bits() < 32
}

/// A load of which one piece is used reads only that. A single lane waits for legalisation.
pub fn only_used_piece(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let (ty, (whole, start)) = (combiner.dag.ty(value), combiner.dag.as_piece(value)?);
    let load = combiner.only_used_load(whole).filter(|load| may_narrow(load.memory.ty, ty))?;
    let is_lane = load.memory.ty.is_vector() && ty.bits() <= load.memory.ty.lane_bits();
    let flags = if load.memory.ty.is_vector() { Flags::empty() } else { Flags::NUW };
    let is_whole = ty.bits().is_power_of_two()
        || ty.is_vector() && ty.lane_bits() >= 32 && start.is_multiple_of(ty.bits());
    (!is_lane && is_whole).then(|| combiner.narrowed(&load, start, ty, flags))?
}

/// A load of which one 32-bit lane is used reads only that.
pub fn only_used_lane(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let (ty, (whole, start)) = (combiner.dag.ty(value), combiner.dag.as_piece(value)?);
    load_lane(combiner, whole, start, ty)
}

fn load_lane(combiner: &mut Combiner, whole: Value, start: u32, ty: Type) -> Option<Value> {
    let load = combiner.only_used_load(whole).filter(|load| ty == I32 && load.memory.ty.bits() > 32)?;
    let is_allowed = combiner.target.allows_access(ty, load.memory.space, load.memory.align());
    is_allowed.then(|| combiner.narrowed(&load, start, ty, Flags::NUW))?
}

/// A load of which one lane at a variable index is used reads only that.
pub fn only_indexed_lane(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let node = &combiner.dag[value];
    let (Opcode::ExtractElement, &[vector, index]) = (node.opcode(), node.operands()) else { return None };
    let (ty, load) = (combiner.dag.ty(value), combiner.only_used_load(vector)?);
    // LLVM no longer ties the load to a pointer of the IR.
    let memory = Memory { origin: Origin::Frame, ..load.memory.any_lane(ty) };
    if combiner.dag.limbs(index).is_some()
        || ty != I32
        || !combiner.target.allows_access(ty, memory.space, memory.align())
        || combiner.may_depend(&[index], &[load.node], None)
    {
        return None;
    }
    let address = combiner.dag.lane_address(load.address, load.memory.ty, index);
    Some(combiner.reload(&load, address, memory))
}

/// The first bit and the length of a mask that is one run of ones.
fn as_field(mask: u64) -> Option<(u32, u32)> {
    let (start, bits) = (mask.trailing_zeros(), mask.count_ones());
    (mask != 0 && start + bits + mask.leading_zeros() == u64::BITS).then_some((start, bits))
}

/// Whether the users of a truncated load come to read the load itself before LLVM visits the truncation.
fn is_taken_over(combiner: &Combiner, truncation: &Op, load: &Access) -> bool {
    let users = || combiner.dag.users(truncation.value.node).map(|user| combiner.dag[user].opcode());
    // A register takes any extension, and at -O0 every argument is copied to one.
    let is_copied = users().any(|user| matches!(user, Opcode::CopyToReg | Opcode::Return | Opcode::Call))
        || combiner.level == 0 && load.memory.origin == Origin::Frame;
    is_copied || users().all(|user| user == Opcode::Store)
}

/// A load that is only truncated, masked, shifted right or extended in place reads just those bits.
pub fn only_used_bits(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let inner = combiner.only_use(op.a, Srl).and_then(|shift| Some((shift.a, shift.amount()?)));
    let (whole, skipped) = inner.filter(|_| !matches!(op.opcode, Srl | Sra)).unwrap_or((op.a, 0));
    let load = combiner.only_used_load(whole)?;
    let (start, bits, extension) = match (op.opcode, combiner.dag[op.value].attr()) {
        (Truncate, _) if combiner.phase == Phase::Legal && !combiner.target.is_legal_type(op.ty) => {
            return None;
        }
        (Truncate, _)
            if skipped == 0 && load.memory.ty.bits() <= 32 && is_taken_over(combiner, op, &load) =>
        {
            return None;
        }
        (Truncate, _) => (0, op.ty.bits(), ZeroExtend),
        (And, _) => as_field(op.constant?).map(|(start, bits)| (start, bits, ZeroExtend))?,
        (SignExtendInReg, Attr::From(bits)) => (0, bits, SignExtend),
        (opcode, _) => {
            (op.amount()?, op.ty.bits() - op.amount()?, if opcode == Sra { SignExtend } else { ZeroExtend })
        }
    };
    let ty = Some(Type::int(bits)).filter(|&ty| bits.is_power_of_two() && may_narrow(load.memory.ty, ty))?;
    let field = combiner.narrowed(&load, skipped + start, ty, Flags::NUW)?;
    let field = combiner.dag.resize(field, op.ty, extension);
    Some(if op.opcode == And { combiner.build_constant(Shl, field, start.into()) } else { field })
}

/// A 64-bit load is two lanes once it is legal, so it reads one if only bits of that are demanded.
pub fn only_demanded_half(combiner: &mut Combiner, value: Value, demanded: u64) -> Option<Value> {
    let start = [0, 32].into_iter().find(|start| demanded & !(u64::from(u32::MAX) << start) == 0)?;
    if part::is_cut_at_once(combiner, value) {
        return None;
    }
    let half = load_lane(combiner, value, start, I32)?;
    let half = combiner.dag.resize(half, combiner.dag.ty(value), Opcode::AnyExtend);
    Some(combiner.build_constant(Shl, half, start.into()))
}

impl Combiner<'_, '_> {
    /// The store of `value` to the bytes of `store` from bit `start` up.
    fn narrowed_store(&mut self, store: &Access, chain: Value, start: u32, value: Value) -> Value {
        let address = self.dag.offset(store.address, (start / 8).into(), Flags::empty());
        self.dag.store(chain, value, address, store.memory.part((start / 8).into(), self.dag.ty(value)))
    }

    fn stored_operation(&self, store: &Access) -> Option<Op> {
        let value = self.wholly_stored(store).filter(|&value| self.dag.has_one_use(value))?;
        Op::of(self.dag, value).filter(|op| matches!(op.opcode, And | Or | Opcode::Xor))
    }
}

/// `*p = *p & ~field | y`, where `y` lies within an aligned field of bytes, stores only the field.
pub fn only_replaced_bytes(combiner: &mut Combiner, store: &Access) -> Option<Value> {
    let op = combiner.stored_operation(store).filter(|op| op.opcode == Or)?;
    op.both_orders().into_iter().find_map(|(masked, inserted)| {
        let (loaded, kept) = combiner.with_constant(masked, And)?;
        let (start, bits) = as_field(!kept & op.ty.mask())
            .filter(|&(start, bits)| matches!(bits, 8 | 16 | 32) && start % bits == 0)?;
        combiner.load_of_same_place(store, loaded)?;
        (bits < op.ty.bits() && kept & !combiner.known(inserted).zero == 0).then(|| {
            let field = combiner.build_constant(Srl, inserted, start.into());
            let field = combiner.cast(Truncate, Type::int(bits), field);
            combiner.narrowed_store(store, store.chain, start, field)
        })
    })
}

/// `*p ∘= c` loads and stores only the narrowest legal integer that holds the bits that `c` changes.
pub fn only_changed_bytes(combiner: &mut Combiner, store: &Access) -> Option<Value> {
    let op = combiner.stored_operation(store)?;
    let is_just_before = |load: &Access| load.after() == store.chain && load.address == store.address;
    let load = combiner.only_used_load(op.a).filter(is_just_before)?;
    let changed = if op.opcode == And { !op.constant? & op.ty.mask() } else { op.constant? };
    let (first, end) = (changed.trailing_zeros() & !7, (changed.checked_ilog2()? + 1).next_multiple_of(8));
    let mut legal = [16, 32].map(Type::int).into_iter().filter(|&ty| combiner.target.is_legal_type(ty));
    let ty = legal.find(|ty| (end - first..op.ty.bits()).contains(&ty.bits()))?;
    let is_fast = |start: &u32| {
        combiner.target.allows_access(ty, load.memory.space, load.memory.part((start / 8).into(), ty).align())
    };
    let start =
        (end.saturating_sub(ty.bits())..=first.min(op.ty.bits() - ty.bits())).step_by(8).find(is_fast)?;
    let old = combiner.narrowed(&load, start, ty, Flags::empty())?;
    let new = combiner.build_constant(op.opcode, old, op.constant? >> start);
    Some(combiner.narrowed_store(store, old.node.result(1), start, new))
}
