//! Calls of functions and of inline assembly, and what any call promises of its result.

use super::arguments::{STACK_ALIGN, align_at, extension};
use super::builder::{Builder, Parts};
use super::convention::{self, Assigner};
use super::intrinsic::Intrinsic;
use super::transfers::Place;
use super::types::leaves;
use super::{Failure, Role};
use crate::dag::{Attr, CHAIN, Flags, I32, Memory, Opcode, Origin, PRIVATE, Range, Value};
use crate::input::ir::{self, Call, Constant, GlobalKind, Instruction, Operand, Passing, ValueAttributes};

impl<'a> Builder<'_, 'a> {
    pub(super) fn call(&mut self, instruction: &Instruction<'a>, call: &Call<'a>) -> Result<Parts, Failure> {
        let Some((callee, arguments)) = instruction.operands.split_last() else { return Ok(Parts::new()) };
        let result = self.result_attributes(callee, call);
        let mut parts = if let Some(intrinsic) = Intrinsic::called_by(self.function.module, instruction) {
            let mut parts = self.intrinsic(instruction, intrinsic, arguments, call)?;
            if let ([value], Some(&range)) = (&mut parts[..], result.range)
                && self.dag.ty(*value).is_int()
                && self.dag[*value].types().len() == 1
                && self.dag.as_constant(*value).is_none()
            {
                *value = self.dag.with_range(*value, range);
            }
            parts
        } else if let ir::Value::Constant(Constant::Assembly(constraints)) = callee.value {
            let varies = if constraints.starts_with("=s") { Flags::UNIFORM } else { Flags::VARIES };
            self.effect("inlineasm", instruction.ty, arguments, varies)
        } else {
            self.call_function(instruction, arguments, call, &result)?
        };
        // LLVM restates a result's range only if it starts at zero.
        if let ([value], Some(&Range { start: 0, end: end @ 1.. })) = (&mut parts[..], result.range) {
            let bits = (u128::BITS - (end - 1).leading_zeros()).max(1);
            if self.dag.ty(*value).is_word() {
                *value = super::Assertion::Zext(bits).apply(&mut self.dag, *value);
            }
        }
        Ok(parts)
    }

    /// The attributes of a call's result, with those of the callee's declaration.
    fn result_attributes(&self, callee: &Operand, call: &Call<'a>) -> ValueAttributes<'a> {
        let module = self.function.module;
        let ir::Value::Constant(Constant::Global(id)) = callee.value else { return call.result };
        let GlobalKind::Function(index) = module.globals[id.0 as usize].kind else { return call.result };
        let (own, declared) = (call.result, &module.functions[index].result_attributes);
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
        let mut operands = vec![self.after_loads()];
        let is_demoted =
            convention::is_demoted(layout, &target, self.function.function, call.convention, instruction.ty);
        let returned_in = is_demoted.then(|| {
            let align = layout.preferred_align(instruction.ty);
            let slot = self.function.new_slot(layout.extent(instruction.ty).size, align, false);
            assigner.take_registers(1, false);
            (self.frame_index(slot), Memory { origin: Origin::Frame, ..Memory::new(I32, PRIVATE, align) })
        });
        operands.extend(returned_in.map(|(address, _)| address));
        self.pass_arguments(arguments, call.arguments, &mut assigner, &mut operands)?;
        operands.extend(self.values(&instruction.operands[arguments.len()..]));
        self.chain = self.dag.make(Opcode::Opaque, &[CHAIN], &operands, Attr::Name("CALL"), Flags::empty());
        self.dag.source.order += 1;
        Ok(match returned_in {
            Some((address, whole)) => self.load_leaves(address, &results, whole, None),
            None => (results.iter())
                .map(|leaf| self.receive(leaf.ty, extension(leaf.ty, result), result, Role::CallResult, true))
                .collect(),
        })
    }

    /// Adds the register arguments to a call's `operands`, and chains it after storing the rest.
    fn pass_arguments(
        &mut self,
        arguments: &[Operand<'a>],
        attributes: &[ValueAttributes<'a>],
        assigner: &mut Assigner,
        operands: &mut Vec<Value>,
    ) -> Result<(), Failure> {
        let (chain, mut stores, mut area) = (operands[0], Vec::new(), None);
        let mut stack_place = |builder: &mut Self, offset: u64| {
            let slot = *area.get_or_insert_with(|| builder.function.new_slot(0, STACK_ALIGN, false));
            let area = &mut builder.function.frame.stack[slot.index as usize];
            area.bytes = area.bytes.max(offset + 4);
            let base = builder.frame_index(slot);
            let memory = Memory { origin: Origin::Frame, ..Memory::new(I32, PRIVATE, align_at(offset)) };
            Place { address: builder.dag.object_offset(base, offset), memory }
        };
        for (argument, attributes) in arguments.iter().zip(attributes) {
            if let Some(&(Passing::ByVal, ty)) = attributes.pointee {
                let extent = self.function.module.layout.extent(ty);
                self.function.check_bytes(extent.size, "a byval argument", self.dag.source.line)?;
                let align = attributes.align.unwrap_or(extent.align);
                let offset = assigner.take_stack(extent.size, align);
                stack_place(self, offset + extent.size);
                let memory = Memory { origin: Origin::Frame, ..Memory::new(I32, PRIVATE, align) };
                let to = Place { memory, ..stack_place(self, offset) };
                let from = Place { address: self.value(argument), memory };
                stores.push(self.copy(chain, to, from, extent.size, true));
                continue;
            }
            for value in self.parts(argument) {
                let ty = self.dag.ty(value);
                let count = self.function.settings.target.registers_for(ty);
                let in_registers = assigner.take_registers(count, attributes.inreg);
                if in_registers == count {
                    operands.push(value);
                    continue;
                }
                for (index, (start, piece)) in (0..).zip(self.register_pieces(ty)) {
                    let piece_value = self.dag.slice(value, start, piece);
                    if index < in_registers {
                        operands.push(piece_value);
                        continue;
                    }
                    let (to, ty) = (stack_place(self, assigner.take_stack(4, 4)), self.stack_type(piece));
                    let stored = self.resize(piece_value, ty, Opcode::AnyExtend);
                    stores.push(self.dag.store(chain, stored, to.address, Memory { ty, ..to.memory }));
                }
            }
        }
        if !stores.is_empty() {
            operands[0] = self.dag.token_factor(&stores);
            self.dag.source.order += 1;
        }
        Ok(())
    }
}
