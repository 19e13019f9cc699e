//! The raw, struct and scalar buffer intrinsics.

use super::{Lanes, Reader};
use crate::semantics::lifted::buffers::Buffer;
use crate::semantics::lifted::{Access, Lifted, Owner, atomics, is_read_only, unknown};
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::syntax::ir::{Instruction, Operand};

/// The bits of the last operand that swizzle the buffer, before gfx12 and since.
const SWIZZLED: u64 = 8 | 64;

impl<'t> Reader<'_, 't, '_> {
    /// `kind` is what stands before `.buffer.` in the name, and `action` what follows.
    pub(super) fn buffer(
        &mut self,
        kind: &str,
        action: &str,
        instruction: &Instruction,
    ) -> Lifted<Lanes<'t>> {
        let refused = || unknown(format_args!("llvm.amdgcn.{kind}.buffer.{action}"));
        let update = action.strip_prefix("atomic.").and_then(|name| atomics::named(name, false));
        let (data, operands) = match (action, instruction.operands) {
            ("load", operands) => (None, operands),
            (_, [data, operands @ ..]) if action == "store" || update.is_some() => (Some(data), operands),
            _ => return refused(),
        };
        let [descriptor, offsets @ .., policy, _callee] = operands else { return refused() };
        let descriptor = self.value(descriptor)?;
        let offsets = offsets.iter().map(|it| self.defined(it)).collect::<Lifted<Vec<_>>>()?;
        let (index, offset, scalar_offset) = match (kind.trim_end_matches(".ptr"), &offsets[..]) {
            _ if descriptor.iter().map(|it| it.width()).sum::<u32>() != 128 => return refused(),
            _ if policy.uniform_bits().is_none_or(|bits| bits & SWIZZLED != 0) => return refused(),
            ("s", &[offset]) => (None, offset, offset.like(0)),
            ("raw", &[offset, scalar]) => (None, offset, scalar),
            ("struct", &[index, offset, scalar]) => (Some(index), offset, scalar),
            _ => return refused(),
        };
        let (descriptor, ty) = (Lane::joined(&descriptor), data.map_or(instruction.ty, |it: &Operand| it.ty));
        let buffer = Buffer { descriptor: descriptor.bits, index, offset: offset.resized(64), scalar_offset };
        let (address, bytes) = (buffer.address(), self.layout.bits(ty).div_ceil(8));
        self.lifter.undefined_if(descriptor.poison | is_read_only(address));
        // What the hardware does near the end of a buffer differs between generations, and with how LLVM splits the offset.
        let is_within = buffer.holds(scalar_offset.resized(64) + address.like(bytes.max(1) - 1));
        let is_plain = is_within & !(offset | scalar_offset).is_negative();
        self.lifter.leeway_if(!is_plain, "an access at the end of a buffer");
        let access = if kind == "s" {
            self.lifter
                .leeway_if(!(address | buffer.offset).resized(2).is_zero(), "a misaligned scalar load");
            Access { owner: Owner::Constant, ..buffer.access() }
        } else {
            buffer.access()
        };
        let old = if action == "store" { Vec::new() } else { self.load(access, ty, None)? };
        if let Some(data) = data {
            let mut new = self.value(data)?;
            for ((new, old), update) in new.iter_mut().zip(&old).zip(update) {
                *new = new.map(|bits| atomics::updated(update, old.bits, bits)).poison_if(old.poison);
            }
            self.store(access, ty, &new)?;
        }
        Ok(old)
    }
}
