//! What each family of memory instructions takes as an address.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Feature, Generation, Subtarget};

/// The family of instructions that performs an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Form {
    /// `buffer_load` and `buffer_store`.
    Mubuf,
    /// `scratch_load` and `scratch_store`.
    Scratch,
}

impl Subtarget {
    /// The immediates that the instructions can encode.
    pub fn immediates(&self, form: Form) -> RangeInclusive<i64> {
        let bits = match (self.generation, form) {
            (Generation::Gfx12, _) => 23,
            (Generation::Gfx10, Form::Scratch) => 11,
            _ => 12,
        };
        let is_signed = form == Form::Scratch && !self.has(Feature::NEGATIVE_OFFSET_BUG);
        (if is_signed { -1 << bits } else { 0 })..=(1 << bits) - 1
    }

    pub fn is_legal_immediate(&self, form: Form, offset: i64) -> bool {
        self.immediates(form).contains(&offset) && !self.trips_unaligned_bug(offset)
    }

    /// LLVM's `isLegalAddressingMode`, for a base and an offset in a space whose accesses are selected.
    pub fn is_legal_offset(&self, space: u32, offset: i64) -> bool {
        self.form(space).is_some_and(|form| self.is_legal_immediate(form, offset))
    }

    /// The part of an offset that an instruction keeps when the whole does not fit.
    pub fn immediate_part(&self, form: Form, offset: i64) -> i64 {
        let immediates = self.immediates(form);
        match offset % (immediates.end() + 1) {
            _ if offset < 0 && *immediates.start() == 0 => 0,
            part if self.trips_unaligned_bug(part) => part - part % 4,
            part => part,
        }
    }

    /// Whether the hardware drops or misplaces an access whose base register is negative.
    pub fn checks_base_sign(&self, form: Form) -> bool {
        self.generation
            < match form {
                Form::Mubuf => Generation::Gfx9,
                Form::Scratch => Generation::Gfx12,
            }
    }

    fn trips_unaligned_bug(&self, offset: i64) -> bool {
        self.has(Feature::NEGATIVE_UNALIGNED_OFFSET_BUG) && offset < 0 && offset % 4 != 0
    }
}
