//! The facts that a dump of bitdag's own records of a function's registers.

use hashbrown::HashMap;

use super::tokens;
use crate::dag::Reg;
use crate::known_bits::{Known64, KnownBits};

/// The known bits and the sign bits of each register.
#[derive(Clone, Default)]
pub(crate) struct LiveOuts(HashMap<Reg, (Known64, u32)>);

impl LiveOuts {
    /// Reads `1: 00?? 2`, which follows `; live-out %`.
    pub(super) fn read(&mut self, text: &str) -> Result<(), String> {
        let words: Vec<_> = text.split([':', ' ', '\t']).filter(|word| !word.is_empty()).collect();
        let [reg, pattern, sign_bits] = *words else {
            return Err("expected `; live-out %1: 00?? 2`".to_owned());
        };
        self.record(tokens::number(reg)?, pattern, tokens::number(sign_bits)?)
    }

    pub fn record(&mut self, reg: u32, pattern: &str, sign_bits: u32) -> Result<(), String> {
        let known: KnownBits = pattern.parse().map_err(|error: crate::Error| error.message().to_owned())?;
        let leading = pattern.get(..sign_bits as usize).filter(|leading| !leading.is_empty());
        if leading.is_none_or(|leading| leading.contains('0') && leading.contains('1')) {
            return Err(format!("the pattern of %{reg} contradicts its {sign_bits} sign bits"));
        }
        if known.width() <= 64 {
            self.0.insert(Reg(reg), (known.get(), sign_bits));
        }
        Ok(())
    }

    pub fn of(&self, reg: Reg) -> Option<(Known64, u32)> {
        self.0.get(&reg).copied()
    }
}
