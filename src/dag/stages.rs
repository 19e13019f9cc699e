//! Finding the nodes of one stage of a graph in another.

use hashbrown::HashMap;

use super::{CHAIN, Dag, Node, Opcode, Signature, Value};

impl Dag<'_> {
    /// Gives each node from index `first` on a serial that no node of another stage has.
    pub(crate) fn mark_as_added(&mut self, first: usize) {
        (first..self.nodes.len()).for_each(|index| self.nodes[index].serial = u32::MAX - index as u32);
    }

    /// How often a value is used, other than by the nodes that are marked as added.
    pub(crate) fn original_uses(&self, value: Value) -> usize {
        self.users_of(value).filter(|&user| self[user].serial != u32::MAX - user.number()).count()
    }

    /// The first results that `later` still computes in the same way, and so with the same bits.
    ///
    /// A serial alone does not show that, as a combine may change an operand in the bits that no user reads.
    pub(crate) fn survivors_in(&self, later: &Dag) -> HashMap<Value, Value> {
        let by_serial: HashMap<_, _> = later.ids().map(|id| (later[id].serial, id.result(0))).collect();
        let mut survivors = HashMap::new();
        for (old, value) in self.ids().map(|id| (&self[id], id.result(0))) {
            let is_kept = |(a, b): (&Value, &Value)| self.ty(*a) == CHAIN || survivors.get(a) == Some(b);
            let is_same = |new: &Node| {
                let is_input = old.memory().is_some() || old.opcode.signature() == Signature::Any;
                (old.opcode, old.types) == (new.opcode, new.types)
                    && old.opcode != Opcode::Undef
                    && (is_input
                        || old.attr == new.attr && old.operands().iter().zip(new.operands()).all(is_kept))
            };
            if let Some(&new) = by_serial.get(&old.serial).filter(|&&new| is_same(&later[new])) {
                survivors.insert(value, new);
            }
        }
        survivors
    }
}
