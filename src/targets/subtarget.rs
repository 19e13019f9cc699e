//! A processor with its features switched on or off.

use super::{Cpu, Feature, Form, Generation, Llvm, Space};

const FEATURE_NAMES: [(&str, Feature); 19] = [
    ("wavefrontsize32", Feature::WAVE32),
    ("wavefrontsize64", Feature::WAVE64),
    ("flat-scratch-insts", Feature::FLAT_SCRATCH_INSTRUCTIONS),
    ("enable-flat-scratch", Feature::ENABLE_FLAT_SCRATCH),
    ("architected-flat-scratch", Feature::ARCHITECTED_FLAT_SCRATCH),
    ("unaligned-access-mode", Feature::UNALIGNED_MODE),
    ("unaligned-scratch-access", Feature::UNALIGNED_SCRATCH),
    ("unaligned-buffer-access", Feature::UNALIGNED_BUFFER),
    ("negative-scratch-offset-bug", Feature::NEGATIVE_OFFSET_BUG),
    ("negative-unaligned-scratch-offset-bug", Feature::NEGATIVE_UNALIGNED_OFFSET_BUG),
    ("max-private-element-size-4", Feature::empty()),
    ("max-private-element-size-8", Feature::ELEMENT_SIZE_8),
    ("max-private-element-size-16", Feature::ELEMENT_SIZE_16),
    ("flat-for-global", Feature::FLAT_FOR_GLOBAL),
    ("enable-ds128", Feature::DS_128),
    ("unsafe-ds-offset-folding", Feature::UNSAFE_DS_OFFSETS),
    ("cumode", Feature::CU_MODE),
    ("architected-sgprs", Feature::ARCHITECTED_SGPRS),
    ("kernarg-preload", Feature::KERNARG_PRELOAD),
];

/// Each entry of a list such as `+a,-b`, as its name and whether it is switched on.
fn switches(list: &str) -> impl Iterator<Item = (&str, bool)> {
    let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty());
    entries.map(|entry| (entry.trim_start_matches(['+', '-']), !entry.starts_with('-')))
}

/// Features that cannot bear on an address, by name. The next list gives more of them by their endings.
const ORDINARY_FEATURES: &str = "1024-addressable-vgprs a16 auto-waitcnt-before-barrier \
    back-off-barrier block-vgpr-csr clusters d16-write-vgpr32 dpp dpp8 DumpCode dumpcode dynamic-vgpr \
    dynamic-vgpr-block-size-32 enable-prt-strict-null fast-fmaf flat-address-space \
    fmaf fp64 g16 gds gws load-store-opt precise-memory promote-alloca r128-a16 \
    relaxed-buffer-oob-mode s-memrealtime salu-float scalar-atomics scalar-stores sdwa si-scheduler sramecc \
    tgsplit trap-handler true16 real-true16 unaligned-ds-access unpacked-d16-vmem vopd xnack";
const ORDINARY_ENDINGS: [&str; 7] = ["-insts", "-inst", "-bug", "-hazard", "-ops", "-encoding", "-denormals"];

/// The features of a list that the model does not read and that are not known to be harmless, each
/// with the nearest name that it does read.
pub(crate) fn ignored_features(list: &str) -> impl Iterator<Item = (&str, &'static str)> {
    switches(list).filter_map(|(name, _)| {
        let known = FEATURE_NAMES.iter().map(|&(known, _)| known);
        let nearest = known.min_by_key(|other| strsim::levenshtein(other, name))?;
        let is_ordinary = ORDINARY_FEATURES.split(' ').any(|other| other == name)
            || ORDINARY_ENDINGS.iter().any(|ending| name.ends_with(ending)) && !name.contains("scratch");
        (nearest != name && !is_ordinary).then_some((name, nearest))
    })
}

/// The machine that one function is compiled for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subtarget {
    pub llvm: Llvm,
    pub cpu: Cpu,
    pub generation: Generation,
    features: Feature,
    /// A bit for each [`Space`] whose accesses are reported.
    pub(super) reported: u8,
}

