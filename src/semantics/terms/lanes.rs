//! A value as terms: the bits of each lane, and whether it is poison.

use std::rc::Rc;

use smallvec::SmallVec;

use super::term::{Term, Terms};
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
    pub fn poison(terms: &'t Terms, width: u32) -> Self {
        Self { bits: terms.constant(0, width), poison: terms.truth(true) }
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

/// A lane of the prover or of the log checker, which each track poison in their own way.
pub(crate) trait AnyLane<'t>: Copy {
    /// A lane that is not poison and has no arbitrary bits.
    fn exact(bits: Term<'t>) -> Self;
    fn bits(self) -> Term<'t>;
    fn field(self, start: u32, width: u32) -> Self;
    /// The pieces end to end, the lowest first.
    fn joined(pieces: &[Self]) -> Self;

    fn width(self) -> u32 {
        self.bits().width()
    }
}

impl<'t> AnyLane<'t> for Lane<'t> {
    fn exact(bits: Term<'t>) -> Self {
        Self { bits, poison: bits.terms.truth(false) }
    }

    fn bits(self) -> Term<'t> {
        self.bits
    }

    fn field(self, start: u32, width: u32) -> Self {
        self.map(|bits| bits.field(start, width))
    }

    fn joined(pieces: &[Self]) -> Self {
        let join = |low: Self, high: &Self| high.map(|bits| bits.above(low.bits)).poison_if(low.poison);
        pieces[1..].iter().fold(pieces[0], join)
    }
}

fn total_bits<'t>(lanes: &[impl AnyLane<'t>]) -> u32 {
    lanes.iter().map(|lane| lane.width()).sum()
}

/// The bits of `lanes` from `start` up, as a value of type `ty`. Zeros follow the last lane.
pub(crate) fn recut<'t, L: AnyLane<'t>>(lanes: &[L], start: u32, ty: Type) -> Rc<[L]> {
    let (width, count) = shape(ty);
    cut(lanes, start, (0..count).map(|_| width)).collect()
}

/// The low bits of `lanes` as a value of type `ty`, if there are enough.
pub(crate) fn low_bits<'t, L: AnyLane<'t>>(lanes: &[L], ty: Type) -> Option<Rc<[L]>> {
    (total_bits(lanes) >= ty.bits()).then(|| recut(lanes, 0, ty))
}

/// The bits of `lanes` in pieces of `width`, of which the last may be narrower.
pub(crate) fn pieces<'t, L: AnyLane<'t>>(lanes: &[L], width: u32) -> Vec<L> {
    let total = total_bits(lanes);
    cut(lanes, 0, (0..total).step_by(width as usize).map(|start| width.min(total - start))).collect()
}

fn cut<'t, L: AnyLane<'t>>(
    lanes: &[L],
    start: u32,
    widths: impl Iterator<Item = u32>,
) -> impl Iterator<Item = L> {
    let (mut rest, mut used) = (lanes, start);
    widths.map(move |mut wanted| {
        let mut parts = SmallVec::<[L; 4]>::new();
        while wanted > 0 {
            while let [lane, later @ ..] = rest
                && used >= lane.width()
            {
                (rest, used) = (later, used - lane.width());
            }
            let part = match rest.first() {
                Some(lane) => lane.field(used, wanted.min(lane.width() - used)),
                None => L::exact(lanes[0].bits().terms.constant(0, wanted)),
            };
            (used, wanted) = (used + part.width(), wanted - part.width());
            parts.push(part);
        }
        L::joined(&parts)
    })
}
