//! What each family of memory instructions takes as an address.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Feature, Generation, Subtarget, is_selected};
use crate::dag::{CONSTANT, CONSTANT_32_BIT, Memory};

/// The family of instructions that performs an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Form {
    /// `buffer_load` and `buffer_store`.
    Mubuf,
    /// `scratch_load` and `scratch_store`.
    Scratch,
    /// `ds_read`, `ds_write` and the atomics of LDS and GDS.
    Ds,
    /// `ds_read2` and `ds_write2`, which move two halves.
    Ds2,
    /// `global_*` with its address in vector registers.
    Global,
    /// `global_*` with a scalar base and a 32-bit vector offset.
    GlobalSaddr,
    /// `flat_*`.
    Flat,
    /// `flat_*` with a scalar base, which gfx1250 has.
    FlatSaddr,
    /// `s_load` and `s_buffer_load`.
    Smem,
}

impl Subtarget {
    /// The byte offsets that a form's immediate can encode. The range of `ds2` is that for 8-byte halves.
    pub fn immediates(&self, form: Form) -> RangeInclusive<i64> {
        use {Form::*, Generation::*};
        let (bits, is_signed) = match (form, self.generation) {
            (Ds, _) => (16, false),
            (Ds2, _) => return 0..=254 * 8,
            (Smem, Gfx6 | Gfx7) => (if self.has_scalar_literal() { 34 } else { 10 }, false),
            (Smem, Gfx8) => (20, false),
            (Smem, Gfx9 | Gfx10 | Gfx11) => (19, true),
            (Mubuf, Gfx12) => (23, false),
            (Mubuf, _) => (12, false),
            (_, Gfx12) => (23, true),
            (Flat, Gfx6 | Gfx7 | Gfx8) => (0, false),
            (Flat, _) if self.has(Feature::FLAT_OFFSET_BUG) => (0, false),
            (_, generation) => {
                let is_signed = form != Flat && !(form == Scratch && self.has(Feature::NEGATIVE_OFFSET_BUG));
                (if generation == Gfx10 { 11 } else { 12 }, is_signed)
            }
        };
        (if is_signed { -1 << bits } else { 0 })..=(1 << bits) - 1
    }

    pub fn is_legal_immediate(&self, form: Form, offset: i64) -> bool {
        let counts_words = form == Form::Smem && self.cpu.counts_scalar_words();
        self.immediates(form).contains(&offset)
            && !self.trips_unaligned_bug(form, offset)
            && (!counts_words || offset % 4 == 0)
    }

    /// LLVM's `isLegalAddressingMode`, for a base and an offset. It is false of a space that is not selected.
    pub fn is_legal_offset(&self, memory: Memory, offset: i64) -> bool {
        // LLVM looks at only 32 bits of a MUBUF offset here.
        let fits = |form, offset| {
            self.is_legal_immediate(form, if form == Form::Mubuf { offset & 0xffff_ffff } else { offset })
        };
        let is_scalar = memory.ty.bytes() >= 4 || self.generation >= Generation::Gfx12;
        is_selected(memory.space)
            && match memory.space {
                // LLVM guesses that a load of constant memory will be scalar, if it can be aligned.
                CONSTANT | CONSTANT_32_BIT if offset % 4 != 0 => fits(Form::Mubuf, offset),
                CONSTANT | CONSTANT_32_BIT if is_scalar => self.is_legal_unsigned_scalar(offset),
                space => fits(self.form(space), offset),
            }
    }

    /// Whether `s_buffer_load` can encode an offset. On gfx9 to gfx11 it has one more bit than `s_load`.
    pub fn is_legal_unsigned_scalar(&self, offset: i64) -> bool {
        let has_spare_bit = (Generation::Gfx9..Generation::Gfx12).contains(&self.generation);
        offset >= 0 && self.is_legal_immediate(Form::Smem, offset >> u32::from(has_spare_bit))
    }

    /// The part of an offset that an instruction keeps when the whole does not fit.
    pub fn immediate_part(&self, form: Form, offset: i64) -> i64 {
        let immediates = self.immediates(form);
        match offset % (immediates.end() + 1) {
            _ if offset < 0 && *immediates.start() == 0 => 0,
            part if self.trips_unaligned_bug(form, part) => part - part % 4,
            part => part,
        }
    }

    /// Whether the hardware drops or misplaces an access whose base register is negative.
    pub fn checks_base_sign(&self, form: Form) -> bool {
        match form {
            Form::Mubuf => self.generation < Generation::Gfx9,
            Form::Scratch => self.generation < Generation::Gfx12,
            Form::Ds | Form::Ds2 => self.generation < Generation::Gfx7,
            Form::Global | Form::GlobalSaddr | Form::Flat | Form::FlatSaddr | Form::Smem => false,
        }
    }

    fn trips_unaligned_bug(&self, form: Form, offset: i64) -> bool {
        form == Form::Scratch
            && self.has(Feature::NEGATIVE_UNALIGNED_OFFSET_BUG)
            && offset < 0
            && offset % 4 != 0
    }
}
