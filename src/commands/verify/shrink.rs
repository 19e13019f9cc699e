//! Making the inputs of a failing run as plain as they can be while it still fails.

use super::tape::{Choice, Tape};
use crate::semantics::exec::Datum;
use crate::support::bits::Word;

/// Shrinks a failing tape. `fails` runs a candidate, and gives the inputs that the run really took if it fails in the
/// same way. It is called at most `attempts` times.
pub(crate) fn shrink(
    mut tape: Tape,
    mut attempts: usize,
    mut fails: impl FnMut(&[Choice]) -> Option<Tape>,
) -> Tape {
    let mut attempt = |tape: &mut Tape, start: usize, changed: Vec<Choice>| {
        attempts = attempts.checked_sub(1)?;
        let mut candidate = tape.clone();
        candidate.splice(start..start + changed.len(), changed);
        Some(fails(&candidate).map(|taken| *tape = taken).is_some())
    };
    // One input may shrink further once another has.
    while let Some(true) =
        clear_inputs(&mut tape, &mut attempt).and_then(|()| lessen_inputs(&mut tape, &mut attempt))
    {}
    tape
}

/// Tries the tape with some inputs changed, from an index on, and keeps them if the run still
/// fails. It is `None` when no attempt is left.
trait Attempt: FnMut(&mut Tape, usize, Vec<Choice>) -> Option<bool> {}
impl<F: FnMut(&mut Tape, usize, Vec<Choice>) -> Option<bool>> Attempt for F {}

/// Gives inputs their simplest value, many at a time and then ever fewer.
fn clear_inputs(tape: &mut Tape, attempt: &mut impl Attempt) -> Option<()> {
    for size in (0..=tape.len().next_power_of_two().ilog2()).rev().map(|power| 1 << power) {
        for start in (0..tape.len()).step_by(size) {
            let inputs = tape.iter().skip(start).take(size);
            if !inputs.clone().all(Choice::is_simplest) {
                let cleared = inputs.map(|choice| choice.with(0)).collect();
                attempt(tape, start, cleared)?;
            }
        }
    }
    Some(())
}

/// Replaces each input by the plainest value that still fails, and tells whether any changed.
fn lessen_inputs(tape: &mut Tape, attempt: &mut impl Attempt) -> Option<bool> {
    let mut has_changed = false;
    for index in 0..tape.len() {
        for candidate in tape.get(index).map(plainer).unwrap_or_default() {
            if attempt(tape, index, vec![candidate])? {
                has_changed = true;
                break;
            }
        }
    }
    Some(has_changed)
}

/// Candidates for a choice that are nearer to zero than its value, the nearest first.
fn plainer(choice: &Choice) -> Vec<Choice> {
    let width = choice.request.ty.lane_bits().min(128);
    let lane = |choice: &Choice| u128::from_limbs(&Datum::field(&choice.bits, 0, width), width);
    let size = |choice: &Choice| (lane(choice).magnitude(width), lane(choice).has_sign(width));
    let value = lane(choice);
    let per_bit = (0..width).map(|bit| 1_u128 << bit);
    let values = per_bit.flat_map(|bit| [bit, bit.wrapping_neg(), bit - 1, value ^ bit]);
    let mut candidates: Vec<_> =
        values.map(|value| choice.with(value)).filter(|it| size(it) < size(choice)).collect();
    candidates.sort_by_key(size);
    candidates.dedup_by_key(|candidate| size(candidate));
    candidates
}
