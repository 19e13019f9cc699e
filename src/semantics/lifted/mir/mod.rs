//! Lifting a function of AMDGPU's MIR, as `finalize-isel` leaves it.
//!
//! One lane of the wave is active, and stays so: a block from which that lane is masked is skipped.

mod accesses;
mod control;
mod operands;
mod registers;
mod spread;

use hashbrown::HashSet;
pub(super) use operands::physical_slots;
use operands::{Field, Instruction, Name, Operand, Parser, Register};
use registers::{Words, inserted, split};

use super::lifter::Lifter;
use super::{Lifted, Program, Slot, World, unknown};
use crate::semantics::instructions::{FIRST_WORDS, Operation};
use crate::semantics::terms::meaning::population;
use crate::semantics::terms::term::Term;
use crate::syntax::mir;
use crate::targets::Generation;

const WITHOUT_EFFECT: &str = "ADJCALLSTACKUP ADJCALLSTACKDOWN LIFETIME_START LIFETIME_END \
    SI_END_CF SI_WATERFALL_LOOP SI_MASKED_UNREACHABLE SCHED_BARRIER S_BARRIER_SIGNAL_IMM S_NOP S_WAITCNT_soft";

struct Reader<'w, 't> {
    lifter: Lifter<'w, 't>,
    /// What the current instruction has written.
    results: Words<'t>,
    calls: usize,
    /// The 16-bit registers that a whole word has been copied to.
    narrowed: HashSet<Slot>,
    has_waterfall: bool,
}

/// `text` is the file that `function` is in. The function's IR must have been lifted in `world` already.
pub(crate) fn lift<'t>(
    world: &mut World<'t>,
    text: &str,
    function: &mir::Function,
    has_marks: bool,
) -> Lifted<Program<'t>> {
    let parser = Parser::new(text, function);
    let parse = |block| instructions(block).map(|it| parser.instruction(it)).collect::<Lifted<Vec<_>>>();
    let blocks = function.blocks.iter().map(parse).collect::<Lifted<Vec<_>>>()?;
    let mut incoming = vec![Vec::new(); blocks.len()];
    for phi in blocks.iter().flatten().filter(|it| it.opcode == "PHI") {
        for pair in phi.uses.chunks(2) {
            let (&[value, Operand::Block(from)], &[result]) = (pair, &phi.defs[..]) else {
                return unknown("PHI");
            };
            incoming[from].push((result, value));
        }
    }
    let has_waterfall = blocks.iter().flatten().any(|it| it.opcode.starts_with("S_AND_SAVEEXEC"));
    let (mut reader, mut count) = (
        Reader {
            lifter: Lifter::new(world, has_marks),
            results: Vec::new(),
            calls: 0,
            narrowed: HashSet::new(),
            has_waterfall,
        },
        0,
    );
    for (number, block) in blocks.iter().enumerate() {
        reader.lifter.begin(block.len());
        if number == 0 {
            reader.enter();
        }
        for instruction in block {
            reader.lifter.visit(count)?;
            reader.instruction(instruction).map_or_else(|| unknown(instruction.opcode), Ok)?;
            reader.lifter.mark(reader.results.drain(..));
            count += 1;
        }
        for &(result, value) in &incoming[number] {
            let (Name::Virtual(phi), Some(words)) = (result.name, reader.read(value)) else {
                return unknown("PHI");
            };
            (0..).zip(words).for_each(|(part, word)| reader.lifter.write(Slot::Incoming(phi, part), word));
        }
        // A block that lists no successors is one that control does not leave.
        if number + 1 < blocks.len()
            && function.blocks[number].successors.as_ref().is_none_or(|it| !it.is_empty())
        {
            reader.lifter.exit_if(reader.lifter.terms.truth(true), number + 1);
        }
    }
    if blocks.is_empty() {
        return unknown("(no machine code)");
    } else if reader.calls != reader.lifter.world.calls.0 {
        reader.lifter.world.leeway = Some("(a call that the passes inline or remove)");
    }
    reader.lifter.crossing =
        spread::first_crossing(&blocks, &reader.lifter.world.entry.uniform).map(|it| it.opcode.to_owned());
    Ok(reader.lifter.finish(false))
}

/// A block's instructions, but for those that only a debugger reads.
pub(crate) fn instructions<'b, 'a>(
    block: &'b mir::Block<'a>,
) -> impl Iterator<Item = &'b mir::Instruction<'a>> {
    block.instructions.iter().filter(|it| !it.opcode.starts_with("DBG_"))
}

