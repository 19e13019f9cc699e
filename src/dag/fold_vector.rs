//! The folds that LLVM applies as it builds a node that makes or takes a vector.

use smallvec::SmallVec;

use super::{Attr, Dag, Flags, I32, Opcode, Type, Value};
use crate::support::bits::limbs;

impl<'a> Dag<'a> {
    /// The lanes of a vector that is undefined or built from its lanes.
    fn listed_lanes(&mut self, vector: Value) -> Option<Vec<Value>> {
        let ty = self.ty(vector);
        match self[vector].opcode {
            Opcode::BuildVector => Some(self[vector].operands().to_vec()),
            Opcode::Undef => Some(vec![self.undef(ty.element()); ty.lanes() as usize]),
            Opcode::Poison => Some(vec![self.poison(ty.element()); ty.lanes() as usize]),
            _ => None,
        }
    }

    fn is_listed(&self, vector: Value) -> bool {
        self[vector].opcode == Opcode::BuildVector || self.is_undef(vector)
    }

    pub(crate) fn build_vector(&mut self, ty: Type, lanes: &[Value]) -> Value {
        self.get(Opcode::BuildVector, ty, lanes, Attr::None, Flags::empty())
    }

    /// A lane as the type `ty`. Vector nodes may cut or extend an integer lane without saying so.
    fn lane_as(&mut self, lane: Value, ty: Type) -> Value {
        let opcode = if self.ty(lane).bits() < ty.bits() { Opcode::AnyExtend } else { Opcode::Truncate };
        self.get(opcode, ty, &[lane], Attr::None, Flags::empty())
    }

    /// A constant index, or `count` if it is that or more.
    fn index_within(&self, index: Value, count: u32) -> Option<u32> {
        self.limbs(index).map(|limbs| limbs::at_most(limbs, count))
    }

    /// An operation on vectors, if it gives a constant or undefined value in every lane.
    pub(super) fn fold_lanes(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Value],
        attr: Attr<'a>,
    ) -> Option<Value> {
        if !operands.iter().all(|&operand| self.is_listed(operand)) {
            return None;
        }
        let lists: Vec<_> =
            operands.iter().map(|&operand| self.listed_lanes(operand)).collect::<Option<_>>()?;
        let mut results = Vec::new();
        for lane in 0..ty.lanes() as usize {
            let scalars: SmallVec<[Value; 3]> = (lists.iter().zip(operands))
                .map(|(list, &operand)| self.lane_as(list[lane], self.ty(operand).element()))
                .collect();
            let result = self.fold(opcode, ty.element(), &scalars, attr, Flags::empty());
            results.push(result.filter(|&result| self.limbs(result).is_some() || self.is_undef(result))?);
        }
        Some(self.build_vector(ty, &results))
    }

    pub(super) fn fold_build_vector(&mut self, ty: Type, lanes: &[Value]) -> Option<Value> {
        if lanes.iter().all(|&lane| self.is_undef(lane)) {
            return Some(self.undef(ty));
        }
        // The lanes of one vector, each in its own place, are that vector.
        let source = *self[lanes[0]].operands().first()?;
        let is_in_place = |(place, &lane): (u64, &Value)| match (self[lane].opcode, self[lane].operands()) {
            (Opcode::ExtractElement, &[vector, index]) => {
                vector == source && self.as_constant(index) == Some(place)
            }
            _ => false,
        };
        (self.ty(source) == ty && (0..).zip(lanes).all(is_in_place)).then_some(source)
    }

    pub(super) fn fold_concat(&mut self, ty: Type, parts: &[Value]) -> Option<Value> {
        if let [only] = *parts {
            return Some(only);
        }
        if !parts.iter().all(|&part| self.is_listed(part)) {
            return None;
        }
        let lanes: Vec<_> = parts.iter().filter_map(|&part| self.listed_lanes(part)).flatten().collect();
        let lanes: Vec<_> = lanes.into_iter().map(|lane| self.lane_as(lane, ty.element())).collect();
        Some(self.build_vector(ty, &lanes))
    }

    pub(super) fn fold_extract(&mut self, ty: Type, vector: Value, index: Value) -> Option<Value> {
        let count = self.ty(vector).lanes();
        if self.is_undef(vector) || self.is_undef(index) || self.index_within(index, count) == Some(count) {
            return Some(self.undef(ty));
        }
        let asked = self.index_within(index, count)?;
        let (mut source, mut lane) = (vector, asked);
        loop {
            let operands = self[source].operands();
            match self[source].opcode {
                Opcode::Undef | Opcode::Poison => return Some(self.undef(ty)),
                Opcode::BuildVector => return Some(self.lane_as(operands[lane as usize], ty)),
                Opcode::ConcatVectors => {
                    let each = self.ty(operands[0]).lanes();
                    (source, lane) = (operands[(lane / each) as usize], lane % each);
                }
                Opcode::InsertElement => match self.index_within(operands[2], count) {
                    Some(written) if written == lane => return Some(self.lane_as(operands[1], ty)),
                    Some(_) => source = operands[0],
                    None => break,
                },
                _ => break,
            }
        }
        (source != vector).then(|| {
            let index = if lane == asked { index } else { self.constant(lane.into(), I32) };
            self.make(Opcode::ExtractElement, &[ty], &[source, index], Attr::None, Flags::empty())
        })
    }

    pub(super) fn fold_insert(&mut self, vector: Value, element: Value, index: Value) -> Option<Value> {
        let ty = self.ty(vector);
        if self.is_undef(index) || self.index_within(index, ty.lanes()) == Some(ty.lanes()) {
            return Some(self.undef(ty));
        }
        // A lane may stand for an undefined one, as long as it is not poison.
        let is_needless = match self[element].opcode {
            Opcode::Undef => self.is_undef(vector) || self.rely_on_no_poison(vector, 0),
            opcode => opcode == Opcode::Poison,
        };
        is_needless.then_some(vector)
    }

    pub(super) fn fold_shuffle(&mut self, ty: Type, a: Value, b: Value, attr: Attr<'a>) -> Option<Value> {
        let Attr::Mask(mask) = attr else { return None };
        let count = self.ty(a).lanes() as i32;
        let source = |lane: i32| if lane < count { a } else { b };
        let mut defined = (0..).zip(mask).filter(|&(_, &lane)| lane >= 0 && !self.is_undef(source(lane)));
        let Some((first_place, &first)) = defined.next() else { return Some(self.undef(ty)) };
        let is_in_place =
            |(place, &lane): (i32, &i32)| source(lane) == source(first) && lane % count == place;
        let is_identity = is_in_place((first_place, &first)) && defined.clone().all(is_in_place);
        let is_unary = defined.all(|(_, &lane)| source(lane) == source(first));
        let vector = source(first);
        let lanes = if self[vector].opcode == Opcode::BuildVector { self[vector].operands() } else { &[] };
        let is_splat = is_unary && lanes.first().is_some_and(|first| lanes.iter().all(|lane| lane == first));
        if self.ty(a) == ty && (is_identity || is_splat) {
            return Some(vector);
        }
        let repeated =
            *lanes.get((first % count) as usize).filter(|_| mask.iter().all(|&lane| lane == first))?;
        Some(self.splat(repeated, ty))
    }
}
