//! Nodes, and the small ids that name them.

use std::fmt;
use std::num::{NonZeroU32, NonZeroU64};
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Memory, Opcode, Predicate, Range, Type};

/// A node of one [`Dag`](super::Dag). It prints as `t7`.
// The high half tells the ids of one graph from those of another. As one word, it stays in a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(NonZeroU64);

impl NodeId {
    /// Keeps every id from zero, so that an `Option` of one takes no more room.
    const MARK: NonZeroU64 = NonZeroU64::new(1 << 63).unwrap();

    /// The first id of a graph, which no other graph has.
    pub(super) fn first_of_new_graph() -> Self {
        static GRAPHS_MADE: AtomicU64 = AtomicU64::new(0);
        Self(Self::MARK | GRAPHS_MADE.fetch_add(1, Ordering::Relaxed) << 32)
    }

    /// Never zero, and 2^32 apart from one graph to the next.
    pub(super) fn bits(self) -> u64 {
        self.0.get()
    }

    /// The id with this number in the graph whose first id is `self`.
    #[inline]
    pub(super) fn numbered(self, number: u32) -> Self {
        Self(self.0 | u64::from(number))
    }

    /// The number of this id in the graph that starts with `first`. An id of another graph gives 2^32 or more.
    #[inline]
    pub(super) fn counted_from(self, first: Self) -> u64 {
        self.0.get() ^ first.0.get()
    }

    #[inline]
    pub(crate) fn number(self) -> u32 {
        self.0.get() as u32
    }

    /// The number after the `t`.
    pub fn index(self) -> usize {
        self.number() as usize
    }

    /// One of this node's results.
    pub fn result(self, result: u32) -> Value {
        Value { node: self, result }
    }

    /// This node's first `count` results.
    pub(crate) fn results(self, count: usize) -> impl Iterator<Item = Value> {
        (0..count as u32).map(move |result| self.result(result))
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.number())
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let graph = self.0.get() << 1 >> 33;
        f.debug_struct("NodeId").field("number", &self.number()).field("graph", &graph).finish()
    }
}

/// One result of a node. It prints as `t7`, or `t7:1` past the first result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value {
    /// The node that computes it.
    pub node: NodeId,
    /// Which of its results.
    pub result: u32,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.result {
            0 => self.node.fmt(f),
            result => write!(f, "{}:{result}", self.node),
        }
    }
}

/// A virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u32);

/// A stack slot, with what the target knows about its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// LLVM's frame index; negative for the caller's argument area.
    pub index: i32,
    /// The address's known trailing zeros.
    pub align_log2: u8,
    /// The address's known leading zeros.
    pub high_zeros: u8,
}

/// What a node holds besides operands. Each [`Opcode`] says which it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attr<'a> {
    /// Nothing.
    None,
    /// A number, or the zero-extended bits of a constant.
    Int(u64),
    /// The bits of a constant wider than 64, least significant word first, with no spare words.
    Wide(&'a [u64]),
    /// The width that a value is extended from.
    From(u32),
    /// A register.
    Reg(Reg),
    /// A stack slot.
    Slot(Slot),
    /// A comparison.
    Predicate(Predicate),
    /// The lane that each result lane copies; negative for an undefined one.
    Mask(&'a [i32]),
    /// A memory operand.
    Memory(Memory),
    /// The name of an operation that has no opcode of its own.
    Name(&'a str),
    /// The operation that a node stands for.
    Operation(Opcode),
}

bitflags::bitflags! {
    /// LLVM's `SDNodeFlags`, and divergence. A result that breaks a flag such as `NUW` is poison.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// No unsigned wrap.
        const NUW = 1;
        /// No signed wrap.
        const NSW = 1 << 1;
        /// No set bit is shifted or divided away.
        const EXACT = 1 << 2;
        /// The operands share no set bit.
        const DISJOINT = 1 << 3;
        /// The operand is not negative.
        const NNEG = 1 << 4;
        /// The result may differ between lanes of a wave even if no operand does.
        const VARIES = 1 << 5;
        /// The result is the same in all lanes of a wave, whatever the operands are.
        const UNIFORM = 1 << 6;
        /// The pointer and the sum lie in one object.
        const INBOUNDS = 1 << 7;
    }
}

/// The instruction that a node comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Source {
    /// Its line in the input, or 0.
    pub line: u32,
    /// Its place in the block. Accesses with one `order` are independent of each other.
    pub order: u32,
}

/// One operation, with its operands and the types of its results.
#[derive(Debug)]
pub struct Node<'a> {
    pub(crate) opcode: Opcode,
    pub(crate) flags: Flags,
    pub(crate) attr: Attr<'a>,
    pub(crate) types: &'a [Type],
    /// The first of `types`, which is the one that is mostly asked for.
    pub(crate) ty: Type,
    pub(super) operands: &'a mut [Value],
    /// What the IR promises about the first result. LLVM reads it on loads alone.
    pub(crate) range: Option<&'a Range>,
    pub(crate) source: Source,
    /// The number that it got when it was made, which a compacted copy keeps.
    pub(crate) serial: u32,
    pub(crate) divergent: bool,
    pub(super) removed: bool,
    /// Its hash, while it is in the table of shared nodes.
    pub(super) shared: Option<NonZeroU32>,
    /// How often the first result is used, and how often the others are.
    pub(super) uses: [u32; 2],
    /// The latest use of any of its results, and the place of its own first operand, among the graph's uses.
    pub(super) latest_use: u32,
    pub(super) first_operand: u32,
}

impl<'a> Node<'a> {
    /// What it computes.
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// Its flags.
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// What it holds besides operands.
    pub fn attr(&self) -> Attr<'a> {
        self.attr
    }

    /// The type of each result.
    pub fn types(&self) -> &'a [Type] {
        self.types
    }

    /// The values it reads.
    pub fn operands(&self) -> &[Value] {
        self.operands
    }

    /// The memory operand of an access.
    pub fn memory(&self) -> Option<Memory> {
        match self.attr {
            Attr::Memory(memory) => Some(memory),
            _ => None,
        }
    }

    /// The address of an access, or its offset in a buffer.
    pub fn address(&self) -> Option<Value> {
        self.memory().and(self.operands.last().copied())
    }

    /// The register of a `CopyToReg`.
    pub(crate) fn register_written(&self) -> Option<Reg> {
        match (self.opcode, self.attr) {
            (Opcode::CopyToReg, Attr::Reg(reg)) => Some(reg),
            _ => None,
        }
    }

    /// Whether it is an `add` or a `ptradd`.
    pub(crate) fn is_any_add(&self) -> bool {
        matches!(self.opcode, Opcode::Add | Opcode::PtrAdd)
    }

    pub(crate) fn is_removed(&self) -> bool {
        self.removed
    }
}