impl<'t> Reader<'_, 't> {
    fn enter(&mut self) {
        let world = &self.lifter.world;
        // MUBUF counts the stack in the bytes of a whole wave.
        let scale = if world.target.uses_flat_scratch() { 1 } else { world.target.wave_size() };
        let top = world.frame.pointer(world.frame.outgoing);
        let registers =
            [(Slot::Scalar(32), top * top.like(scale))].into_iter().chain(world.entry.registers.clone());
        Vec::from_iter(registers).into_iter().for_each(|(slot, word)| self.lifter.write(slot, word));
    }

    /// Gives `None` if the instruction has no meaning here, or operands that its meaning does not read.
    fn instruction(&mut self, instruction: &Instruction) -> Option<()> {
        let Instruction { opcode, defs, uses, .. } = instruction;
        if Instruction::implicit(defs, "exec").is_some() {
            // Only a waterfall loop sets the active lanes by hand.
            return (opcode.ends_with("_term") || opcode.starts_with("S_MOV_"))
                .then_some(())
                .filter(|()| self.has_waterfall);
        } else if let Some(operation) = Operation::named(opcode) {
            return self.operation(operation, instruction);
        } else if WITHOUT_EFFECT.split(' ').any(|it| it == *opcode) {
            return Some(());
        }
        let [result] = defs[..] else {
            return self.access(instruction).or_else(|| self.control(instruction));
        };
        let value = match (*opcode, &uses[..]) {
            ("COPY", &[source]) => self.copied(result, source)?,
            ("V_READFIRSTLANE_B32" | "SI_PC_ADD_REL_OFFSET64", &[source])
            | (
                "V_ACCVGPR_READ_B32_e64"
                | "V_ACCVGPR_WRITE_B32_e64"
                | "AV_MOV_B32_IMM_PSEUDO"
                | "AV_MOV_B64_IMM_PSEUDO",
                &[source],
            )
            | ("SI_PC_ADD_REL_OFFSET", &[source, _]) => self.read(source)?,
            // A waterfall loop serves the lanes that have one value at a time, so a single lane passes through it once.
            ("S_AND_SAVEEXEC_B32" | "S_AND_SAVEEXEC_B64", [_]) => self.mask(self.lifter.terms.truth(true)),
            ("V_READLANE_B32", &[value, lane]) => {
                vec![self.is_own_lane(lane)?.choose(self.word(value)?, self.lifter.world.garbage(32))]
            }
            ("V_WRITELANE_B32", &[value, lane, old]) => {
                vec![self.is_own_lane(lane)?.choose(self.word(value)?, self.word(old)?)]
            }
            // Each half of the result is the word of one source that `op_sel` chooses.
            ("V_PK_MOV_B32", &[Operand::Immediate(first), low, Operand::Immediate(second), high, ..])
                if (first | second) & 3 == 0 =>
            {
                let mut chosen =
                    |source, modifiers: i64| self.read(source)?.get(usize::from(modifiers & 4 != 0)).copied();
                vec![chosen(low, first)?, chosen(high, second)?]
            }
            ("V_MOV_B32_sdwa", _) => self.moved_half(instruction)?,
            ("IMPLICIT_DEF", []) => self.garbage(result)?,
            ("PHI", _) => {
                let Name::Virtual(phi) = result.name else { return None };
                (0..result.field.bits.div_ceil(32))
                    .map(|part| self.lifter.read(Slot::Incoming(phi, part), 32))
                    .collect()
            }
            ("REG_SEQUENCE", _) => self.sequence(result, uses)?,
            ("INSERT_SUBREG", &[whole, part, Operand::Subregister(field)]) => {
                inserted(self.read(whole)?, field, &self.read(part)?)?
            }
            ("V_MBCNT_LO_U32_B32_e64" | "V_MBCNT_HI_U32_B32_e64", &[mask, start]) => {
                let below =
                    ((1_u64 << self.lifter.world.lane()) - 1) >> if opcode.contains("HI") { 32 } else { 0 };
                let mask = self.word(mask)?;
                vec![population(mask & mask.like(below)) + self.word(start)?]
            }
            _ if opcode.contains("_INDIRECT_REG_") || opcode.contains("_MOVRELS_") => {
                self.indexed(instruction)?
            }
            _ => return self.access(instruction).or_else(|| self.control(instruction)),
        };
        self.write(result, &value)
    }

    fn is_own_lane(&mut self, lane: Operand) -> Option<Term<'t>> {
        let (lane, world) = (self.word(lane)?, &self.lifter.world);
        Some((lane & lane.like(world.target.wave_size() - 1)).equals(lane.like(world.lane())))
    }

    /// The one use that selection has for SDWA: the low half of one register goes into the high half of another.
    fn moved_half(&mut self, Instruction { uses, implicit_uses, .. }: &Instruction) -> Option<Words<'t>> {
        use Operand::Immediate;
        let [Immediate(0), source, Immediate(0), Immediate(5), Immediate(2), Immediate(4)] = uses[..] else {
            return None;
        };
        inserted(
            self.read(Operand::Register(*implicit_uses.last()?))?,
            Field { start: 16, bits: 16 },
            &self.read(source)?,
        )
    }

    fn sequence(&mut self, result: Register, uses: &[Operand]) -> Option<Words<'t>> {
        let covered: u32 =
            uses.iter().map(|it| if let Operand::Subregister(field) = it { field.bits } else { 0 }).sum();
        let mut words = match covered < result.field.bits {
            true => self.garbage(result)?,
            false => vec![self.lifter.terms.constant(0, 32); Self::slots(result)?.len()],
        };
        for pair in uses.chunks(2) {
            let &[part, Operand::Subregister(field)] = pair else { return None };
            words = inserted(words, field, &self.read(part)?)?;
        }
        Some(words)
    }

    fn operation(&mut self, operation: Operation, instruction: &Instruction) -> Option<()> {
        let Instruction { defs, uses, implicit_defs, implicit_uses, .. } = instruction;
        let flags = if operation.is_scalar { "scc" } else { "vcc" };
        let flag = match (operation.place_of_flag(uses.len()), Instruction::implicit(implicit_uses, flags)) {
            (Some(place), _) => Some(self.own_bit(uses[place])?),
            (None, Some(scc)) if operation.is_scalar => Some(!self.word(Operand::Register(scc))?.is_zero()),
            (None, vcc) => vcc.and_then(|it| self.own_bit(Operand::Register(it))),
        };
        let operands = uses.iter().map(|&it| self.term(it)).collect::<Option<Vec<_>>>()?;
        let computed = operation.apply(&operands, flag)?;
        let mut results = [Some(computed.value), computed.flag].into_iter().flatten();
        for register in defs.iter().copied().chain(Instruction::implicit(implicit_defs, flags)) {
            let result = results.next()?;
            let keeps_high_half =
                self.lifter.world.target.generation > Generation::Gfx9 || computed.has_modifiers;
            let words = match result.width() {
                1 if !operation.is_scalar => self.mask(result),
                16 if keeps_high_half && register.field.bits > 16 => vec![self.below_garbage(result)],
                _ => split(result),
            };
            self.write(register, &words)?;
        }
        Some(())
    }

    /// Reads or writes the word of a long register that a scalar chooses. Past its end lie other registers.
    fn indexed(
        &mut self,
        Instruction { opcode, uses, implicit_uses, .. }: &Instruction,
    ) -> Option<Words<'t>> {
        let m0 = Instruction::implicit(implicit_uses, "m0").map(Operand::Register);
        let word = |number: i64| Some(FIRST_WORDS.iter().position(|&it| it == number)? as u32);
        let (whole, value, index, first) = match uses[..] {
            _ if !opcode.contains("_B32") => return None,
            [whole, index, Operand::Immediate(first)] if opcode.contains("READ_GPR_IDX") => {
                (whole, None, index, word(first)?)
            }
            [whole, value, index, Operand::Immediate(first)] => (whole, Some(value), index, word(first)?),
            [whole, value, Operand::Immediate(first)] => (whole, Some(value), m0?, word(first)?),
            [Operand::Register(Register { field: Field { start, .. }, .. })] => (
                Operand::Register(*implicit_uses.iter().find(|it| matches!(it.name, Name::Virtual(_)))?),
                None,
                m0?,
                start / 32,
            ),
            _ => return None,
        };
        let (words, index) = (self.read(whole)?, self.word(index)?);
        let places = (0_i64..).map(|at| index.equals(index.like(at - i64::from(first)))).zip(words);
        Some(match value {
            Some(value) => {
                let value: Term = self.word(value)?;
                places.map(|(is_chosen, word)| is_chosen.choose(value, word)).collect()
            }
            None => {
                vec![places.fold(self.lifter.world.garbage(32), |rest, (is_chosen, word)| {
                    is_chosen.choose(word, rest)
                })]
            }
        })
    }
}
