//! The constant that a `ConstantPool` node shows: `<2 x i64> <i64 3, i64 undef>`, `float 1.5e+00` or `[2 x i8] c"\00A"`.

use super::tokens;
use crate::syntax::ir::unescape;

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
    let bits = match ty {
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        _ => tokens::ty(ty).ok().filter(|it| it.is_int() && it.bits() % 8 == 0 && it.bits() <= 128)?.bits(),
    };
    let hexadecimal = |digits: &str| u64::from_str_radix(digits, 16).ok();
    // A float is printed as the double of the same value, in decimal only where that is exact.
    let double =
        || value.strip_prefix("0x").map_or_else(|| Some(value.parse::<f64>().ok()?.to_bits()), hexadecimal);
    let number: Option<u128> = match (ty, value) {
        (_, "undef" | "poison") => None,
        (_, "zeroinitializer") => Some(0),
        ("half" | "bfloat", _) => {
            Some(hexadecimal(value.strip_prefix("0xH").or(value.strip_prefix("0xR"))?)?.into())
        }
        ("float", _) => Some(single(double()?).into()),
        ("double", _) => Some(double()?.into()),
        _ => Some(value.parse::<i128>().ok()? as u128),
    };
    Some((0..bits / 8).map(|byte| number.map(|it| (it >> (8 * byte)) as u8)).collect())
}

/// The float that a double stands for. A cast would not keep the payload of a NaN.
fn single(double: u64) -> u32 {
    match f64::from_bits(double) {
        value if value.is_nan() => (double >> 32) as u32 & 0xff80_0000 | (double >> 29) as u32 & 0x007f_ffff,
        value => (value as f32).to_bits(),
    }
}
