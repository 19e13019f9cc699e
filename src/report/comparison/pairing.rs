//! Which access on one side is which on the other.
//!
//! The model lists the accesses of a line of IR by address, so two settings that move the same bytes are paired
//! in that order. Otherwise there is no key that names an access: an unfolded one does not show its offset, and
//! assembly is in the scheduler's order. Those are grouped by what both sides do show, and each group is paired so
//! as to claim the fewest gains and losses. What counts is bytes: an access that was merged or split is paired
//! with each of its pieces.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::report::{Access, AccessKind};
use crate::target::{Form, Space};

/// Whether line numbers mean the same on both sides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sources {
    Same,
    Different,
}

/// Accesses of different classes are never paired.
type Class = (AccessKind, Space);

/// Assembly cannot tell global, constant, flat and buffer memory apart, so those are one class.
fn class(access: &Access) -> Class {
    match access.space.unwrap_or(Space::Private) {
        space @ (Space::Private | Space::Local | Space::Region) => (access.kind, space),
        _ if access.form == Form::Smem => (access.kind, Space::Constant),
        _ => (access.kind, Space::Global),
    }
}

/// An index into each side.
type Pair = [Option<usize>; 2];

/// Puts every access in a pair, in the order of the second side.
pub(crate) fn pair(before: &[Access], after: &[Access], sources: Sources) -> Vec<Pair> {
    let sides = [before, after];
    let lines = sides.map(ir_lines);
    // An edit moves lines, but if as many instructions remain, the nth is still the nth.
    let site = |side: usize, access: &Access| match sources {
        Sources::Same => access.line.unwrap_or(0) as usize,
        Sources::Different if lines[0].len() != lines[1].len() => 0,
        Sources::Different => lines[side].partition_point(|&line| Some(line) < access.line),
    };
    let mut groups: BTreeMap<(usize, Class), [Vec<usize>; 2]> = BTreeMap::new();
    for (side, accesses) in sides.iter().enumerate() {
        for (index, access) in accesses.iter().enumerate() {
            groups.entry((site(side, access), class(access))).or_default()[side].push(index);
        }
    }
    let mut pairs = Vec::with_capacity(after.len());
    for group in groups.values_mut() {
        let pairs = &mut pairs;
        if let Some(by_address) = (sources == Sources::Same).then(|| pair_by_address(sides, group)).flatten()
        {
            pairs.extend(by_address);
            *group = Default::default();
        }
        take_equal(group, pairs, |side, index| {
            let access = &sides[side][index];
            (access.bytes, access.imm, access.form, access.reason.filter(|_| sources == Sources::Same))
        });
        take_equal(group, pairs, |side, index| (sides[side][index].bytes, sides[side][index].imm));
        take_equal(group, pairs, |side, index| (sides[side][index].bytes, sides[side][index].is_folded()));
        take_equal(group, pairs, |side, index| sides[side][index].bytes);
    }
    // Merged stores come from several lines.
    let mut left = [0, 1].map(|side| groups.values().flat_map(|group| group[side].iter().copied()).collect());
    take_pieces(sides, 0, &mut left, &mut pairs);
    take_pieces(sides, 1, &mut left, &mut pairs);
    for mut group in groups.into_values() {
        (0..2).for_each(|side| group[side].retain(|index| left[side].contains(index)));
        take_equal(&mut group, &mut pairs, |side, index| sides[side][index].is_folded());
        let [old, new] = &group;
        pairs.extend((0..old.len().max(new.len())).map(|at| [old.get(at).copied(), new.get(at).copied()]));
    }
    pairs.sort_by_key(|&[old, new]| (new.is_none(), new, old));
    pairs
}

/// Lays both sides' bytes end to end, and pairs what overlaps. None unless each access lies within one of the
/// other side or is made of whole ones, all of its origin.
fn pair_by_address(sides: [&[Access]; 2], group: &[Vec<usize>; 2]) -> Option<Vec<Pair>> {
    let (mut pairs, mut next) = (Vec::new(), [0, 0]);
    let take = |side: usize, next: &mut [usize; 2]| {
        next[side] += 1;
        group[side].get(next[side] - 1).map(|&index| (index, &sides[side][index]))
    };
    while next[0] < group[0].len() || next[1] < group[1].len() {
        let mut pair = [take(0, &mut next)?, take(1, &mut next)?];
        let narrow = usize::from(pair[1].1.bytes < pair[0].1.bytes);
        let mut left = pair[1 - narrow].1.bytes;
        loop {
            left = left.checked_sub(pair[narrow].1.bytes).filter(|_| pair[0].1.origin == pair[1].1.origin)?;
            pairs.push(pair.map(|(index, _)| Some(index)));
            if left == 0 {
                break;
            }
            pair[narrow] = take(narrow, &mut next)?;
        }
    }
    Some(pairs)
}

/// Pairs each access that is left on `side` with narrower ones of the other side, up to its size:
/// those that lie where it does, or else those that fold as it does, or else any.
fn take_pieces(sides: [&[Access]; 2], side: usize, left: &mut [BTreeSet<usize>; 2], pairs: &mut Vec<Pair>) {
    let others = sides[1 - side];
    let place =
        |index: usize| (class(&others[index]), Some(others[index].imm), false, others[index].bytes, index);
    let fold_class =
        |index: usize| (class(&others[index]), None, others[index].is_folded(), others[index].bytes, index);
    let mut free: BTreeSet<_> =
        left[1 - side].iter().flat_map(|&index| [place(index), fold_class(index)]).collect();
    let mut wholes = Vec::from_iter(left[side].iter().copied());
    wholes.sort_by_key(|&index| Reverse(sides[side][index].bytes));
    for index in wholes {
        let (whole, mut filled) = (&sides[side][index], 0);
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
            free.remove(&place(piece));
            free.remove(&fold_class(piece));
            left[1 - side].remove(&piece);
            left[side].remove(&index);
            pairs.push(if side == 0 { [Some(index), Some(piece)] } else { [Some(piece), Some(index)] });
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
