//! Calls of functions and of inline assembly, and what any call says of its result.

use smallvec::smallvec;

use super::arguments::extension;
use super::builder::{Builder, Parts};
use super::convention::{self, Assigner};
use super::stack::align_at;
use super::transfers::Endpoint;
use super::types::{leaf_count, leaves};
use super::uniformity::assembly_diverges;
use super::{Failure, Role};
use crate::dag::{Attr, CHAIN, Flags, I16, I32, Memory, Opcode, Origin, PRIVATE, Range, Type, Value};
use crate::syntax::ir::{self, Call, Constant, Instruction, Operand, Passing, ValueAttributes};
use crate::targets::Change;

/// What a call passes at `offset` in the argument area.
struct StackArgument {
    value: Value,
    offset: u64,
    /// For `byval`, the size and the alignment of what `value` points to.
    copied: Option<(u64, u64)>,
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn call(&mut self, instruction: &Instruction<'a>, call: &Call<'a>) -> Result<Parts, Failure> {
        let Some((callee, arguments)) = instruction.operands.split_last() else { return Ok(Parts::new()) };
        let result = self.result_attributes(callee, call);
        let intrinsic = self.function.intrinsics.called_by(instruction).copied();
        let mut parts = if let Some(intrinsic) = intrinsic {
            let mut parts = self.intrinsic(instruction, intrinsic, arguments, call)?;
            if let ([value], Some(&range)) = (&mut parts[..], result.range)
                && self.dag.ty(*value).is_int()
                && self.dag[*value].types().len() == 1
                && !self.values(arguments).contains(value)
                && self.dag.as_constant(*value).is_none()
            {
                *value = self.dag.with_range(*value, range);
            }
            parts
        } else if let ir::Value::Constant(Constant::Assembly(&(constraints, has_side_effects))) = callee.value
        {
            let varies = if assembly_diverges(constraints) { Flags::VARIES } else { Flags::UNIFORM };
            let touches_memory = constraints
                .split(',')
                .any(|it| it.contains(['*', 'm']) && !it.contains('{') || it == "~{memory}");
            if has_side_effects || touches_memory || leaf_count(instruction.ty) == 0 {
                self.effect("inlineasm", instruction.ty, arguments, varies)
            } else {
                self.chained(Opcode::OpaqueRead, "inlineasm", instruction.ty, arguments, varies).0
            }
        } else {
            self.call_function(instruction, arguments, call, &result)?
        };
        // LLVM restates the top of a result's range, but not for its generic intrinsics.
        if let ([value], Some(&range @ Range { start, end })) = (&mut parts[..], result.range)
            && start < end
            && (start == 0 || self.function.settings.target.llvm.has(Change::RangesAboveZero))
            && self.dag.ty(*value).is_word()
            && intrinsic.is_none_or(|it| it.name.is_target() || it.name.0.starts_with("r600."))
        {
            let asserted = super::Assertion::Zext((u128::BITS - (end - 1).leading_zeros()).max(1))
                .apply(&mut self.dag, *value);
            // The assertion is no more than the range: a value outside it is poison.
            *value = if self.dag[asserted].opcode() == Opcode::AssertZext && asserted != *value {
                self.dag.with_range(asserted, range)
            } else {
                asserted
            };
        }
        Ok(parts)
    }

