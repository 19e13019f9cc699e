//! Lanes of vectors, other pieces of values, and members of aggregates.

use smallvec::SmallVec;

use super::{Combiner, Op, Phase};
use crate::codegen::legalize::temporary::{Temporary, lacks_insert};
use crate::dag::Opcode::*;
use crate::dag::{Attr, Dag, Flags, I1, I32, I64, NodeId, Predicate, Signature, Value};
use crate::targets::Change;

/// The members of an aggregate are used directly.
pub(super) fn dissolve_members(combiner: &mut Combiner, value: Value) -> Option<Value> {
    combiner.dag.users(value.node).for_each(|user| combiner.worklist.push(user));
    let members = combiner.dag[value].operands().to_vec();
    combiner.dag.redirect(value.node, |result| members[result as usize]);
    combiner.dag.remove_if_unused(value.node, &mut |id| combiner.worklist.push(id));
    Some(value)
}

/// A piece comes straight from where it was made. But a widened vector is copied or indexed whole.
pub(super) fn trace_piece(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let (ty, (whole, start)) = (combiner.dag.ty(value), combiner.dag.as_piece(value)?);
    let takes_whole =
        |user: NodeId| combiner.dag[user].opcode() == CopyToReg || has_variable_index(combiner.dag, user);
    if ty.is_vector() && combiner.phase == Phase::Legal && combiner.dag.users(value.node).any(takes_whole) {
        return None;
    }
    let can_trace = combiner.dag.can_trace(whole, start, ty);
    can_trace.then(|| combiner.dag.slice(whole, start, ty)).filter(|&new| new != value)
}

/// A lane of an operation that nothing else uses is the operation on that lane.
pub(super) fn scalarize_lane(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let (whole, _) = combiner.dag.as_piece(value)?;
    combiner.dag.has_one_use(whole).then(|| operation_on_lane(combiner, value))?
}

/// The hardware has little vector arithmetic, so legalisation splits even a shared operation into lanes.
pub(super) fn scalarize_shared_lane(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let (whole, _) = combiner.dag.as_piece(value)?;
    // Logic on two words is one 64-bit instruction.
    let is_kept =
        matches!(combiner.dag[whole].opcode(), And | Or | Xor) && combiner.dag.ty(whole) == I32.vector(2);
    (!is_kept).then(|| operation_on_lane(combiner, value))?
}

fn operation_on_lane(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let dag = &mut *combiner.dag;
    let (ty, (whole, start)) = (dag.ty(value), dag.as_piece(value)?);
    let (opcode, flags) = (dag[whole].opcode(), dag[whole].flags());
    let is_lanewise = matches!(
        opcode.signature(),
        Signature::Binary | Signature::Shift | Signature::Truncation | Signature::Extension
    );
    // Legalisation makes such a lane a pair of words instead.
    let is_paired = opcode == ZeroExtend && ty == I64;
    if !is_lanewise || is_paired || ty != dag.ty(whole).element() || !start.is_multiple_of(ty.bits()) {
        return None;
    }
    let lanes: SmallVec<[_; 2]> = (0..dag[whole].operands().len())
        .map(|index| lane(dag, dag[whole].operands()[index], start / ty.bits()))
        .collect();
    Some(dag.get(opcode, ty, &lanes, Attr::None, flags))
}

fn has_variable_index(dag: &Dag, id: NodeId) -> bool {
    matches!((dag[id].opcode(), dag[id].operands()), (ExtractElement | InsertElement, &[.., index]) if dag.limbs(index).is_none())
}

/// A piece of a mask, once that is split, is the mask of the piece. It may then do nothing.
pub(super) fn mask_piece(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let (ty, (whole, start)) = (combiner.dag.ty(value), combiner.dag.as_piece(value)?);
    let mask =
        Op::of(combiner.dag, whole).filter(|op| matches!(op.opcode, And | Or | Xor) && ty.is_word())?;
    let [a, b] = [mask.a, mask.b].map(|operand| combiner.dag.slice(operand, start, ty));
    Some(combiner.build(mask.opcode, a, b))
}

fn lane(dag: &mut Dag, vector: Value, index: u32) -> Value {
    let element = dag.ty(vector).element();
    dag.slice(vector, index * element.bits(), element)
}

fn lanes_of(dag: &mut Dag, vector: Value) -> Vec<Value> {
    (0..dag.ty(vector).lanes()).map(|index| lane(dag, vector, index)).collect()
}

