//! Floats of 32 and 64 bits, rounded to the nearest. Integer division is expanded into these.

use super::term::Term;
use crate::support::bits::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Float {
    Add,
    Mul,
    Fma,
    /// The hardware's reciprocal may be off by one place. This is the exact one.
    Reciprocal,
    Trunc,
    /// To a float of another width.
    Convert,
    FromSigned,
    FromUnsigned,
    /// These two saturate, and take NaN to zero.
    ToSigned,
    ToUnsigned,
    /// One of [`EQUAL`], [`GREATER`], [`LESS`] and [`UNORDERED`].
    Relation,
}

pub(crate) const EQUAL: u8 = 1;
pub(crate) const GREATER: u8 = 2;
pub(crate) const LESS: u8 = 4;
pub(crate) const UNORDERED: u8 = 8;

impl Float {
    /// The result of `to` bits, for operands of `from` bits.
    pub fn compute(self, operands: [u128; 3], from: u32, to: u32) -> u128 {
        let [a, b, c] = operands.map(|bits| {
            if from == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
        });
        let (unsigned, signed) = (operands[0], operands[0].sext_from(from, 128) as i128);
        // A sum, a product or a quotient of single floats rounds to the same whether or not it is a double first.
        let (single, double) = match self {
            Self::Add => ((a + b) as f32, a + b),
            Self::Mul => ((a * b) as f32, a * b),
            Self::Fma => ((a as f32).mul_add(b as f32, c as f32), a.mul_add(b, c)),
            Self::Reciprocal => (a.recip() as f32, a.recip()),
            Self::Trunc => (a.trunc() as f32, a.trunc()),
            Self::Convert => (a as f32, a),
            Self::FromSigned => (signed as f32, signed as f64),
            Self::FromUnsigned => (unsigned as f32, unsigned as f64),
            Self::ToSigned => {
                return (a as i128).clamp(i128::MIN >> (128 - to), i128::MAX >> (128 - to)) as u128;
            }
            Self::ToUnsigned => return (a as u128).min(u128::all_ones(to)),
            Self::Relation => {
                return a
                    .partial_cmp(&b)
                    .map_or(UNORDERED, |it| [LESS, EQUAL, GREATER][(it as i8 + 1) as usize])
                    .into();
            }
        };
        if to == 32 { single.to_bits().into() } else { double.to_bits().into() }
    }

    /// This operation, with a result as wide as its first operand.
    pub fn of<'t>(self, operands: &[Term<'t>]) -> Term<'t> {
        self.to(operands[0].width(), operands)
    }

    pub fn to<'t>(self, width: u32, operands: &[Term<'t>]) -> Term<'t> {
        let mut operands = operands.to_vec();
        // Equal terms are shared, so two sums or products are seen to be equal in either order.
        if matches!(self, Self::Add | Self::Mul | Self::Fma) {
            operands[..2].sort_by_key(|it| it.index);
        }
        operands[0].terms.float(self, &operands, width)
    }
}

pub(crate) fn negated(float: Term) -> Term {
    float ^ float.signed_min()
}

pub(crate) fn absolute(float: Term) -> Term {
    float & !float.signed_min()
}

/// Whether two floats are in one of the `relations`.
pub(crate) fn are_related<'t>(a: Term<'t>, relations: u8, b: Term<'t>) -> Term<'t> {
    let relation = Float::Relation.to(4, &[a, b]);
    !(relation & relation.like(relations)).is_zero()
}

/// Whether a float is a NaN or a denormal, of which the mode and the instruction decide what becomes.
pub(crate) fn is_irregular(float: Term) -> Term {
    let (size, fraction) = (absolute(float), if float.width() == 32 { 23 } else { 52 });
    let least_normal = size.like(1_i64 << fraction);
    !size.is_zero() & size.is_below(least_normal) | (size.signed_min() - least_normal).is_below(size)
}