    /// The attributes of a call's result, with those of the callee's declaration.
    fn result_attributes(&self, callee: &Operand, call: &Call<'a>) -> ValueAttributes<'a> {
        let Some(declared) = self.function.module.callee(callee) else { return call.result };
        let (own, declared) = (call.result, &declared.result_attributes);
        ValueAttributes {
            zeroext: own.zeroext || declared.zeroext,
            signext: own.signext || declared.signext,
            align: own.align.or(declared.align),
            range: own.range.or(declared.range),
            ..own
        }
    }

    fn call_function(
        &mut self,
        instruction: &Instruction<'a>,
        arguments: &[Operand<'a>],
        call: &Call<'a>,
        result: &ValueAttributes,
    ) -> Result<Parts, Failure> {
        let (layout, target) = (&self.function.module.layout, self.function.settings.target);
        let results = leaves(layout, instruction.ty);
        let mut assigner = Assigner::new(call.convention);
        let is_demoted =
            convention::is_demoted(layout, &target, self.function.function, call.convention, instruction.ty);
        let returned_in = is_demoted.then(|| {
            let align = layout.preferred_align(instruction.ty);
            let slot = self.function.frame.stack.add(layout.extent(instruction.ty).size, align);
            assigner.take_registers(1, false);
            (self.dag.frame_index(slot), Memory { origin: Origin::Frame, ..Memory::new(I32, PRIVATE, align) })
        });
        let callee = self.value(&instruction.operands[arguments.len()]);
        let (in_registers, on_stack) = self.assign_arguments(arguments, call.arguments, &mut assigner)?;
        let is_tail = !is_demoted && self.may_be_tail_call(instruction, call, callee) && {
            let mut assigner = Assigner::for_tail_call(call.convention);
            self.assign_arguments(arguments, call.arguments, &mut assigner)?;
            assigner.stack_bytes() <= self.function.argument_bytes
        };
        let before = self.after_loads();
        if !is_tail {
            self.chain = self.dag.make(Opcode::CallSeqStart, &[CHAIN], &[before], Attr::None, Flags::empty());
        }
        let stores: Vec<_> =
            on_stack.into_iter().map(|argument| self.store_argument(argument, is_tail)).collect();
        self.dag.source.order += u32::from(!stores.is_empty());
        let chain = if stores.is_empty() { self.chain } else { self.dag.token_factor(&stores) };
        let hidden = returned_in.map(|(address, _)| address);
        let operands: Vec<_> =
            [chain].into_iter().chain(hidden).chain(in_registers).chain([callee]).collect();
        self.chain = self.dag.make(Opcode::Call, &[CHAIN], &operands, Attr::None, Flags::empty());
        self.dag.source.order += 1;
        Ok(match returned_in {
            Some((address, whole)) => self.load_leaves(address, &results, whole, None),
            None => (results.iter())
                .map(|leaf| self.receive(leaf.ty, extension(leaf.ty, result), result, Role::CallResult, true))
                .collect(),
        })
    }

    /// What a call passes in registers, and what on the stack.
    fn assign_arguments(
        &mut self,
        arguments: &[Operand<'a>],
        attributes: &[ValueAttributes<'a>],
        assigner: &mut Assigner,
    ) -> Result<(Vec<Value>, Vec<StackArgument>), Failure> {
        let (mut registers, mut stack, target) = (Vec::new(), Vec::new(), self.function.settings.target);
        for (argument, attributes) in arguments.iter().zip(attributes) {
            if let Some(&(Passing::ByVal, ty)) = attributes.pointee.filter(|_| assigner.copies_by_value()) {
                let extent = self.function.module.layout.extent(ty);
                self.function.check_bytes(extent.size, "a byval argument", self.dag.source.line)?;
                let (pointer, align) = (self.value(argument), attributes.align.unwrap_or(extent.align));
                let value = self.dag.resize(pointer, I32, Opcode::ZeroExtend);
                let offset = assigner.take_stack(extent.size, align);
                stack.push(StackArgument { value, offset, copied: Some((extent.size, align)) });
                continue;
            }
            for value in self.parts(argument) {
                let (ty, count) = (self.dag.ty(value), target.registers_for(self.dag.ty(value)));
                let in_registers = assigner.take_registers(count, attributes.inreg);
                if in_registers == count {
                    registers.extend(self.registers_of(value));
                    continue;
                }
                self.doubt_narrow_lanes(ty);
                if matches!(attributes.pointee, Some((Passing::ByVal, _))) {
                    self.note("LLVM copies a byval argument of amdgpu_gfx over those after it");
                }
                if leaf_count(argument.ty) > 1 && count > 1 && target.most_bytes(PRIVATE) > 4 {
                    self.note("LLVM may merge fewer of the stack arguments that an aggregate becomes");
                }
                for (index, part) in (0..).zip(convention::parts(&target, ty)) {
                    let piece = self.dag.slice(value, part.start, part.ty);
                    if index < in_registers {
                        registers.push(piece);
                    } else {
                        let value = self.widened(piece, part.on_stack, attributes, assigner.is_gfx);
                        stack.push(StackArgument { value, offset: assigner.take_stack(4, 4), copied: None });
                    }
                }
            }
        }
        Ok((registers, stack))
    }

    /// A value as it is passed or returned in registers: a vector is taken apart.
    pub(super) fn registers_of(&mut self, value: Value) -> Parts {
        let ty = self.dag.ty(value);
        if !ty.is_vector() {
            return smallvec![value];
        }
        let parts = convention::parts(&self.function.settings.target, ty);
        parts.map(|part| self.dag.slice(value, part.start, part.ty)).collect()
    }

    /// A narrow argument as its caller stores it: outside `amdgpu_gfx`, a bit or an extended one fills 32 bits.
    fn widened(&mut self, piece: Value, on_stack: Type, attributes: &ValueAttributes, is_gfx: bool) -> Value {
        let (ty, extension) = match (attributes.zeroext, attributes.signext) {
            _ if on_stack.bits() == 32 && self.dag.ty(piece) == on_stack => return piece,
            (true, _) => (I32, Opcode::ZeroExtend),
            (_, true) => (I32, Opcode::SignExtend),
            _ => (if on_stack.bits() == 16 { I16 } else { I32 }, Opcode::AnyExtend),
        };
        let ty = if is_gfx { Type::int(on_stack.bits()) } else { ty };
        let bits = self.dag.bitcast(piece, Type::int(self.dag.ty(piece).bits()));
        let wide = self.dag.resize(bits, ty, extension);
        if ty.bits() == on_stack.bits() { self.dag.bitcast(wide, on_stack) } else { wide }
    }

    /// The chain after storing an argument above the stack pointer or, for a tail call, over the caller's own.
    fn store_argument(&mut self, argument: StackArgument, is_tail: bool) -> Value {
        let StackArgument { value, offset, copied } = argument;
        let ty = self.dag.ty(value);
        let (bytes, align) = copied.unwrap_or((ty.bytes().into(), align_at(offset)));
        let address = if is_tail {
            let slot = self.function.frame.stack.add_fixed(bytes, offset);
            self.dag.frame_index(slot)
        } else {
            let top = self.stack_pointer();
            self.dag.offset(top, offset, Flags::empty())
        };
        let memory = Memory { origin: Origin::Frame, ..Memory::new(ty, PRIVATE, align) };
        if copied.is_none() {
            return self.dag.store(self.chain, value, address, memory);
        }
        self.copy(self.chain, Endpoint { address, memory }, Endpoint { address: value, memory }, bytes)
    }
}
