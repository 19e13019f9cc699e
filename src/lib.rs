//! Simulates how LLVM's SelectionDAG propagates known bits, and so predicts, explains and checks
//! which AMDGPU private-memory accesses fold their offset.
//!
//! | To | Start at |
//! |---|---|
//! | ask about IR text | [`fold`], [`compare`], [`explain()`], [`verify()`] and [`dump`], with [`Options`] |
//! | build a graph by hand | [`dag::Dag`], then [`known_bits::Analysis`] or [`select()`] |
//! | use transfer functions alone | [`known_bits::KnownBits`] and [`known_bits::Transfer`] |
//! | try your own sret policy | [`SretPolicy::custom`] |

#![warn(missing_docs)]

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

/// Runs the README's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
