//! Checking what one block asserts of a virtual register against what the others write to it.
//!
//! LLVM takes such an assertion from the known bits of the writer's last stage, and for a phi from those of all that
//! come in. So it has to follow from that stage alone. The writer's own assertions are assumed, and checked in their turn.

use hashbrown::{HashMap, HashSet};

use super::blame::Blame;
use super::blocks::Stage;
use super::compare::{TOO_LARGE, Verdict};
use super::observed::{Observations, Observed, Subject};
use super::stages::{Checker, Read};
use crate::Result;
use crate::dag::{Attr, Opcode};
use crate::report::stages::{Fault, GraphLocation, Outcome, Quoted, Side};
use crate::semantics::printed::encode::{Bindings, Encoded, Trust, encode};
use crate::semantics::printed::unknowns::{AssumedBits, Kind};
use crate::semantics::printed::world::World;
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Terms;
use crate::support::parallel;
use crate::syntax::log::{Graph, Node, Phi};

const NO_WRITER: &str = "(an assertion on a register whose writer or phi the log lacks)";
const NO_BLOCK: &str = "(a branch to a block that the log lacks)";

/// What an assertion says of each lane of a register.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Claim {
    register: String,
    assumed: AssumedBits,
    width: u32,
}

/// What is kept of a block until its function has been read.
pub(super) struct Summary {
    pub outcome: Outcome,
    pub location: GraphLocation,
    /// The assertions of its first stage, each with its node and as a report words it.
    claims: Vec<(Claim, Quoted, String)>,
    /// The labels of the blocks that it branches to.
    targets: Vec<String>,
    /// Its last stage, if that writes virtual registers, and their names.
    last: Option<(Stage, Vec<String>)>,
}

impl Summary {
    pub fn new(outcome: Outcome, location: GraphLocation, stages: &[Read]) -> Self {
        let mut summary = Self { outcome, location, claims: Vec::new(), targets: Vec::new(), last: None };
        if let Some((first, Ok(graph))) = stages.first() {
            // The entry block's assertions are about arguments, and say what the IR or the ABI does.
            let nodes = graph.nodes.iter().filter(|_| !first.heading.is_entry());
            summary.claims = nodes.filter_map(|node| claim(graph, node)).collect();
            summary.targets = graph
                .nodes
                .iter()
                .filter(|it| it.operation == "BasicBlock")
                .map(|it| it.detail.to_owned())
                .collect();
        }
        if let Some((last, Ok(graph))) = stages.last() {
            let copies = graph.nodes.iter().filter(|node| node.operation == "CopyToReg");
            let written: Vec<_> = copies
                .filter_map(|node| graph.register(node).filter(|it| it.starts_with('%')))
                .map(str::to_owned)
                .collect();
            summary.last = (!written.is_empty()).then(|| (last.without_steps(), written));
        }
        summary
    }
}

/// What a node asserts of a register that another block has written, if it does.
fn claim(graph: &Graph, node: &Node) -> Option<(Claim, Quoted, String)> {
    let opcode = Opcode::from_name(node.operation)
        .filter(|it| matches!(it, Opcode::AssertZext | Opcode::AssertSext))?;
    let mut source = node;
    while source.operation.starts_with("Assert") {
        source = &graph.nodes[source.operands.first()?.0];
    }
    let is_read = source.operation == "CopyFromReg" && graph.glued_to(source).is_none();
    let register = graph.register(source).filter(|it| is_read && it.starts_with('%'))?.to_owned();
    let from = graph.value_type(node)?.ok()?.lane_bits();
    let claim = Claim {
        register,
        assumed: AssumedBits::of_assertion(opcode, Attr::From(from))?,
        width: node.types[0].lane_bits(),
    };
    let how = if opcode == Opcode::AssertZext { "zero" } else { "sign" };
    Some((
        claim,
        Quoted { line: node.line, text: node.text.to_owned() },
        format!("{how}-extended from {from} bits"),
    ))
}

