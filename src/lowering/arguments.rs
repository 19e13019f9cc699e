//! Incoming arguments, with what the ABI and the IR say about each.

use super::builder::{Builder, Parts};
use super::convention::{self, Assigner};
use super::stack::align_at;
use super::types::leaves;
use super::{Assertion, Failure, Role};
use crate::dag::{Attr, Flags, I32, I64, Memory, Opcode, Origin, PRIVATE, Range, Type, Value};
use crate::syntax::ir::{Convention, Parameter, Passing, ValueAttributes};

/// What `zeroext` or `signext` says about the register of a narrow integer.
pub(super) fn extension(ty: Type, attributes: &ValueAttributes) -> Assertion {
    match ty.bits() {
        _ if !ty.is_word() => Assertion::None,
        bits @ ..32 if attributes.zeroext => Assertion::Zext(bits),
        bits @ ..32 if attributes.signext => Assertion::Sext(bits),
        _ => Assertion::None,
    }
}

/// The range of the register that a narrow integer is extended into, if its values still form one range.
fn extended_range(range: Range, assertion: Assertion) -> Option<Range> {
    let extend = |value: u128, bits: u32| u128::from(((value as i32) << (32 - bits) >> (32 - bits)) as u32);
    let last = |bits: u32| range.end.wrapping_sub(1) % (1 << bits);
    match assertion {
        Assertion::None => Some(range),
        Assertion::Zext(bits) => (range.start <= last(bits)).then(|| Range { end: last(bits) + 1, ..range }),
        Assertion::Sext(bits) => {
            let (start, last) = (extend(range.start, bits), extend(last(bits), bits));
            (start as i32 <= last as i32).then_some(Range { start, end: (last + 1) % (1 << 32) })
        }
    }
}

