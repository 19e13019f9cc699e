//! Matching the inputs of two stages. Legalisation replaces a kernel's inputs by registers and globals by addresses,
//! and the log does not say which became which.

use crate::semantics::printed::encode::{Bindings, Encoded};
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Term;
use crate::syntax::log::Use;

/// At most this many guesses are tried.
const MOST_GUESSES: usize = 48;
/// The address of a global is made by at most this many nodes above the one that names it.
const SYMBOL_DEPTH: usize = 3;

/// Guesses at what `after` has in place of the inputs that only `before` has, the likeliest first. The flag says
/// whether every input's replacement was found for certain.
pub(super) fn guesses<'t>(before: &Encoded<'t, '_>, after: &Encoded<'t, '_>) -> (Vec<Bindings<'t>>, bool) {
    let (mut guesses, mut is_certain) = (vec![Bindings::default()], true);
    let gone = before.inputs.iter().filter(|input| after.inputs.iter().all(|it| it.1 != input.1));
    // An input that has given way to another stays what it is, so that the two are found to differ.
    let gone = gone.map(|input| (input, successor(before, after, input.0)));
    let gone =
        gone.filter(|&((_, name, _), new)| new.is_none_or(|(node, _)| may_stand_for(after, node, name)));
    let mut gone: Vec<_> = gone.map(|(input, new)| (input, new.map(|(_, value)| value - input.2))).collect();
    gone.sort_by_key(|(_, successor)| successor.is_none());
    for ((_, name, offset), successor) in gone {
        if guesses[0].contains_key(name) {
            continue;
        }
        is_certain &= successor.is_some();
        let values = successor.map_or_else(|| candidates(before, after, name, offset.width()), |it| vec![it]);
        let extended = values.iter().flat_map(|&value| {
            let with_value =
                move |guess: &Bindings<'t>| guess.clone().into_iter().chain([(name.clone(), value)]);
            guesses.iter().map(with_value).map(Bindings::from_iter)
        });
        guesses = extended.take(MOST_GUESSES).collect();
    }
    (guesses, is_certain)
}

/// Whether a node may be what legalisation makes of the input `name`: it is no input itself, and names no other global.
fn may_stand_for(after: &Encoded, node: usize, name: &str) -> bool {
    let (graph, mut nodes) = (after.graph, vec![node]);
    for _ in 0..SYMBOL_DEPTH {
        let operands =
            Vec::from_iter(nodes.iter().flat_map(|&it| graph.values(&graph.nodes[it])).map(|it| it.0));
        if operands.iter().filter_map(|&it| graph.nodes[it].symbol()).any(|symbol| symbol != name) {
            return false;
        }
        nodes = operands;
    }
    after.inputs.iter().all(|input| input.0 != node)
}

/// The node that replaces `node` as an operand of some user that both stages have, and its value.
fn successor<'t>(
    before: &Encoded<'t, '_>,
    after: &Encoded<'t, '_>,
    node: usize,
) -> Option<(usize, Term<'t>)> {
    before.graph.nodes.iter().find_map(|user| {
        let place = user.operands.iter().position(|&operand| operand == (node, 0))?;
        let kept = &after.graph.nodes[after.graph.find(user.name)?];
        let new: Use = *kept.operands.get(place).filter(|_| kept.operation == user.operation)?;
        let value = after.value(new).filter(|_| after.graph.ty(new) == before.graph.ty((node, 0)))?[0];
        // An input that the kernel does not get becomes poison.
        (!value.is_undef()).then_some((new.0, value.bits))
    })
}

/// The values that `after` computes from just one register or global and constants, new nodes first, and then zero.
fn candidates<'t>(
    before: &Encoded<'t, '_>,
    after: &Encoded<'t, '_>,
    name: &str,
    width: u32,
) -> Vec<Term<'t>> {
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
        let value = value.filter(|_| may_stand_for(after, index, name));
        found.extend(value.map(|it| (before.graph.find(node.name).is_some(), it[0].bits)));
    }
    found.sort_by_key(|&(is_old, _)| is_old);
    let mut values = Vec::new();
    for value in found.iter().map(|it| it.1).chain([before.inputs[0].2.terms.constant(0, width)]) {
        values.extend((!values.contains(&value)).then_some(value));
    }
    values
}
