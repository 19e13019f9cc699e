//! What the pipeline makes of one function.

use crate::codegen::select::Selected;
use crate::dag::Reg;
use crate::known_bits::Analysis;
use crate::lowering::{Block, Facts, Frame};
use crate::target::Subtarget;

/// A point in the pipeline at which the graphs can be looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Straight from the IR.
    Built,
    /// Combined and legalised.
    Legal,
    /// With each access's addressing chosen.
    #[default]
    Selected,
}

/// How much of a function the caller wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// The accesses alone. Blocks that cannot affect one are left out, and the graphs are
    /// left as the combiner edited them, with removed nodes and in no order.
    Accesses,
    /// Every reachable block at a stage, with only live nodes and operands before users.
    Graphs(Stage),
}

#[derive(Debug)]
pub(crate) struct Compiled<'a> {
    pub target: Subtarget,
    /// The level that the function got, which `optnone` makes 0.
    pub opt_level: u8,
    pub frame: Frame,
    /// In the order that LLVM selects them, reverse post-order; the entry is first.
    pub blocks: Vec<CompiledBlock<'a>>,
    /// Under `best` precision, what the selector assumed about registers.
    pub assumed: Vec<(Reg, Facts)>,
}

#[derive(Debug)]
pub(crate) struct CompiledBlock<'a> {
    pub block: Block<'a>,
    /// Empty before [`Stage::Selected`].
    pub accesses: Vec<Selected>,
}

impl Compiled<'_> {
    /// An analysis that answers as the selector's did.
    pub fn analysis(&self, options: &super::Options) -> Analysis {
        let mut analysis = Analysis::new(options.precision).with_max_depth(options.max_depth);
        for &(reg, facts) in &self.assumed {
            analysis.assume(reg, facts.known, facts.sign_bits);
        }
        analysis
    }
}
