//! Simulates how LLVM's SelectionDAG propagates known bits, and so predicts, explains and checks
//! which AMDGPU memory accesses fold their constant offset into the instruction.
//!
//! The functions take LLVM IR as text and return a report. They start no program and print nothing.
//! This function returns its value through a hidden sret pointer, whose known bits LLVM 22 loses:
//!
//! ```
//! use bitdag::{Llvm, Options, SretPolicy};
//!
//! let ir = "define <33 x i32> @f() { ret <33 x i32> zeroinitializer }";
//! let mut options = Options::released(Llvm::V22);
//! assert_eq!(bitdag::fold(ir, &options)?.function("f").unwrap().folded(), 0);
//!
//! // With a patch that keeps those bits, every store but the one at offset 0 has an immediate.
//! options.sret = SretPolicy::LiveOut;
//! assert_eq!(bitdag::fold(ir, &options)?.function("f").unwrap().folded(), 32);
//! # Ok::<(), bitdag::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | ask about IR text | [`fold`], [`compare`], [`explain()`], [`verify()`] and [`dump`], with [`Options`] |
//! | build a graph by hand | [`dag::Dag`], then [`known_bits::Analysis`], [`select()`] or [`dump_dag`] |
//! | test the sret fix on such a graph | [`dag::Dag::set_demote_register`], then [`demote_register`] |
//! | use transfer functions alone | [`known_bits::KnownBits`] and [`known_bits::Transfer`] |
//! | find a patch worth writing | [`survey()`], then [`Options::with`] and [`prove()`] |
//! | check the machine code that `llc` selects | [`validate()`] |
//! | read what a real LLVM printed | [`facts::find`], [`explain_log`] and [`check_log`] |
//! | try your own sret policy or known-bits rule | [`SretPolicy::custom`], [`known_bits::Rule`] |

#![warn(missing_docs)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod codegen;
mod commands;
pub mod dag;
mod driver;
pub mod known_bits;
pub mod lowering;
mod neighbours;
pub mod report;
mod semantics;
mod support;
mod syntax;
mod targets;
#[cfg(feature = "cli")]
mod viewer;

pub use codegen::pipeline::{CostKind, Options, Passes, Stage};
pub use codegen::select::Reason;
pub use commands::diff::diff;
pub use commands::dump::dump;
pub use commands::explain::explain;
pub use commands::facts;
pub use commands::fold::{compare, fold};
pub use commands::handmade::{Selection, demote_register, dump_dag, explain_dag, select, verify_dag};
pub use commands::logs::{check_log, explain_log};
pub use commands::prove::prove;
pub use commands::survey::survey;
pub use commands::validate::{Validator, validate};
pub use commands::verify::{Sampling, verify};
pub use known_bits::Precision;
pub use lowering::{Assertion, Assumption, SretPolicy};
pub use neighbours::fault::Fault;
pub use neighbours::{dxil_types, regprops, rename_subregs};
pub use semantics::terms::solver::Solver;
pub use support::error::{Error, Result};
pub use support::experiment::{Experiment, Experiments};
pub use targets::{Cpu, Form, Llvm, Space};

/// Runs the README's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// And those of the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
