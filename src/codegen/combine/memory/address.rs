//! What an access learns from its address.

use super::Access;
use crate::codegen::combine::Combiner;
use crate::dag::{Flags, Opcode, Value};

/// An access to a stack slot is as aligned as its place there.
pub fn refine_alignment(combiner: &mut Combiner, access: &mut Access) {
    if access.extent.is_in_object() {
        access.memory.align_log2 =
            access.memory.align_log2.max(combiner.dag.stack_align(access.address).ilog2() as u8);
        combiner.dag.refine_alignment(access.node, access.memory.align_log2);
    }
}

/// An address `(x + c) << n` becomes `(x << n) + (c << n)` even if the sum has other uses.
pub fn pull_offset_out_of_shift(combiner: &mut Combiner, access: &Access) -> Option<Value> {
    let shift = combiner.matching(access.address, Opcode::Shl)?;
    let sum = [Opcode::Add, Opcode::Or].into_iter().find_map(|opcode| combiner.matching(shift.a, opcode))?;
    let offset = (sum.constant? << shift.amount()?) as i32;
    let is_or = sum.opcode == Opcode::Or;
    if combiner.dag.has_one_use(sum.value)
        || !combiner.target.is_legal_offset(access.memory.space, offset.into())
        || is_or && !combiner.have_no_common_bits(&sum)
    {
        return None;
    }
    let no_wrap = shift.flags & Flags::NUW & if is_or { Flags::NUW } else { sum.flags };
    let (base, offset) =
        (combiner.build(Opcode::Shl, sum.a, shift.b), combiner.dag.constant(offset as u64, shift.ty));
    let address = combiner.build_with(Opcode::Add, base, offset, no_wrap);
    let new = combiner.rebuild(&Access { address, ..*access });
    combiner.replace(access.node, &[new.first_result(), new.after()][..1 + usize::from(access.is_load())]);
    Some(access.first_result())
}
