//! The table of processors.

use std::fmt;
use std::str::FromStr;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

bitflags::bitflags! {
    /// The features that bear on accesses.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Feature: u32 {
        const WAVE32 = 1;
        const WAVE64 = 1 << 1;
        const FLAT_SCRATCH_INSTRUCTIONS = 1 << 2;
        const ENABLE_FLAT_SCRATCH = 1 << 3;
        const ARCHITECTED_FLAT_SCRATCH = 1 << 4;
        const UNALIGNED_MODE = 1 << 5;
        const UNALIGNED_SCRATCH = 1 << 6;
        const UNALIGNED_BUFFER = 1 << 7;
        const NEGATIVE_OFFSET_BUG = 1 << 8;
        const NEGATIVE_UNALIGNED_OFFSET_BUG = 1 << 9;
        const ELEMENT_SIZE_8 = 1 << 10;
        const ELEMENT_SIZE_16 = 1 << 11;
        const CU_MODE = 1 << 12;
        /// A scratch instruction can add a scalar and a vector register.
        const SVS_MODE = 1 << 13;
        /// A kernel gets its three work-item ids in one register, as other functions always do.
        const PACKED_IDS = 1 << 14;
        /// A flat pointer to private memory is an address in the scratch of all lanes.
        const GLOBAL_SCRATCH = 1 << 15;
        /// The accumulation registers and the vector registers are one file.
        const UNIFIED_REGISTERS = 1 << 16;
        /// In CU mode a work group shares two SIMDs, not four.
        const HALF_UNITS = 1 << 17;
        /// Global memory is reached with flat instructions, and not with MUBUF.
        const FLAT_FOR_GLOBAL = 1 << 18;
        const DS_128 = 1 << 19;
        const UNSAFE_DS_OFFSETS = 1 << 20;
        /// gfx10.1 ignores the immediate of a flat instruction that reaches global memory.
        const FLAT_OFFSET_BUG = 1 << 21;
        /// gfx10.1 misplaces a wide access to LDS that is not aligned, unless it is in CU mode.
        const LDS_MISALIGNED_BUG = 1 << 22;
        /// gfx1250's addressing: a scalar base in flat instructions, and signed or scaled vector offsets.
        const SIGNED_VECTOR_OFFSETS = 1 << 23;
        /// The function's flat pointers may point into private memory.
        const FLAT_SCRATCH_INIT = 1 << 24;
        /// What gfx7 added: accesses of three words, and 32-bit scalar offsets.
        const CI_INSTRUCTIONS = 1 << 25;
        /// A uniform load of global memory that nothing clobbers may be a scalar load.
        const SCALARIZE_GLOBAL_LOADS = 1 << 26;
        /// The ids of a work group in y and z are the halves of one scalar register.
        const ARCHITECTED_SGPRS = 1 << 27;
        /// A kernel's `inreg` arguments arrive in registers.
        const KERNARG_PRELOAD = 1 << 28;
        /// The combiner knows which address spaces overlap. `llc` sets that analysis up along with its IR passes.
        const TARGET_ALIAS_ANALYSIS = 1 << 29;
    }
}

/// Processors that select accesses alike.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Family {
    names: &'static str,
    pub generation: Generation,
    /// The vector registers of one SIMD, in waves of 64.
    pub vgprs: u32,
    /// How many vector registers a wave of 64 is allocated at a time.
    pub granule: u32,
    /// The most waves that one SIMD holds.
    pub waves: u32,
    /// The KiB of LDS that a work group can address.
    pub lds_kib: u32,
    extra: Feature,
}

const fn family(
    names: &'static str,
    generation: Generation,
    [vgprs, granule, waves, lds_kib]: [u32; 4],
    extra: Feature,
) -> Family {
    Family { names, generation, vgprs, granule, waves, lds_kib, extra }
}

const PLAIN: Feature = Feature::empty();
const CDNA3: Feature = Feature::ARCHITECTED_FLAT_SCRATCH.union(Feature::SVS_MODE).union(Feature::PACKED_IDS);
const CDNA2: Feature = Feature::PACKED_IDS.union(Feature::UNIFIED_REGISTERS).union(Feature::KERNARG_PRELOAD);
const GFX7: Feature = Feature::UNALIGNED_BUFFER.union(Feature::DS_128).union(Feature::CI_INSTRUCTIONS);
const GFX10_1: Feature =
    Feature::NEGATIVE_UNALIGNED_OFFSET_BUG.union(Feature::FLAT_OFFSET_BUG).union(Feature::LDS_MISALIGNED_BUG);
const GFX12_5: Feature =
    Feature::GLOBAL_SCRATCH.union(Feature::SIGNED_VECTOR_OFFSETS).union(Feature::KERNARG_PRELOAD);

