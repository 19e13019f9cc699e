//! Three back-end faults that have nothing to do with folding. The model of folding does not use them.

pub mod dxil_types;
pub(crate) mod fault;
pub mod regprops;
pub mod rename_subregs;
