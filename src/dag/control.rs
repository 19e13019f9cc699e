//! The intrinsics with which LLVM's passes mark divergent control flow, as one lane sees them.
//!
//! Their masks hold a bit for each lane. Here a mask is 1 if this lane's bit is set, and otherwise 0.

use super::{Attr, CHAIN, Dag, Node, Opcode, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    /// `amdgcn.if`: the lane enters if this is true. If not, it waits in the mask that is the second result.
    If(Value),
    /// `amdgcn.else`: the lane enters if it waits in this mask. If not, it waits in the second result.
    Else(Value),
    /// `amdgcn.if.break`: the mask of the lanes that leave a loop, now or earlier.
    Break { now: Value, earlier: Value },
    /// `amdgcn.loop`: the lane leaves if it is in this mask.
    Loop(Value),
}

impl Node<'_> {
    pub(crate) fn control(&self) -> Option<Control> {
        let (Opcode::Opaque, Attr::Name(name)) = (self.opcode, self.attr) else { return None };
        let mut words = name.strip_prefix("amdgcn.")?.split('.');
        let (first, results) = ((words.next()?, words.next()), self.types.iter().filter(|&&ty| ty != CHAIN));
        if !results.clone().all(|ty| ty.is_word()) {
            return None;
        }
        match (first, results.count(), self.operands()) {
            (("if", Some("break")), 1, &[.., now, earlier]) => Some(Control::Break { now, earlier }),
            (("if", _), 2, &[_, condition]) => Some(Control::If(condition)),
            (("else", _), 2, &[_, mask]) => Some(Control::Else(mask)),
            (("loop", _), 1, &[_, mask]) => Some(Control::Loop(mask)),
            _ => None,
        }
    }

    /// Whether it may give a value that another lane has computed.
    pub(crate) fn crosses_lanes(&self) -> bool {
        let (Opcode::OneOf, Attr::Name(name)) = (self.opcode, self.attr) else { return false };
        let keeps_lane =
            |name: &str| ["wqm", "wwm", "softwqm", "strict"].iter().any(|start| name.starts_with(start));
        name.strip_prefix("amdgcn.").is_some_and(|name| !keeps_lane(name))
    }

    /// Whether a run may stop for good at this node, so that what follows promises nothing to what precedes.
    pub(crate) fn may_not_return(&self) -> bool {
        match self.opcode {
            Opcode::Call => true,
            Opcode::Opaque => self.types.last() == Some(&CHAIN) && self.control().is_none(),
            Opcode::Store => self.memory().is_some_and(|memory| memory.volatile),
            _ => false,
        }
    }
}

/// The places in a block of the instructions at which a run may stop, in rising order.
pub(crate) struct Barriers(Vec<u32>);

impl Barriers {
    pub fn new(dag: &Dag) -> Self {
        let barriers =
            dag.ids().map(|id| &dag[id]).filter(|node| !node.is_removed() && node.may_not_return());
        let mut places: Vec<_> = barriers.map(|node| node.source.order).collect();
        places.sort_unstable();
        Self(places)
    }

    /// Whether a run that gets to the place `from` also gets to `to`.
    pub fn leads_to(&self, from: u32, to: u32) -> bool {
        to <= self.next(from)
    }

    /// The first barrier at or after `order`, or `u32::MAX` if there is none.
    pub fn next(&self, order: u32) -> u32 {
        self.0.get(self.0.partition_point(|&barrier| barrier < order)).copied().unwrap_or(u32::MAX)
    }
}
