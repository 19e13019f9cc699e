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
const CONVERSIONS: [&str; 2] = ["sint_to_fp", "uint_to_fp"];

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn float_constant(&mut self, node: &Node) -> Option<Results<'t>> {
        let ty = node.types[0];
        if let Some(bits) = node.detail.strip_prefix("APFloat(").and_then(|it| it.strip_suffix(')')) {
            return one(self.constant(bits, ty)?);
        }
        let bits: u128 = match ty.bits() {
            32 => node.detail.parse::<f32>().ok()?.to_bits().into(),
            64 => node.detail.parse::<f64>().ok()?.to_bits().into(),
            _ => return None,
        };
        // LLVM prints only seven digits, so these bits may be wrong. As an uninterpreted result, they cause no false
        // alarm.
        let lane = self.result(node.name, node.name.to_owned(), &[], ty.bits(), Kind::Result);
        self.assume(lane.bits, AssumedBits { zeros: !bits, ones: bits, alike: 0 });
        one([lane].into())
    }

    pub(super) fn float(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (name, &[ty]) = (node.operation, &node.types[..]) else { return None };
        let is_conversion = CONVERSIONS.contains(&name);
        if !(name.starts_with('f') || is_conversion) || x.is_empty() || !(1..=128).contains(&ty.lane_bits()) {
            return None;
        }
        let from = self.graph.ty(self.graph.values(node).next()?).element();
        if from.is_int() && ty.is_int() {
            return None;
        }
        let lanes = across(x, ty.lanes())?.into_iter().map(|mut x| {
            let signed = |a: Lane<'t>, sign: Lane<'t>| {
                Lane::joined(&[a.field(0, a.width() - 1), sign]).maybe_poison_if(a.may_be_poison)
            };
            let sign = |it: Lane<'t>| it.field(it.width() - 1, 1);
            match (name, &x[..]) {
                (_, [a, ..]) if a.width() < 2 && !is_conversion => return None,
                ("fneg", &[a]) => return Some(signed(a, Lane { bits: !sign(a).bits, ..sign(a) })),
                ("fabs", &[a]) => return Some(signed(a, Lane::exact(a.bits.terms.truth(false)))),
                ("fcopysign", &[a, b]) => return Some(signed(a, sign(b))),
                (_, &[a, b, ..]) if COMMUTING.contains(&name) && a.width() == b.width() => {
                    let is_first = a.settled().is_below(b.settled());
                    (x[0], x[1]) = (Lane::chosen(is_first, a, b), Lane::chosen(is_first, b, a));
                }
                // Its last operand is a hint.
                ("fp_round", _) => x.truncate(1),
                _ => {}
            }
            // LLVM knows some bits of these results, such as the sign.
            let kind = if ty.is_int() || is_conversion { Kind::HiddenFacts } else { Kind::Result };
            let result =
                self.result(name, format!("{name} {from} {}", ty.element()), &x, ty.lane_bits(), kind);
            Some(x.iter().fold(result, |result, it| result.maybe_poison_if(it.is_unstable())))
        });
        one(lanes.collect::<Option<_>>()?)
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
        let risk = is_unordered & terms.truth(if_unordered.is_none() || node.text.contains(" nnan "))
            | is_infinite & terms.truth(node.text.contains(" ninf "));
        Some(result.maybe_poison_if(risk))
    }
}
