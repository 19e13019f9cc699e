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

/// The same inputs, each of which is written to `tape` as it is chosen.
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
    /// For the graphs that made the tape.
    pub fn new(tape: &'t [Choice]) -> Self {
        Self::of(tape.iter())
    }

    /// For other graphs of the same function, which need not leave the same bits unset.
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
