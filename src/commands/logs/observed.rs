//! What the rest of the program sees of a block: registers, memory, the branch, and what unknown nodes do.

use hashbrown::{HashMap, HashSet};

use crate::semantics::printed::encode::{Effect, Encoded};
use crate::semantics::printed::memory::Access;
use crate::semantics::printed::unknowns::Kind;
use crate::semantics::printed::value::{Lane, fails_to_refine};
use crate::semantics::printed::world::World;
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Term;
use crate::syntax::log::Use;

pub(super) enum Subject {
    Register(String),
    /// The bytes at `Observed::address`.
    Memory,
    /// The branch that is taken. Its value is an index into these blocks, or their count for falling through.
    Branch(Vec<String>),
    /// The operands of a node with this operation.
    Effect(String),
}

/// One thing that two stages have to agree on.
pub(super) struct Observed<'t> {
    pub subject: Subject,
    /// The value in each stage. A register that is not written has no lanes.
    pub values: [Vec<Lane<'t>>; 2],
    pub address: Option<Lane<'t>>,
    /// The node that gives the value in each stage, if a single node does.
    pub sources: [Option<Use>; 2],
    /// Whether the later value is one that the earlier does not allow.
    pub is_violated: Term<'t>,
    /// The uninterpreted node that has this value as an operand, if LLVM may know that it does not need every bit.
    pub unknown: Option<String>,
}

impl<'t> Observed<'t> {
    fn new(subject: Subject, values: [Vec<Lane<'t>>; 2], sources: [Option<Use>; 2]) -> Self {
        let is_violated = fails_to_refine(&values[0], &values[1]);
        Self { subject, values, address: None, sources, is_violated, unknown: None }
    }
}

type Stages<'s, 't> = [&'s Encoded<'t, 's>; 2];

/// Everything that can be compared between two stages, and the first node that prevents comparing the rest.
pub(super) fn observe<'t>(world: &World<'t>, stages: Stages<'_, 't>) -> (Vec<Observed<'t>>, Option<String>) {
    let mut observed = Vec::new();
    let lone_effect = effects(stages, &mut observed).err();
    let lone_write = registers(stages, lone_effect.is_some(), &mut observed);
    // An unknown node may have turned into stores and branches, or they into it.
    if lone_effect.is_none() {
        memory(world, stages, &mut observed);
        observed.extend(branch(world, stages));
    }
    (observed, lone_effect.or(lone_write))
}

/// Adds the operands of side effects. The error is the operation of one that the two stages do not have equally often.
fn effects<'t>([before, after]: Stages<'_, 't>, observed: &mut Vec<Observed<'t>>) -> Result<(), String> {
    let mut by_function: HashMap<&str, [Vec<_>; 2]> = HashMap::new();
    for (side, stage) in [before, after].into_iter().enumerate() {
        stage.effects.iter().for_each(|it| by_function.entry(&it.function).or_default()[side].push(it));
    }
    for stage in [before, after] {
        let is_lone = |function: &str| by_function[function][0].len() != by_function[function][1].len();
        if let Some(lone) = stage.effects.iter().find(|it| is_lone(&it.function)) {
            return Err(stage.graph.nodes[lone.node].operation.to_owned());
        }
    }
    for old in before.effects.iter().filter(|it| !it.arguments.is_empty()) {
        let others = &by_function[&*old.function][1];
        if others.iter().all(|new| new.arguments != old.arguments) {
            let (terms, node) = (old.arguments[0].bits.terms, &before.graph.nodes[old.node]);
            let is_same_node = |new: &&&Effect| after.graph.nodes[new.node].name == node.name;
            let place = by_function[&*old.function][0].iter().position(|it| it.node == old.node).unwrap_or(0);
            let new = others.iter().find(is_same_node).unwrap_or(&others[place]);
            let (values, sources) =
                ([old.arguments.clone(), new.arguments.clone()], [old, new].map(|it| Some((it.node, 0))));
            observed.push(Observed {
                is_violated: terms
                    .all(others.iter().map(|new| fails_to_refine(&old.arguments, &new.arguments))),
                unknown: (!old.is_strict).then(|| node.operation.to_owned()),
                ..Observed::new(Subject::Effect(node.operation.to_owned()), values, sources)
            });
        }
    }
    Ok(())
}

