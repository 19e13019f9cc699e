//! What each operation computes, on big integers that share no code with the crate.

use bitdag::dag::{Flags, Opcode, Predicate};
use bitdag::known_bits::KnownBits;
use fastrand::Rng;
use num_bigint::{BigInt, Sign};

pub fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

pub fn wrapped(value: BigInt, width: u32) -> BigInt {
    value & (power(width) - 1)
}

/// The low `width` bits, read as a signed number.
pub fn signed(value: &BigInt, width: u32) -> BigInt {
    wrapped(value + power(width - 1), width) - power(width - 1)
}

pub fn sign_bits(value: &BigInt, width: u32) -> u32 {
    let value = signed(value, width);
    width - if value.sign() == Sign::Minus { !value } else { value }.bits() as u32
}

pub fn words(value: &BigInt) -> Vec<u64> {
    value.to_u64_digits().1
}

pub fn matches(known: &KnownBits, value: &BigInt) -> bool {
    (0..known.width()).all(|index| known.bit(index).is_none_or(|bit| bit == value.bit(index.into())))
}

/// A value with runs of equal bits, so that carries go far and comparisons are close.
pub fn random_value(rng: &mut Rng, width: u32) -> BigInt {
    let noise =
        (0..width.div_ceil(64)).fold(BigInt::ZERO, |value, _| value << 64 | BigInt::from(rng.u64(..)));
    let (high, low) = (rng.u32(..width), rng.u32(..width));
    let value = match rng.u32(..6) {
        0 => BigInt::from(rng.u32(..5)),
        1 => power(high),
        2 => power(high) - power(low),
        3 => wrapped(noise, high + 1),
        4 => wrapped(noise, high + 1) << low,
        _ => noise,
    };
    wrapped(if rng.u32(..4) == 0 { !value } else { value }, width)
}

pub fn compare(predicate: Predicate, a: &BigInt, b: &BigInt, width: u32) -> bool {
    use Predicate::*;
    let (x, y) = (signed(a, width), signed(b, width));
    match predicate {
        Eq => a == b,
        Ne => a != b,
        Ugt => a > b,
        Uge => a >= b,
        Ult => a < b,
        Ule => a <= b,
        Sgt => x > y,
        Sge => x >= y,
        Slt => x < y,
        Sle => x <= y,
    }
}

pub const PREDICATES: [Predicate; 10] = {
    use Predicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};

pub fn funnel(high: &BigInt, low: &BigInt, amount: &BigInt, is_left: bool, width: u32) -> BigInt {
    let amount = u32::try_from(amount % width).unwrap();
    wrapped((high << width | low) >> if is_left { width - amount } else { amount }, width)
}

/// The result of an operation on one value or two, which are unsigned. It is `None` for poison and
/// for undefined behaviour. An operation on one value ignores `b`.
pub fn evaluate(opcode: Opcode, flags: Flags, a: &BigInt, b: &BigInt, width: u32) -> Option<BigInt> {
    use Opcode::*;
    let (x, y) = (signed(a, width), signed(b, width));
    let amount = || u32::try_from(b).ok().filter(|&amount| amount < width);
    let promised = |unsigned: BigInt, as_signed: BigInt| {
        let wraps = flags.contains(Flags::NUW) && wrapped(unsigned.clone(), width) != unsigned
            || flags.contains(Flags::NSW) && signed(&as_signed, width) != as_signed;
        (!wraps).then_some(unsigned)
    };
    let is_inexact = |dividend: &BigInt, divisor: &BigInt| {
        flags.contains(Flags::EXACT) && dividend % divisor != BigInt::ZERO
    };
    let bits = || (0..width).map(|index| a.bit(index.into()));
    let result = match opcode {
        Add => promised(a + b, x + y)?,
        Sub => promised(a - b, x - y)?,
        Mul => promised(a * b, x * y)?,
        MulHU => (a * b) >> width,
        MulHS => (x * y) >> width,
        UDiv | URem | SDiv | SRem if *b == BigInt::ZERO => return None,
        SDiv | SRem if &x / &y == power(width - 1) => return None,
        UDiv if is_inexact(a, b) => return None,
        SDiv if is_inexact(&x, &y) => return None,
        UDiv => a / b,
        SDiv => x / y,
        URem => a % b,
        SRem => x % y,
        And => a & b,
        Or if flags.contains(Flags::DISJOINT) && a & b != BigInt::ZERO => return None,
        Or => a | b,
        Xor => a ^ b,
        Shl => promised(a << amount()?, x << amount()?)?,
        Srl | Sra if is_inexact(a, &power(amount()?)) => return None,
        Srl => a >> amount()?,
        Sra => x >> amount()?,
        Rotl | Rotr => funnel(a, a, b, opcode == Rotl, width),
        UMin => a.min(b).clone(),
        UMax => a.max(b).clone(),
        SMin => x.min(y),
        SMax => x.max(y),
        AbdU => (a - b).max(b - a),
        AbdS => (&x - &y).max(y - x),
        UAddSat => (a + b).min(power(width) - 1),
        USubSat => (a - b).max(BigInt::ZERO),
        SAddSat => (x + y).clamp(-power(width - 1), power(width - 1) - 1),
        SSubSat => (x - y).clamp(-power(width - 1), power(width - 1) - 1),
        Abs => (-&x).max(x),
        Ctpop => bits().filter(|&bit| bit).count().into(),
        Ctlz => bits().rev().take_while(|&bit| !bit).count().into(),
        Cttz => bits().take_while(|&bit| !bit).count().into(),
        BitReverse => bits().fold(BigInt::ZERO, |value, bit| value * 2 + u8::from(bit)),
        Bswap => (0..width / 8).fold(BigInt::ZERO, |value, byte| value * 256 + wrapped(a >> (8 * byte), 8)),
        _ => panic!("{opcode:?} is not modelled"),
    };
    Some(wrapped(result, width))
}
