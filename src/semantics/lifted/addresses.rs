//! One flat address for each byte of every space.
//!
//! Global memory lies below 2^47, and its top holds what the function can only read. Each other memory is an aperture
//! above that.

use super::{Lifted, unknown};
use crate::dag::{CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION};
use crate::semantics::terms::term::Term;

pub(super) const GLOBAL_BITS: u32 = 47;

/// A symbol lies at a multiple of 2^32 above one of these.
pub(super) const VARIABLES: u64 = 0x7000 << 32;
pub(super) const CONSTANTS: u64 = 0x7800 << 32;
pub(super) const MOST_SYMBOLS: u64 = 0x400;
const RESULTS: u64 = 0x7c00 << 32;
pub(super) const OFFSET_TABLE: u64 = 0x7d00 << 32;
pub(super) const KERNEL_ARGUMENTS: u64 = 0x7d01 << 32;
pub(super) const IMPLICIT_ARGUMENTS: u64 = 0x7d02 << 32;
pub(super) const DISPATCH_PACKET: u64 = 0x7d03 << 32;
pub(super) const QUEUE: u64 = 0x7d04 << 32;

/// The high half of the flat addresses of one memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aperture {
    Local = 0x1_0000,
    Private = 0x2_0000,
    Region = 0x3_0000,
}

impl Aperture {
    pub const ALL: [Self; 3] = [Self::Local, Self::Private, Self::Region];

    pub fn of(space: u32) -> Option<Self> {
        [LOCAL, PRIVATE, REGION].iter().position(|&it| it == space).map(|at| Self::ALL[at])
    }

    pub fn base(self) -> u64 {
        (self as u64) << 32
    }

    pub fn flat(self, offset: Term) -> Term {
        offset.terms.constant(self as u32, 32).above(offset.resized(32))
    }

    pub fn has(self, address: Term) -> Term {
        let high = address.field(32, 32);
        high.equals(high.like(self as u32))
    }

    /// The aperture and the offset of an address that is plainly in one.
    pub fn split(address: Term) -> Option<(Self, Term)> {
        let high = address.field(32, 32).as_constant()?;
        Some((Self::ALL.into_iter().find(|&it| it as u128 == high)?, address.field(0, 32)))
    }
}

/// The flat address of a pointer. `high_bits` are those of a constant pointer of 32 bits.
pub(super) fn flat(pointer: Term, space: u32, high_bits: u32) -> Lifted<Term> {
    match (space, Aperture::of(space)) {
        (_, Some(aperture)) => Ok(aperture.flat(pointer)),
        (FLAT | GLOBAL | CONSTANT, _) => Ok(pointer),
        (CONSTANT_32_BIT, _) => Ok(pointer.terms.constant(high_bits, 32).above(pointer)),
        _ => unknown(format_args!("address space {space}")),
    }
}

/// An address within an aperture stays there.
pub(crate) fn plus<'t>(address: Term<'t>, bytes: Term<'t>) -> Term<'t> {
    Aperture::split(address)
        .map_or_else(|| address + bytes, |(aperture, offset)| aperture.flat(offset + bytes.resized(32)))
}

/// How far `address` lies above `start`, with wrapping.
pub(crate) fn distance<'t>(address: Term<'t>, start: Term<'t>) -> Term<'t> {
    let difference = |a: Term<'t>, b: Term<'t>| {
        let [(own, offset), (other, start)] = [a, b].map(Term::base_and_offset);
        if own == other { offset - start } else { a - b }
    };
    match (Aperture::split(address), Aperture::split(start)) {
        (Some((own, offset)), Some((other, start))) if own == other => difference(offset, start).resized(64),
        (Some(_), Some(_)) => address.like(-1),
        _ => difference(address, start),
    }
}

pub(super) fn is_global(address: Term) -> Term {
    address.field(GLOBAL_BITS, 64 - GLOBAL_BITS).is_zero()
}

pub(crate) fn is_read_only(address: Term) -> Term {
    let top = address.field(43, 21);
    top.equals(top.like(CONSTANTS >> 43))
}

pub(super) fn results_of_call(calls: Term) -> Term {
    let calls = calls.resized(64);
    calls * calls.like(1 << 24) + calls.like(RESULTS)
}
