//! Loads, stores and atomics, and when they are undefined.

use super::roots::Root;
use super::{Lanes, Reader, sorts};
use crate::dag::{self, CONSTANT, CONSTANT_32_BIT, FLAT, LOCAL, PRIVATE};
use crate::semantics::lifted::addresses::{self, distance, is_global, is_read_only, plus};
use crate::semantics::lifted::{Access, Aperture, Lifted, Owner, Sort, abi, atomics, unknown};
use crate::semantics::terms::lanes::{AnyLane, Lane, recut};
use crate::semantics::terms::term::Term;
use crate::syntax::ir::{
    Detail, Flags, GlobalKind, Instruction, Opcode, Operand, Range, Type, Update, ValueAttributes,
};

/// What an instruction does with a pointer.
#[derive(Clone, Copy)]
pub(super) struct Use<'t> {
    /// In 64 bits. If it is zero, any pointer will do.
    pub bytes: Term<'t>,
    pub align: u64,
    pub is_write: bool,
    pub flags: Flags,
}

impl<'t> Reader<'_, 't, '_> {
    pub(super) fn memory(&mut self, instruction: &Instruction) -> Lifted<Lanes<'t>> {
        let &Instruction { opcode, flags, operands, .. } = instruction;
        let (align, range, update) = match instruction.detail {
            Detail::Memory { align, range } => (align, range, None),
            Detail::Update(align, update @ Some(_)) => (align, None, update),
            _ => return unknown("atomicrmw on floats"),
        };
        let (pointer, ty) = match opcode {
            Opcode::Load => (&operands[0], instruction.ty),
            Opcode::Store => (&operands[1], operands[0].ty),
            _ => (&operands[0], operands[1].ty),
        };
        let members = abi::members(self.layout, ty)?;
        let bytes = self
            .lifter
            .terms
            .constant(members.last().map_or(0, |it| it.offset + u64::from(it.ty.bytes())), 64);
        let access = self.access(pointer, Use { bytes, align, is_write: opcode != Opcode::Load, flags })?;
        if opcode == Opcode::Store {
            let lanes = self.value(&operands[0])?;
            return self.store(access, ty, &lanes).map(|()| Vec::new());
        }
        let old = self.load(access, ty, range)?;
        let (new, result) = match (&self.values(&operands[1..])?[..], update) {
            ([], _) => {
                let attributes = ValueAttributes {
                    range,
                    noundef: flags.contains(Flags::NOUNDEF),
                    ..ValueAttributes::NONE
                };
                return Ok(self.promised(old, &attributes));
            }
            ([operand], Some(Update::Xchg)) => (operand.clone(), old),
            ([operand], Some(update)) if old.len() == 1 => {
                let bits = atomics::updated(update, old[0].bits, operand[0].bits);
                (vec![Lane { bits, poison: old[0].poison | operand[0].poison }], old)
            }
            ([expected, new], _) if old.len() == 1 => {
                let is_equal = Lane {
                    bits: old[0].bits.equals(expected[0].bits),
                    poison: old[0].poison | expected[0].poison,
                };
                (
                    vec![Lane::chosen(is_equal.bits, new[0], old[0]).poison_if(is_equal.poison)],
                    vec![old[0], is_equal],
                )
            }
            _ => return unknown("an atomic on a vector"),
        };
        self.store(Access { is_volatile: false, ..access }, ty, &new).map(|()| result)
    }

    pub(super) fn load(&mut self, access: Access<'t>, ty: Type, range: Option<&Range>) -> Lifted<Lanes<'t>> {
        let (sorts, mut lanes) = (sorts(self.layout, ty, range)?, Vec::new());
        for (member, sorts) in abi::with_lanes(&abi::members(self.layout, ty)?, &sorts) {
            let (access, width) = (access.plus(member.offset), member.ty.lane_bits());
            if width.is_multiple_of(8) {
                let places = (0..).step_by(width as usize / 8).zip(sorts);
                lanes.extend(
                    places.map(|(offset, it)| self.lifter.load(access.plus(offset), width / 8, it.1)),
                );
                continue;
            }
            // Only a store of the same type gives such a load a value, and that clears the padding.
            let mut packed = Vec::new();
            for start in (0..member.ty.bits()).step_by(128) {
                let bits = (member.ty.bits() - start).min(128);
                let sort = Sort::Integer { bits, is_signed: false };
                let whole = self.lifter.load(access.plus((start / 8).into()), bits.div_ceil(8), sort);
                packed.push(
                    whole
                        .field(0, bits)
                        .poison_if(!whole.bits.resized(bits).resized(whole.width()).equals(whole.bits)),
                );
            }
            let ty = dag::Type::int(width);
            lanes.extend(
                recut(&packed, 0, if member.ty.is_vector() { ty.vector(member.ty.lanes()) } else { ty })
                    .iter(),
            );
        }
        Ok(lanes)
    }

    pub(super) fn store(&mut self, access: Access<'t>, ty: Type, lanes: &[Lane<'t>]) -> Lifted<()> {
        for (member, lanes) in abi::with_lanes(&abi::members(self.layout, ty)?, lanes) {
            abi::in_memory(lanes)
                .into_iter()
                .for_each(|(offset, lane)| self.lifter.store(access.plus(member.offset + offset), lane));
        }
        Ok(())
    }

    /// An access through `pointer`. The run is undefined from here on if that access is.
    pub(super) fn access(&mut self, pointer: &Operand, how: Use<'t>) -> Lifted<Access<'t>> {
        let (Type::Scalar(_), Some(space)) = (pointer.ty, pointer.ty.address_space()) else {
            return unknown("such a pointer");
        };
        let (lane, terms, roots) = (self.value(pointer)?[0], self.lifter.terms, self.roots.of(pointer));
        let address = addresses::flat(lane.bits, space, self.lifter.world.high_bits)?;
        let is_constant = matches!(space, CONSTANT | CONSTANT_32_BIT) || how.flags.contains(Flags::INVARIANT);
        let is_valid = !lane.poison
            & (lane.bits & lane.bits.like(how.align - 1)).is_zero()
            & self.is_in_memory(address, space, how.bytes)
            & terms.any(roots.iter().map(|&root| self.is_in_object(address, how.bytes, root)))
            & !(terms.truth(how.is_write) & (terms.truth(is_constant) | is_read_only(address)));
        self.lifter.undefined_if(!is_valid & !how.bytes.is_zero());
        let owner = match roots[..] {
            _ if is_constant => Owner::Constant,
            [Root::Parameter(index)] => Owner::Argument {
                index: index as u16,
                is_noalias: self.source.function.parameters[index as usize].attributes.noalias,
            },
            _ => Owner::Unknown,
        };
        Ok(Access { is_volatile: how.flags.contains(Flags::VOLATILE), owner, ..Access::at(address) })
    }

    fn is_in_memory(&self, address: Term<'t>, space: u32, bytes: Term<'t>) -> Term<'t> {
        let is_in = |space: u32| {
            let end = self.lifter.world.target.end_of(space, 32) as u64;
            Aperture::of(space).map_or_else(
                || is_global(address | bytes | (address + bytes)),
                |aperture| is_within(address, bytes, address.like(aperture.base()), end),
            )
        };
        if space == FLAT {
            is_in(FLAT) & !address.is_zero() | is_in(LOCAL) | is_in(PRIVATE)
        } else {
            is_in(space)
        }
    }

    fn is_in_object(&self, address: Term<'t>, bytes: Term<'t>, root: Root) -> Term<'t> {
        let (world, terms) = (&self.lifter.world, self.lifter.terms);
        let is_in = |object: &std::ops::Range<u64>| {
            is_within(address, bytes, world.frame.address(object.start), object.end - object.start)
        };
        let is_elsewhere = || !world.frame.has(plus(address, bytes - bytes.like(1)));
        match root {
            Root::Alloca(index) => is_in(&self.allocas[&index].0),
            Root::Parameter(index) => world.entry.by_value.get(&index).map_or_else(is_elsewhere, is_in),
            Root::Global(id) => {
                let global = &self.source.module.globals[id.0 as usize];
                let size = if let GlobalKind::Variable { ty, .. } = global.kind {
                    self.layout.extent(ty).size
                } else {
                    0
                };
                let start = world.symbols.by_name.get(global.name).map_or(0, |it| it.pointer);
                let start =
                    address.like(start + Aperture::of(global.address_space).map_or(0, Aperture::base));
                // A variable of no size stands for one whose size is not known.
                is_within(address, bytes, start, if size == 0 { 1 << 24 } else { size })
            }
            Root::Other | Root::Any => {
                is_elsewhere()
                    | terms.any(world.frame.escaped.iter().chain(world.entry.by_value.values()).map(is_in))
                    | terms.truth(root == Root::Any)
            }
        }
    }
}

fn is_within<'t>(address: Term<'t>, bytes: Term<'t>, start: Term<'t>, size: u64) -> Term<'t> {
    let size = bytes.like(size);
    !size.is_below(bytes) & !(size - bytes).is_below(distance(address, start))
}
