//! The experiment `neighbours`: a base that lies between two valid addresses is not negative.

use hashbrown::HashMap;

use crate::dag::{Barriers, Dag, Node, Value};

/// Larger constants are left alone, so that no distance wraps.
const OFFSETS: std::ops::Range<i64> = -(1 << 24)..1 << 24;

pub(crate) struct Neighbours {
    /// For each space and base, the constants that accesses add to it, in rising order. Each has the
    /// earliest place in the block of an access with that constant or a smaller one.
    accesses: HashMap<(u32, Value), Vec<(i64, u32)>>,
    barriers: Barriers,
}

impl Neighbours {
    pub(super) fn new(dag: &Dag) -> Self {
        let mut accesses = HashMap::<_, Vec<_>>::new();
        for node in dag.ids().map(|id| &dag[id]).filter(|node| !node.is_removed()) {
            // A volatile access may be meant to go outside every object.
            if let Some((memory, address)) =
                node.memory().filter(|memory| !memory.volatile).zip(node.address())
                && let (base, offset) = dag.base_and_offset(address)
                && OFFSETS.contains(&offset)
            {
                accesses.entry((memory.space, base)).or_default().push((offset, node.source.order));
            }
        }
        for accesses in accesses.values_mut() {
            accesses.sort_unstable();
            (1..accesses.len())
                .for_each(|index| accesses[index].1 = accesses[index].1.min(accesses[index - 1].1));
        }
        Self { accesses, barriers: Barriers::new(dag) }
    }

    /// Whether every run that makes `access` also makes one at `base` or a little below.
    pub(super) fn vouch_for(&self, dag: &Dag, access: &Node, base: Value) -> bool {
        let (root, offset) = dag.base_and_offset(base);
        let all = access.memory().and_then(|memory| self.accesses.get(&(memory.space, root)));
        let below = all.and_then(|all| all[..all.partition_point(|&(other, _)| other <= offset)].last());
        OFFSETS.contains(&offset)
            && below.is_some_and(|&(_, first)| first <= self.barriers.next(access.source.order))
    }
}
