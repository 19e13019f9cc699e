//! How a function is entered: an input for each argument, and where the machine code finds it.

use hashbrown::HashMap;

use super::abi::{self, Place, Places};
use super::addresses::{self, DISPATCH_PACKET, IMPLICIT_ARGUMENTS, KERNEL_ARGUMENTS, QUEUE};
use super::header::Info;
use super::mir::physical_slots;
use super::{Aperture, Lifted, Slot, Sort, Source, World, unknown};
use crate::dag::{CONSTANT, FLAT, LOCAL, PRIVATE};
use crate::lowering::convention::max_work_group_size;
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::semantics::terms::term::Term;
use crate::syntax::ir::{Convention, Parameter, Passing, Scalar, Type, Value};
use crate::targets::{Feature, Generation, Triple};

/// The scalar registers of an ordinary function's hidden arguments, each with the attribute that frees it.
const HIDDEN_REGISTERS: [(&str, std::ops::Range<u32>); 8] = [
    ("amdgpu-no-dispatch-ptr", 4..6),
    ("amdgpu-no-queue-ptr", 6..8),
    ("amdgpu-no-implicitarg-ptr", 8..10),
    ("amdgpu-no-dispatch-id", 10..12),
    ("amdgpu-no-workgroup-id-x", 12..13),
    ("amdgpu-no-workgroup-id-y", 13..14),
    ("amdgpu-no-workgroup-id-z", 14..15),
    ("amdgpu-no-lds-kernel-id", 15..16),
];

/// A pixel shader's first inputs get registers only if they are used.
const PIXEL_INPUTS: u32 = 16;

#[derive(Default)]
pub(super) struct Entry<'t> {
    pub parameters: Vec<Vec<Lane<'t>>>,
    /// The pointer to a demoted result.
    pub hidden_pointer: Option<Term<'t>>,
    /// The intrinsics that give a hidden argument, by the name that follows `llvm.amdgcn.`.
    pub hidden: HashMap<String, Term<'t>>,
    pub registers: HashMap<Slot, Term<'t>>,
    /// The registers of `inreg` arguments, which are the same in every lane even if they are vector registers.
    pub uniform: Vec<Slot>,
    /// What the caller or the hardware guarantees.
    pub given: Vec<Term<'t>>,
    /// The place of each `byval` parameter in the frame.
    pub by_value: HashMap<u32, std::ops::Range<u64>>,
    /// The name of the register that holds the stack's descriptor.
    pub stack_descriptor: String,
}

impl<'t> World<'t> {
    pub(super) fn enter(&mut self, source: Source, triple: Triple, info: &Info) -> Lifted<()> {
        if source.function.variadic {
            return unknown("variable arguments");
        } else if info.number("numKernargPreloadSGPRs") > 0 {
            return unknown("preloaded kernel arguments");
        }
        for (parameter, name) in source.function.parameters.iter().zip(source.body.parameter_names) {
            let lanes = self.argument(source, parameter, name)?;
            self.entry.parameters.push(lanes);
        }
        let implicit = if source.function.convention == Convention::Kernel {
            self.place_kernel_arguments(source, triple)?
        } else {
            self.place_arguments(source, info)?;
            IMPLICIT_ARGUMENTS
        };
        self.hidden_pointers(info, implicit);
        self.ids(source, info);
        info.text("scratchRSrcReg")
            .unwrap_or("$private_rsrc_reg")
            .clone_into(&mut self.entry.stack_descriptor);
        Ok(())
    }

