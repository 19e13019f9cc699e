//! Asking a solver for an input on which the machine code fails to refine the IR.

use super::symbolic::{Runs, Snapshot, TOO_LARGE, Touch, Unknowns};
use super::trial::Trial;
use crate::semantics::lifted::{EventKind, Program, Sort, World, distance};
use crate::semantics::terms::smt::{Answer, Model};
use crate::semantics::terms::term::Term;
use crate::{Result, Solver};

/// So many pairs of accesses, or of events, are held against each other.
const MOST_PAIRS: usize = 50_000;

pub(super) enum Proof {
    Holds,
    /// An input that may show a fault. Only a run can tell, since the solver is not told all that a run knows.
    Suspect(Trial),
    Open(&'static str),
}

pub(super) fn prove<'t>(world: &World<'t>, programs: [&Program<'t>; 2], solver: &Solver) -> Result<Proof> {
    let mut unknowns = Unknowns::new(world);
    let goal = match failure(&mut unknowns, programs) {
        Ok(goal) => goal,
        Err(why) => return Ok(Proof::Open(why)),
    };
    Ok(match solver.satisfy(goal)? {
        Ok(model) => Proof::Suspect(trial(&unknowns, &model)),
        Err(Answer::Unsat) => Proof::Holds,
        Err(_) => Proof::Open("the solver ran out of time, or gave up"),
    })
}

/// The condition that a run of the first program is defined, and that the second differs at some event.
fn failure<'t>(
    unknowns: &mut Unknowns<'_, 't>,
    programs: [&Program<'t>; 2],
) -> Result<Term<'t>, &'static str> {
    let terms = unknowns.world.terms;
    let Runs { snapshots: expected, is_undefined, writes, reads, .. } = Runs::of(unknowns, programs[0])?;
    let found = Runs::of(unknowns, programs[1])?.snapshots;
    if expected.len() * found.len() > MOST_PAIRS {
        return Err(TOO_LARGE);
    }
    // To leave out a pair only lets more runs count.
    let pairs = writes
        .iter()
        .flat_map(|write| reads.iter().chain(&writes).map(move |other| [write, other]))
        .take(MOST_PAIRS);
    let breaks_promise = terms.any(pairs.filter(|[a, b]| a.owner.excludes(b.owner)).map(overlap));
    let differences = expected
        .iter()
        .flat_map(|own| found.iter().map(move |other| [own, other]))
        .map(|it| differ(unknowns, it));
    Ok(!is_undefined & !breaks_promise & terms.any(differences))
}

fn overlap<'t>([a, b]: [&Touch<'t>; 2]) -> Term<'t> {
    let starts_in = |a: &Touch<'t>, b: &Touch<'t>| {
        distance(a.address, b.address).is_below(b.length) & !a.length.is_zero()
    };
    a.is_made & b.is_made & (starts_in(a, b) | starts_in(b, a))
}

fn differ<'t>(unknowns: &Unknowns<'_, 't>, [own, other]: [&Snapshot<'t>; 2]) -> Term<'t> {
    let (terms, probe) = (unknowns.world.terms, unknowns.probe);
    let meet = own.is_reached & other.is_reached & own.number.equals(other.number);
    if own.kind != other.kind || own.kind == EventKind::Stop {
        return meet & terms.truth(own.kind != EventKind::Stop || !other.kind.is_last());
    }
    let registers = own.words.iter().map(|word| {
        let theirs = other.words.iter().rfind(|it| it.register == word.register);
        match theirs {
            Some(theirs) if theirs.bits == word.bits => terms.truth(false),
            Some(theirs) => !(word.bits & word.defined).equals(theirs.bits & word.defined),
            None => !word.defined.is_zero(),
        }
    });
    let is_seen = if own.kind == EventKind::Call {
        unknowns.is_seen_by_callees(probe)
    } else {
        !unknowns.world.frame.has(probe)
    };
    let memory = is_seen & !own.byte.poison & !own.byte.bits.equals(other.byte.bits);
    meet & (terms.any(registers) | memory | other.volatile.is_below(own.volatile))
}

fn trial(unknowns: &Unknowns, model: &Model) -> Trial {
    let mut trial = Trial {
        inputs: unknowns.world.inputs.iter().map(|it| model.value(it.term)).collect(),
        ..Trial::default()
    };
    for [_, address, byte] in
        unknowns.found.iter().filter(|it| model.value(it[0]) == 0).map(|it| it.map(|it| model.value(it)))
    {
        trial.write(address as u64, 1, byte);
        trial.found.push((address as u64, 1, Sort::Integer { bits: 8, is_signed: false }));
    }
    trial
}
