//! Trying every experiment on each function, whose graphs are made once.

use crate::codegen::pipeline::{Compiled, Goal, Trials};
use crate::codegen::select::Selected;
use crate::commands::explain::Tracer;
use crate::driver::{Unit, each_function};
use crate::report::explanation::LossKind;
use crate::report::survey::{Combination, Example, Remaining, Survey, Trial};
use crate::report::{Answer, Settings, separate};
use crate::{Experiments, Options, Result};

/// Ranks the experiments by the folds that they gain in LLVM IR text, and sorts the folds that none gains by cause.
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
        match compiled.map(|compiled| survey_function(&units[0], &compiled)) {
            Ok(part) => Ok(also(&units[0], &part)?.map(|more| (part, more))),
            Err(skipped) => Ok(Err(skipped)),
        }
    })?);
    let (functions, more): (Vec<_>, _) = answers.into_iter().unzip();
    let untried = options.llvm.lacking().without(options.experiments()).iter();
    let experiments =
        untried.map(|name| Trial { name, gained: 0, lost: 0, functions: 0, examples: Vec::new() });
    let settings = Some(Settings::of(options, []));
    let rows = Survey { settings, experiments: experiments.collect(), skipped, ..Survey::default() };
    Ok(([rows].into_iter().chain(functions).collect(), more))
}

fn survey_function(unit: &Unit, compiled: &Compiled) -> Survey {
    let (trials, base) = (Trials::new(compiled, unit.options), unit.options.experiments());
    let (blocks, before): (Vec<_>, Vec<&Selected>) = compiled.accesses().unzip();
    let settings = Some(Settings::of(unit.options, [&unit.setting]));
    let mut survey = Survey { settings, functions: 1, accesses: before.len(), ..Survey::default() };
    let is_folded = |access: &Selected| access.addressing.imm != 0;
    if compiled.separated.is_empty() && !before.iter().any(|access| access.misses_fold(&compiled.target)) {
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

    let choice = trials.lacking().without(base);
    let mut unclaimed = changes(choice, true);
    survey.gained_by_all = unclaimed.len();
    // More facts never undo a change, so if all the fact experiments together change nothing, none does alone.
    let facts_matter = [true, false].iter().any(|&is_gain| !changes(choice.facts(), is_gain).is_empty());
    for name in choice.iter().filter(|&name| facts_matter || !choice.facts().has(name)) {
        let (gains, lost) = (changes(name.into(), true), changes(name.into(), false).len());
        let examples =
            Vec::from_iter(gains.first().map(|&at| example(at, &trials.select(base | name.into())[at])));
        let (gained, functions) = (gains.len(), examples.len());
        survey.experiments.push(Trial { name, gained, lost, functions, examples });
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
