//! One input of a function: its arguments, and the memory that a run has found.

use hashbrown::HashMap;

use super::sampler::Sampler;
use crate::semantics::lifted::{Aperture, Sort, World};

/// It gives the same runs again, since memory that it lacks is then zero.
#[derive(Clone, Default)]
pub(super) struct Trial {
    /// One for each of the world's inputs.
    pub inputs: Vec<u128>,
    pub memory: HashMap<u64, u8>,
    /// The loads that were the first to read some of their bytes: their address, size and sort.
    pub found: Vec<(u64, u32, Sort)>,
}

impl Trial {
    pub fn read(&self, address: u64, bytes: u32) -> u128 {
        let byte = |at: u32| self.memory.get(&address.wrapping_add(at.into())).copied().unwrap_or(0);
        (0..bytes).rfold(0, |high, at| high << 8 | u128::from(byte(at)))
    }

    /// The width of its widest number.
    pub fn magnitude(&self, world: &World) -> u32 {
        let inputs = world.inputs.iter().zip(&self.inputs).filter(|it| it.0.sort.is_number()).map(|it| *it.1);
        let loads = self.found.iter().filter(|it| it.2.is_number()).map(|it| self.read(it.0, it.1));
        u128::BITS - inputs.chain(loads).fold(0, |all, bits| all | bits).leading_zeros()
    }

    pub fn write(&mut self, address: u64, bytes: u32, value: u128) {
        self.memory.extend((0..bytes.into()).map(|at| address.wrapping_add(at)).zip(value.to_le_bytes()));
    }
}

/// Memory as both programs find it.
pub(super) struct Start<'s, 't> {
    pub world: &'s World<'t>,
    pub trial: Trial,
    /// It fills in what the trial lacks.
    pub sampler: Option<Sampler<'s>>,
    /// The arguments that lie in memory.
    pub preset: HashMap<u64, u8>,
    /// The flat address of the frame's base.
    pub frame: u64,
}

impl Start<'_, '_> {
    /// The offset of an address that lies in the frame.
    pub fn in_frame(&self, address: u64) -> Option<u64> {
        address.checked_sub(self.frame).filter(|_| address >> 32 == Aperture::Private as u64)
    }

    /// Whether a byte belongs to a stack object, and so has no value until it is written.
    pub fn is_uninitialized(&self, address: u64) -> bool {
        self.in_frame(address).is_some_and(|offset| offset >= self.world.frame.incoming)
    }

    fn known(&self, address: u64) -> Option<u8> {
        let garbage = || self.is_uninitialized(address).then_some((address as u8).wrapping_mul(73) ^ 0xa5);
        [&self.preset, &self.world.image, &self.trial.memory]
            .iter()
            .find_map(|it| it.get(&address).copied())
            .or_else(garbage)
    }

    /// The byte at `offset` of a load. If it has not been read before, the whole load is sampled.
    pub fn byte(&mut self, (address, bytes, sort): (u64, u32, Sort), offset: u32) -> u8 {
        let own = address.wrapping_add(offset.into());
        if let Some(known) = self.known(own) {
            return known;
        }
        let Some(sampler) = &mut self.sampler else { return 0 };
        let sampled = sampler.value(sort, 8 * bytes).to_le_bytes();
        for at in offset..bytes {
            self.trial.memory.entry(address.wrapping_add(at.into())).or_insert(sampled[at as usize]);
        }
        self.trial.found.push((address, bytes, sort));
        sampled[offset as usize]
    }
}
