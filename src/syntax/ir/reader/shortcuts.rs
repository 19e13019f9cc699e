//! The tokens that most IR is made of, spaced as LLVM prints them.
//!
//! These are read from a window of fixed size, many bytes at a time and with no bounds checks.
//! Whatever is not recognised here is left to the lexer's general rules.

use super::lexer::{Kind, UNNUMBERED};
use super::scan;
use crate::syntax::ir::{Float, Scalar, Type};

/// Longer than any token that is read here, with what follows it.
pub type Window = [u8; 40];

/// A token's kind and length. Its number or its type is written to the place given.
#[inline(always)]
pub fn token(window: &Window, number: &mut u64, ty: &mut Type<'static>) -> Option<(Kind, usize)> {
    let ends = |length: usize| matches!(window[length], b' ' | b',' | b'\n' | b')').then_some(length);
    match window[0] {
        b'%' => name(window, number).map(|length| (Kind::Local, length)),
        b'@' => name(window, number).map(|length| (Kind::Global, length)),
        b'!' => name(window, number)
            .filter(|&length| window[length] != b'\\')
            .map(|length| (Kind::Metadata, length)),
        b'=' => Some((Kind::Equals, 1)),
        b'0'..=b'9' => {
            let (value, length) = digits(window, 0)?;
            *number = value;
            Some((Kind::Integer, ends(length)?))
        }
        b'p' if window.starts_with(b"ptr addrspace(") => {
            let (space, length) = digits(window, 14).filter(|(_, length)| window[14 + length] == b')')?;
            *ty = Type::pointer(space as u32);
            Some((Kind::Type, ends(15 + length)?))
        }
        b'v' if window.starts_with(b"void ") => {
            *ty = Type::Void;
            Some((Kind::Type, 4))
        }
        b'a'..=b'z' => match scalar(window, 0) {
            Some((scalar, length)) => {
                *ty = Type::Scalar(scalar);
                Some((Kind::Type, ends(length)?))
            }
            None => Some((Kind::Word, ends(scan::letters(window, 0))?)),
        },
        b'<' => {
            let (lanes, length) = digits(window, 1).filter(|(lanes, _)| (1..=1024).contains(lanes))?;
            let (element, end) =
                scalar(window, length + 4).filter(|_| window[1 + length..].starts_with(b" x "))?;
            *ty = Type::Vector(lanes as u32, element);
            (window[end] == b'>').then_some((Kind::Type, end + 1))
        }
        b'(' => Some((Kind::OpenParen, 1)),
        b')' => Some((Kind::CloseParen, 1)),
        b'[' => Some((Kind::OpenBracket, 1)),
        b']' => Some((Kind::CloseBracket, 1)),
        b'{' => Some((Kind::OpenBrace, 1)),
        _ => None,
    }
}

/// The length of a sigil and its number or its name.
#[inline(always)]
fn name(window: &Window, number: &mut u64) -> Option<usize> {
    let length;
    (*number, length) = match window[1] {
        b'0'..=b'9' => digits(window, 1)?,
        _ => (UNNUMBERED, Some(scan::name(window, 1)).filter(|length| (1..32).contains(length))?),
    };
    Some(1 + length)
}

/// One of the commonest scalar types, and where it ends.
#[inline(always)]
fn scalar(window: &Window, at: usize) -> Option<(Scalar, usize)> {
    Some(match window[at..].first_chunk::<6>()? {
        [b'i', b'3', b'2', ..] => (Scalar::Int(32), at + 3),
        [b'i', b'6', b'4', ..] => (Scalar::Int(64), at + 3),
        [b'i', b'1', b'6', ..] => (Scalar::Int(16), at + 3),
        [b'i', b'1', ..] => (Scalar::Int(1), at + 2),
        [b'i', b'8', ..] => (Scalar::Int(8), at + 2),
        text if text.starts_with(b"float") => (Scalar::Float(Float::Single), at + 5),
        text if text.starts_with(b"double") => (Scalar::Float(Float::Double), at + 6),
        text if text.starts_with(b"half") => (Scalar::Float(Float::Half), at + 4),
        _ => return None,
    })
}

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// How many of eight bytes lie in a range of ASCII before one does not.
#[inline(always)]
fn run(bytes: u64, first: u8, last: u8) -> usize {
    // A byte's top bit is set by these sums when it reaches `first`, and when it passes `last`.
    let reached = bytes.wrapping_add(EACH_BYTE * u64::from(0x80 - first));
    let passed = bytes.wrapping_add(EACH_BYTE * u64::from(0x7f - last));
    ((!reached | passed | bytes) & (EACH_BYTE * 0x80)).trailing_zeros() as usize / 8
}

#[inline(always)]
fn eight_bytes(window: &[u8], at: usize) -> u64 {
    window[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

/// The value and the length of one to seven digits.
#[inline(always)]
pub fn digits(window: &Window, at: usize) -> Option<(u64, usize)> {
    let bytes = eight_bytes(window, at);
    let length @ 1..8 = run(bytes, b'0', b'9') else { return None };
    // Padded with leading zeros, neighbours merge into twos, then fours, then all eight.
    let ones = (bytes << (64 - 8 * length)) & (EACH_BYTE * 0x0f);
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, length))
}
