//! What a run takes from outside, and the values that each such input may have.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::dag::{Attr, I32, Range, Reg, Slot, Type};
use crate::lowering::{STACK_ALIGN, Stack, StackObject};
use crate::support::bits::Word;
use crate::support::bits::limbs::{self, Limbs};

/// A result of a node, in whichever of a function's graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    /// An index into the function's blocks.
    pub block: u32,
    /// The node's `serial`, which it has at every stage.
    pub serial: u32,
    pub result: u32,
}

/// A value that the graphs do not determine, so that a run has to choose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// An argument, a call's result, or a phi's undefined input.
    Register(Reg),
    /// The address of the stack slot with this index.
    Slot(i32),
    /// The address of the first stack argument.
    ArgumentArea,
    /// The address of the global whose name has this hash.
    Global(u64),
    /// The work-item id in a dimension.
    WorkItem(u8),
    /// The lane's place in its wave.
    Lane,
    /// The result of a node that no pass looks into.
    Opaque(Site),
    /// What a load finds in bytes that the run has not touched, or the bits that a node leaves undefined.
    /// Another graph need not have the node.
    Unset(Site),
}

impl Input {
    /// The address of the global that a node names.
    pub fn global(name: Attr) -> Self {
        Self::Global(FixedState::default().hash_one(name))
    }
}

/// The values that each lane of an input may have. Zero always satisfies `guaranteed` and the alignment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Domain {
    /// What the ABI or the hardware guarantees.
    pub guaranteed: Option<Range>,
    /// The range that the IR states. A value outside it is poison, so a run with one would test nothing.
    pub promised: Option<Range>,
    pub align_log2: u32,
}

/// One value that a run needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub input: Input,
    pub ty: Type,
    pub domain: Domain,
}

/// Chooses a run's inputs.
pub(crate) trait Inputs {
    /// The bits of a value of the request's type, with each lane in its domain.
    fn choose(&mut self, request: &Request) -> Limbs;
}

impl<F: FnMut(&Request) -> Limbs> Inputs for F {
    fn choose(&mut self, request: &Request) -> Limbs {
        self(request)
    }
}

/// How far `value` is above the range's start, and how far its last value is.
fn distances(range: Range, value: u128, width: u32) -> (u128, u128) {
    (value.minus(&range.start, width), range.end.minus(&range.start, width).minus(&1, width))
}

pub(super) fn contains(range: Range, value: u128, width: u32) -> bool {
    let (distance, last) = distances(range, value, width);
    distance <= last
}

impl Domain {
    /// The values from 0 to `most`.
    pub fn at_most(most: u64) -> Self {
        Self { guaranteed: Some(Range { start: 0, end: u128::from(most) + 1 }), ..Self::default() }
    }

    pub fn of_stack_pointer(stack: Option<&Stack>) -> Self {
        let most = u32::MAX >> stack.map_or(1, |stack| stack.high_zeros);
        Self { align_log2: STACK_ALIGN.ilog2(), ..Self::at_most(most.into()) }
    }

    /// The low bits of `value` if the domain holds them, or else a value that it does hold.
    pub fn fit(&self, value: u128, width: u32) -> u128 {
        let width = width.min(128);
        let wrap_into = |value, range: Range| match distances(range, value, width) {
            (distance, last) if distance <= last => value,
            _ if value == 0 => range.start,
            (distance, last) => range.start.plus(&(distance % (last + 1)), width),
        };
        let value =
            self.promised.into_iter().chain(self.guaranteed).fold(value & u128::all_ones(width), wrap_into);
        let aligned = value & u128::mask_from(self.align_log2, width);
        if self.guaranteed.is_none_or(|range| contains(range, aligned, width)) { aligned } else { 0 }
    }
}

impl Request {
    /// The request for an aligned address at which a slot's whole object lies in the stack, and the slot's offset from
    /// that address. All stack arguments share one address, so they keep their distances from each other.
    pub fn of_slot(slot: Slot, stack: Option<&Stack>) -> (Self, u64) {
        let (input, offset, bytes, align_log2) = match stack.map(|stack| (stack, stack[slot])) {
            Some((stack, StackObject { offset: Some(offset), .. })) => {
                (Input::ArgumentArea, offset, stack.argument_bytes, STACK_ALIGN.ilog2())
            }
            object => {
                (Input::Slot(slot.index), 0, object.map_or(1, |(_, it)| it.bytes), slot.align_log2.into())
            }
        };
        let most = (1_u64 << (32 - slot.high_zeros)).saturating_sub(bytes.max(1));
        (Self { input, ty: I32, domain: Domain { align_log2, ..Domain::at_most(most) } }, offset)
    }

    /// A value of the request's type, with each lane taken from `lane`. A lane wider than 128 bits is sign-extended.
    pub fn each_lane(&self, mut lane: impl FnMut() -> u128) -> Limbs {
        let (width, mut bits) = (self.ty.lane_bits(), limbs::zeroed(self.ty.bits()));
        for start in (0..self.ty.lanes()).map(|index| index * width) {
            let value = lane();
            let mut wide = Limbs::from(value.low_limbs());
            wide.resize(width.div_ceil(64) as usize, (value as i128 >> 127) as u64);
            limbs::copy_bits(&mut bits, start, &wide, 0, width);
        }
        bits
    }

    /// Zero, or the least value that the domain holds.
    pub fn simplest(&self) -> Limbs {
        self.each_lane(|| self.domain.fit(0, self.ty.lane_bits()))
    }
}
