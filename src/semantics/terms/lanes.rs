//! A value as terms: the bits of each lane, and whether it is poison.

use std::rc::Rc;

use super::term::Term;
use crate::dag::Type;

#[derive(Clone, Copy)]
pub(crate) struct Lane<'t> {
    pub bits: Term<'t>,
    pub poison: Term<'t>,
}

/// A lane of more than 128 bits is held as several of equal width.
pub(crate) type Lanes<'t> = Rc<[Lane<'t>]>;

/// The width of the terms that hold a type, and how many there are.
pub(crate) fn shape(ty: Type) -> (u32, u32) {
    let width = (1..=ty.lane_bits().min(128)).rev().find(|&width| ty.lane_bits().is_multiple_of(width));
    width.map_or((1, 0), |width| (width, ty.bits() / width))
}

impl<'t> Lane<'t> {
    pub fn defined(bits: Term<'t>) -> Self {
        Self { bits, poison: bits.terms.truth(false) }
    }

    pub fn poison_if(self, condition: Term<'t>) -> Self {
        Self { poison: self.poison | condition, ..self }
    }

    pub fn map(self, change: impl FnOnce(Term<'t>) -> Term<'t>) -> Self {
        Self { bits: change(self.bits), ..self }
    }

    pub fn chosen(condition: Term<'t>, then: Self, otherwise: Self) -> Self {
        Self {
            bits: condition.choose(then.bits, otherwise.bits),
            poison: condition.choose(then.poison, otherwise.poison),
        }
    }
}

pub(crate) fn chosen<'t>(condition: Term<'t>, then: &[Lane<'t>], otherwise: &[Lane<'t>]) -> Lanes<'t> {
    then.iter().zip(otherwise).map(|(&a, &b)| Lane::chosen(condition, a, b)).collect()
}

/// The bits of `lanes` from `start` up, end to end, as a value of type `ty`. Zeros follow the last.
pub(crate) fn recut<'t>(lanes: &[Lane<'t>], start: u32, ty: Type) -> Lanes<'t> {
    let ((width, count), first) = (shape(ty), lanes[0].bits);
    let (mut place, mut used) = (0, start);
    while let Some(lane) = lanes.get(place).filter(|lane| lane.bits.width() <= used) {
        (place, used) = (place + 1, used - lane.bits.width());
    }
    let mut take = |most: u32| {
        let Some(lane) = lanes.get(place) else { return Lane::defined(first.terms.constant(0, most)) };
        let taken = most.min(lane.bits.width() - used);
        let piece = lane.map(|bits| bits.field(used, taken));
        (place, used) =
            if used + taken == lane.bits.width() { (place + 1, 0) } else { (place, used + taken) };
        piece
    };
    let lane = |_| {
        let mut low = take(width);
        while low.bits.width() < width {
            let high = take(width - low.bits.width());
            low = high.map(|bits| bits.above(low.bits)).poison_if(low.poison);
        }
        low
    };
    (0..count).map(lane).collect()
}
