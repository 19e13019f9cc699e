//! The opaque nodes whose results are known: divergent control flow, and intrinsics that a user's rule defines.

use super::machine::Step;
use super::{Datum, Machine};
use crate::dag::{CHAIN, Control, Value};

impl Machine<'_> {
    pub(super) fn known_intrinsic(&self, step: &Step) -> Option<Datum> {
        let (node, ty) = (step.node, step.dag.ty(step.value));
        let operands = || node.operands().iter().copied().filter(|&operand| step.dag.ty(operand) != CHAIN);
        let is_set = |value: Value| self.word(value).map(|bits| bits & 1);
        let bits = match node.control() {
            Some(Control::If(enters) | Control::Else(enters) | Control::Loop(enters)) => {
                is_set(enters).map(|bit| bit ^ u64::from(step.value.result))
            }
            Some(Control::Break { now, earlier }) => is_set(now).zip(is_set(earlier)).map(|(a, b)| a | b),
            None => {
                let meaning =
                    self.rules.iter().filter(|rule| rule.is_for(node)).find_map(|rule| rule.meaning())?;
                let is_scalar =
                    ty.is_word() && step.value.result == 0 && operands().all(|it| step.dag.ty(it).is_word());
                let words: Option<Vec<_>> =
                    is_scalar.then(|| operands().map(|operand| self.word(operand)).collect())?;
                words.map(|words| meaning(&words))
            }
        };
        let mut datum = Datum::of_word(bits, ty.bits());
        operands().for_each(|operand| datum.taint.include(self[operand].taint));
        Some(datum)
    }
}