/// What became of a claim about a register.
#[derive(Clone)]
enum Finding {
    NotChecked(String),
    /// The fault has only its writer's side.
    Refuted(Box<Fault>),
}

/// The blocks of one function.
#[derive(Default)]
pub(super) struct Function {
    pub blocks: Vec<Summary>,
    pub phis: Vec<Phi>,
}

impl Function {
    /// The outcome of each block, with its assertions and its branches held against the other blocks.
    pub fn outcomes(self, checker: &Checker) -> Result<Vec<Outcome>> {
        let (findings, lacking) = (self.findings(checker)?, self.lacking_blocks());
        let outcome = |Summary { outcome, location, claims, targets, .. }| {
            let found = || {
                claims
                    .iter()
                    .filter_map(|(claim, node, words)| Some((findings.get(claim)?, claim, node, words)))
            };
            let fault = found().find_map(|(finding, claim, node, words)| {
                let Finding::Refuted(fault) = finding else { return None };
                let GraphLocation { block, stage, line, .. } = location.clone();
                let after = Side {
                    stage,
                    line,
                    value: String::clone(words),
                    node: Some(Quoted::clone(node)),
                    node_value: None,
                };
                Some(Fault {
                    writer: Some(fault.block.clone()),
                    block,
                    subject: claim.register.clone(),
                    after,
                    ..*fault.clone()
                })
            });
            let obstacle = found()
                .find_map(|it| if let Finding::NotChecked(why) = it.0 { Some(why.clone()) } else { None });
            let obstacle = obstacle.or(targets
                .iter()
                .any(|it| lacking.contains(name_in_label(it)))
                .then(|| NO_BLOCK.to_owned()));
            match (outcome, fault, obstacle) {
                (own @ Outcome::Fault(_), ..)
                | (own @ Outcome::NotChecked(..), None, _)
                | (own, None, None) => own,
                (_, Some(fault), _) => Outcome::Fault(Box::new(fault)),
                (_, None, Some(why)) => Outcome::NotChecked(why, location),
            }
        };
        Ok(self.blocks.into_iter().map(outcome).collect())
    }

    /// The names that more branches' targets have than blocks of the log do. Many blocks have the empty name.
    fn lacking_blocks(&self) -> HashSet<String> {
        let mut missing = HashMap::<&str, isize>::new();
        for label in HashSet::<_>::from_iter(self.blocks.iter().flat_map(|it| &it.targets)) {
            *missing.entry(name_in_label(label)).or_default() += 1;
        }
        for block in self.blocks.iter().map(|it| &it.location.block).filter(|it| *it != "%bb.0") {
            *missing.entry(block.split_once(' ').map_or("", |it| it.1)).or_default() -= 1;
        }
        missing.into_iter().filter(|it| it.1 > 0).map(|it| it.0.to_owned()).collect()
    }

    /// The claims that are not shown to hold. A claim about a phi is one about each register that comes into it.
    fn findings(&self, checker: &Checker) -> Result<HashMap<Claim, Finding>> {
        let phis = HashMap::<_, _>::from_iter(self.phis.iter().map(|phi| (&phi.register, &phi.incoming)));
        let writers: Vec<_> = self.blocks.iter().filter_map(|it| it.last.as_ref()).collect();
        let mut writers_of = HashMap::<&String, Vec<usize>>::new();
        for (at, (_, written)) in writers.iter().enumerate() {
            written.iter().for_each(|register| writers_of.entry(register).or_default().push(at));
        }
        let mut waiting: Vec<_> =
            self.blocks.iter().flat_map(|it| &it.claims).map(|it| it.0.clone()).collect();
        let (mut seen, mut needed_by) = (HashSet::new(), HashMap::<Claim, Vec<Claim>>::new());
        let (mut asked, mut found): (Vec<_>, Vec<_>) =
            (writers.iter().map(|it| (&it.0, Vec::new())).collect(), Vec::new());
        while let Some(claim) = waiting.pop() {
            match (phis.get(&claim.register), writers_of.get(&claim.register)) {
                _ if !seen.insert(claim.clone()) => {}
                (Some(incoming), _) => {
                    for part in incoming.iter().map(|register| Claim { register: register.clone(), ..claim })
                    {
                        needed_by.entry(part.clone()).or_default().push(claim.clone());
                        waiting.push(part);
                    }
                }
                (None, Some(blocks)) => blocks.iter().for_each(|&at| asked[at].1.push(claim.clone())),
                (None, None) => found.push((claim, Finding::NotChecked(NO_WRITER.to_owned()))),
            }
        }
        asked.retain(|it| !it.1.is_empty());
        for part in parallel::map(&asked, |(stage, claims)| check_writer(stage, claims, checker)) {
            found.extend(part?);
        }
        // Refutations are handed on first, so that they are what a phi is left with.
        found.sort_by_key(|it| matches!(it.1, Finding::Refuted(_)));
        let mut findings = HashMap::new();
        while let Some((claim, finding)) = found.pop() {
            found.extend(needed_by.remove(&claim).into_iter().flatten().map(|it| (it, finding.clone())));
            findings.entry(claim).or_insert(finding);
        }
        Ok(findings)
    }
}

