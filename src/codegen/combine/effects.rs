//! A block's effects on memory in program order, and which of them may touch the same bytes.
//!
//! LLVM finds this out by rewriting chains. Asking the list gives the same answers within the same
//! reach, and leaves the chains as they were built.

use crate::dag::{CHAIN, Dag, Memory, NodeId, Opcode, PRIVATE, Value};

/// How many effects LLVM looks back over for one that a load or a store depends on.
pub(super) const REACH: usize = 18;

#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub memory: Memory,
    pub base: Value,
    pub offset: i64,
}

impl Access {
    pub fn of(dag: &Dag, id: NodeId) -> Option<Self> {
        let (base, offset) = dag.base_and_offset(dag[id].address()?);
        Some(Self { memory: dag[id].memory()?, base, offset })
    }

    pub fn end(&self) -> i64 {
        self.offset.saturating_add(self.memory.ty.bytes().into())
    }

    /// Whether the rules about private memory may remove or merge it.
    pub fn is_plain_private(&self) -> bool {
        self.memory.space == PRIVATE && !self.memory.volatile
    }

    pub fn has_base_of(&self, other: &Self) -> bool {
        self.base == other.base && self.memory.space == other.memory.space
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.has_base_of(other) && self.offset <= other.offset && other.end() <= self.end()
    }

    /// Address spaces play no part: the selector on its own lacks the target's alias analysis.
    pub fn may_alias(&self, other: &Self) -> bool {
        if self.has_base_of(other) {
            return self.offset < other.end() && other.offset < self.end();
        }
        !self.memory.object.is_apart_from(other.memory.object)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Load(Access),
    Store(Access),
    /// The end of the life of the object at this address.
    End(Value),
    /// A call or the like, which may touch anything.
    Barrier,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Effect {
    pub node: NodeId,
    pub order: u32,
    pub kind: Kind,
}

/// The block's effects in order; none if its private accesses all belong to one instruction and
/// `within_one` is not set.
pub(super) fn list(dag: &Dag, within_one: bool) -> Vec<Effect> {
    let live = || dag.ids().filter(|&id| !dag[id].is_removed());
    let is_private = |&id: &NodeId| dag[id].opcode() == Opcode::LifetimeEnd || dag[id].is_private_access();
    let mut orders = live().filter(is_private).map(|id| dag[id].source.order);
    let first = orders.next();
    if !orders.any(|order| within_one || Some(order) != first) {
        return Vec::new();
    }
    let mut effects: Vec<_> = live()
        .filter_map(|id| {
            let node = &dag[id];
            let kind = match node.opcode() {
                Opcode::Load => Kind::Load(Access::of(dag, id)?),
                Opcode::Store => Kind::Store(Access::of(dag, id)?),
                Opcode::LifetimeEnd => Kind::End(node.operands()[1]),
                Opcode::Opaque if node.types().last() == Some(&CHAIN) => Kind::Barrier,
                _ => return None,
            };
            Some(Effect { node: id, order: node.source.order, kind })
        })
        .collect();
    // A call follows the stores of its own arguments.
    effects.sort_by_key(|effect| (effect.order, matches!(effect.kind, Kind::Barrier)));
    effects
}
