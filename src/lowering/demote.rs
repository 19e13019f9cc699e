//! The demote register: what is recorded when the hidden pointer is parked, and what a return asserts again.

use super::{Assertion, DemotedPointer, Facts, SretPolicy};
use crate::dag::{Dag, Value};

/// What an sret policy makes of the register that holds a demoted return's hidden pointer.
///
/// Lowering makes one for each demoted return, and [`demote_register`](crate::demote_register) gives
/// that of a graph built by hand.
#[derive(Clone, Copy, Debug)]
pub struct DemoteRegister {
    pub(super) recorded: Option<Facts>,
    opt_level: u8,
    assertion: Assertion,
}

impl DemoteRegister {
    /// `pointer` has the facts of the value that is parked, and `target_fact` is what the target says of any
    /// sret pointer.
    pub(super) fn record(pointer: Facts, policy: &SretPolicy, opt_level: u8, target_fact: Assertion) -> Self {
        let recorded = (matches!(policy, SretPolicy::LiveOut) && opt_level > 0).then_some(pointer);
        let assertion = match policy {
            SretPolicy::Opaque | SretPolicy::LiveOut => recorded.map_or(Assertion::None, Facts::assertion),
            SretPolicy::TargetHook => target_fact,
            SretPolicy::Custom(rule) => rule(&DemotedPointer::new(pointer, opt_level)),
        };
        Self { recorded, opt_level, assertion }
    }

    /// The known bits and sign bits that are recorded for it. Only `live-out` records any, above `-O0`.
    pub fn live_out(&self) -> Option<DemotedPointer> {
        self.recorded.map(|facts| DemotedPointer::new(facts, self.opt_level))
    }

    /// What a return asserts of the pointer that it reads back.
    pub fn assertion(&self) -> Assertion {
        self.assertion
    }

    /// Wraps `read`, a `CopyFromReg` of the register, in the node of that assertion, if there is one.
    ///
    /// # Panics
    /// If `read` is no integer of `dag`.
    #[track_caller]
    pub fn rebuild(&self, dag: &mut Dag, read: Value) -> Value {
        self.assertion.apply(dag, read)
    }
}

impl DemotedPointer {
    fn new(facts: Facts, opt_level: u8) -> Self {
        Self { known: facts.known.into(), sign_bits: facts.sign_bits, opt_level }
    }
}
