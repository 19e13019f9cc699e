//! The table of nodes, and the one way into it.

use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU32;
use std::ops::Index;

use bumpalo::Bump;
use foldhash::fast::FixedState;
use hashbrown::{HashSet, HashTable};
use smallvec::SmallVec;

use super::edit::{NO_USE, Use};
use super::{
    Attr, CHAIN, Flags, I32, Memory, Node, NodeId, Object, Opcode, Range, Reg, Signature, Source, Type, Value,
};
use crate::known_bits::Analysis;

/// The graph of one basic block.
///
/// Equal nodes are shared, so equal values have equal ids. Operands precede their users, so one
/// forward loop visits a graph without recursion. Only the crate's own passes break that order,
/// and they restore it before anyone else sees the graph.
#[derive(Debug)]
pub struct Dag<'a> {
    /// Holds the nodes' operands and types. The tables grow and are soon dropped, so they are not in it.
    pub(super) arena: &'a Bump,
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) uses: Vec<Use>,
    pub(super) table: HashTable<NodeId>,
    /// Whether `table` has the nodes. A copy rarely gains a node, so it fills the table only when it does.
    pub(super) is_indexed: bool,
    pub(super) root: Value,
    /// The nodes whose operands or flags have changed, or that were left with one use, in order.
    pub(super) edits: Vec<NodeId>,
    /// The entry token's id.
    first: NodeId,
    /// Counts the nodes that are added and the edits, from a start that no other graph has.
    version: u64,
    /// For the few folds that depend on known bits. It is made when one first asks.
    pub(super) analysis: Option<Box<Analysis>>,
    /// The depth limit of that analysis.
    pub(crate) max_depth: u32,
    /// Whether a step from a 32-bit pointer keeps `INBOUNDS`, which LLVM drops.
    pub(crate) keeps_inbounds: bool,
    /// See [`Self::rely_on_no_poison`].
    pub(super) frozen: HashSet<Reg>,
    /// Whether the crate itself builds the graph, so that only debug builds check its nodes.
    pub(super) is_trusted: bool,
    /// See [`Self::set_demote_register`].
    pub(crate) demote_register: Option<Reg>,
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

    /// Its alignment, its object and its room are facts about an access rather than part of it.
    fn essential_attr(&self) -> Attr<'a> {
        match self.attr {
            Attr::Memory(memory) => {
                Attr::Memory(Memory { align_log2: 0, object: Object::Unknown, room: 0, ..memory })
            }
            attr => attr,
        }
    }

    fn equals(&self, other: &Self) -> bool {
        (self.opcode, self.operands, self.types, self.range)
            == (other.opcode, other.operands, other.types, other.range)
            && match (self.attr, other.attr) {
                (Attr::Int(a), Attr::Int(b)) => a == b,
                _ => self.essential_attr() == other.essential_attr(),
            }
    }

    /// The hash under which CSE finds the node. A node that is never shared, such as an effect, has none.
    #[inline(always)]
    pub fn hash(&self) -> Option<NonZeroU32> {
        let is_unique = match (self.opcode.signature(), self.attr) {
            (_, Attr::Memory(memory)) => memory.volatile,
            // A name does not say everything about an operation, such as an `fcmp`'s predicate.
            (Signature::Any | Signature::Choices, _) => !self.operands.is_empty(),
            (Signature::Entry | Signature::Write | Signature::Effect, _) => true,
            _ => false,
        };
        if is_unique {
            return None;
        }
        let mut hasher = FixedState::default().build_hasher();
        hasher.write_u64(self.opcode as u64 | u64::from(self.types[0].bits()) << 8);
        for operand in self.operands {
            hasher.write_u32(operand.node.number());
        }
        match self.attr {
            Attr::None | Attr::Memory(_) => {}
            Attr::Int(bits) => hasher.write_u64(bits),
            attr => attr.hash(&mut hasher),
        }
        Some(NonZeroU32::MIN | hasher.finish() as u32)
    }
}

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
        Self { table: HashTable::with_capacity(nodes), is_indexed: true, ..Self::unindexed(arena, nodes) }
    }

    #[inline]
    pub(super) fn unindexed(arena: &'a Bump, nodes: usize) -> Self {
        let first = NodeId::first_of_new_graph();
        let mut dag = Self {
            arena,
            nodes: Vec::with_capacity(nodes),
            uses: Vec::with_capacity(2 * nodes),
            table: HashTable::new(),
            is_indexed: false,
            root: first.result(0),
            edits: Vec::new(),
            analysis: None,
            first,
            version: first.bits(),
            max_depth: Analysis::DEFAULT_DEPTH,
            frozen: HashSet::new(),
            is_trusted: true,
            keeps_inbounds: false,
            demote_register: None,
            source: Source::default(),
        };
        dag.make_apart(Opcode::EntryToken, CHAIN, &[], Flags::empty());
        // One use keeps the entry token for good, and the other is the root's.
        dag.nodes[0].uses[0] = 2;
        dag
    }

    /// The chain that every other starts from.
    pub fn entry(&self) -> Value {
        self.first.result(0)
    }

    /// The last chain of the block. Whatever it does not reach is dead.
    pub fn root(&self) -> Value {
        self.root
    }

    /// Makes `root` the last chain of the block.
    #[track_caller]
    pub fn set_root(&mut self, root: Value) {
        self.operand_ty(root);
        *self.uses_mut(self.root) -= 1;
        *self.uses_mut(root) += 1;
        self.root = root;
    }

    /// Every node's id, in the order they were made.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + Clone + use<> {
        let first = self.first;
        (0..self.nodes.len() as u32).map(move |number| first.numbered(number))
    }

    pub(crate) fn id(&self, index: usize) -> NodeId {
        self.first.numbered(index as u32)
    }

    #[inline]
    pub(crate) fn owns(&self, id: NodeId) -> bool {
        id.counted_from(self.first) >> 32 == 0
    }

    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        if value.result == 0 { self[value].ty } else { self[value].types[value.result as usize] }
    }

    /// The zero-extended bits of an integer constant of at most 64 bits.
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self[value] {
            Node { opcode: Opcode::Constant, attr: Attr::Int(bits), .. } => Some(bits),
            _ => None,
        }
    }

    /// The sign-extended bits of an integer constant of at most 64 bits.
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let bits = self.as_constant(value)?;
        let spare = 64 - self.ty(value).bits();
        Some((bits << spare) as i64 >> spare)
    }

    /// Whether a value is `undef` or `poison`.
    pub fn is_undef(&self, value: Value) -> bool {
        matches!(self[value].opcode, Opcode::Undef | Opcode::Poison)
    }

    /// Tells this graph, as it is now, from every other, so that facts remembered of one are not given for another.
    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    /// Grows whenever an existing node changes, so that the facts which rest on it can be dropped.
    pub(crate) fn edits(&self) -> &[NodeId] {
        &self.edits
    }

    pub(crate) fn mark_as_edited(&mut self, id: NodeId) {
        self.edits.push(id);
        self.version += 1;
    }

    /// Finds or adds a node exactly as given, with no folding, and returns its first result.
    ///
    /// A node that is found keeps only the flags of both requests.
    pub(crate) fn make(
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

    pub(super) fn intern(&mut self, key: Key<'_, 'a>, flags: Flags) -> Value {
        debug_assert_eq!(self.check(key.opcode, key.types, key.operands, key.attr), Ok(()));
        if !self.is_indexed {
            self.index_nodes();
        }
        let shared = key.hash();
        if let Some(found) = shared.and_then(|hash| self.find(hash, key)) {
            self.keep_flags(found, flags);
            if let Attr::Memory(new) = key.attr {
                self.refine_alignment(found, new.align_log2);
            }
            return found.result(0);
        }
        self.push(key, flags, shared)
    }

    #[cold]
    fn index_nodes(&mut self) {
        self.is_indexed = true;
        for id in self.ids() {
            if let Some(hash) = Key::of(&self[id]).hash() {
                self.share(id, hash);
            }
        }
    }

    /// A node of its own, even if an equal one exists, whose flags thus stay as they are.
    pub(crate) fn make_apart(&mut self, opcode: Opcode, ty: Type, operands: &[Value], flags: Flags) -> Value {
        self.push(Key { opcode, types: &[ty], operands, attr: Attr::None, range: None }, flags, None)
    }

    #[inline(always)]
    fn push(&mut self, key: Key<'_, 'a>, flags: Flags, shared: Option<NonZeroU32>) -> Value {
        let id = self.id(self.nodes.len());
        let first_operand = self.uses.len() as u32;
        for &operand in key.operands {
            self.add_use(operand, id);
        }
        self.version += 1;
        self.nodes.push(Node {
            opcode: key.opcode,
            flags,
            attr: key.attr,
            ty: key.types[0],
            types: match *key.types {
                [CHAIN] => &[CHAIN],
                [I32] => &[I32],
                [I32, CHAIN] => &[I32, CHAIN],
                _ => self.copy_of(key.types),
            },
            operands: self.copy_of(key.operands),
            range: key.range,
            source: self.source,
            serial: id.number(),
            divergent: self.diverges(flags, key.operands),
            removed: false,
            shared: None,
            uses: [0; 2],
            latest_use: NO_USE,
            first_operand,
        });
        if let Some(hash) = shared {
            self.share(id, hash);
        }
        id.result(0)
    }

    /// Most lists are too short to be worth a call of `memcpy`.
    fn copy_of<T: Copy>(&self, items: &[T]) -> &'a mut [T] {
        match *items {
            [] => &mut [],
            [a] => self.arena.alloc([a]),
            [a, b] => self.arena.alloc([a, b]),
            [a, b, c] => self.arena.alloc([a, b, c]),
            _ => self.arena.alloc_slice_copy(items),
        }
    }

    pub(super) fn find(&self, hash: NonZeroU32, key: Key<'_, 'a>) -> Option<NodeId> {
        let is_equal = |&id: &NodeId| self[id].shared == Some(hash) && Key::of(&self[id]).equals(&key);
        self.table.find(spread(hash), is_equal).copied()
    }

    pub(super) fn share(&mut self, id: NodeId, hash: NonZeroU32) {
        self.nodes[id.index()].shared = Some(hash);
        let nodes = &self.nodes;
        self.table.insert_unique(spread(hash), id, |id| nodes[id.index()].shared.map_or(0, spread));
    }

    /// The results of the same access at another address. To whoever runs the graph before and after
    /// the change, it is the same operation.
    pub(crate) fn readdressed(&mut self, access: NodeId, address: Value) -> SmallVec<[Value; 2]> {
        let Node { opcode, types, attr, flags, serial, range, .. } = self[access];
        let mut operands = self[access].operands().to_vec();
        operands.pop();
        operands.push(address);
        let plain = self.make(opcode, types, &operands, attr, flags);
        let new = range.map_or(plain, |&range| self.with_range(plain, range)).node;
        self.nodes[new.index()].serial = serial;
        new.results(types.len()).collect()
    }

    /// Adds flags that are known to hold.
    pub(crate) fn add_flags(&mut self, id: NodeId, flags: Flags) {
        self.nodes[id.index()].flags |= flags;
    }

    /// Records that an access is better aligned than it says.
    pub(crate) fn refine_alignment(&mut self, id: NodeId, align_log2: u8) {
        if let Attr::Memory(memory) = &mut self.nodes[id.index()].attr {
            memory.align_log2 = memory.align_log2.max(align_log2);
        }
    }

    /// Gives a node of a finished graph the promise that its first result lies in `range`.
    pub(crate) fn set_range(&mut self, id: NodeId, range: Range) {
        self.nodes[id.index()].range = Some(self.arena.alloc(range));
    }

    pub(crate) fn set_room(&mut self, access: NodeId, room: u16) {
        if let Attr::Memory(memory) = &mut self.nodes[access.index()].attr {
            memory.room = room;
        }
    }

    /// Drops the node's poison-generating flags that are not among `flags`.
    pub(crate) fn keep_flags(&mut self, id: NodeId, flags: Flags) {
        let node = &mut self.nodes[id.index()];
        let kept = node.flags & (flags | Flags::VARIES | Flags::UNIFORM);
        if kept != node.flags {
            node.flags = kept;
            self.mark_as_edited(id);
        }
    }

    pub(super) fn diverges(&self, flags: Flags, operands: &[Value]) -> bool {
        let inherits = |&operand: &Value| self[operand].divergent && self.ty(operand) != CHAIN;
        flags.contains(Flags::VARIES) || !flags.contains(Flags::UNIFORM) && operands.iter().any(inherits)
    }
}

/// # Panics
/// If the id is from another graph.
impl<'a> Index<NodeId> for Dag<'a> {
    type Output = Node<'a>;

    #[inline]
    fn index(&self, id: NodeId) -> &Node<'a> {
        // One comparison checks both the graph and the bounds.
        let node = usize::try_from(id.counted_from(self.first)).ok().and_then(|index| self.nodes.get(index));
        node.expect("the id is from another graph")
    }
}

impl<'a> Index<Value> for Dag<'a> {
    type Output = Node<'a>;

    #[inline]
    fn index(&self, value: Value) -> &Node<'a> {
        &self[value.node]
    }
}
