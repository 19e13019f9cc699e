//! Matching the inputs of two stages. Legalisation replaces a kernel's inputs by registers and globals by addresses,
//! and the log does not say which became which.

use crate::semantics::printed::encode::{Bindings, Encoded};
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Term;
use crate::syntax::log::Use;

/// At most this many guesses are tried.
const MOST_GUESSES: usize = 48;

/// Guesses at what `after` has in place of the inputs that only `before` has, the likeliest first. The flag says
/// whether every input's replacement was found for certain.
pub(super) fn guesses<'t>(before: &Encoded<'t, '_>, after: &Encoded<'t, '_>) -> (Vec<Bindings<'t>>, bool) {
    let (mut guesses, mut is_certain) = (vec![Bindings::default()], true);
    let gone = before.inputs.iter().filter(|input| after.inputs.iter().all(|it| it.1 != input.1));
    let mut gone: Vec<_> = gone
        .map(|input @ &(node, _, offset)| (input, successor(before, after, node).map(|it| it - offset)))
        .collect();
    gone.sort_by_key(|(_, successor)| successor.is_none());
    for ((_, name, offset), successor) in gone {
        if guesses[0].contains_key(name) {
            continue;
        }
        is_certain &= successor.is_some();
        let values = successor.map_or_else(|| candidates(before, after, offset.width()), |it| vec![it]);
        let extended = values.iter().flat_map(|&value| {
            let with_value =
                move |guess: &Bindings<'t>| guess.clone().into_iter().chain([(name.clone(), value)]);
            guesses.iter().map(with_value).map(Bindings::from_iter)
        });
        guesses = extended.take(MOST_GUESSES).collect();
    }
    (guesses, is_certain)
}

/// The value that replaces `node` as an operand of some user that both stages have.
fn successor<'t>(before: &Encoded<'t, '_>, after: &Encoded<'t, '_>, node: usize) -> Option<Term<'t>> {
    before.graph.nodes.iter().find_map(|user| {
        let place = user.operands.iter().position(|&operand| operand == (node, 0))?;
        let kept = &after.graph.nodes[after.graph.find(user.name)?];
        let new: Use = *kept.operands.get(place).filter(|_| kept.operation == user.operation)?;
        let value = after.value(new).filter(|_| after.graph.ty(new) == before.graph.ty((node, 0)))?[0];
        // An input that the kernel does not get becomes poison.
        (!value.is_undef()).then_some(value.bits)
    })
}

/// The values that `after` computes from just one register or global and constants, new nodes first, and then zero.
fn candidates<'t>(before: &Encoded<'t, '_>, after: &Encoded<'t, '_>, width: u32) -> Vec<Term<'t>> {
    let (mut is_input, mut found) = (Vec::new(), Vec::new());
    for (index, node) in after.graph.nodes.iter().enumerate() {
        let is_of_input = node.operands.first().is_some_and(|it| is_input[it.0]);
        is_input.push(match node.operation {
            "CopyFromReg" | "AMDGPUISD::PC_ADD_REL_OFFSET" => true,
            "AssertZext" | "and" | "srl" | "ptradd" => {
                is_of_input && node.operands[1..].iter().all(|it| after.graph.nodes[it.0].operands.is_empty())
            }
            _ => false,
        });
        let value =
            after.value((index, 0)).filter(|it| is_input[index] && it.len() == 1 && it[0].width() == width);
        found.extend(value.map(|it| (before.graph.find(node.name).is_some(), it[0].bits)));
    }
    found.sort_by_key(|&(is_old, _)| is_old);
    let mut values = Vec::new();
    for value in found.iter().map(|it| it.1).chain([before.inputs[0].2.terms.constant(0, width)]) {
        values.extend((!values.contains(&value)).then_some(value));
    }
    values
}
