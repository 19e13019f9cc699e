//! The operands that have structure: virtual registers and blocks.

use std::fmt;

bitflags::bitflags! {
    /// The words before a register, in the order that LLVM prints them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct RegisterFlags: u16 {
        const IMPLICIT_DEF = 1;
        const IMPLICIT = 1 << 1;
        const DEF = 1 << 2;
        const INTERNAL = 1 << 3;
        const DEAD = 1 << 4;
        const KILLED = 1 << 5;
        const UNDEF = 1 << 6;
        const EARLY_CLOBBER = 1 << 7;
        const RENAMABLE = 1 << 8;
        const DEBUG_USE = 1 << 9;
    }
}

/// The spelling of each flag, lowest bit first.
const FLAG_WORDS: [&str; 10] = [
    "implicit-def",
    "implicit",
    "def",
    "internal",
    "dead",
    "killed",
    "undef",
    "early-clobber",
    "renamable",
    "debug-use",
];

/// What follows a `%` that names something other than a register.
const OTHER_ENTITIES: [&str; 8] =
    ["bb.", "stack.", "fixed-stack.", "const.", "jump-table.", "ir.", "ir-block.", "subreg."];

/// An operand such as `undef %3.sub1:vreg_64(tied-def 0)`. It prints as it is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct VirtualRegister<'a> {
    pub flags: RegisterFlags,
    /// The number or name, without `%`.
    pub name: &'a str,
    pub subregister: Option<&'a str>,
    pub class: Option<&'a str>,
    /// Whatever follows: a tie or a type.
    pub suffix: &'a str,
}

impl<'a> VirtualRegister<'a> {
    /// Returns `Ok(None)` for an operand that is no virtual register, and `Err` with an unknown flag word.
    pub fn parse(operand: &'a str) -> Result<Option<Self>, &'a str> {
        let Some((words, rest)) = operand.split_once('%') else { return Ok(None) };
        if words.contains(['"', '(', '<', '/'])
            || OTHER_ENTITIES.iter().any(|prefix| rest.starts_with(prefix))
        {
            return Ok(None);
        }
        let mut flags = RegisterFlags::empty();
        for word in words.split_whitespace() {
            let bit = FLAG_WORDS.iter().position(|&flag| flag == word).ok_or(word)?;
            flags |= RegisterFlags::from_bits_retain(1 << bit);
        }
        let (name, rest) = split_word(rest);
        let (subregister, rest) = word_after('.', rest);
        let (class, suffix) = word_after(':', rest);
        Ok(Some(Self { flags, name, subregister, class, suffix }))
    }

    /// The N of `(tied-def N)`.
    pub fn tied_def(&self) -> Option<usize> {
        self.suffix.split_once("tied-def")?.1.split_once(')')?.0.trim().parse().ok()
    }
}

impl fmt::Display for VirtualRegister<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for flag in self.flags {
            write!(f, "{} ", FLAG_WORDS[flag.bits().ilog2() as usize])?;
        }
        write!(f, "%{}", self.name)?;
        if let Some(subregister) = self.subregister {
            write!(f, ".{subregister}")?;
        }
        if let Some(class) = self.class {
            write!(f, ":{class}")?;
        }
        f.write_str(self.suffix)
    }
}

/// The N of `bb.N`, whatever name or probability follows.
pub(crate) fn block_number(text: &str) -> Option<u32> {
    split_word(text.strip_prefix("bb.")?).0.parse().ok()
}

fn split_word(text: &str) -> (&str, &str) {
    let in_word = |c: char| c.is_ascii_alphanumeric() || "_-$".contains(c);
    text.split_at(text.find(|c| !in_word(c)).unwrap_or(text.len()))
}

fn word_after(mark: char, text: &str) -> (Option<&str>, &str) {
    match text.trim_start().strip_prefix(mark).map(|rest| split_word(rest.trim_start())) {
        Some((word, rest)) => (Some(word), rest),
        None => (None, text),
    }
}
