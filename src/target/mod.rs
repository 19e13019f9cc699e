//! The AMDGPU processors and what each can do. No CPU is named outside this module.

mod cpu;
mod memory;
pub(crate) mod simple_types;
mod subtarget;
pub(crate) mod type_actions;
mod types;

pub use cpu::Cpu;
pub(crate) use cpu::{Feature, Generation};
pub(crate) use subtarget::Subtarget;
#[cfg(feature = "cli")]
pub(crate) use subtarget::unknown_feature;
