//! The nodes that only move bits about.

use super::arithmetic::{blended, select};
use super::encode::{Encoder, Results, one};
use super::graph::Node;
use super::value::{Lane, Lanes, pieces, recut};
use crate::checks::symbolic::lanes::shape;

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn movement(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (ty, terms) = (node.types[0], self.world.unknowns.terms);
        let (width, count) = (shape(ty).0, shape(ty).1 as usize);
        let types: Vec<_> = self.graph.values(node).map(|it| self.graph.ty(it)).collect();
        // An integer lane may be held in a wider scalar.
        let lane = |place, scalar: &Lanes<'t>| self.any_resized(scalar[0], place, width);
        let number = |index: &Lanes<'t>| usize::try_from(index[0].bits.as_constant()?).ok();
        let is_at = |index: &Lanes<'t>, place: usize| {
            let holds = index[0].bits.resized(64).equals(terms.constant(place as u64, 64));
            Lanes::from([blended(holds, &index[..1])])
        };
        let joined = |parts: &[Lanes<'t>]| recut(&parts.concat(), ty);
        if count == 0 {
            return None;
        }
        let is_wide = types.iter().chain([&ty]).any(|it| it.lane_bits() > 128);
        one(match (node.operation, x) {
            ("bitcast", [_])
                if !self.world.architecture.is_little_endian() && types[0].lanes() != ty.lanes() =>
            {
                return None;
            }
            ("bitcast", [_]) | ("build_pair", [_, _]) | ("concat_vectors", _) => joined(x)?,
            ("extract_element", [pair, half]) => {
                recut(pieces(pair, width).get(number(half)?.checked_mul(count)?..)?, ty)?
            }
            ("freeze", [value]) => {
                value.iter().enumerate().map(|(place, &it)| self.frozen(it, place)).collect()
            }
            ("truncate", [_]) if is_wide && !ty.is_vector() => joined(x)?,
            ("zero_extend", [value]) if is_wide && !ty.is_vector() => {
                joined(&[value.clone(), vec![Lane::exact(terms.constant(0, width)); count].into()])?
            }
            ("any_extend", [value]) if is_wide && !ty.is_vector() => joined(&[
                value.clone(),
                (0..count).map(|place| Lane::open(self.choice(place, width))).collect(),
            ])?,
            ("srl", [value, amount]) if is_wide && !ty.is_vector() => {
                let bits = pieces(value, 1).into_iter().skip(number(amount)?);
                let zeros = vec![Lane::exact(terms.constant(0, width)); count];
                joined(&[bits.collect(), zeros.into()])?
            }
            _ if is_wide => return None,
            ("BUILD_VECTOR", _) => x.iter().enumerate().map(|(place, it)| lane(place, it)).collect(),
            ("splat_vector", [scalar]) => vec![lane(0, scalar); count].into(),
            ("scalar_to_vector", [scalar]) => (0..count)
                .map(|place| if place == 0 { lane(0, scalar) } else { self.undef(place, width) })
                .collect(),
            ("extract_subvector", [vector, first]) => vector.get(number(first)?..)?.get(..count)?.into(),
            ("insert_subvector", [vector, part, first]) => {
                let first = number(first)?;
                [vector.get(..first)?, part, vector.get(first + part.len()..)?].concat().into()
            }
            ("vector_shuffle", [_, _]) => {
                let all = x.concat();
                let picked = |(place, pick): (usize, &str)| match pick.trim() {
                    "u" => Some(self.undef(place, width)),
                    pick => all.get(pick.parse::<usize>().ok()?).copied(),
                };
                node.detail.split(',').enumerate().map(picked).collect::<Option<_>>()?
            }
            ("extract_vector_elt", [vector, index]) => {
                let mut picked = Lanes::from([self.undef(1, vector[0].width())]);
                let places =
                    number(index).map_or(0..vector.len(), |at| at..vector.len().min(at.saturating_add(1)));
                for place in places {
                    picked = select(&is_at(index, place), &[vector[place]].into(), &picked)?;
                }
                [lane(0, &picked)].into()
            }
            ("insert_vector_elt", [vector, scalar, index]) => {
                let is_past = !index[0].bits.resized(64).is_below(terms.constant(count as u64, 64))
                    | index[0].is_loose();
                // With an index that varies, LLVM masks the whole vector, and poison in one lane reaches all.
                let others =
                    vector.iter().chain(&scalar[..]).filter(|it| number(index).is_none() && !it.is_undef());
                let risk = is_past | terms.any(others.map(|it| it.may_be_poison));
                let each = vector.iter().enumerate().map(|(place, &old)| {
                    let new = select(&is_at(index, place), &[lane(0, scalar)].into(), &[old].into())?[0];
                    Some(new.risky_if(risk))
                });
                each.collect::<Option<_>>()?
            }
            ("any_extend_vector_inreg", [vector]) => vector
                .iter()
                .take(count)
                .enumerate()
                .map(|(place, &it)| self.any_resized(it, place, width))
                .collect(),
            ("zero_extend_vector_inreg", [vector]) => {
                vector.iter().take(count).map(|it| it.moved(|bits| bits.resized(width))).collect()
            }
            ("sign_extend_vector_inreg", [vector]) => {
                vector.iter().take(count).map(|it| it.moved(|bits| bits.sign_resized(width))).collect()
            }
            _ => return None,
        })
    }

    fn frozen(&self, lane: Lane<'t>, place: usize) -> Lane<'t> {
        let bits = match lane.poison.as_constant() {
            Some(0) => lane.bits,
            _ => lane.bits & !lane.poison | self.choice(place, lane.width()) & lane.poison,
        };
        Lane { loose: lane.loose, is_frozen: true, ..Lane::exact(bits) }.loose_if(lane.may_be_poison)
    }
}
