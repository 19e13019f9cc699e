//! The tokens of a dump: types, numbers, flags and condition codes.

use std::str::FromStr;

use bumpalo::Bump;

use crate::dag::{Attr, CHAIN, Extension, Flags, Kind, Predicate, Type};
use crate::support::bits::limbs;

/// LLVM's types that have no bits to know, by their first letters.
const OTHER_TYPES: [&str; 12] = [
    "glue",
    "Untyped",
    "isVoid",
    "iPTR",
    "nxv",
    "ppcf128",
    "i64x8",
    "x86",
    "aarch64",
    "amdgpu",
    "externref",
    "funcref",
];

/// The type of glue, and of all values whose bits are not known.
pub(super) const NO_BITS: Type = Type::scalar(Kind::Glue, 0);

pub(crate) fn ty(text: &str) -> Result<Type, String> {
    let unknown = || format!("`{text}` is not a type");
    let digits =
        |text: &str| text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse::<u64>().ok())?;
    let (lanes, element) = match text.strip_prefix('v') {
        Some(rest) => {
            let (count, element) =
                rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).ok_or_else(unknown)?);
            (Some(digits(count).ok_or_else(unknown)?), element)
        }
        None => (None, text),
    };
    let (kind, bits) = match element.split_at_checked(1).map(|(letter, bits)| (letter, digits(bits))) {
        Some(("i", Some(bits))) => (Kind::Int, bits),
        Some(("f", Some(bits))) => (Kind::Float, bits),
        _ if element == "bf16" => (Kind::BFloat, 16),
        _ if text == "ch" => return Ok(CHAIN),
        _ if OTHER_TYPES.iter().any(|other| text.starts_with(other)) => return Ok(NO_BITS),
        _ => return Err(unknown()),
    };
    if !(1..=Type::MAX_BITS.into()).contains(&bits) {
        return Err(format!("the width of `{text}` is not from 1 to {} bits", Type::MAX_BITS));
    }
    let element = Type::scalar(kind, bits as u32);
    match lanes {
        None => Ok(element),
        Some(lanes) if (1..=Type::MAX_LANES.into()).contains(&lanes) => Ok(element.vector(lanes as u32)),
        Some(_) => Err(format!("`{text}` does not have from 1 to {} lanes", Type::MAX_LANES)),
    }
}

pub(crate) fn number<T: FromStr>(text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|_| format!("`{text}` is not a number that fits here"))
}

/// A constant in signed or unsigned decimal, or in hexadecimal. It is cut to the type's width.
pub(crate) fn constant<'a>(arena: &'a Bump, text: &str, ty: Type) -> Result<Attr<'a>, String> {
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let (digits, radix) = magnitude.strip_prefix("0x").map_or((magnitude, 10), |digits| (digits, 16));
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(format!("`{text}` is not an integer"));
    }
    let width = ty.lane_bits().max(1);
    let mut value = limbs::zeroed(width);
    for digit in digits.chars().filter_map(|digit| digit.to_digit(radix)) {
        limbs::scale_and_add(&mut value, radix.into(), digit.into());
    }
    if magnitude.len() < text.len() {
        value.iter_mut().for_each(|limb| *limb = !*limb);
        limbs::scale_and_add(&mut value, 1, 1);
    }
    let top = value.len() - 1;
    value[top] &= u64::MAX >> (width.next_multiple_of(64) - width);
    Ok(if top == 0 { Attr::Int(value[0]) } else { Attr::Wide(arena.alloc_slice_copy(&value)) })
}

/// The lanes that a shuffle picks, with -1 for one that is undefined.
pub(crate) fn mask(text: &str) -> Result<Vec<i32>, String> {
    text.split(',').map(|lane| if lane.trim() == "u" { Ok(-1) } else { number(lane) }).collect()
}

/// The flag with this name, or no flag for one that promises nothing about known bits.
pub(super) fn flag(text: &str) -> Flags {
    Flags::from_name(&text.to_ascii_uppercase()).unwrap_or_default()
}

/// A comparison of integers.
pub(crate) fn predicate(text: &str) -> Option<Predicate> {
    use Predicate::*;
    Some(match text.strip_prefix("set")? {
        "eq" => Eq,
        "ne" => Ne,
        "ugt" => Ugt,
        "uge" => Uge,
        "ult" => Ult,
        "ule" => Ule,
        "gt" => Sgt,
        "ge" => Sge,
        "lt" => Slt,
        "le" => Sle,
        _ => return None,
    })
}

pub(crate) fn extension(text: &str) -> Result<Extension, String> {
    match text {
        "zext" => Ok(Extension::Zero),
        "sext" => Ok(Extension::Sign),
        "anyext" => Ok(Extension::Any),
        _ => Err(format!("`{text}` is not zext, sext or anyext")),
    }
}

pub(crate) fn align_log2(align: u64) -> Result<u8, String> {
    let log2 = align.is_power_of_two().then(|| align.ilog2() as u8);
    log2.ok_or_else(|| format!("the alignment {align} is not a power of two"))
}
