//! Three other back-end faults. They use the readers and the types, and nothing uses them.

pub mod dxil_types;
pub(crate) mod fault;
pub mod regprops;
pub mod rename_subregs;
