//! LLVM's `SimplifyDemandedBits`: a value with one user may be simplified in the bits that the user ignores.
//!
//! The search goes down from a node with the bits that are still needed, and makes one change.

use super::cast::width_from;
use super::memory::narrow;
use super::shift::shifted;
use super::{Combiner, Op, Phase};
use crate::dag::Opcode::*;
use crate::dag::{Attr, Flags, I32, I64, Value};
use crate::known_bits::Known64;

/// A value and what replaces it.
type Change = (Value, Value);

/// Simplifies something at or below a node, all of whose own bits are needed.
pub(super) fn simplify(combiner: &mut Combiner, op: &Op) -> Option<Value> {
    simplify_bits(combiner, op.value, u64::MAX).then_some(op.value)
}

/// Simplifies at or below a value whose user needs only some bits. Tells whether the graph changed.
pub(super) fn simplify_bits(combiner: &mut Combiner, value: Value, demanded: u64) -> bool {
    let Some((old, new)) = search(combiner, value, demanded, 0).filter(|(old, new)| old != new) else {
        return false;
    };
    combiner.worklist.push(value.node);
    combiner.replace_value(old, new);
    true
}

/// Searches without making a change, so that the analysis remembers where nothing can be simplified.
///
/// Searching from the operands up visits each node once. From the users down, each node would be
/// searched again at every depth up to the limit.
pub(super) fn dry_run(combiner: &mut Combiner, value: Value) {
    combiner.is_dry_run = true;
    search(combiner, value, u64::MAX, 0);
    combiner.is_dry_run = false;
}

/// Pairs `old` with the replacement that `new` builds. A dry run builds nothing.
fn change(combiner: &mut Combiner, old: Value, new: impl FnOnce(&mut Combiner) -> Value) -> Option<Change> {
    Some((old, if combiner.is_dry_run { old } else { new(combiner) }))
}

#[inline(always)]
fn search(combiner: &mut Combiner, value: Value, demanded: u64, depth: u32) -> Option<Change> {
    let (node, ty) = (&combiner.dag[value], combiner.dag.ty(value));
    if !ty.is_word() || matches!(node.opcode(), Constant | Undef | Poison) {
        return None;
    }
    let demanded = ty.mask() & if combiner.dag.has_one_use(value) { demanded } else { u64::MAX };
    // Each user would search it again, so a fruitless search for all bits is remembered.
    if demanded == ty.mask() && combiner.analysis.is_searched(combiner.dag, value, depth) {
        return None;
    }
    search_anew(combiner, value, demanded, depth)
}

#[inline(never)]
fn search_anew(combiner: &mut Combiner, value: Value, demanded: u64, depth: u32) -> Option<Change> {
    let ty = combiner.dag.ty(value);
    if demanded == 0 {
        return change(combiner, value, |it| it.dag.undef(ty));
    }
    if depth >= combiner.analysis.max_depth() {
        return None;
    }
    let change = search_node(combiner, value, demanded, depth);
    if demanded == ty.mask() && change.is_none() {
        combiner.analysis.mark_searched(combiner.dag, value, depth);
    }
    change
}

fn search_node(combiner: &mut Combiner, value: Value, demanded: u64, depth: u32) -> Option<Change> {
    let ty = combiner.dag.ty(value);
    let at_node = Op::of(combiner.dag, value).map(|op| Search { combiner, op, demanded, depth });
    if let Some(change) = at_node.and_then(|mut search| search.at_node()) {
        return Some(change);
    }
    if combiner.dag[value].opcode() == Join {
        let mut start = 0;
        for index in 0..combiner.dag[value].operands().len() {
            let piece = combiner.dag[value].operands()[index];
            if let Some(change) = search(combiner, piece, demanded >> start, depth + 1) {
                return Some(change);
            }
            start += combiner.dag.ty(piece).bits();
        }
    }
    if combiner.phase == Phase::Legal && combiner.is_wide_load(value) {
        if combiner.is_dry_run {
            return Some((value, value));
        }
        if let Some(half) = narrow::only_demanded_half(combiner, value, demanded) {
            return Some((value, half));
        }
    }
    let known = combiner.analysis.word_at(combiner.dag, value, depth);
    (demanded & !(known.zero | known.one) == 0)
        .then(|| change(combiner, value, |it| it.dag.constant(known.one, ty)))?
}

