//! The experiment `neighbours`: a base that lies between two valid addresses is not negative.

use hashbrown::HashMap;

use crate::dag::{Dag, Node, Value};

/// An access this far below a base says nothing of it, as the distance might wrap.
const MOST_DISTANCE: i64 = 1 << 24;

/// For each base in each space, the accesses at a constant distance: that, and their place in the block.
pub(crate) struct Neighbours(HashMap<(u32, Value), Vec<(i64, u32)>>);

impl Neighbours {
    pub fn new(dag: &Dag) -> Self {
        let mut accesses = HashMap::<_, Vec<_>>::new();
        for node in dag.ids().map(|id| &dag[id]).filter(|node| !node.is_removed()) {
            // A volatile access may be meant to go outside every object.
            if let Some((memory, address)) = node.memory().filter(|memory| !memory.volatile).zip(node.address()) {
                let (base, offset) = dag.base_and_offset(address);
                accesses.entry((memory.space, base)).or_default().push((offset, node.source.order));
            }
        }
        accesses.values_mut().for_each(|accesses| accesses.sort_unstable());
        Self(accesses)
    }

    /// Whether every run that makes `access` also makes one at `base` or a little below.
    pub fn vouch_for(&self, dag: &Dag, access: &Node, base: Value) -> bool {
        let (root, offset) = dag.base_and_offset(base);
        let all = access.memory().and_then(|memory| self.0.get(&(memory.space, root))).into_iter().flatten();
        let below = all.take_while(|&&(other, _)| other <= offset).filter(|&&(other, _)| offset - other < MOST_DISTANCE);
        let (first, order) = (below.map(|&(_, order)| order).min(), access.source.order);
        first.is_some_and(|first| first <= order || first <= dag.next_barrier(order))
    }
}
