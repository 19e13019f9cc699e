//! Taking values apart and putting them together, bit for bit.
//!
//! LLVM splits a value with extracts, shifts and casts that depend on its type. All that matters
//! to an access is where each piece comes from, so two nodes stand for all of those.

use smallvec::SmallVec;

use super::{Attr, Dag, Flags, Kind, Opcode, Type, Value};
use crate::support::bits::limbs;

/// A piece is traced through this many nodes, which bounds the work on long chains of inserts.
const MOST_STEPS: u32 = 96;
/// Longer joins become trees, so that finding one piece stays quick.
const MOST_JOINED: usize = 32;

impl Dag<'_> {
    /// The value that `value` is a piece of, and the piece's first bit.
    pub(crate) fn as_piece(&self, value: Value) -> Option<(Value, u32)> {
        let node = &self[value];
        match (node.opcode, node.operands(), node.attr) {
            (Opcode::Slice, &[whole], Attr::Int(start)) => Some((whole, start as u32)),
            (Opcode::ExtractElement, &[vector, index], _) => {
                let lane = self.as_constant(index).filter(|&lane| lane < self.ty(vector).lanes().into())?;
                Some((vector, lane as u32 * self.ty(vector).lane_bits()))
            }
            _ => None,
        }
    }

    pub(crate) fn without_bitcasts(&self, mut value: Value) -> Value {
        while self[value].opcode == Opcode::Bitcast {
            value = self[value].operands()[0];
        }
        value
    }

    /// The same bits as another type of the same size.
    pub(crate) fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.unary(Opcode::Bitcast, ty, value) }
    }

    /// The low bits of a value as `ty`, by way of a truncation if that is narrower.
    pub(crate) fn low_bits(&mut self, value: Value, ty: Type) -> Value {
        let is_narrower = ty.bits() < self.ty(value).bits();
        let value =
            if is_narrower { self.unary(Opcode::Truncate, Type::int(ty.bits()), value) } else { value };
        self.bitcast(value, ty)
    }

    /// The bits of `whole` from `start` up, as `ty`, taken from wherever they were made.
    pub(crate) fn slice(&mut self, mut whole: Value, mut start: u32, ty: Type) -> Value {
        for _ in 0..MOST_STEPS {
            let Some(source) = self.trace(whole, start, ty.bits()) else { break };
            (whole, start) = source;
        }
        if self.ty(whole).bits() == ty.bits() {
            return self.bitcast(whole, ty);
        }
        match (self[whole].opcode, self[whole].attr) {
            (Opcode::Undef | Opcode::Poison, _) => self.undef(ty),
            (Opcode::Constant | Opcode::ConstantFP, Attr::Int(bits)) => {
                self.constant_bits(&[bits], start, ty)
            }
            (Opcode::Constant | Opcode::ConstantFP, Attr::Wide(words)) => {
                self.constant_bits(words, start, ty)
            }
            (Opcode::BuildVector | Opcode::ConcatVectors | Opcode::Join | Opcode::BuildPair, _) => {
                self.slice_across(whole, start, ty)
            }
            _ => self.make(Opcode::Slice, &[ty], &[whole], Attr::Int(start.into()), Flags::empty()),
        }
    }

    /// Whether [`Self::slice`] would give something other than a plain slice of `whole`.
    pub(crate) fn can_trace(&self, whole: Value, start: u32, ty: Type) -> bool {
        use Opcode::*;
        matches!(
            self[whole].opcode,
            Undef | Poison | Constant | ConstantFP | BuildVector | ConcatVectors | Join | BuildPair
        ) || self.ty(whole).bits() == ty.bits()
            || self.trace(whole, start, ty.bits()).is_some()
    }

    /// The one operand of `whole` that holds all of these bits, and where they start in it.
    fn trace(&self, whole: Value, start: u32, bits: u32) -> Option<(Value, u32)> {
        let node = &self[whole];
        let lane_bits = self.ty(whole).lane_bits();
        let is_in_one_lane = || start / lane_bits == (start + bits - 1) / lane_bits;
        match (node.opcode, node.operands(), node.attr) {
            (Opcode::Bitcast, &[source], _) => Some((source, start)),
            (Opcode::Slice | Opcode::ExtractElement, ..) => {
                self.as_piece(whole).map(|(source, first)| (source, first + start))
            }
            (Opcode::BuildVector | Opcode::ConcatVectors | Opcode::Join | Opcode::BuildPair, ..) => {
                let (part, first) = self.parts_from(whole, start).next()?;
                (start + bits <= first + self.ty(part).bits()).then_some((part, start - first))
            }
            (Opcode::InsertElement, &[vector, element, index], _) => {
                let first = u32::try_from(self.as_constant(index)?).ok()?.checked_mul(lane_bits)?;
                if start + bits <= first || first.saturating_add(lane_bits) <= start {
                    Some((vector, start))
                } else {
                    is_in_one_lane().then(|| (element, start - first))
                }
            }
            (Opcode::VectorShuffle, sources, Attr::Mask(mask)) if is_in_one_lane() => {
                let lane = u32::try_from(mask[(start / lane_bits) as usize]).ok()?;
                let lanes = self.ty(whole).lanes();
                Some((sources[(lane / lanes) as usize], lane % lanes * lane_bits + start % lane_bits))
            }
            _ => None,
        }
    }

    /// The operands of a concatenation with their first bits, from the one that holds `bit`.
    fn parts_from(&self, whole: Value, bit: u32) -> impl Iterator<Item = (Value, u32)> {
        let parts = self[whole].operands();
        let size = self.ty(parts[0]).bits();
        let skipped = if self[whole].opcode == Opcode::Join { 0 } else { bit / size };
        let placed = parts[skipped as usize..].iter().scan(skipped * size, |next, &part| {
            let first = *next;
            *next += self.ty(part).bits();
            Some((part, first, *next))
        });
        placed.filter(move |&(_, _, end)| end > bit).map(|(part, first, _)| (part, first))
    }

    /// A slice that takes in several operands of a concatenation.
    fn slice_across(&mut self, whole: Value, start: u32, ty: Type) -> Value {
        let end = start + ty.bits();
        let parts: SmallVec<[_; 8]> =
            self.parts_from(whole, start).take_while(|&(_, first)| first < end).collect();
        let pieces: SmallVec<[_; 8]> = (parts.into_iter())
            .map(|(part, first)| {
                let from = start.max(first);
                match end.min(first + self.ty(part).bits()) - from {
                    bits if bits == self.ty(part).bits() => part,
                    bits => self.slice(part, from - first, Type::of_bits(bits)),
                }
            })
            .collect();
        self.join(&pieces, ty)
    }

    /// The bits of `pieces` end to end, lowest first, as `ty`.
    pub(crate) fn join(&mut self, pieces: &[Value], ty: Type) -> Value {
        if let [only] = *pieces {
            return self.bitcast(only, ty);
        }
        if pieces.iter().all(|&piece| self.is_undef(piece)) {
            return self.undef(ty);
        }
        if ty.is_vector() && pieces.iter().all(|&piece| self.ty(piece) == ty.element()) {
            return self.build_vector(ty, pieces);
        }
        if let Some(bits) = self.joined_constant(pieces, ty) {
            return self.constant_bits(&[bits as u64, (bits >> 64) as u64], 0, ty);
        }
        if pieces.len() <= MOST_JOINED {
            return self.make(Opcode::Join, &[ty], pieces, Attr::None, Flags::empty());
        }
        let join_group = |group: &[Value]| {
            self.join(group, Type::of_bits(group.iter().map(|&piece| self.ty(piece).bits()).sum()))
        };
        let groups: Vec<_> = pieces.chunks(MOST_JOINED).map(join_group).collect();
        self.join(&groups, ty)
    }

    /// The bits of a short run of scalar constants, with undefined pieces as zero.
    fn joined_constant(&self, pieces: &[Value], ty: Type) -> Option<u128> {
        let highest_first = (ty.bits() <= u128::BITS).then(|| pieces.iter().rev())?;
        highest_first.into_iter().try_fold(0, |high: u128, &piece| {
            let bits = match (self[piece].opcode, self[piece].attr) {
                (Opcode::Constant | Opcode::ConstantFP, Attr::Int(bits)) => bits,
                (Opcode::Undef | Opcode::Poison, _) => 0,
                _ => return None,
            };
            Some(high << self.ty(piece).bits() | u128::from(bits))
        })
    }

    /// The constant of type `ty` that `words` holds from bit `start` up.
    fn constant_bits(&mut self, words: &[u64], start: u32, ty: Type) -> Value {
        if ty.is_vector() {
            let lanes: SmallVec<[_; 8]> = (0..ty.lanes())
                .map(|lane| self.constant_bits(words, start + lane * ty.lane_bits(), ty.element()))
                .collect();
            return self.build_vector(ty, &lanes);
        }
        let shifted: SmallVec<[_; 2]> =
            (0..ty.bits().div_ceil(64)).map(|index| limbs::window(words, start + 64 * index)).collect();
        self.wide_constant(&shifted, ty)
    }
}

impl Type {
    /// Some type of exactly this size: an integer if one is wide enough.
    pub(crate) fn of_bits(bits: u32) -> Self {
        if bits <= Self::MAX_BITS {
            return Self::int(bits);
        }
        let lane_bits = 1 << bits.trailing_zeros().min(5);
        Self::scalar(Kind::Int, lane_bits).vector(bits / lane_bits)
    }
}
