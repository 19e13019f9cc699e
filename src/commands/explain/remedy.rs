//! What would make a group of accesses fold, found by compiling again with other settings.

use bumpalo::Bump;
use hashbrown::HashMap;

use crate::codegen::pipeline::{Compiled, Goal, Trials};
use crate::dag::Opcode;
use crate::driver::Unit;
use crate::known_bits::Analysis;
use crate::report::explanation::Remedy;
use crate::targets::Change;
use crate::{Experiments, Options, Precision, Result, SretPolicy};

/// A block's index, an instruction's place in it, and whether the access is a store.
type Instruction = (u32, u32, bool);

/// Identifies an access across settings, by its instruction and the bytes that the instruction's earlier accesses
/// move. If a setting merges several accesses, each of their positions falls inside the merged one.
pub(super) type Position = (Instruction, u64);

/// The accesses of a group that lost a bit.
pub(super) struct Missed {
    pub positions: Vec<Position>,
    pub is_depth_limit: bool,
    /// How many of them fold at the best precision. That is found without compiling again.
    pub folded_at_best: usize,
    pub remedies: Vec<Remedy>,
}

/// The position of each access, in the order of the blocks and their accesses, and whether it folds.
pub(super) fn positions<'c>(compiled: &'c Compiled) -> impl Iterator<Item = (Position, bool)> + 'c {
    let mut moved = HashMap::new();
    compiled.accesses().map(move |(block, access)| {
        let block = &compiled.blocks[block].block;
        let node = &block.dag[access.node];
        let instruction = (block.index, node.source.order, node.opcode() == Opcode::Store);
        let before = moved.entry(instruction).or_insert(0);
        let position = (instruction, *before);
        *before += node.memory().map_or(0, |memory| u64::from(memory.ty.bytes()));
        (position, access.addressing.imm != 0)
    })
}

/// Tries each change of one setting, and then all of them together.
pub(super) fn find(unit: &Unit, is_demoted: bool, groups: &mut [Missed]) -> Result<()> {
    let options = unit.options;
    let (mut all, mut all_flags) = (options.clone(), Vec::new());
    if options.opt_level == 0 && unit.function.attribute("optnone").is_none() {
        try_remedy(unit, groups, "-O2", &Options { opt_level: 2, ..options.clone() }, None)?;
        all.opt_level = 2;
        all_flags.push("-O2");
    }
    // `live-out` is not suggested for an LLVM that has the hook. The hook is, in case the user switched it off.
    let patch = (!options.llvm.has(Change::SretHook)).then_some(SretPolicy::LiveOut);
    for sret in patch.into_iter().chain([SretPolicy::TargetHook]).filter(|_| is_demoted) {
        if std::mem::discriminant(&sret) != std::mem::discriminant(&options.sret) {
            try_remedy(unit, groups, &format!("--sret {sret}"), &Options { sret, ..options.clone() }, None)?;
        }
    }
    if is_demoted && !matches!(options.sret, SretPolicy::TargetHook) {
        all.sret = SretPolicy::TargetHook;
        all_flags.push("--sret target-hook");
    }
    // The steps double, so the depth that is named is enough, and may not be the least.
    for step in (0..=Analysis::MAX_DEPTH.ilog2()).map(|power| 1 << power) {
        let is_short = groups.iter().any(|group| group.is_depth_limit && !group.is_cured_by("--max-depth"));
        let max_depth = (options.max_depth + step).min(Analysis::MAX_DEPTH);
        if options.max_depth + step / 2 < Analysis::MAX_DEPTH && (is_short || step == 1) {
            let deeper = Options { max_depth, ..options.clone() };
            try_remedy(unit, groups, &format!("--max-depth {max_depth}"), &deeper, Some("--max-depth"))?;
        }
    }
    if options.precision != Precision::Best {
        for group in groups.iter_mut().filter(|group| group.folded_at_best > 0) {
            let folded = group.folded_at_best;
            group.remedies.push(Remedy { flags: "--precision best".to_owned(), folded, saved: 0 });
        }
        all.precision = Precision::Best;
        all_flags.push("--precision best");
    }
    if all_flags.len() > 1 && !groups.iter().all(|group| group.is_cured_by("")) {
        try_remedy(unit, groups, &all_flags.join(" "), &all, Some(""))?;
    }
    Ok(())
}

impl Missed {
    /// The most accesses that fold under any remedy whose flags start with `prefix`.
    fn most_folded(&self, prefix: &str) -> usize {
        let alike = self.remedies.iter().filter(|remedy| remedy.flags.starts_with(prefix));
        alike.map(|remedy| remedy.folded).max().unwrap_or(0)
    }

    fn is_cured_by(&self, prefix: &str) -> bool {
        self.most_folded(prefix) == self.positions.len()
    }
}

/// Compiles again under `options`, and adds `flags` as a remedy to each group in which some accesses then fold.
/// With `rivals`, it must also fold more of them than each remedy whose flags start with that text.
fn try_remedy(
    unit: &Unit,
    groups: &mut [Missed],
    flags: &str,
    options: &Options,
    rivals: Option<&str>,
) -> Result<()> {
    let arena = Bump::new();
    let mut retried = Unit::new(unit.module, unit.function, unit.body, &arena, options);
    retried.graph = unit.graph;
    let compiled = retried.compile(options, Goal::Accesses)?;
    let mut accesses: Vec<_> = compiled.iter().flat_map(positions).collect();
    accesses.sort_unstable();
    let folds = |position: &&Position| {
        let up_to = &accesses[..accesses.partition_point(|(other, _)| other <= *position)];
        up_to.last().is_some_and(|&((instruction, _), is_folded)| instruction == position.0 && is_folded)
    };
    for group in groups {
        let folded = group.positions.iter().filter(folds).count();
        if folded > rivals.map_or(0, |prefix| group.most_folded(prefix)) {
            group.remedies.push(Remedy { flags: flags.to_owned(), folded, saved: 0 });
        }
    }
    Ok(())
}

/// Each experiment that alone folds some of `accesses` or saves instructions, and the smallest set that folds
/// most, if that is more.
pub(super) fn experiments(trials: &Trials, base: Experiments, accesses: &[usize]) -> Vec<Remedy> {
    let cost = |with| {
        let costs = trials.costs(with);
        accesses.iter().flat_map(|&access| costs.of(access)).map(|add| add.count).sum::<usize>()
    };
    let (choice, already, cost_now) =
        (trials.lacking().without(base), trials.folded(base, accesses), cost(base));
    let gain = |with: Experiments| {
        (
            trials.folded(base | with, accesses).saturating_sub(already),
            cost_now.saturating_sub(cost(base | with)),
        )
    };
    let (most, helps) = (gain(choice), |with| gain(with) != (0, 0));
    if most == (0, 0) {
        return Vec::new();
    }
    let tried = if helps(choice.facts()) { choice } else { choice.without(choice.facts()) };
    let mut sets: Vec<_> = tried.iter().map(Experiments::from).filter(|&one| helps(one)).collect();
    if most.0 > sets.iter().map(|&one| gain(one).0).max().unwrap_or(0) {
        sets.push(trials.smallest(base, choice, accesses));
    }
    sets.sort_by_key(|&with| std::cmp::Reverse(gain(with)));
    let remedy = |with| Remedy { flags: format!("--with {with}"), folded: gain(with).0, saved: gain(with).1 };
    sets.into_iter().map(remedy).collect()
}
