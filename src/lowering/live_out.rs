//! The live-out table: facts recorded about registers in one block, and restated in the next.

use super::builder::Builder;
use super::{Assertion, Facts, Incoming, Lowering, Phi};
use crate::dag::{Dag, Node, Reg, Value};
use crate::known_bits::{Analysis, Known64};

impl Facts {
    pub fn unknown(width: u32) -> Self {
        Self { known: Known64::unknown(width), sign_bits: 1 }
    }

    pub fn of_known(known: Known64) -> Self {
        Self { known, sign_bits: known.min_sign_bits() }
    }

    pub fn of(analysis: &mut Analysis, dag: &Dag, value: Value) -> Self {
        Self { known: analysis.word_at(dag, value, 0), sign_bits: analysis.sign_bits_at(dag, value, 0) }
    }

    /// The facts of a phi's input. `facts` gives the facts of a register.
    pub fn of_incoming(incoming: Incoming, width: u32, facts: impl Fn(Reg) -> Option<Self>) -> Option<Self> {
        match incoming {
            Incoming::Reg(reg) => facts(reg),
            Incoming::Constant(bits) => Some(Self::of_known(Known64::constant(bits, width))),
            Incoming::Slot(slot) if width == 32 => {
                let free = u32::MAX >> slot.high_zeros & u32::MAX << slot.align_log2;
                Some(Self::of_known(Known64 { zero: u64::from(!free), one: 0, width }))
            }
            Incoming::Slot(_) | Incoming::Unknown => Some(Self::unknown(width)),
        }
    }

    /// What holds of both.
    pub fn meet(self, other: Self) -> Self {
        Self { known: self.known.intersect_with(other.known), sign_bits: self.sign_bits.min(other.sign_bits) }
    }

    pub fn assertion(self) -> Assertion {
        Assertion::from_counts(self.known.width, self.known.min_leading_zeros(), self.sign_bits)
    }
}

/// What holds of every value that a phi takes. A register for which `facts` has none is left out.
pub(crate) fn merge_phi(phi: &Phi, width: u32, facts: impl Fn(Reg) -> Option<Facts>) -> Option<Facts> {
    let each = phi.incoming.iter().filter_map(|&(_, incoming)| Facts::of_incoming(incoming, width, &facts));
    each.reduce(Facts::meet)
}

/// Each register that a graph writes an integer of at most 64 bits to, with that value.
pub(crate) fn registers_written<'d>(dag: &'d Dag) -> impl Iterator<Item = (Reg, Value)> + 'd {
    let written = |node: &Node| Some((node.register_written()?, node.operands()[1]));
    let live = dag.ids().map(|id| &dag[id]).filter(|node| !node.is_removed());
    live.filter_map(written).filter(|&(_, value)| dag.ty(value).is_word())
}

impl Lowering<'_> {
    /// Records the facts of what a finished graph exports. LLVM does so only above `-O0`.
    pub fn record_live_outs(&mut self, dag: &Dag) {
        if !self.optimizes() {
            return;
        }
        for (reg, value) in registers_written(dag) {
            if self.records[reg.0 as usize] {
                self.frame.registers[reg.0 as usize].live_out =
                    Some(Facts::of(&mut self.analysis, dag, value));
            }
        }
    }
}

impl Builder<'_, '_> {
    /// Reads a register that another block wrote, with its recorded facts as an assertion.
    pub(super) fn import(&mut self, reg: Reg, diverges: bool) -> Value {
        let register = self.function.frame.registers[reg.0 as usize];
        if register.live_out.is_some_and(|facts| facts.known.min_leading_zeros() == facts.known.width) {
            return self.dag.constant(0, register.ty);
        }
        let value = self.read_register(self.dag.entry(), reg, diverges);
        register.live_out.map_or(value, |facts| facts.assertion().apply(&mut self.dag, value))
    }
}
