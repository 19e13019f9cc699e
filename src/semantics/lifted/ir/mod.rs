//! Lifting a function of IR, with its poison and its undefined behaviour.

mod arithmetic;
mod buffers;
mod calls;
mod constants;
mod floats;
mod intrinsics;
mod memory;
mod pointers;
mod roots;

pub(super) use constants::lay_out;
use hashbrown::HashMap;
use roots::Roots;

use super::frame::Placed;
use super::lifter::Lifter;
use super::{Lifted, Program, Slot, Sort, Source, World, abi, unknown};
use crate::dag::PRIVATE;
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::semantics::terms::term::Term;
use crate::support::bits::Word;
use crate::syntax::ir::{
    DataLayout, Detail, Instruction, Opcode, Operand, Range, Scalar, Type, Value, ValueAttributes,
};

/// The lanes of all the members of a value.
type Lanes<'t> = Vec<Lane<'t>>;

struct Reader<'w, 't, 'a> {
    lifter: Lifter<'w, 't>,
    source: Source<'a>,
    layout: &'a DataLayout,
    parameters: Vec<Lanes<'t>>,
    allocas: Placed,
    roots: Roots<'a>,
    /// The slots that are constant, and so need no variable. Most say that a lane is not poison.
    settled: HashMap<Slot, Term<'t>>,
}

/// The first function that is lifted in a world is the one as written, and decides what that world is like.
pub(crate) fn lift<'t>(world: &mut World<'t>, source: Source, has_marks: bool) -> Lifted<Program<'t>> {
    let Source { module, function, body } = source;
    let mut reader = Reader::new(world, source, has_marks);
    reader.allocas = reader.lifter.world.frame.place(body, &module.layout)?;
    let mut incoming = vec![Vec::new(); body.blocks.len()];
    for (index, instruction) in (0..).zip(body.instructions) {
        if let (Opcode::Phi, Detail::Blocks(blocks)) = (instruction.opcode, instruction.detail) {
            blocks
                .iter()
                .zip(instruction.operands)
                .for_each(|(&from, value)| incoming[from as usize].push((index, value)));
        }
    }
    for (number, block) in body.blocks.iter().enumerate() {
        reader.lifter.begin(block.instructions.len());
        if number == 0 {
            reader.enter()?;
        }
        for index in block.instructions.clone() {
            reader.lifter.visit(index as usize)?;
            if index + 1 == block.instructions.end {
                for &(phi, operand) in &incoming[number] {
                    let lanes = reader.value(operand)?;
                    reader.write(|part| Slot::Incoming(phi, part), &lanes);
                }
            }
            let lanes = reader.instruction(&body.instructions[index as usize])?;
            reader.lifter.mark(lanes.iter().map(|it| it.bits));
            reader.write(|part| Slot::Value(index, part), &lanes);
        }
    }
    let text = &module.text[function.body.clone().unwrap_or_default()];
    let has_alias_metadata = ["!tbaa", "!noalias", "!amdgpu.noclobber"].iter().any(|it| text.contains(it));
    Ok(reader.lifter.finish(has_alias_metadata))
}

/// The width of each lane of a type, and how to sample it.
pub(super) fn sorts(layout: &DataLayout, ty: Type, range: Option<&Range>) -> Lifted<Vec<(u32, Sort)>> {
    fn add(layout: &DataLayout, ty: Type, range: Option<&Range>, all: &mut Vec<(u32, Sort)>) {
        let (scalar, lanes) = match ty {
            Type::Scalar(scalar) => (scalar, 1),
            Type::Vector(lanes, scalar) => (scalar, lanes),
            Type::Array(array) if array.extent.leaves > 0 => {
                return (0..array.len).for_each(|_| add(layout, array.element, None, all));
            }
            Type::Struct(record) if record.extent.leaves > 0 => {
                return record.fields.iter().for_each(|&it| add(layout, it, None, all));
            }
            _ => return,
        };
        let bits = layout.scalar_bits(scalar);
        let sort = match (scalar, range) {
            (Scalar::Int(_), Some(range)) => Sort::Within(range.start, span(range, bits)),
            (Scalar::Int(_), None) => Sort::Integer { bits, is_signed: false },
            (Scalar::Float(_), _) => Sort::Float,
            (Scalar::Ptr(space), _) => Sort::Pointer(space),
        };
        all.extend((0..lanes).map(|_| (bits, sort)));
    }
    let mut all = Vec::new();
    abi::members(layout, ty).map(|_| add(layout, ty, range, &mut all))?;
    Ok(all)
}

/// How many values of a range follow its first.
fn span(range: &Range, bits: u32) -> u128 {
    range.end.wrapping_sub(range.start).wrapping_sub(1) & u128::all_ones(bits)
}

impl<'w, 't, 'a> Reader<'w, 't, 'a> {
    fn new(world: &'w mut World<'t>, source: Source<'a>, has_marks: bool) -> Self {
        let (lifter, layout, roots) =
            (Lifter::new(world, has_marks), &source.module.layout, Roots::new(source));
        Self {
            lifter,
            source,
            layout,
            parameters: Vec::new(),
            allocas: Placed::new(),
            roots,
            settled: HashMap::new(),
        }
    }

