//! Which of a listing's accesses are wanted.

use crate::Options;
use crate::report::{Access, Setting};
use crate::targets::{Cpu, Space, Subtarget};

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    options: &'a Options,
    /// How many bytes one unit of a scalar load's immediate stands for.
    pub scalar_unit: i64,
    /// Whether the file says that it is for a target with flat scratch.
    pub uses_flat_scratch: bool,
}

impl<'a> Scope<'a> {
    pub fn new(options: &'a Options, cpu: Cpu) -> Self {
        Self { options, scalar_unit: if cpu.counts_scalar_words() { 4 } else { 1 }, uses_flat_scratch: false }
    }

    /// The scope for a processor that the file itself names. Only then is flat scratch inferred from the processor,
    /// since `-mcpu` may describe the other side of a diff.
    pub fn stated(options: &'a Options, cpu: Cpu, features: &str) -> Self {
        let uses_flat_scratch = Subtarget::new(options.llvm, cpu, false, &[features]).uses_flat_scratch();
        Self { uses_flat_scratch, ..Self::new(options, cpu) }
    }

    /// Puts an access in the first of `spaces` that is wanted, or gives `None` if none is.
    pub fn admit(self, access: Access, spaces: &[Space]) -> Option<Access> {
        Some(Access { space: self.first_wanted(spaces)?, ..access })
    }

    pub fn wants_any(self, spaces: &[Space]) -> bool {
        self.first_wanted(spaces).is_some()
    }

    fn first_wanted(self, spaces: &[Space]) -> Option<Space> {
        spaces.iter().copied().find(|space| self.options.spaces.contains(space))
    }

    pub fn setting(self) -> Setting {
        Setting { spaces: self.options.spaces.clone(), ..Setting::default() }
    }
}
