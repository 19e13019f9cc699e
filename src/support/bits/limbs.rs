//! Numbers as slices of 64-bit limbs, least significant first: the form in which they are stored.

use smallvec::{SmallVec, smallvec};

pub(crate) type Limbs = SmallVec<[u64; 2]>;

/// Enough clear limbs for `width` bits.
pub(crate) fn zeroed(width: u32) -> Limbs {
    smallvec![0; width.div_ceil(64) as usize]
}

/// The 64 bits from bit `offset` up; bits past the end are zero.
pub(crate) fn window(limbs: &[u64], offset: u32) -> u64 {
    let limb = |index: u32| u128::from(limbs.get(index as usize).copied().unwrap_or(0));
    ((limb(offset / 64) | limb(offset / 64 + 1) << 64) >> (offset % 64)) as u64
}

/// Sets the bits of `target` from `to` up that are set among `count` bits of `source` from `from` up.
pub(crate) fn copy_bits(target: &mut [u64], to: u32, source: &[u64], from: u32, count: u32) {
    let mut done = 0;
    while done < count {
        let position = to + done;
        let step = (64 - position % 64).min(count - done);
        let bits = window(source, from + done) & u64::MAX >> (64 - step);
        target[position as usize / 64] |= bits << (position % 64);
        done += step;
    }
}

/// The number modulo `divisor`, which is not zero.
pub(crate) fn remainder(limbs: &[u64], divisor: u32) -> u32 {
    let step = |rest: u128, &limb: &u64| (rest << 64 | u128::from(limb)) % u128::from(divisor);
    limbs.iter().rev().fold(0, step) as u32
}

/// The number, or `limit` if that is less.
pub(crate) fn at_most(limbs: &[u64], limit: u32) -> u32 {
    if limbs[1..].iter().any(|&limb| limb != 0) { limit } else { limbs[0].min(limit.into()) as u32 }
}

/// The whole product, by long multiplication.
pub(super) fn product(a: &[u64], b: &[u64]) -> Limbs {
    let mut product: Limbs = smallvec![0; a.len() + b.len()];
    for (row, &x) in a.iter().enumerate() {
        let mut carry = 0;
        for (sum, &y) in product[row..].iter_mut().zip(b) {
            (*sum, carry) = x.carrying_mul_add(y, *sum, carry);
        }
        product[row + b.len()] = carry;
    }
    product
}

/// Long division, which leaves the remainder in `rest`. The divisor's top bit is set, and the top
/// limb of `rest` is zero.
pub(super) fn divide(rest: &mut [u64], divisor: &[u64]) -> Limbs {
    let top = divisor.len();
    let mut quotient: Limbs = smallvec![0; rest.len() - top];
    for (place, digit) in quotient.iter_mut().enumerate().rev() {
        let part = &mut rest[place..=place + top];
        // The leading limbs give a digit that is too large by at most two.
        let leading = u128::from(part[top]) << 64 | u128::from(part[top - 1]);
        *digit = u64::try_from(leading / u128::from(divisor[top - 1])).unwrap_or(u64::MAX);
        let mut is_negative = false;
        for (limb, taken) in part.iter_mut().zip(product(&[*digit], divisor)) {
            (*limb, is_negative) = limb.borrowing_sub(taken, is_negative);
        }
        while is_negative {
            *digit -= 1;
            let mut carry = false;
            for (limb, &restored) in part.iter_mut().zip(divisor.iter().chain(&[0])) {
                (*limb, carry) = limb.carrying_add(restored, carry);
            }
            is_negative = !carry;
        }
    }
    quotient
}

/// Replaces the number by `number * factor + addend`, dropping what overflows.
pub(crate) fn scale_and_add(limbs: &mut [u64], factor: u64, addend: u64) {
    let mut carry = addend;
    for limb in limbs {
        (*limb, carry) = limb.carrying_mul(factor, carry);
    }
}
