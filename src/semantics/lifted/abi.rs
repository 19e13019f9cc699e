//! The registers and the stack places in which the calling conventions put values.

use std::ops::Range;

use super::{Lifted, Slot, unknown};
use crate::dag::{self, Kind};
use crate::lowering::convention::{Part, parts};
use crate::lowering::types::{Leaf, leaf_count, leaves};
use crate::semantics::terms::lanes::{AnyLane, Lane, recut};
use crate::semantics::terms::term::Term;
use crate::syntax::ir::{Convention, DataLayout, Type, ValueAttributes};
use crate::targets::Subtarget;

/// A value may have this many lanes, counting those of all its members.
const MOST_LANES: u64 = 4096;

/// The scalars and vectors of a type. A value is the lanes of all of them, in order.
pub(super) fn members(layout: &DataLayout, ty: Type) -> Lifted<Vec<Leaf>> {
    let all = if leaf_count(ty) <= MOST_LANES { leaves(layout, ty) } else { return unknown("(too large)") };
    match all.iter().find(|it| it.ty.lane_bits() > 128) {
        Some(wide) => unknown(format_args!("a value of {} bits", wide.ty.lane_bits())),
        None if all.iter().map(|it| u64::from(it.ty.lanes())).sum::<u64>() > MOST_LANES => {
            unknown("(too large)")
        }
        None => Ok(all.into_vec()),
    }
}

/// Each member of a value, with its lanes.
pub(super) fn with_lanes<'l, L>(members: &[Leaf], mut lanes: &'l [L]) -> Vec<(Leaf, &'l [L])> {
    let take = |&leaf: &Leaf| (leaf, lanes.split_off(..leaf.ty.lanes() as usize).unwrap_or_default());
    members.iter().map(take).collect()
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Slot),
    Stack(u64),
}

/// Hands out registers, and then places on the stack.
pub(super) struct Places {
    /// In reverse order.
    pub scalars: Vec<u32>,
    pub vectors: Range<u32>,
    pub stack: u64,
    is_gfx: bool,
}

impl Places {
    /// The hidden arguments of an ordinary function take some of its scalar registers, which its caller removes.
    pub fn of_arguments(convention: Convention) -> Lifted<Self> {
        let (scalars, vectors) = match convention {
            Convention::C => (0..30, 0..31),
            Convention::Gfx => (4..30, 0..32),
            Convention::Shader | Convention::Kernel => (0..106, 0..256),
            _ => return unknown("this calling convention"),
        };
        Ok(Self {
            scalars: scalars.rev().collect(),
            vectors,
            stack: 0,
            is_gfx: convention == Convention::Gfx,
        })
    }

    pub fn of_results() -> Self {
        Self { scalars: (0..106).rev().collect(), vectors: 0..256, stack: 0, is_gfx: false }
    }

    pub fn next(&mut self, is_scalar: bool) -> Place {
        let scalar = if is_scalar { self.scalars.pop().map(Slot::Scalar) } else { None };
        let register = scalar
            .or_else(|| if is_scalar && self.is_gfx { None } else { self.vectors.next().map(Slot::Vector) });
        register.map_or_else(|| Place::Stack(self.on_stack(4, 4)), Place::Register)
    }

    pub fn on_stack(&mut self, bytes: u64, align: u64) -> u64 {
        let offset = self.stack.next_multiple_of(align.max(4));
        self.stack = offset.saturating_add(bytes.max(4)).min(1 << 31);
        offset
    }
}

/// The part of a value that goes in one register.
#[derive(Clone, Copy)]
pub(super) struct Piece<'t> {
    /// Up to 32 bits.
    pub bits: Term<'t>,
    /// Those that are not poison.
    pub defined: Term<'t>,
    /// Whether the register has the type of a float. Those of a double are integers.
    pub is_float: bool,
}

/// How a member is cut into registers.
pub(super) fn cut(target: &Subtarget, ty: dag::Type) -> Lifted<Vec<Part>> {
    if ty.lane_bits() == 16 && ty.kind() != Kind::Int && !target.has_16_bit_instructions() {
        return unknown("a half that is passed as a float");
    }
    Ok(parts(target, ty).collect())
}

pub(super) fn pieces<'t>(target: &Subtarget, members: &[Leaf], lanes: &[Lane<'t>]) -> Lifted<Vec<Piece<'t>>> {
    let mut all = Vec::new();
    for (Leaf { ty, .. }, lanes) in with_lanes(members, lanes) {
        let masks: Vec<_> =
            lanes.iter().map(|it| Lane::exact((!it.poison).sign_resized(it.width()))).collect();
        for part in cut(target, ty)? {
            let [bits, defined] =
                [lanes, &masks].map(|it| recut(it, part.start, dag::Type::int(part.ty.bits()))[0].bits);
            all.push(Piece { bits, defined, is_float: ty.kind() != Kind::Int && ty.lane_bits() <= 32 });
        }
    }
    Ok(all)
}

impl<'t> Piece<'t> {
    /// The whole register and its defined bits. Those above the value are defined only if an attribute extends it.
    pub fn extended(self, attributes: &ValueAttributes) -> [Term<'t>; 2] {
        let bits = if attributes.signext { self.bits.sign_resized(32) } else { self.bits.resized(32) };
        let is_extended = attributes.signext || attributes.zeroext;
        [bits, if is_extended { self.defined.sign_resized(32) } else { self.defined.resized(32) }]
    }
}

/// The lanes of a member as they lie in memory, each with its offset. Lanes that are no whole bytes are packed.
pub(super) fn in_memory<'t>(lanes: &[Lane<'t>]) -> Vec<(u64, Lane<'t>)> {
    let width = lanes[0].width();
    let whole = if width.is_multiple_of(8) {
        lanes.to_vec()
    } else {
        crate::semantics::terms::lanes::pieces(lanes, 128)
    };
    let padded =
        whole.into_iter().map(|lane| lane.map(|bits| bits.resized(bits.width().next_multiple_of(8))));
    (0..).step_by(if width.is_multiple_of(8) { width as usize / 8 } else { 16 }).zip(padded).collect()
}
