//! The little that reading another target's graphs needs: what its comparisons give, and its byte order.

use super::Triple;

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
    /// The text before `ISD::` in the names of its nodes, such as `X86`.
    pub prefix: &'static str,
    /// How its triples start.
    triples: &'static [&'static str],
    scalars: Booleans,
    vectors: Booleans,
    /// The registers that always read as zero.
    pub zero_registers: &'static [&'static str],
    /// Whether it has a big-endian form, whose nodes have the same names.
    pub is_bi_endian: bool,
}

use Booleans::{AllOnes, One, Undefined};

const fn row(
    prefix: &'static str,
    triples: &'static [&'static str],
    [scalars, vectors]: [Booleans; 2],
) -> Architecture {
    Architecture { prefix, triples, scalars, vectors, zero_registers: &[], is_bi_endian: false }
}

/// The known targets other than AMDGPU. A triple that names one of them is little-endian.
const OTHERS: [Architecture; 6] = [
    row("X86", &["x86", "i386", "i486", "i586", "i686", "amd64"], [One, AllOnes]),
    Architecture {
        zero_registers: &["$wzr", "$xzr"],
        is_bi_endian: true,
        ..row("AArch64", &["aarch64", "arm64"], [One, AllOnes])
    },
    Architecture { is_bi_endian: true, ..row("ARM", &["arm", "thumb"], [One, AllOnes]) },
    // A vector's booleans are 0 or 1 only with the V extension, which a dump does not show.
    Architecture { zero_registers: &["$x0"], ..row("RISCV", &["riscv"], [One, Undefined]) },
    row("NVPTX", &["nvptx"], [AllOnes, AllOnes]),
    row("WebAssembly", &["wasm"], [One, AllOnes]),
];

/// How the names of AMDGPU's physical registers start.
const AMDGPU_REGISTERS: [&str; 12] =
    ["vgpr", "sgpr", "agpr", "ttmp", "exec", "vcc", "scc", "m0", "src_", "sp_reg", "fp_reg", "private_rsrc"];

impl Architecture {
    pub const AMDGPU: Self =
        Self { zero_registers: &["$sgpr_null", "$sgpr_null64"], ..row("AMDGPU", &[], [One, One]) };
    /// The older GPUs, whose nodes have the same prefix.
    pub const R600: Self = row("AMDGPU", &["r600"], [AllOnes, AllOnes]);
    /// A target of which nothing is assumed.
    pub const UNKNOWN: Self = row("", &[], [Undefined, Undefined]);

    pub fn of_triple(triple: &str) -> Self {
        let name = triple.split('-').next().unwrap_or_default();
        let is_big_endian = name.contains("eb") || name.ends_with("be");
        let is_named = |it: &Self| !is_big_endian && it.triples.iter().any(|start| name.starts_with(start));
        let rest = if Triple(triple).is_modelled() { Self::AMDGPU } else { Self::UNKNOWN };
        OTHERS.into_iter().chain([Self::R600]).find(is_named).unwrap_or(rest)
    }

    pub fn of_prefix(prefix: &str) -> Self {
        OTHERS.into_iter().chain([Self::AMDGPU]).find(|it| it.prefix == prefix).unwrap_or(Self::UNKNOWN)
    }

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