/// Adds the values that are written to registers. Gives a `CopyToReg` of the later stage that has no counterpart, if
/// any.
fn registers<'t>(
    stages: Stages<'_, 't>,
    are_effects_changed: bool,
    observed: &mut Vec<Observed<'t>>,
) -> Option<String> {
    let mut by_register: HashMap<&str, [Vec<Use>; 2]> = HashMap::new();
    for (side, stage) in stages.into_iter().enumerate() {
        for &(register, value) in &stage.writes {
            by_register.entry(register).or_default()[side].push(value);
        }
    }
    let mut seen = HashSet::new();
    for &(register, _) in stages[0].writes.iter().filter(|it| seen.insert(it.0)) {
        let [old, new] = &by_register[register];
        let is_comparable = old.len() == new.len() || new.is_empty() && !are_effects_changed;
        for at in (0..old.len()).filter(|_| is_comparable) {
            let sources = [Some(old[at]), new.get(at).copied()];
            let values = [0, 1].map(|side| {
                sources[side].and_then(|it| stages[side].value(it)).map_or(Vec::new(), |it| it.to_vec())
            });
            observed.push(Observed::new(Subject::Register(register.to_owned()), values, sources));
        }
    }
    let is_lone = |register: &str| matches!(&by_register[register], [old, new] if old.len() != new.len());
    stages[1].writes.iter().find(|it| is_lone(it.0)).map(|it| format!("CopyToReg {}", it.0))
}

/// The bytes that either stage stores, as they are when the block ends.
fn memory<'t>(world: &World<'t>, stages @ [before, after]: Stages<'_, 't>, observed: &mut Vec<Observed<'t>>) {
    let key = |it: &Access<'t>| (it.space, it.address, it.value);
    if before.stores.iter().map(key).eq(after.stores.iter().map(key)) {
        return;
    }
    let is_dead = |frame| before.dead.contains(&frame) || world.is_temporary(frame);
    let mut seen = HashSet::new();
    for (side, stage) in stages.into_iter().enumerate() {
        let stores = stage.stores.iter().filter(|it| !it.is_anywhere() && !stage.is_in(it, is_dead));
        for store in stores.take_while(|_| !world.is_full()) {
            let is_new = seen.insert((store.space, store.address.bits.index, store.bytes));
            // What the earlier stage stores through a pointer that is poison may go anywhere.
            if side == 1 && before.stores.iter().any(Access::is_anywhere) || !is_new {
                continue;
            }
            let values = stages.map(|stage| store.read(stage.stores.iter().copied(), Kind::Memory, world));
            let mut bytes = Observed::new(Subject::Memory, values, [None; 2]);
            bytes.address = Some(store.address);
            bytes.is_violated = bytes.is_violated | store.address.is_poison();
            observed.push(bytes);
        }
    }
}

fn branch<'t>(world: &World<'t>, stages: Stages<'_, 't>) -> Option<Observed<'t>> {
    let mut targets = Vec::from_iter(stages.iter().flat_map(|stage| stage.branches.iter().map(|it| it.1)));
    targets.sort_unstable();
    targets.dedup();
    let number = |index: usize| Lane::exact(world.unknowns.terms.constant(index as u64, 32));
    let values = stages.map(|stage| {
        let taken =
            stage.branches.iter().rev().fold(number(targets.len()), |rest, &(condition, target, _)| {
                let there = number(targets.binary_search(&target).expect("every target is listed"));
                // In a DAG, a branch on poison goes either way.
                Lane::chosen(condition.bits ^ condition.poison, there, rest)
                    .arbitrary_if(condition.arbitrary | condition.may_be_poison)
            });
        vec![taken]
    });
    let sources = stages.map(|stage| stage.branches.iter().find_map(|it| it.2));
    // LLVM prints a block's address after its name.
    let names = targets
        .iter()
        .map(|it| it.split_once(' ').filter(|it| !it.0.is_empty()).map_or(*it, |it| it.0).to_owned());
    (!targets.is_empty()).then(|| Observed::new(Subject::Branch(names.collect()), values, sources))
}
