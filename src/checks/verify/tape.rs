//! The inputs of one run, kept so that it can be repeated or changed.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::checks::exec::{Datum, Input, Inputs, Request};
use crate::dag::NodeId;
use crate::support::bits::limbs::Limbs;

/// One input, and the value that it got.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub request: Request,
    pub bits: Limbs,
}

pub(super) type Tape = Vec<Choice>;

impl Choice {
    pub fn is_simplest(&self) -> bool {
        self.bits == self.request.simplest()
    }

    /// The same input with `value` in each lane, or what its domain allows in its place.
    pub fn with(&self, value: u128) -> Self {
        let request = self.request;
        Self { request, bits: request.each_lane(|| request.domain.fit(value, request.ty.lane_bits())) }
    }
}

/// Gives each input the values that a tape has for it, in turn, and then its simplest one.
pub(super) struct Replay<'t> {
    values: HashMap<Input, VecDeque<&'t Choice>>,
    /// What tells one input from another.
    identity: fn(Input) -> Option<Input>,
}

impl<'t> Replay<'t> {
    /// For the graphs that made the tape. A load keeps its value when its address changes.
    pub fn new(tape: &'t [Choice]) -> Self {
        Self::by(tape, |input| match input {
            Input::Volatile { block, value, .. } => Some(Input::Node { block, value }),
            _ => Some(input),
        })
    }

    /// For other graphs of the same function, whose nodes have other numbers.
    pub fn for_other_graphs(tape: &'t [Choice]) -> Self {
        Self::by(tape, |input| match input {
            Input::Volatile { block, space, address, .. } => {
                Some(Input::Volatile { block, value: NodeId(0).result(0), space, address })
            }
            Input::Node { .. } => None,
            _ => Some(input),
        })
    }

    fn by(tape: &'t [Choice], identity: fn(Input) -> Option<Input>) -> Self {
        let mut values: HashMap<_, VecDeque<_>> = HashMap::new();
        for choice in tape {
            if let Some(input) = identity(choice.request.input) {
                values.entry(input).or_default().push_back(choice);
            }
        }
        Self { values, identity }
    }
}

impl Inputs for Replay<'_> {
    fn choose(&mut self, request: &Request) -> Limbs {
        match (self.identity)(request.input).and_then(|input| self.values.get_mut(&input)?.pop_front()) {
            Some(choice) => Datum::field(&choice.bits, 0, request.ty.bits()),
            None => request.simplest(),
        }
    }
}
