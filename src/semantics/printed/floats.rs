//! Floating point. Sign operations, comparisons and constants are modelled, and the rest is uninterpreted, lane by
//! lane.

use super::arithmetic::{across, derived_from};
use super::encode::{Encoder, Results, one};
use super::unknowns::{AssumedBits, Kind};
use super::value::{Lane, Lanes};
use crate::dag::{self, Type};
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::{Op, Term};
use crate::support::bits::Word;
use crate::syntax::log::Node;

const COMMUTING: [&str; 4] = ["fadd", "fmul", "fma", "fmad"];
/// A 32-bit float has so many more digits than a 16-bit one that rounding these twice does no harm.
const PROMOTED: [&str; 7] = ["fadd", "fsub", "fmul", "fdiv", "fsqrt", "fminnum", "fmaxnum"];
const F32: Type = Type::scalar(dag::Kind::Float, 32);
const BF16: Type = Type::scalar(dag::Kind::BFloat, 16);

/// The 16-bit float that a conversion names.
fn half_type(conversion: &str) -> Type {
    if conversion.contains("bf16") { BF16 } else { Type::scalar(dag::Kind::Float, 16) }
}

/// A 16-bit float as one of 32 bits. A NaN keeps its payload, as LLVM's folds take it to.
fn widened(half: Term, ty: Type) -> Term {
    if ty == BF16 {
        return half.above(half.like(0));
    }
    let (exponent, fraction) = (half.field(10, 5), half.field(0, 10).resized(23));
    let rebiased = (!exponent)
        .is_zero()
        .choose(half.terms.constant(255, 8), exponent.resized(8) + half.terms.constant(112, 8));
    let normal = rebiased.above(fraction.apply(Op::Shl, fraction.like(13)));
    // The highest set bit of a denormal becomes the hidden one.
    let denormal = (0..10).fold(normal.like(0), |lower, top| {
        let scaled =
            half.terms.constant(103 + top, 8).above(fraction.apply(Op::Shl, fraction.like(23 - top)));
        half.field(top, 1).choose(scaled, lower)
    });
    half.field(15, 1).above(exponent.is_zero().choose(denormal, normal))
}

/// The 16-bit float that has the value of a 32-bit one, if any has.
fn narrowed(single: Term, ty: Type) -> Term {
    if ty == BF16 {
        return single.field(16, 16);
    }
    let (exponent, digits) = (single.field(23, 8), single.terms.truth(true).above(single.field(0, 23)));
    let rebiased = (!exponent).is_zero().choose(exponent, exponent - exponent.like(112));
    let normal = rebiased.field(0, 5).above(single.field(13, 10));
    let denormal = digits.apply(Op::Lshr, (exponent.like(126) - exponent).resized(24)).field(0, 15);
    single.field(31, 1).above(exponent.is_below(exponent.like(113)).choose(denormal, normal))
}

