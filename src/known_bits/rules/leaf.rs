//! Nodes whose facts do not come from operands: constants, loads and stack slots.

use crate::bits::{Word, with_word};
use crate::dag::{Attr, Extension, Node, Range};
use crate::known_bits::Known;
use crate::known_bits::memo::Facts;
use crate::known_bits::walk::Visit;

#[inline]
pub(in crate::known_bits) fn constant(node: &Node, width: u32) -> Facts {
    let limbs = node.limbs().unwrap_or_default();
    with_word!(width, W => Facts::of(Known::constant(W::from_limbs(limbs, width), width)).into())
}

/// The facts of a value of at most 128 bits in a half-open range, which may wrap.
pub(super) fn in_range(range: &Range, width: u32) -> Facts<Known<u128>> {
    let first = range.start & u128::all_ones(width);
    let last = range.end.minus(&1, width);
    let known = if first <= last { Known::between(&first, &last, width) } else { Known::unknown(width) };
    let is_signed_range = first.flip_sign(width) <= last.flip_sign(width);
    Facts {
        known,
        sign_bits: if is_signed_range { first.sign_bits(width).min(last.sign_bits(width)) } else { 1 },
    }
}

impl Visit<'_, '_> {
    /// A range on a load is about the value in memory, before it is extended.
    pub(super) fn load<W: Word>(&self) -> Facts<Known<W>> {
        let width = self.width;
        let Some(memory) = self.node.memory() else { return Facts::of(Known::unknown(width)) };
        let from = memory.ty.lane_bits().min(width);
        let range = self.node.range.filter(|_| from <= 128);
        let loaded = range.map_or_else(|| Facts::unknown(from), |range| in_range(range, from).into());
        let known = loaded.known.resized::<W>(width);
        // LLVM counts the sign bits of a range only when it is asked about the first lane alone.
        let is_first_lane = self.lanes.map_or(self.node.types[0].lanes() == 1, |lanes| lanes == [0]);
        match (memory.extension, range) {
            (_, Some(_)) if from == width && is_first_lane => Facts { known, sign_bits: loaded.sign_bits },
            _ if from == width => Facts::of(known),
            (Extension::Any, _) => Facts::of(known),
            (Extension::Zero, Some(_)) if is_first_lane => Facts::of(known.zext_from(from)),
            (Extension::Zero, _) => Facts { known: known.zext_from(from), sign_bits: width - from },
            (Extension::Sign, _) => {
                let sign_bits = width - from + if is_first_lane { loaded.sign_bits } else { 1 };
                Facts { known: known.sext_from(from), sign_bits }
            }
        }
    }

    pub(super) fn frame_index<W: Word>(&self) -> Facts<Known<W>> {
        let width = self.width;
        let Attr::Slot(slot) = self.node.attr else { return Facts::of(Known::unknown(width)) };
        let zeros =
            W::low_mask(slot.align_log2.into(), width).or(&W::high_mask(slot.high_zeros.into(), width));
        Facts::of(Known::zeros(zeros, width))
    }
}
