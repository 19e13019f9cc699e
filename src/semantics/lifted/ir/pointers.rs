//! `getelementptr` and `addrspacecast`.

use super::arithmetic::lanewise;
use super::{Lanes, Reader};
use crate::dag::{self, Attr, CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL, LOCAL, PRIVATE};
use crate::semantics::lifted::Aperture;
use crate::semantics::lifted::addresses::{self, is_global};
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::semantics::terms::meaning::compute;
use crate::semantics::terms::term::Term;
use crate::syntax::ir::{Flags, Instruction, Type};
use crate::targets::Feature;

/// One step of a `getelementptr`: `index` elements of `size` bytes.
fn step<'t>(pointer: Lane<'t>, index: Lane<'t>, size: u64, flags: Flags, space: u32) -> Option<Lane<'t>> {
    let (terms, start, width) = (pointer.bits.terms, pointer.bits, pointer.width());
    let has = |flag: Flags| terms.truth(flags.contains(flag));
    let mut wraps = dag::Flags::empty();
    wraps.set(dag::Flags::NSW, flags.contains(Flags::NUSW));
    wraps.set(dag::Flags::NUW, flags.contains(Flags::NUW));
    let count = match index.width() > width {
        true => compute(dag::Opcode::Truncate, wraps, Attr::None, &[index.bits], width)?,
        false => Lane::exact(index.bits.sign_resized(width)),
    };
    let (opcode, factor) = if size.is_power_of_two() {
        (dag::Opcode::Shl, size.ilog2().into())
    } else {
        (dag::Opcode::Mul, size)
    };
    let offset = compute(opcode, wraps, Attr::None, &[count.bits, start.like(factor)], width)?;
    let end = start + offset.bits;
    // No object lies across the edge of an aperture, and LLVM takes those in private memory and LDS to lie below 2^31.
    let leaves_objects = match space {
        PRIVATE | LOCAL => (start | end).is_negative(),
        FLAT => !start.field(32, 32).equals(end.field(32, 32)) & !is_global(start | end),
        _ => terms.truth(false),
    };
    let poison = has(Flags::NUSW) & (offset.bits.is_negative() ^ end.is_below(start))
        | has(Flags::NUW) & end.is_below(start)
        | has(Flags::INBOUNDS) & leaves_objects & !offset.bits.is_zero();
    Some(Lane { bits: end, poison: poison | pointer.poison | index.poison | count.poison | offset.poison })
}

impl<'t> Reader<'_, 't, '_> {
    pub(super) fn element_pointer(
        &self,
        instruction: &Instruction,
        source: Type,
        x: &[Lanes<'t>],
    ) -> Option<Lanes<'t>> {
        let space =
            instruction.ty.address_space().filter(|&it| self.layout.index_bits(it) == x[0][0].width())?;
        let lane = |at: usize| {
            let (mut pointer, mut ty) = (x[0][at % x[0].len()], None);
            for index in x[1..].iter().map(|lanes| lanes[at % lanes.len()]) {
                let number = index.bits.at_zero() as u64;
                let member = ty.map_or(Some(source), |outer: Type| outer.member(number))?;
                pointer = if let Some(Type::Struct(record)) = ty {
                    let offset = Lane::exact(pointer.bits.like(*record.offsets.get(number as usize)?));
                    step(pointer, offset, 1, instruction.flags, space)?
                } else {
                    step(pointer, index, self.layout.extent(member).size, instruction.flags, space)?
                };
                ty = Some(member);
            }
            Some(pointer)
        };
        (0..instruction.ty.lanes().unwrap_or(1) as usize).map(lane).collect()
    }

    /// The null pointer of an aperture is -1. A flat pointer that is cast to a space in which it does not lie is poison.
    pub(super) fn cast_between_spaces(&self, lanes: &Lanes<'t>, from: Type, to: Type) -> Option<Lanes<'t>> {
        let (world, spaces) = (&self.lifter.world, [from.address_space()?, to.address_space()?]);
        if spaces.contains(&PRIVATE) && world.target.has(Feature::GLOBAL_SCRATCH) {
            return None;
        }
        let cast = |pointer: Term<'t>| match spaces {
            [LOCAL | PRIVATE, FLAT] => {
                let flat = Aperture::of(spaces[0])?.flat(pointer);
                Some(Lane::exact((!pointer).is_zero().choose(flat.like(0), flat)))
            }
            [FLAT, LOCAL | PRIVATE] => {
                let (offset, is_null) = (pointer.resized(32), pointer.is_zero());
                let is_within = Aperture::of(spaces[1])?.has(pointer) & !(!offset).is_zero();
                Some(Lane { bits: is_null.choose(offset.like(-1), offset), poison: !is_null & !is_within })
            }
            [FLAT, GLOBAL | CONSTANT] => Some(Lane { bits: pointer, poison: !is_global(pointer) }),
            [GLOBAL | CONSTANT | CONSTANT_32_BIT, FLAT | GLOBAL | CONSTANT] => {
                let flat = addresses::flat(pointer, spaces[0], world.high_bits).ok()?;
                Some(Lane { bits: flat, poison: !is_global(flat) })
            }
            [FLAT | GLOBAL | CONSTANT, CONSTANT_32_BIT] => Some(Lane::exact(pointer.resized(32))),
            _ => None,
        };
        lanewise(std::slice::from_ref(lanes), |x| cast(x[0]))
    }
}
