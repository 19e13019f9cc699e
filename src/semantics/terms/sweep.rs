//! Merging the terms that are equal, by small lemmas. This is the method known as SAT sweeping.
//!
//! When the combiner regroups the rounds of a hash, the two graphs differ all the way down, and no solver shows
//! in one step that their results agree. Random values suggest which terms do, and each pair is then proved
//! equal from the few terms in which it differs.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::smt::Answer;
use super::solver::Solver;
use super::term::{Op, Term};
use crate::Result;
use crate::support::bits::Word;

/// A goal of fewer terms is left to the solver as it is.
const FEWEST_TERMS: usize = 400;
const SAMPLES: usize = 16;
/// A lemma expands at most this many terms.
const LEMMA_TERMS: usize = 96;
/// A lemma expands this many levels of the terms that both its sides share.
const SHARED_DEPTH: u32 = 2;
/// After a wrong guess the terms above it are matched again, but only so often.
const MOST_ROUNDS: usize = 8;
/// Lemmas are meant to be easy, so no more are tried once this many have run out of time.
const MOST_HARD_LEMMAS: usize = 2;

/// Gives each goal with its equal terms merged, and the lemmas that justify this, each of which was proved
/// unsatisfiable.
pub(crate) fn sweep<'t>(goals: &[Term<'t>], solver: &Solver) -> Result<(Vec<Term<'t>>, Vec<Term<'t>>)> {
    let is_large = |goal: &&Term| goal.terms.cone([goal.index], |_| false).len() >= FEWEST_TERMS;
    let large: Vec<_> = goals.iter().filter(is_large).collect();
    let Some(first) = large.first() else { return Ok((goals.to_vec(), Vec::new())) };
    let indices = first.terms.cone(large.iter().map(|goal| goal.index), |_| false);
    let terms: Vec<_> = indices.into_iter().map(|index| Term { index, ..**first }).collect();
    let (samples, mut are_equal, mut proved) = (samples(&terms), HashMap::new(), Vec::new());
    let mut patience = MOST_HARD_LEMMAS;
    for round in 0.. {
        let (mut merged, mut earliest, mut guesses) = (HashMap::new(), HashMap::new(), Vec::new());
        for term in &terms {
            let new = term.with_operands(|operand| merged[&operand.index]);
            let like = *earliest.entry((term.width(), &samples[&term.index])).or_insert(new);
            let known = are_equal.get(&(like.index, new.index)).copied();
            let is_guess =
                known.is_none() && like != new && term.width() > 1 && round < MOST_ROUNDS && patience > 0;
            guesses.extend(is_guess.then_some((like, new)));
            merged.insert(term.index, if known.unwrap_or(is_guess) { like } else { new });
        }
        if guesses.is_empty() {
            return Ok((goals.iter().map(|goal| *merged.get(&goal.index).unwrap_or(goal)).collect(), proved));
        }
        let lemmas: Vec<_> = guesses.iter().map(|&(a, b)| differ(a, b)).collect();
        for ((&(a, b), answer), lemma) in
            guesses.iter().zip(solver.decide_with_patience(&lemmas, &mut patience)?).zip(lemmas)
        {
            are_equal.insert((a.index, b.index), answer == Answer::Unsat);
            proved.extend((answer == Answer::Unsat).then_some(lemma));
        }
    }
    unreachable!("the last round guesses nothing")
}

/// The values of terms, whose operands come first, for some random values of the variables.
fn samples(terms: &[Term]) -> HashMap<u32, [u128; SAMPLES]> {
    let (mut rng, mut samples) = (fastrand::Rng::with_seed(0), HashMap::<u32, [u128; SAMPLES]>::new());
    for term in terms {
        let table = term.terms.0.borrow();
        let definition = &table.definitions[term.index as usize];
        let values = std::array::from_fn(|sample| match definition.op {
            Op::Variable(_) => rng.u128(..) & u128::all_ones(definition.width),
            _ => table.compute(definition, |operand| samples[&operand][sample]),
        });
        samples.insert(term.index, values);
    }
    samples
}

/// The condition that two terms differ, with fresh variables in place of the deeper terms that they share.
fn differ<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    // For each term: which sides reach it, and how far it is below a term that both do.
    let (mut waiting, mut opened) = (BTreeMap::from([(a.index, (1, 0)), (b.index, (2, 0))]), Vec::new());
    let mut copies = HashMap::new();
    while let Some((index, (sides, depth))) = waiting.pop_last() {
        let term = Term { index, ..a };
        if term.as_constant().is_none() && (depth == SHARED_DEPTH || opened.len() >= LEMMA_TERMS) {
            copies.insert(index, a.terms.variable(term.width(), "any value".to_owned()));
            continue;
        }
        opened.push(term);
        let depth = if sides == 3 { depth + 1 } else { 0 };
        for &operand in &a.terms.0.borrow().definitions[index as usize].operands {
            let (reached, least) = waiting.entry(operand).or_insert((0, depth));
            (*reached, *least) = (*reached | sides, depth.min(*least));
        }
    }
    for term in opened.into_iter().rev() {
        copies.insert(term.index, term.with_operands(|operand| copies[&operand.index]));
    }
    !copies[&a.index].equals(copies[&b.index])
}
