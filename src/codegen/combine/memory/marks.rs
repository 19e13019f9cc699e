//! Scratch space for the many short walks along chains.

use crate::dag::{Dag, NodeId};

/// A set of nodes, each with a label, that is emptied in constant time.
#[derive(Default)]
pub struct Marks<Label = ()> {
    /// A label counts only if the epoch beside it is the present one.
    labels: Vec<(u32, Label)>,
    epoch: u32,
}

impl<Label: Copy + Default> Marks<Label> {
    /// Also makes room for all of a graph's nodes.
    pub(super) fn clear(&mut self, dag: &Dag) {
        self.epoch += 1;
        if self.labels.len() < dag.ids().len() {
            self.labels.resize(dag.ids().len().next_power_of_two(), Default::default());
        }
    }

    /// Tells whether the node was not in the set.
    pub(super) fn label(&mut self, id: NodeId, label: Label) -> bool {
        std::mem::replace(&mut self.labels[id.index()], (self.epoch, label)).0 != self.epoch
    }

    pub(super) fn insert(&mut self, id: NodeId) -> bool {
        self.label(id, Label::default())
    }

    pub(super) fn get(&self, id: NodeId) -> Option<Label> {
        let (epoch, label) = self.labels[id.index()];
        (epoch == self.epoch).then_some(label)
    }
}
