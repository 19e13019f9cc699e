//! What a dump prints between the angle brackets of an access: `(volatile load (s8) from %ir.p, addrspace 5), zext from i8`.

use super::tokens;
use crate::dag::{Extension, Type};

/// The orderings of atomics, the weakest first.
const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

#[derive(Clone, Copy)]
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

    /// The text of the `MachineMemOperand`.
    pub fn text(&self) -> &'l str {
        self.inside
    }

    /// Whether anything follows the memory operand, such as `zext from i8` or `<post-inc>`.
    pub fn has_ending(&self) -> bool {
        !self.ending.is_empty()
    }

    /// The operand of an access that also steps its pointer, without the part that says so, and that part: `post-inc`.
    pub fn split_indexing(self) -> (Self, Option<&'l str>) {
        match self.ending.strip_suffix('>').and_then(|it| it.rsplit_once('<')) {
            Some((ending, mode)) => {
                (Self { ending: ending.trim_end_matches([',', ' ']), ..self }, Some(mode))
            }
            None => (self, None),
        }
    }

    /// The words before the size, such as `volatile`, `load`, `acquire` and `syncscope("agent")`.
    pub fn qualifiers(&self) -> impl Iterator<Item = &'l str> + use<'l> {
        let before_size = self.inside.split(" (").next().unwrap_or_default();
        let words = before_size.trim_start_matches("Mem:").trim_start_matches('(').split(' ');
        words.take_while(|&word| !["from", "into", "on"].contains(&word))
    }

    /// The qualifiers that keep the access in order with others of their kind: `volatile`, and an atomic's ordering
    /// and scope.
    pub fn ordering(&self) -> impl Iterator<Item = &'l str> + use<'l> {
        let is_ordering =
            |word: &&str| *word == "volatile" || word.starts_with("syncscope") || ORDERINGS.contains(word);
        self.qualifiers().filter(is_ordering)
    }

    /// Whether the access is an atomic that orders plain accesses too.
    pub fn synchronises(&self) -> bool {
        self.qualifiers().any(|word| ORDERINGS[2..].contains(&word))
    }

    /// The IR's pointer or the back end's object that the access is said to be based on, and its offset from that.
    pub fn pointer(&self) -> Option<(&'l str, i64)> {
        let (_, text) = self.after_size().next()?.trim_start().split_once(' ')?;
        let with_offset = |(sign, mark): (i64, &str)| {
            let (name, digits) = text.rsplit_once(mark)?;
            Some((name, sign * i64::from(digits.parse::<u32>().ok()?)))
        };
        Some([(1, " + "), (-1, " - ")].into_iter().find_map(with_offset).unwrap_or((text, 0)))
    }

    /// What follows the pointer, but for the alignment and the address space: metadata such as `!tbaa !3`.
    pub fn metadata(&self) -> impl Iterator<Item = &'l str> + use<'l> {
        let is_read =
            |item: &str| ["align ", "basealign ", "addrspace "].iter().any(|it| item.starts_with(it));
        self.after_size().skip(1).filter(move |item| !is_read(item))
    }

    /// The items after the size, of which the first is the pointer, or empty.
    fn after_size(&self) -> impl Iterator<Item = &'l str> + use<'l> {
        let rest = self.inside.split_once(" (").and_then(|it| it.1.split_once(')')).map_or("", |it| it.1);
        // A constant expression stands between backticks, and may hold commas.
        let quoted = rest.rfind('`').unwrap_or(0);
        let (pointer, rest) = rest.split_at(rest[quoted..].find(", ").map_or(rest.len(), |at| quoted + at));
        [pointer].into_iter().chain(rest.split(", ").skip(1))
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
        self.qualifiers().any(|word| word.trim_matches('"') == qualifier)
    }

    pub fn has_range(&self) -> bool {
        self.inside.contains("!range")
    }

    fn number(&self, key: &str) -> Option<u32> {
        self.inside.rsplit_once(key)?.1.split([',', ')']).next()?.parse().ok()
    }
}
