//! The experiment `neighbours`: a base that lies between two valid addresses is not negative.
//!
//! `CodeGenPrepare` copies an address into each block that uses it, so sums are compared by their parts.

use hashbrown::HashMap;

use super::cone::Cone;
use super::{BlockValue, Flow};
use crate::dag::{Barriers, NodeId, Opcode, Value};
use crate::targets::is_segment;

/// Larger constants are left alone, so that no distance wraps.
const OFFSETS: std::ops::Range<i64> = -(1 << 24)..1 << 24;
/// Of the blocks that access one base, this many can vouch for the others.
const MOST_BLOCKS: usize = 32;

/// Two values have the same identity only if they are equal wherever both are computed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    Constant(u64),
    Node(Value),
}

/// The accesses of one block at one base: each one's place in the block, its constant and its node.
type Group = Vec<(u32, i64, NodeId)>;

/// For an access, how far below its address lies that of another which every run makes too.
pub(super) fn distances(flow: &Flow, cone: &Cone) -> HashMap<NodeId, i64> {
    let identities = identities(flow, cone);
    let (mut distances, mut earlier) = (HashMap::new(), HashMap::<_, Vec<(usize, i64)>>::new());
    for (block, dag) in cone.blocks.iter().map(|&block| (block, flow.dag(block))) {
        let (mut groups, barriers) = (HashMap::<_, Group>::new(), Barriers::new(dag));
        for (id, node) in dag.ids().map(|id| (id, &dag[id])) {
            if let Some((memory, address)) =
                node.memory().filter(|it| is_segment(it.space)).zip(node.address())
                && let (base, offset) = dag.base_and_offset(address)
                && OFFSETS.contains(&offset)
            {
                let base = identities.get(&base).copied().unwrap_or(Identity::Node(base));
                groups.entry((memory.space, base)).or_default().push((node.source.order, offset, id));
            }
        }
        for (key, mut group) in groups {
            group.sort_unstable();
            let blocks = earlier.entry(key).or_default();
            let above = blocks.iter().filter(|&&(above, _)| flow.cfg.dominates(above, block));
            let mut lowest = above.map(|&(_, offset)| offset).min().unwrap_or(OFFSETS.end);
            // A volatile access may be meant to go outside every object.
            let mut witnesses =
                group.iter().filter(|&&(.., id)| dag[id].memory().is_some_and(|it| !it.volatile)).peekable();
            for &(order, offset, id) in &group {
                while let Some(witness) = witnesses.next_if(|witness| witness.0 <= barriers.next(order)) {
                    lowest = lowest.min(witness.1);
                }
                distances.insert(id, offset - lowest);
            }
            blocks.extend((blocks.len() < MOST_BLOCKS).then_some((block, lowest)));
        }
    }
    distances
}

/// The identity of each value. A value that is not listed has `Identity::Node` of itself.
fn identities(flow: &Flow, cone: &Cone) -> HashMap<Value, Identity> {
    let (mut identities, mut operations, mut registers) = (HashMap::new(), HashMap::new(), HashMap::new());
    for (block, dag) in cone.blocks.iter().map(|&block| (block, flow.dag(block))) {
        for value in dag.ids().map(|id| id.result(0)).filter(|&value| dag.ty(value).is_word()) {
            let own = Identity::Node(value);
            let of = |value| identities.get(&value).copied().unwrap_or(Identity::Node(value));
            let read = flow.register_read(BlockValue { block, value });
            let identity = match (read, dag[value].opcode(), dag[value].operands()) {
                (Some(reg), ..) => *registers
                    .entry(reg)
                    .or_insert(flow.wiring.written(reg).map_or(own, |written| of(written.value))),
                (_, opcode @ (Opcode::Add | Opcode::Shl | Opcode::Mul), &[a, b]) => {
                    let (ty, a, b) = (dag.ty(value), of(a), of(b));
                    let turned =
                        operations.get(&(opcode, ty, b, a)).filter(|_| opcode.is_commutative()).copied();
                    turned.unwrap_or_else(|| *operations.entry((opcode, ty, a, b)).or_insert(own))
                }
                _ if let Some(bits) = dag.as_constant(value) => Identity::Constant(bits),
                _ => continue,
            };
            identities.insert(value, identity);
        }
    }
    identities
}
