//! What an access learns from its address.

use super::Access;
use crate::codegen::combine::Combiner;
use crate::dag::{BUFFER_RESOURCE, Flags, Memory, Opcode, Value};

/// An access to a stack slot, or to a variable with a fixed address, is as aligned as its place there.
pub fn refine_alignment(combiner: &mut Combiner, access: &mut Access) {
    if access.extent.is_in_object() {
        let (base, offset) = combiner.dag.base_and_offset(access.address);
        let is_global = combiner.dag[base].opcode() == Opcode::GlobalAddress;
        let place = combiner.dag[base].range.filter(|it| is_global && it.end == it.start + 1);
        let in_variable =
            place.map_or(0, |place| (place.start as u32 | offset as u32 | 1 << 31).trailing_zeros());
        let found = in_variable.max(combiner.dag.stack_align(access.address).ilog2());
        access.memory.align_log2 = access.memory.align_log2.max(found as u8);
        combiner.dag.refine_alignment(access.node, access.memory.align_log2);
    }
}

/// An address `(x + c) << n` becomes `(x << n) + (c << n)` even if the sum has other uses.
pub fn pull_offset_out_of_shift(combiner: &mut Combiner, access: Value) -> Option<Value> {
    let node = &combiner.dag[access];
    let (address, memory) = (node.address()?, node.memory().filter(|it| it.space != BUFFER_RESOURCE)?);
    let address = with_offset_outside(combiner, address, memory)?;
    let results = combiner.dag.readdressed(access.node, address);
    combiner.replace(access.node, &results);
    Some(access)
}

fn with_offset_outside(combiner: &mut Combiner, address: Value, memory: Memory) -> Option<Value> {
    let shift = combiner.matching(address, Opcode::Shl)?;
    let sums = [Opcode::Add, Opcode::PtrAdd, Opcode::Or];
    let sum = sums.into_iter().find_map(|opcode| combiner.matching(shift.a, opcode))?;
    let offset = combiner.dag.as_signed(sum.b)? << shift.amount()?;
    let offset = if shift.ty.bits() > 32 { offset } else { (offset as i32).into() };
    let is_or = sum.opcode == Opcode::Or;
    if combiner.dag.has_one_use(sum.value)
        || !combiner.target.is_legal_offset(memory, offset)
        || is_or && !combiner.have_no_common_bits(&sum)
    {
        return None;
    }
    let no_wrap = shift.flags & Flags::NUW & if is_or { Flags::NUW } else { sum.flags };
    let base = combiner.build(Opcode::Shl, sum.a, shift.b);
    let offset = combiner.dag.constant(offset as u64, shift.ty);
    Some(combiner.build_with(Opcode::Add, base, offset, no_wrap))
}
