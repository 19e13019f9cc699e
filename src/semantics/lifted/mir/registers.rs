//! Reading and writing operands. A register is its 32-bit words, and one of 16 bits is the low half of a word.

use super::Reader;
use super::operands::{Field, Name, Operand, Register, physical_slots};
use crate::semantics::lifted::{Aperture, Slot};
use crate::semantics::terms::term::Term;

pub(super) type Words<'t> = Vec<Term<'t>>;

pub(super) fn split(term: Term) -> Words {
    let whole = term.resized(term.width().next_multiple_of(32));
    (0..whole.width()).step_by(32).map(|start| whole.field(start, 32)).collect()
}

/// The first four words as one term.
pub(super) fn joined<'t>(words: &[Term<'t>]) -> Option<Term<'t>> {
    words.iter().copied().take(4).reduce(|low, high| high.above(low))
}

/// `words` with `value` in one field.
pub(super) fn inserted<'t>(
    mut words: Words<'t>,
    Field { start, bits }: Field,
    value: &[Term<'t>],
) -> Option<Words<'t>> {
    let places = words.get_mut(start as usize / 32..(start + bits).div_ceil(32) as usize)?;
    for (word, new) in places.iter_mut().zip(value) {
        *word = match (bits, start % 32) {
            (16, 0) => word.field(16, 16).above(new.field(0, 16)),
            (16, _) => new.field(0, 16).above(word.field(0, 16)),
            _ => *new,
        };
    }
    Some(words)
}

impl<'t> Reader<'_, 't> {
    /// The slots of the words that a register's field touches.
    pub(super) fn slots(register: Register) -> Option<Vec<Slot>> {
        let Field { start, bits } = register.field;
        match register.name {
            Name::Virtual(number) => Some(
                (start / 32..(start + bits).div_ceil(32)).map(|word| Slot::Value(number, word)).collect(),
            ),
            Name::Physical(name) => physical_slots(name),
        }
    }

    /// The mask in which only this lane may be set.
    pub(super) fn mask(&self, is_set: Term<'t>) -> Words<'t> {
        let world = &self.lifter.world;
        let own = split(self.lifter.terms.constant(1_u64 << world.lane(), world.target.wave_size()));
        own.into_iter().map(|word| is_set.choose(word, word.like(0))).collect()
    }

    pub(super) fn own_bit(&mut self, mask: Operand) -> Option<Term<'t>> {
        let lane = self.lifter.world.lane();
        Some(self.read(mask)?.get(lane as usize / 32)?.field(lane % 32, 1))
    }

    pub(super) fn read(&mut self, operand: Operand) -> Option<Words<'t>> {
        let (terms, world) = (self.lifter.terms, &self.lifter.world);
        let wide = |bits: u64| Some(split(terms.constant(bits, 64)));
        match operand {
            Operand::Immediate(value) => wide(value as u64),
            Operand::StackObject { is_fixed, id } => {
                Some(vec![world.frame.pointer(*world.frame.places[usize::from(is_fixed)].get(&id)?)])
            }
            Operand::Symbol { name, flags, offset } => {
                let symbol = world.symbols.by_name.get(name)?;
                let address = if flags.contains("gotprel") { symbol.entry } else { symbol.pointer };
                wide(address.wrapping_add_signed(offset) >> if flags.contains("abs32-hi") { 32 } else { 0 })
            }
            Operand::Register(register) => match register.name {
                Name::Physical("exec" | "exec_lo") => wide(1 << world.lane()),
                Name::Physical("exec_hi") => wide(1 << world.lane() >> 32),
                Name::Physical("sgpr_null" | "sgpr_null64" | "private_rsrc_reg") => {
                    Some(split(terms.constant(0, 128)))
                }
                Name::Physical("src_shared_base") => wide(Aperture::Local.base()),
                Name::Physical("src_private_base") => wide(Aperture::Private.base()),
                _ => {
                    let slots = Self::slots(register)?;
                    // Only the ids of a work group are known to be in these.
                    slots
                        .iter()
                        .all(|it| !matches!(it, Slot::Trap(_)) || world.entry.registers.contains_key(it))
                        .then_some(())?;
                    let words = slots.into_iter().map(|slot| self.lifter.read(slot, 32));
                    let half = |word: Term<'t>| word.field(register.field.start % 32, 16).resized(32);
                    Some(if register.field.bits == 16 { words.map(half).collect() } else { words.collect() })
                }
            },
            Operand::Subregister(_) | Operand::Block(_) | Operand::Other => None,
        }
    }

    pub(super) fn term(&mut self, operand: Operand) -> Option<Term<'t>> {
        joined(&self.read(operand)?)
    }

    pub(super) fn word(&mut self, operand: Operand) -> Option<Term<'t>> {
        self.read(operand)?.first().copied()
    }

    /// What a copy of `source` leaves in `result`. Bits that the source lacks are undefined.
    pub(super) fn copied(&mut self, result: Register, source: Operand) -> Option<Words<'t>> {
        let mut words = self.read(source)?;
        match source {
            Operand::Register(half) if half.field.bits == 16 && result.field.bits > 16 => {
                words[0] = self.below_garbage(words[0].resized(16));
                // The coalescer hides that LLVM 22 passes some whole words through a 16-bit register.
                if self.narrowed.contains(&Self::slots(half)?[0]) && self.lifter.world.is_optimized {
                    self.lifter.world.leeway =
                        Some("(a word that passes through a 16-bit register, and is lost at -O0)");
                }
            }
            Operand::Register(word) if word.is_vector && word.field.bits > 16 && result.field.bits == 16 => {
                self.narrowed.insert(Self::slots(result)?[0]);
            }
            _ => {}
        }
        let is_flag = matches!(source, Operand::Register(it) if it.name == Name::Physical("scc"));
        words.extend(
            (words.len()..Self::slots(result)?.len())
                .filter(|_| !is_flag)
                .map(|_| self.lifter.world.garbage(32)),
        );
        Some(words)
    }

    /// A register that is wider than `value` gets zeros above it.
    pub(super) fn write(&mut self, register: Register, value: &[Term<'t>]) -> Option<()> {
        let slots = Self::slots(register)?;
        let zeros = std::iter::repeat(self.lifter.terms.constant(0, 32));
        let mut words: Words = value.iter().copied().chain(zeros).take(slots.len()).collect();
        if register.field.bits == 16 {
            let old = vec![self.lifter.read(slots[0], 32)];
            words = inserted(old, Field { start: register.field.start % 32, bits: 16 }, &words)?;
        }
        for (slot, word) in slots.into_iter().zip(words) {
            self.lifter
                .write(slot, if slot == Slot::Scc { (!joined(value)?.is_zero()).resized(32) } else { word });
            self.results.push(word);
        }
        Some(())
    }

    pub(super) fn garbage(&mut self, register: Register) -> Option<Words<'t>> {
        Some(Self::slots(register)?.iter().map(|_| self.lifter.world.garbage(32)).collect())
    }

    /// A result of 16 bits, with whatever the register had above it.
    pub(super) fn below_garbage(&mut self, half: Term<'t>) -> Term<'t> {
        self.lifter.world.garbage(16).above(half)
    }
}
