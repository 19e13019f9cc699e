//! What the experiments find out about a whole function, once LLVM's own facts have shaped its graphs.
//!
//! No experiment changes what LLVM made, so one set of graphs serves any number of trials.

mod bounds;
mod conditions;
mod cone;
mod flow;
mod loops;
mod neighbours;
mod poison;
mod registers;
mod rewrite;
mod separate;
mod supposed;
mod trials;

pub(crate) use flow::Flow;
pub(crate) use loops::Loop;
pub(crate) use rewrite::Rewrite;
pub(super) use separate::rewrites;
pub(crate) use supposed::Supposed;
pub(crate) use trials::Trials;

use super::BlockValue;
use crate::dag::{Reg, Value};
use crate::known_bits::Analysis;
use crate::lowering::Facts;

/// What the selector is told beyond its graph.
#[derive(Debug, Default)]
pub(crate) struct Knowledge {
    /// What holds of a register wherever it is read.
    pub registers: Vec<(Reg, Facts)>,
    /// What conditions and the user say of single values.
    pub given: Vec<(Value, Facts)>,
    /// The operands of `freeze` nodes that are never poison.
    pub defined: Vec<Value>,
    /// Whether any of this rests on a condition, which another lane need not meet.
    pub is_of_one_lane: bool,
}

impl Knowledge {
    pub fn told_to(&self, mut analysis: Analysis) -> Analysis {
        self.registers.iter().for_each(|&(reg, facts)| analysis.assume(reg, facts.known, facts.sign_bits));
        self.given.iter().for_each(|&(value, facts)| analysis.give(value, facts.known, facts.sign_bits));
        self.defined.iter().for_each(|&value| analysis.take_as_defined(value));
        if self.is_of_one_lane {
            analysis.keep_to_one_lane();
        }
        analysis
    }
}
