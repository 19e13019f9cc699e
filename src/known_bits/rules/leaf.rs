//! Nodes whose facts do not come from operands: constants, loads and stack slots.

use crate::dag::{Attr, Extension, Range};
use crate::known_bits::Known;
use crate::known_bits::memo::Facts;
use crate::known_bits::walk::Visit;
use crate::support::bits::Word;
use crate::support::experiment::Experiment;

/// The facts of a value of at most 128 bits in a half-open range, which may wrap.
pub(super) fn in_range(range: &Range, width: u32) -> Facts<Known<u128>> {
    let first = range.start & u128::all_ones(width);
    let last = range.end.minus(&1, width);
    let known = if first <= last { Known::between(&first, &last, width) } else { Known::unknown(width) };
    let is_signed_range = first.flip_sign(width) <= last.flip_sign(width);
    let sign_bits = if is_signed_range { first.sign_bits(width).min(last.sign_bits(width)) } else { 1 };
    Facts { known, sign_bits }
}

impl Visit<'_, '_> {
    pub(super) fn constant<W: Word>(&self) -> Facts<Known<W>> {
        let bits = W::from_limbs(self.node.limbs().unwrap_or_default(), self.width);
        Facts::of(Known::constant(bits, self.width))
    }

    /// A range on a load is about the value in memory, before it is extended.
    pub(super) fn load<W: Word>(&self) -> Facts<Known<W>> {
        let width = self.width;
        let Some(memory) = self.node.memory() else { return Facts::of(Known::unknown(width)) };
        let from = memory.ty.lane_bits().min(width);
        let range = self.node.range.filter(|_| from <= 128);
        let loaded = range.map_or_else(|| Facts::unknown(from), |range| in_range(range, from).into());
        let known = loaded.known.resized::<W>(width);
        let known = match memory.extension {
            Extension::Zero => known.zext_from(from),
            Extension::Sign => known.sext_from(from),
            Extension::Any => known,
        };
        // LLVM counts the sign bits of a range only when it is asked about the first lane alone.
        let is_first_lane = self.lanes.map_or(self.node.types[0].lanes() == 1, |lanes| lanes == [0]);
        let is_counted = range.is_none() || is_first_lane || self.tries(Experiment::Ranges);
        let keeps_sign = memory.extension == Extension::Sign || from == width;
        Facts::with(known, if is_counted && keeps_sign { width - from + loaded.sign_bits } else { 1 })
    }

    pub(super) fn frame_index<W: Word>(&self) -> Facts<Known<W>> {
        let width = self.width;
        let Attr::Slot(slot) = self.node.attr else { return Facts::of(Known::unknown(width)) };
        let zeros =
            W::low_mask(slot.align_log2.into(), width).or(&W::high_mask(slot.high_zeros.into(), width));
        Facts::of(Known::zeros(zeros, width))
    }
}
