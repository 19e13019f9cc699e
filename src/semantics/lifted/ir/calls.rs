//! Calls and returns.

use super::memory::Use;
use super::{Lanes, Reader, sorts};
use crate::dag;
use crate::semantics::lifted::abi::{self, Place, Places};
use crate::semantics::lifted::{Access, Aperture, EventKind, Lifted, Passed, Slot, Sort, unknown};
use crate::semantics::terms::lanes::{AnyLane, Lane, pieces, recut};
use crate::syntax::ir::{
    Call, Constant, Convention, Flags, Instruction, Operand, Passing, Type, ValueAttributes,
};

const ASSEMBLY: &str = "such inline assembly";

/// The attributes as far as the one who passes a value has to honour them: only a scalar is extended.
fn honoured<'a>(ty: Type, attributes: &ValueAttributes<'a>, bits: u64) -> ValueAttributes<'a> {
    if matches!(ty, Type::Scalar(_)) && bits < 32 { *attributes } else { ValueAttributes::NONE }
}

impl<'t, 'a> Reader<'_, 't, 'a> {
    pub(super) fn leave(&mut self, result: Option<&Operand>) -> Lifted<()> {
        let (function, mut words) = (self.source.function, Vec::new());
        if let Some(result @ &Operand { ty, .. }) = result {
            let lanes = self.value(result)?;
            let lanes = self.promised(lanes, &function.result_attributes);
            if let Some(pointer) = self.lifter.world.entry.hidden_pointer {
                let (extent, base) = (self.layout.extent(ty), self.lifter.world.frame.base);
                let fits = !(base - pointer).is_below(pointer.like(extent.size));
                self.lifter.undefined_if(
                    !fits | !(pointer & pointer.like(self.layout.preferred_align(ty) - 1)).is_zero(),
                );
                self.store(Access::at(Aperture::Private.flat(pointer)), ty, &lanes)?;
            } else {
                let (mut places, is_shader) =
                    (Places::of_results(), function.convention == Convention::Shader);
                for piece in abi::pieces(&self.lifter.world.target, &abi::members(self.layout, ty)?, &lanes)?
                {
                    let Place::Register(register) = places.next(is_shader && !piece.is_float) else {
                        return unknown("(too large)");
                    };
                    let [bits, defined] =
                        piece.extended(&honoured(ty, &function.result_attributes, self.layout.bits(ty)));
                    words.push(Passed { register, bits, defined });
                }
            }
        }
        self.lifter.event(EventKind::Return, words);
        Ok(())
    }

    pub(super) fn call(&mut self, instruction: &Instruction<'a>, call: &Call) -> Lifted<Lanes<'t>> {
        let (module, terms) = (self.source.module, self.lifter.terms);
        let (callee, arguments) = instruction.operands.split_last().expect("a call has a callee");
        let name = module.callee_name(instruction).unwrap_or_default();
        if let Some(intrinsic) = name.strip_prefix("llvm.") {
            let lanes = self.intrinsic(intrinsic, instruction, call)?;
            return Ok(self.promised(lanes, &call.result));
        } else if let Some(Constant::Assembly(&(constraints, has_effect))) = instruction.callee() {
            // LLVM may drop, merge or move one that has no side effect.
            return if has_effect && !constraints.contains('*') {
                self.assembly(arguments, instruction.ty)
            } else {
                unknown(ASSEMBLY)
            };
        } else if module.callee(callee).is_some_and(|it| it.variadic) {
            return unknown("variable arguments");
        } else if call.convention != Convention::Gfx
            && (call.convention != Convention::C
                || call.arguments.iter().chain([&call.result]).any(|it| it.inreg))
        {
            return unknown("a call with `inreg` arguments or a rare convention");
        }
        let address = self.defined(callee)?.resized(64);
        let half = |at| Passed {
            register: Slot::Callee(at),
            bits: address.field(32 * at, 32),
            defined: terms.constant(-1, 32),
        };
        let (mut places, mut words) = (Places::of_arguments(call.convention)?, vec![half(0), half(1)]);
        let is_demoted = self.lifter.world.is_demoted(self.source, call.convention, instruction.ty);
        if is_demoted {
            places.next(false);
            self.lifter
                .world
                .demoted_results
                .insert(name.to_owned(), self.layout.extent(instruction.ty).size);
        }
        for (argument, attributes) in arguments.iter().zip(call.arguments) {
            words.extend(self.pass(argument, attributes, call.convention, &mut places)?);
        }
        let (results, calls) = (self.lifter.call(words), &mut self.lifter.world.calls);
        *calls = (calls.0 + 1, calls.1 || places.stack > 0);
        self.lifter.fill(self.outgoing(0), Lane::poison(terms, 8), terms.constant(places.stack, 64));
        let lanes = match is_demoted {
            true => self.load(results, instruction.ty, None)?,
            false => self.returned(results, instruction.ty, &call.result)?,
        };
        Ok(self.promised(lanes, &call.result))
    }

    /// Inline assembly is a call of unknown code, which gets and gives whole registers.
    fn assembly(&mut self, inputs: &[Operand], result: Type) -> Lifted<Lanes<'t>> {
        let (mut words, target) = (Vec::new(), self.lifter.world.target);
        let is_in_registers = |ty: dag::Type| {
            let least = if ty.is_int() && !ty.is_vector() {
                8
            } else if target.has_16_bit_instructions() {
                16
            } else {
                32
            };
            ty.lane_bits() >= least && (ty.bits() < 32 || ty.bits().is_multiple_of(32))
        };
        for (at, input) in (0..).zip(inputs) {
            let lanes = self.value(input)?;
            if !matches!(abi::members(self.layout, input.ty)?[..], [only] if is_in_registers(only.ty)) {
                return unknown(ASSEMBLY);
            }
            for (word, lane) in (0..).zip(pieces(&lanes, 32)) {
                let defined = (!lane.poison).sign_resized(lane.width()).resized(32);
                words.push(Passed {
                    register: Slot::Operand(at, word),
                    bits: lane.bits.resized(32),
                    defined,
                });
            }
        }
        let (mut results, mut lanes) = (self.lifter.call(words), Vec::new());
        self.lifter.world.calls.0 += 1;
        let outputs =
            if let Type::Struct(record) = result { record.fields } else { std::slice::from_ref(&result) };
        for &ty in outputs.iter().filter(|&&it| it != Type::Void) {
            if !matches!(abi::members(self.layout, ty)?[..], [only] if is_in_registers(only.ty)) {
                return unknown(ASSEMBLY);
            }
            lanes.extend(self.load(results, ty, None)?);
            results = results.plus(self.layout.bits(ty).div_ceil(32) * 4);
        }
        Ok(lanes)
    }

    /// A shader's export counts as a call, with one word for each operand.
    pub(super) fn export(&mut self, operands: &[Operand]) -> Lifted<()> {
        let word = |(at, lanes): (u32, Lanes<'t>)| {
            let (lane, register) = (*lanes.first()?, Slot::Operand(at, 0));
            Some(Passed {
                register,
                bits: lane.bits.resized(32),
                defined: (!lane.poison).sign_resized(lane.width()).resized(32),
            })
        };
        let words = (0..).zip(self.values(operands)?).filter_map(word).collect();
        self.lifter.event(EventKind::Call, words);
        Ok(())
    }

    fn outgoing(&self, offset: u64) -> Access<'t> {
        let frame = &self.lifter.world.frame;
        Access::at(frame.address(frame.outgoing + offset))
    }

    /// Stores the parts of an argument that go on the stack, and gives the others.
    fn pass(
        &mut self,
        argument @ &Operand { ty, .. }: &Operand,
        attributes: &ValueAttributes,
        convention: Convention,
        places: &mut Places,
    ) -> Lifted<Vec<Passed<'t>>> {
        let mut words = Vec::new();
        if let (Some(&(Passing::ByVal, copied)), Convention::C) = (attributes.pointee, convention) {
            let extent = self.layout.extent(copied);
            let bytes = self.lifter.terms.constant(extent.size, 64);
            let from =
                self.access(argument, Use { bytes, align: 1, is_write: false, flags: Flags::empty() })?;
            self.lifter.copy(
                self.outgoing(places.on_stack(extent.size, attributes.align.unwrap_or(extent.align))),
                from,
                bytes,
            );
            return Ok(words);
        }
        let lanes = self.value(argument)?;
        let lanes = self.promised(lanes, attributes);
        for piece in abi::pieces(&self.lifter.world.target, &abi::members(self.layout, ty)?, &lanes)? {
            match (
                places.next(attributes.inreg),
                piece.extended(&honoured(ty, attributes, self.layout.bits(ty))),
            ) {
                (Place::Register(register), [bits, defined]) => {
                    words.push(Passed { register, bits, defined })
                }
                // On the stack, a narrow value has only its own bytes.
                (Place::Stack(offset), [bits, defined]) => {
                    for byte in 0..piece.bits.width().div_ceil(8) {
                        let lane = Lane {
                            bits: bits.field(8 * byte, 8),
                            poison: !(!defined.field(8 * byte, 8)).is_zero(),
                        };
                        self.lifter.store(self.outgoing(offset + u64::from(byte)), lane);
                    }
                }
            }
        }
        Ok(words)
    }

    /// A callee's result. The word of each register that it returns is found at `results`.
    fn returned(
        &mut self,
        mut results: Access<'t>,
        ty: Type,
        attributes: &ValueAttributes,
    ) -> Lifted<Lanes<'t>> {
        let (sorts, mut lanes) = (sorts(self.layout, ty, attributes.range)?, Vec::new());
        let is_extended = attributes.zeroext || attributes.signext;
        for (member, sorts) in abi::with_lanes(&abi::members(self.layout, ty)?, &sorts) {
            let (parts, width) = (abi::cut(&self.lifter.world.target, member.ty)?, member.ty.lane_bits());
            if width.is_multiple_of(32) {
                let places = (0..).step_by(width as usize / 8).zip(sorts);
                lanes.extend(
                    places.map(|(offset, it)| self.lifter.load(results.plus(offset), width / 8, it.1)),
                );
            } else {
                let mut pieces = Vec::new();
                for (offset, bits) in (0..).step_by(4).zip(parts.iter().map(|it| it.ty.bits())) {
                    let sort = Sort::Integer {
                        bits: if is_extended { bits } else { 32 },
                        is_signed: attributes.signext,
                    };
                    let word = self.lifter.load(results.plus(offset), 4, sort);
                    let piece = abi::Piece {
                        bits: word.bits.resized(bits),
                        defined: word.bits.like(-1).resized(bits),
                        is_float: false,
                    };
                    let [wanted, defined] = piece.extended(attributes);
                    self.lifter.undefined_if(!(word.bits & defined).equals(wanted));
                    pieces.push(word.field(0, bits));
                }
                let ty = dag::Type::int(width);
                lanes.extend(
                    recut(&pieces, 0, if member.ty.is_vector() { ty.vector(member.ty.lanes()) } else { ty })
                        .iter(),
                );
            }
            results = results.plus(4 * parts.len() as u64);
        }
        Ok(lanes)
    }
}
