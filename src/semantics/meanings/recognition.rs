//! Which target a triple names, or a graph shows.

use super::{TARGETS, others};
use crate::targets::{Architecture, Triple};

fn known() -> impl Iterator<Item = Architecture> {
    TARGETS.into_iter().map(|it| it.0).chain(others::ARCHITECTURES).chain([Architecture::R600])
}

impl Architecture {
    /// Only a little-endian triple names a known target.
    pub(crate) fn of_triple(triple: &str) -> Self {
        let name = triple.split('-').next().unwrap_or_default();
        let is_big_endian = name.contains("eb") || name.ends_with("be");
        let is_named = |it: &Self| !is_big_endian && it.triples.iter().any(|start| name.starts_with(start));
        known().find(is_named).unwrap_or(if Triple(triple).is_modelled() {
            Self::AMDGPU
        } else {
            Self::UNKNOWN
        })
    }

    /// The target that some lines of nodes show, by a node's prefix or else by a physical register.
    pub(crate) fn shown_by<'l>(lines: impl Iterator<Item = &'l str> + Clone) -> Option<Self> {
        let word = |text: &'l str| text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let prefix =
            |line: &'l str| word(line.split_once("ISD::")?.0).next_back().filter(|it| !it.is_empty());
        let register = |line: &'l str| word(line.split_once("Register:")?.1.split_once(" $")?.1).next();
        let mut lines = lines.filter(|line| line.contains(" = ") && !line.starts_with(';'));
        let of_prefix = |prefix: &str| known().find(|it| it.prefix == prefix).unwrap_or(Self::UNKNOWN);
        let by_prefix = lines.clone().find_map(prefix).map(of_prefix);
        by_prefix.or_else(|| lines.find_map(|line| Self::of_register(register(line)?)))
    }
}
