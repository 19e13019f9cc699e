//! The ways in which a bit stops being known.

use crate::codegen::pipeline::{BlockValue, Compiled};
use crate::dag::{Attr, NodeId, Opcode, Reg};
use crate::known_bits::Known64;
use crate::report::explanation::LossKind;
use crate::report::text::{Count, Plain};
use crate::{Experiment, Experiments};

/// The node at which a needed bit stops being known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loss {
    /// An index into [`Compiled::blocks`].
    pub block: usize,
    pub node: NodeId,
    /// Which of its results has the bit.
    pub result: u32,
    pub kind: LossKind,
    /// The register that does not carry the bit: the one that the node reads, or a phi's input.
    pub reg: Option<Reg>,
    /// The known bits from before the loss, if the needed bit was among them.
    pub had: Option<Known64>,
    /// For a register copy, the value that was written to the register.
    pub written: Option<BlockValue>,
}

impl Loss {
    /// The cause, as one or two sentences about the node. `with` has the experiments that are on.
    pub fn why(&self, compiled: &Compiled, with: Experiments) -> String {
        let node = &compiled.blocks[self.block].block.dag[self.node];
        let name = match node.attr() {
            Attr::Name(name) => Plain(name),
            Attr::Operation(opcode) => Plain(opcode.name()),
            _ => Plain(node.opcode().name()),
        };
        let had = match self.had.map_or(0, |known| known.min_leading_zeros()) {
            0 => "the bit clear".to_owned(),
            zeros => Count(zeros as usize, "high zero bit").to_string(),
        };
        let writer = Plain(self.written.map_or("", |place| compiled.blocks[place.block].block.name));
        match self.kind {
            LossKind::Argument => "It reads an argument, and the ABI says nothing of that bit.".to_owned(),
            LossKind::CallResult => {
                "It reads a call's result, and the ABI says nothing of that bit.".to_owned()
            }
            LossKind::DemoteRegister => format!(
                "It reads the demote register. The hidden sret argument had {had}, \
                 but known bits do not pass through CopyToReg and CopyFromReg."
            ),
            LossKind::CopyAtO0 if self.written.is_some() => {
                format!("The value had {had} in block %{writer}, but -O0 records no live-out facts.")
            }
            LossKind::CopyAtO0 => {
                format!("It reads a phi whose inputs all had {had}, but -O0 records no live-out facts.")
            }
            LossKind::NotRecorded if self.written.is_none() => {
                "It comes from another block, and LLVM records facts only for scalar integers.".to_owned()
            }
            LossKind::NotRecorded => {
                format!("The value had {had} in block %{writer}, but LLVM records nothing for its register.")
            }
            LossKind::NotALeadingZero => {
                "The bit was known when the register was written, but only leading bits are asserted again."
                    .to_owned()
            }
            LossKind::PointerPhi => {
                format!("It reads a phi whose inputs all had {had}, but LLVM merges no facts for pointers.")
            }
            LossKind::LoopPhi if with.has(Experiment::LoopPhis) || with.has(Experiment::LoopBounds) => {
                "It reads a loop phi. This setting looks round the loop, and finds nothing that keeps the bit zero.".to_owned()
            }
            LossKind::LoopPhi => {
                "It reads a loop phi. LLVM selects this block before the back edge, so it records nothing."
                    .to_owned()
            }
            LossKind::PhiInput => {
                "It reads a phi that takes an undefined or constant value with that bit.".to_owned()
            }
            LossKind::DepthLimit => {
                "The query reaches its depth limit here, short of the nodes that show the bit is zero."
                    .to_owned()
            }
            LossKind::WeakRule if node.range.is_some() => {
                "The IR gives this value a range, which SelectionDAG does not use.".to_owned()
            }
            LossKind::WeakRule => {
                format!("The result has {had}, but LLVM's rule for {name} does not show it.")
            }
            LossKind::MayWrap if node.opcode() == Opcode::Sub => "This sub may go below zero.".to_owned(),
            LossKind::MayWrap => {
                format!("This {name} may wrap: its operands are not known to be small enough.")
            }
            LossKind::Load => "It is loaded from memory, and no !range excludes that bit.".to_owned(),
            LossKind::Opaque => format!("Nothing is known about the result of {name}."),
            LossKind::NotInBounds => format!(
                "This {name} is not inbounds. Either the IR does not say so, or LLVM dropped the flag when it merged or moved offsets."
            ),
            LossKind::NoWrapFlag => {
                "This 32-bit sum lacks nuw, or nsw if it is sign-extended, so its constant stays inside it."
                    .to_owned()
            }
            LossKind::Divergent => {
                "It may differ between the lanes of a wave, so the address has no scalar part.".to_owned()
            }
            LossKind::WideOffset => {
                "A scalar base takes only an offset that is an extension of 32 bits, and this is none."
                    .to_owned()
            }
            LossKind::NegatedBase => {
                "The base would be zero minus its second operand, which is negative if that is positive."
                    .to_owned()
            }
            LossKind::MayBeSet => format!("This {name} may set the bit."),
        }
    }
}
