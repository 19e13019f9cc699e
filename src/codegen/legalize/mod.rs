//! Legalisation: cuts accesses to what one instruction moves, and expands the operations that the
//! hardware lacks.

mod operations;
mod rewrite;
mod split;
pub(super) mod temporary;

use smallvec::{SmallVec, smallvec};

use crate::dag::{BUFFER_RESOURCE, Dag, NodeId, Object, Opcode, PRIVATE, Value};
use crate::lowering::Frame;
use crate::targets::{Subtarget, is_selected};
use split::Splitter;

/// What takes the place of each of a node's results.
pub(super) type Results = SmallVec<[Value; 2]>;

/// The step that AMDGPU takes ahead of legalisation, if any: it halves a misaligned access, and
/// gives an illegal vector a type of 32-bit words.
pub(super) fn early_step(dag: &mut Dag, id: NodeId, target: &Subtarget) -> Option<Results> {
    let pieces = Splitter::new(dag, id, target)?.early_step()?;
    rewrite::access(dag, id, &pieces, target)
}

/// Gives the nodes in the order that LLVM then has them in: the old ones sorted, and the new ones last.
pub(super) fn legalize(dag: &mut Dag, target: &Subtarget, frame: &mut Frame) -> Vec<NodeId> {
    let (mut order, first_new) = (dag.topological_order(), dag.ids().len());
    // LLVM goes from the users to their operands. Here the stores wait, so that each finds its value in pieces already,
    // and the new nodes are put in LLVM's order afterwards.
    let (stores, others): (Vec<_>, Vec<_>) =
        order.iter().copied().rev().enumerate().partition(|&(_, id)| dag[id].opcode() == Opcode::Store);
    let mut made = vec![0..0; order.len()];
    for (turn, id) in others.into_iter().chain(stores) {
        let first = dag.ids().len();
        legalize_node(dag, id, target, frame);
        made[turn] = first..dag.ids().len();
    }
    let end = dag.ids().len();
    // The accesses to a temporary take their turn too.
    for id in dag.ids().skip(first_new) {
        if dag[id].memory().is_some_and(|memory| matches!(memory.object, Object::Temporary(_))) {
            legalize_node(dag, id, target, frame);
        }
    }
    order.extend(made.into_iter().flatten().chain(end..dag.ids().len()).map(|index| dag.id(index)));
    order
}

fn legalize_node(dag: &mut Dag, id: NodeId, target: &Subtarget, frame: &mut Frame) {
    dag.source = dag[id].source;
    let results = match dag[id].memory() {
        _ if dag[id].is_removed() => None,
        Some(memory) if memory.space == BUFFER_RESOURCE => operations::seal_buffer_offset(dag, id),
        Some(memory) if is_selected(memory.space) => {
            let pieces = Splitter::new(dag, id, target).and_then(Splitter::legal_pieces);
            let is_far = |piece: &split::Piece| {
                piece.is_nested && !target.is_legal_offset(memory, piece.offset.into())
            };
            if memory.space != PRIVATE
                && target.is_legal_offset(memory, 16)
                && pieces.iter().flatten().any(is_far)
            {
                frame
                    .note(dag.source.line, "LLVM may choose other bases for the pieces of so wide an access");
            }
            pieces.and_then(|pieces| rewrite::access(dag, id, &pieces, target))
        }
        _ => {
            let new = operations::expand(dag, id.result(0), target, frame)
                .or_else(|| temporary::expand(dag, id.result(0), target, frame));
            new.map(|new| smallvec![new])
        }
    };
    if let Some(results) = results {
        dag.replace(id, &results);
    }
}
