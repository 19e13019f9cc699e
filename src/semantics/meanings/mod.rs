//! What each node that LLVM prints computes, in terms of the core opcodes.
//!
//! A node is a core opcode itself, or one row in the table of its target. A row writes the node out once,
//! against [`Builder`], and both `facts` and the log checker replay what it wrote: one into a `Dag`, and the
//! other into terms.

mod aarch64;
mod amdgpu;
mod builder;
mod flags;
mod generic;
mod others;
mod recognition;
mod riscv;
mod shapes;
#[cfg(test)]
mod tests;
mod x86;

use std::sync::LazyLock;

pub(crate) use amdgpu::bare_name;
pub(crate) use builder::{Builder, Expansion, Step, Temporary};
use hashbrown::HashMap;

use crate::dag::Opcode;
use crate::targets::Architecture;

/// None if the node has other operands or results than its row expects.
type Results = Option<Vec<Temporary>>;

/// Writes out a node's results.
pub(crate) type Expand = fn(&Builder) -> Results;

#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// The node is this opcode, with the same operands.
    Core(Opcode),
    /// An expansion that `computeKnownBits` follows, but for the steps that it marks as unseen.
    Composite(Expand),
    /// An expansion that only the log checker follows, as it does the next two.
    Value(Expand),
    /// A branch to the node's block, if the one bit that this expands to is set.
    Branch(Expand),
    /// A load. The expansion's one operand is the integer that it finds in memory.
    Loaded(Expand),
    Special(Behaviour),
}

/// What a node does that the core opcodes cannot express. To known bits, such a node is opaque.
#[derive(Clone, Copy)]
pub(crate) enum Behaviour {
    /// It only names a register.
    RegisterName,
    CompareAndBranch,
    /// It only hands its chain on, with a note for a debugger.
    Annotation,
    /// The address of a constant or a jump table that the back end keeps in memory.
    Pool,
    /// The address of the symbol, the constant pool or the jump table in its last operand.
    Address(Relocation),
    /// A jump to where a table's entry leads. Its operands are the table's address and the entry's index.
    TableJump,
    /// Where a table's entry leads. Its first operands are those of a `TableJump`.
    TableDestination,
    /// A jump to an address.
    IndirectJump,
    /// An operation on floats, or a conversion, which works lane by lane.
    Float,
    /// An uninterpreted function, which has this name whatever each stage calls it.
    Function(&'static str),
    /// It reads one of the inputs that a kernel gets in a register, such as a work group's id.
    KernelInput,
    /// It takes its value from another lane, a word at a time.
    AcrossLanes(&'static str),
    /// The mask of the lanes in which its operand is true.
    Ballot,
    /// The mask of the lanes in which a comparison holds.
    CompareMask,
    /// The `if`, `else` or `loop` of a region that only some lanes run.
    DivergentBranch(&'static str),
    /// An atomic load, store or update.
    Atomic,
    CompareAndSwap,
    /// It sees and may change all memory, as a call or a fence does.
    Barrier,
    /// An access through a buffer resource.
    Buffer,
}

/// The form in which a node takes an address.
#[derive(Clone, Copy)]
pub(crate) struct Relocation {
    /// The target flags that are printed after the symbol.
    pub flag: &'static str,
    /// The name and the symbol's flags of a first operand that has the high bits of the same address.
    pub high: Option<(&'static str, &'static str)>,
}

impl Relocation {
    const WHOLE: Self = Self { flag: "", high: None };
}

/// A node's names in each LLVM, parted by spaces, and its meaning. A `*` in a name stands for any text, and a name that
/// starts with `::` follows the target's prefix.
type Row = (&'static str, Meaning);

const TARGETS: [(Architecture, &[Row]); 4] = [
    (Architecture::AMDGPU, amdgpu::ROWS),
    (aarch64::ARCHITECTURE, aarch64::ROWS),
    (riscv::ARCHITECTURE, riscv::ROWS),
    (x86::ARCHITECTURE, x86::ROWS),
];

/// The rows of one target, with the generic ones.
struct Table {
    by_name: HashMap<&'static str, Meaning>,
    /// The text before and after the `*` of each name that has one. These are tried in order if no name matches
    /// exactly.
    patterns: Vec<((&'static str, &'static str), Meaning)>,
}

impl Table {
    fn new(own_rows: &[Row]) -> Self {
        let rows = own_rows.iter().chain(generic::ROWS);
        let named = rows.flat_map(|&(names, meaning)| names.split(' ').map(move |name| (name, meaning)));
        let patterns = named.clone().filter_map(|(name, meaning)| Some((name.split_once('*')?, meaning)));
        Self { by_name: named.collect(), patterns: patterns.collect() }
    }
}

/// The meaning of an operation on a target, under its present or an earlier name.
pub(crate) fn meaning_of(operation: &str, architecture: Architecture) -> Option<Meaning> {
    static GENERIC: LazyLock<Table> = LazyLock::new(|| Table::new(&[]));
    static OWN: LazyLock<HashMap<&str, Table>> =
        LazyLock::new(|| TARGETS.into_iter().map(|(it, rows)| (it.prefix, Table::new(rows))).collect());
    let (table, name) = (OWN.get(architecture.prefix).unwrap_or(&GENERIC), bare_name(operation));
    let name = name.strip_prefix(architecture.prefix).and_then(|it| it.strip_prefix("ISD")).unwrap_or(name);
    let matches = |(start, end): (&str, &str)| name.starts_with(start) && name.ends_with(end);
    (table.by_name.get(name).copied())
        .or_else(|| Opcode::from_name(name).map(Meaning::Core))
        .or_else(|| table.patterns.iter().find(|row| matches(row.0)).map(|row| row.1))
}
