//! The segment from which a kernel loads its arguments, explicit and implicit.

use smallvec::smallvec;

use super::builder::{Builder, Parts};
use super::types::leaves;
use super::{Failure, Lowering};
use crate::dag::{
    Attr, CHAIN, CONSTANT, Flags, Hints, I32, I64, Memory, Opcode, PRIVATE, Predicate, Range, Type, Value,
};
use crate::syntax::ir::{self, Convention, Parameter, Passing};
use crate::targets::{Feature, Generation, is_segment};

const SEGMENT: &str = "amdgcn.kernarg.segment.ptr";
const SEGMENT_ALIGN: u64 = 16;
const LOCAL_SIZES: u64 = 24;
/// Where the implicit arguments hold the high halves of private and of local memory's flat addresses.
const PRIVATE_BASE: u64 = 192;
const SHARED_BASE: u64 = 196;
const QUEUE_POINTER: u64 = 200;

impl Lowering<'_> {
    pub(super) fn is_kernel(&self) -> bool {
        self.function.convention == Convention::Kernel
    }

    /// The bytes of each explicit argument, counted from the first.
    fn kernel_argument_places(&self) -> impl Iterator<Item = std::ops::Range<u64>> {
        self.function.parameters.iter().scan(0_u64, |end, parameter| {
            let extent = self.module.layout.extent(by_reference(parameter).unwrap_or(parameter.ty));
            let align = by_reference(parameter).and(parameter.attributes.align).unwrap_or(extent.align);
            let start = end.checked_next_multiple_of(align)?;
            *end = start.checked_add(extent.size)?;
            Some(start..*end)
        })
    }
}

fn by_reference<'a>(parameter: &Parameter<'a>) -> Option<ir::Type<'a>> {
    parameter.attributes.pointee.filter(|(passing, _)| *passing == Passing::ByRef).map(|&(_, ty)| ty)
}

impl Builder<'_, '_> {
    pub(super) fn kernel_arguments(&mut self) -> Result<(), Failure> {
        let (function, first) =
            (self.function.function, self.function.settings.triple.kernel_argument_offset());
        let places: Vec<_> = self.function.kernel_argument_places().collect();
        let can_preload = self.function.settings.target.has(Feature::KERNARG_PRELOAD);
        for (index, (parameter, place)) in function.parameters.iter().zip(places).enumerate() {
            self.function.check_type(parameter.ty, function.line)?;
            let start = first.saturating_add(place.start);
            let parts: Parts = if by_reference(parameter).is_some() {
                let address = self.in_segment(start);
                smallvec![self.address_space_cast(address, ir::Type::pointer(CONSTANT), parameter.ty, true)]
            } else {
                let leaves = leaves(&self.function.module.layout, parameter.ty);
                let read = leaves.iter().map(|leaf| match parameter.attributes.inreg && can_preload {
                    true => self.hardware_register(self.function.body.parameter_names[index], leaf.ty),
                    false => self.kernel_argument(leaf.ty, start.saturating_add(leaf.offset), parameter.ty),
                });
                read.collect()
            };
            self.define(index, &parts);
        }
        self.after_loads();
        Ok(())
    }

    fn kernel_argument(&mut self, ty: Type, offset: u64, written: ir::Type) -> Value {
        // The scalar unit loads whole words.
        let skipped = if ty.bytes() < 4 { offset % 4 } else { 0 };
        let value = if skipped == 0 || skipped + u64::from(ty.bytes()) > 4 {
            self.load_from_segment(ty, offset)
        } else {
            let word = self.load_from_segment(I32, offset - skipped);
            self.dag.slice(word, 8 * skipped as u32, ty)
        };
        // Where the sign of an LDS base matters, LLVM says that such an argument is small.
        let is_small = self.function.settings.target.generation == Generation::Gfx6
            && ty == I32
            && written.address_space().is_some_and(|space| is_segment(space) && space != PRIVATE);
        if is_small { self.within_16_bits(value) } else { value }
    }

    pub(super) fn local_size(&mut self, dimension: usize) -> Option<Value> {
        self.function.is_kernel().then(|| {
            let size = self.load_from_segment(I32, LOCAL_SIZES + 4 * dimension as u64);
            self.within_16_bits(size)
        })
    }

    pub(super) fn within_16_bits(&mut self, value: Value) -> Value {
        let bounded = self.dag.with_range(value, Range { start: 0, end: 1 << 16 });
        self.dag.assert_zext(bounded, 16)
    }

    fn in_segment(&mut self, offset: u64) -> Value {
        let segment = self.hardware_register(SEGMENT, I64);
        self.dag.object_offset(segment, offset)
    }

    fn load_from_segment(&mut self, ty: Type, offset: u64) -> Value {
        let address = self.in_segment(offset);
        let whole =
            Memory { invariant: true, hints: Hints::UNIFORM, ..Memory::new(ty, CONSTANT, SEGMENT_ALIGN) };
        self.dag.load(self.dag.entry(), address, ty, whole.part(offset, ty))
    }

    fn implicit_offset(&self) -> u64 {
        let triple = self.function.settings.triple;
        let explicit = self.function.kernel_argument_places().last().map_or(0, |place| place.end);
        (explicit as u32 as u64).next_multiple_of(if triple.is_hsa() { 8 } else { 4 })
            + triple.kernel_argument_offset()
    }

    /// In a kernel, the implicit arguments follow the explicit ones.
    pub(super) fn implicit_arguments(&mut self) -> Option<Value> {
        self.function.is_kernel().then(|| self.in_segment(self.implicit_offset()))
    }

    /// The high half of the flat addresses of a segment. Before gfx9 no register holds it.
    pub(super) fn aperture(&mut self, space: u32) -> Value {
        let (name, place) =
            if space == PRIVATE { ("private_base", PRIVATE_BASE) } else { ("shared_base", SHARED_BASE) };
        if self.function.settings.target.generation >= Generation::Gfx9 {
            return self.hardware_register(name, I32);
        }
        self.implicit_argument(I32, place)
    }

    /// Loads an implicit argument. Only a kernel has a pointer to the segment; elsewhere LLVM counts from null.
    fn implicit_argument(&mut self, ty: Type, place: u64) -> Value {
        if self.function.is_kernel() {
            return self.load_from_segment(ty, self.implicit_offset() + place);
        }
        let address = self.dag.constant(place, I64);
        let memory = Memory { invariant: true, ..Memory::new(ty, CONSTANT, 4) };
        self.dag.load(self.dag.entry(), address, ty, memory)
    }

    /// Before gfx9, the HSA trap handler must be given the queue.
    pub(super) fn pass_queue_to_trap_handler(&mut self) {
        let settings = self.function.settings;
        if settings.triple.is_hsa() && settings.target.generation < Generation::Gfx9 {
            let operands = [self.dag.entry(), self.implicit_argument(I64, QUEUE_POINTER)];
            let name = Attr::Name("queue_pointer");
            self.exports.push(self.dag.make(Opcode::OpaqueRead, &[CHAIN], &operands, name, Flags::empty()));
        }
    }

    /// `llvm.amdgcn.is.shared` and `is.private` compare a flat pointer's high half with the aperture.
    pub(super) fn is_in_aperture(&mut self, pointer: Value, space: u32, ty: Type) -> Value {
        let (high, aperture) = (self.dag.slice(pointer, 32, I32), self.aperture(space));
        self.dag.get(Opcode::SetCC, ty, &[high, aperture], Attr::Predicate(Predicate::Eq), Flags::empty())
    }
}