#[rustfmt::skip]
static FAMILIES: &[Family] = &[
    family("generic hainan oland pitcairn tahiti verde gfx600 gfx601 gfx602", Generation::Gfx6, [256, 4, 10, 32], PLAIN),
    family("generic-hsa bonaire hawaii kabini kaveri mullins gfx700 gfx701 gfx702 gfx703 gfx704 gfx705",
        Generation::Gfx7, [256, 4, 10, 64], PLAIN),
    family("fiji carrizo iceland polaris10 polaris11 stoney tonga tongapro gfx801 gfx802 gfx803 gfx805 gfx810",
        Generation::Gfx8, [256, 4, 10, 64], PLAIN),
    family("gfx9-generic gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c", Generation::Gfx9, [256, 4, 10, 64], PLAIN),
    family("gfx90a", Generation::Gfx9, [512, 8, 8, 64], CDNA2),
    family("gfx9-4-generic gfx942", Generation::Gfx9, [512, 8, 8, 64], CDNA3.union(CDNA2)),
    family("gfx950", Generation::Gfx9, [512, 8, 8, 160], CDNA3.union(CDNA2)),
    family("gfx10-1-generic gfx1010 gfx1011 gfx1012 gfx1013",
        Generation::Gfx10, [512, 4, 20, 64], GFX10_1),
    family("gfx10-3-generic gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036",
        Generation::Gfx10, [512, 8, 16, 64], PLAIN),
    family("gfx11-generic gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx1154 gfx11-7-generic gfx1170 gfx1171 gfx1172",
        Generation::Gfx11, [512, 8, 16, 64], PLAIN),
    family("gfx1100 gfx1101 gfx1151", Generation::Gfx11, [768, 12, 16, 64], PLAIN),
    family("gfx12-generic gfx1200 gfx1201", Generation::Gfx12, [768, 12, 16, 64], Feature::ARCHITECTED_SGPRS),
    family("gfx12-5-generic gfx1250 gfx1250-strict gfx1251", Generation::Gfx12, [512, 8, 16, 320], GFX12_5),
    family("gfx13-generic gfx1310", Generation::Gfx12, [768, 12, 16, 192], Feature::GLOBAL_SCRATCH),
];

impl Family {
    pub fn features(&self) -> Feature {
        let since = |first, features| if self.generation >= first { features } else { PLAIN };
        let wave = if self.generation >= Generation::Gfx10 { Feature::WAVE32 } else { Feature::WAVE64 };
        let mut features = self.extra
            | wave
            | since(Generation::Gfx7, GFX7)
            | since(Generation::Gfx9, Feature::FLAT_SCRATCH_INSTRUCTIONS | Feature::UNALIGNED_SCRATCH)
            | since(Generation::Gfx11, CDNA3);
        features.set(Feature::NEGATIVE_OFFSET_BUG, self.generation == Generation::Gfx9);
        features.set(
            Feature::HALF_UNITS,
            self.generation >= Generation::Gfx10 && !features.contains(Feature::GLOBAL_SCRATCH),
        );
        features
    }
}

/// A processor that `llc -mtriple=amdgcn -mcpu=help` lists, up to LLVM 24.
///
/// The default stands for no `-mcpu`: the processor that the triple names, or else `llc`'s generic one.
///
/// ```
/// use bitdag::Cpu;
///
/// assert_eq!("gfx900".parse::<Cpu>()?.name(), "gfx900");
/// assert!("figi".parse::<Cpu>().unwrap_err().message().contains("fiji"));
/// # Ok::<(), bitdag::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu {
    /// None if nobody chose the processor.
    name: Option<&'static str>,
    pub(super) family: &'static Family,
}

impl Cpu {
    /// Every processor.
    pub fn all() -> impl Iterator<Item = Self> {
        FAMILIES
            .iter()
            .flat_map(|family| family.names.split(' ').map(move |name| Self { name: Some(name), family }))
    }

    /// The two generic processors count as gfx7 on HSA, but lack its features. Elsewhere they are gfx6.
    pub(super) fn for_os(self, is_hsa: bool) -> (Self, Feature) {
        if !matches!(self.name(), "generic" | "generic-hsa") {
            return (self, self.family.features());
        }
        let generation = if is_hsa { Generation::Gfx7 } else { Generation::Gfx6 };
        let family = FAMILIES.iter().find(|it| it.generation == generation).unwrap_or(self.family);
        (Self { family, ..self }, family.features() - GFX7)
    }

    /// Whether no processor was chosen, as when `-mcpu` is absent.
    pub(crate) fn is_default(self) -> bool {
        self.name.is_none()
    }

    /// Whether the immediate of a scalar load counts words, and not bytes.
    pub(crate) fn counts_scalar_words(self) -> bool {
        self.family.generation < Generation::Gfx8
    }

    /// Its name, as `-mcpu` takes it.
    pub fn name(self) -> &'static str {
        self.name.unwrap_or("generic")
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self { name: None, family: &FAMILIES[0] }
    }
}

impl FromStr for Cpu {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::all().find(|cpu| cpu.name() == name).ok_or_else(|| {
            let typed = name.to_lowercase();
            let nearest = Self::all().min_by_key(|cpu| strsim::damerau_levenshtein(cpu.name(), &typed));
            Error::new(format!("unknown CPU '{name}'; did you mean '{}'?", nearest.unwrap_or_default()))
        })
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
