//! The few nodes that make one access's address, through register copies and phis too.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::codegen::pipeline::{Compiled, Wiring, Writer};
use crate::codegen::select::{Reason, Selected};
use crate::commands::explain::Loss;
use crate::dag::{Attr, CHAIN, Dag, NodeId, Opcode, Reg, Value};
use crate::lowering::{Incoming, Phi};
use crate::viewer::page::{Edge, Layout, Link, Mark};

/// A picture is filled up to this many cards, a screenful. Marked nodes and the paths to them may add more.
const MOST_CARDS: usize = 12;
/// A longer path between two marked nodes is drawn as one edge.
const LONGEST_PATH: usize = 8;
/// The search for a path ends after this many nodes.
const MOST_SEARCHED: usize = 256;

/// The node or the phi that a card shows. The first field is an index into the compiled blocks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Node(usize, NodeId),
    /// The second field is the phi's index among those of its block.
    Phi(usize, usize),
}

/// One function's graphs, joined by their registers.
pub(super) struct Addresses<'c, 'a> {
    compiled: &'c Compiled<'a>,
    wiring: Wiring,
}

impl<'c, 'a> Addresses<'c, 'a> {
    pub fn new(compiled: &'c Compiled<'a>) -> Self {
        Self { compiled, wiring: compiled.wiring() }
    }

    /// The `CopyToReg` or the phi that writes a register; `None` if the register is an input of the function.
    fn writer(&self, reg: Reg) -> Option<Item> {
        self.wiring.writer(reg).map(|writer| match writer {
            Writer::Copy(id, written) => Item::Node(written.block, id),
            Writer::Phi(block, index) => Item::Phi(block, index),
        })
    }

    /// The items of an access's picture from the top down, and their layout. `losses` has the node where a
    /// needed bit was lost, and the node that keeps the address from being scalar.
    pub fn address(
        &self,
        block: usize,
        selected: &Selected,
        losses: [Option<Loss>; 2],
    ) -> (Vec<Item>, Layout) {
        let (access, addressing) = (Item::Node(block, selected.node), selected.addressing);
        let item = |value: Option<Value>| value.map(|value| Item::Node(block, value.node));
        let [lost, not_scalar] = losses.map(|loss| loss.map(|it| Item::Node(it.block, it.node)));
        let asked = item(
            addressing.asked.or(addressing.base.filter(|_| addressing.reason == Reason::BaseMayBeNegative)),
        );
        let marks = [
            (item(addressing.base).filter(|_| addressing.imm != 0), Mark::Base),
            (item(addressing.scalar), Mark::Scalar),
            (asked, Mark::Asked),
            (not_scalar, Mark::NotScalar),
            (lost, Mark::Lost),
        ];
        let marks = marks.into_iter().filter_map(|(item, mark)| Some((item?, mark)));

        let mut picture =
            PictureBuilder { addresses: self, selected, access, items: vec![access], far: Vec::new() };
        for (item, mark) in marks.clone() {
            picture.join(asked.filter(|_| mark == Mark::Lost).unwrap_or(access), item);
        }
        // If the bit is lost at a register, also show what was written to that register.
        if let Some((lost, writer)) = lost.zip(losses[0].and_then(|it| self.writer(it.reg?))) {
            picture.join(lost, writer);
            let inputs = picture.inputs(writer).into_iter().filter(|_| picture.items.contains(&writer));
            inputs.collect::<Vec<_>>().into_iter().take(3).for_each(|(input, _)| picture.join(writer, input));
        }
        let is_cut = picture.fill();
        let (items, edges) = picture.arrange();
        let row = |item| items.iter().position(|&it| it == item).expect("each marked item is joined");
        let marks = marks.map(|(item, mark)| (row(item), mark)).collect();
        let layout = Layout { access: row(access), marks, edges, is_cut };
        (items, layout)
    }

    pub fn phi(&self, block: usize, index: usize) -> &'c Phi {
        &self.compiled.blocks[block].block.phis[index]
    }

    pub fn block_name(&self, index: u32) -> &'a str {
        self.compiled.blocks[self.wiring.place(index)].block.name
    }

    fn dag(&self, block: usize) -> &'c Dag<'a> {
        &self.compiled.blocks[block].block.dag
    }
}

/// The items that are chosen for one picture so far.
struct PictureBuilder<'p, 'c, 'a> {
    addresses: &'p Addresses<'c, 'a>,
    selected: &'p Selected,
    access: Item,
    items: Vec<Item>,
    /// Each user and its distant input, where the nodes between them are left out.
    far: Vec<(Item, Item)>,
}

