//! An integer that is loaded or stored a few bytes at a time, in either order, is one access.

use smallvec::SmallVec;

use super::Access;
use crate::codegen::combine::{Combiner, Op};
use crate::dag::Opcode::{Bswap, Or, Shl, Sra, Srl, Truncate, ZeroExtend};
use crate::dag::{Memory, Type, Value};

/// LLVM follows a byte through this many nodes.
const MOST_DEPTH: u32 = 10;

#[derive(Clone, Copy)]
enum Byte {
    Zero,
    /// The load that reads it, and its place in what that reads.
    Loaded(Access, u32),
}

/// Where a byte of `value` comes from, if only through nodes that nothing else uses.
fn source(combiner: &Combiner, value: Value, byte: u32, depth: u32) -> Option<Byte> {
    if depth == MOST_DEPTH || depth > 0 && !combiner.dag.has_one_use(value) {
        return None;
    }
    let Some(op) = Op::of(combiner.dag, value) else {
        return Some(Byte::Loaded(combiner.only_used_load(value)?, byte));
    };
    let below = |operand, byte| source(combiner, operand, byte, depth + 1);
    let bits = combiner.dag.ty(op.a).bits();
    match op.opcode {
        Or => match (below(op.a, byte)?, below(op.b, byte)?) {
            (Byte::Zero, other) | (other, Byte::Zero) => Some(other),
            _ => None,
        },
        Shl => {
            let bytes = op.amount().filter(|amount| amount % 8 == 0)? / 8;
            byte.checked_sub(bytes).map_or(Some(Byte::Zero), |byte| below(op.a, byte))
        }
        ZeroExtend if bits.is_multiple_of(8) && 8 * byte >= bits => Some(Byte::Zero),
        ZeroExtend if bits.is_multiple_of(8) => below(op.a, byte),
        Bswap => below(op.a, bits / 8 - 1 - byte),
        _ => None,
    }
}

/// Whether the offsets of a value's pieces, lowest piece first, fall by `step` rather than rise by it.
/// Gives `None` if they do neither.
fn is_reversed(places: &[i64], step: i64) -> Option<bool> {
    let moves_by = |step| places.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
    [false, true].into_iter().find(|&is_reversed| moves_by(if is_reversed { -step } else { step }))
}

/// `p[0] | p[1] << 8 | …` is one load.
pub fn combine_loads(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let count = Some(op.ty.bits() / 8).filter(|_| matches!(op.ty.bits(), 16 | 32 | 64))?;
    let bytes: SmallVec<[_; 8]> =
        (0..count).map(|byte| source(combiner, op.value, byte, 0)).collect::<Option<_>>()?;
    let as_loaded =
        |byte: &Byte| if let Byte::Loaded(load, place) = *byte { Some((load, place)) } else { None };
    let loaded: SmallVec<[_; 8]> = bytes.iter().map_while(as_loaded).collect();
    let &(first, 0) = loaded.iter().min_by_key(|(load, place)| (load.extent.start, *place))? else {
        return None;
    };
    let places: SmallVec<[_; 8]> =
        loaded.iter().map(|(load, place)| load.extent.start.wrapping_add((*place).into())).collect();
    let (ty, is_reversed) = (Type::int(8 * loaded.len() as u32), is_reversed(&places, 1)?);
    if !matches!(ty.bits(), 16 | 32 | 64)
        || bytes[loaded.len()..].iter().any(|byte| as_loaded(byte).is_some())
        || loaded.iter().any(|(load, _)| load.chain != first.chain || !load.has_base_of(&first))
        || !combiner.target.allows_access(ty, first.memory.space, first.memory.align())
    {
        return None;
    }
    let invariant = loaded.iter().all(|(load, _)| load.memory.invariant);
    let whole = combiner.dag.load(first.chain, first.address, ty, Memory { ty, invariant, ..first.memory });
    for (load, _) in loaded.iter().filter(|(load, _)| load.node != whole.node) {
        combiner.replace_value(load.after(), whole.node.result(1));
    }
    let whole = if is_reversed { combiner.cast(Bswap, ty, whole) } else { whole };
    Some(combiner.dag.resize(whole, op.ty, ZeroExtend))
}

/// `p[0] = x; p[1] = x >> 8; …`, one straight after the other, is one store.
pub fn combine_stores(combiner: &mut Combiner, last: &Access) -> Option<Value> {
    let unit = Some(last.memory.ty).filter(|ty| ty.is_word() && matches!(ty.bits(), 8 | 16 | 32))?;
    // The value that a store writes a piece of, and the number of the piece.
    let piece = |store: &Access| {
        let cut = combiner.matching(combiner.wholly_stored(store)?, Truncate)?.a;
        let shift = combiner.matching(cut, Srl).or_else(|| combiner.matching(cut, Sra));
        let (whole, start) = shift.and_then(|shift| Some((shift.a, shift.amount()?))).unwrap_or((cut, 0));
        let is_whole_piece = start % unit.bits() == 0 && start + unit.bits() <= combiner.dag.ty(whole).bits();
        let untruncated = || combiner.matching(whole, Truncate).map_or(whole, |cut| cut.a);
        is_whole_piece.then(|| (untruncated(), start / unit.bits()))
    };
    let (whole, _) = piece(last)?;
    let earlier = |store: &Access| {
        let previous = combiner.as_store(store.chain);
        previous.filter(|it| it.memory.ty == unit && combiner.dag.has_one_use(store.chain))
    };
    let run: SmallVec<[_; 9]> = std::iter::successors(Some(*last), earlier).take(9).collect();
    let ty = Type::int(unit.bits() * run.len() as u32);
    let mut pieces = SmallVec::<[_; 9]>::new();
    for store in &run {
        pieces.push((piece(store).filter(|&(from, _)| from == whole && store.has_base_of(last))?.1, store));
    }
    pieces.sort_by_key(|&(number, _)| number);
    let places: SmallVec<[_; 9]> = pieces.iter().map(|(_, store)| store.extent.start).collect();
    let is_reversed =
        is_reversed(&places, unit.bytes().into()).filter(|&is_reversed| !is_reversed || unit.bits() == 8)?;
    let first = run.iter().min_by_key(|store| store.extent.start)?;
    if run.len() < 2
        || !matches!(ty.bits(), 16 | 32 | 64)
        || combiner.dag.ty(whole).bits() < ty.bits()
        || !pieces.iter().map(|&(number, _)| number).eq(0..run.len() as u32)
        || !combiner.target.allows_access(ty, first.memory.space, first.memory.align())
    {
        return None;
    }
    let value = combiner.cast(Truncate, ty, whole);
    let value = if is_reversed { combiner.cast(Bswap, ty, value) } else { value };
    Some(combiner.dag.store(run.last()?.chain, value, first.address, Memory { ty, ..first.memory }))
}
