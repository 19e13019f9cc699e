//! LDS and GDS: a base register, whose sign gfx6 checks, and an unsigned immediate or two small ones.

use super::{Addressing, BaseUse, Reason, Room, Selector};
use crate::dag::{Memory, Opcode, Value};
use crate::known_bits::{Known64, transfer};
use crate::targets::{Feature, Form};

/// The immediates of a `ds2` count halves, in eight bits.
const MOST_HALVES: i64 = 255;
/// How far the immediates reach: those of one address, and those of two halves of 8 or 4 bytes. The last is for an
/// offset at the very end of a window, whose second half would lie past it.
const WINDOWS: [i64; 4] = [1 << 16, 2048, 1024, 512];

impl Selector<'_, '_> {
    pub(super) fn ds(&mut self, memory: Memory, address: Value, room: Room) -> (Form, Addressing) {
        let (bytes, align) = (u64::from(memory.ty.bytes()), memory.align());
        let form = if matches!(bytes, 8 | 16) && (4..bytes).contains(&align) { Form::Ds2 } else { Form::Ds };
        let (target, half) = (self.target, bytes as i64 / 2);
        let fits = |offset: i64| match form {
            Form::Ds2 => offset % half == 0 && (0..MOST_HALVES).contains(&(offset / half)),
            _ => target.is_legal_immediate(form, offset),
        };
        (form, self.ds_address(form, address, room, fits))
    }

    fn ds_address(
        &mut self,
        form: Form,
        address: Value,
        room: Room,
        fits: impl Fn(i64) -> bool,
    ) -> Addressing {
        if let Some(constant) = self.dag.as_signed(address) {
            return match fits(constant) {
                true => Addressing::constant(constant, constant),
                false => Addressing::unfolded(address, Reason::OffsetOutOfRange),
            };
        }
        let (base, offset, base_use) = match (self.split(address), self.dag[address].operands()) {
            (Ok((base, offset)), _) => (base, offset, BaseUse::Plain),
            (_, &[minuend, base])
                if self.dag[address].opcode() == Opcode::Sub
                    && let Some(offset) = self.dag.as_signed(minuend) =>
            {
                (base, offset, BaseUse::Negated)
            }
            (Err(reason), _) => return Addressing::unfolded(address, reason),
        };
        if !fits(offset) {
            let mut windows = WINDOWS.into_iter().filter(|_| base_use == BaseUse::Plain);
            return match windows.find(|&window| fits(window - 16) && fits(offset.rem_euclid(window))) {
                Some(window) => self.far_offset(form, address, (base, offset), window),
                None => Addressing::unfolded(address, Reason::OffsetOutOfRange),
            };
        }
        let is_asked = self.target.checks_base_sign(form) && !self.target.has(Feature::UNSAFE_DS_OFFSETS);
        let verdict = match base_use {
            _ if offset == 0 => Err(Reason::NoOffset),
            _ if !is_asked && self.target.checks_base_sign(form) => Ok(Reason::SignCheckRemoved),
            BaseUse::Negated if is_asked => {
                let negated =
                    transfer::sub(&Known64::constant(0, 32), &self.analysis.word_at(self.dag, base, 1));
                self.checked(negated.is_non_negative(), Reason::BaseNonNegative, Reason::BaseMayBeNegative)
            }
            _ => self.judge_sum(form, address, (base, offset), room),
        };
        let asked = (is_asked && base_use == BaseUse::Plain).then_some(base);
        match verdict {
            Ok(reason) => Addressing { asked, base_use, ..Addressing::folded(base, offset, reason) },
            Err(reason) => Addressing { asked, ..Addressing::unfolded(address, reason) },
        }
    }
}
