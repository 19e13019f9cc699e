//! What the hardware makes of a selected access: its sum, and its checks of the base.

use super::claims::{Violation, number};
use crate::checks::exec::Machine;
use crate::codegen::select::{Addressing, BaseUse, Selected};
use crate::dag::{BUFFER_RESOURCE, Dag, FLAT, Flags, LOCAL, PRIVATE, REGION};
use crate::report::verification::ViolationKind;
use crate::target::{Feature, Form, Subtarget};

/// Whether an access has a valid address, or else what the instruction gets wrong about it.
pub(super) fn check_access(
    dag: &Dag,
    access: &Selected,
    target: &Subtarget,
    machine: &Machine,
) -> Result<bool, Violation> {
    let node = &dag[access.node];
    let Some((memory, pointer)) = node.memory().zip(node.address()) else { return Ok(false) };
    let Some(address) = machine.word(pointer) else { return Ok(false) };
    let (width, mask) = (dag.ty(pointer).bits(), dag.ty(pointer).mask());
    let address = address.wrapping_add_signed(dag.place_of_piece(node)) & mask;
    let Addressing { base, base_use, remainder, scalar, imm, .. } = access.addressing;
    let [base, scalar] =
        [base, scalar].map(|value| value.map(|value| machine[value].low() & dag.ty(value).mask()));
    let base = match base_use {
        BaseUse::Plain => base.unwrap_or(0),
        BaseUse::SignExtended => i64::from(base.unwrap_or(0) as i32) as u64,
        BaseUse::Negated => base.unwrap_or(0).wrapping_neg(),
    };
    let register = base.wrapping_add_signed(remainder) & mask;
    let wide_sum = register.wrapping_add(scalar.unwrap_or(0)).wrapping_add_signed(imm);
    let (sum, word) = (wide_sum & mask, |bits: u64| number(&[bits], width));
    let violation = |kind, outcome: String| {
        let scalar = scalar.map_or(String::new(), |scalar| format!(" + scalar {}", word(scalar)));
        let message = format!("base {}{scalar} + offset:{imm} is {}, {outcome}.", word(register), word(sum));
        Err(Violation { kind, value: access.node.result(0), line: node.source.line, message })
    };
    if sum != address {
        return violation(ViolationKind::WrongAddress, format!("but the address is {}", word(address)));
    }

    let end: u128 = match memory.space {
        PRIVATE => 1 << (32 - target.stack_high_zeros()),
        LOCAL | REGION => 1 << 16,
        _ => 1 << width,
    };
    let align = if memory.space == BUFFER_RESOURCE { 1 } else { memory.align() };
    if u128::from(sum) + u128::from(memory.ty.bytes()) > end || !address.is_multiple_of(align) {
        return Ok(false);
    }
    let (cpu, name) = (target.cpu, node.opcode().name());
    let checks_sign =
        target.checks_base_sign(access.form) && matches!(memory.space, PRIVATE | LOCAL | REGION);
    if checks_sign && (register | scalar.unwrap_or(0)) >> 31 == 1 {
        let outcome =
            format!("a valid address, but {cpu} range-checks the negative register and drops the {name}");
        return violation(ViolationKind::DroppedAccess, outcome);
    }
    let never_wraps = access.form == Form::Smem
        || memory.space == BUFFER_RESOURCE && target.has(Feature::SIGNED_VECTOR_OFFSETS);
    if never_wraps && imm > 0 && wide_sum != sum {
        return violation(
            ViolationKind::WrongAddress,
            format!("but {cpu} adds without wrapping, and gets {wide_sum:#x}"),
        );
    }
    // An aperture is the 4 GiB that have one high half. An `inbounds` step out of one is poison.
    if (access.form, memory.space) == (Form::Flat, FLAT) && register >> 32 != sum >> 32 {
        if dag[pointer].flags().contains(Flags::INBOUNDS) {
            return Ok(false);
        }
        return violation(
            ViolationKind::WrongAperture,
            format!("which may be in another aperture than the base, by which {cpu} chooses"),
        );
    }
    Ok(true)
}
