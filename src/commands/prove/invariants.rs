//! What may be assumed of a loop's phis: the analysis proposes, and the solver must agree.
//!
//! Each candidate is assumed behind a switch of its own. Those that an edge into the header may break are
//! switched off, until the rest keep each other true. This is the method known as Houdini.

use hashbrown::{HashMap, HashSet};

use super::queries::{Premises, Queries};
use super::run::Runs;
use crate::Result;
use crate::codegen::pipeline::{Flow, Loop};
use crate::dag::Reg;
use crate::known_bits::Known64;
use crate::lowering::{Facts, Phi};
use crate::semantics::terms::lanes::Lane;
use crate::semantics::terms::smt::Answer;
use crate::semantics::terms::term::Term;

#[derive(Clone, Copy)]
enum Claim<'t> {
    /// The phi has these known bits and sign bits, unless it is poison.
    Has(Facts),
    IsDefined,
    /// The phi is this start plus this step times the count of iterations, unless it is poison.
    Steps(Term<'t>, i64),
    /// The count of iterations is at most this.
    EndsBy(u32),
}

struct Candidate<'r, 't> {
    header: usize,
    phi: &'r Phi,
    claim: Claim<'t>,
    count: Term<'t>,
    switch: Term<'t>,
}

pub(super) struct Invariants<'r, 't> {
    /// What the analysis says of registers.
    facts: HashMap<Reg, Facts>,
    loops: HashMap<usize, &'r Loop>,
    /// Whether the function has a `freeze`. Without one, an address that is computed from poison is undefined anyway,
    /// so no phi has to be proved free of poison.
    has_freeze: bool,
    candidates: Vec<Candidate<'r, 't>>,
}

impl<'t> Claim<'t> {
    fn holds(self, Lane { bits, poison }: Lane<'t>, count: Term<'t>) -> Term<'t> {
        match self {
            Self::Has(Facts { known, sign_bits }) => {
                let has_signs =
                    bits.resized(bits.width() - sign_bits + 1).sign_resized(bits.width()).equals(bits);
                poison | has_signs & bits.has(known)
            }
            Self::IsDefined => !poison,
            Self::Steps(start, step) => {
                poison | bits.equals(start + count.resized(bits.width()) * bits.like(step))
            }
            Self::EndsBy(trips) => count.is_within(0, trips.into()),
        }
    }
}

impl<'r, 't> Invariants<'r, 't> {
    pub fn new(facts: &[(Reg, Facts)], loops: &'r [Loop], built: &Flow) -> Self {
        let has_freeze = built.blocks.iter().any(|block| block.dag.has_freeze());
        let loops = loops.iter().map(|it| (it.header, it)).collect();
        Self { facts: facts.iter().copied().collect(), loops, has_freeze, candidates: Vec::new() }
    }

    /// Proposes candidates for a loop header's phis, and gives the condition that each holds if its switch is on.
    pub fn propose(&mut self, runs: &mut Runs<'r, 't, '_>, header: usize) -> Term<'t> {
        let (terms, first) = (runs.inputs.terms, self.candidates.len());
        let (block, registers) = (runs.flow.blocks[header], &runs.compiled.frame.registers);
        let count = terms.variable(64, format!("the iterations so far of the loop at %{}", block.name));
        for phi in block.phis.iter().filter(|phi| registers[phi.reg.0 as usize].ty.is_word()) {
            let width = runs.registers[&phi.reg][0].bits.width();
            let non_negative = Facts { known: Known64::zeros(1 << (width - 1), width), sign_bits: 1 };
            let mut claims = Vec::from_iter(self.has_freeze.then_some(Claim::IsDefined));
            claims.extend((width == 32).then_some(Claim::Has(non_negative)));
            let facts = self.facts.get(&phi.reg).copied().filter(|&it| it != Facts::unknown(width));
            claims.extend(facts.map(Claim::Has));
            if let Some(counted) = self.loops.get(&header)
                && let Some(induction) = counted.inductions.iter().find(|it| it.reg == phi.reg)
            {
                let start = runs.incoming(phi, runs.edges[&header][0].from)[0].bits;
                claims.push(Claim::Steps(start, induction.step));
                claims.extend(counted.trips.map(Claim::EndsBy));
            }
            for claim in claims {
                let switch = terms.variable(1, "whether an invariant is assumed".to_owned());
                self.candidates.push(Candidate { header, phi, claim, count, switch });
            }
        }
        let assumed =
            |it: &Candidate<'r, 't>| !it.switch | it.claim.holds(runs.registers[&it.phi.reg][0], count);
        terms.all(self.candidates[first..].iter().map(assumed))
    }

    /// The switches of the candidates that bear on `goals` and are proved, and the query that proves them.
    pub fn prove(
        &self,
        runs: &mut Runs<'r, 't, '_>,
        goals: &[Term<'t>],
        queries: &Queries<'_, 't>,
    ) -> Result<(Term<'t>, Term<'t>)> {
        let terms = runs.inputs.terms;
        let mut kept = self.bearing_on(runs, goals);
        loop {
            let switches = terms.all(kept.iter().map(|(candidate, _)| candidate.switch));
            let query = |edges: &[[Term<'t>; 2]]| {
                terms.any(edges.iter().map(|&[breaks, path]| {
                    breaks & queries.bearing_on(breaks, path & switches, Premises::Few)
                }))
            };
            let breaks: Vec<_> = kept.iter().map(|(_, edges)| query(edges)).collect();
            let (mut answers, before) = (queries.decide(&breaks)?.into_iter(), kept.len());
            kept.retain(|_| answers.next() == Some(Some(Answer::Unsat)));
            if kept.len() == before {
                return Ok((switches, terms.any(breaks)));
            }
        }
    }

    /// The candidates about the phis that `goals` depend on, each with the condition that an edge breaks it and
    /// the path to that edge, for each edge.
    fn bearing_on(
        &self,
        runs: &mut Runs<'r, 't, '_>,
        goals: &[Term<'t>],
    ) -> Vec<(&Candidate<'r, 't>, Vec<[Term<'t>; 2]>)> {
        let terms = runs.inputs.terms;
        let (mut seen, mut roots) = (HashSet::new(), Vec::from_iter(goals.iter().map(|goal| goal.index)));
        let (mut waiting, mut found) = (Vec::from_iter(&self.candidates), Vec::new());
        while !roots.is_empty() {
            let reached = terms.cone(roots.drain(..), |index| seen.contains(&index));
            seen.extend(reached);
            let is_seen = |it: &Candidate| seen.contains(&runs.registers[&it.phi.reg][0].bits.index);
            let headers: HashSet<_> = waiting.iter().filter(|it| is_seen(it)).map(|it| it.header).collect();
            // A bound on one induction variable bounds the others of its loop, so all their candidates matter.
            let bears = |it: &&Candidate| {
                is_seen(it)
                    || matches!(it.claim, Claim::Steps(..) | Claim::EndsBy(_)) && headers.contains(&it.header)
            };
            let bearing: Vec<_>;
            (bearing, waiting) = waiting.into_iter().partition(bears);
            for candidate @ &Candidate { header, phi, claim, count, .. } in bearing {
                let breaks = runs.edges[&header].clone().into_iter().map(|edge| {
                    let lane = runs.incoming(phi, edge.from)[0];
                    roots.extend([lane.bits.index, lane.poison.index]);
                    let iterations = if edge.from < header { count.like(0) } else { count + count.like(1) };
                    [!claim.holds(lane, iterations), edge.path.is_defined]
                });
                found.push((candidate, breaks.collect()));
            }
        }
        found
    }
}