/// The number that LLVM's seven digits most likely stand for: one with few bits, such as 2^63, or else the nearest.
fn likeliest_value(digits: &str) -> Option<f64> {
    const DROPPED_BITS: u64 = (1 << 44) - 1;
    let nearest = digits.parse::<f64>().ok()?;
    let short = f64::from_bits(nearest.to_bits().saturating_add(DROPPED_BITS / 2) & !DROPPED_BITS);
    Some(if format!("{short:.6e}") == format!("{nearest:.6e}") { short } else { nearest })
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn float_constant(&mut self, node: &Node) -> Option<Results<'t>> {
        let ty = node.types[0];
        if let Some(bits) = node.detail.strip_prefix("APFloat(").and_then(|it| it.strip_suffix(')')) {
            return one(self.constant(bits, ty)?);
        }
        let value = likeliest_value(node.detail)?;
        let bits: u128 = match ty.bits() {
            32 => (value as f32).to_bits().into(),
            64 => value.to_bits().into(),
            _ => return None,
        };
        if matches!(node.detail.trim_start_matches('-'), "0.000000e+00" | "inf" | "INF") {
            return one([Lane::exact(self.terms.unsigned(bits, ty.bits()))].into());
        }
        // LLVM prints only seven digits, so other bits may be wrong. As an uninterpreted result, they cause no false
        // alarm.
        let lane = self.result(node.name, node.name.to_owned(), &[], ty.bits(), Kind::Result);
        self.assume(lane.bits, AssumedBits { zeros: !bits, ones: bits, alike: 0 });
        one([lane].into())
    }

    pub(super) fn float(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (name, &[ty]) = (node.operation, &node.types[..]) else { return None };
        let from = self.graph.ty(self.graph.values(node).next()?).element();
        if from.is_int() && ty.is_int() || from.bits().max(ty.lane_bits()) > 128 || ty.bits() == 0 {
            return None;
        }
        let lanes = across(x, ty.lanes())?.into_iter().map(|x| self.float_lane(name, x, from, ty.element()));
        one(lanes.collect::<Option<_>>()?)
    }

    /// One lane of an operation on floats of the type `from`, or of a conversion, whose result is a `to`.
    pub(super) fn float_lane(
        &mut self,
        name: &str,
        mut x: Vec<Lane<'t>>,
        from: Type,
        to: Type,
    ) -> Option<Lane<'t>> {
        let signed = |a: Lane<'t>, sign: Lane<'t>| {
            Lane::joined(&[a.field(0, a.width() - 1), sign]).maybe_poison_if(a.may_be_poison)
        };
        let sign = |it: Lane<'t>| it.field(it.width() - 1, 1);
        let is_half = !from.is_int() && from.bits() == 16;
        match (name, &x[..]) {
            _ if !from.is_int() && from.bits() < 2 => return None,
            ("fneg", &[a]) if from == to => return Some(signed(a, Lane { bits: !sign(a).bits, ..sign(a) })),
            ("fabs", &[a]) if from == to => return Some(signed(a, Lane::exact(self.terms.truth(false)))),
            ("fcopysign", &[a, b]) if from == to => return Some(signed(a, sign(b))),
            // Where a target has no registers for 16-bit floats, legalisation keeps them in integers.
            ("fp16_to_fp" | "bf16_to_fp", &[a]) if from.is_int() && a.width() >= 16 => {
                return self.float_lane("fp_extend", vec![a.field(0, 16)], half_type(name), to);
            }
            ("fp_to_fp16" | "fp_to_bf16" | "AMDGPUISD::FP_TO_FP16", &[a])
                if to.is_int() && to.bits() >= 16 =>
            {
                let half = self.float_lane("fp_round", vec![a], from, half_type(name))?;
                return Some(half.moved(|bits| bits.resized(to.bits())));
            }
            ("fp_extend", &[a]) if is_half && to == F32 => {
                let single = widened(a.bits, from);
                self.halves.insert(single.index, (a.bits, from));
                return Some(derived_from(single, &[a]));
            }
            ("fp_to_sint" | "fp_to_uint", _) if is_half => {
                let single = self.float_lane("fp_extend", x, from, F32)?;
                return self.float_lane(name, vec![single], F32, to);
            }
            ("fp_round", &[a, ref promise @ ..]) if from == F32 && !to.is_int() && to.bits() == 16 => {
                if let Some(&(half, _)) = self.halves.get(&a.bits.index).filter(|it| it.1 == to) {
                    return Some(derived_from(half, &[a]));
                }
                let rounded = self.result(name, format!("{name} {to}"), &[a], 16, Kind::Result);
                let exact = narrowed(a.bits, to);
                let is_exact = widened(exact, to).equals(a.bits);
                let is_promised = self.terms.any(promise.iter().map(|it| !it.bits.is_zero()));
                return Some(
                    derived_from(is_exact.choose(exact, rounded.bits), &[a])
                        .poison_if(is_promised & !is_exact),
                );
            }
            ("fp_extend", _) if is_half && to != F32 => {
                let single = self.float_lane(name, x, from, F32)?;
                return self.float_lane(name, vec![single], F32, to);
            }
            (_, [a, rest @ ..])
                if is_half
                    && from == to
                    && PROMOTED.contains(&name)
                    && rest.iter().all(|it| it.width() == a.width()) =>
            {
                let singles = x
                    .iter()
                    .map(|&it| self.float_lane("fp_extend", vec![it], from, F32))
                    .collect::<Option<_>>()?;
                let single = self.float_lane(name, singles, F32, F32)?;
                return self.float_lane("fp_round", vec![single], F32, to);
            }
            (_, &[a, b, ..]) if COMMUTING.contains(&name) && a.width() == b.width() => {
                let is_first = a.settled().is_below(b.settled());
                (x[0], x[1]) = (Lane::chosen(is_first, a, b), Lane::chosen(is_first, b, a));
            }
            // Its last operand promises that nothing is lost, and is read as a flag.
            ("fp_round", _) => x.truncate(1),
            _ => {}
        }
        // LLVM knows some bits of a conversion, such as the sign.
        let kind = if from.is_int() || to.is_int() { Kind::HiddenFacts } else { Kind::Result };
        let result = self.result(name, format!("{name} {from} {to}"), &x, to.bits(), kind);
        Some(x.iter().fold(result, |result, it| result.maybe_poison_if(it.is_unstable())))
    }

    /// A condition that starts with neither `o` nor `u` may give anything for a NaN, as may a node with `nnan`.
    pub(super) fn float_comparison(
        &self,
        condition: &str,
        x: [Lane<'t>; 2],
        ty: Type,
        node: &Node,
    ) -> Option<Lane<'t>> {
        let exponent = match (ty.kind(), ty.lane_bits()) {
            (dag::Kind::BFloat, _) | (_, 32) => 8,
            (_, 16) => 5,
            (_, 64) => 11,
            (_, 128) => 15,
            _ => return None,
        };
        let (width, terms) = (ty.lane_bits(), x[0].bits.terms);
        let infinity = terms.unsigned(u128::all_ones(exponent) << (width - 1 - exponent), width);
        let size = |bits: Term<'t>| bits.resized(width - 1).resized(width);
        let [a, b] =
            x.map(|it| it.bits.is_negative().choose(it.bits.like(0).apply(Op::Sub, size(it.bits)), it.bits));
        let is_unordered = terms.any(x.map(|it| infinity.is_below(size(it.bits))));
        let name = condition.strip_prefix("set")?;
        let (if_unordered, relation) = match name {
            "o" => (Some(false), "true"),
            "uo" => (Some(true), "false"),
            _ if name.len() == 3 => (Some(name.starts_with('u')), name.get(1..)?),
            _ => (None, name),
        };
        let holds = match relation {
            "eq" => a.equals(b),
            "ne" => !a.equals(b),
            "lt" => a.is_less(b),
            "gt" => b.is_less(a),
            "le" => !b.is_less(a),
            "ge" => !a.is_less(b),
            constant => terms.truth(constant.parse().ok()?),
        };
        let result = derived_from(is_unordered.choose(terms.truth(if_unordered == Some(true)), holds), &x);
        let is_infinite = terms.any(x.map(|it| size(it.bits).equals(infinity)));
        let risk = is_unordered & terms.truth(if_unordered.is_none() || node.flags.contains(&"nnan"))
            | is_infinite & terms.truth(node.flags.contains(&"ninf"));
        Some(result.maybe_poison_if(risk))
    }
}
