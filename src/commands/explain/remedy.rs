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

/// Names an access under any settings: its instruction, and the bytes that the instruction's
/// earlier accesses move. Where several accesses become one, they all name that one.
pub(super) type Position = (Instruction, u64);

/// The accesses of a group that lost a bit.
pub(super) struct Missed {
    pub positions: Vec<Position>,
    pub is_depth_limit: bool,
    /// How many fold at the best precision, which needs no other graphs.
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
pub(super) fn find(unit: &Unit, options: &Options, is_demoted: bool, groups: &mut [Missed]) -> Result<()> {
    let mut search = Search { unit, groups };
    let (mut all, mut all_flags) = (options.clone(), Vec::new());
    if options.opt_level == 0 && unit.function.attribute("optnone").is_none() {
        search.run("-O2", &Options { opt_level: 2, ..options.clone() }, Keep::Always)?;
        all.opt_level = 2;
        all_flags.push("-O2");
    }
    // An LLVM that has the hook needs no other policy, but the user may have taken it away.
    let patch = (!options.llvm.has(Change::SretHook)).then_some(SretPolicy::LiveOut);
    for sret in patch.into_iter().chain([SretPolicy::TargetHook]).filter(|_| is_demoted) {
        if std::mem::discriminant(&sret) != std::mem::discriminant(&options.sret) {
            search.run(&format!("--sret {sret}"), &Options { sret, ..options.clone() }, Keep::Always)?;
        }
    }
    if is_demoted && !matches!(options.sret, SretPolicy::TargetHook) {
        all.sret = SretPolicy::TargetHook;
        all_flags.push("--sret target-hook");
    }
    // The steps double, so the depth that is named is enough, and may not be the least.
    for step in (0..=Analysis::MAX_DEPTH.ilog2()).map(|power| 1 << power) {
        let is_short =
            search.groups.iter().any(|group| group.is_depth_limit && !group.is_cured_by("--max-depth"));
        let max_depth = (options.max_depth + step).min(Analysis::MAX_DEPTH);
        if options.max_depth + step / 2 < Analysis::MAX_DEPTH && (is_short || step == 1) {
            let deeper = Options { max_depth, ..options.clone() };
            search.run(&format!("--max-depth {max_depth}"), &deeper, Keep::IfBetterThan("--max-depth"))?;
        }
    }
    if options.precision != Precision::Best {
        for group in search.groups.iter_mut().filter(|group| group.folded_at_best > 0) {
            group
                .remedies
                .push(Remedy { flags: "--precision best".to_owned(), folded: group.folded_at_best });
        }
        all.precision = Precision::Best;
        all_flags.push("--precision best");
    }
    if all_flags.len() > 1 && !search.groups.iter().all(|group| group.is_cured_by("")) {
        search.run(&all_flags.join(" "), &all, Keep::IfBetterThan(""))?;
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

/// When a change that folds something is worth naming.
#[derive(Clone, Copy)]
enum Keep {
    Always,
    /// Only if it folds more than each remedy whose flags start so.
    IfBetterThan(&'static str),
}

struct Search<'t, 'a> {
    unit: &'t Unit<'a>,
    groups: &'t mut [Missed],
}

impl Search<'_, '_> {
    fn run(&mut self, flags: &str, options: &Options, keep: Keep) -> Result<()> {
        let outcome = Outcome::of(self.unit, options)?;
        for group in self.groups.iter_mut() {
            let folded = outcome.folded(&group.positions);
            let to_beat = if let Keep::IfBetterThan(prefix) = keep { group.most_folded(prefix) } else { 0 };
            if folded > to_beat {
                group.remedies.push(Remedy { flags: flags.to_owned(), folded });
            }
        }
        Ok(())
    }
}

/// Each access of a function under other settings, and whether it folds, in the order of their positions.
struct Outcome(Vec<(Position, bool)>);

impl Outcome {
    fn of(unit: &Unit, options: &Options) -> Result<Self> {
        let arena = Bump::new();
        let (graph, mut unit) =
            (unit.graph, Unit::new(unit.module, unit.function, unit.body, &arena, options));
        unit.graph = graph;
        let compiled = unit.compile(options, Goal::Accesses)?;
        let mut accesses: Vec<_> = compiled.iter().flat_map(positions).collect();
        accesses.sort_unstable();
        Ok(Self(accesses))
    }

    fn folded(&self, positions: &[Position]) -> usize {
        let folds = |position: &&Position| {
            let up_to = &self.0[..self.0.partition_point(|(other, _)| other <= *position)];
            up_to.last().is_some_and(|&((instruction, _), is_folded)| instruction == position.0 && is_folded)
        };
        positions.iter().filter(folds).count()
    }
}

/// Each experiment that folds some of a group alone, and the smallest set if that folds more.
pub(super) fn experiments(trials: &Trials, base: Experiments, accesses: &[usize]) -> Vec<Remedy> {
    let (choice, already) = (trials.lacking().without(base), trials.folded(base, accesses));
    let gain = |with: Experiments| trials.folded(base | with, accesses).saturating_sub(already);
    let most = gain(choice);
    let tried = if most > 0 && gain(choice.facts()) > 0 { choice } else { choice.without(choice.facts()) };
    let mut sets: Vec<_> =
        tried.iter().map(Experiments::from).filter(|&one| most > 0 && gain(one) > 0).collect();
    if most > sets.iter().map(|&one| gain(one)).max().unwrap_or(0) {
        sets.push(trials.smallest(base, choice, accesses));
    }
    sets.sort_by_key(|&with| std::cmp::Reverse(gain(with)));
    sets.into_iter().map(|with| Remedy { flags: format!("--with {with}"), folded: gain(with) }).collect()
}
