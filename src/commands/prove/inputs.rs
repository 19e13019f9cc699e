//! The variables that stand for what a run takes from outside, under the names that `exec` has for it.

use std::cell::RefCell;

use hashbrown::HashMap;

use crate::dag::{I32, Range, Slot, Type};
use crate::lowering::Stack;
use crate::semantics::exec::{Domain, Input, Request, Site};
use crate::semantics::terms::lanes::{AnyLane, Lane, Lanes, shape};
use crate::semantics::terms::term::{Term, Terms};

/// Another lane's value is any value if it is made of more terms than this, since each such node doubles them.
const MOST_COPIED_TERMS: usize = 500;

/// One input of one visit of a block, or of the whole run.
pub(super) struct Taken<'t> {
    pub visit: Option<usize>,
    pub input: Input,
    pub lanes: Lanes<'t>,
}

pub(super) struct Inputs<'t> {
    pub terms: &'t Terms,
    /// A proof must allow for what `exec` cannot replay: an input that is poison, and more than 64 KiB of LDS.
    pub is_for_proof: bool,
    pub taken: Vec<Taken<'t>>,
    fixed: HashMap<Input, Lanes<'t>>,
    poison: RefCell<HashMap<u32, Term<'t>>>,
    /// For each visit of a node that reads another lane, that lane's terms by this lane's.
    other_lanes: HashMap<(usize, Site), HashMap<u32, Term<'t>>>,
    /// The high half of the addresses of some aperture. It is a free variable, so a proof holds for every aperture.
    aperture: Term<'t>,
}

pub(super) fn is_in(range: Range, bits: Term) -> Term {
    bits.is_within(range.start, range.end.wrapping_sub(range.start).wrapping_sub(1))
}

pub(super) fn is_aligned(bits: Term, align_log2: u32) -> Term {
    match align_log2.min(bits.width()) {
        0 => bits.terms.truth(true),
        low => bits.resized(low).is_zero(),
    }
}

impl<'t> Inputs<'t> {
    pub fn new(terms: &'t Terms, is_for_proof: bool) -> Self {
        let aperture = terms.variable(32, "the high half of an aperture".to_owned());
        let (taken, fixed, poison, other_lanes) = Default::default();
        Self { terms, is_for_proof, taken, fixed, poison, other_lanes, aperture }
    }

    /// Any bits at all, which are not poison.
    pub fn any(&self, ty: Type, name: &str) -> Lanes<'t> {
        let (width, count) = shape(ty);
        (0..count).map(|_| Lane::exact(self.terms.variable(width, name.to_owned()))).collect()
    }

    /// In a proof, lets each lane be poison. The variable that decides it goes by the lane's bits, so all graphs share
    /// it.
    pub fn perhaps_poison(&self, lanes: &[Lane<'t>], name: &str) -> Lanes<'t> {
        if !self.is_for_proof {
            return lanes.into();
        }
        let mut poison = self.poison.borrow_mut();
        let new = || self.terms.variable(1, format!("whether {name} is poison"));
        lanes.iter().map(|lane| lane.poison_if(*poison.entry(lane.bits.index).or_insert_with(new))).collect()
    }

    /// The same computation on another lane's inputs. Nothing that this lane's path shows is known of those.
    pub fn in_another_lane(&mut self, visit: (usize, Site), own: &[Lane<'t>], name: &str) -> Lanes<'t> {
        let renamed = self.other_lanes.entry(visit).or_default();
        let mut copy = |term: Term<'t>| {
            let any = || term.terms.variable(term.width(), name.to_owned());
            term.with_other_variables(renamed, name, MOST_COPIED_TERMS)
                .unwrap_or_else(|| *renamed.entry(term.index).or_insert_with(any))
        };
        own.iter().map(|lane| Lane { bits: copy(lane.bits), poison: copy(lane.poison) }).collect()
    }

    /// A new value within what the domain guarantees.
    pub fn take(&mut self, visit: Option<usize>, request: Request, name: &str) -> Lanes<'t> {
        let Request { input, ty, domain } = request;
        let fit = |bits: Term<'t>| {
            let aligned = bits & bits.like(-1_i128 << domain.align_log2);
            domain.guaranteed.map_or(aligned, |range| match self.terms.unsigned(range.start, bits.width()) {
                only if range.end == range.start + 1 => only,
                first => is_in(range, aligned).choose(aligned, first),
            })
        };
        let lanes: Lanes = self.any(ty, name).iter().map(|lane| lane.map(fit)).collect();
        self.taken.push(Taken { visit, input, lanes: lanes.clone() });
        lanes
    }

    /// An input that has one value for the whole run.
    pub fn fixed(&mut self, request: Request, name: &str) -> Lanes<'t> {
        let lanes = self.fixed.get(&request.input).cloned().unwrap_or_else(|| self.take(None, request, name));
        self.fixed.entry(request.input).or_insert(lanes).clone()
    }

    pub fn word(&mut self, input: Input, domain: Domain, name: &str) -> Term<'t> {
        self.fixed(Request { input, ty: I32, domain }, name)[0].bits
    }

    pub fn slot_address(&mut self, slot: Slot, stack: &Stack) -> Term<'t> {
        let (request, offset) = Request::of_slot(slot, Some(stack));
        let start = self.fixed(request, &format!("the address of FrameIndex<{}>", slot.index))[0].bits;
        start + start.like(offset)
    }

    /// Whether one object can hold two addresses: both lie below 2^31, or on one side of an aperture.
    pub fn may_share_object(&self, a: Term<'t>, b: Term<'t>) -> Term<'t> {
        let is_inside = |address: Term<'t>| address.field(32, 32).equals(self.aperture);
        if a.width() == 64 { is_inside(a).equals(is_inside(b)) } else { !(a.is_negative() | b.is_negative()) }
    }
}
