//! The constant that a `ConstantPool` node shows: `<2 x i64> <i64 3, i64 undef>`, `float 1.5e+00` or `[2 x i8] c"\00A"`.

use super::tokens;
use crate::syntax::ir::{Float, float_literal, unescape};

/// The elements of a constant, each with its bytes from the lowest on. An undefined one has `None` for each.
pub(crate) fn elements(text: &str) -> Option<Vec<Vec<Option<u8>>>> {
    let Some(aggregate) = text.strip_prefix(['<', '[']) else { return Some(vec![element(text)?]) };
    let (count, rest) = aggregate.split_once(" x ")?;
    let (ty, value) = rest.split_once(['>', ']'])?;
    let (count, value) = (usize::from(count.parse::<u8>().ok()?), value.trim());
    let elements = if let Some(string) = value.strip_prefix("c\"") {
        unescape(string.strip_suffix('"')?).into_iter().map(|byte| vec![Some(byte)]).collect()
    } else if let Some(one) = value.strip_prefix("splat (") {
        vec![element(one.strip_suffix(')')?)?; count]
    } else if let Some(list) = value.strip_prefix(['<', '[']) {
        list.strip_suffix(['>', ']'])?.split(", ").map(element).collect::<Option<_>>()?
    } else {
        vec![element(&format!("{ty} {value}"))?; count]
    };
    Some(elements).filter(|it: &Vec<_>| it.len() == count)
}

fn element(text: &str) -> Option<Vec<Option<u8>>> {
    let (ty, value) = text.split_once(' ')?;
    let format = match ty {
        "half" => Some(Float::Half),
        "bfloat" => Some(Float::BFloat),
        "float" => Some(Float::Single),
        "double" => Some(Float::Double),
        _ => None,
    };
    let bits = match format {
        Some(format) => format.bits(),
        None => {
            tokens::ty(ty).ok().filter(|it| it.is_int() && it.bits() % 8 == 0 && it.bits() <= 128)?.bits()
        }
    };
    let number = match (value, format) {
        ("undef" | "poison", _) => None,
        ("zeroinitializer", _) => Some(0),
        (_, Some(format)) => Some(float_literal(value, format)?),
        (_, None) => Some(value.parse::<i128>().ok()? as u128),
    };
    Some((0..bits / 8).map(|byte| number.map(|it| (it >> (8 * byte)) as u8)).collect())
}