/// What the range of a 64-bit integer says about its low and its high half.
fn halved_range(range: Range) -> [Option<Range>; 2] {
    let (first, last) = (range.start as u64, (range.end as u64).wrapping_sub(1));
    let between = |first: u64, last: u64| {
        let (start, end) = (first as u32, (last as u32).wrapping_add(1));
        (start != end).then_some(Range { start: start.into(), end: end.into() })
    };
    let is_short = last.wrapping_sub(first) >> 32 == 0;
    let goes_all_round = first > last && first >> 32 == last >> 32;
    [between(first, last).filter(|_| is_short), between(first >> 32, last >> 32).filter(|_| !goes_all_round)]
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn arguments(&mut self) -> Result<(), Failure> {
        if self.function.is_kernel() {
            return self.kernel_arguments();
        }
        let function = self.function.function;
        let mut assigner = Assigner::new(function.convention);
        if self.function.is_demoted {
            assigner.take_registers(1, false);
            let attributes = ValueAttributes::NONE;
            let pointer = self.receive(I32, self.sret_fact(), &attributes, Role::Argument, true);
            self.park_hidden_pointer(pointer);
        }
        for (index, parameter) in function.parameters.iter().enumerate() {
            let first = self.function.frame.registers.len() as u32;
            self.argument(index, parameter, &mut assigner)?;
            let frame = &mut self.function.frame;
            frame.parameter_registers.push(first..frame.registers.len() as u32);
        }
        self.function.argument_bytes = assigner.stack_bytes();
        // Whatever the function then writes, the stack arguments have been read.
        let parked = Some(self.chain).filter(|&chain| chain != self.dag.entry());
        self.pending_loads.extend(parked);
        self.after_loads();
        Ok(())
    }

    fn argument(
        &mut self,
        index: usize,
        parameter: &Parameter,
        assigner: &mut Assigner,
    ) -> Result<(), Failure> {
        let (function, layout) = (self.function.function, &self.function.module.layout);
        let attributes = &parameter.attributes;
        self.function.check_type(parameter.ty, function.line)?;
        if let (Some(&(Passing::ByVal, ty)), true) = (attributes.pointee, assigner.copies_by_value()) {
            let extent = layout.extent(ty);
            let offset = assigner.take_stack(extent.size, attributes.align.unwrap_or(extent.align));
            let slot = self.function.frame.stack.add_fixed(extent.size, offset);
            let address = self.dag.frame_index(slot);
            let address = self.dag.resize(address, self.ty(parameter.ty), Opcode::ZeroExtend);
            self.define(index, &[address]);
            return Ok(());
        }
        let diverges = self.function.diverges(index);
        let is_sret = matches!(attributes.pointee, Some((Passing::Sret, _)))
            && function.convention != Convention::Kernel;
        let mut parts = Parts::new();
        for leaf in leaves(layout, parameter.ty) {
            let count = self.function.settings.target.registers_for(leaf.ty);
            let in_registers = assigner.take_registers(count, attributes.inreg);
            let fact =
                if is_sret && leaf.ty == I32 { self.sret_fact() } else { extension(leaf.ty, attributes) };
            parts.push(if in_registers == count {
                self.receive(leaf.ty, fact, attributes, Role::Argument, diverges)
            } else {
                self.receive_partly_on_stack(leaf.ty, in_registers, assigner, attributes)
            });
        }
        self.define(index, &parts);
        // Other blocks read such an argument's own register, which is below its assertion.
        if matches!(parts[..], [only] if self.dag[only].opcode() == Opcode::AssertZext)
            && let Some(reg) = self.function.locals[index].first_reg
        {
            self.function.records[reg.0 as usize] = false;
        }
        Ok(())
    }

    /// A value that arrives in registers, of which the ABI guarantees `fact`.
    pub(super) fn receive(
        &mut self,
        ty: Type,
        fact: Assertion,
        attributes: &ValueAttributes,
        role: fn(Option<Range>) -> Role,
        diverges: bool,
    ) -> Value {
        let is_whole =
            self.function.function.convention == Convention::Kernel && role(None) == Role::Argument(None);
        if ty.is_vector() && !is_whole {
            let parts = convention::parts(&self.function.settings.target, ty);
            let pieces: Parts = parts.map(|part| self.receive_part(part.ty, role, diverges)).collect();
            return self.assemble(&pieces, ty, attributes);
        }
        if ty == I64 && !is_whole {
            let [low, high] = attributes.range.map_or([None; 2], |&range| halved_range(range));
            let low = ValueAttributes { range: low.as_ref(), ..*attributes };
            let high = ValueAttributes { range: high.as_ref(), ..ValueAttributes::NONE };
            let halves = [low, high].map(|half| self.receive(I32, fact, &half, role, diverges));
            return self.dag.get(Opcode::BuildPair, ty, &halves, Attr::None, Flags::empty());
        }
        // A narrow integer fills a register, unless that would lose the range that the IR states.
        let is_widened =
            ty.is_word() && ty.bits() < 32 && (fact != Assertion::None || attributes.range.is_none());
        let reg = self.input(if is_widened { I32 } else { ty }, role(fact.range()));
        self.function.frame.registers[reg.0 as usize].align = attributes.align.unwrap_or(1);
        let mut value = self.read_register(self.chain, reg, diverges);
        let range = attributes.range.filter(|_| ty.is_int()).copied();
        let range = if is_widened { range.and_then(|range| extended_range(range, fact)) } else { range };
        if let Some(range) = range {
            value = self.dag.with_range(value, range);
        }
        let value = fact.apply(&mut self.dag, value);
        self.dag.resize(value, ty, Opcode::AnyExtend)
    }

    fn receive_part(&mut self, ty: Type, role: fn(Option<Range>) -> Role, diverges: bool) -> Value {
        let reg = self.input(ty, role(None));
        self.read_register(self.chain, reg, diverges)
    }

    fn receive_partly_on_stack(
        &mut self,
        ty: Type,
        in_registers: u32,
        assigner: &mut Assigner,
        attributes: &ValueAttributes,
    ) -> Value {
        self.doubt_narrow_lanes(ty);
        let parts = convention::parts(&self.function.settings.target, ty);
        let mut pieces = Parts::new();
        for (index, part) in (0..).zip(parts) {
            // The lanes of a vector are put together as they arrive, and narrowed afterwards.
            let is_wide_lane = ty.is_vector() && ty.is_int() && ty.lane_bits() < 16;
            let wanted = if is_wide_lane { part.on_stack } else { part.ty };
            pieces.push(match index < in_registers {
                true => self.receive_part(wanted, Role::Argument, true),
                false => {
                    let loaded = self.load_argument(part.on_stack, assigner.take_stack(4, 4));
                    self.dag.low_bits(loaded, wanted)
                }
            });
        }
        self.assemble(&pieces, ty, attributes)
    }

    pub(super) fn doubt_narrow_lanes(&mut self, ty: Type) {
        let is_narrow = ty.lane_bits() < if ty.is_vector() { 32 } else { 16 };
        if is_narrow && self.function.settings.target.has_16_bit_instructions() {
            self.note("LLVM may narrow or merge the narrow parts of a stack argument in other ways");
        }
    }

    fn load_argument(&mut self, ty: Type, offset: u64) -> Value {
        let slot = self.function.frame.stack.add_fixed(ty.bytes().into(), offset);
        let address = self.dag.frame_index(slot);
        let memory = Memory { origin: Origin::Frame, ..Memory::new(ty, PRIVATE, align_at(offset)) };
        let loaded = self.dag.load(self.dag.entry(), address, ty, memory);
        self.pending_loads.push(loaded.node.result(1));
        loaded
    }

    fn assemble(&mut self, pieces: &[Value], ty: Type, attributes: &ValueAttributes) -> Value {
        let lane = self.dag.ty(pieces[0]);
        let has_wide_lanes = lane.bits() > ty.lane_bits() && !lane.is_vector() && ty.is_vector();
        let wide = if has_wide_lanes { ty.with_element(lane) } else { ty };
        let joined = match ty {
            I64 => self.dag.get(Opcode::BuildPair, ty, pieces, Attr::None, Flags::empty()),
            _ => self.dag.join(pieces, wide),
        };
        let value = self.dag.resize(joined, ty, Opcode::AnyExtend);
        // The range goes on a copy: on a load itself, LLVM's rules would read it too.
        attributes.range.filter(|_| ty.is_int()).map_or(value, |&range| {
            let copy = self.dag.make(Opcode::OneOf, &[ty], &[value], Attr::Name("argument"), Flags::empty());
            self.dag.with_range(copy, range)
        })
    }
}
