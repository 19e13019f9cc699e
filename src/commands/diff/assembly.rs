//! The functions of a file of assembly.

use hashbrown::HashSet;

use super::Scope;
use super::listing::{Extent, Listing};
use crate::report::Report;
use crate::targets::Cpu;
use crate::{Error, Options, Result};

impl Report {
    /// Reads the accesses in AMDGPU assembly, as `llc` prints it.
    /// It reads the spaces that `options` lists, and uses its processor if the text names none.
    ///
    /// # Errors
    /// If the text has no function, or an offset is not a number.
    pub fn from_assembly(text: &str, options: &Options) -> Result<Self> {
        let scope = match text.lines().find_map(declared_cpu) {
            Some(cpu) => Scope::stated(options, cpu, ""),
            None => Scope::new(options, options.cpu),
        };
        let declared: HashSet<_> = text.lines().filter_map(declared_function).collect();
        let mut listings: Vec<Listing> = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let is_function =
                |name: &&str| if declared.is_empty() { !is_local(name) } else { declared.contains(name) };
            if let Some(name) = label(line).filter(is_function) {
                listings.push(Listing::new(name));
            } else if let Some(listing) = listings.last_mut() {
                listing.read(line, number, scope).map_err(|message| Error::on_line(text, number, message))?;
            }
        }
        if listings.is_empty() {
            return Err(Error::new("this is not assembly: it has no function label"));
        }
        let functions = listings.into_iter().map(|listing| listing.finish(Extent::Whole, scope));
        Ok(Self { functions: functions.collect(), ..Self::default() })
    }
}

/// The processor in `.amdgcn_target "amdgcn-amd-amdhsa--gfx700:xnack-"`.
fn declared_cpu(line: &str) -> Option<Cpu> {
    let target =
        [".amdgcn_target", ".amd_amdgpu_isa"].iter().find_map(|name| line.trim_start().strip_prefix(name))?;
    target[target.find("gfx")?..].split(['"', ':']).next()?.parse().ok()
}

/// The name in `.type name,@function`.
fn declared_function(line: &str) -> Option<&str> {
    let (name, kind) = line.trim_start().strip_prefix(".type")?.rsplit_once(',')?;
    kind.trim_start().starts_with("@function").then(|| name.trim())
}

/// The symbol, still quoted, of a line that is only a label and perhaps a comment.
pub(super) fn label(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let end = if line.starts_with('"') { line.find("\":")? + 1 } else { line.find([':', ';', ' ', '\t'])? };
    let rest = line[end..].strip_prefix(':')?.trim_start();
    (end > 0 && (rest.is_empty() || rest.starts_with(';'))).then(|| &line[..end])
}

pub(super) fn is_local(label: &str) -> bool {
    label.ends_with("$local")
        || [".LBB", "BB", ".Lfunc_", ".Ltmp", ".Lpost_"].iter().any(|start| label.starts_with(start))
}
