//! MUBUF through a resource: that of a buffer intrinsic, or one that LLVM makes for global memory.

use super::{Addressing, Reason, Selector};
use crate::dag::{Memory, Node, Value};
use crate::targets::{Change, Feature, Form, Generation};

/// A scalar offset up to this is an inline constant.
const MOST_INLINE: i64 = 64;

impl Selector<'_, '_> {
    fn most_immediate(&self) -> i64 {
        *self.target.immediates(Form::Mubuf).end()
    }

    /// LLVM's `splitBufferOffsets`: the low bits of the constant, unless that leaves a negative rest.
    pub(super) fn buffer(&mut self, offset: Value) -> Addressing {
        let most = self.most_immediate();
        let low_bits = |constant: i64| if constant < 0 { 0 } else { constant & most };
        if let Some(constant) = self.dag.as_signed(offset) {
            return Addressing::constant(constant, low_bits(constant));
        }
        let folded = self.split(offset).and_then(|(base, constant)| {
            let reason = match self.target.has(Feature::SIGNED_VECTOR_OFFSETS) {
                true => {
                    self.checked(self.cannot_wrap(offset), Reason::NoUnsignedWrap, Reason::OffsetMayWrap)?
                }
                false => Reason::OffsetFits,
            };
            match low_bits(constant) {
                imm if imm != 0 && imm == constant => Ok(Addressing::folded(base, imm, reason)),
                imm => Addressing::split(base, constant, imm),
            }
        });
        folded.unwrap_or_else(|reason| Addressing::unfolded(offset, reason))
    }

    /// `s.buffer.load` is a scalar load if its offset is uniform, and else a MUBUF load.
    pub(super) fn scalar_buffer(&mut self, node: &Node, memory: Memory, offset: Value) -> (Form, Addressing) {
        let is_scalar = !self.dag[offset].divergent;
        let form = if is_scalar { Form::Smem } else { Form::Mubuf };
        let immediate = |selector: &Self, constant: i64| match form {
            _ if constant < 0 && !(is_scalar && selector.target.has_scalar_literal()) => None,
            Form::Smem => {
                Some(i64::from(constant as u32)).filter(|&imm| selector.target.is_legal_unsigned_scalar(imm))
            }
            _ => selector.beside_scalar_offset(constant, memory),
        };
        // The scalar unit adds in 64 bits, and on gfx1250 so does the vector unit.
        let checks_wrap = is_scalar
            || self.target.has(Feature::SIGNED_VECTOR_OFFSETS)
                && self.target.llvm.has(Change::ScalarBufferWrapCheck);
        let addressing = match (self.dag.as_signed(offset), self.split(offset)) {
            (Some(constant), _) => Addressing::constant(constant, immediate(self, constant).unwrap_or(0)),
            (_, Err(reason)) => Addressing::unfolded(offset, reason),
            _ if is_scalar && self.target.generation < Generation::Gfx9 => {
                Addressing::unfolded(offset, Reason::NoImmediate)
            }
            _ if checks_wrap && self.sign_check && !self.cannot_wrap(offset) => {
                Addressing::unfolded(offset, Reason::OffsetMayWrap)
            }
            (_, Ok((base, constant))) => match immediate(self, constant).unwrap_or(0) {
                imm if imm != 0 && imm == constant => Addressing::folded(base, imm, Reason::OffsetFits),
                imm => Addressing::split(base, constant, imm)
                    .unwrap_or_else(|reason| Addressing::unfolded(offset, reason)),
            },
        };
        (form, Addressing { imm: addressing.imm + self.dag.place_of_piece(node), ..addressing })
    }

    /// LLVM's `splitMUBUFOffset`: the immediate when the scalar offset takes the rest of a constant.
    fn beside_scalar_offset(&self, constant: i64, memory: Memory) -> Option<i64> {
        let (all_bits, align) = (self.most_immediate(), memory.align() as i64);
        let most = all_bits / align * align;
        let has_scalar_constants = (Generation::Gfx8..Generation::Gfx12).contains(&self.target.generation);
        match constant {
            _ if constant <= most => Some(constant),
            _ if !has_scalar_constants => None,
            _ if constant <= most + MOST_INLINE => Some(most),
            _ => Some((constant + align) & all_bits),
        }
    }

    /// Whether an address, less its constant offset, is uniform and is not a sum.
    pub(super) fn is_resource_base(&mut self, address: Value) -> bool {
        let parts = self.split(address).ok().filter(|&(_, offset)| u32::try_from(offset).is_ok());
        let base = &self.dag[parts.map_or(address, |(base, _)| base)];
        !base.divergent && !base.is_any_add()
    }

    /// Global memory before gfx8. An offset that is too large goes whole into a register.
    pub(super) fn global_mubuf(&mut self, address: Value) -> Addressing {
        match self.split_wide(address) {
            Ok((base, offset)) if self.target.is_legal_immediate(Form::Mubuf, offset) => {
                Addressing::folded(base, offset, Reason::OffsetFits)
            }
            Ok(_) => Addressing::unfolded(address, Reason::OffsetOutOfRange),
            Err(reason) => Addressing::unfolded(address, reason),
        }
    }
}
