//! Where an access lies, and whether two may touch the same bytes.

use crate::codegen::combine::Combiner;
use crate::dag::{Attr, Dag, Memory, NodeId, Opcode, Origin, Value};
use crate::targets::{Feature, Subtarget};

/// What an address is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Base {
    Value(Value),
    /// The start of the incoming arguments, whose slots have fixed places.
    ArgumentArea,
}

/// Some bytes of memory: LLVM's `BaseIndexOffset`, and a size.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    base: Base,
    /// The stack slot or the global that the base is, or is a variable offset from.
    object: Option<Base>,
    pub start: i64,
    pub end: i64,
}

impl Extent {
    #[inline]
    pub fn new(combiner: &Combiner, address: Value, bytes: u64) -> Self {
        let dag = &*combiner.dag;
        let (value, offset) = dag.base_and_offset(address);
        let placed =
            |value: Value| match dag.as_slot(value).and_then(|slot| combiner.frame.stack[slot].offset) {
                Some(offset) => (Base::ArgumentArea, offset as i64),
                None => (Base::Value(value), 0),
            };
        let root = if dag[value].is_any_add() { dag[value].operands()[0] } else { value };
        let is_object = matches!(dag[root].opcode(), Opcode::FrameIndex | Opcode::GlobalAddress);
        let (base, start) = placed(value);
        let start = start.wrapping_add(offset);
        let object = is_object.then(|| placed(root).0);
        Self { base, object, start, end: start.saturating_add_unsigned(bytes) }
    }

    /// All of the stack object whose life a marker starts or ends.
    pub fn of_lifetime(combiner: &Combiner, marker: NodeId) -> Option<Self> {
        let address = combiner.dag[marker].operands()[1];
        Some(Self::new(combiner, address, combiner.frame.stack[combiner.dag.as_slot(address)?].bytes))
    }

    pub fn has_base_of(&self, other: &Self) -> bool {
        self.base == other.base
    }

    pub fn is_in_object(&self) -> bool {
        self.object.is_some()
    }

    /// Whether the base is `undef` or `poison`.
    pub fn is_nowhere(&self, dag: &Dag) -> bool {
        matches!(self.base, Base::Value(base) if dag.is_undef(base))
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.has_base_of(other) && self.start <= other.start && other.end <= self.end
    }

    /// LLVM's `computeAliasing`: whether the two overlap, if their addresses alone tell.
    pub fn overlaps(&self, other: &Self) -> Option<bool> {
        if self.has_base_of(other) {
            return Some(self.start < other.end && other.start < self.end);
        }
        (self.object? != other.object?).then_some(false)
    }
}

/// A load or a store that is not atomic. LLVM has other nodes for the atomic ones, and few combines of them.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub node: NodeId,
    pub chain: Value,
    /// None for a load.
    pub stored: Option<Value>,
    pub address: Value,
    pub memory: Memory,
    pub extent: Extent,
}

impl Access {
    #[inline]
    pub fn of(combiner: &Combiner, id: NodeId) -> Option<Self> {
        let (Opcode::Load | Opcode::Store, Attr::Memory(memory), &[chain, ref stored @ .., address]) =
            (combiner.dag[id].opcode(), combiner.dag[id].attr(), combiner.dag[id].operands())
        else {
            return None;
        };
        if memory.is_atomic() {
            return None;
        }
        let extent = Extent::new(combiner, address, memory.ty.bytes().into());
        Some(Self { node: id, chain, stored: stored.first().copied(), address, memory, extent })
    }

    pub fn is_load(&self) -> bool {
        self.stored.is_none()
    }

    /// LLVM's `isSimple`: neither volatile nor atomic.
    pub fn is_simple(&self) -> bool {
        !self.memory.volatile
    }

    /// A load's value, or a store's chain.
    pub fn first_result(&self) -> Value {
        self.node.result(0)
    }

    /// The chain that the access produces.
    pub fn after(&self) -> Value {
        self.node.result(self.is_load().into())
    }

    pub fn has_base_of(&self, other: &Self) -> bool {
        self.memory.space == other.memory.space && self.extent.has_base_of(&other.extent)
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.memory.space == other.memory.space && self.extent.contains(&other.extent)
    }

    /// LLVM's `mayAlias`.
    pub fn may_alias(&self, other: &Self, target: &Subtarget) -> bool {
        if self.address == other.address || self.memory.volatile && other.memory.volatile {
            return true;
        }
        if self.memory.invariant && !other.is_load() || other.memory.invariant && !self.is_load() {
            return false;
        }
        self.extent.overlaps(&other.extent).unwrap_or_else(|| {
            // Alias analysis is asked about pointers of the IR, and other accesses have none.
            let knows_spaces = target.has(Feature::TARGET_ALIAS_ANALYSIS)
                && [self, other].iter().all(|it| it.memory.origin == Origin::Ir);
            !(self.memory.object.is_apart_from(other.memory.object)
                || knows_spaces && self.memory.is_in_another_space(other.memory))
        })
    }
}

impl Combiner<'_, '_> {
    pub(super) fn as_load(&self, value: Value) -> Option<Access> {
        (self.dag[value].opcode() == Opcode::Load).then(|| Access::of(self, value.node))?
    }

    /// Whether a value is a load that legalisation turns into several 32-bit lanes.
    pub(in crate::codegen::combine) fn is_wide_load(&self, value: Value) -> bool {
        self.dag[value].opcode() == Opcode::Load && self.dag.ty(value).bits() > 32
    }

    pub(super) fn as_store(&self, chain: Value) -> Option<Access> {
        (self.dag[chain].opcode() == Opcode::Store).then(|| Access::of(self, chain.node))?
    }

    /// Builds the node for `access`, which is an edited copy of an access in the graph.
    pub(super) fn rebuild(&mut self, access: &Access) -> Access {
        let Access { node, chain, address, memory, .. } = *access;
        self.dag.source = self.dag[node].source;
        let new = match (access.stored, self.dag[node].range) {
            (Some(stored), _) => self.dag.store(chain, stored, address, memory),
            (None, range) => {
                let plain = self.dag.load(chain, address, self.dag.ty(access.first_result()), memory);
                range.map_or(plain, |&range| self.dag.with_range(plain, range))
            }
        };
        Access { node: new.node, ..*access }
    }
}
