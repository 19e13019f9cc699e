//! The typed pointer that DXIL gives each opaque `ptr`, and the bitcode records of constant GEPs.
//!
//! ```
//! use bitdag::dxil_types::{Options, analyze};
//!
//! let ir = "define float @first(ptr %p) {\n %v = load float, ptr %p\n ret float %v\n}";
//! let report = analyze(ir, Options::default())?;
//! assert_eq!(report.to_string(), "@first: float (float*)*\n@first %p: float*\n");
//! # Ok::<(), bitdag::Error>(())
//! ```

mod classify;
mod collect;
mod gep;
mod graph;
mod report;
mod spelling;

use bumpalo::Bump;

pub use report::{GepRecord, Report, TypedValue};

use crate::Result;
use crate::syntax::ir::{Dialect, Module};

/// The switches that bring faults back. The default is LLVM with every fix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// As before PR 145758: a GEP takes the type of any alloca, not only that of an array.
    pub retype_any_alloca: bool,
    /// As before PR 154446: constant GEPs get no type, and one record code is unreadable.
    pub skip_constant_geps: bool,
    /// Constant GEPs that folding has replaced still count as users when a global's type is chosen.
    pub keep_dead_constants: bool,
}

/// Types the pointers in a module of LLVM IR text.
///
/// # Errors
/// If the IR is malformed, already has typed pointers, or gives a pointer type that nests too deeply.
pub fn analyze(ir: &str, options: Options) -> Result<Report> {
    let arena = Bump::new();
    let module = Module::parse_as(Dialect::OpaquePointers, ir, &arena)?;
    Report::new(&collect::graph(&module, options, &arena)?, options)
}
