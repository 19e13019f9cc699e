//! Given an input on which two stages differ, finding the nodes that differ first, and wording the fault.

use std::slice::Chunks;

use super::blocks::Stage;
use super::observed::{Observed, Subject};
use crate::report::stages::{Fault, Given, Quoted, Side};
use crate::semantics::printed::encode::Encoded;
use crate::semantics::printed::sample::Input;
use crate::semantics::printed::unknowns::Kind;
use crate::semantics::printed::value::{Lane, fails_to_refine};
use crate::semantics::printed::world::World;
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Term;
use crate::syntax::log::Use;

const MOST_INPUTS: usize = 24;

pub(super) struct Blame<'b, 't> {
    pub world: &'b World<'t>,
    pub stages: [&'b Stage; 2],
    pub encoded: [&'b Encoded<'t, 'b>; 2],
    pub input: &'b Input,
}

impl<'t> Blame<'_, 't> {
    pub fn fault(&self, observed: &Observed<'t>) -> Fault {
        let sources = observed.address.map_or(observed.sources, |address| self.stored(address, observed));
        let nodes = match sources {
            [Some(old), Some(new)] if !matches!(observed.subject, Subject::State(..)) => {
                self.first_to_differ([old, new]).map(Some)
            }
            _ => sources,
        };
        let node = |side: usize| nodes[side].map(|(node, _)| &self.encoded[side].graph.nodes[node]);
        let side = |side: usize| Side {
            stage: self.stages[side].heading.stage.clone(),
            line: self.stages[side].line,
            value: self.observed_value(observed, side),
            node: node(side).map(|node| Quoted { line: node.line, text: node.text.to_owned() }),
            node_value: nodes[side].and_then(|it| Some(self.text(self.encoded[side].value(it)?, side))),
        };
        let names = [0, 1].map(|side| node(side).map(|node| node.name));
        let (heading, (step, fact)) = (&self.stages[0].heading, self.guilty_step(names));
        Fault {
            file: String::new(),
            function: heading.function.clone(),
            block: heading.block.clone(),
            subject: match (&observed.subject, observed.address) {
                (Subject::Register(name) | Subject::Value(name) | Subject::State(name, _), _) => name.clone(),
                (Subject::Memory(effect), Some(address)) => {
                    let seen = effect.as_ref().map_or(String::new(), |it| format!(", as {it} finds it,"));
                    format!("the memory at {}{seen}", self.text(&[address], 1))
                }
                _ => "the branch".to_owned(),
            },
            inputs: self.inputs(observed),
            before: side(0),
            after: side(1),
            step,
            fact,
            writer: None,
        }
    }

    pub fn value(&self, term: Term<'t>) -> u128 {
        self.input.value(&self.world.unknowns, term)
    }

    pub fn differ(&self, old: &[Lane<'t>], new: &[Lane<'t>]) -> bool {
        self.value(fails_to_refine(old, new)) == 1
    }

    /// In each stage, the value of the last store to the first byte that differs, or the address of one that is
    /// misplaced.
    fn stored(&self, address: Lane<'t>, observed: &Observed<'t>) -> [Option<Use>; 2] {
        let [old, new] = &observed.values;
        let offset = (0..old.len()).find(|&at| self.differ(&old[at..=at], &new[at..=at])).unwrap_or(0);
        let byte = self.value(address.bits).wrapping_add(offset as u128);
        let [old, new] = self.encoded.map(|stage| {
            stage
                .memory
                .stores()
                .rfind(|(_, it)| byte.wrapping_sub(self.value(it.address.bits)) < it.bytes.len() as u128)
        });
        let namesake = |side: usize, node: usize| {
            let node = self.encoded[side].graph.find(self.encoded[1 - side].graph.nodes[node].name)?;
            self.encoded[side].memory.stores().find(|it| it.0.node == node).map(|it| it.1.operands[0])
        };
        match (old, new) {
            (Some((_, old)), Some((_, new))) => [old, new].map(|it| Some(it.operands[1])),
            (Some((event, old)), None) => namesake(1, event.node)
                .map_or([Some((event.node, 0)), None], |new| [Some(old.operands[0]), Some(new)]),
            (None, Some((event, new))) => namesake(0, event.node)
                .map_or([None, Some((event.node, 0))], |old| [Some(old), Some(new.operands[0])]),
            (None, None) => [None; 2],
        }
    }

    /// Descends both graphs for as long as they apply the same operation to an operand whose value differs.
    fn first_to_differ(&self, mut pair: [Use; 2]) -> [Use; 2] {
        let [before, after] = self.encoded;
        loop {
            let (old, new) = (&before.graph.nodes[pair[0].0], &after.graph.nodes[pair[1].0]);
            let is_alike = (old.operation, &old.types, old.operands.len())
                == (new.operation, &new.types, new.operands.len());
            let operands = before.graph.values(old).zip(after.graph.values(new));
            let mut differing = operands.filter(|&(old, new)| {
                before.value(old).zip(after.value(new)).is_some_and(|(old, new)| self.differ(old, new))
            });
            // The descent stops above a pair of leaves, since a wrong constant is easier to understand in its user.
            let is_leaf = |(old, new): (Use, Use)| {
                before.graph.nodes[old.0].operands.is_empty() && after.graph.nodes[new.0].operands.is_empty()
            };
            // A new node that takes another of the old values is itself what went wrong.
            let is_rewired = |(from, to): (Use, Use)| {
                let name = after.graph.nodes[to.0].name;
                old.name != new.name && before.graph.find(name).is_some_and(|it| it != from.0)
            };
            match (differing.next(), differing.next()) {
                (Some(only), None) if is_alike && !is_leaf(only) && !is_rewired(only) => pair = only.into(),
                (Some(first), _) if is_alike && old.name == new.name && !is_leaf(first) => {
                    pair = first.into()
                }
                _ => return pair,
            }
        }
    }

    fn inputs(&self, observed: &Observed<'t>) -> Vec<Given> {
        let unknowns = &self.world.unknowns;
        let lanes = observed.values.iter().flatten().chain(&observed.address);
        let cone = unknowns.cone(lanes.flat_map(|it| [it.bits.index, it.poison.index]), |_| false);
        let given = cone.into_iter().filter_map(|index| {
            let (kind, label) = (unknowns.kind(index)?, unknowns.label(index));
            let name = match kind {
                Kind::Memory => format!("the byte at {:#x}", self.input.application(unknowns, index).1[0]),
                Kind::Choice => format!("what {label} leaves open"),
                _ => label,
            };
            let value = self.value(unknowns.term(index));
            (value != 0 || kind == Kind::Register).then(|| Given { name, value: format!("{value:#x}") })
        });
        let mut given: Vec<_> = given.collect();
        given.sort_by_key(|it| it.value == "0x0");
        given.dedup();
        given.truncate(MOST_INPUTS);
        given
    }

    fn observed_value(&self, observed: &Observed<'t>, side: usize) -> String {
        match (&observed.subject, &observed.values[side][..]) {
            (Subject::State(_, states), _) => states[side].clone(),
            (_, []) => "not written".to_owned(),
            (Subject::Branch(targets), [taken]) => targets
                .get(self.value(taken.bits) as usize)
                .map_or("to the next block".to_owned(), |it| format!("to {it}")),
            (Subject::Memory(_), bytes) => self.numbers(bytes.chunks(16), side),
            (_, lanes) => self.text(lanes, side),
        }
    }

    fn text(&self, lanes: &[Lane<'t>], side: usize) -> String {
        self.numbers(lanes.chunks(1), side)
    }

    /// Numbers in hexadecimal, each given as its pieces from the lowest. `p` is a digit that poison has reached, and in
    /// the earlier stage `?` is one whose bits are all arbitrary.
    fn numbers(&self, numbers: Chunks<Lane<'t>>, side: usize) -> String {
        let digits = |lane: &Lane<'t>| {
            let arbitrary = if side == 0 { self.value(lane.arbitrary) } else { 0 };
            let fixed = u128::MAX >> (128 - lane.width()) & !arbitrary;
            let parts = [self.value(lane.poison), fixed, self.value(lane.bits) & fixed];
            (0..lane.width().div_ceil(4)).rev().map(move |at| match parts.map(|it| it >> (4 * at) & 15) {
                [0, 0, _] => "?".to_owned(),
                [0, _, digit] => format!("{digit:x}"),
                _ => "p".to_owned(),
            })
        };
        let is_poison = |lane: &Lane<'t>| self.value(lane.poison).count_ones() == lane.width();
        let number = |pieces: &[Lane<'t>]| match pieces.iter().all(is_poison) {
            true => "poison".to_owned(),
            false => format!("0x{}", String::from_iter(pieces.iter().rev().flat_map(digits))),
        };
        match &Vec::from_iter(numbers.map(number))[..] {
            [only] => only.clone(),
            all => format!("<{}>", all.join(", ")),
        }
    }
}
