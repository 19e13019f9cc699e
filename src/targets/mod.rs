//! The AMDGPU processors and what each can do. No CPU or other target is named outside this module.

mod addressing;
mod architecture;
mod cpu;
mod hardware;
mod llvm;
mod occupancy;
pub(crate) mod simple_types;
mod space;
mod subtarget;
mod triple;
pub(crate) mod type_actions;
mod types;

pub use addressing::Form;
pub(crate) use architecture::{Architecture, Booleans};
pub use cpu::Cpu;
pub(crate) use cpu::{Feature, Generation};
pub(crate) use llvm::Change;
pub use llvm::Llvm;
pub(crate) use occupancy::Requests;
pub use space::Space;
pub(crate) use space::{Wide, WideStep, is_segment, is_selected};
pub(crate) use subtarget::{Subtarget, ignored_features};
pub(crate) use triple::Triple;
