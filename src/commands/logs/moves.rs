//! The nodes that only move bits about.

use super::arithmetic::{blended, select};
use super::encode::{Encoder, Operation};
use super::value::{Lane, Lanes, pieces, recut};
use crate::dag::{Attr, Opcode};
use crate::semantics::terms::lanes::shape;

impl<'t> Encoder<'_, 't, '_> {
    /// None for an opcode that computes its lanes.
    pub(super) fn moved(&mut self, operation: Operation, x: &[Lanes<'t>]) -> Option<Lanes<'t>> {
        use Opcode::*;
        let (Operation { opcode, attr, ty, types, .. }, terms) = (operation, self.world.unknowns.terms);
        let (width, count) = (shape(ty).0, shape(ty).1 as usize);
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
        Some(match (opcode, x) {
            // Legalisation fills unused lanes with either, and then shifts and masks them as plain bits.
            (Undef | Poison, _) => (0..count).map(|place| self.undef(place, width)).collect(),
            (Bitcast, [_])
                if !self.world.architecture.is_little_endian() && types[0].lanes() != ty.lanes() =>
            {
                return None;
            }
            (Bitcast | BuildPair | ConcatVectors | Join, _) => joined(x)?,
            (Slice, [value]) if let Attr::Int(first_bit) = attr => {
                let skipped =
                    first_bit.is_multiple_of(width.into()).then_some(first_bit as usize / width as usize)?;
                recut(pieces(value, width).get(skipped..)?, ty)?
            }
            (Freeze, [value]) => {
                value.iter().enumerate().map(|(place, &it)| self.frozen(it, place)).collect()
            }
            (Truncate, [_]) if is_wide && !ty.is_vector() => joined(x)?,
            (ZeroExtend, [value]) if is_wide && !ty.is_vector() => {
                joined(&[value.clone(), vec![Lane::exact(terms.constant(0, width)); count].into()])?
            }
            (AnyExtend, [value]) if is_wide && !ty.is_vector() => joined(&[
                value.clone(),
                (0..count).map(|place| Lane::open(self.choice(place, width))).collect(),
            ])?,
            (Srl, [value, amount]) if is_wide && !ty.is_vector() => {
                let bits = pieces(value, 1).into_iter().skip(number(amount)?);
                let zeros = vec![Lane::exact(terms.constant(0, width)); count];
                joined(&[bits.collect(), zeros.into()])?
            }
            _ if is_wide => return None,
            (BuildVector, _) => x.iter().enumerate().map(|(place, it)| lane(place, it)).collect(),
            (VectorShuffle, _) if let Attr::Mask(mask) = attr => {
                let all = x.concat();
                let picked = |(place, &pick)| {
                    usize::try_from(pick).map_or_else(|_| self.undef(place, width), |at| all[at])
                };
                mask.iter().enumerate().map(picked).collect()
            }
            (ExtractElement, [vector, index]) => {
                let mut picked = Lanes::from([self.undef(1, vector[0].width())]);
                let places =
                    number(index).map_or(0..vector.len(), |at| at..vector.len().min(at.saturating_add(1)));
                for place in places {
                    picked = select(&is_at(index, place), &[vector[place]].into(), &picked)?;
                }
                [lane(0, &picked)].into()
            }
            (InsertElement, [vector, scalar, index]) => {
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
