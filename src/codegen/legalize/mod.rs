//! Legalisation: cuts private accesses to what one instruction moves, and expands the operations
//! that the hardware lacks.

mod operations;
mod rewrite;
mod split;

use crate::dag::{Dag, NodeId};
use crate::target::Subtarget;
use split::Splitter;

/// Hears of each node that was edited or lost a user.
type Touched<'t> = &'t mut dyn FnMut(NodeId);

/// The steps that AMDGPU takes ahead of legalisation, above `-O0`: it halves misaligned accesses
/// and gives illegal vectors a type of 32-bit words.
pub(crate) fn prepare(dag: &mut Dag, target: &Subtarget, touched: Touched) {
    // The pieces are new nodes, which take their turn too.
    let mut next = 0;
    while next < dag.ids().len() {
        let id = NodeId(next as u32);
        next += 1;
        if dag[id].is_private_access()
            && let Some(pieces) = Splitter::new(dag, id, target).and_then(Splitter::early_step)
        {
            rewrite::access(dag, id, &pieces, target, touched);
        }
    }
}

pub(crate) fn legalize(dag: &mut Dag, target: &Subtarget, touched: Touched) {
    operations::expand(dag, touched);
    for id in dag.ids() {
        if dag[id].is_private_access()
            && let Some(pieces) = Splitter::new(dag, id, target).and_then(Splitter::legal_pieces)
        {
            rewrite::access(dag, id, &pieces, target, touched);
        }
    }
}
