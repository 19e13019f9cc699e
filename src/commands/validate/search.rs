//! Sampling a function for as long as its size warrants, and making a failing input small.

use super::pair::{Outcome, Pair};
use super::sampler::Sampler;
use super::trial::Trial;
use crate::Sampling;
use crate::semantics::lifted::Sort;
use crate::support::bits::Word;
use crate::syntax::ir::Convention;

/// Each of the user's runs pays for one pass over the function and this much more, so a small function gets many inputs.
const WORK_PER_RUN: u64 = 3000;
/// A run is at first given up after this many passes over the function, and this much more.
const PASSES: u64 = 20;
const LOOP_WORK: u64 = 20_000;
/// While no run has ended well, the search goes on for this many tries, or this much work.
const MOST_TRIES: u32 = 200;
const MOST_WORK: u64 = 20_000_000;
const ENOUGH_RUNS: u32 = 4;
/// So many agreeing inputs are kept, to compare a failing one with.
const KEPT: usize = 12;

#[derive(Default)]
pub(super) struct Search {
    /// How many runs were defined, and agreed.
    pub agreed: u32,
    /// Some of those.
    pub agreeing: Vec<Trial>,
    pub failing: Option<Trial>,
    /// Why the runs do not show that the code is right, if they do not.
    pub doubt: Option<String>,
    /// The work that the first program may do in one run.
    pub most_work: u64,
}

pub(super) fn search(pair: &mut Pair, convention: Convention, sampling: Sampling) -> Search {
    let size: u64 = pair.runners.iter().map(|it| it.size()).sum();
    let (budget, blocks) =
        (u64::from(sampling.runs) * (size + WORK_PER_RUN), &pair.runners[0].program.blocks);
    let mut found = Search { most_work: PASSES * size + LOOP_WORK, ..Search::default() };
    let (mut work, mut endless, mut excuse, mut has_strict_run) = (0, 0, None, false);
    let mut is_reached = vec![false; blocks.len()];
    for run in 0.. {
        if work >= budget && (found.agreed >= ENOUGH_RUNS || run >= MOST_TRIES || work >= MOST_WORK + budget)
        {
            break;
        }
        let (outcome, trial) =
            pair.sample(Sampler::new(pair.world, convention, sampling.seed, run), found.most_work);
        work += pair.work();
        match outcome {
            Outcome::Agrees => {
                found.agreed += 1;
                found.agreeing.extend((found.agreeing.len() < KEPT).then_some(trial));
                has_strict_run |= pair.runners[0].leeway.is_none() && pair.world.leeway.is_none();
                is_reached.iter_mut().zip(&pair.runners[0].is_reached).for_each(|(all, &now)| *all |= now);
            }
            Outcome::Differs(_) if found.failing.is_none() => found.failing = Some(trial),
            Outcome::Excused(why) => excuse = Some(why),
            Outcome::OutOfTime => {
                endless += 1;
                // A loop whose count is fixed may only need more time.
                found.most_work *= if found.agreed == 0 && endless % 3 == 0 { 4 } else { 1 };
                found.most_work = found.most_work.min(MOST_WORK / 4 + PASSES * size);
            }
            Outcome::Differs(_) | Outcome::Undefined => {}
        }
        if found.failing.is_some() && found.agreeing.len() == KEPT {
            break;
        }
    }
    let size_of = |wanted: bool| {
        blocks.iter().zip(&is_reached).filter(|it| *it.1 == wanted).map(|it| it.0.size).sum::<usize>()
    };
    found.doubt = match excuse.filter(|_| !has_strict_run) {
        Some(why) => Some(why.to_owned()),
        None if found.agreed == 0 && endless > 0 => Some("(no sampled run ends)".to_owned()),
        None if found.agreed == 0 => Some("(no sampled run is defined)".to_owned()),
        None => {
            (size_of(false) > size_of(true)).then(|| "(sampling reaches less than half of it)".to_owned())
        }
    };
    found
}

/// An input with plainer values on which the two programs still differ.
pub(super) fn shrunk(pair: &mut Pair, mut trial: Trial, most_work: u64) -> Trial {
    let (world, mut work) = (pair.world, 0);
    let is_plain = |sort: Sort| matches!(sort, Sort::Pointer(_) | Sort::Frame);
    let inputs = world
        .inputs
        .iter()
        .enumerate()
        .filter(|it| !is_plain(it.1.sort))
        .map(|(at, it)| (Ok(at), it.term.width()));
    let loads =
        trial.found.iter().filter(|it| !is_plain(it.2)).map(|&(address, bytes, _)| (Err(address), 8 * bytes));
    for (place, width) in Vec::from_iter(inputs.chain(loads)) {
        let put = |trial: &mut Trial, value: u128| match place {
            Ok(at) => trial.inputs[at] = value,
            Err(address) => trial.write(address, width / 8, value),
        };
        let mut value = place.map_or_else(|address| trial.read(address, width / 8), |at| trial.inputs[at]);
        let masks = (0..width.div_ceil(4)).rev().map(|digit| (!(15 << (4 * digit)), 0));
        for (kept, set) in [(0, 0), (0, 1), (0, u128::all_ones(width))].into_iter().chain(masks) {
            let (simpler, is_simplest) =
                (value & kept | set, value <= 1 || value == u128::all_ones(width) && kept != 0);
            if work > MOST_WORK
                || value == 0
                || is_simplest && set != 0
                || is_simplest && kept != 0
                || simpler == value
            {
                continue;
            }
            put(&mut trial, simpler);
            value =
                if matches!(pair.replay(&trial, most_work), Outcome::Differs(_)) { simpler } else { value };
            work += pair.work() + trial.memory.len() as u64;
            put(&mut trial, value);
        }
    }
    trial
}
