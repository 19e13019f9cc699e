//! Calls of functions, of inline assembly and of intrinsics.

use smallvec::{SmallVec, smallvec};

use super::arguments::{STACK_ALIGN, align_at, extension};
use super::builder::{Builder, Parts};
use super::convention::{self, Assigner};
use super::intrinsic::{Intrinsic, Meaning};
use super::transfers::Place;
use super::types::{leaf_count, leaves};
use super::{Failure, Role};
use crate::dag::{Attr, CHAIN, Flags, I1, I32, Memory, Opcode, Origin, PRIVATE, Range, Type, Value};
use crate::ir::{self, Call, Constant, GlobalKind, Instruction, Operand, Passing, ValueAttributes};

const WORK_ITEM_IDS: [(Opcode, &str); 3] = [
    (Opcode::WorkItemIdX, "amdgpu-no-workitem-id-x"),
    (Opcode::WorkItemIdY, "amdgpu-no-workitem-id-y"),
    (Opcode::WorkItemIdZ, "amdgpu-no-workitem-id-z"),
];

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
            builder.function.frame.stack[slot.index as usize].bytes = offset + 4;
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

    fn intrinsic(
        &mut self,
        instruction: &Instruction<'a>,
        intrinsic: Intrinsic<'a>,
        arguments: &[Operand<'a>],
        call: &Call<'a>,
    ) -> Result<Parts, Failure> {
        let meaning = intrinsic.meaning();
        let flags = match intrinsic.divergence() {
            Some(true) => Flags::VARIES,
            Some(false) => Flags::UNIFORM,
            None => Flags::empty(),
        };
        let takes_pointer = |index: usize| {
            arguments
                .get(index)
                .is_some_and(|pointer| matches!(pointer.ty, ir::Type::Scalar(ir::Scalar::Ptr(_))))
        };
        match meaning {
            Meaning::Ignored if leaf_count(instruction.ty) == 0 => return Ok(Parts::new()),
            Meaning::Copy | Meaning::Move | Meaning::Set
                if arguments.len() == 4
                    && takes_pointer(0)
                    && takes_pointer(1) == (meaning != Meaning::Set)
                    && leaf_count(instruction.ty) == 0 =>
            {
                self.memory_intrinsic(meaning, arguments, call.arguments)?;
                return Ok(Parts::new());
            }
            Meaning::LifetimeEnd if leaf_count(instruction.ty) == 0 => {
                let object =
                    self.values(arguments).pop().filter(|&object| self.dag.as_slot(object).is_some());
                if let Some(object) = object.filter(|_| self.function.optimizes()) {
                    let operands = [self.after_loads(), object];
                    self.chain = self.dag.make(Opcode::LifetimeEnd, &[CHAIN], &operands, Attr::None, flags);
                }
                return Ok(Parts::new());
            }
            _ => {}
        }
        if let Some(parts) = self.modelled_intrinsic(instruction, intrinsic, arguments, flags) {
            return Ok(parts);
        }
        let has_effects = instruction.ty == ir::Type::Void
            || intrinsic.has_effects()
            || (0..arguments.len()).any(takes_pointer);
        Ok(if has_effects {
            self.effect(intrinsic.0, instruction.ty, arguments, flags)
        } else {
            self.opaque(intrinsic.0, instruction.ty, arguments, flags)
        })
    }

    /// The value of an intrinsic that has a meaning here and is called with the right types.
    fn modelled_intrinsic(
        &mut self,
        instruction: &Instruction<'a>,
        intrinsic: Intrinsic<'a>,
        arguments: &[Operand<'a>],
        flags: Flags,
    ) -> Option<Parts> {
        let meaning = intrinsic.meaning();
        if matches!(meaning, Meaning::Unknown) {
            return None;
        }
        let results = leaves(&self.function.module.layout, instruction.ty);
        let values = self.values(arguments);
        let ty = results.first()?.ty;
        let are_alike = |count: usize| {
            values.len() >= count && values[..count].iter().all(|&value| self.dag.ty(value) == ty)
        };
        let value = match meaning {
            Meaning::WithOverflow(opcode)
                if ty.is_int()
                    && are_alike(2)
                    && results.len() == 2
                    && results[1].ty == ty.with_element(I1) =>
            {
                let overflow =
                    self.dag.make(Opcode::Opaque, &[results[1].ty], &values, Attr::Name(intrinsic.0), flags);
                return Some(smallvec![self.dag.binary(opcode, values[0], values[1], flags), overflow]);
            }
            _ if results.len() != 1 => return None,
            Meaning::Identity if are_alike(1) => values[0],
            Meaning::Node(opcode, count) if ty.is_int() && values.len() >= count => {
                self.intrinsic_node(opcode, ty, &values[..count], flags)?
            }
            Meaning::OneOf { arguments, or_zero } => {
                let choices = arguments
                    .iter()
                    .map(|&index| values.get(index).copied().filter(|&v| self.dag.ty(v) == ty));
                let mut choices: SmallVec<[_; 3]> = choices.collect::<Option<_>>()?;
                choices.extend(or_zero.then(|| self.dag.constant(0, ty)));
                self.dag.make(Opcode::OneOf, &[ty], &choices, Attr::Name(intrinsic.0), flags)
            }
            Meaning::WorkItemId(dimension) if ty == I32 => self.work_item_id(dimension),
            Meaning::WorkGroupId(dimension) if ty == I32 => {
                let id = self.dag.make(Opcode::Opaque, &[ty], &[], Attr::Name(intrinsic.0), flags);
                let groups =
                    convention::numbers(self.function.function, "amdgpu-max-num-workgroups").nth(dimension);
                groups
                    .filter(|&groups| groups > 0)
                    .map_or(id, |groups| self.dag.with_range(id, Range { start: 0, end: groups.into() }))
            }
            Meaning::WaveSize if ty == I32 => {
                self.dag.constant(self.function.settings.target.wave_size().into(), ty)
            }
            Meaning::PointerMask if ty.is_int() && are_alike(2) => {
                self.dag.binary(Opcode::And, values[0], values[1], flags)
            }
            Meaning::NonNullCast if values.len() == 1 && ty.is_word() && self.dag.ty(values[0]).is_word() => {
                self.address_space_cast(values[0], arguments[0].ty, instruction.ty, true)
            }
            _ => return None,
        };
        Some(smallvec![value])
    }

    fn intrinsic_node(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Value],
        flags: Flags,
    ) -> Option<Value> {
        use Opcode::*;
        let (fits, attr) = match opcode {
            BfeU32 | BfeI32 => {
                (matches!(ty.bits(), 32 | 64) && ty.is_word() && self.dag.ty(operands[0]) == ty, Attr::None)
            }
            MbcntLo | MbcntHi => (ty == I32, Attr::Int(self.function.settings.target.wave_size().into())),
            MulU24 | MulI24 | MulHiU24 | MulHiI24 | Perm => (ty == I32, Attr::None),
            Bswap => (ty.lane_bits().is_multiple_of(16), Attr::None),
            _ => (true, Attr::None),
        };
        let (others, expected) =
            if matches!(opcode, BfeU32 | BfeI32) { (&operands[1..], I32) } else { (operands, ty) };
        // LLVM knows nothing of these until legalisation makes them nodes.
        let (opcode, attr) = if matches!(opcode, BfeU32 | BfeI32 | Perm) {
            (Opaque, Attr::Name(opcode.name()))
        } else {
            (opcode, attr)
        };
        (fits && others.iter().all(|&operand| self.dag.ty(operand) == expected))
            .then(|| self.dag.get(opcode, ty, operands, attr, flags))
    }

    fn work_item_id(&mut self, dimension: usize) -> Value {
        let function = self.function.function;
        let (opcode, absent) = WORK_ITEM_IDS[dimension];
        let size = function
            .work_group_size
            .map_or(convention::max_work_group_size(function), |sizes| sizes[dimension]);
        match size.saturating_sub(1) {
            0 => self.dag.constant(0, I32),
            _ if function.attribute(absent).is_some() => self.dag.undef(I32),
            most => self.dag.make(opcode, &[I32], &[], Attr::Int(most.into()), Flags::VARIES),
        }
    }
}
