//! What AMDGPU's scalar and vector instructions compute in one lane, as terms.
//!
//! A row of [`rows`] gives an instruction's meaning, and this file applies it to the operands as LLVM lists them. MIR
//! and the selected graph of a log list them alike.

mod rows;

use std::sync::LazyLock;

use hashbrown::HashMap;
use rows::{ROWS, Row, Source};

use super::terms::float;
use super::terms::term::Term;

/// The endings that choose an encoding or a register class, and not a meaning.
const ENCODINGS: [&str; 12] = [
    "_e32", "_e64", "_t16", "_fake16", "_opsel", "_gfx9", "_gfx11", "_gfx1250", "_pseudo", "_PSEUDO", "_IMM",
    "_term",
];

/// The numbers by which an immediate names `sub0` and `sub1`.
pub(crate) const FIRST_WORDS: [i64; 2] = [3, 11];

/// The bits of an operand's modifiers.
const NEGATE: u128 = 1;
const ABSOLUTE: u128 = 2;
const HIGH_HALF: u128 = 4;
/// In a packed instruction, the upper lane takes the high half.
const HIGH_HALF_ABOVE: u128 = 8;

/// An opcode that has a row.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    row: &'static Row,
    /// The number at the end of its name.
    width: u32,
    is_packed: bool,
    /// Whether a single source has modifiers, which the number of operands does not show.
    has_halves: bool,
    pub is_scalar: bool,
    pub is_float: bool,
}

pub(crate) struct Computed<'t> {
    /// One bit for a comparison.
    pub value: Term<'t>,
    /// The carry of a vector instruction, or what a scalar one writes to SCC.
    pub flag: Option<Term<'t>>,
    /// Whether the operands have modifiers. On gfx9, only those 16-bit instructions keep the high half.
    pub has_modifiers: bool,
}

impl Operation {
    pub fn named(opcode: &str) -> Option<Self> {
        static BY_NAME: LazyLock<HashMap<&str, &Row>> = LazyLock::new(|| {
            ROWS.iter().flat_map(|row| row.names.split(' ').map(move |name| (name, row))).collect()
        });
        let mut name = opcode;
        while let Some(shorter) = ENCODINGS.iter().find_map(|ending| name.strip_suffix(ending)) {
            name = shorter;
        }
        let unpacked = name.strip_prefix("V_PK_").map(|rest| format!("V_{rest}"));
        let name = unpacked.as_deref().unwrap_or(name);
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        let width = name[stem.len()..].parse().ok().filter(|it| [16, 32, 64].contains(it));
        let row = BY_NAME.get(name).or_else(|| width.and(BY_NAME.get(&*format!("{stem}*"))))?;
        let (is_float, width) =
            (["_F16", "_F32", "_F64"].iter().any(|it| name.contains(it)), width.unwrap_or(32));
        let (is_packed, has_halves) = (unpacked.is_some(), opcode.contains("16_e64"));
        let operation =
            Self { row, width, is_packed, has_halves, is_scalar: opcode.starts_with('S'), is_float };
        (!name.contains("_F16") && (!is_packed || width == 16)).then_some(operation)
    }

    /// Whether it reads SCC or a lane mask as a truth value.
    pub fn reads_flag(self) -> bool {
        self.row.sources.contains(&Source::Flag)
    }

    /// The place of that mask among `count` operands, if it is one of them.
    pub fn place_of_flag(self, count: usize) -> Option<usize> {
        let sources = self.row.sources.len() - 1;
        (self.reads_flag() && count > sources)
            .then(|| if count > 2 * sources { 2 * sources } else { sources })
    }

    /// Applies the row to an instruction's explicit `operands`. `flag` is the truth value that it reads, if any. There
    /// is no result if some operand says what the row does not read.
    pub fn apply<'t>(self, operands: &[Term<'t>], flag: Option<Term<'t>>) -> Option<Computed<'t>> {
        let sources = self.row.sources;
        let count = sources.iter().filter(|it| matches!(it, Source::Own | Source::Bits(_))).count();
        let has_modifiers = match count {
            1 => operands.len() == 4 || self.has_halves && operands.len() == 3,
            _ => operands.len() >= count + sources.len(),
        };
        let has_explicit_flag = self.place_of_flag(operands.len()).is_some();
        let (mut rest, mut lanes) = (operands.iter().copied(), [Vec::new(), Vec::new()]);
        for &source in sources {
            let pair = match source {
                Source::Flag if has_explicit_flag => [rest.next().and(flag)?; 2],
                Source::Flag => [flag?; 2],
                Source::Literal => [rest.next().filter(|it| it.as_constant().is_some())?; 2],
                Source::Own | Source::Bits(_) => {
                    let modifiers = if has_modifiers { rest.next()?.as_constant()? } else { 0 };
                    let width = if let Source::Bits(width) = source { width } else { self.width };
                    self.modified(rest.next()?, modifiers, width)?
                }
            };
            lanes.iter_mut().zip(pair).for_each(|(lane, term)| lane.push(term));
        }
        // The clamp comes first, and what follows repeats the modifiers or scales a float.
        let is_clamped = rest.next().is_some_and(|it| it.as_constant() != Some(0));
        rest.all(|it| it.as_constant() == Some(0)).then_some(())?;
        let compute = if is_clamped { self.row.clamped? } else { self.row.value };
        let low = compute(&lanes[0]);
        let value = if self.is_packed { compute(&lanes[1]).above(low) } else { low };
        Some(Computed { value, flag: self.row.flag.map(|flag| flag(&lanes[0], low)), has_modifiers })
    }

    /// What the lower and the upper lane read of an operand.
    fn modified(self, operand: Term<'_>, modifiers: u128, width: u32) -> Option<[Term<'_>; 2]> {
        let half = |bit: u128| operand.resized(32).field(if modifiers & bit == 0 { 0 } else { 16 }, 16);
        if self.is_packed {
            return (modifiers & !(HIGH_HALF | HIGH_HALF_ABOVE) == 0)
                .then(|| [half(HIGH_HALF), half(HIGH_HALF_ABOVE)]);
        }
        let signs = if self.is_float || self.reads_flag() { NEGATE | ABSOLUTE } else { 0 };
        let (known, bits) =
            if width == 16 { (signs | HIGH_HALF, half(HIGH_HALF)) } else { (signs, operand.resized(width)) };
        let bits = if modifiers & ABSOLUTE == 0 { bits } else { float::absolute(bits) };
        (modifiers & !known == 0)
            .then(|| [if modifiers & NEGATE == 0 { bits } else { float::negated(bits) }; 2])
    }
}
