//! AMDGPU's machine nodes that only compute, by the rows that MIR is read with.

use super::encode::{Encoder, Results};
use super::unknowns::Kind;
use super::value::Lane;
use crate::semantics::instructions::{FIRST_WORDS, Operation};
use crate::semantics::terms::lanes::{AnyLane, low_bits};
use crate::semantics::terms::term::Term;
use crate::syntax::log::{Graph, Node, Use};

/// The word that an operand names, if it is `sub0` or `sub1`.
fn word_named(index: &Node) -> Option<usize> {
    FIRST_WORDS.iter().position(|it| index.detail.parse() == Ok(*it))
}

/// Whether a node of a selected graph is one that has a meaning here.
pub(crate) fn computes(graph: &Graph, node: &Node) -> bool {
    let word = |place: usize| node.operands.get(place).and_then(|it| word_named(&graph.nodes[it.0]));
    let is_known = match node.operation {
        "COPY" | "COPY_TO_REGCLASS" => true,
        "EXTRACT_SUBREG" => word(1).is_some(),
        "REG_SEQUENCE" => node.operands.len() == 5 && [word(2), word(4)] == [Some(0), Some(1)],
        opcode => Operation::named(opcode).is_some_and(|it| !it.is_float),
    };
    let is_register = |it: &Use| graph.nodes[it.0].operation == "Register";
    let types = node.types.iter().copied().chain(graph.values(node).map(|it| graph.ty(it)));
    is_known
        && types.into_iter().all(|ty| ty.bits() <= 64)
        && sources(graph, node).all(|it| !is_register(&it))
}

/// The operands that have bits, but for the one that only names SCC.
fn sources<'g>(graph: &'g Graph<'g>, node: &'g Node<'g>) -> impl Iterator<Item = Use> {
    graph.values(node).filter(|it| graph.nodes[it.0].detail != "$scc")
}

impl<'t> Encoder<'_, 't, '_> {
    pub(super) fn machine(&mut self, node: &Node) -> Option<Results<'t>> {
        (self.world.architecture.is_amdgpu() && computes(self.graph, node)).then_some(())?;
        let operands = sources(self.graph, node).map(|it| {
            let own = Lane::joined(self.out.value(it)?).bits;
            Some(self.registers.get(&it).copied().unwrap_or_else(|| self.in_register(node, own)))
        });
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        let results = match (node.operation, &operands[..]) {
            ("COPY" | "COPY_TO_REGCLASS", &[value, ..]) => vec![value],
            ("EXTRACT_SUBREG", &[whole, _]) => {
                vec![
                    whole
                        .resized(64)
                        .field(32 * word_named(&self.graph.nodes[node.operands[1].0])? as u32, 32),
                ]
            }
            ("REG_SEQUENCE", &[_, low, _, high, _]) => vec![high.resized(32).above(low.resized(32))],
            (opcode, _) => {
                let operation = Operation::named(opcode)?;
                // A scalar instruction gets SCC from the copy that it is glued to.
                let copied = self
                    .graph
                    .glued_to(node)
                    .map(|it| &self.graph.nodes[it])
                    .filter(|it| it.operation == "CopyToReg");
                let copied = copied
                    .and_then(|it| self.graph.values(it).last())
                    .filter(|it| self.graph.nodes[it.0].operation != "Register");
                let copied = copied.and_then(|it| Some(self.out.value(it)?[0].bits));
                let flag = operation.place_of_flag(operands.len()).map(|it| operands[it]).or(copied);
                let computed = operation.apply(&operands, flag.map(|it| it.field(0, 1)))?;
                [computed.value].into_iter().chain(computed.flag).collect()
            }
        };
        let types = node.value_types();
        (results.len() >= types.len()).then_some(())?;
        let typed = |(result, (bits, ty)): (usize, (Term<'t>, _))| {
            let whole = self.in_register(node, bits);
            self.registers.insert((self.index, result), whole);
            // A mask of a wider type has the bits of the other lanes too.
            low_bits(&[Lane::exact(if bits.width() == 1 { bits } else { whole })], ty)
        };
        results.into_iter().zip(types).enumerate().map(typed).collect()
    }

    /// A value as a register holds it. A truth value fills a mask, and the log does not show what lies above a half.
    fn in_register(&mut self, node: &Node, bits: Term<'t>) -> Term<'t> {
        match bits.width() {
            width if width == 1 || bits.as_constant().is_some() => bits.sign_resized(width.max(64)),
            width @ ..32 => {
                let high = self.result(
                    node.operation,
                    "high half".to_owned(),
                    &[Lane::exact(bits)],
                    32 - width,
                    Kind::HiddenFacts,
                );
                high.bits.above(bits)
            }
            _ => bits,
        }
    }
}
