//! Trying every experiment on each function, whose graphs are made once.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::codegen::pipeline::{Compiled, Goal, Trials};
use crate::codegen::select::Selected;
use crate::commands::edits::{self, Charge};
use crate::commands::explain::Tracer;
use crate::driver::{Unit, each_function};
use crate::report::explanation::LossKind;
use crate::report::survey::{Charged, Combination, Example, Remaining, Survey, Trial};
use crate::report::{Answer, Settings, separate};
use crate::{CostKind, Error, Experiments, Options, Result};

/// Counts the address instructions of LLVM IR text by cause, ranks the experiments by what they save and gain, and
/// sorts the folds that none gains by cause.
/// Experiments that `options` switches on are taken as given, and those that its LLVM already has are left out.
///
/// ```
/// let ir = "define void @f(ptr addrspace(5) %p) {
///   %field = getelementptr nuw i8, ptr addrspace(5) %p, i32 4
///   store i32 1, ptr addrspace(5) %field
///   ret void
/// }";
/// let best = &bitdag::survey(ir, &bitdag::Options::default())?.experiments[0];
/// assert_eq!((best.name, best.gained), (bitdag::Experiment::Nuw, 1));
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// As [`fold`](crate::fold).
pub fn survey(text: &str, options: &Options) -> Result<Survey> {
    Ok(survey_with(text, options, |_, _| Ok(Ok(())))?.0)
}

/// As [`survey`], and also gives what `also` returns for each function and that function's own survey.
pub(crate) fn survey_with<T: Send>(
    text: &str,
    options: &Options,
    also: impl Fn(&Unit, &Survey) -> Result<Answer<T>> + Sync,
) -> Result<(Survey, Vec<T>)> {
    let (answers, skipped) = separate(each_function(text, &[options], None, |units| {
        let compiled = units[0].compile(units[0].options, Goal::Trials)?;
        match compiled.map(|compiled| Surveyed::new(&units[0], &compiled)) {
            Ok(part) => Ok(also(&units[0], &part.survey)?.map(|more| (part, more))),
            Err(skipped) => Ok(Err(skipped)),
        }
    })?);
    let (mut functions, more): (Vec<_>, _) = answers.into_iter().unzip();
    try_edits(text, options, &mut functions)?;
    let untried = options.llvm.lacking().without(options.experiments()).iter();
    let experiments =
        untried.map(|name| Trial { name, gained: 0, lost: 0, saved: 0, functions: 0, examples: Vec::new() });
    let settings = Some(Settings::of(options, []));
    let rows = Survey { settings, experiments: experiments.collect(), skipped, ..Survey::default() };
    Ok(([rows].into_iter().chain(functions.into_iter().map(Surveyed::finish)).collect(), more))
}

/// One function's survey, whose remedies are yet to be counted.
struct Surveyed {
    survey: Survey,
    name: String,
    run: Option<u32>,
    charges: Vec<Charge>,
    /// The fewest address instructions that a remedy is known to leave.
    left: InstructionsByKind,
}

type InstructionsByKind = BTreeMap<CostKind, usize>;

/// The address instructions that remain under every experiment.
fn left_by_experiments(trials: &Trials, options: &Options) -> InstructionsByKind {
    let mut left = BTreeMap::new();
    for add in &trials.costs(options.experiments() | trials.lacking()).adds {
        *left.entry(add.kind).or_default() += add.count;
    }
    left
}

impl Surveyed {
    fn new(unit: &Unit, compiled: &Compiled) -> Self {
        let trials = Trials::new(compiled, unit.options);
        let charges = edits::charges(compiled, &trials.costs(unit.options.experiments()));
        let left =
            if charges.is_empty() { BTreeMap::new() } else { left_by_experiments(&trials, unit.options) };
        let (name, run) = (unit.function.name.to_owned(), unit.setting.run);
        Self { survey: survey_function(unit, compiled, &trials), name, run, charges, left }
    }

    fn finish(mut self) -> Survey {
        // An add that has only changed its cause is not gone.
        let mut gone = self.survey.address_instructions.saturating_sub(self.left.values().sum());
        for row in &mut self.survey.costs {
            row.with_a_remedy =
                row.instructions.saturating_sub(self.left.get(&row.kind).map_or(0, |&it| it)).min(gone);
            gone -= row.with_a_remedy;
        }
        self.survey
    }
}

