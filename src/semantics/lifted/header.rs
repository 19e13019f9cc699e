//! What a function of MIR says before its body: its stack objects, and the registers of its hidden arguments.

use hashbrown::HashMap;

use crate::syntax::mir::Function;

/// The keys and values within one pair of braces.
pub(super) struct Entry<'a>(HashMap<&'a str, &'a str>);

impl<'a> Entry<'a> {
    fn parse(text: &'a str) -> Self {
        let pairs = text.split(',').filter_map(|pair| pair.split_once(':'));
        Self(pairs.map(|(key, value)| (key.trim(), value.trim().trim_matches(['\'', '"']))).collect())
    }

    pub fn text(&self, key: &str) -> &'a str {
        self.0.get(key).copied().unwrap_or_default()
    }

    pub fn number(&self, key: &str) -> Option<u32> {
        self.text(key).parse().ok()
    }
}

/// The entries of `stack:` or `fixedStack:`.
pub(super) fn entries<'a>(function: &Function<'a>, key: &str) -> Vec<Entry<'a>> {
    let entries = function.field(key).unwrap_or_default().split('{').skip(1);
    entries.map(|entry| Entry::parse(entry.split('}').next().unwrap_or_default())).collect()
}

/// `machineFunctionInfo`, whose keys are unique at any depth.
pub(super) struct Info<'a>(HashMap<&'a str, &'a str>);

impl<'a> Info<'a> {
    pub fn of(function: &Function<'a>) -> Self {
        let lines = function.field("machineFunctionInfo").unwrap_or_default().lines();
        Self(
            lines
                .filter_map(|line| line.split_once(':'))
                .map(|(key, value)| (key.trim(), value.trim()))
                .collect(),
        )
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).map(|it| it.trim_matches('\''))
    }

    /// A number that is left out is zero.
    pub fn number(&self, key: &str) -> u32 {
        self.text(key).and_then(|it| it.parse().ok()).unwrap_or(0)
    }

    /// The register of a hidden argument, and its lowest bit there.
    pub fn argument(&self, key: &str) -> Option<(&'a str, u32)> {
        let entry = Entry::parse(self.0.get(key)?.trim_matches(['{', '}']));
        Some((
            entry.text("reg").strip_prefix('$')?,
            entry.number("mask").map_or(0, |it| it.trailing_zeros() % 32),
        ))
    }
}
