//! What the hardware makes of a selected access: its sum, and its checks of the base.

use super::claims::{Violation, number};
use crate::codegen::select::{Addressing, BaseUse, Selected};
use crate::dag::{Dag, FLAT, Flags};
use crate::report::verification::ViolationKind;
use crate::semantics::exec::Machine;
use crate::targets::{Form, Subtarget};

/// Checks one access in a run. `Ok` tells whether its address was valid, and `Err` what the instruction got wrong.
pub(crate) fn check_access(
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

    if !target.can_hold(memory, address, width) {
        return Ok(false);
    }
    let (cpu, name) = (target.cpu, node.opcode().name());
    if target.checks_sign_in(memory.space, access.form) && (register | scalar.unwrap_or(0)) >> 31 == 1 {
        let outcome =
            format!("a valid address, but {cpu} range-checks the negative register and drops the {name}");
        return violation(ViolationKind::DroppedAccess, outcome);
    }
    if target.adds_without_wrapping(memory.space, access.form) && imm > 0 && wide_sum != sum {
        let outcome = format!("but {cpu} adds without wrapping, and gets {wide_sum:#x}");
        return violation(ViolationKind::WrongAddress, outcome);
    }
    // An aperture is 4 GiB of addresses with the same high half. An `inbounds` step out of one is poison.
    if (access.form, memory.space) == (Form::Flat, FLAT) && register >> 32 != sum >> 32 {
        if dag[pointer].flags().contains(Flags::INBOUNDS) {
            return Ok(false);
        }
        let outcome = format!("which may be in another aperture than the base, by which {cpu} chooses");
        return violation(ViolationKind::WrongAperture, outcome);
    }
    Ok(true)
}
