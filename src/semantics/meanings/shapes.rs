//! The shapes of operation that several targets' nodes share.

use super::flags::Sign::{self, Signed, Unsigned};
use super::{Builder, Results, Temporary};
use crate::dag::Opcode::{self, *};
use crate::dag::Predicate::{self, Ult};
use crate::dag::{I1, Type};

/// A core opcode on the node's own operands.
pub(super) fn plain(b: &Builder, opcode: Opcode) -> Results {
    let [ty] = b.results()?;
    Some(vec![b.node(opcode, ty, &b.all_operands())])
}

/// The low bits of the one operand, as the result's type.
pub(super) fn low_part(b: &Builder) -> Results {
    let ([value], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.slice(value, 0, ty)])
}

/// A function of the operands' bits, which may be those of floats.
pub(super) fn bitwise<const N: usize>(b: &Builder, of: impl Fn([Temporary; N]) -> Temporary) -> Results {
    let [ty] = b.results()?;
    Some(vec![b.cast(of(b.operands()?.map(|it| b.as_integers(it))), ty)])
}

/// The bits of `ones` where `mask` is set, and of `zeros` elsewhere.
pub(super) fn blend(b: &Builder, mask: Temporary, ones: Temporary, zeros: Temporary) -> Temporary {
    b.apply(Or, &[b.apply(And, &[mask, ones]), b.apply(And, &[b.not(mask), zeros])])
}

/// Each truth value, in all bits of a lane of the result.
pub(super) fn mask(b: &Builder, truths: Temporary) -> Results {
    let [ty] = b.results()?;
    Some(vec![b.cast(b.resize(truths, truths.ty.with_element(Type::int(ty.lane_bits())), SignExtend), ty)])
}

/// The two sides of a comparison. A node with one operand compares it with zero.
pub(super) fn compared(b: &Builder) -> Option<[Temporary; 2]> {
    b.operands().or_else(|| b.operands().map(|[x]| [x, b.constant(0, x.ty)]))
}

pub(super) fn compare_to_mask(b: &Builder, predicate: Predicate) -> Results {
    let [x, y] = compared(b)?;
    mask(b, b.compare(x, predicate, y))
}

/// A shift in which an amount past the lane's width moves all bits out. `amount` may be one scalar for all lanes.
pub(super) fn shift_out(b: &Builder, opcode: Opcode, value: Temporary, amount: Temporary) -> Temporary {
    let (amount, width) = (b.splat(amount, value.ty), i64::from(value.ty.lane_bits()));
    let shifted = b.apply(opcode, &[value, b.with(UMin, amount, width - 1)]);
    let is_within = b.compare(amount, Ult, b.constant(width, amount.ty));
    if opcode == Sra { shifted } else { b.select(is_within, shifted, b.constant(0, value.ty)) }
}

pub(super) fn shift(b: &Builder, opcode: Opcode) -> Results {
    let [value, amount] = b.operands()?;
    Some(vec![shift_out(b, opcode, value, amount)])
}

/// Each lane of the result is zero, or the lane that `from` names among those of `sources` end to end.
pub(super) fn shuffle(b: &Builder, sources: &[Temporary], from: impl Fn(u32) -> Option<u32>) -> Results {
    let &ty =
        b.all_results().first().filter(|ty| sources.iter().all(|it| it.ty.lane_bits() == ty.lane_bits()))?;
    let (all, zero) =
        (Vec::from_iter(sources.iter().flat_map(|&it| b.lanes(it))), b.constant(0, ty.element()));
    let lanes = (0..ty.lanes()).map(|lane| from(lane).map_or(Some(zero), |at| all.get(at as usize).copied()));
    Some(vec![b.join(ty, &lanes.collect::<Option<Vec<_>>>()?)])
}

/// The lanes of `table` that the low bits of each lane of `indices` name.
pub(super) fn look_up(b: &Builder, table: Temporary, indices: Temporary) -> Option<Temporary> {
    let count = Some(table.ty.lanes()).filter(|count| count.is_power_of_two())?;
    let indices = b.lanes(b.with(And, indices, i64::from(count) - 1));
    let lanes =
        Vec::from_iter(indices.iter().map(|&at| b.node(ExtractElement, table.ty.element(), &[table, at])));
    Some(b.join(table.ty.vector(lanes.len() as u32), &lanes))
}

/// The low bits of a scalar, or the first lane of a vector, in all lanes of the result.
pub(super) fn broadcast(b: &Builder) -> Results {
    let ([value], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.join(ty, &vec![b.slice(value, 0, ty.element()); ty.lanes() as usize])])
}

/// `value` in the low bits of a `ty`, with zeros above.
pub(super) fn zero_padded(b: &Builder, value: Temporary, ty: Type) -> Option<Temporary> {
    let zeros =
        (0..ty.bits().checked_sub(value.ty.bits())? / value.ty.bits()).map(|_| b.constant(0, value.ty));
    Some(b.join(ty, &Vec::from_iter([value].into_iter().chain(zeros))))
}

pub(super) fn widened(b: &Builder, value: Temporary, bits: u32, sign: Sign) -> Temporary {
    b.resize(value, value.ty.with_element(Type::int(bits)), sign.extension())
}

/// Lanes with the sign `from`, each as the nearest number of `bits` bits with the sign `to`.
pub(super) fn saturated(
    b: &Builder,
    value: Temporary,
    bits: u32,
    [from, to]: [Sign; 2],
) -> Option<Temporary> {
    (bits < value.ty.lane_bits().min(63)).then_some(())?;
    let (least, most) = to.choose((0, (1 << bits) - 1), (-1 << (bits - 1), (1 << (bits - 1)) - 1));
    let clamped = match from {
        Signed => b.with(SMax, b.with(SMin, value, most), least),
        Unsigned => b.with(UMin, value, most),
    };
    Some(widened(b, clamped, bits, to))
}

pub(super) fn saturating_truncation(b: &Builder, signs: [Sign; 2]) -> Results {
    let ([value], [ty]) = (b.operands()?, b.results()?);
    Some(vec![saturated(b, value, ty.lane_bits(), signs)?])
}

/// Each run of `count` lanes, combined into one.
pub(super) fn combined(b: &Builder, opcode: Opcode, vector: Temporary, count: u32) -> Option<Vec<Temporary>> {
    let combine = |run: &[Temporary]| run.iter().copied().reduce(|x, y| b.apply(opcode, &[x, y]));
    b.lanes(vector).chunks(count.max(1) as usize).map(combine).collect()
}

/// All lanes combined, in a scalar that may be wider than they are.
pub(super) fn reduction(b: &Builder, opcode: Opcode) -> Results {
    let ([vector], [ty]) = (b.operands()?, b.results()?);
    Some(vec![b.resize(combined(b, opcode, vector, vector.ty.lanes())?[0], ty, AnyExtend)])
}

/// The bits of an integer, lowest first.
pub(super) fn bits(b: &Builder, value: Temporary) -> Vec<Temporary> {
    (0..value.ty.bits()).map(|bit| b.slice(value, bit.into(), I1)).collect()
}
