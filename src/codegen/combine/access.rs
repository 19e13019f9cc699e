//! Rules for one load or store, and for the pieces of values that they move.

use super::{Combiner, Phase};
use crate::dag::{Attr, Dag, Flags, Memory, NodeId, Opcode, Origin, PRIVATE, Value};

pub(super) fn load(combiner: &mut Combiner, id: NodeId) -> Option<Value> {
    drop_unused_load(combiner, id).or_else(|| pull_offset_out_of_shift(combiner, id))
}

pub(super) fn store(combiner: &mut Combiner, id: NodeId) -> Option<Value> {
    // Nothing is loaded through the hidden pointer, and it is not the result of a shift.
    if combiner.dag[id].memory()?.origin == Origin::Return {
        return drop_undefined_store(combiner, id);
    }
    drop_undefined_store(combiner, id)
        .or_else(|| drop_store_of_own_load(combiner, id))
        .or_else(|| store_only_inserted_lane(combiner, id))
        .or_else(|| pull_offset_out_of_shift(combiner, id))
}

pub(super) fn piece(combiner: &mut Combiner, value: Value) -> Option<Value> {
    match combiner.dag[value].opcode() {
        Opcode::InsertElement => gather_inserts(combiner, value),
        Opcode::Bitcast => {
            let (ty, source) = (combiner.dag.ty(value), combiner.dag[value].operands()[0]);
            combiner.dag.fold(Opcode::Bitcast, ty, &[source], Attr::None, Flags::empty())
        }
        _ => {
            let (whole, start) = combiner.dag.as_piece(value)?;
            if combiner.dag[whole].opcode() == Opcode::Load {
                return narrow_load(combiner, value, whole, start);
            }
            trace_piece(combiner, value, whole, start)
                .or_else(|| scalarize_lane(combiner, value, whole, start))
        }
    }
}

/// A load whose value is not used is left out of its chain.
fn drop_unused_load(combiner: &mut Combiner, id: NodeId) -> Option<Value> {
    let (memory, chain) = (combiner.dag[id].memory()?, combiner.dag[id].operands()[0]);
    if !memory.volatile && combiner.dag.uses(id.result(0)) == 0 {
        combiner.replace(id.result(1), chain);
    }
    None
}

/// Memory may as well keep what it holds.
fn drop_undefined_store(combiner: &mut Combiner, id: NodeId) -> Option<Value> {
    let (memory, operands) = (combiner.dag[id].memory()?, combiner.dag[id].operands());
    (!memory.volatile && combiner.dag.is_undef(operands[1])).then_some(operands[0])
}

/// Storing what was just loaded from the same place changes nothing.
fn drop_store_of_own_load(combiner: &mut Combiner, id: NodeId) -> Option<Value> {
    let stored = combiner.dag[id].operands()[1];
    follows_load_of(combiner.dag, id, stored).then(|| stored.node.result(1))
}

/// Whether a plain private store comes straight after `load`, of the same type and address.
fn follows_load_of(dag: &Dag, store: NodeId, load: Value) -> bool {
    let place = |id: NodeId| {
        let memory = dag[id].memory().filter(|memory| memory.space == PRIVATE && !memory.volatile)?;
        Some((dag[id].address(), memory.ty))
    };
    dag[store].operands()[0] == load.node.result(1)
        && place(store).is_some()
        && place(store) == place(load.node)
}

/// Loading a vector, changing one lane and storing it back at once is storing that lane.
fn store_only_inserted_lane(combiner: &mut Combiner, id: NodeId) -> Option<Value> {
    let dag = &mut *combiner.dag;
    let (&[chain, stored, address], memory) = (dag[id].operands(), dag[id].memory()?) else { return None };
    let (Opcode::InsertElement, &[vector, lane, index]) = (dag[stored].opcode(), dag[stored].operands())
    else {
        return None;
    };
    let (ty, index) =
        (dag.ty(lane), dag.as_constant(index).filter(|&index| index < memory.ty.lanes().into())?);
    (follows_load_of(dag, id, vector) && dag.has_one_use(stored) && ty.bits().is_multiple_of(8)).then(|| {
        let offset = index * u64::from(ty.bytes());
        let address = combiner.build_constant(Opcode::Add, address, offset);
        combiner.dag.store(chain, lane, address, memory.part(offset, ty))
    })
}

