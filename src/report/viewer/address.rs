//! The few nodes that make one access's address, through register copies too.

use hashbrown::HashMap;

use crate::report::dump::{Function, Graph, Node, Operand, Selected};

/// More rows than this would not fit on a screen.
const MOST_NODES: usize = 12;

/// An index into a function's blocks, and a node's `id` there.
type Place = (usize, u32);

/// One function's accesses, and the way from each to its address.
pub(super) struct Addresses<'a> {
    function: &'a Function,
    /// Each with the index of its block.
    pub accesses: Vec<(usize, &'a Selected)>,
    /// The `CopyToReg` of each register.
    writers: HashMap<u32, Place>,
}

/// The nodes of one address, operands first and the access last.
pub(super) struct Address<'a> {
    pub selected: &'a Selected,
    pub rows: Vec<Row<'a>>,
    /// Whether some operands are left out.
    pub is_cut: bool,
}

pub(super) struct Row<'a> {
    place: Place,
    pub graph: Graph<'a>,
    pub node: &'a Node,
    /// The rows that it reads.
    pub inputs: Vec<usize>,
    pub is_base: bool,
    pub is_lost: bool,
}

impl<'a> Addresses<'a> {
    pub fn new(function: &'a Function) -> Self {
        let (mut accesses, mut writers) = (Vec::new(), HashMap::new());
        for (index, block) in function.blocks.iter().enumerate() {
            accesses.extend(block.accesses.iter().map(|selected| (index, selected)));
            let copies = block.nodes.iter().filter(|node| node.op == "CopyToReg");
            writers.extend(copies.filter_map(|node| Some((node.reg?, (index, node.id)))));
        }
        Self { function, accesses, writers }
    }

    pub fn address(&self, index: usize) -> Address<'a> {
        let (block, selected) = self.accesses[index];
        let (access, lost) =
            ((block, selected.node), selected.lost.as_ref().map(|it| (it.block as usize, it.node)));
        // Nearest first, from the access and from the loss, which may be far above it.
        let mut chosen: Vec<Place> = [access].into_iter().chain(lost).collect();
        let (mut next, mut is_cut) = (0, false);
        while let Some(&place) = chosen.get(next) {
            next += 1;
            for input in self.inputs(place, access) {
                if !chosen.contains(&input) {
                    is_cut |= chosen.len() == MOST_NODES;
                    chosen.extend((!is_cut).then_some(input));
                }
            }
        }
        let mut rows = Vec::new();
        for place in lost.into_iter().chain([access]) {
            self.add_row(place, access, &mut chosen, &mut rows);
        }
        for row in &mut rows {
            row.is_base = selected.base.is_some_and(|base| row.place == (block, base.node));
            row.is_lost = Some(row.place) == lost;
        }
        Address { selected, rows, is_cut }
    }

    /// Adds a waiting node after its inputs, and gives its row.
    fn add_row(
        &self,
        place: Place,
        access: Place,
        waiting: &mut Vec<Place>,
        rows: &mut Vec<Row<'a>>,
    ) -> Option<usize> {
        let Some(at) = waiting.iter().position(|&other| other == place) else {
            return rows.iter().position(|row| row.place == place);
        };
        waiting.swap_remove(at);
        let inputs = self.inputs(place, access).into_iter();
        let inputs = inputs.filter_map(|input| self.add_row(input, access, waiting, rows)).collect();
        let graph = self.graph(place.0)?;
        rows.push(Row { place, graph, node: graph.node(place.1)?, inputs, is_base: false, is_lost: false });
        Some(rows.len() - 1)
    }

    fn graph(&self, block: usize) -> Option<Graph<'a>> {
        self.function.blocks.get(block).map(Graph)
    }

    /// The nodes whose bits flow into a node. Of the access, that is only its address.
    fn inputs(&self, place @ (block, id): Place, access: Place) -> Vec<Place> {
        let Some((graph, node)) = self.graph(block).and_then(|graph| Some((graph, graph.node(id)?))) else {
            return Vec::new();
        };
        let operands = match node.op.as_str() {
            "CopyFromReg" => {
                return node.reg.and_then(|reg| self.writers.get(&reg).copied()).into_iter().collect();
            }
            _ if place == access => &node.operands[node.operands.len().saturating_sub(1)..],
            "load" => &[],
            _ => &node.operands[..node.operands.len().min(MOST_NODES)],
        };
        let has_row = |operand: &&Operand| {
            graph.node(operand.node).is_some_and(|node| !node.is_inline()) && !graph.is_chain(**operand)
        };
        operands.iter().filter(has_row).map(|operand| (block, operand.node)).collect()
    }
}
