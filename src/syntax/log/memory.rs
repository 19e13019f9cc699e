//! What a dump prints between the angle brackets of an access: `(volatile load (s8) from %ir.p, addrspace 5), zext from i8`.

use super::tokens;
use crate::dag::{Extension, Type};

pub(crate) struct MemoryOperand<'l> {
    /// The text before the last closing parenthesis, which is LLVM's `MachineMemOperand`.
    inside: &'l str,
    /// How the value in the register differs from that in memory, if it does.
    ending: &'l str,
}

impl<'l> MemoryOperand<'l> {
    pub fn new(detail: &'l str) -> Self {
        let (inside, ending) = detail.rsplit_once(')').unwrap_or(("", detail));
        Self { inside, ending: ending.trim_start_matches([',', ' ']) }
    }

    /// Whether the text has the memory operand, which an excerpt may leave out.
    pub fn is_printed(&self) -> bool {
        !self.inside.is_empty()
    }

    /// How an extending load extends, and the type that it reads.
    pub fn extension(&self) -> Result<Option<(Extension, Type)>, String> {
        let Some((how, from)) = self.ending.split_once(" from ") else { return Ok(None) };
        Ok(Some((tokens::extension(how)?, tokens::ty(from.trim())?)))
    }

    /// The type that a truncating store writes.
    pub fn truncation(&self) -> Result<Option<Type>, String> {
        self.ending.strip_prefix("trunc to ").map(tokens::ty).transpose()
    }

    /// The integer type as wide as the access, whose size is written `(s64)` or `(<2 x s32>)`.
    pub fn integer(&self) -> Option<Type> {
        let size = self.inside.split_once(" (")?.1.split(')').next()?.trim_matches(['<', '>']);
        let (lanes, bits) = size.split_once(" x ").unwrap_or(("1", size));
        let bits = lanes.parse::<u32>().ok()?.checked_mul(bits.get(1..)?.parse().ok()?)?;
        tokens::ty(&format!("i{bits}")).ok()
    }

    pub fn space(&self) -> u32 {
        self.number(", addrspace ").unwrap_or(0)
    }

    /// The alignment, which LLVM prints only where it differs from the size.
    pub fn align(&self) -> Option<u32> {
        self.number(", align ")
    }

    /// Whether a word such as `volatile` stands before the size.
    pub fn is(&self, qualifier: &str) -> bool {
        self.inside.split(" (").next().is_some_and(|qualifiers| qualifiers.contains(qualifier))
    }

    pub fn has_range(&self) -> bool {
        self.inside.contains("!range")
    }

    fn number(&self, key: &str) -> Option<u32> {
        self.inside.rsplit_once(key)?.1.split([',', ')']).next()?.parse().ok()
    }
}