/// LLVM prints a block's address after its name, which may be empty.
fn name_in_label(label: &str) -> &str {
    label.rsplit_once(' ').map_or("", |it| it.0)
}

/// The claims that do not follow from what `stage` writes.
fn check_writer(stage: &Stage, claims: &[Claim], checker: &Checker) -> Result<Vec<(Claim, Finding)>> {
    let (terms, graph) = (Terms::default(), stage.graph(stage).ok());
    let world = World::new(&terms, checker.architecture, false);
    let encoded = graph.as_ref().and_then(|graph| encode(&world, graph, &Bindings::default(), Trust::All));
    let mut findings = Vec::new();
    for claim in claims {
        let finding = match &encoded {
            Some(encoded) => check_claim(&world, stage, encoded, claim, checker)?,
            None => Some(Finding::NotChecked(TOO_LARGE.to_owned())),
        };
        findings.extend(finding.map(|it| (claim.clone(), it)));
    }
    Ok(findings)
}

fn check_claim<'t>(
    world: &World<'t>,
    stage: &Stage,
    encoded: &Encoded<'t, '_>,
    claim: &Claim,
    checker: &Checker,
) -> Result<Option<Finding>> {
    let written = encoded
        .writes
        .iter()
        .rfind(|it| it.0 == claim.register)
        .and_then(|it| Some((it.1, encoded.value(it.1)?)));
    let Some((source, lanes)) = written.filter(|it| it.1[0].width() == claim.width) else {
        return Ok(Some(Finding::NotChecked(format!("CopyToReg {}", claim.register))));
    };
    let unknowns = &world.unknowns;
    let is_violated =
        unknowns.terms.any(lanes.iter().map(|lane| !lane.may_be_poison & !claim.assumed.holds(lane.bits)));
    // LLVM may know more of an unknown node than that some of its bits are zero.
    let is_unknown = |&it: &u32| matches!(unknowns.kind(it), Some(Kind::Result | Kind::HiddenFacts));
    let unknown = unknowns
        .terms
        .cone([is_violated.index], |_| false)
        .into_iter()
        .find(is_unknown)
        .map(|it| unknowns.label(it));
    let (subject, values) = (Subject::Register(claim.register.clone()), [lanes.to_vec(), lanes.to_vec()]);
    let mut observations = Observations::none(world, [encoded; 2]);
    observations.add(Observed { is_violated, unknown, ..Observed::new(subject, values, [Some(source); 2]) });
    Ok(match observations.judge(checker.search)? {
        Verdict::Refines => None,
        Verdict::NotChecked(why) => Some(Finding::NotChecked(why)),
        Verdict::Fault(observed, input) => {
            let mut fault =
                Blame { world, stages: [stage; 2], encoded: [encoded; 2], input: &input }.fault(&observed);
            // The later side shows the bits that were chosen for those that are open.
            fault.before = fault.after.clone();
            Some(Finding::Refuted(Box::new(fault)))
        }
    })
}
