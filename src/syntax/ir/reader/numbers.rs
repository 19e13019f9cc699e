//! The bits that integer and floating-point literals stand for.

use rustc_apfloat::{Status, ieee, ppc};

use crate::syntax::ir::Float;

/// A decimal, `u0x` or `s0x` integer cut to `bits`, least significant word first.
pub fn integer(text: &str, bits: u32) -> Option<Vec<u64>> {
    let (radix, digits) = match text.split_at_checked(3) {
        Some(("u0x" | "s0x", digits)) if !digits.is_empty() => (16, digits),
        _ => (10, text.trim_start_matches(['-', '+'])),
    };
    let mut words = vec![0u64; bits.div_ceil(64) as usize];
    for digit in digits.chars() {
        let mut carry = u64::from(digit.to_digit(radix)?);
        for word in &mut words {
            (*word, carry) = word.carrying_mul(u64::from(radix), carry);
        }
    }
    if text.starts_with('-') {
        let mut carry = true;
        for word in &mut words {
            (*word, carry) = (!*word).overflowing_add(u64::from(carry));
        }
    } else if text.starts_with('s')
        && let Some(top) = words.iter().rposition(|&word| word != 0)
    {
        // LLVM takes the highest set bit of `s0x` digits as their sign.
        words[top] |= u64::MAX << words[top].ilog2();
        words[top + 1..].fill(u64::MAX);
    }
    *words.last_mut()? &= u64::MAX >> (bits.wrapping_neg() % 64);
    Some(words)
}

/// The bits of a literal, if it is spelled for this format and is within its range.
pub fn float(text: &str, format: Float) -> Option<u128> {
    if let Some(digits) = text.strip_prefix("f0x") {
        return u128::from_str_radix(digits, 16).ok().filter(|bits| bits.unbounded_shr(format.bits()) == 0);
    }
    match (text.strip_prefix("0x").filter(|hex| !hex.contains('.')), format) {
        (Some(hex), _) => old_hexadecimal(hex, format),
        // The standard library is many times quicker, where it knows the format and the spelling.
        (None, Float::Single) if let Ok(number @ f32::MIN..=f32::MAX) = text.parse() => {
            Some(f32::to_bits(number).into())
        }
        (None, Float::Double) if let Ok(number @ f64::MIN..=f64::MAX) = text.parse() => {
            Some(f64::to_bits(number).into())
        }
        (None, Float::Half) => nearest::<ieee::Half>(text),
        (None, Float::BFloat) => nearest::<ieee::BFloat>(text),
        (None, Float::Single) => nearest::<ieee::Single>(text),
        (None, Float::Double) => nearest::<ieee::Double>(text),
        (None, Float::X86Fp80) => nearest::<ieee::X87DoubleExtended>(text),
        (None, Float::Fp128) => nearest::<ieee::Quad>(text),
        (None, Float::PpcFp128) => nearest::<ppc::DoubleDouble>(text),
    }
}

/// A decimal, a hexadecimal with a point, or one of `+inf`, `+qnan`, `+nan(0x1)` and `+snan(0x1)`.
fn nearest<F: rustc_apfloat::Float>(text: &str) -> Option<u128> {
    let unsigned = text.trim_start_matches(['+', '-']);
    let payload = |digits: &str| u128::from_str_radix(digits.strip_suffix(')')?, 16).ok();
    let magnitude = match unsigned.split_once("(0x") {
        Some(("nan", digits)) => F::qnan(Some(payload(digits)?)),
        Some(("snan", digits)) => F::snan(Some(payload(digits)?)),
        _ if unsigned == "qnan" => F::NAN,
        _ => {
            let parsed = F::from_str_r(unsigned, rustc_apfloat::Round::NearestTiesToEven).ok()?;
            (!parsed.status.contains(Status::OVERFLOW)).then_some(parsed.value)?
        }
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}

/// The bits of a double that the format holds exactly or, after a letter, the format's own.
fn old_hexadecimal(hex: &str, format: Float) -> Option<u128> {
    let double = match (hex.split_at_checked(1)?, format) {
        (("H", digits), Float::Half) | (("R", digits), Float::BFloat) => {
            return u16::from_str_radix(digits, 16).ok().map(u128::from);
        }
        (("K", digits), Float::X86Fp80) => {
            return u128::from_str_radix(digits, 16).ok().filter(|bits| bits >> 80 == 0);
        }
        // These two are written with the low word first.
        (("L", digits), Float::Fp128) | (("M", digits), Float::PpcFp128) => {
            return u128::from_str_radix(digits, 16).ok().map(|bits| bits.rotate_left(64));
        }
        _ => u64::from_str_radix(hex, 16).ok()?,
    };
    let bits = match format {
        Float::Double => double,
        Float::Single => narrow(double, 8, 23)?,
        Float::Half => narrow(double, 5, 10)?,
        Float::BFloat => narrow(double, 8, 7)?,
        Float::X86Fp80 | Float::Fp128 | Float::PpcFp128 => return None,
    };
    Some(u128::from(bits))
}

/// A double in a narrower IEEE format, unless that would round it.
fn narrow(double: u64, exponent_bits: u32, fraction_bits: u32) -> Option<u64> {
    let sign = (double >> 63) << (exponent_bits + fraction_bits);
    let fraction = double & ((1 << 52) - 1);
    let infinite = (1i64 << exponent_bits) - 1;
    let (exponent, significand, extra_shift) = match (double >> 52) as i64 & 0x7ff {
        0 => return (fraction == 0).then_some(sign),
        0x7ff => (infinite, fraction, 0),
        biased => match biased - 1023 + infinite / 2 {
            exponent if exponent >= infinite => return None,
            exponent @ 1.. => (exponent, fraction, 0),
            subnormal => (0, fraction | 1 << 52, (1 - subnormal) as u32),
        },
    };
    let shift = 52 - fraction_bits + extra_shift;
    (significand.trailing_zeros() >= shift)
        .then(|| sign | (exponent as u64) << fraction_bits | significand >> shift)
}
