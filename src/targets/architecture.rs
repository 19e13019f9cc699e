//! The little that reading another target's graphs needs: what its comparisons give, and its byte order.

/// LLVM's `BooleanContent`: the bits of a true value that is wider than one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Booleans {
    One,
    AllOnes,
    /// Only the lowest bit counts.
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Architecture {
    /// The text before `ISD::` in the names of its nodes, such as `AMDGPU`.
    pub prefix: &'static str,
    /// How its triples start.
    pub triples: &'static [&'static str],
    pub scalars: Booleans,
    pub vectors: Booleans,
    /// The registers that always read as zero.
    pub zero_registers: &'static [&'static str],
    /// Whether it has a big-endian form, whose nodes have the same names.
    pub is_bi_endian: bool,
}

use Booleans::{AllOnes, One, Undefined};

/// How the names of AMDGPU's physical registers start.
const AMDGPU_REGISTERS: [&str; 12] =
    ["vgpr", "sgpr", "agpr", "ttmp", "exec", "vcc", "scc", "m0", "src_", "sp_reg", "fp_reg", "private_rsrc"];

impl Architecture {
    pub const fn new(
        prefix: &'static str,
        triples: &'static [&'static str],
        [scalars, vectors]: [Booleans; 2],
    ) -> Self {
        Self { prefix, triples, scalars, vectors, zero_registers: &[], is_bi_endian: false }
    }

    pub const AMDGPU: Self =
        Self { zero_registers: &["$sgpr_null", "$sgpr_null64"], ..Self::new("AMDGPU", &[], [One, One]) };
    /// The older GPUs, whose nodes have the same prefix.
    pub const R600: Self = Self::new("AMDGPU", &["r600"], [AllOnes, AllOnes]);
    /// A target of which nothing is assumed.
    pub const UNKNOWN: Self = Self::new("", &[], [Undefined, Undefined]);

    /// The target that a physical register shows. Only the names of AMDGPU registers tell their target apart,
    /// and `noreg` belongs to no target.
    pub fn of_register(name: &str) -> Option<Self> {
        let is_own = AMDGPU_REGISTERS.iter().any(|start| name.starts_with(start));
        (name != "noreg").then_some(if is_own { Self::AMDGPU } else { Self::UNKNOWN })
    }

    pub fn is_amdgpu(self) -> bool {
        self == Self::AMDGPU
    }

    pub fn is_little_endian(self) -> bool {
        self != Self::UNKNOWN
    }

    pub fn booleans(self, is_vector: bool) -> Booleans {
        if is_vector { self.vectors } else { self.scalars }
    }
}
