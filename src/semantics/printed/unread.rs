//! What a node's text says and its row does not read. None of that may be dropped, since a fault may lie in it.

use super::encode::{Encoder, Results};
use super::unknowns::Kind;
use crate::dag::{self, CHAIN, Opcode};
use crate::semantics::meanings::{Behaviour, Meaning};
use crate::semantics::terms::lanes::AnyLane;
use crate::syntax::log::{Node, Shown};

/// Whether a flag may make a node's value poison. One is a hint, and one is about floating-point traps. On a sum,
/// `inbounds` is about objects, and is checked with the accesses.
fn bears_on_value(flag: &str, node: &Node) -> bool {
    let is_sum = matches!(node.operation, "add" | "ptradd" | "or");
    !(matches!(flag, "unpredictable" | "nofpexcept") || flag == "inbounds" && is_sum)
}

/// What a row reads besides the node's values.
#[derive(Default)]
struct Reads {
    /// The text in angle brackets.
    detail: bool,
    /// How many operands without bits it takes at most, such as a condition code.
    labels: usize,
    /// Whether it takes one chain.
    chain: bool,
    /// Whether it only hands values on, so that it can take glue and values of opaque types.
    copies: bool,
}

fn reads(meaning: Meaning, operation: &str) -> Reads {
    use {Behaviour::*, Opcode::*};
    let none = Reads::default();
    match meaning {
        Meaning::Core(Constant | ConstantFP | FrameIndex | GlobalAddress | VectorShuffle | AssertAlign)
        | Meaning::Special(Pool) => Reads { detail: true, ..none },
        Meaning::Core(
            Load | Store | LifetimeStart | LifetimeEnd | BufferLoad | BufferStore | SBufferLoad,
        )
        | Meaning::Special(Buffer | Behaviour::Atomic | CompareAndSwap) => {
            Reads { detail: true, chain: true, ..none }
        }
        Meaning::Core(AssertZext | AssertSext | SignExtendInReg) | Meaning::Special(CompareMask) => {
            Reads { labels: 1, ..none }
        }
        // An expansion checks that it has read each of its labels.
        Meaning::Composite(_) | Meaning::Value(_) => Reads { labels: 1, ..none },
        Meaning::Loaded(_) => Reads { detail: true, chain: true, ..none },
        Meaning::Branch(_) | Meaning::Core(Br | BrCond) | Meaning::Special(DivergentBranch(_)) => {
            Reads { labels: 1, chain: true, ..none }
        }
        Meaning::Special(CompareAndBranch) => Reads { labels: 2, chain: true, ..none },
        Meaning::Special(Function(_) | Annotation | TableJump | IndirectJump) => {
            Reads { chain: true, ..none }
        }
        Meaning::Core(CopyFromReg | CopyToReg | MergeValues) | Meaning::Special(RegisterName) => {
            Reads { detail: operation == "Register", chain: true, copies: true, ..none }
        }
        Meaning::Core(_) | Meaning::Special(_) => none,
    }
}

/// Whether `opcode`, on lanes of at most 128 bits, is poison where it breaks the promise of `flag`.
fn reads_flag(opcode: Opcode, flag: &str) -> bool {
    use Opcode::*;
    matches!(
        (opcode, flag),
        (Add | Sub | Mul | Shl | Truncate, "nuw" | "nsw")
            | (Srl | Sra | UDiv | SDiv, "exact")
            | (Or, "disjoint")
            | (ZeroExtend, "nneg")
    )
}

impl<'t> Encoder<'_, 't, '_> {
    /// Whether the row with this meaning reads all of a node's text, but for its flags.
    pub(super) fn reads_whole(&self, meaning: Meaning, node: &Node) -> bool {
        let (graph, reads) = (self.graph, reads(meaning, node.operation));
        let operands = || node.operands.iter().map(|&(index, result)| (&graph.nodes[index], result));
        let links =
            || operands().filter(|(it, _)| it.shown != Shown::InPlace).map(|(it, result)| it.types[result]);
        let has_glue = links().chain(node.types.iter().copied()).any(|ty| ty.kind() == dag::Kind::Glue);
        let is_opaque =
            operands().chain((0..node.types.len()).map(|at| (node, at))).any(|(it, at)| it.is_opaque(at));
        // A register that is an operand counts as zero, which is right only if it always holds that, or is only named.
        let is_zero = |it: &Node| self.world.architecture.zero_registers.contains(&it.detail);
        let registers = operands().filter(|(it, _)| it.operation == "Register" && !is_zero(it));
        let is_join = matches!(meaning, Meaning::Core(Opcode::TokenFactor | Opcode::MergeValues));
        node.notes.is_empty()
            && node.other_text.is_empty()
            && (node.types[0].bits() > 0 || !node.flags.iter().any(|flag| bears_on_value(flag, node)))
            && (reads.detail || node.detail.is_empty())
            && graph.labels(node).count() <= reads.labels
            && (is_join || links().filter(|&ty| ty == CHAIN).count() <= reads.chain.into())
            && (reads.copies || !has_glue && !is_opaque)
            && registers.count() <= reads.copies.into()
    }

    /// Makes the results poison under an unknown condition, for each flag that `read_by` does not read. So a later stage
    /// may drop such a flag, and is not checked if it adds one.
    pub(super) fn with_unread_flags(
        &self,
        node: &Node,
        read_by: Option<Meaning>,
        mut results: Results<'t>,
    ) -> Results<'t> {
        let is_narrow = || self.graph.values(node).all(|it| self.graph.ty(it).lane_bits() <= 128);
        let is_read = |flag: &str| match read_by {
            Some(Meaning::Core(opcode)) => reads_flag(opcode, flag) && is_narrow(),
            _ => read_by.is_some() && flag == "samesign" && self.graph.condition(node).is_some(),
        };
        // A row reads the promise of an `fp_round` from 32 bits to 16, and no other.
        let is_halved = || {
            read_by.is_some()
                && self.graph.values(node).next().is_some_and(|it| self.graph.ty(it).lane_bits() == 32)
        };
        let is_lossless = node.operation == "fp_round"
            && !is_halved()
            && self.graph.leaf(node, |it| it.ends_with("Constant")).is_some_and(|it| it.detail != "0");
        let flags = node.flags.iter().copied().chain(is_lossless.then_some("of fp_round"));
        for flag in flags.filter(|flag| bears_on_value(flag, node) && !is_read(flag)) {
            let label = format!("(the flag {flag})");
            for lanes in &mut results {
                let name = format!("{flag} {}", lanes[0].width());
                let is_broken =
                    |bits| self.world.unknowns.apply(Kind::Doubt, &label, name.clone(), &[bits], 1);
                *lanes = lanes.iter().map(|lane| lane.poison_if(is_broken(lane.bits))).collect();
            }
        }
        results
    }
}