    fn argument(&mut self, source: Source, parameter: &Parameter, name: &str) -> Lifted<Vec<Lane<'t>>> {
        let (layout, mut lanes) = (&source.module.layout, Vec::new());
        let sorts = super::ir::sorts(layout, parameter.ty, parameter.attributes.range)?;
        for (at, &(width, sort)) in sorts.iter().enumerate() {
            let name = if sorts.len() == 1 { format!("%{name}") } else { format!("%{name}[{at}]") };
            lanes.push(Lane::exact(self.input(name, width, sort)));
        }
        let (is_kernel, terms) = (source.function.convention == Convention::Kernel, self.terms);
        let below = |end: u128| lanes[0].bits.is_below(terms.unsigned(end, 32));
        self.entry.given.extend(match (parameter.ty, parameter.attributes.pointee) {
            (Type::Scalar(Scalar::Ptr(PRIVATE)), Some((Passing::Sret, _))) => {
                Some(below(self.target.end_of(PRIVATE, 32)))
            }
            (Type::Scalar(Scalar::Ptr(LOCAL)), _)
                if is_kernel && self.target.generation == Generation::Gfx6 =>
            {
                Some(below(1 << 16))
            }
            // The host cannot know a pointer into an aperture.
            (Type::Scalar(Scalar::Ptr(FLAT)), _) if is_kernel => Some(addresses::is_global(lanes[0].bits)),
            _ => None,
        });
        Ok(lanes)
    }

    /// Gives the address of the implicit arguments, which follow the others.
    fn place_kernel_arguments(&mut self, source: Source, triple: Triple) -> Lifted<u64> {
        let (layout, first) = (&source.module.layout, KERNEL_ARGUMENTS + triple.kernel_argument_offset());
        let mut end = 0_u64;
        for (index, Parameter { ty, attributes }) in source.function.parameters.iter().enumerate() {
            let referred = attributes.pointee.filter(|it| it.0 == Passing::ByRef).map(|it| it.1);
            let extent = layout.extent(referred.unwrap_or(*ty));
            let start = end.next_multiple_of(referred.and(attributes.align).unwrap_or(extent.align));
            end = start.saturating_add(extent.size);
            if end >> 24 != 0 || referred.is_some() && !matches!(ty.address_space(), Some(0 | 1 | CONSTANT)) {
                return unknown("such a `byref` argument");
            } else if referred.is_some() {
                self.entry.parameters[index] = vec![Lane::exact(self.terms.constant(first + start, 64))];
                continue;
            }
            for (member, lanes) in abi::with_lanes(&abi::members(layout, *ty)?, &self.entry.parameters[index])
            {
                let at = |offset: u64| self.terms.constant(first + start + member.offset + offset, 64);
                self.preset
                    .extend(abi::in_memory(lanes).into_iter().map(|(offset, lane)| [at(offset), lane.bits]));
            }
        }
        Ok(first + end.next_multiple_of(if triple.is_hsa() { 8 } else { 4 }))
    }

    fn place_arguments(
        &mut self,
        source @ Source { module, function, body }: Source,
        info: &Info,
    ) -> Lifted<()> {
        let (layout, mut places) = (&module.layout, Places::of_arguments(function.convention)?);
        if function.convention == Convention::C {
            let taken = HIDDEN_REGISTERS
                .into_iter()
                .filter(|it| function.attribute(it.0).is_none())
                .flat_map(|it| it.1);
            let taken: Vec<_> =
                taken.chain(if self.target.uses_flat_scratch() { 0..0 } else { 0..4 }).collect();
            places.scalars.retain(|it| !taken.contains(it));
        }
        // Some systems give a shader these before its own arguments.
        let early = ["implicitBufferPtr", "flatScratchInit"]
            .iter()
            .filter_map(|key| physical_slots(info.argument(key)?.0));
        early.flatten().for_each(|slot| places.scalars.retain(|&it| Slot::Scalar(it) != slot));
        if self.is_demoted(source, function.convention, function.result) {
            let pointer = self.input("the hidden sret argument".to_owned(), 32, Sort::Pointer(PRIVATE));
            self.entry.given.push(pointer.is_below(self.frame.base));
            self.entry.hidden_pointer = Some(pointer);
            self.put(places.next(self.global_isel && function.result_attributes.inreg), pointer);
        }
        // Only a pixel shader has such a mask. If it uses none of the first inputs, it gets two registers for the first.
        let (allocated, mut input) = (info.number("psInputAddr"), 0);
        let first = function.parameters.iter().position(|it| !it.attributes.inreg);
        let is_first =
            |value: Value| matches!(value, Value::Parameter(index) if Some(index as usize) == first);
        let is_forced = allocated & 1 == 1
            && function.attribute("InitialPSInputAddr").is_none()
            && !body.instructions.iter().flat_map(|it| it.operands).any(|it| is_first(it.value));
        places.vectors.start += if is_forced { 2 } else { 0 };
        for (index, Parameter { ty, attributes }) in function.parameters.iter().enumerate() {
            if let (Some(&(Passing::ByVal, copied)), Convention::C) =
                (attributes.pointee, function.convention)
            {
                let extent = layout.extent(copied);
                let start = places.on_stack(extent.size, attributes.align.unwrap_or(extent.align));
                self.entry.parameters[index] = vec![Lane::exact(self.frame.pointer(start))];
                self.entry.by_value.insert(index as u32, start..places.stack);
                continue;
            }
            if allocated != 0 && !attributes.inreg && input < PIXEL_INPUTS {
                input += 1;
                if (allocated - u32::from(is_forced)) >> (input - 1) & 1 == 0 {
                    continue;
                }
            }
            for piece in
                abi::pieces(&self.target, &abi::members(layout, *ty)?, &self.entry.parameters[index])?
            {
                let [bits, defined] = piece.extended(attributes);
                let word = if (!defined).as_constant() == Some(0) {
                    bits
                } else {
                    self.garbage(32) & !defined | bits
                };
                let place = places.next(attributes.inreg);
                if let (Place::Register(slot), true) = (place, attributes.inreg) {
                    self.entry.uniform.push(slot);
                }
                self.put(place, word);
            }
        }
        Ok(())
    }

    fn put(&mut self, place: Place, word: Term<'t>) {
        match place {
            Place::Register(slot) => _ = self.entry.registers.insert(slot, word),
            Place::Stack(offset) => self.preset.push([self.frame.address(offset), word]),
        }
    }

    fn hidden_pointers(&mut self, info: &Info, implicit: u64) {
        let pointers = [
            ("kernargSegmentPtr", "kernarg.segment.ptr", KERNEL_ARGUMENTS),
            ("implicitArgPtr", "implicitarg.ptr", implicit),
            ("dispatchPtr", "dispatch.ptr", DISPATCH_PACKET),
            ("queuePtr", "queue.ptr", QUEUE),
        ];
        for (key, intrinsic, address) in pointers {
            let (pointer, register) = (self.terms.constant(address, 64), info.argument(key));
            let slots = register.and_then(|it| physical_slots(it.0)).unwrap_or_default();
            self.entry.registers.extend(slots.into_iter().zip([pointer.field(0, 32), pointer.field(32, 32)]));
            if register.is_some()
                || address != IMPLICIT_ARGUMENTS && address == implicit && key == "implicitArgPtr"
            {
                self.entry.hidden.insert(intrinsic.to_owned(), pointer);
            }
        }
        // Before gfx9 the apertures are found in memory.
        let apertures = [
            (Aperture::Private, [implicit + 192, QUEUE + 68]),
            (Aperture::Local, [implicit + 196, QUEUE + 64]),
        ];
        for (aperture, places) in apertures.into_iter().filter(|_| self.target.generation < Generation::Gfx9)
        {
            self.image.extend(places.into_iter().flat_map(|at| (at..).zip((aperture as u32).to_le_bytes())));
        }
    }

    /// The ids of the work item and of its group.
    fn ids(&mut self, Source { function, .. }: Source, info: &Info) {
        for (at, axis) in ["x", "y", "z"].into_iter().enumerate() {
            let items = function
                .work_group_size
                .map_or(max_work_group_size(function), |size| size[at].clamp(1, 1024));
            let groups = function
                .attribute("amdgpu-max-num-workgroups")
                .and_then(|it| it.split(',').nth(at)?.parse().ok());
            let groups = groups.filter(|&it: &u32| it > 0).unwrap_or(u32::MAX).min(if at == 0 {
                u32::MAX
            } else {
                1 << 16
            });
            let architected = [("ttmp9", 0), ("ttmp7", 0), ("ttmp7", 16)][at];
            let is_architected =
                self.target.has(Feature::ARCHITECTED_SGPRS) || self.target.has(Feature::GLOBAL_SCRATCH);
            let key = |kind: &str| format!("{kind}ID{}", axis.to_uppercase());
            let of_group = if is_architected { Some(architected) } else { info.argument(&key("workGroup")) };
            for (name, count, register) in
                [("workitem", items, info.argument(&key("workItem"))), ("workgroup", groups, of_group)]
            {
                let Some((slots, shift)) = register.and_then(|it| Some((physical_slots(it.0)?, it.1))) else {
                    self.entry.hidden.extend(
                        (count == 1).then(|| (format!("{name}.id.{axis}"), self.terms.constant(0, 32))),
                    );
                    continue;
                };
                let id = self.input(format!("{name}.id.{axis}"), 32, Sort::Within(0, (count - 1).into()));
                self.entry.given.push(id.is_below(id.like(count)));
                self.entry.hidden.insert(format!("{name}.id.{axis}"), id);
                let word = self.entry.registers.entry(slots[0]).or_insert(id.like(0));
                *word = *word | id.shifted_left(id.like(shift));
            }
        }
    }
}