    fn enter(&mut self) -> Lifted<()> {
        let (world, terms) = (&mut *self.lifter.world, self.lifter.terms);
        let (escaped, is_removed) = (self.roots.escaped(), |index: &u32| !self.allocas[index].1);
        if self.allocas.keys().any(is_removed)
            && world.local_bytes > world.symbols.local_bytes.next_multiple_of(16)
        {
            return unknown("an alloca that has moved to LDS");
        } else if escaped.iter().any(is_removed) {
            world.leeway = Some("(the address of an alloca that the passes remove)");
        }
        world.frame.escaped.extend(escaped.iter().map(|it| self.allocas[it].0.clone()));
        let ((top, align), base) = (world.frame_bounds(), world.frame.base);
        let fits = base.is_within(0, top.into()) & (base & base.like(align - 1)).is_zero();
        let is_given = fits & terms.all(world.entry.given.iter().copied());
        if world.frame.outgoing >= world.target.end_of(PRIVATE, 32) as u64 {
            return unknown("a frame that is larger than the stack");
        }
        self.lifter.undefined_if(!is_given);
        for (lanes, parameter) in
            self.lifter.world.entry.parameters.clone().into_iter().zip(self.source.function.parameters)
        {
            let is_copy =
                parameter.attributes.pointee.is_some_and(|it| it.0 == crate::syntax::ir::Passing::ByVal);
            let lanes = if is_copy { lanes } else { self.promised(lanes, &parameter.attributes) };
            self.parameters.push(lanes);
        }
        Ok(())
    }

    /// A value that breaks its attributes is poison, and under `noundef` that is undefined behaviour.
    fn promised(&mut self, lanes: Lanes<'t>, attributes: &ValueAttributes) -> Lanes<'t> {
        let terms = self.lifter.terms;
        let checked = |lane: Lane<'t>| {
            let bits = lane.bits;
            let is_outside = attributes.range.map(|it| !bits.is_within(it.start, span(it, bits.width())));
            let is_misaligned = attributes.align.map(|align| !(bits & bits.like(align - 1)).is_zero());
            let is_null = attributes.nonnull.then(|| bits.is_zero());
            lane.poison_if(terms.any([is_outside, is_misaligned, is_null].into_iter().flatten()))
        };
        let lanes: Lanes = lanes.into_iter().map(checked).collect();
        self.lifter.undefined_if(terms.any(lanes.iter().map(|it| it.poison).filter(|_| attributes.noundef)));
        lanes
    }

    fn write(&mut self, slot: impl Fn(u32) -> Slot, lanes: &[Lane<'t>]) {
        for (slot, term) in (0..).map(slot).zip(lanes.iter().flat_map(|it| [it.bits, it.poison])) {
            self.lifter.write(slot, term);
            if matches!(slot, Slot::Value(..)) && term.as_constant().is_some() {
                self.settled.insert(slot, term);
            }
        }
    }

    fn read(&mut self, slot: impl Fn(u32) -> Slot, ty: Type) -> Lifted<Lanes<'t>> {
        let sorts = sorts(self.layout, ty, None)?;
        let mut part = |at, width| {
            self.settled.get(&slot(at)).copied().unwrap_or_else(|| self.lifter.read(slot(at), width))
        };
        Ok((0..)
            .zip(sorts)
            .map(|(at, (width, _))| Lane { bits: part(2 * at, width), poison: part(2 * at + 1, 1) })
            .collect())
    }

    fn value(&mut self, operand: &Operand) -> Lifted<Lanes<'t>> {
        match operand.value {
            Value::Parameter(index) => Ok(self.parameters[index as usize].clone()),
            Value::Instruction(index) => match self.allocas.get(&index) {
                Some((bytes, _)) => Ok(vec![Lane::exact(self.lifter.world.frame.pointer(bytes.start))]),
                None => self.read(|part| Slot::Value(index, part), operand.ty),
            },
            Value::Constant(constant) => self.constant(constant, operand.ty),
        }
    }

    fn values(&mut self, operands: &[Operand]) -> Lifted<Vec<Lanes<'t>>> {
        operands.iter().map(|operand| self.value(operand)).collect()
    }

    /// The bits of a scalar that must not be poison.
    fn defined(&mut self, operand: &Operand) -> Lifted<Term<'t>> {
        let [lane] = self.value(operand)?[..] else {
            return unknown(format_args!("an operand of type {}", operand.ty));
        };
        self.lifter.undefined_if(lane.poison);
        Ok(lane.bits)
    }

    fn instruction(&mut self, instruction: &Instruction<'a>) -> Lifted<Lanes<'t>> {
        let (operands, always, at) = (instruction.operands, self.lifter.terms.truth(true), self.lifter.at);
        match (instruction.opcode, instruction.detail) {
            (Opcode::Phi, _) => return self.read(|part| Slot::Incoming(at, part), instruction.ty),
            (Opcode::Call, Detail::Call(call)) => return self.call(instruction, call),
            (Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg, _) => {
                return self.memory(instruction);
            }
            (Opcode::Alloca, _) if instruction.ty == Type::pointer(PRIVATE) => {}
            (Opcode::Fence, _) => self.lifter.event(super::EventKind::Barrier, Vec::new()),
            (Opcode::Ret, _) => self.leave(operands.first())?,
            (Opcode::Unreachable, _) => self.lifter.undefined_if(always),
            (Opcode::Br, Detail::Blocks(&[only])) => self.lifter.exit_if(always, only as usize),
            (Opcode::Br, Detail::Blocks(&[then, otherwise])) => {
                let condition = self.defined(&operands[0])?;
                self.lifter.exit_if(condition, then as usize);
                self.lifter.exit_if(always, otherwise as usize);
            }
            (Opcode::Switch, Detail::Blocks([default, targets @ ..])) => {
                let chosen = self.defined(&operands[0])?;
                for (case, &target) in operands[1..].iter().zip(targets) {
                    let case = self.defined(case)?;
                    self.lifter.exit_if(chosen.equals(case), target as usize);
                }
                self.lifter.exit_if(always, *default as usize);
            }
            _ => return self.computed(instruction),
        }
        Ok(Vec::new())
    }
}
