//! Lane masks, register classes and subregister names. A 32-bit lane takes two bits of a mask.

use std::ops::Range;

pub(super) type LaneMask = u64;

const MAX_LANES: u32 = LaneMask::BITS / 2;

fn mask_of(lanes: Range<u32>) -> LaneMask {
    LaneMask::MAX >> (2 * (MAX_LANES - (lanes.end - lanes.start))) << (2 * lanes.start)
}

/// Every lane of a class, from the width in its name: `vreg_128_align2`, `sgpr_lo16`.
pub(super) fn of_class(class: &str) -> Option<LaneMask> {
    let bits: u32 = class.split('_').find_map(|part| part.strip_prefix("lo").unwrap_or(part).parse().ok())?;
    let count = bits.div_ceil(32);
    (1..=MAX_LANES).contains(&count).then(|| mask_of(0..count))
}

/// The lanes of a name like `sub1_sub2`, if it is a run.
pub(super) fn of_subregister(name: &str) -> Option<LaneMask> {
    let first = match name.split('_').next()? {
        "lo16" => 0,
        lane => lane.strip_prefix("sub")?.parse().ok().filter(|&lane| lane < MAX_LANES)?,
    };
    let in_halves = name.ends_with("hi16");
    let count = name.matches(if in_halves { "hi16" } else { "sub" }).count().min(MAX_LANES as usize);
    let run = first..first + count as u32;
    (!run.is_empty() && run.end <= MAX_LANES && name == spell(run.clone(), in_halves)).then(|| mask_of(run))
}

/// The name of the proper subregister with exactly the lanes of `mask`, if all of `class` has one.
pub(super) fn subregister(class: &str, mask: LaneMask) -> Option<String> {
    let (first, count) = (mask.trailing_zeros() / 2, mask.count_ones() / 2);
    // These lengths have only the names that TableGen makes up for them.
    let in_halves = matches!(count, 7 | 9..=12);
    let is_aligned = match class.split('_').next() {
        Some("vreg" | "areg" | "av") => true,
        Some("sreg") if class == "sreg_256" => false,
        _ => first.is_multiple_of(count.next_power_of_two().min(4)),
    };
    let run = first..first + count;
    let exists = matches!(count, 1..=12 | 16) && is_aligned && Some(mask) != of_class(class);
    (exists && mask == mask_of(run.clone())).then(|| spell(run, in_halves))
}

fn spell(run: Range<u32>, in_halves: bool) -> String {
    let part = |lane| match (in_halves, lane) {
        (false, _) => format!("sub{lane}"),
        (true, 0) => "lo16_hi16".to_owned(),
        (true, _) => format!("sub{lane}_lo16_sub{lane}_hi16"),
    };
    run.map(part).collect::<Vec<_>>().join("_")
}

/// Groups lanes so that no mask covers part of a group. The order decides the new registers' numbers.
pub(super) fn groups(masks: impl Iterator<Item = LaneMask>) -> Vec<LaneMask> {
    // Built back to front: the newest group comes first.
    let mut groups: Vec<LaneMask> = Vec::new();
    for mask in masks {
        let mut unseen = mask;
        for index in (0..groups.len()).rev() {
            let covered = groups[index] & mask;
            unseen &= !covered;
            if covered != 0 && covered != groups[index] {
                groups[index] &= !covered;
                groups.push(covered);
            }
        }
        if unseen != 0 {
            groups.push(unseen);
        }
    }
    groups.reverse();
    groups
}
