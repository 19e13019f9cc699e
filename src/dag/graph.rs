//! The table of nodes, and the one way into it.

use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU32;
use std::ops::Index;
use std::sync::atomic::{AtomicU64, Ordering};

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::edit::{Link, NO_LINK};
use super::{Attr, CHAIN, Flags, I32, Memory, Node, NodeId, Opcode, Origin, Range, Source, Type, Value};
use crate::known_bits::Analysis;

/// The graph of one basic block.
///
/// Equal nodes are shared, so equal values have equal ids. Operands precede their users, so one
/// forward loop visits a graph without recursion. Only the crate's own passes break that order,
/// and they restore it before anyone else sees the graph.
#[derive(Debug)]
pub struct Dag<'a> {
    pub(super) arena: &'a Bump,
    pub(super) nodes: ArenaVec<'a, Node<'a>>,
    pub(super) links: ArenaVec<'a, Link>,
    pub(super) table: HashTable<NodeId, &'a Bump>,
    pub(super) root: Value,
    pub(super) generation: u32,
    identity: u64,
    /// For the few folds that depend on known bits. It is made when one first asks.
    pub(super) analysis: Option<Box<Analysis>>,
    /// Whether the crate itself builds the graph, so that only debug builds check its nodes.
    pub(super) is_trusted: bool,
    /// Stamped on each new node.
    pub(crate) source: Source,
}

/// Everything that makes two nodes equal.
#[derive(Clone, Copy)]
pub(super) struct Key<'k, 'a> {
    pub opcode: Opcode,
    pub types: &'k [Type],
    pub operands: &'k [Value],
    pub attr: Attr<'a>,
    pub range: Option<&'a Range>,
}

impl<'k, 'a> Key<'k, 'a> {
    pub fn of(node: &'k Node<'a>) -> Self {
        let Node { opcode, types, attr, range, .. } = *node;
        Self { opcode, types, operands: node.operands(), attr, range }
    }

    /// Alignment is a fact about an access rather than part of it.
    fn essential_attr(&self) -> Attr<'a> {
        match self.attr {
            Attr::Memory(memory) => Attr::Memory(Memory { align_log2: 0, ..memory }),
            attr => attr,
        }
    }

    fn equals(&self, other: &Self) -> bool {
        (self.opcode, self.operands, self.types, self.range)
            == (other.opcode, other.operands, other.types, other.range)
            && self.essential_attr() == other.essential_attr()
    }

    /// The hash to share the node under. Side effects must all happen, so they have none.
    #[inline(always)]
    pub fn hash(&self) -> Option<NonZeroU32> {
        let is_unique = match (self.opcode, self.attr) {
            // No two stores of a return are equal, and there are many, so they are not looked up.
            (_, Attr::Memory(memory)) => memory.volatile || memory.origin == Origin::Return,
            (Opcode::CopyFromReg, _) => false,
            // A piece of a value is made for the one store that needs it.
            (Opcode::Slice, _) => true,
            // A name does not say everything about an operation, such as an `fcmp`'s predicate.
            (Opcode::Opaque | Opcode::OneOf, name) if !self.operands.is_empty() => {
                name != Attr::Name(PACKED_IDS)
            }
            _ => self.types.last() == Some(&CHAIN),
        };
        if is_unique {
            return None;
        }
        let mut hasher = FxBuildHasher.build_hasher();
        hasher.write_u64(self.opcode as u64 | u64::from(self.types[0].bits()) << 8);
        for operand in self.operands {
            hasher.write_u32(operand.node.0);
        }
        match self.attr {
            Attr::None | Attr::Memory(_) => {}
            Attr::Int(bits) => hasher.write_u64(bits),
            attr => attr.hash(&mut hasher),
        }
        Some(NonZeroU32::MIN | hasher.finish() as u32)
    }
}

/// The name of the `one_of` node that is the register of all three work-item ids.
pub(crate) const PACKED_IDS: &str = "packed_ids";

