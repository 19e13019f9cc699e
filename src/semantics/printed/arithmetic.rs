//! The integer nodes that work lane by lane.

use super::encode::Encoder;
use super::unknowns::AssumedBits;
use super::value::{Lane, Lanes};
use crate::dag::{Attr, Flags, Opcode, POISON_GENERATING, Signature, Type};
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::moves::{Operation, Policy};
use crate::semantics::terms::term::{Op, Term};
use crate::semantics::terms::{lanes, meaning};
use crate::syntax::log::{Node, tokens};
use crate::targets::Booleans;

/// For each of `count` lanes, that lane of every operand in `x`. A scalar operand is repeated in all lanes.
pub(super) fn across<'t>(x: &[Lanes<'t>], count: u32) -> Option<Vec<Vec<Lane<'t>>>> {
    let is_shaped = x.iter().all(|it| it.len() == 1 || it.len() == count as usize);
    is_shaped
        .then(|| (0..count as usize).map(|lane| x.iter().map(|it| it[lane % it.len()]).collect()).collect())
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn lane_wise(&mut self, operation: Operation, x: &[Lanes<'t>]) -> Option<Lanes<'t>> {
        let Operation { opcode, attr, flags, ty, types } = operation;
        let is_narrow = |ty: &Type| (1..=128).contains(&ty.lane_bits());
        if x.is_empty() || !types.iter().chain([&ty]).all(is_narrow) || opcode.signature() == Signature::Any {
            return None;
        }
        let lanes =
            across(x, ty.lanes())?.into_iter().map(|x| match AssumedBits::of_assertion(opcode, attr) {
                Some(assumed) => Some(self.asserted(x[0], assumed)),
                None => compute(opcode, flags, attr, &x, ty.lane_bits()),
            });
        lanes.collect()
    }

    /// One bit for each lane of two values of the type `ty`, compared by the node's condition code.
    pub(super) fn comparison(&self, node: &Node, ty: Type, x: &[Lanes<'t>]) -> Option<Lanes<'t>> {
        let condition = self.graph.condition(node)?;
        let lanes =
            across(x, ty.lanes()).filter(|_| x[0][0].width() == x[1][0].width() && ty.lane_bits() <= 128)?;
        let compare = |x: Vec<Lane<'t>>| match ty.is_int() {
            true => {
                let holds = compute(
                    Opcode::SetCC,
                    Flags::empty(),
                    Attr::Predicate(tokens::predicate(condition)?),
                    &x,
                    1,
                )?;
                let has_promise = self.terms.truth(node.flags.contains(&"samesign"));
                let is_broken = has_promise & (x[0].bits ^ x[1].bits).is_negative();
                Some(holds.poison_if(is_broken).maybe_poison_if(has_promise & holds.arbitrary))
            }
            false => self.float_comparison(condition, [x[0], x[1]], ty, node),
        };
        lanes.into_iter().map(compare).collect()
    }

    /// The truth of a condition, which is poison unless its high bits are those that the target gives its booleans.
    pub(super) fn truth(&self, condition: Lane<'t>, is_vector: bool) -> Lane<'t> {
        let (truth, width) = (condition.field(0, 1), condition.width());
        let widened = match self.world.architecture.booleans(is_vector) {
            // LLVM leaves a lane of a condition undefined where it chooses between equal values.
            _ if width == 1 || condition.is_undef() => return truth,
            Booleans::One => truth.bits.resized(width),
            Booleans::AllOnes => truth.bits.sign_resized(width),
            Booleans::Undefined => return truth,
        };
        let has_open_bits = condition.field(1, width - 1).is_arbitrary();
        truth.poison_if(!condition.bits.equals(widened)).maybe_poison_if(has_open_bits)
    }

    /// Truth values as the target widens them.
    pub(super) fn booleans(&mut self, truths: &[Lane<'t>], ty: Type) -> Lanes<'t> {
        let booleans = self.world.architecture.booleans(ty.is_vector());
        let widened = |(place, &truth): (usize, &Lane<'t>)| match booleans {
            Booleans::One => truth.moved(|bit| bit.resized(ty.lane_bits())),
            Booleans::AllOnes => truth.moved(|bit| bit.sign_resized(ty.lane_bits())),
            Booleans::Undefined => self.any_resized(truth, place, ty.lane_bits()),
        };
        truths.iter().enumerate().map(widened).collect()
    }
}

/// The result of an absolute value that is poison for the least integer.
pub(super) fn poison_at_least_value<'t>(results: &[Lane<'t>], operand: &[Lane<'t>]) -> Lanes<'t> {
    let poisoned = |(result, x): (&Lane<'t>, &Lane<'t>)| {
        result.poison_if(x.bits.equals(x.bits.signed_min())).maybe_poison_if(x.is_arbitrary())
    };
    results.iter().zip(operand).map(poisoned).collect()
}

/// A result of which every bit may depend on every bit of the operands.
pub(super) fn derived_from<'t>(bits: Term<'t>, x: &[Lane<'t>]) -> Lane<'t> {
    x.iter().fold(Lane::exact(bits), |result, &operand| {
        result.inheriting_poison(operand).arbitrary_if(operand.is_arbitrary())
    })
}

/// One lane of an opcode's result.
pub(super) fn compute<'t>(
    opcode: Opcode,
    flags: Flags,
    attr: Attr,
    x: &[Lane<'t>],
    width: u32,
) -> Option<Lane<'t>> {
    use Opcode::*;
    let terms = x[0].bits.terms;
    let bits: Vec<_> = x.iter().map(|it| it.bits).collect();
    let mut result = meaning::compute(opcode, flags, attr, &bits, width)?;
    if matches!(opcode, UDiv | SDiv | URem | SRem) {
        let [a, b] = [0, 1].map(|at| lanes::Lane::exact(bits[at]));
        result.poison = result.poison | meaning::division_traps(opcode, a, b);
    }
    // A disjoint `or` is encoded as a sum, so that an address still splits into a base and a constant offset.
    let is_sum = opcode == Or && flags.contains(Flags::DISJOINT);
    let value = if is_sum { bits[0] + bits[1] } else { result.bits };
    let is_any_arbitrary = |x: &[Lane<'t>]| terms.any(x.iter().map(|it| it.is_arbitrary()));
    let risk = match opcode {
        _ if flags.intersects(POISON_GENERATING) => is_any_arbitrary(x),
        CtlzZeroUndef | CttzZeroUndef | SDiv | SRem => is_any_arbitrary(x),
        Shl | Srl | Sra | UDiv | URem => x[1].is_arbitrary(),
        _ => terms.truth(false),
    };
    let reached = |mask: Mask<'t>| match terms.any(x.iter().map(|it| !mask(it).is_zero())) {
        any if any.as_constant() == Some(0) => value.like(0),
        any => reach(opcode, attr, x, mask, width).unwrap_or_else(|| any.sign_resized(width)),
    };
    let (mut arbitrary, mut poison) = (reached(|it| it.arbitrary), reached(|it| it.poison));
    // A 0 in `and` or a 1 in `or` hides an arbitrary bit of the other operand. Only a constant hides poison.
    for operand in x.iter().filter(|_| matches!(opcode, And | Or)) {
        let passing = if opcode == And { operand.bits } else { !operand.bits };
        arbitrary = arbitrary & (passing | operand.arbitrary);
        poison = if passing.as_constant().is_some() { poison & passing } else { poison };
    }
    let may_be_poison = terms.any(x.iter().map(|it| it.may_be_poison));
    // An `undef` lane only pads a vector, so it does not count as making poison.
    let is_broken = result.poison & terms.truth(!x.iter().any(|it| it.is_undef()));
    let is_frozen = x.iter().any(|it| it.is_frozen);
    let lane = Lane { bits: value, poison, arbitrary, may_be_poison, is_frozen };
    let broken = lane.poison_if(is_broken).maybe_poison_if(risk);
    // However far it shifts, `srl` keeps the leading zeros, and LLVM packs other lanes into them.
    let keeps_zeros = opcode == Srl && is_broken.as_constant().is_none();
    Some(if keeps_zeros {
        Lane { poison: poison | broken.poison & downwards(bits[0] | x[0].arbitrary), ..broken }
    } else {
        broken
    })
}

/// The highest set bit, and all the bits below it.
fn downwards(bits: Term) -> Term {
    (0..bits.width().next_power_of_two().ilog2())
        .fold(bits, |all, step| all | all.apply(Op::Lshr, all.like(1 << step)))
}

type Mask<'t> = fn(&Lane<'t>) -> Term<'t>;

/// The bits of the result that the operands' bits under `mask` can affect, or `None` if that may be all of them.
fn reach<'t>(opcode: Opcode, attr: Attr, x: &[Lane<'t>], mask: Mask<'t>, width: u32) -> Option<Term<'t>> {
    use Opcode::*;
    let (terms, zero) = (x[0].bits.terms, x[0].bits.terms.constant(0, width));
    let either = || mask(&x[0]) | mask(&x[1]);
    let upwards = |mask: Term<'t>| mask | zero.apply(Op::Sub, mask);
    // The first `count` operands only have their bits moved, by amounts that the other operands give.
    let moved = |count: usize| {
        let (first, amounts) = x.split_at(count);
        let with = |first: Vec<Term<'t>>| {
            let operands = Vec::from_iter(first.into_iter().chain(amounts.iter().map(|it| it.bits)));
            Some(meaning::compute(opcode, Flags::empty(), attr, &operands, width)?.bits)
        };
        // `PERM` also makes bytes of ones.
        let own = if opcode == Perm { with(vec![zero; count])? } else { zero };
        let is_anywhere = terms.any(amounts.iter().map(|it| !mask(it).is_zero()));
        Some(with(first.iter().map(mask).collect())? & !own | is_anywhere.sign_resized(width))
    };
    match opcode {
        And | Or | Xor => Some(either()),
        Add | Sub | Mul => Some(upwards(either())),
        MulU24 | MulI24 | MadU24 | MadI24 => {
            Some(upwards(either().resized(24).resized(width) | x.get(2).map_or(zero, mask)))
        }
        Truncate | ZeroExtend | SignExtend | SignExtendInReg | Bswap | BitReverse => moved(1),
        Shl | Srl | Sra | Rotl | Rotr | BfeU32 | BfeI32 => moved(1),
        Fshl | Fshr | Perm => moved(2),
        _ => None,
    }
}
