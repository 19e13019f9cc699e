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
/// A run is given up after this many passes over the function, and this much more.
const PASSES: u64 = 2;
const LOOP_WORK: u64 = 20_000;
/// If that leaves most of the function unreached, so many of those runs get this much work, as a loop may only be long.
const LONG_RUNS: usize = 3;
const MOST_WORK: u64 = 10_000_000;
/// So many agreeing inputs are kept, to compare a failing one with.
const KEPT: usize = 12;

#[derive(Default)]
pub(super) struct Search {
    /// How many runs were defined, and agreed.
    pub agreed: u32,
    /// Those of them that reached the most blocks, with that number.
    pub agreeing: Vec<(usize, Trial)>,
    pub failing: Option<Trial>,
    /// The work that the first program may do in one run.
    pub most_work: u64,
    /// The instructions of the IR in the blocks that no agreeing run has reached, and in all.
    unreached: (usize, usize),
    /// For each block, whether a run that agreed has reached it, and whether another has.
    is_reached: Vec<[bool; 2]>,
    /// The inputs that were the first to reach some block.
    leaders: Vec<Trial>,
    /// The inputs that ran out of time, each with how many blocks it had reached.
    unfinished: Vec<(usize, Trial)>,
    /// Why a difference was no fault, and whether some run agreed that had no such leeway.
    excuse: Option<&'static str>,
    has_strict_run: bool,
}

impl Search {
    pub fn of(pair: &mut Pair, convention: Convention, sampling: Sampling) -> Self {
        let (size, blocks) =
            (pair.runners.iter().map(|it| it.size()).sum::<u64>(), &pair.runners[0].program.blocks);
        let (instructions, is_reached) =
            (blocks.iter().map(|it| it.size).sum(), vec![[false; 2]; blocks.len()]);
        let most_work = PASSES * size + LOOP_WORK;
        let mut search =
            Self { most_work, unreached: (instructions, instructions), is_reached, ..Self::default() };
        let (mut budget, world) = (u64::from(sampling.runs) * (size + WORK_PER_RUN), pair.world);
        let mut samplers = (0..).map(|run| (run, Sampler::new(world, convention, sampling.seed, run)));
        while let Some((run, sampler)) = samplers.next().filter(|_| budget > 0) {
            // The latest inputs that led somewhere new are the likeliest to lead further.
            let leader = search
                .leaders
                .iter()
                .rev()
                .nth((run / 3).trailing_zeros() as usize)
                .or(search.leaders.last());
            let result = match leader.filter(|_| run % 3 != 0 && search.unreached.0 > 0) {
                Some(earlier) => pair.vary(earlier, sampler, most_work),
                None => pair.sample(sampler, most_work),
            };
            search.note(pair, result);
            budget = if search.failing.is_some() && search.agreed as usize >= 4 * KEPT {
                0
            } else {
                budget.saturating_sub(pair.work())
            };
        }
        search.most_work += MOST_WORK;
        for ((_, trial), (_, sampler)) in std::mem::take(&mut search.unfinished).into_iter().zip(samplers) {
            if search.failing.is_none() && search.is_mostly_unreached() {
                let result = pair.run(trial, Some(sampler), search.most_work);
                search.note(pair, result);
            }
        }
        search
    }

    fn note(&mut self, pair: &Pair, (outcome, trial): (Outcome, Trial)) {
        let (written, agrees, mut is_new) = (&pair.runners[0], matches!(outcome, Outcome::Agrees), false);
        let reached = written.is_reached.iter().enumerate().filter(|it| *it.1).map(|it| it.0);
        for block in reached
            .clone()
            .filter(|&it| !std::mem::replace(&mut self.is_reached[it][usize::from(!agrees)], true))
        {
            self.unreached.0 -= if agrees { written.program.blocks[block].size } else { 0 };
            is_new = true;
        }
        self.leaders.extend(is_new.then(|| trial.clone()));
        match outcome {
            Outcome::Agrees => {
                self.agreed += 1;
                self.agreeing.push((reached.count(), trial));
                self.agreeing.sort_by_key(|it| std::cmp::Reverse(it.0));
                self.agreeing.truncate(KEPT);
                self.has_strict_run |= written.leeway.is_none() && pair.world.leeway.is_none();
            }
            Outcome::Differs(_) => _ = self.failing.get_or_insert(trial),
            Outcome::Excused(why) => self.excuse = Some(why),
            Outcome::OutOfTime => {
                // Of those that got furthest, the ones with the smallest numbers are the likeliest to end.
                self.unfinished.push((reached.count(), trial));
                self.unfinished
                    .sort_by_cached_key(|it| (std::cmp::Reverse(it.0), it.1.magnitude(pair.world)));
                self.unfinished.truncate(LONG_RUNS);
            }
            Outcome::Undefined => {}
        }
    }

    fn is_mostly_unreached(&self) -> bool {
        2 * self.unreached.0 > self.unreached.1
    }

    /// Why the runs do not show that the code is right, if they do not.
    pub fn doubt(&self) -> Option<&'static str> {
        self.excuse.filter(|_| !self.has_strict_run).or(match (self.agreed, self.unfinished.is_empty()) {
            (0, false) => Some("(no sampled run ends)"),
            (0, true) => Some("(no sampled run is defined)"),
            _ => self.is_mostly_unreached().then_some("(sampling reaches less than half of it)"),
        })
    }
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
