//! Pairs by address the accesses of one input under two settings, where the model knows each offset.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::{Pair, ordered};
use crate::dag::Origin;
use crate::report::{Access, AccessKind};
use crate::targets::Space;

/// Identifies the instruction behind an access: its line, kind and space, and whether it is of the frame.
type Instruction = (Option<u32>, AccessKind, Space, bool);

fn instruction(access: &Access) -> Instruction {
    (access.line, access.kind, access.space, access.origin == Some(Origin::Frame))
}

#[derive(Default)]
pub(super) struct Paired {
    pub pairs: Vec<Pair>,
    /// For each side, the accesses that their paired pieces cover only in part, with the bytes covered.
    pub unfilled: [Vec<(usize, u32)>; 2],
}

/// Pairs accesses that have the same instruction, offset and size, and then pairs each remaining access with
/// the narrower ones that lie within it. `offsets` has the constant part of each address.
pub(super) fn pair(sides: [&[Access]; 2], offsets: [&[i64]; 2]) -> Paired {
    let mut by_address: BTreeMap<_, [Vec<usize>; 2]> = BTreeMap::new();
    for side in 0..2 {
        for (index, (access, &offset)) in sides[side].iter().zip(offsets[side]).enumerate() {
            by_address.entry((instruction(access), offset, access.bytes)).or_default()[side].push(index);
        }
    }
    let (mut paired, mut left) = (Paired::default(), [BTreeSet::new(), BTreeSet::new()]);
    for ((instruction, offset, bytes), both) in by_address {
        match &both {
            [old, new] if old.len() == new.len() => {
                paired.pairs.extend(old.iter().zip(new).map(|(&old, &new)| [Some(old), Some(new)]));
            }
            _ => (0..2).for_each(|side| {
                left[side].extend(both[side].iter().map(|&at| (instruction, offset, bytes, at)))
            }),
        }
    }
    for side in 0..2 {
        for whole @ (instruction, start, bytes, index) in left[side].clone() {
            let (end, mut next, mut filled) = (start.saturating_add(bytes.into()), start, 0);
            while let Some(&piece @ (_, offset, size, other)) =
                left[1 - side].range((instruction, next, 0, 0)..(instruction, end, 0, 0)).next()
                && size < bytes
                && i64::from(size) <= end - offset
            {
                left[1 - side].remove(&piece);
                left[side].remove(&whole);
                paired.pairs.push(ordered(side, index, other));
                (next, filled) = (offset + i64::from(size), filled + size);
            }
            paired.unfilled[side].extend((1..bytes).contains(&filled).then_some((index, filled)));
        }
    }
    paired
}
