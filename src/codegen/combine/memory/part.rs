//! Wide loads of which only a part is used.
//!
//! Legalisation makes every wide load a vector of words, and each use of it an extract of those that it needs.
//! A load that is left with one extract then reads just that word. The model keeps the uses as they were
//! written, so it asks them which bits they need.

use std::ops::Range;

use super::Access;
use crate::codegen::combine::{Combiner, Op};
use crate::dag::{Attr, Flags, I32, I64, Memory, NodeId, Opcode, Type, Value};

/// Users are followed this far from a load, and no more than this many of one value.
const MOST_STEPS: u32 = 4;
const MOST_USERS: usize = 16;
/// A load is visited again after each change to a user, so searching a very long list would be quadratic.
const MOST_SEARCHED: u32 = 1024;
const WIDEST_REGISTER_BITS: u32 = 1024;

/// Whether a load is plain and wider than a word, and may be read as words.
fn is_plain_and_wide(combiner: &Combiner, load: &Access) -> bool {
    let (dag, memory) = (&*combiner.dag, load.memory);
    memory.ty.bits() > 32
        && load.is_simple()
        && dag.ty(load.first_result()) == memory.ty
        && dag.uses(load.first_result()) + dag.uses(load.after()) <= MOST_SEARCHED
        && combiner.target.allows_access(I32, memory.space, memory.align())
}

/// A vector of narrow lanes that is only taken apart is loaded as words, and so is never split into lanes.
pub fn as_words(combiner: &mut Combiner, load: &Access) -> Option<Value> {
    let (dag, value, ty) = (&*combiner.dag, load.first_result(), load.memory.ty);
    let is_narrow = matches!(ty.lane_bits(), 8 | 16) && ty.bits().is_multiple_of(32);
    let is_lane = |user: NodeId| dag.as_piece(user.result(0)).is_some() && !dag[user].ty.is_vector();
    if !is_narrow || !is_plain_and_wide(combiner, load) || !dag.users_of(value).all(is_lane) {
        return None;
    }
    let words = I32.vector(ty.bits() / 32);
    combiner.target.allows_access(words, load.memory.space, load.memory.align()).then(|| {
        let loaded = combiner.reload(load, load.address, Memory { ty: words, ..load.memory });
        let cast = combiner.dag.bitcast(loaded, ty);
        combiner.replace_value(value, cast);
        value
    })
}

/// A load of floats that is only extended becomes an extending load. If that is wider than any register,
/// legalisation reads it a lane at a time.
pub fn as_extended_lanes(combiner: &mut Combiner, load: &Access) -> Option<Value> {
    let (dag, value, ty) = (&*combiner.dag, load.first_result(), load.memory.ty);
    let is_too_wide = |user: NodeId| {
        dag[user].attr() == Attr::Name("fp_extend") && dag[user].ty.bits() > WIDEST_REGISTER_BITS
    };
    let is_candidate = ty.lanes() >= 32 && ty.lanes().is_power_of_two() && load.is_simple();
    if !is_candidate || !dag.has_one_use(value) || !dag.users_of(value).all(is_too_wide) {
        return None;
    }
    let dag = &mut *combiner.dag;
    dag.source = dag[load.node].source;
    let lanes = (0..u64::from(ty.lanes())).map(|lane| {
        let offset = lane * u64::from(ty.element().bytes());
        let address = dag.object_offset(load.address, offset);
        dag.load(load.chain, address, ty.element(), load.memory.part(offset, ty.element()))
    });
    let lanes: Vec<_> = lanes.collect();
    let after = dag.token_factor(&Vec::from_iter(lanes.iter().map(|lane| lane.node.result(1))));
    let vector = dag.join(&lanes, ty);
    combiner.replace(load.node, &[vector, after]);
    Some(value)
}

