//! Legalisation: cuts private accesses to what one instruction moves, and expands the operations
//! that the hardware lacks.

mod operations;
mod rewrite;
mod split;

use crate::dag::{Dag, NodeId, PRIVATE};
use crate::target::Subtarget;
use split::Splitter;

fn private_accesses(dag: &Dag) -> Vec<NodeId> {
    dag.ids()
        .filter(|&id| !dag[id].is_removed() && dag[id].memory().is_some_and(|m| m.space == PRIVATE))
        .collect()
}

/// One step that AMDGPU takes ahead of legalisation, above `-O0`: it halves misaligned accesses and
/// gives illegal vectors a type of 32-bit words. Tells whether there was any to take.
pub(crate) fn prepare(dag: &mut Dag, target: &Subtarget) -> bool {
    let mut changed = false;
    for id in private_accesses(dag) {
        if let Some(pieces) = Splitter::new(dag, id, target).and_then(Splitter::early_step) {
            rewrite::access(dag, id, &pieces, target);
            changed = true;
        }
    }
    changed
}

pub(crate) fn legalize(dag: &mut Dag, target: &Subtarget) {
    operations::expand(dag);
    for id in private_accesses(dag) {
        if let Some(pieces) = Splitter::new(dag, id, target).and_then(Splitter::legal_pieces) {
            rewrite::access(dag, id, &pieces, target);
        }
    }
}
