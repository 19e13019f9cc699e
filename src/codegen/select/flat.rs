//! Flat and global instructions: a 64-bit address, or a scalar base and a 32-bit offset, and an immediate.

use super::{Addressing, BaseUse, Reason, Room, Selector};
use crate::dag::{Dag, Flags, I32, Memory, Opcode, Value};
use crate::targets::{Change, Feature, Form, Generation};

/// The integers that an instruction holds without a literal.
pub(crate) const INLINE_CONSTANTS: std::ops::RangeInclusive<i32> = -16..=64;
const MOST_STEPS: u32 = 6;

/// The 32-bit sum with a constant that a 64-bit address extends, if it may wrap. Were it known not to,
/// an earlier pass could have moved the constant out.
pub(crate) fn narrow_sum(dag: &Dag, address: Value) -> Option<Value> {
    fn below(dag: &Dag, value: Value, needed: Option<Flags>, steps: u32) -> Option<Value> {
        use Opcode::*;
        let (node, steps) = (&dag[value], steps.checked_sub(1)?);
        match (node.opcode(), node.operands(), needed) {
            (Add, &[_, constant], Some(flag)) if dag.limbs(constant).is_some() => {
                (!node.flags().contains(flag)).then_some(value)
            }
            (ZeroExtend, &[narrow], None) => below(dag, narrow, Some(Flags::NUW), steps),
            (SignExtend, &[narrow], None) => below(dag, narrow, Some(Flags::NSW), steps),
            (Shl | Mul, &[scaled, factor], _) if dag.limbs(factor).is_some() => {
                below(dag, scaled, needed, steps)
            }
            (Add | PtrAdd, &[a, b], None) => {
                below(dag, b, None, steps).or_else(|| below(dag, a, None, steps))
            }
            _ => None,
        }
    }
    below(dag, address, None, MOST_STEPS)
}

impl Selector<'_, '_> {
    /// Like [`Self::split`], but gives `OffsetMayWrap` for a constant that an extension hides.
    pub(super) fn split_wide(&mut self, address: Value) -> Result<(Value, i64), Reason> {
        match self.split(address) {
            Err(Reason::NoOffset) if narrow_sum(self.dag, address).is_some() => Err(Reason::OffsetMayWrap),
            parts => parts,
        }
    }

    pub(super) fn flat(
        &mut self,
        form: Form,
        memory: Memory,
        address: Value,
        room: Room,
    ) -> (Form, Addressing) {
        let with_scalar_base = match form {
            Form::Global => Some(Form::GlobalSaddr),
            _ => self.target.has(Feature::SIGNED_VECTOR_OFFSETS).then_some(Form::FlatSaddr),
        };
        with_scalar_base
            .and_then(|form| Some((form, self.scalar_base(form, memory, address)?)))
            .unwrap_or_else(|| (form, self.vector_address(form, address, room)))
    }

    pub(super) fn vector_address(&mut self, form: Form, address: Value, room: Room) -> Addressing {
        let folded = self.split_wide(address).and_then(|(base, offset)| {
            if *self.target.immediates(form).end() == 0 {
                return Err(Reason::NoImmediate);
            }
            // The hardware chooses the aperture by the base alone.
            let is_inbounds = self.dag[address].flags().contains(Flags::INBOUNDS);
            let reason = match form {
                Form::Flat if !is_inbounds && let Some(reason) = room.reaches(offset) => reason,
                Form::Flat => self.checked(is_inbounds, Reason::InBounds, Reason::NotInBounds)?,
                _ => Reason::OffsetFits,
            };
            if self.target.is_legal_immediate(form, offset) {
                return Ok(Addressing::folded(base, offset, reason));
            }
            Addressing::split(base, offset, self.target.immediate_part(form, offset))
        });
        folded.unwrap_or_else(|reason| Addressing::unfolded(address, reason))
    }