/// A wide load whose users need bits of only one word reads that word.
pub fn only_used_word(combiner: &mut Combiner, load: &Access) -> Option<Value> {
    let (value, memory) = (load.first_result(), load.memory);
    if !is_plain_and_wide(combiner, load) || is_cut_at_once(combiner, value) {
        return None;
    }
    let used = used_bits(combiner, value, MOST_STEPS);
    let start = Some(used.start / 32 * 32).filter(|start| used.end <= start + 32)?;
    let dag = &*combiner.dag;
    if dag.users_of(value).any(|user| is_float_word(dag[user].ty)) {
        combiner
            .doubt("whether LLVM narrows a piece of a split load of floats depends on its order of visits");
    }
    let word = combiner.narrowed(load, start, I32, Flags::NUW | Flags::INBOUNDS)?;
    let mut zeros = |bits: u32| (bits > 0).then(|| combiner.dag.constant(0, Type::of_bits(bits)));
    let pieces = [zeros(start), Some(word), zeros(memory.ty.bits() - start - 32)];
    let padded = combiner.dag.join(&Vec::from_iter(pieces.into_iter().flatten()), memory.ty);
    combiner.replace_value(value, padded);
    Some(value)
}

/// Whether a 64-bit load is only cut to 16 bits or fewer, for a store or the vector unit. Where there are
/// 16-bit registers that is one operation, and so no word is extracted.
pub(super) fn is_cut_at_once(combiner: &Combiner, load: Value) -> bool {
    let dag = &*combiner.dag;
    let stays_narrow = |user: NodeId| dag[user].opcode() == Opcode::Store || dag[user].divergent;
    let is_cut = |user: NodeId| {
        dag[user].opcode() == Opcode::Truncate
            && dag[user].ty.bits() <= 16
            && dag.users(user).take(MOST_USERS).all(stays_narrow)
    };
    dag.ty(load) == I64 && combiner.target.has_16_bit_instructions() && dag.users_of(load).any(is_cut)
}

fn is_float_word(ty: Type) -> bool {
    !ty.is_int() && !ty.is_vector() && ty.bits() == 32
}

/// A run of a value's bits that holds all that its users need.
fn used_bits(combiner: &Combiner, value: Value, steps: u32) -> Range<u32> {
    let all = 0..combiner.dag.ty(value).bits();
    if steps == 0 || combiner.dag.uses(value) as usize > MOST_USERS {
        return all;
    }
    let needs = combiner.dag.users_of(value).map(|user| needed_by(combiner, user, value, steps - 1));
    let needs = needs.map(|bits| bits.filter(|bits| !bits.is_empty()).unwrap_or(all.clone()));
    needs.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(all.clone())
}

/// The bits of `value` that one user needs, if it is of a kind that may need only some.
fn needed_by(combiner: &Combiner, user: NodeId, value: Value, steps: u32) -> Option<Range<u32>> {
    let (dag, result) = (&*combiner.dag, user.result(0));
    let passed_on = || used_bits(combiner, result, steps);
    if let Some((_, start)) = dag.as_piece(result) {
        // A load of floats becomes a cast of words, through which LLVM does not narrow it.
        let is_float_lane = is_float_word(dag.ty(result)) && dag.ty(value).element() == dag.ty(result);
        return (!is_float_lane).then(passed_on).map(|bits| start + bits.start..start + bits.end);
    }
    let width = dag.ty(value).bits();
    match (dag[user].opcode(), Op::of(dag, result)) {
        (Opcode::Bitcast, _) => Some(passed_on()),
        (Opcode::Store, _) if dag[user].address() != Some(value) && !dag.ty(value).is_vector() => {
            Some(0..dag[user].memory()?.ty.bits())
        }
        // The zeros that stand for the other bits could break this flag's promise.
        (_, Some(op)) if op.flags.contains(Flags::NSW) => None,
        (Opcode::Truncate, Some(_)) => Some(passed_on()),
        (Opcode::And, Some(Op { constant: Some(mask), .. })) => {
            let bits = passed_on();
            Some(bits.start.max(mask.trailing_zeros())..bits.end.min(u64::BITS - mask.leading_zeros()))
        }
        (Opcode::Shl, Some(op)) => Some(0..passed_on().end.checked_sub(op.amount()?)?),
        (Opcode::Srl | Opcode::Sra, Some(op)) => {
            let (amount, bits) = (op.amount()?, passed_on());
            Some((bits.start + amount).min(width - 1)..(bits.end + amount).min(width))
        }
        _ => None,
    }
}
