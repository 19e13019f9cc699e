//! Which of a listing's accesses are wanted.

use crate::Options;
use crate::report::{Access, Setting};
use crate::target::{Cpu, Space};

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    options: &'a Options,
    /// The bytes that a scalar load's immediate counts.
    pub scalar_unit: i64,
}

impl<'a> Scope<'a> {
    pub fn new(options: &'a Options, cpu: Cpu) -> Self {
        Self { options, scalar_unit: if cpu.counts_scalar_words() { 4 } else { 1 } }
    }

    /// The access, in the first wanted one of the spaces that it may reach.
    pub fn admit(self, access: Access, spaces: &[Space]) -> Option<Access> {
        let space = spaces.iter().copied().find(|space| self.options.spaces.contains(space))?;
        Some(Access { space: Some(space).filter(|_| !self.options.named_spaces().is_empty()), ..access })
    }

    pub fn setting(self) -> Setting {
        Setting { spaces: self.options.named_spaces().to_vec(), ..Setting::default() }
    }
}
