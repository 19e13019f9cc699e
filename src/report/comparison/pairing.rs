//! Decides which access on one side of a comparison corresponds to which on the other.
//!
//! Two settings of one text are paired by address first. Otherwise there is no key that names an access: an
//! unfolded one does not show its offset, and assembly is in the scheduler's order. Those are grouped by what
//! both sides do show, and each group is paired so as to claim the fewest gains and losses. What counts is
//! bytes: an access that was merged or split is paired with each of its pieces.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::addresses::{self, Paired};
use crate::report::{Access, AccessKind};
use crate::targets::{Form, Space};

/// Whether line numbers mean the same on both sides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sources<'a> {
    /// Both sides are one input. This holds the constant part of each access's address, for each side.
    Same([&'a [i64]; 2]),
    Different,
}

/// Accesses of different classes are never paired.
type Class = (AccessKind, Space);

/// Assembly cannot tell global, constant, flat and buffer memory apart, so those are one class.
fn class(access: &Access) -> Class {
    match access.space {
        space @ (Space::Private | Space::Local | Space::Region) => (access.kind, space),
        _ if access.form == Form::Smem => (access.kind, Space::Constant),
        _ => (access.kind, Space::Global),
    }
}

/// The index of an access on each side, or `None` where that side lacks it.
pub(super) type Pair = [Option<usize>; 2];

/// The pair that has the index `own` on `side`, and `other` on the opposite side.
pub(super) fn ordered(side: usize, own: usize, other: usize) -> Pair {
    if side == 0 { [Some(own), Some(other)] } else { [Some(other), Some(own)] }
}

/// Puts every access in a pair, in the order of the second side.
pub(crate) fn pair(before: &[Access], after: &[Access], sources: Sources) -> Vec<Pair> {
    let sides = [before, after];
    let lines = sides.map(ir_lines);
    // An edit moves lines. If both sides have as many lines with accesses, the nth matches the nth.
    let site = |side: usize, access: &Access| match sources {
        Sources::Same(_) => access.line.unwrap_or(0) as usize,
        Sources::Different if lines[0].len() != lines[1].len() => 0,
        Sources::Different => lines[side].partition_point(|&line| Some(line) < access.line),
    };
    let Paired { mut pairs, unfilled } = match sources {
        Sources::Same(offsets) => addresses::pair(sides, offsets),
        Sources::Different => Paired::default(),
    };
    let mut groups: BTreeMap<(usize, Class), [Vec<usize>; 2]> = BTreeMap::new();
    for (side, accesses) in sides.iter().enumerate() {
        let mut is_paired = vec![false; accesses.len()];
        pairs.iter().filter_map(|pair| pair[side]).for_each(|index| is_paired[index] = true);
        for (index, access) in accesses.iter().enumerate().filter(|&(index, _)| !is_paired[index]) {
            groups.entry((site(side, access), class(access))).or_default()[side].push(index);
        }
    }
    for group in groups.values_mut() {
        let pairs = &mut pairs;
        take_equal(group, pairs, |side, index| {
            let access = &sides[side][index];
            (access.bytes, access.imm, access.form, access.reason.filter(|_| sources != Sources::Different))
        });
        take_equal(group, pairs, |side, index| (sides[side][index].bytes, sides[side][index].imm));
        take_equal(group, pairs, |side, index| (sides[side][index].bytes, sides[side][index].is_folded()));
        take_equal(group, pairs, |side, index| sides[side][index].bytes);
    }
    // A merged store comes from several lines, so pieces are sought across all groups.
    let mut left = [0, 1].map(|side| groups.values().flat_map(|group| group[side].iter().copied()).collect());
    take_pieces(sides, 0, &unfilled[0], &mut left, &mut pairs);
    take_pieces(sides, 1, &unfilled[1], &mut left, &mut pairs);
    for mut group in groups.into_values() {
        (0..2).for_each(|side| group[side].retain(|index| left[side].contains(index)));
        take_equal(&mut group, &mut pairs, |side, index| sides[side][index].is_folded());
        let [old, new] = &group;
        pairs.extend((0..old.len().max(new.len())).map(|at| [old.get(at).copied(), new.get(at).copied()]));
    }
    pairs.sort_by_key(|&[old, new]| (new.is_none(), new, old));
    pairs
}

/// Pairs each unpaired or `unfilled` access of `side` with narrower accesses of the other side, up to its
/// size. It prefers a piece at the next offset, then one that is folded or unfolded like itself, then any.
fn take_pieces(
    sides: [&[Access]; 2],
    side: usize,
    unfilled: &[(usize, u32)],
    left: &mut [BTreeSet<usize>; 2],
    pairs: &mut Vec<Pair>,
) {
    let others = sides[1 - side];
    let offset_key =
        |index: usize| (class(&others[index]), Some(others[index].imm), false, others[index].bytes, index);
    let folding_key =
        |index: usize| (class(&others[index]), None, others[index].is_folded(), others[index].bytes, index);
    let mut free: BTreeSet<_> =
        left[1 - side].iter().flat_map(|&index| [offset_key(index), folding_key(index)]).collect();
    let mut wholes =
        Vec::from_iter(left[side].iter().map(|&index| (index, 0)).chain(unfilled.iter().copied()));
    wholes.sort_by_key(|&(index, _)| Reverse(sides[side][index].bytes));
    for (index, mut filled) in wholes {
        let whole = &sides[side][index];
        loop {
            let most = (whole.bytes - filled).min(whole.bytes.saturating_sub(1));
            let next = whole.imm.saturating_add(filled.into());
            let wanted = [(Some(next), false), (None, whole.is_folded()), (None, !whole.is_folded())];
            let found = wanted.into_iter().filter(|_| most > 0).find_map(|(imm, is_folded)| {
                free.range(
                    (class(whole), imm, is_folded, 1, 0)..=(class(whole), imm, is_folded, most, usize::MAX),
                )
                .next()
            });
            let Some(&(.., bytes, piece)) = found else { break };
            free.remove(&offset_key(piece));
            free.remove(&folding_key(piece));
            left[1 - side].remove(&piece);
            left[side].remove(&index);
            pairs.push(ordered(side, index, piece));
            filled += bytes;
        }
    }
}

/// The distinct lines of IR that accesses come from. Only the model knows them.
fn ir_lines(accesses: &[Access]) -> Vec<u32> {
    let mut lines: Vec<_> = accesses.iter().filter_map(|access| access.reason.and(access.line)).collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}

/// Moves accesses with equal keys from the group to `pairs`, earliest first.
fn take_equal<K: Ord>(group: &mut [Vec<usize>; 2], pairs: &mut Vec<Pair>, key: impl Fn(usize, usize) -> K) {
    let [mut old, mut new] = [0, 1].map(|side| {
        let mut indices = std::mem::take(&mut group[side]);
        indices.sort_by_key(|&index| key(side, index));
        indices.into_iter().peekable()
    });
    while let (Some(&first), Some(&second)) = (old.peek(), new.peek()) {
        match key(0, first).cmp(&key(1, second)) {
            std::cmp::Ordering::Less => group[0].extend(old.next()),
            std::cmp::Ordering::Greater => group[1].extend(new.next()),
            std::cmp::Ordering::Equal => pairs.push([old.next(), new.next()]),
        }
    }
    group[0].extend(old);
    group[1].extend(new);
    group.iter_mut().for_each(|indices| indices.sort_unstable());
}
