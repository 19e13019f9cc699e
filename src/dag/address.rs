//! Addresses as a base and a constant offset.

use super::{Attr, Dag, Flags, I32, I64, Node, Opcode, Reg, Slot, Type, Value};

/// Constants that have not been reassociated are followed this far.
const MOST_OFFSETS: usize = 32;
/// The name of the `OneOf` that [`Dag::unsealed`] looks through.
pub(crate) const SEALED_OFFSET: &str = "voffset";

impl Dag<'_> {
    /// `address + offset` inside one object, which therefore cannot wrap.
    pub(crate) fn object_offset(&mut self, address: Value, offset: u64) -> Value {
        self.offset(address, offset, Flags::NUW | Flags::INBOUNDS)
    }

    /// `address + offset`.
    pub(crate) fn offset(&mut self, address: Value, offset: u64, flags: Flags) -> Value {
        let ty = self.ty(address);
        if offset & ty.mask() == 0 {
            return address;
        }
        let offset = self.constant(offset, ty);
        self.pointer_add(address, offset, flags)
    }

    /// LLVM's `getMemBasePlusOffset`. Only a `ptradd` keeps `INBOUNDS`.
    pub(crate) fn pointer_add(&mut self, pointer: Value, offset: Value, flags: Flags) -> Value {
        if self.ty(pointer) == I64 {
            return self.binary(Opcode::PtrAdd, pointer, offset, flags);
        }
        // A constant pointer would change places with its offset.
        let is_kept = self.keeps_inbounds && self.ty(pointer) == I32 && self.limbs(pointer).is_none();
        self.binary(Opcode::Add, pointer, offset, if is_kept { flags } else { flags - Flags::INBOUNDS })
    }

    /// The value that an assertion, or several, are about.
    pub(crate) fn without_assertions(&self, mut value: Value) -> Value {
        while matches!(self[value].opcode, Opcode::AssertZext | Opcode::AssertSext | Opcode::AssertAlign) {
            value = self[value].operands()[0];
        }
        value
    }

    /// The offset of a buffer access, without the node by which legalisation hides it from later combines.
    pub(crate) fn unsealed(&self, value: Value) -> Value {
        match (self[value].attr, self[value].operands()) {
            (Attr::Name(SEALED_OFFSET), &[offset]) if self[value].opcode == Opcode::OneOf => offset,
            _ => value,
        }
    }

    /// The register that a value reads, perhaps through assertions.
    pub(crate) fn register_read(&self, value: Value) -> Option<Reg> {
        match self[self.without_assertions(value)] {
            Node { opcode: Opcode::CopyFromReg, attr: Attr::Reg(reg), .. } => Some(reg),
            _ => None,
        }
    }

    /// The address of a lane of the vector at `address`. An index past the end stays within the vector.
    pub(crate) fn lane_address(&mut self, address: Value, vector: Type, index: Value) -> Value {
        let (ty, lanes) = (self.ty(address), vector.lanes());
        let index = self.unary(Opcode::Freeze, self.ty(index), index);
        let (index, last) =
            (self.resize(index, ty, Opcode::ZeroExtend), self.constant((lanes - 1).into(), ty));
        let clamp = if lanes.is_power_of_two() { Opcode::And } else { Opcode::UMin };
        let index = self.binary(clamp, index, last, Flags::empty());
        let stride = self.constant(vector.element().bytes().into(), ty);
        let offset = self.binary(Opcode::Mul, index, stride, Flags::empty());
        self.pointer_add(address, offset, Flags::empty())
    }

    /// What is left of an address when every constant added to it is taken off, and their sum.
    pub(crate) fn base_and_offset(&self, address: Value) -> (Value, i64) {
        let (mut base, mut offset) = (address, 0_i64);
        for _ in 0..MOST_OFFSETS {
            let node = &self[base];
            let adds = node.is_any_add() || node.flags.contains(Flags::DISJOINT);
            let Some(constant) = adds.then(|| self.as_signed(node.operands()[1])).flatten() else { break };
            (base, offset) = (node.operands()[0], offset.wrapping_add(constant));
        }
        (base, offset)
    }

    /// What a piece of a wide `SBUFFER_LOAD` adds to the offset that it shares with the others.
    pub(crate) fn place_of_piece(&self, access: &Node) -> i64 {
        match (access.opcode, access.operands()) {
            (Opcode::SBufferLoad, &[.., place, _]) => self.as_signed(place).unwrap_or(0),
            _ => 0,
        }
    }

    /// The constant of at most 64 bits that a value is, or has in every lane.
    pub(crate) fn as_splat(&self, value: Value) -> Option<u64> {
        match *self.splat_limbs(value, None)? {
            [bits] => Some(bits),
            _ => None,
        }
    }

    /// Where a kernel's dynamic LDS starts, if `value` is its address. Legalisation has made a constant of every
    /// other variable whose place is known.
    pub(crate) fn as_dynamic_lds(&self, value: Value) -> Option<u64> {
        let place = self[value].range.filter(|_| self[value].opcode == Opcode::GlobalAddress)?;
        (place.end == place.start + 1).then_some(place.start as u64)
    }

    /// The stack slot that `value` is the address of.
    pub(crate) fn as_slot(&self, value: Value) -> Option<Slot> {
        match self[value].attr {
            Attr::Slot(slot) => Some(slot),
            _ => None,
        }
    }

    /// The alignment of an address at a constant place in a stack slot, or 1.
    pub(crate) fn stack_align(&self, address: Value) -> u64 {
        let (base, offset) = self.base_and_offset(address);
        self.as_slot(base).map_or(1, |slot| 1 << offset.trailing_zeros().min(slot.align_log2.into()))
    }
}
