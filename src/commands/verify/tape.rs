//! The inputs of one run, kept so that it can be repeated or changed.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::semantics::exec::{Datum, Input, Inputs, Request};
use crate::support::bits::limbs::Limbs;

/// One input, and the value that it got.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub request: Request,
    pub bits: Limbs,
}

pub(crate) type Tape = Vec<Choice>;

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

/// Wraps `inputs`, so that each choice is also appended to `tape`.
pub(crate) fn recording(inputs: &mut dyn Inputs, tape: &mut Tape) -> impl Inputs {
    |request: &Request| {
        let bits = inputs.choose(request);
        tape.push(Choice { request: *request, bits: bits.clone() });
        bits
    }
}

/// Gives each input the values that a tape has for it, in turn, and then its simplest one.
pub(crate) struct Replay<'t> {
    values: HashMap<Input, VecDeque<&'t Choice>>,
}

impl<'t> Replay<'t> {
    /// Replays a tape on the graphs that recorded it.
    pub fn new(tape: &'t [Choice]) -> Self {
        Self::of(tape.iter())
    }

    /// Replays a tape on other graphs of the same function. `Unset` inputs are dropped, as their nodes may be
    /// missing.
    pub fn for_other_graphs(tape: &'t [Choice]) -> Self {
        Self::of(tape.iter().filter(|choice| !matches!(choice.request.input, Input::Unset(_))))
    }

    fn of(choices: impl Iterator<Item = &'t Choice>) -> Self {
        let mut values: HashMap<_, VecDeque<_>> = HashMap::new();
        choices.for_each(|choice| values.entry(choice.request.input).or_default().push_back(choice));
        Self { values }
    }
}

impl Inputs for Replay<'_> {
    fn choose(&mut self, request: &Request) -> Limbs {
        match self.values.get_mut(&request.input).and_then(VecDeque::pop_front) {
            Some(choice) => Datum::field(&choice.bits, 0, request.ty.bits()),
            None => request.simplest(),
        }
    }
}