impl Subtarget {
    /// Applies the feature lists in order. The HSA runtime switches unaligned access on.
    pub fn new(llvm: Llvm, cpu: Cpu, is_hsa: bool, lists: &[&str]) -> Self {
        let (cpu, mut features) = cpu.for_os(is_hsa);
        features.insert(Feature::SCALARIZE_GLOBAL_LOADS);
        features.set(Feature::UNALIGNED_MODE, is_hsa);
        features.set(
            Feature::FLAT_FOR_GLOBAL,
            cpu.family.generation >= if is_hsa { Generation::Gfx7 } else { Generation::Gfx8 },
        );
        for (name, on) in lists.iter().flat_map(|list| switches(list)) {
            let Some(&(_, feature)) = FEATURE_NAMES.iter().find(|(known, _)| *known == name) else {
                continue;
            };
            let waves = Feature::WAVE32 | Feature::WAVE64;
            if on && feature.intersects(waves) {
                features.remove(waves);
            }
            features.set(feature, on);
        }
        Self { llvm, cpu, generation: cpu.family.generation, features, reported: u8::MAX }
    }

    pub fn reporting(self, spaces: &[Space]) -> Self {
        Self { reported: spaces.iter().fold(0, |bits, space| bits | space.bit()), ..self }
    }

    pub fn set(&mut self, feature: Feature, on: bool) {
        self.features.set(feature, on);
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(feature)
    }

    /// Whether one instruction can move three words.
    pub fn has_three_words(&self, is_scalar: bool) -> bool {
        if is_scalar { self.generation >= Generation::Gfx12 } else { self.has(Feature::CI_INSTRUCTIONS) }
    }

    /// Whether a scalar load takes a 32-bit literal offset, as it does only on gfx7.
    pub fn has_scalar_literal(&self) -> bool {
        self.generation == Generation::Gfx7 && self.has(Feature::CI_INSTRUCTIONS)
    }

    pub fn wave_size(&self) -> u32 {
        if self.has(Feature::WAVE64) { 64 } else { 32 }
    }

    /// Whether private memory is reached with scratch instructions rather than MUBUF.
    pub fn uses_flat_scratch(&self) -> bool {
        self.has(Feature::ARCHITECTED_FLAT_SCRATCH)
            || self.has(Feature::ENABLE_FLAT_SCRATCH | Feature::FLAT_SCRATCH_INSTRUCTIONS)
    }

    /// The leading zeros of every stack address: a wave's scratch is bounded, and its lanes share it.
    pub fn stack_high_zeros(&self) -> u32 {
        let wave_scratch_bits = if self.generation >= Generation::Gfx12 { 26 } else { 23 };
        32 - wave_scratch_bits + self.wave_size().ilog2()
    }

    /// Whether the vector unit multiplies 64-bit integers, which came with gfx1250's addressing.
    pub fn has_wide_vector_multiply(&self) -> bool {
        self.has(Feature::SIGNED_VECTOR_OFFSETS)
    }

    /// How many instructions add two integers of this width.
    pub fn add_instructions(&self, bits: u32, is_divergent: bool) -> usize {
        let has_wide_add = match is_divergent {
            // `v_lshl_add_u64` came with gfx942, as did the scratch instructions that add two registers.
            true if self.generation == Generation::Gfx9 => self.has(Feature::SVS_MODE),
            true => self.has(Feature::SIGNED_VECTOR_OFFSETS),
            false => self.generation >= Generation::Gfx12,
        };
        if bits <= 32 || has_wide_add { 1 } else { 2 }
    }

    /// Whether instructions of this form have a twin that takes a scalar base and a 32-bit offset.
    pub fn has_scalar_base(&self, form: Form) -> bool {
        form == Form::Global || form == Form::Flat && self.has(Feature::SIGNED_VECTOR_OFFSETS)
    }

    pub fn has_16_bit_instructions(&self) -> bool {
        self.generation >= Generation::Gfx8
    }
}
