//! The prover's policy for poison, which is that of the IR.

use super::block::{Encoder, Other};
use crate::dag::Value;
use crate::semantics::exec::{Domain, Input};
use crate::semantics::terms::lanes::{AnyLane, Lane, Lanes};
use crate::semantics::terms::moves::Policy;
use crate::semantics::terms::term::Term;

pub(super) struct AsInIr<'p, 'e, 't, 'a> {
    encoder: &'p mut Encoder<'e, 't, 'a>,
    value: Value,
    /// The bits that the node chooses freely. They become an input of the proof only if it needs some.
    filler: Option<Lanes<'t>>,
}

impl<'p, 'e, 't, 'a> AsInIr<'p, 'e, 't, 'a> {
    pub fn new(encoder: &'p mut Encoder<'e, 't, 'a>, value: Value) -> Self {
        Self { encoder, value, filler: None }
    }

    fn filler(&mut self, place: usize) -> Term<'t> {
        let Self { encoder, value, filler } = self;
        let choose = || encoder.input(*value, Input::Unset, encoder.dag.ty(*value), Domain::default());
        filler.get_or_insert_with(choose)[place].bits
    }
}

impl<'t> Policy<'t> for AsInIr<'_, '_, 't, '_> {
    type Lane = Lane<'t>;

    fn undefined(&mut self, _: usize, width: u32) -> Lane<'t> {
        Lane::poison(self.encoder.inputs.terms, width)
    }

    fn any_extended(&mut self, lane: Lane<'t>, place: usize, width: u32) -> Lane<'t> {
        lane.map(|bits| self.filler(place).resized(width - bits.width()).above(bits))
    }

    /// The graph as built may choose any bits for poison, so it takes those that the final graph has. That is the
    /// same variable if the final graph still has the `freeze`, and else what the operation gives without its flags.
    fn frozen(&mut self, operand: &Lanes<'t>) -> Lanes<'t> {
        let serial = self.encoder.dag[self.value].serial;
        if matches!(self.encoder.other, Other::Last(freezes) if !freezes.contains(&serial)) {
            return self.encoder.frozen_as_is(self.value, operand);
        }
        let lanes = operand.iter().enumerate();
        lanes.map(|(place, lane)| Lane::exact(lane.poison.choose(self.filler(place), lane.bits))).collect()
    }

    fn condition(holds: Term<'t>, source: Lane<'t>) -> Lane<'t> {
        source.map(|_| holds)
    }

    fn select(condition: Lane<'t>, yes: Lane<'t>, no: Lane<'t>) -> Lane<'t> {
        Lane::chosen(condition.bits, yes, no).poison_if(condition.poison)
    }

    fn insertion(_: &[Lanes<'t>], is_past: Term<'t>) -> impl Fn(Lane<'t>) -> Lane<'t> {
        move |lane| lane.poison_if(is_past)
    }
}
