//! Shifts by an amount that is only partly known.

use crate::dag::{Flags, Opcode};
use crate::known_bits::{Known, KnownBits};
use crate::support::bits::Word;

/// The known bits of a shift amount of any width. All bits from 31 up are gathered in bit 31.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Amount {
    /// The known ones, which are also the least amount.
    pub least: u32,
    /// The unknown bits.
    pub free: u32,
}

impl Amount {
    const HUGE: u32 = 1 << 31;

    pub fn of<W: Word>(known: &Known<W>) -> Self {
        let gather =
            |bits: &W| bits.low_limbs()[0] as u32 | if bits.lshr(31).is_zero() { 0 } else { Self::HUGE };
        let least = gather(&known.one);
        Self { least, free: gather(&known.unknown_mask()) & !least }
    }

    pub fn of_any(known: &KnownBits) -> Self {
        crate::support::bits::with_word!(known.width(), W => Self::of(&known.get::<W>()))
    }

    pub fn most(self) -> u32 {
        self.least | self.free
    }

    /// What the results of all amounts up to `limit` share; `None` if there is no such amount.
    ///
    /// Shifts compose, and commute with intersection, so each unknown bit of the amount costs one
    /// step and not a doubling. From the top bit down, `highest` takes every bit that the limit
    /// allows, and `lower` stands for the amounts that left one out, and are free from there on.
    pub fn spread<W: Word>(
        self,
        a: &Known<W>,
        limit: u32,
        shift: impl Fn(&Known<W>, u32) -> Known<W>,
    ) -> Option<Known<W>> {
        let mut room = limit.checked_sub(self.least)?;
        let mut highest = shift(a, self.least);
        if self.free == 0 {
            return Some(highest);
        }
        let mut free = self.free & u32::MAX.unbounded_shr(room.leading_zeros());
        let mut lower: Option<Known<W>> = None;
        while let Some(index) = free.checked_ilog2() {
            let step = 1 << index;
            free -= step;
            lower = lower.map(|lower| shift(&lower, step).intersect_with(lower));
            if step <= room {
                room -= step;
                lower = Some(lower.map_or(highest.clone(), |lower| lower.intersect_with(highest.clone())));
                highest = shift(&highest, step);
            }
        }
        Some(lower.map_or(highest.clone(), |lower| lower.intersect_with(highest)))
    }
}

pub(crate) fn shl<W: Word>(a: &Known<W>, amount: Amount, flags: Flags) -> Known<W> {
    let width = a.width;
    let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
    let mut limit = width - 1;
    if nuw {
        limit = limit.min(a.max_leading_zeros().saturating_sub(nsw.into()));
    }
    if nsw {
        limit = limit.min(a.max_leading_zeros().max(a.not().max_leading_zeros()) - 1);
    }
    let Some(known) = amount.spread(a, limit, Known::shl) else { return Known::poison(width) };
    if !nsw {
        return known;
    }
    // The bits that every amount moves through the sign all equal it.
    let passed = W::high_mask(amount.least + 1, width);
    if !a.zero.and(&passed).is_zero() || nuw && amount.least > 0 {
        known.with_zeros(&W::sign_mask(width))
    } else if !a.one.and(&passed).is_zero() {
        known.with_ones(&W::sign_mask(width))
    } else {
        known
    }
}

/// The largest right shift that is not poison.
fn right_limit<W: Word>(a: &Known<W>, exact: bool) -> u32 {
    if exact { a.max_trailing_zeros().min(a.width - 1) } else { a.width - 1 }
}

pub(crate) fn lshr<W: Word>(a: &Known<W>, amount: Amount, exact: bool) -> Known<W> {
    amount.spread(a, right_limit(a, exact), Known::lshr).unwrap_or_else(|| Known::poison(a.width))
}

pub(crate) fn ashr<W: Word>(a: &Known<W>, amount: Amount, exact: bool) -> Known<W> {
    amount.spread(a, right_limit(a, exact), Known::ashr).unwrap_or_else(|| Known::poison(a.width))
}

pub(crate) fn shift<W: Word>(opcode: Opcode, a: &Known<W>, amount: Amount, flags: Flags) -> Known<W> {
    match opcode {
        Opcode::Shl => shl(a, amount, flags),
        Opcode::Srl => lshr(a, amount, flags.contains(Flags::EXACT)),
        _ => ashr(a, amount, flags.contains(Flags::EXACT)),
    }
}

/// The high half of `high` and `low` together, shifted left by at most their width.
pub(crate) fn funnel<W: Word>(high: &Known<W>, low: &Known<W>, amount: u32) -> Known<W> {
    super::or(&high.shl(amount), &low.lshr(high.width - amount))
}
