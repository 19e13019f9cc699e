//! An interpreter for graphs, on concrete values and for one lane of a wave.
//!
//! It calls no transfer function and none of the graph's constant folding, so it can catch both.
//! Whatever the graph leaves open, from arguments to `undef`, is asked of an [`Inputs`].

mod datum;
mod flow;
mod inputs;
mod intrinsics;
mod lane;
mod machine;
mod memory;
mod moves;
mod promises;
#[cfg(test)]
mod tests;

pub(crate) use datum::{Certainty, Datum, Provenance, Taint};
pub(crate) use flow::{End, Program};
pub(crate) use inputs::{Domain, Input, Inputs, Request, Site};
pub(crate) use machine::Machine;
pub(crate) use memory::{Byte, Cell, Checkpoint, InitialMemory, TracedAccess};

/// Runs one graph whose operands precede their users, as those of a compacted one do.
///
/// Each lane of `Reg(n)` starts as the low bits of `registers[n]`, and all else that the graph leaves
/// open as those of `other`. Read the results with [`Machine::word`], [`Machine::register`] and
/// [`Machine::is_undefined`].
#[cfg(test)]
pub(crate) fn evaluate(dag: &crate::dag::Dag, registers: &[u64], other: u64) -> Machine<'static> {
    let mut machine = Machine::new(&[], None, InitialMemory::default());
    machine.evaluate(0, dag, &mut |request: &Request| {
        let bits = match request.input {
            Input::Register(reg) => registers[reg.0 as usize],
            _ => other,
        };
        request.each_lane(|| request.domain.fit(bits.into(), request.ty.lane_bits()))
    });
    machine
}