    /// LLVM's `SelectGlobalSAddr`.
    fn scalar_base(&mut self, form: Form, memory: Memory, address: Value) -> Option<Addressing> {
        let dag = self.dag;
        let (sum, imm, reason) = match self.split_wide(address) {
            Ok((base, offset)) if self.target.is_legal_immediate(form, offset) => {
                (base, offset, Reason::OffsetFits)
            }
            Ok((base, offset)) if !dag[base].divergent => {
                let imm = self.target.immediate_part(form, offset);
                let is_signed = self.target.has(Feature::SIGNED_VECTOR_OFFSETS);
                let most = if is_signed { i32::MAX.into() } else { i64::from(u32::MAX) };
                if offset > 0 && offset - imm <= most {
                    let reason = if imm == 0 { Reason::OffsetOutOfRange } else { Reason::SplitOffset };
                    let constant = Addressing::constant(offset, imm);
                    return Some(Addressing { scalar: Some(base), reason, ..constant });
                }
                // Vector adds are better than a scalar one if they can hold both halves of the constant.
                let halves = [offset as i32, (offset >> 32) as i32];
                let literals = halves.iter().filter(|half| !INLINE_CONSTANTS.contains(half)).count();
                if literals < if self.target.generation >= Generation::Gfx10 { 2 } else { 1 } {
                    return None;
                }
                (address, 0, Reason::OffsetOutOfRange)
            }
            Ok(_) => (address, 0, Reason::OffsetOutOfRange),
            Err(reason) => (address, 0, reason),
        };
        if let (true, &[a, b]) = (dag[sum].is_any_add(), dag[sum].operands()) {
            for (scalar, offset) in [(a, b), (b, a)].into_iter().filter(|&(scalar, _)| !dag[scalar].divergent)
            {
                if let Some((base, base_use)) = self.vector_offset(offset, memory) {
                    let folded = Addressing::folded(base, imm, reason);
                    return Some(Addressing { scalar: Some(scalar), base_use, ..folded });
                }
            }
        }
        let is_literal = dag.is_undef(sum) || dag.limbs(sum).is_some();
        let is_scalar = !dag[sum].divergent && !is_literal;
        is_scalar.then(|| Addressing { scalar: Some(sum), reason, ..Addressing::constant(imm, imm) })
    }

    /// What stands for a 64-bit offset in a 32-bit register, which the hardware extends.
    fn vector_offset(&mut self, offset: Value, memory: Memory) -> Option<(Value, BaseUse)> {
        let (dag, is_signed) = (self.dag, self.target.has(Feature::SIGNED_VECTOR_OFFSETS));
        if is_signed && let &[index, factor] = dag[offset].operands() {
            let scale = dag.as_constant(factor).and_then(|factor| match dag[offset].opcode() {
                Opcode::Shl => 1_u64.checked_shl(factor.try_into().ok()?),
                opcode => (opcode == Opcode::Mul).then_some(factor),
            });
            // gfx1250 can multiply the register by the size of the access.
            if scale == Some(memory.ty.bytes().into()) && self.extended_word(index, true).is_some() {
                return Some((offset, BaseUse::Plain));
            }
        }
        let base_use = if is_signed { BaseUse::SignExtended } else { BaseUse::Plain };
        Some((self.extended_word(offset, is_signed)?, base_use))
    }

    /// LLVM's `matchExtFromI32orI32`.
    pub(super) fn extended_word(&mut self, value: Value, is_signed: bool) -> Option<Value> {
        if self.dag.ty(value) == I32 {
            return Some(value);
        }
        let is_extension = match self.dag[value].opcode() {
            Opcode::AnyExtend => true,
            opcode @ (Opcode::ZeroExtend | Opcode::SignExtend) => {
                // LLVM 22 asks for the sign of the result, which a zero extension never has.
                let word = self.dag[value].operands()[0];
                let asked = if self.target.llvm.has(Change::SignedOffsetCheck) { word } else { value };
                (opcode == Opcode::SignExtend) == is_signed
                    || self.dag.ty(word) == I32 && self.analysis.word_at(self.dag, asked, 0).is_non_negative()
            }
            _ => false,
        };
        self.dag[value].operands().first().copied().filter(|&word| is_extension && self.dag.ty(word) == I32)
    }
}
