//! What each node that LLVM prints computes, in terms of the core opcodes.
//!
//! A node is a core opcode itself, or one row in the table of its target. A row writes the node out once,
//! against [`Builder`], and both `facts` and the log checker replay what it wrote: one into a `Dag`, and the
//! other into terms.

mod amdgpu;
mod builder;
mod generic;
mod x86;

use std::sync::LazyLock;

pub(crate) use builder::{Builder, Expansion, Step, Temporary};
use hashbrown::HashMap;

use crate::dag::Opcode;

/// None if the node has other operands or results than its row expects.
type Results = Option<Vec<Temporary>>;

/// Writes out a node's results.
pub(crate) type Expand = fn(&mut Builder) -> Results;

#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// The node is this opcode, with the same operands.
    Core(Opcode),
    Composite(Expand),
}

/// A node's names in each LLVM, parted by spaces, and its meaning.
type Row = (&'static str, Meaning);

const TABLES: [&[Row]; 3] = [generic::ROWS, amdgpu::ROWS, x86::ROWS];

/// The meaning of an operation, under its present or an earlier name.
pub(crate) fn meaning_of(operation: &str) -> Option<Meaning> {
    static BY_NAME: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| {
        let rows = TABLES.into_iter().flatten();
        rows.flat_map(|&(names, meaning)| names.split(' ').map(move |name| (name, meaning))).collect()
    });
    let name = amdgpu::bare_name(operation);
    BY_NAME.get(name).copied().or_else(|| Opcode::from_name(name).map(Meaning::Core))
}