/// An operand that equals `value` in the demanded bits, for use when `value` itself has to stay.
pub(super) fn bypass(combiner: &mut Combiner, value: Value, demanded: u64, depth: u32) -> Option<Value> {
    let op = Op::of(combiner.dag, value).filter(|_| depth < combiner.analysis.max_depth())?;
    Search { combiner, op, demanded, depth }.unchanged_operand()
}

struct Search<'s, 'c, 'a> {
    combiner: &'s mut Combiner<'c, 'a>,
    op: Op,
    demanded: u64,
    depth: u32,
}

impl Search<'_, '_, '_> {
    fn at_node(&mut self) -> Option<Change> {
        let Self { op, demanded, .. } = *self;
        match op.opcode {
            And | Or | Xor => self.logic(),
            Add | PtrAdd | Sub | Mul => self.arithmetic(),
            Shl | Srl => self.logical_shift(op.amount()?),
            Sra => self.arithmetic_shift(op.amount()?),
            Select => self.below(op.c, demanded).or_else(|| self.below(op.b, demanded)),
            UMin | UMax | SMin | SMax => self.extreme(),
            BuildPair => {
                let half = op.ty.bits() / 2;
                // LLVM counts the use of a load's chain, and so takes all its bits to be demanded.
                let high = if self.combiner.dag[op.b].opcode() == Load { u64::MAX } else { demanded >> half };
                self.below(op.a, demanded).or_else(|| self.below(op.b, high))
            }
            AssertZext => self.below(op.a, demanded | u64::MAX << width_from(self.combiner, &op)?),
            Truncate => self.below(op.a, demanded).or_else(|| self.around(demanded, u64::MAX)),
            ZeroExtend | SignExtend | AnyExtend => self.extension(self.combiner.dag.ty(op.a).bits()),
            SignExtendInReg => self.extension(width_from(self.combiner, &op)?),
            _ => None,
        }
    }

    #[inline]
    fn known(&mut self, operand: Value) -> Known64 {
        self.combiner.analysis.word_at(self.combiner.dag, operand, self.depth + 1)
    }

    fn covers(&self, bits: u64) -> bool {
        self.demanded & !bits == 0
    }

    fn becomes(&mut self, new: impl FnOnce(&mut Combiner) -> Value) -> Option<Change> {
        change(self.combiner, self.op.value, new)
    }

    /// Searches an operand. A change in bits that were not demanded voids the node's flags.
    #[inline]
    fn below(&mut self, operand: Value, demanded: u64) -> Option<Change> {
        let change = search(self.combiner, operand, demanded, self.depth + 1)?;
        let stays_exact = matches!(self.op.opcode, Srl | Sra) && self.op.flags.contains(Flags::EXACT);
        if !stays_exact && !self.combiner.is_dry_run {
            self.combiner.dag.keep_flags(self.op.value.node, Flags::empty());
        }
        Some(change)
    }

    /// Rebuilds the node around operands that others need whole but that do nothing for it.
    fn around(&mut self, from_a: u64, from_b: u64) -> Option<Change> {
        let op = self.op;
        let mut skip = |operand, demanded: u64| {
            let mask = self.combiner.dag.ty(operand).mask();
            (demanded & mask != mask)
                .then(|| bypass(self.combiner, operand, demanded & mask, self.depth + 1))?
        };
        let (a, b) = (skip(op.a, from_a), skip(op.b, from_b));
        a.or(b)?;
        let operands = [a.unwrap_or(op.a), b.unwrap_or(op.b)];
        let count = self.combiner.dag[op.value].operands().len();
        self.becomes(|it| it.dag.get(op.opcode, op.ty, &operands[..count], Attr::None, Flags::empty()))
    }

    fn unchanged_operand(&mut self) -> Option<Value> {
        let op = self.op;
        match op.opcode {
            And | Or | Xor => {
                let (left, right) = (self.known(op.a), self.known(op.b));
                let keeps = |kept: Known64, other: Known64| match op.opcode {
                    And => self.covers(kept.zero | other.one),
                    Or => self.covers(kept.one | other.zero),
                    _ => self.covers(other.zero),
                };
                keeps(left, right).then_some(op.a).or(keeps(right, left).then_some(op.b))
            }
            SignExtendInReg => self.covers((1 << width_from(self.combiner, &op)?) - 1).then_some(op.a),
            _ => None,
        }
    }

    /// Clears the bits of the node's constant that make no difference.
    fn shrink_constant(&mut self, needed: u64) -> Option<Change> {
        let constant = self.op.constant.filter(|constant| constant & !needed != 0 && needed != 0)?;
        let op = self.op;
        self.becomes(|it| {
            let smaller = it.dag.constant(constant & needed, op.ty);
            it.build_with(op.opcode, op.a, smaller, op.flags)
        })
    }

    /// A 64-bit operation of which only the low half is demanded is done on the low halves.
    fn in_32_bits(&mut self) -> Option<Change> {
        let op = self.op;
        if op.ty.bits() <= 32 || !self.covers(u32::MAX.into()) {
            return None;
        }
        self.becomes(|it| {
            let [a, b] = [op.a, op.b].map(|operand| it.cast(Truncate, I32, operand));
            let opcode = if op.opcode == PtrAdd { Add } else { op.opcode };
            let low = it.build_with(opcode, a, b, op.flags & Flags::DISJOINT);
            it.cast(AnyExtend, op.ty, low)
        })
    }

    fn logic(&mut self) -> Option<Change> {
        let Self { op, demanded, .. } = *self;
        if let (And, Some(mask)) = (op.opcode, op.constant) {
            // LLVM looks one level deeper here than anywhere else.
            let zeros = self.combiner.analysis.word_at(self.combiner.dag, op.a, self.depth).zero;
            if zeros & demanded == !mask & demanded {
                return self.becomes(|_| op.a);
            }
            if let Some(change) = self.shrink_constant(demanded & !zeros) {
                return Some(change);
            }
        }
        let right = self.known(op.b);
        let settled = match op.opcode {
            And => right.zero,
            Or => right.one,
            _ => 0,
        };
        if let Some(change) = self.below(op.b, demanded).or_else(|| self.below(op.a, demanded & !settled)) {
            return Some(change);
        }
        if let Some(operand) = self.unchanged_operand() {
            return self.becomes(|_| operand);
        }
        if op.opcode == Xor {
            let left = self.known(op.a);
            if self.covers(left.zero | right.zero) {
                return self.becomes(|it| it.build(Or, op.a, op.b));
            }
            // A `not` is kept or made, rather than shrunk.
            if let Some(flipped) = op.constant.filter(|&flipped| self.covers(flipped)) {
                return (flipped != op.ty.mask())
                    .then(|| self.becomes(|it| it.build_constant(Xor, op.a, u64::MAX)))?;
            }
        }
        self.shrink_constant(demanded).or_else(|| self.in_fewer_bits(demanded))
    }

    /// Carries only move up, so the operands matter as far as the highest demanded bit.
    fn arithmetic(&mut self) -> Option<Change> {
        let (op, low) = (self.op, u64::MAX >> self.demanded.leading_zeros());
        let from_a = match op.opcode {
            Mul => low & op.ty.mask().checked_shr(self.known(op.b).min_trailing_zeros()).unwrap_or(0),
            _ => low,
        };
        self.below(op.b, low).or_else(|| self.below(op.a, from_a)).or_else(|| self.in_fewer_bits(low))
    }

    /// Narrows the node or bypasses an operand, if only the `needed` bits of both operands matter.
    #[inline]
    fn in_fewer_bits(&mut self, needed: u64) -> Option<Change> {
        (needed != self.op.ty.mask()).then(|| self.in_32_bits().or_else(|| self.around(needed, needed)))?
    }

    fn logical_shift(&mut self, amount: u32) -> Option<Change> {
        let Self { op, demanded, .. } = *self;
        let (ones, is_left) = (op.ty.mask(), op.opcode == Shl);
        let (filled_from_a, from_a) =
            if is_left { (ones << amount, demanded >> amount) } else { (ones >> amount, demanded << amount) };
        // If the zeros shifted in are not demanded, a shift the other way merges with this one.
        if let Some(inner) = self.combiner.matching(op.a, if is_left { Srl } else { Shl })
            && let Some(first) = inner.amount().filter(|_| self.covers(filled_from_a))
        {
            let difference = i64::from(amount) - i64::from(first);
            return self.becomes(|it| shifted(it, inner.a, if is_left { difference } else { -difference }));
        }
        let from_a = from_a | if op.flags.contains(Flags::EXACT) { (1 << amount) - 1 } else { 0 };
        let narrowed = |search: &mut Self| (is_left && amount < 32).then(|| search.in_32_bits())?;
        if !is_left && let Some(change) = self.shift_of_low_half(amount) {
            return Some(change);
        }
        self.below(op.a, from_a)
            .or_else(|| self.around(from_a, u64::MAX))
            .or_else(|| narrowed(self))
            .or_else(|| is_left.then(|| self.shift_of_low_half(amount))?)
    }

    /// A 64-bit shift that stays within the low half is done there, and then extended. That lets an index
    /// from another block, of which only the leading zeros are known, be the offset from a scalar base.
    fn shift_of_low_half(&mut self, amount: u32) -> Option<Change> {
        let Self { op, demanded, .. } = *self;
        if op.ty != I64 || amount >= 32 {
            return None;
        }
        let zeros = self.known(op.a).min_leading_zeros();
        let flags = match op.opcode {
            Shl if demanded.leading_ones() >= 32 && zeros > 32 + amount => Flags::NUW | Flags::NSW,
            Shl if demanded.leading_ones() >= 32 && zeros == 32 + amount => Flags::NUW,
            Srl if zeros >= 32 || demanded.leading_zeros() >= 32 + amount => Flags::empty(),
            _ => return None,
        };
        self.becomes(|it| {
            let low = it.cast(Truncate, I32, op.a);
            let shifted = it.build_with(op.opcode, low, op.b, flags);
            it.cast(ZeroExtend, I64, shifted)
        })
    }

    fn arithmetic_shift(&mut self, amount: u32) -> Option<Change> {
        let Self { op, demanded, .. } = *self;
        let (width, ones) = (op.ty.bits(), op.ty.mask());
        let sign_bits = self.combiner.analysis.sign_bits_at(self.combiner.dag, op.a, self.depth + 1);
        if sign_bits >= width - demanded.trailing_zeros() {
            return self.becomes(|_| op.a);
        }
        if let Some(inner) = self.combiner.matching(op.a, Shl).filter(|inner| inner.b == op.b) {
            let from = Attr::From(width - amount);
            return self.becomes(|it| it.dag.get(SignExtendInReg, op.ty, &[inner.a], from, Flags::empty()));
        }
        let needs_sign = !self.covers(ones >> amount);
        let exact = if op.flags.contains(Flags::EXACT) { (1 << amount) - 1 } else { 0 };
        let from_a = demanded << amount | u64::from(needs_sign) << (width - 1) | exact;
        if let Some(change) = self.below(op.a, from_a) {
            return Some(change);
        }
        if !needs_sign || self.known(op.a).is_non_negative() {
            return self.becomes(|it| it.build_with(Srl, op.a, op.b, op.flags & Flags::EXACT));
        }
        self.around(from_a, u64::MAX)
    }

    /// A minimum or a maximum is one of its operands if their known bits order them.
    fn extreme(&mut self) -> Option<Change> {
        let op = self.op;
        let bias = if matches!(op.opcode, SMin | SMax) { 1 << (op.ty.bits() - 1) } else { 0 };
        let mut bounds = |operand| {
            let known = self.known(operand);
            let unknown = op.ty.mask() & !(known.zero | known.one);
            ((known.one ^ bias) & !unknown, (known.one ^ bias) | unknown)
        };
        let (low, high) =
            op.both_orders().into_iter().find(|&(low, high)| bounds(low).1 <= bounds(high).0)?;
        self.becomes(|_| if matches!(op.opcode, UMin | SMin) { low } else { high })
    }

    fn extension(&mut self, from: u32) -> Option<Change> {
        let Self { op, demanded, .. } = *self;
        let (low, sign) = (u64::MAX >> (64 - from), 1 << (from - 1));
        if self.covers(low) && op.opcode != AnyExtend {
            return self.becomes(|it| it.cast(AnyExtend, op.ty, op.a));
        }
        let is_signed = matches!(op.opcode, SignExtend | SignExtendInReg);
        if let Some(change) = self.below(op.a, demanded & low | if is_signed { sign } else { 0 }) {
            return Some(change);
        }
        (op.opcode == SignExtendInReg && self.known(op.a).zero & sign != 0)
            .then(|| self.becomes(|it| it.build_constant(And, op.a, low)))?
    }
}
