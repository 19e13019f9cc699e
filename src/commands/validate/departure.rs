//! Finding the first machine instruction that departs from the IR.
//!
//! An instruction stands for a value of the IR if the two are equal on the inputs on which the code is right. It departs
//! if, on the failing input, its result is no value of the IR at all.

use hashbrown::{HashMap, HashSet};

use super::pair::Pair;
use super::runner::Runner;
use super::trial::Trial;

/// An instruction, and one of the 32-bit words or 16-bit halves of its results.
type Place = (u32, usize);

/// The value that each place first has in a run, in the order of the run. A narrow value counts by its low half alone.
fn first_values(runner: &Runner, is_machine: bool) -> Vec<(Place, u64)> {
    let mut seen = HashSet::new();
    let firsts = runner.marks.iter().filter(|it| seen.insert(it.0));
    let places = firsts.flat_map(|(at, results)| {
        let words = results.iter().filter(|it| it.1 > 1).flat_map(|&(bits, width)| {
            let halves = (is_machine || width <= 16).then_some(low_half(bits));
            (0..width)
                .step_by(32)
                .filter(move |_| width > 16)
                .map(move |start| u64::from((bits >> start) as u32))
                .chain(halves)
        });
        words.enumerate().map(|(part, word)| ((*at, part), word))
    });
    places.collect()
}

/// The instruction of each program: that of the IR whose value is missed, and the one that misses it.
pub(super) fn departure(
    pair: &mut Pair,
    agreeing: &[(usize, Trial)],
    failing: &Trial,
    most_work: u64,
) -> Option<[u32; 2]> {
    let mut histories: [HashMap<Place, Vec<(usize, u64)>>; 2] = Default::default();
    for (run, (_, trial)) in agreeing.iter().enumerate() {
        pair.replay(trial, most_work);
        for (side, history) in histories.iter_mut().enumerate() {
            for (place, word) in first_values(&pair.runners[side], side == 1) {
                history.entry(place).or_default().push((run, word));
            }
        }
    }
    pair.replay(failing, most_work);
    let (mut counterparts, own) = (HashMap::new(), first_values(&pair.runners[0], false));
    let inputs =
        failing.inputs.iter().flat_map(|&bits| (0..4).map(move |at| u64::from((bits >> (32 * at)) as u32)));
    let is_right = HashSet::<_>::from_iter(
        own.iter().map(|it| it.1).chain(inputs.flat_map(|it| [it, low_half(it.into())])),
    );
    for (place, _) in own {
        // Values that were always the same may be equal by chance.
        if let Some(history) = histories[0].get(&place).filter(|it| it.iter().any(|run| run.1 != it[0].1)) {
            counterparts.entry(history).or_insert(place.0);
        }
    }
    let mut wrong = first_values(&pair.runners[1], true).into_iter().filter(|it| !is_right.contains(&it.1));
    wrong.find_map(|(place, _)| Some([*counterparts.get(histories[1].get(&place)?)?, place.0]))
}

/// The low 16 bits, with a mark that keeps them apart from any word.
fn low_half(bits: u128) -> u64 {
    1 << 32 | u64::from(bits as u16)
}
