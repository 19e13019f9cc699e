//! Simulates how LLVM's SelectionDAG propagates known bits, and so predicts which AMDGPU
//! private-memory accesses fold their offset.

mod api;
mod bits;
#[doc(hidden)]
pub mod cli;
mod combine;
pub mod dag;
mod diff;
pub mod dxil_types;
mod error;
mod exec;
mod explain;
pub mod facts;
mod fault;
pub(crate) mod ir;
pub mod known_bits;
mod legalize;
mod limits;
pub mod lowering;
pub(crate) mod mir;
mod parallel;
mod pipeline;
pub mod regprops;
pub mod rename_subregs;
pub mod report;
mod select;
mod target;
mod verify;

pub use api::{Selection, compare, dump, fold, select};
pub use diff::diff;
pub use error::{Error, Result};
pub use explain::explain;
pub use fault::Fault;
pub use known_bits::Precision;
pub use lowering::{Assertion, SretPolicy};
pub use pipeline::{Options, Stage};
pub use select::{Form, Reason};
pub use target::Cpu;
pub use verify::{Sampling, verify};
