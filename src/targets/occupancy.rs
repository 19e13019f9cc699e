//! How many vector registers a function may use: the fewer, the more waves share a SIMD.

use super::{Feature, Generation, Subtarget};

/// What a function's attributes ask for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Requests {
    pub most_work_items: u32,
    /// `"amdgpu-waves-per-eu"`: the least and the most.
    pub waves: [Option<u32>; 2],
    /// `"amdgpu-num-vgpr"`.
    pub vgprs: Option<u32>,
}

impl Subtarget {
    /// LLVM's `getMaxNumVGPRs`.
    pub fn usable_vgprs(&self, requests: Requests) -> u32 {
        let family = self.cpu.family;
        let is_rdna = self.generation >= Generation::Gfx10;
        let simds = if self.has(Feature::HALF_UNITS | Feature::CU_MODE) { 2 } else { 4 };
        let needed = requests.most_work_items.div_ceil(self.wave_size()).div_ceil(simds).min(family.waves);
        // A request that the hardware or the work group rules out is ignored.
        let (least, most) = (requests.waves[0].unwrap_or(0), requests.waves[1].unwrap_or(family.waves));
        let (least, most) = if needed <= least && least <= most && most <= family.waves {
            (least, most)
        } else {
            (needed, family.waves)
        };

        let scale = if is_rdna { 64 / self.wave_size() } else { 1 };
        let granule = scale * family.granule;
        let budget = |waves: u32| scale * family.vgprs / waves.max(1) / granule * granule;
        // With fewer registers than this, more than `most` waves would fit.
        let floor = if budget(most) == budget(family.waves) {
            0
        } else {
            1 + (budget(most) - granule).min(budget(most + 1))
        };
        let halves = if self.has(Feature::UNIFIED_REGISTERS) { 2 } else { 1 };
        requests.vgprs.map_or(u32::MAX, |asked| asked.saturating_mul(halves)).max(floor).min(budget(least))
    }
}
