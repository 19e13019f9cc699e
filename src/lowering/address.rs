//! Pointers: `getelementptr`, casts between address spaces, and dynamic allocas.

use smallvec::smallvec;

use super::STACK_ALIGN;
use super::builder::{Builder, Parts};
use crate::dag::{Attr, CONSTANT_32_BIT, FLAT, Flags, I1, I32, I64, Opcode, PRIVATE, Predicate, Type, Value};
use crate::syntax::ir::{self, Instruction, Operand};
use crate::targets::{Feature, is_segment};

fn step_flags(written: ir::Flags, cannot_wrap: bool) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::NUW, cannot_wrap);
    flags.set(Flags::INBOUNDS, written.contains(ir::Flags::INBOUNDS));
    flags
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn element_pointer(&mut self, instruction: &Instruction<'a>, source: ir::Type<'a>) -> Value {
        let (layout, ty) = (&self.function.module.layout, self.ty(instruction.ty));
        let mut address = self.in_every_lane(&instruction.operands[0], ty);
        let mut indexed = None;
        for operand in &instruction.operands[1..] {
            let index = self.in_every_lane(operand, ty);
            let constant = self.dag.as_splat(index);
            let element = match indexed {
                None => source,
                Some(ir::Type::Array(array)) => array.element,
                Some(ir::Type::Vector(_, scalar)) => ir::Type::Scalar(scalar),
                Some(ir::Type::Struct(record))
                    if let Some(field) = constant.filter(|&field| field < record.fields.len() as u64) =>
                {
                    let field = field as usize;
                    address = self.add_constant(address, record.offsets[field], instruction.flags);
                    indexed = Some(record.fields[field]);
                    continue;
                }
                Some(_) => {
                    let text = "a getelementptr with a variable struct index is not valid IR";
                    self.function.frame.note(instruction.line, text);
                    return self.dag.undef(ty);
                }
            };
            indexed = Some(element);
            let index = self.dag.resize(index, ty, Opcode::SignExtend);
            address = self.add_scaled(address, index, layout.extent(element).size, instruction.flags);
        }
        address
    }

    /// An operand of a `getelementptr`, splatted if it is a scalar and the result is a vector.
    fn in_every_lane(&mut self, operand: &Operand<'a>, pointers: Type) -> Value {
        let value = self.value(operand);
        let ty = self.dag.ty(value);
        if pointers.is_vector() && !ty.is_vector() {
            self.dag.splat(value, pointers.with_element(ty))
        } else {
            value
        }
    }

    fn add_constant(&mut self, address: Value, offset: u64, wrapping: ir::Flags) -> Value {
        let ty = self.dag.ty(address);
        let is_forward = offset >> (ty.lane_bits().min(64) - 1) & 1 == 0;
        let cannot_wrap =
            wrapping.contains(ir::Flags::NUW) || is_forward && wrapping.contains(ir::Flags::NUSW);
        let offset = self.dag.constant(offset, ty);
        self.dag.pointer_add(address, offset, step_flags(wrapping, cannot_wrap))
    }

    fn add_scaled(&mut self, address: Value, index: Value, stride: u64, wrapping: ir::Flags) -> Value {
        let ty = self.dag.ty(address);
        if let Some(index) = self.dag.as_splat(index) {
            return self.add_constant(address, index.wrapping_mul(stride), wrapping);
        }
        let mut flags = Flags::empty();
        flags.set(Flags::NUW, wrapping.contains(ir::Flags::NUW));
        flags.set(Flags::NSW, wrapping.contains(ir::Flags::NUSW));
        let scaled = match stride & ty.mask() {
            1 => index,
            stride if stride.is_power_of_two() => {
                let amount = self.dag.constant(stride.ilog2().into(), if ty.is_vector() { ty } else { I32 });
                self.dag.binary(Opcode::Shl, index, amount, flags)
            }
            stride => {
                let stride = self.dag.constant(stride, ty);
                self.dag.binary(Opcode::Mul, index, stride, flags)
            }
        };
        self.dag.pointer_add(address, scaled, step_flags(wrapping, flags.contains(Flags::NUW)))
    }

    /// A cast maps null to null, so it is a select unless the pointer is known not to be null.
    pub(super) fn address_space_cast(
        &mut self,
        pointer: Value,
        from: ir::Type,
        to: ir::Type,
        is_non_null: bool,
    ) -> Value {
        let (old, new) = (self.dag.ty(pointer), self.ty(to));
        let (from, to) = (from.address_space().unwrap_or(FLAT), to.address_space().unwrap_or(FLAT));
        let null = |space| if is_segment(space) { u64::MAX } else { 0 };
        if self.dag.as_constant(pointer) == Some(null(from) & old.mask()) {
            return self.dag.constant(null(to), new);
        }
        // Such a flat pointer is the lane's place in all of scratch, and not an offset in an aperture.
        let is_rebased =
            [from, to].contains(&PRIVATE) && self.function.settings.target.has(Feature::GLOBAL_SCRATCH);
        let cast = if is_rebased && to == PRIVATE && (old, new) == (I64, I32) {
            let low = self.dag.resize(pointer, I32, Opcode::ZeroExtend);
            let base = self.hardware_register("flat_scratch_base", I32);
            self.dag.binary(Opcode::Sub, low, base, Flags::empty())
        } else if is_rebased && (old, new) == (I32, I64) {
            let wide = self.dag.resize(pointer, I64, Opcode::ZeroExtend);
            let base = self.hardware_register("flat_scratch_base", I64);
            self.dag.add(wide, base)
        } else if from == FLAT && is_segment(to) && old.lane_bits() == 64 {
            // Legalisation makes the cast a truncation, which is then combined before its users.
            let truncation = Attr::Operation(Opcode::Truncate);
            self.dag.make(Opcode::Intrinsic, &[new], &[pointer], truncation, Flags::empty())
        } else if to == FLAT && is_segment(from) && (old, new) == (I32, I64) {
            let aperture = self.aperture(from);
            match self.dag[aperture].opcode() {
                // A pair whose high half is loaded would not give its low half back.
                Opcode::Load => self.dag.join(&[pointer, aperture], new),
                _ => self.dag.get(Opcode::BuildPair, new, &[pointer, aperture], Attr::None, Flags::empty()),
            }
        } else if [from, to].contains(&CONSTANT_32_BIT) && old.lane_bits().max(new.lane_bits()) == 64 {
            return self.dag.resize(pointer, new, Opcode::ZeroExtend);
        } else if old == new && !is_segment(from) && !is_segment(to) {
            return pointer;
        } else {
            let name = Attr::Name("addrspacecast");
            return self.dag.make(Opcode::Opaque, &[new], &[pointer], name, Flags::empty());
        };
        if is_non_null || self.dag.as_slot(pointer).is_some() {
            return cast;
        }
        let (old_null, new_null) = (self.dag.constant(null(from), old), self.dag.constant(null(to), new));
        let differs = Attr::Predicate(Predicate::Ne);
        let is_valid =
            self.dag.get(Opcode::SetCC, old.with_element(I1), &[pointer, old_null], differs, Flags::empty());
        self.dag.select(is_valid, cast, new_null)
    }

    pub(super) fn hardware_register(&mut self, name: &'a str, ty: Type) -> Value {
        self.dag.make(Opcode::Opaque, &[ty], &[], Attr::Name(name), Flags::empty())
    }

    /// The stack pointer as it is after the last effect.
    pub(super) fn stack_pointer(&mut self) -> Value {
        self.dag.make(Opcode::StackPointer, &[I32], &[self.chain], Attr::None, Flags::empty())
    }

    /// The stack pointer before it moves, rounded up if need be. It counts the bytes of a whole wave.
    pub(super) fn dynamic_alloca(&mut self, instruction: &Instruction<'a>, align: u64) -> Parts {
        self.effect("dynamic_stackalloc", ir::Type::Void, instruction.operands, Flags::empty());
        let mut address = self.stack_pointer();
        if align > STACK_ALIGN {
            let below = align * u64::from(self.function.settings.target.wave_size()) - 1;
            let (above, mask) =
                (self.dag.offset(address, below, Flags::empty()), self.dag.constant(!below, I32));
            address = self.dag.binary(Opcode::And, above, mask, Flags::empty());
        }
        smallvec![self.dag.resize(address, self.ty(instruction.ty), Opcode::ZeroExtend)]
    }
}