impl PictureBuilder<'_, '_, '_> {
    /// The items whose bits flow into `item`. For the access itself, only its address counts.
    fn inputs(&self, item: Item) -> Vec<(Item, Link)> {
        let wiring = &self.addresses.wiring;
        match item {
            Item::Phi(block, index) => {
                let incoming = self.addresses.phi(block, index).incoming.iter().take(MOST_CARDS);
                let inputs = incoming.filter_map(|&(from, incoming)| {
                    let Incoming::Reg(reg) = incoming else { return None };
                    // Blocks are in reverse post-order.
                    let is_back = wiring.place(from) >= block;
                    Some((self.addresses.writer(reg)?, if is_back { Link::Back } else { Link::Register }))
                });
                inputs.collect()
            }
            Item::Node(block, id) => {
                let dag = self.addresses.dag(block);
                let operands = match (dag[id].opcode(), dag[id].attr()) {
                    (Opcode::CopyFromReg, Attr::Reg(reg)) => {
                        let writer = self.addresses.writer(reg);
                        return Vec::from_iter(writer.map(|writer| (writer, Link::Register)));
                    }
                    _ if item == self.access => {
                        let scalar =
                            self.selected.addressing.scalar.filter(|it| dag[id].operands().contains(it));
                        [self.selected.address].into_iter().chain(scalar).collect()
                    }
                    (_, Attr::Memory(_)) => Vec::new(),
                    _ => dag[id].operands().iter().copied().take(MOST_CARDS).collect(),
                };
                // A dump prints these inside their users.
                let is_inline = |it| matches!(it, Opcode::Constant | Opcode::Undef | Opcode::Poison);
                let drawn =
                    operands.into_iter().filter(|&it| dag.ty(it) != CHAIN && !is_inline(dag[it].opcode()));
                drawn.map(|value| (Item::Node(block, value.node), Link::Operand)).collect()
            }
        }
    }

    /// Adds `input`, and the shortest path to it from `user`, which is in the picture already.
    fn join(&mut self, user: Item, input: Item) {
        if self.items.contains(&input) {
            return;
        }
        let (mut queue, mut users, mut next) = (vec![user], HashMap::new(), 0);
        while let Some(&item) =
            queue.get(next).filter(|_| next < MOST_SEARCHED && !users.contains_key(&input))
        {
            next += 1;
            for (found, _) in self.inputs(item) {
                if let (Entry::Vacant(slot), true) = (users.entry(found), found != user) {
                    slot.insert(item);
                    queue.push(found);
                }
            }
        }
        let path: Vec<_> = std::iter::successors(Some(input), |item| users.get(item).copied()).collect();
        match path.iter().position(|item| self.items.contains(item)) {
            Some(length) if length <= LONGEST_PATH => self.items.extend(path[..length].iter().rev()),
            length => {
                self.far.push((length.map_or(user, |length| path[length]), input));
                self.items.push(input);
            }
        }
    }

    /// Adds the nearest inputs while there is room, and says whether any is left out.
    fn fill(&mut self) -> bool {
        let mut next = 0;
        while let Some(&item) = self.items.get(next) {
            next += 1;
            for (input, _) in self.inputs(item) {
                if !self.items.contains(&input) {
                    if self.items.len() >= MOST_CARDS {
                        return true;
                    }
                    self.items.push(input);
                }
            }
        }
        false
    }

    fn chosen_inputs(&self, user: Item) -> Vec<(Item, Link)> {
        let far = self.far.iter().filter(|it| it.0 == user).map(|&(_, input)| (input, Link::Far));
        self.inputs(user).into_iter().filter(|(input, _)| self.items.contains(input)).chain(far).collect()
    }

    /// Orders the items so that inputs are above their users. Inputs along a back edge go below the access.
    fn arrange(&self) -> (Vec<Item>, Vec<Edge>) {
        let (mut waiting, mut rows) = (self.items.clone(), Vec::new());
        self.items.iter().for_each(|&item| self.add_row(item, &mut waiting, &mut rows));
        let row = |item| rows.iter().position(|&it| it == item);
        let mut edges = Vec::new();
        for (to, &user) in rows.iter().enumerate() {
            let inputs = self.chosen_inputs(user).into_iter();
            edges.extend(inputs.filter_map(|(input, link)| Some(Edge(row(input)?, to, link))));
        }
        edges.dedup();
        (rows, edges)
    }

    fn add_row(&self, item: Item, waiting: &mut Vec<Item>, rows: &mut Vec<Item>) {
        let Some(at) = waiting.iter().position(|&other| other == item) else { return };
        waiting.swap_remove(at);
        let inputs = self.chosen_inputs(item).into_iter().filter(|&(_, link)| link != Link::Back);
        inputs.for_each(|(input, _)| self.add_row(input, waiting, rows));
        rows.push(item);
    }
}
