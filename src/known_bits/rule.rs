//! A known-bits rule of the user's own.

use std::fmt;
use std::sync::Arc;

use super::KnownBits;
use crate::dag::{Attr, Node, Opcode};

/// A rule for an opcode or an intrinsic, as a patch would add it to `computeKnownBits`.
///
/// It adds to what LLVM knows at selection, and [`verify`](crate::verify) checks what it claims.
///
/// ```
/// use bitdag::known_bits::{KnownBits, Rule};
///
/// // A sum of four byte distances is below 1,024, so with a small addend it is not negative.
/// let rule = Rule::for_intrinsic("llvm.amdgcn.sad.u8", |operands, width| {
///     let top = if operands[2].min_leading_zeros() > 1 { "0" } else { "?" };
///     format!("{top}{}", "?".repeat(width as usize - 1)).parse::<KnownBits>().unwrap()
/// });
/// let distance = |a: u64, b: u64, byte: u64| (a >> (8 * byte) & 255).abs_diff(b >> (8 * byte) & 255);
/// let rule = rule.computing(move |x| (0..4).map(|byte| distance(x[0], x[1], byte)).sum::<u64>() + x[2]);
///
/// let mut options = bitdag::Options::default();
/// options.rules.push(rule);
/// ```
#[derive(Clone)]
pub struct Rule {
    subject: Subject,
    known_bits: Arc<Transfer>,
    meaning: Option<Arc<Meaning>>,
}

type Transfer = dyn Fn(&[KnownBits], u32) -> KnownBits + Send + Sync;
type Meaning = dyn Fn(&[u64]) -> u64 + Send + Sync;

#[derive(Clone, Debug)]
enum Subject {
    Opcode(Opcode),
    /// Without `llvm.`, as nodes have it.
    Intrinsic(String),
}

impl Rule {
    /// `known_bits` gets the operands' known bits, without the chain, and the width of a lane of the result.
    ///
    /// An analysis panics if it gives a pattern of another width.
    pub fn for_opcode(
        opcode: Opcode,
        known_bits: impl Fn(&[KnownBits], u32) -> KnownBits + Send + Sync + 'static,
    ) -> Self {
        Self { subject: Subject::Opcode(opcode), known_bits: Arc::new(known_bits), meaning: None }
    }

    /// The same for an intrinsic, whose name may leave out its types. One that LLVM turns into a node, as it
    /// does `llvm.ctpop` and `llvm.amdgcn.ubfe`, takes a rule for that node's opcode instead.
    pub fn for_intrinsic(
        name: &str,
        known_bits: impl Fn(&[KnownBits], u32) -> KnownBits + Send + Sync + 'static,
    ) -> Self {
        let subject = Subject::Intrinsic(name.trim_start_matches('@').trim_start_matches("llvm.").to_owned());
        Self { subject, known_bits: Arc::new(known_bits), meaning: None }
    }

    /// Tells `verify` what an intrinsic computes from scalar operands. Without this it may give any value.
    #[must_use]
    pub fn computing(self, meaning: impl Fn(&[u64]) -> u64 + Send + Sync + 'static) -> Self {
        Self { meaning: Some(Arc::new(meaning)), ..self }
    }

    pub(crate) fn is_for(&self, node: &Node) -> bool {
        let name = match (&self.subject, node.attr()) {
            (&Subject::Opcode(opcode), attr) => {
                return node.opcode() == opcode || attr == Attr::Operation(opcode);
            }
            (Subject::Intrinsic(name), _) => name.as_str(),
        };
        let full = match node.attr() {
            Attr::Name(full) if node.opcode() != Opcode::GlobalAddress => Some(full),
            _ => node.opcode().name().strip_prefix("llvm."),
        };
        let types = full.and_then(|full| full.strip_prefix(name));
        types.is_some_and(|types| {
            types.is_empty() || types.strip_prefix('.').is_some_and(|it| it.split('.').all(is_type))
        })
    }

    pub(super) fn known_bits(&self, operands: &[KnownBits], width: u32) -> KnownBits {
        let known = (self.known_bits)(operands, width);
        assert_eq!(known.width(), width, "{self:?} gave a pattern of another width than the result's");
        known
    }

    pub(crate) fn meaning(&self) -> Option<&Meaning> {
        self.meaning.as_deref()
    }
}

/// Whether a word of an intrinsic's name is a type, such as `i32`, `v2f16` or `p5`.
fn is_type(word: &str) -> bool {
    word.strip_prefix(['i', 'f', 'v', 'p'])
        .or(word.strip_prefix("bf"))
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rule").field(&self.subject).finish()
    }
}