/// Widens a stored hash, since the table reads both its lowest and its highest bits.
pub(super) fn spread(hash: NonZeroU32) -> u64 {
    u64::from(hash.get()) << 32 | u64::from(hash.get() >> 1)
}

impl<'a> Dag<'a> {
    /// A graph that holds only the entry token.
    pub fn new(arena: &'a Bump) -> Self {
        Self { is_trusted: false, ..Self::with_capacity(arena, 0) }
    }

    pub(crate) fn with_capacity(arena: &'a Bump, nodes: usize) -> Self {
        static GRAPHS_MADE: AtomicU64 = AtomicU64::new(0);
        let mut dag = Self {
            arena,
            nodes: ArenaVec::with_capacity_in(nodes, arena),
            links: ArenaVec::with_capacity_in(2 * nodes, arena),
            table: HashTable::with_capacity_in(nodes / 2, arena),
            root: NodeId(0).result(0),
            generation: 0,
            analysis: None,
            identity: GRAPHS_MADE.fetch_add(1, Ordering::Relaxed),
            is_trusted: true,
            source: Source::default(),
        };
        dag.make(Opcode::EntryToken, &[CHAIN], &[], Attr::None, Flags::empty());
        // One use keeps the entry token for good, and the other is the root's.
        dag.nodes[0].uses[0] = 2;
        dag
    }

    /// The chain that every other starts from.
    pub fn entry(&self) -> Value {
        NodeId(0).result(0)
    }

    /// The last chain of the block. Whatever it does not reach is dead.
    pub fn root(&self) -> Value {
        self.root
    }

    /// Makes `root` the last chain of the block.
    pub fn set_root(&mut self, root: Value) {
        *self.uses_mut(self.root) -= 1;
        *self.uses_mut(root) += 1;
        self.root = root;
    }

    /// Every node's id, in the order they were made.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + Clone + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// The type of a value.
    pub fn ty(&self, value: Value) -> Type {
        self[value].types[value.result as usize]
    }

