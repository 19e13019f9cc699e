//! Branches, the pseudo-instructions of divergent control flow, calls and returns.

use super::Reader;
use super::operands::{Instruction, Operand, Register};
use super::registers::split;
use crate::semantics::lifted::{Access, Aperture, EventKind, Passed, Slot, Sort};

/// A tail call returns as many registers as a function can.
const MOST_RESULTS: u32 = 136;

impl<'t> Reader<'_, 't> {
    pub(super) fn control(&mut self, instruction: &Instruction) -> Option<()> {
        let Instruction { opcode, defs, uses, implicit_uses, .. } = instruction;
        let always = self.lifter.terms.truth(true);
        match (*opcode, &defs[..], &uses[..]) {
            ("S_BRANCH", [], &[Operand::Block(target)]) => self.lifter.exit_if(always, target),
            (
                "S_CBRANCH_SCC0" | "S_CBRANCH_VCCZ" | "S_CBRANCH_SCC1" | "S_CBRANCH_VCCNZ",
                [],
                &[Operand::Block(target)],
            ) => {
                let register =
                    Instruction::implicit(implicit_uses, if opcode.contains("SCC") { "scc" } else { "vcc" })?;
                let is_zero = self.term(Operand::Register(register))?.is_zero();
                self.lifter.exit_if(
                    if opcode.ends_with("SCC0") || opcode.ends_with("VCCZ") { is_zero } else { !is_zero },
                    target,
                );
            }
            ("S_CBRANCH_EXECNZ", [], _) if self.has_waterfall => {}
            // Each saves the lanes that it turns off, and jumps if none is left.
            ("SI_IF" | "SI_ELSE", &[saved], &[mask, Operand::Block(target)]) => {
                let is_off = !self.own_bit(mask)?;
                self.write(saved, &self.mask(is_off))?;
                self.lifter.exit_if(is_off, target);
            }
            ("SI_IF_BREAK", &[left], &[leaving, earlier]) => {
                let has_left = self.own_bit(leaving)? | self.own_bit(earlier)?;
                self.write(left, &self.mask(has_left))?;
            }
            ("SI_LOOP", [], &[left, Operand::Block(target)]) => {
                let has_left = self.own_bit(left)?;
                self.lifter.exit_if(!has_left, target);
            }
            ("S_ENDPGM" | "SI_RETURN" | "SI_RETURN_TO_EPILOG" | "S_SETPC_B64_return", [], _) => {
                let words = self.passed(instruction)?;
                self.lifter.event(EventKind::Return, words);
            }
            ("S_TRAP" | "ENDPGM_TRAP", [], _) => self.lifter.event(EventKind::Stop, Vec::new()),
            ("ATOMIC_FENCE" | "S_BARRIER" | "S_BARRIER_WAIT" | "WAVE_BARRIER", [], _) => {
                self.lifter.event(EventKind::Barrier, Vec::new());
            }
            ("INLINEASM", [], [_, _, groups @ ..]) => self.assembly(groups)?,
            ("EXP" | "EXP_DONE", [], &[target, a, b, c, d, is_valid, Operand::Immediate(0), enabled]) => {
                let as_in_ir = [
                    target,
                    enabled,
                    a,
                    b,
                    c,
                    d,
                    Operand::Immediate((*opcode == "EXP_DONE").into()),
                    is_valid,
                ];
                let word = |(at, operand)| {
                    self.word(operand).map(|bits| Passed {
                        register: Slot::Operand(at, 0),
                        bits,
                        defined: bits.like(-1),
                    })
                };
                let words = (0..).zip(as_in_ir).map(word).collect::<Option<_>>()?;
                self.lifter.event(EventKind::Call, words);
            }
            ("SI_CALL", _, _) => {
                let results = self.call(instruction)?;
                for slot in instruction.implicit_defs.iter().flat_map(|&it| Self::slots(it)).flatten() {
                    let word = self.result(results, slot);
                    self.lifter.write(slot, word.bits);
                }
            }
            // A tail call writes its stack arguments over the caller's own.
            ("SI_TCRETURN" | "SI_TCRETURN_GFX", [], _) if !self.lifter.world.calls.1 => {
                let results = self.call(instruction)?;
                let words =
                    (0..MOST_RESULTS).map(|number| self.result(results, Slot::Vector(number))).collect();
                self.lifter.event(EventKind::Return, words);
            }
            _ => return None,
        }
        Some(())
    }

    /// Each group of operands follows a number, which has their kind in its low three bits and their count above.
    fn assembly(&mut self, mut groups: &[Operand]) -> Option<()> {
        const INPUT_KINDS: [i64; 2] = [1, 5];
        const OUTPUT_KINDS: [i64; 2] = [2, 3];
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        while let [Operand::Immediate(flags), rest @ ..] = groups {
            let group;
            (group, groups) = rest.split_at_checked((flags >> 3 & 0x1fff) as usize)?;
            if INPUT_KINDS.contains(&(flags & 7)) {
                inputs.push(group.iter().map(|&it| self.read(it)).collect::<Option<Vec<_>>>()?.concat());
            } else if OUTPUT_KINDS.contains(&(flags & 7)) {
                outputs.extend(group);
            }
        }
        let words = (0..).zip(inputs).flat_map(|(input, words)| {
            (0..).zip(words).map(move |(word, bits)| Passed {
                register: Slot::Operand(input, word),
                bits,
                defined: bits.like(-1),
            })
        });
        let (results, mut numbers) = (self.lifter.call(words.collect()), 0..);
        self.calls += 1;
        for output in outputs {
            let Operand::Register(register) = output else { return None };
            let places = Self::slots(register)?.into_iter().zip(&mut numbers);
            let words: Vec<_> =
                places.map(|(_, number)| self.result(results, Slot::Vector(number)).bits).collect();
            self.write(register, &words)?;
        }
        Some(())
    }

    /// The argument or result registers that an instruction lists.
    fn passed(&mut self, Instruction { uses, implicit_uses, .. }: &Instruction) -> Option<Vec<Passed<'t>>> {
        let explicit = uses
            .iter()
            .filter_map(|it| if let Operand::Register(register) = it { Some(register) } else { None });
        let slots = explicit.chain(implicit_uses).flat_map(|&it: &Register| Self::slots(it)).flatten();
        let slots = slots.filter(|it| matches!(it, Slot::Scalar(_) | Slot::Vector(_)));
        let defined = self.lifter.terms.constant(-1, 32);
        Some(
            slots
                .map(|register| Passed { register, bits: self.lifter.read(register, 32), defined })
                .collect(),
        )
    }

    /// Gives the address at which the callee's results are found.
    fn call(&mut self, instruction: &Instruction) -> Option<Access<'t>> {
        let (mut words, address) = (self.passed(instruction)?, self.term(*instruction.uses.first()?)?);
        let halves = (0..2).zip(split(address));
        words.extend(halves.map(|(half, bits)| Passed {
            register: Slot::Callee(half),
            bits,
            defined: bits.like(-1),
        }));
        let name = if let Some(&Operand::Symbol { name, .. }) = instruction.uses.get(1) { name } else { "" };
        let results = self.lifter.call(words);
        if let Some(&bytes) = self.lifter.world.demoted_results.get(name) {
            let pointer = self.lifter.read(Slot::Vector(0), 32);
            self.lifter.copy(Access::at(Aperture::Private.flat(pointer)), results, pointer.like(bytes));
        }
        self.calls += 1;
        Some(results)
    }

    /// What a callee leaves in a register.
    fn result(&mut self, results: Access<'t>, register: Slot) -> Passed<'t> {
        let bits = match register {
            Slot::Vector(number) => {
                self.lifter.load(results.plus(4 * u64::from(number)), 4, Sort::Garbage).bits
            }
            _ => self.lifter.world.garbage(32),
        };
        Passed { register, bits, defined: bits.like(-1) }
    }
}
