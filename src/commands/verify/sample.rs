//! Choosing inputs that have a fair chance of refuting a claim.
//!
//! A uniformly random word is almost never a valid private address, and breaks most `nuw` flags.
//! So values are mostly small, at a boundary, or near a constant of the function or its negation,
//! and some runs repeat the one before with a single input moved to bring an access into range.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::tape::Tape;
use crate::semantics::exec::{Input, Inputs, Program, Request};
use crate::support::bits::Word;
use crate::support::bits::limbs::Limbs;

/// An access of the latest run, which the next one may aim at.
#[derive(Clone, Copy, Debug)]
pub(super) struct SampledAccess {
    pub address: u32,
    pub align_log2: u8,
    /// What the instruction adds to its base. Below this address, the base is negative.
    pub imm: i64,
}

pub(super) struct Sampler {
    rng: Rng,
    constants: Vec<i64>,
    /// How many of every 8 values in this run are boundary or random values. The rest are small and aligned.
    wildness: u8,
}

impl Sampler {
    pub fn new(program: &Program, seed: u64) -> Self {
        let dags = program.blocks.iter().map(|block| &block.dag);
        let constants = dags.flat_map(|dag| dag.ids().filter_map(|id| dag.as_signed(id.result(0))));
        let constants: BTreeSet<_> = constants.chain([0]).collect();
        Self { rng: Rng::with_seed(seed), constants: constants.into_iter().collect(), wildness: 0 }
    }

    /// Sets the run's wildness. Small values get far into a function, and the others reach its corner cases.
    pub fn begin_run(&mut self, run: u32) {
        self.wildness = [0, 8, 4, 8, 1][run as usize % 5];
    }

    /// Changes one input on `tape` by the amount that would bring one of `accesses` just above address 0, if its
    /// address follows that input, perhaps scaled. It returns false if there is no access or no integer input.
    pub fn aim(&mut self, tape: &mut Tape, accesses: &[SampledAccess]) -> bool {
        let Some(access) = self.rng.choice(accesses) else { return false };
        let words: Vec<_> = tape.iter_mut().filter(|choice| choice.request.ty.is_word()).collect();
        let Some(choice) = self.rng.choice(words) else { return false };
        let goal = self.rng.u64(..access.imm.unsigned_abs().max(1)) >> access.align_log2 << access.align_log2;
        let scale = if self.rng.bool() { 0 } else { self.rng.u32(..5) };
        let change = (goal as u32).wrapping_sub(access.address) as i32 >> scale;
        *choice = choice.with((i128::from(choice.bits[0]) + i128::from(change)) as u128);
        true
    }

    fn lane(&mut self, request: &Request) -> u128 {
        let (rng, width) = (&mut self.rng, request.ty.lane_bits().min(128));
        if rng.u8(..8) >= self.wildness {
            return match request.input {
                // Random addresses make it unlikely that objects overlap.
                Input::Slot(_) | Input::ArgumentArea | Input::Global(_) => rng.u128(..),
                _ if width < 8 => rng.u128(..),
                _ => rng.u128(..8) << [0, 2, 4, 8][rng.usize(..4)],
            };
        }
        let constant = i128::from(self.constants[rng.usize(..self.constants.len())]);
        let (near, power) = (rng.i128(-1..=1), 1_u128 << rng.u32(..width));
        let range = request.domain.promised.or(request.domain.guaranteed);
        match (rng.u8(..10), range) {
            (0 | 1, Some(range)) => [range.start, range.end.wrapping_sub(1)][rng.usize(..2)],
            (0, _) => u128::sign_mask(width).wrapping_add_signed(near),
            (1 | 2, _) => (rng.i128(-4..=1) << [0, 2, 4][rng.usize(..3)]) as u128,
            (3, _) => (constant + near) as u128,
            (4, _) => (4 * rng.i128(0..3) - constant) as u128,
            (5, _) => power.wrapping_add_signed(near),
            (6, _) => power.wrapping_neg().wrapping_add_signed(near),
            (7, _) => rng.u128(..power),
            _ => rng.u128(..),
        }
    }
}

impl Inputs for Sampler {
    fn choose(&mut self, request: &Request) -> Limbs {
        request.each_lane(|| request.domain.fit(self.lane(request), request.ty.lane_bits()))
    }
}
