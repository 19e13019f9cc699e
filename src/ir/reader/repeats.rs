//! Lines that repeat an earlier one in all but the numbers of their values.
//!
//! Most lines that a compiler prints are such. One is read by copying the earlier instruction and
//! putting in its own operands, so this knows no grammar: any doubt leaves the line to the parser.

use bumpalo::Bump;
use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::lexer::{Kind, Lexer, Place, UNNUMBERED};
use super::locals::Local;
use super::parser::{Name, Parser};
use super::shortcuts::{self, Window};
use crate::Result;
use crate::ir::{Detail, Instruction, Type, Value};

const LONGEST_LINE: usize = 160;
const MOST_VALUES: usize = 4;
const STEP: usize = 16;

/// What follows the name in `%7 = …`, less the numbers after each `%`.
pub struct Line {
    shape: [u8; LONGEST_LINE + STEP],
    length: usize,
    numbers: [u32; MOST_VALUES],
    count: usize,
    /// The offset of the line's end.
    end: usize,
}

/// The instruction that each shape was first read as.
pub type Shapes<'a> = HashMap<&'a [u8], u32, FxBuildHasher, &'a Bump>;

impl Line {
    pub fn new() -> Self {
        Self { shape: [0; LONGEST_LINE + STEP], length: 0, numbers: [0; MOST_VALUES], count: 0, end: 0 }
    }

    /// Takes in the line whose first token is `name`. It fails unless that and every other value is
    /// numbered, and the next line plainly starts a new instruction.
    #[inline]
    pub fn scan(&mut self, text: &[u8], name: &Lexer) -> Option<()> {
        if name.kind != Kind::Local || name.number == UNNUMBERED {
            return None;
        }
        let (mut at, mut length, mut count) = (name.end, 0, 0);
        loop {
            let bytes: &[u8; STEP] = text.get(at..)?.first_chunk()?;
            *self.shape.get_mut(length..)?.first_chunk_mut()? = *bytes;
            let plain = plain_bytes(u128::from_le_bytes(*bytes));
            (at, length) = (at + plain, length + plain);
            if plain == STEP {
                continue;
            }
            let rest: &Window = text[at..].first_chunk()?;
            if rest[0] == b'\n' {
                (self.length, self.count, self.end) = (length, count, at);
                return matches!(rest, [_, b' ', b' ', b'%', ..] | [_, b' ', b' ', b'b', b'r', b' ', ..])
                    .then_some(());
            }
            let (number, digits) = shortcuts::digits(rest, 1).filter(|_| rest[0] == b'%')?;
            *self.numbers.get_mut(count)? = number as u32;
            (at, length, count) = (at + 1 + digits, length + 1, count + 1);
        }
    }

    fn shape(&self) -> &[u8] {
        &self.shape[..self.length]
    }
}

/// How many of the bytes come before a `%` or a newline.
#[inline(always)]
fn plain_bytes(bytes: u128) -> usize {
    const EACH: u128 = u128::MAX / 0xff;
    // Subtracting one borrows from a byte's top bit only if the byte is zero, or follows one that is.
    let equal_to = |byte: u8| {
        let differences = bytes ^ (EACH * u128::from(byte));
        differences.wrapping_sub(EACH) & !differences & (EACH * 0x80)
    };
    (equal_to(b'%') | equal_to(b'\n')).trailing_zeros() as usize / 8
}

impl<'a> Parser<'_, 'a> {
    /// Reads the scanned line as a copy of an earlier one, and tells whether it could.
    #[inline]
    pub(super) fn repeat(&mut self, line: &Line, shapes: &Shapes) -> Result<bool> {
        let Some(&earlier) = shapes.get(line.shape()) else { return Ok(false) };
        let earlier = self.locals.instructions[earlier as usize];
        let operands =
            self.arena.alloc_slice_fill_with(earlier.operands.len(), |index| earlier.operands[index]);
        let locals = operands.iter_mut().filter(|operand| !matches!(operand.value, Value::Constant(_)));
        for (operand, &number) in locals.zip(&line.numbers) {
            let Some(value) = self.locals.numbered_value(number, &operand.ty) else { return Ok(false) };
            operand.value = value;
        }
        let local = Local::Instruction(self.locals.instructions.len() as u32);
        let name = self.define(Some(Name::of(&self.token, self.arena)), local, self.token.start)?;
        self.locals.instructions.push(Instruction { line: self.token.line, name, operands, ..earlier });
        self.token.resume_at(Place { offset: line.end, line: self.token.line });
        Ok(true)
    }

    /// Remembers the last instruction, if it filled the scanned line and each `%` there is an operand.
    pub(super) fn remember(&self, line: &Line, shapes: &mut Shapes<'a>) {
        let Some(instruction) = self.locals.instructions.last() else { return };
        let mut locals =
            instruction.operands.iter().filter(|operand| !matches!(operand.value, Value::Constant(_)));
        let are_operands = line.numbers[..line.count].iter().all(|&number| {
            locals.next().is_some_and(|operand| {
                match (self.locals.numbered_value(number, &operand.ty), operand.value) {
                    (Some(Value::Instruction(a)), Value::Instruction(b))
                    | (Some(Value::Parameter(a)), Value::Parameter(b)) => a == b,
                    _ => false,
                }
            })
        });
        // A callee comes first in the text but last among the operands, and blocks are no operands.
        let is_in_order = match instruction.detail {
            Detail::Call(_) => {
                matches!(instruction.operands.last().map(|callee| callee.value), Some(Value::Constant(_)))
            }
            detail => !matches!(detail, Detail::Blocks(_)),
        };
        if are_operands
            && locals.next().is_none()
            && is_in_order
            && self.token.start == line.end + 3
            && instruction.ty != Type::Void
        {
            shapes
                .insert(self.arena.alloc_slice_copy(line.shape()), self.locals.instructions.len() as u32 - 1);
        }
    }
}