/// Makes all the edits that `explain` would offer, and has the passes and the model say what they leave.
fn try_edits(text: &str, options: &Options, functions: &mut [Surveyed]) -> Result<()> {
    let charges = |it: &Surveyed| if it.left.is_empty() { 0 } else { it.charges.len() };
    let charged = Vec::from_iter(functions.iter().map(|it| (it.name.as_str(), &it.charges[..charges(it)])));
    let mut edits = edits::propose(text, options, &charged)?.concat();
    if edits.is_empty() {
        return Ok(());
    }
    edits.sort_by_key(|edit| edit.kind);
    let edited = edits::apply(text, edits.iter().map(|edit| &edit.patch));
    let answers = each_function(&edited, &[options], None, |units| {
        let Unit { function, options, setting, .. } = &units[0];
        let left = |compiled| left_by_experiments(&Trials::new(&compiled, options), options);
        Ok(units[0]
            .compile(options, Goal::Trials)?
            .map(|it| ((function.name.to_owned(), setting.run), left(it))))
    });
    let answers =
        answers.map_err(|cause| Error::new(format!("with the edits that were to be tried: {cause}")))?;
    let mut after: HashMap<_, _> = answers.into_iter().flatten().collect();
    for function in functions {
        let total = |left: &InstructionsByKind| left.values().sum::<usize>();
        if let Some(left) = after
            .remove(&(function.name.clone(), function.run))
            .filter(|it| total(it) < total(&function.left))
        {
            function.left = left;
        }
    }
    Ok(())
}

fn survey_function(unit: &Unit, compiled: &Compiled, trials: &Trials) -> Survey {
    let (base, costs) = (unit.options.experiments(), trials.costs(unit.options.experiments()));
    let (blocks, before): (Vec<_>, Vec<&Selected>) = compiled.accesses().unzip();
    let (settings, address_instructions) =
        (Some(Settings::of(unit.options, [&unit.setting])), costs.instructions());
    let mut survey =
        Survey { settings, functions: 1, accesses: before.len(), address_instructions, ..Survey::default() };
    let is_folded = |access: &Selected| access.addressing.imm != 0;
    let has_miss = before.iter().any(|access| access.misses_fold(&compiled.target));
    if compiled.rewrites.is_empty() && address_instructions == 0 && !has_miss {
        return survey;
    }
    let example = |index: usize, selected: &Selected| Example {
        file: String::new(),
        function: unit.function.name.to_owned(),
        setting: unit.setting.clone(),
        access: unit.access(&compiled.blocks[blocks[index]].block.dag, selected),
    };
    let changes = |with: Experiments, is_gain: bool| -> Vec<usize> {
        let after = trials.select(base | with);
        (0..before.len())
            .filter(|&at| is_folded(&after[at]) == is_gain && is_folded(before[at]) != is_gain)
            .collect()
    };

    for (index, kinds) in costs.kinds.iter().enumerate() {
        survey.costs.extend(kinds.iter().map(|&kind| {
            let adds = costs.of(index).iter().filter(|add| add.kind == kind);
            let in_loops = adds.clone().filter(|add| add.is_in_loop).map(|add| add.count).sum();
            let (instructions, examples) =
                (adds.map(|add| add.count).sum(), vec![example(index, before[index])]);
            Charged { kind, accesses: 1, instructions, in_loops, with_a_remedy: 0, examples }
        }));
    }

    let choice = trials.lacking().without(base);
    let mut unclaimed = changes(choice, true);
    survey.gained_by_all = unclaimed.len();
    // More facts never undo a change, so if all the fact experiments together change nothing, none does alone.
    let facts_matter = [true, false].iter().any(|&is_gain| !changes(choice.facts(), is_gain).is_empty());
    for name in choice.iter().filter(|&name| facts_matter || !choice.facts().has(name)) {
        let (gains, lost) = (changes(name.into(), true), changes(name.into(), false).len());
        let after = trials.select(base | name.into());
        let saved = address_instructions as i64 - trials.costs(base | name.into()).instructions() as i64;
        let changed =
            || (0..before.len()).find(|&at| saved > 0 && after[at].addressing != before[at].addressing);
        let examples =
            Vec::from_iter(gains.first().copied().or_else(changed).map(|at| example(at, &after[at])));
        let (gained, functions) = (gains.len(), examples.len());
        survey.experiments.push(Trial { name, gained, lost, saved, functions, examples });
        unclaimed.retain(|index| gains.binary_search(index).is_err());
    }
    for index in unclaimed {
        let with = trials.smallest(base, choice, &[index]);
        let examples = vec![example(index, &trials.select(base | with)[index])];
        survey.combinations.push(Combination { with, gained: 1, examples });
    }

    let all = base | choice;
    let (after, mut tracer) = (trials.select(all), None);
    for (index, access) in after.iter().enumerate().filter(|(_, it)| it.misses_fold(&compiled.target)) {
        let tracer = tracer
            .get_or_insert_with(|| Tracer::trying(compiled, unit.options, all, &trials.knowledge(all).0));
        let kind = tracer.loss(blocks[index], access).map_or(LossKind::Opaque, |loss| loss.kind);
        survey.remaining.push(Remaining { kind, accesses: 1, examples: vec![example(index, access)] });
    }
    survey.missed = survey.gained_by_all + survey.remaining.len();
    Survey::from_iter([survey])
}