    /// The zero-extended bits of an integer constant of at most 64 bits.
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self[value] {
            Node { opcode: Opcode::Constant, attr: Attr::Int(bits), .. } => Some(bits),
            _ => None,
        }
    }

    /// The same constant, sign-extended.
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let bits = self.as_constant(value)?;
        let spare = 64 - self.ty(value).bits();
        Some((bits << spare) as i64 >> spare)
    }

    /// Whether a value is `undef` or `poison`.
    pub fn is_undef(&self, value: Value) -> bool {
        matches!(self[value].opcode, Opcode::Undef | Opcode::Poison)
    }

    /// Tells this graph from every other, so that facts remembered of one are not given for another.
    pub(crate) fn identity(&self) -> u64 {
        self.identity
    }

    /// Changes whenever an existing node does, so that remembered facts can be dropped.
    pub(crate) fn generation(&self) -> u32 {
        self.generation
    }

    /// Finds or adds a node exactly as given, with no folding, and returns its first result.
    ///
    /// A node that is found keeps only the flags that both requests promise.
    #[inline(never)]
    pub(crate) fn make(
        &mut self,
        opcode: Opcode,
        types: &[Type],
        operands: &[Value],
        attr: Attr<'a>,
        flags: Flags,
    ) -> Value {
        self.make_inline(opcode, types, operands, attr, flags)
    }

    /// The same, for the few kinds of node that large returns make most of. With the lengths of its
    /// lists known, it has no loops.
    #[inline(always)]
    pub(crate) fn make_inline(
        &mut self,
        opcode: Opcode,
        types: &[Type],
        operands: &[Value],
        attr: Attr<'a>,
        flags: Flags,
    ) -> Value {
        self.intern(Key { opcode, types, operands, attr, range: None }, flags)
    }

    /// The node of `value` again, with the promise that its first result lies in `range`.
    pub(crate) fn with_range(&mut self, value: Value, range: Range) -> Value {
        let Node { opcode, types, attr, flags, .. } = self[value];
        let operands = self.arena.alloc_slice_copy(self[value].operands());
        self.intern(Key { opcode, types, operands, attr, range: Some(self.arena.alloc(range)) }, flags)
    }

    #[inline(always)]
    pub(super) fn intern(&mut self, key: Key<'_, 'a>, flags: Flags) -> Value {
        let shared = key.hash();
        if let Some(found) = shared.and_then(|hash| self.find(hash, key)) {
            self.keep_flags(found, flags);
            return found.result(0);
        }
        let id = NodeId(self.nodes.len() as u32);
        for (index, &operand) in key.operands.iter().enumerate() {
            self.link(operand, id, index);
        }
        self.nodes.push(Node {
            opcode: key.opcode,
            flags,
            attr: key.attr,
            types: match *key.types {
                [CHAIN] => &[CHAIN],
                [I32] => &[I32],
                _ => self.copy_of(key.types),
            },
            operands: self.copy_of(key.operands),
            range: key.range,
            source: self.source,
            divergent: self.diverges(flags, key.operands),
            removed: false,
            shared: None,
            uses: [0; 2],
            first_link: NO_LINK,
        });
        if let Some(hash) = shared {
            self.share(id, hash);
        }
        id.result(0)
    }

    /// Most lists are too short to be worth a call of `memcpy`.
    #[inline(always)]
    fn copy_of<T: Copy>(&self, items: &[T]) -> &'a mut [T] {
        match *items {
            [] => &mut [],
            [a] => self.arena.alloc([a]),
            [a, b] => self.arena.alloc([a, b]),
            [a, b, c] => self.arena.alloc([a, b, c]),
            _ => self.arena.alloc_slice_copy(items),
        }
    }

    #[inline(always)]
    pub(super) fn find(&self, hash: NonZeroU32, key: Key<'_, 'a>) -> Option<NodeId> {
        let is_equal = |&id: &NodeId| self[id].shared == Some(hash) && Key::of(&self[id]).equals(&key);
        self.table.find(spread(hash), is_equal).copied()
    }

    #[inline(always)]
    pub(super) fn share(&mut self, id: NodeId, hash: NonZeroU32) {
        self.nodes[id.index()].shared = Some(hash);
        let nodes = &self.nodes;
        self.table.insert_unique(spread(hash), id, |id| nodes[id.index()].shared.map_or(0, spread));
    }

    /// Adds promises that are known to hold.
    pub(crate) fn add_flags(&mut self, id: NodeId, flags: Flags) {
        self.nodes[id.index()].flags |= flags;
    }

    /// Drops the node's promises that are not among `flags`.
    pub(crate) fn keep_flags(&mut self, id: NodeId, flags: Flags) {
        let node = &mut self.nodes[id.index()];
        let kept = node.flags & (flags | Flags::VARIES | Flags::UNIFORM);
        if kept != node.flags {
            node.flags = kept;
            self.generation += 1;
        }
    }

    #[inline(always)]
    pub(super) fn diverges(&self, flags: Flags, operands: &[Value]) -> bool {
        let inherits = |&operand: &Value| self[operand].divergent && self.ty(operand) != CHAIN;
        flags.contains(Flags::VARIES) || !flags.contains(Flags::UNIFORM) && operands.iter().any(inherits)
    }
}

impl<'a> Index<NodeId> for Dag<'a> {
    type Output = Node<'a>;

    #[inline]
    fn index(&self, id: NodeId) -> &Node<'a> {
        &self.nodes[id.index()]
    }
}

impl<'a> Index<Value> for Dag<'a> {
    type Output = Node<'a>;

    #[inline]
    fn index(&self, value: Value) -> &Node<'a> {
        &self[value.node]
    }
}