/// An address `(x + c) << n` becomes `(x << n) + (c << n)` even if the sum has other uses.
fn pull_offset_out_of_shift(combiner: &mut Combiner, id: NodeId) -> Option<Value> {
    let node = &combiner.dag[id];
    if node.is_removed() || !combiner.optimizes {
        return None;
    }
    let shift = combiner.matching(node.address()?, Opcode::Shl)?;
    let memory = node.memory().filter(|memory| memory.space == PRIVATE)?;
    let sum = [Opcode::Add, Opcode::Or].into_iter().find_map(|opcode| combiner.matching(shift.a, opcode))?;
    let offset = (sum.constant? << shift.amount()?) as i32;
    let is_or = sum.opcode == Opcode::Or;
    if combiner.dag.has_one_use(sum.value)
        || !combiner.target.is_legal_immediate(offset.into())
        || is_or && !combiner.share_no_bit(&sum)
    {
        return None;
    }
    let no_wrap = shift.flags & Flags::NUW & if is_or { Flags::NUW } else { sum.flags };
    let (base, offset) =
        (combiner.build(Opcode::Shl, sum.a, shift.b), combiner.dag.constant(offset as u64, shift.ty));
    let address = combiner.build_with(Opcode::Add, base, offset, no_wrap);
    let (chain, stored) = (combiner.dag[id].operands()[0], combiner.dag[id].operands()[1]);
    Some(match combiner.dag[id].opcode() {
        Opcode::Store => combiner.dag.store(chain, stored, address, memory),
        _ => reload(combiner, id, address, memory),
    })
}

/// A new load that takes the place of `old` in its chain.
pub(super) fn reload(combiner: &mut Combiner, old: NodeId, address: Value, memory: Memory) -> Value {
    combiner.dag.source = combiner.dag[old].source;
    let new = combiner.dag.load(combiner.dag[old].operands()[0], address, memory.ty, memory);
    combiner.replace(old.result(1), new.node.result(1));
    new
}

/// A piece comes straight from where it was made.
fn trace_piece(combiner: &mut Combiner, value: Value, whole: Value, start: u32) -> Option<Value> {
    let ty = combiner.dag.ty(value);
    combiner.dag.can_trace(whole, start, ty).then(|| combiner.dag.slice(whole, start, ty))
}

/// A private load of which one piece is used loads only that, unless that is less than a register.
fn narrow_load(combiner: &mut Combiner, value: Value, whole: Value, start: u32) -> Option<Value> {
    let (ty, memory) = (combiner.dag.ty(value), combiner.dag[whole].memory()?);
    let is_worthwhile = match combiner.phase {
        Phase::Built => ty.bits() >= 32 || memory.ty.bits() < 32,
        Phase::Legal => ty.bits() == 32,
    };
    let is_plain = memory.space == PRIVATE && !memory.volatile && combiner.dag.has_one_use(whole);
    if !is_plain || !is_worthwhile || !(start | ty.bits()).is_multiple_of(8) {
        return None;
    }
    let part = memory.part((start / 8).into(), ty);
    if !combiner.target.allows_access(ty, PRIVATE, part.align()) {
        return None;
    }
    let address = combiner.dag[whole].address()?;
    let address = combiner.build_constant(Opcode::Add, address, (start / 8).into());
    Some(reload(combiner, whole.node, address, part))
}

/// The hardware has no vector arithmetic, so a lane of an operation is the operation on that lane.
fn scalarize_lane(combiner: &mut Combiner, value: Value, whole: Value, start: u32) -> Option<Value> {
    use Opcode::*;
    let (ty, opcode, flags) =
        (combiner.dag.ty(value), combiner.dag[whole].opcode(), combiner.dag[whole].flags());
    let is_lanewise = matches!(
        opcode,
        Add | Sub | Mul | And | Or | Xor | Shl | Srl | Sra | Truncate | ZeroExtend | SignExtend
    );
    let is_lane = ty == combiner.dag.ty(whole).element() && start.is_multiple_of(ty.bits());
    if !is_lanewise || !is_lane || combiner.phase == Phase::Built && !combiner.dag.has_one_use(whole) {
        return None;
    }
    let lanes: smallvec::SmallVec<[_; 2]> = (0..combiner.dag[whole].operands().len())
        .map(|index| {
            let operand = combiner.dag[whole].operands()[index];
            let element = combiner.dag.ty(operand).element();
            combiner.dag.slice(operand, start / ty.bits() * element.bits(), element)
        })
        .collect();
    Some(combiner.dag.get(opcode, ty, &lanes, Attr::None, flags))
}

/// A chain of inserts that fills a vector, or starts from listed lanes, lists the lanes itself.
fn gather_inserts(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let dag = &mut *combiner.dag;
    if dag.has_one_use(value) && dag.users(value.node).all(|user| dag[user].opcode() == Opcode::InsertElement)
    {
        return None;
    }
    let (ty, mut base, mut inserted) = (dag.ty(value), value, Vec::new());
    while let (Opcode::InsertElement, &[vector, element, index]) = (dag[base].opcode(), dag[base].operands())
        && (base == value || dag.has_one_use(base))
    {
        inserted.push((dag.as_constant(index).filter(|&lane| lane < ty.lanes().into())? as usize, element));
        base = vector;
    }
    let is_listed = dag.is_undef(base) || dag[base].opcode() == Opcode::BuildVector && dag.has_one_use(base);
    if !is_listed && inserted.len() < ty.lanes() as usize {
        return None;
    }
    let mut lanes: Vec<_> =
        (0..ty.lanes()).map(|lane| dag.slice(base, lane * ty.lane_bits(), ty.element())).collect();
    for &(lane, element) in inserted.iter().rev() {
        lanes[lane] = element;
    }
    Some(dag.get(Opcode::BuildVector, ty, &lanes, Attr::None, Flags::empty()))
}
