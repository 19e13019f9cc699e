//! The AMDGPU processors and what each can do. No CPU is named outside this module.

mod cpu;
mod memory;
mod subtarget;
mod types;

pub use cpu::Cpu;
pub(crate) use cpu::{Feature, Generation};
pub(crate) use subtarget::Subtarget;
pub(crate) use subtarget::unknown_feature;
