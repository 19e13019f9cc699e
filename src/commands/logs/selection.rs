//! Holding AMDGPU's selected graph against the last stage before it.
//!
//! The selector turns most nodes into machine nodes in place, so a node that keeps its name must keep its value, and so
//! must each register that is written. A node that has no meaning here is taken to keep its value, so that what is
//! computed from it can still be checked.

use hashbrown::HashMap;

use super::blame::Blame;
use super::blocks::Stage;
use super::compare::Verdict;
use super::observed::{Observations, Observed, Subject};
use super::stages::Checker;
use crate::Result;
use crate::report::stages::Fault;
use crate::semantics::printed::encode::{Bindings, Trust, encode};
use crate::semantics::printed::machine::computes;
use crate::semantics::printed::value::Lane;
use crate::semantics::printed::world::World;
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Terms;
use crate::syntax::log::{Graph, Node, Use};

/// The nodes of a selected graph that leave nothing to check but the registers that they are given.
const PLAIN: &str = "EntryToken TokenFactor CopyFromReg CopyToReg IMPLICIT_DEF SI_RETURN SI_RETURN_TO_EPILOG S_SETPC_B64_return S_ENDPGM";

pub(super) enum Selection {
    Checked,
    NotChecked,
    Fault(Box<Fault>),
}

/// The value that each copy to a register takes, by the copy's name.
fn copies<'g>(graph: &'g Graph) -> impl Iterator<Item = (&'g str, (&'g str, Use))> {
    let copies = graph.nodes.iter().filter(|it| it.operation == "CopyToReg");
    copies.filter_map(|node| Some((node.name, (graph.register(node)?, graph.values(node).last()?))))
}

pub(super) fn check(checker: &Checker, stages @ [last, selected]: [&Stage; 2]) -> Result<Selection> {
    let (terms, Ok(old), Ok(new)) = (Terms::default(), last.graph(last), selected.graph(selected)) else {
        return Ok(Selection::NotChecked);
    };
    let world = World::new(&terms, checker.architecture, false);
    let Some(before) = encode(&world, &old, &Bindings::default(), Trust::All) else {
        return Ok(Selection::NotChecked);
    };
    world.add_stage(&before);
    let names = HashMap::<_, _>::from_iter(old.nodes.iter().enumerate().map(|(at, it)| (it.name, at)));
    let counterpart = |node: &Node| {
        names
            .get(node.name)
            .copied()
            .filter(|&it| !node.operands.is_empty() && old.nodes[it].value_types() == node.value_types())
    };
    let kept = new.nodes.iter().filter(|it| !computes(&new, it) && (1..=128).contains(&it.types[0].bits()));
    let bindings = kept
        .filter_map(|it| Some((it.name.to_owned(), Lane::joined(before.value((counterpart(it)?, 0))?).bits)));
    let Some(after) = encode(&world, &new, &bindings.collect(), Trust::Nothing) else {
        return Ok(Selection::NotChecked);
    };

    let computed = new.nodes.iter().enumerate().filter(|it| computes(&new, it.1));
    let nodes = computed
        .filter_map(|(at, it)| Some((Subject::Value(it.name.to_owned()), [(counterpart(it)?, 0), (at, 0)])));
    let mut written = HashMap::<_, _>::from_iter(copies(&old));
    let registers = copies(&new).filter_map(|(name, (register, value))| {
        let (_, earlier) = written.get(name).copied().filter(|it| it.0 == register)?;
        written.remove(name);
        Some((Subject::Register(register.to_owned()), [earlier, value]))
    });
    let mut observations = Observations::none(&world, [&before, &after]);
    for (subject, [earlier, later]) in Vec::from_iter(registers.chain(nodes)) {
        let Some((own, other)) = before.value(earlier).zip(after.value(later)) else { continue };
        let observed = Observed::new(subject, [own.to_vec(), other.to_vec()], [Some(earlier), Some(later)]);
        let unknown = (old.ty(earlier) != new.ty(later)).then(String::new);
        observations.add(Observed { unknown, ..observed });
    }
    let is_plain = |node: &Node| {
        node.operands.is_empty() || computes(&new, node) || PLAIN.split(' ').any(|it| it == node.operation)
    };
    let is_whole =
        written.is_empty() && new.nodes.iter().all(is_plain) && before.memory.accesses().next().is_none();
    Ok(match observations.judge(checker.search)? {
        Verdict::Fault(observed, input) => Selection::Fault(Box::new(
            Blame { world: &world, stages, encoded: [&before, &after], input: &input }.fault(&observed),
        )),
        Verdict::Refines if is_whole && before.branches.is_empty() => Selection::Checked,
        Verdict::Refines | Verdict::NotChecked(_) => Selection::NotChecked,
    })
}
