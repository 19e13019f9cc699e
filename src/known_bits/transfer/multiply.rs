//! Products: leading zeros from the largest factors, and low bits from the factors' low bits.

use crate::known_bits::Known;
use crate::support::bits::Word;

/// The unbroken run of known bits at the low end of a factor.
struct Tail<W> {
    value: W,
    length: u32,
    zeros: u32,
}

impl<W: Word> Tail<W> {
    /// The run of a constant goes on into its extension, for as long as any product.
    fn of(a: &Known<W>) -> Self {
        let endless = |count| if count == a.width { 2 * a.width } else { count };
        let length = a.known_mask().low_ones(a.width);
        let value = a.one.and(&W::low_mask(length, a.width));
        Self { value, length: endless(length), zeros: endless(a.min_trailing_zeros()) }
    }

    /// How many low bits of the product the tails settle. What one tail leaves out is a multiple
    /// of two to its length, and is multiplied by the other factor with its trailing zeros.
    fn settles(&self, other: &Self) -> u32 {
        (self.length + other.zeros).min(other.length + self.zeros)
    }
}

pub(crate) fn mul<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    let width = a.width;
    let (x, y) = (Tail::of(a), Tail::of(b));
    let low = Known::masked(&x.value.times(&y.value, width), &W::low_mask(x.settles(&y), width), width);
    let (most, overflow) = a.max().full_product(&b.max(), width);
    if overflow.is_zero() { low.with_zeros(&most.mask_above(width)) } else { low }
}

/// The product of a value with itself. The square of an odd number is one modulo eight.
pub(crate) fn square<W: Word>(a: &Known<W>) -> Known<W> {
    let zeros = a.min_trailing_zeros();
    let clear = if zeros == a.max_trailing_zeros() { 0b110 } else { 0b010 };
    mul(a, a).with_zeros(&W::small(clear, a.width).shl(2 * zeros, a.width))
}

pub(crate) fn mulhu<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    let high = |x: &W, y: &W| x.full_product(y, a.width).1;
    settled_high_half(a, b, high).with_zeros(&high(&a.max(), &b.max()).mask_above(a.width))
}

pub(crate) fn mulhs<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    if a.is_non_negative() && b.is_non_negative() {
        return mulhu(a, b);
    }
    settled_high_half(a, b, |x, y| x.signed_high_product(y, a.width))
}

fn settled_high_half<W: Word>(a: &Known<W>, b: &Known<W>, high: impl Fn(&W, &W) -> W) -> Known<W> {
    let (x, y) = (Tail::of(a), Tail::of(b));
    match x.settles(&y).saturating_sub(a.width) {
        0 => Known::unknown(a.width),
        settled => Known::masked(&high(&x.value, &y.value), &W::low_mask(settled, a.width), a.width),
    }
}
