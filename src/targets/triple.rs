//! What a target triple says: `amdgcn-amd-amdhsa`, or with a processor, `amdgpu9.42-amd-amdhsa`.

use super::Cpu;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triple<'a>(pub &'a str);

impl Triple<'_> {
    fn architecture(&self) -> &str {
        self.0.split('-').next().unwrap_or_default()
    }

    pub fn is_modelled(self) -> bool {
        matches!(self.architecture(), "" | "amdgcn" | "amdgpu") || self.cpu().is_some()
    }

    pub fn is_hsa(self) -> bool {
        self.0.contains("amdhsa")
    }

    /// Whether the linker places exported LDS variables.
    pub fn links_lds(self) -> bool {
        !self.is_hsa() && !self.0.contains("amdpal")
    }

    pub fn is_mesa(self) -> bool {
        self.0.contains("mesa3d")
    }

    /// The bytes that come before a kernel's own arguments.
    pub fn kernel_argument_offset(self) -> u64 {
        if self.links_lds() && !self.is_mesa() { 36 } else { 0 }
    }

    /// The processor that `llc` compiles for: `chosen` if `-mcpu` gave one, or else the triple's default.
    pub fn effective_cpu(self, chosen: Cpu) -> Cpu {
        if chosen.is_default() { self.default_cpu() } else { chosen }
    }

    /// The triple to give `llc` with `-mcpu=cpu`: this one if it names `cpu`, or else its `amdgcn` spelling.
    pub fn for_cpu(self, cpu: Cpu) -> String {
        if self.cpu() == Some(cpu) { self.0.to_owned() } else { self.as_amdgcn() }
    }

    /// The spelling that LLVM 22 reads, which leaves the processor to `-mcpu`.
    pub fn as_amdgcn(self) -> String {
        format!("amdgcn{}", &self.0[self.architecture().len()..])
    }

    /// What `llc` compiles for when it has no `-mcpu`.
    pub fn default_cpu(self) -> Cpu {
        let generic = if self.is_hsa() { "generic-hsa" } else { "generic" };
        self.cpu().unwrap_or_else(|| generic.parse().expect("both are in the table"))
    }

    /// A version such as `11.00` names one processor, and `11` or `10.3` the generic one of a family.
    fn cpu(self) -> Option<Cpu> {
        let version = self.architecture().strip_prefix("amdgpu")?;
        let name = match (version, version.split_once('.')) {
            ("6" | "7", _) => format!("gfx{version}00"),
            ("8", _) => "gfx801".to_owned(),
            ("12.50s", _) => "gfx1250-strict".to_owned(),
            (_, Some((major, minor))) if minor.len() == 2 => format!("gfx{major}{minor}"),
            _ => format!("gfx{}-generic", version.replace('.', "-")),
        };
        Cpu::all().find(|cpu| cpu.name() == name)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// As LLVM 24 prints them in `.amdgcn_target`.
    #[rstest]
    #[case("amdgpu6", Some("gfx600"))]
    #[case("amdgpu8--", Some("gfx801"))]
    #[case("amdgpu9-amd-amdhsa", Some("gfx9-generic"))]
    #[case("amdgpu9.4-amd-amdhsa", Some("gfx9-4-generic"))]
    #[case("amdgpu9.0a-amd-amdhsa", Some("gfx90a"))]
    #[case("amdgpu11.00-amd-amdpal", Some("gfx1100"))]
    #[case("amdgpu12.50s-amd-amdhsa", Some("gfx1250-strict"))]
    #[case("amdgpu99.00-amd-amdhsa", None)]
    #[case("amdgcn-amd-amdhsa", None)]
    fn names_its_processor(#[case] triple: &str, #[case] cpu: Option<&str>) {
        assert_eq!(Triple(triple).cpu().map(Cpu::name), cpu);
    }
}