/// A constant is the same in every lane of a wave.
pub(super) fn first_lane_of_constant(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    let is_first_lane =
        matches!(combiner.dag[op.value].attr(), Attr::Name(name) if name.starts_with("amdgcn.readfirstlane"));
    (combiner.target.llvm.has(Change::ConstantFirstLane) && is_first_lane && op.constant.is_some())
        .then_some(op.a)
}

/// A shuffle lists the lanes that it picks.
pub(super) fn list_shuffled_lanes(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let (ty, dag) = (combiner.dag.ty(value), &mut *combiner.dag);
    let lanes = lanes_of(dag, value);
    Some(dag.get(BuildVector, ty, &lanes, Attr::None, Flags::empty()))
}

/// A chain of inserts that fills a vector, or starts from listed lanes, lists the lanes itself.
pub(super) fn gather_inserts(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let dag = &mut *combiner.dag;
    let is_constant_insert =
        |user: NodeId| dag[user].opcode() == InsertElement && !has_variable_index(dag, user);
    if dag.has_one_use(value) && dag.users(value.node).all(is_constant_insert) {
        return None;
    }
    let (ty, mut base, mut inserted) = (dag.ty(value), value, Vec::new());
    while let (InsertElement, &[vector, element, index]) = (dag[base].opcode(), dag[base].operands())
        && (base == value || dag.has_one_use(base))
    {
        inserted.push((dag.as_constant(index).filter(|&lane| lane < ty.lanes().into())? as usize, element));
        base = vector;
    }
    let is_listed = dag.is_undef(base) || dag[base].opcode() == BuildVector && dag.has_one_use(base);
    if !is_listed && inserted.len() < ty.lanes() as usize {
        return None;
    }
    let mut lanes = lanes_of(dag, base);
    for &(lane, element) in inserted.iter().rev() {
        lanes[lane] = element;
    }
    Some(dag.get(BuildVector, ty, &lanes, Attr::None, Flags::empty()))
}

/// Several inserts at variable places in a vector that has no instruction for one share a temporary.
pub(super) fn insert_through_stack(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let dag = &mut *combiner.dag;
    let as_insert = |value: Value| match (dag[value].opcode(), dag[value].operands()) {
        (InsertElement, &[vector, element, index]) => Some((vector, element, index)),
        _ => None,
    };
    let is_variable = |&(.., index): &(Value, Value, Value)| dag.limbs(index).is_none();
    let last =
        as_insert(value).filter(|last| is_variable(last) && lacks_insert(dag.ty(value), combiner.target))?;
    let inserts: Vec<_> = std::iter::successors(Some(last), |&(vector, ..)| as_insert(vector)).collect();
    inserts.iter().copied().filter(is_variable).nth(1)?;
    let mut temporary =
        Temporary::new(dag, inserts.last()?.0, dag.ty(value).lanes(), combiner.target, combiner.frame);
    inserts.iter().rev().for_each(|&(_, element, index)| temporary.insert(dag, element, index));
    Some(temporary.reload(dag))
}

/// A variable index becomes a select for each lane, unless the scalar unit or a shift does better.
pub(super) fn select_by_index(combiner: &mut Combiner, value: Value) -> Option<Value> {
    /// LLVM's limit on the compares and selects that are cheaper than a move with a uniform index.
    const MOST_INSTRUCTIONS: u32 = 15;
    let dag = &mut *combiner.dag;
    let operands @ &[vector, .., index] = dag[value].operands() else { return None };
    let element = operands[1];
    let ty = dag.ty(vector);
    let is_cheaper = match ty.lane_bits() {
        ..32 => ty.bits() > 64,
        bits => dag[index].divergent || ty.lanes() * (1 + bits.div_ceil(32)) <= MOST_INSTRUCTIONS,
    };
    if !is_cheaper || dag.limbs(index).is_some() {
        return None;
    }
    let choose = |dag: &mut Dag, place: u32, chosen: Value, other: Value| {
        let place = dag.constant(place.into(), dag.ty(index));
        let is_chosen = dag.get(SetCC, I1, &[index, place], Attr::Predicate(Predicate::Eq), Flags::empty());
        dag.select(is_chosen, chosen, other)
    };
    let lanes = lanes_of(dag, vector);
    if dag[value].opcode() == ExtractElement {
        let others = (1..).zip(&lanes[1..]);
        return Some(others.fold(lanes[0], |other, (place, &lane)| choose(dag, place, lane, other)));
    }
    let lanes: Vec<_> = (0..).zip(lanes).map(|(place, lane)| choose(dag, place, element, lane)).collect();
    Some(dag.get(BuildVector, ty, &lanes, Attr::None, Flags::empty()))
}
