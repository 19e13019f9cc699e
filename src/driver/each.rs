//! From text and settings to the functions that a job works on.

use std::cell::{Cell, OnceCell};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bumpalo::Bump;
use hashbrown::HashMap;

use super::runs::{Run, runs};
use super::{Unit, passes, warnings};
use crate::codegen::pipeline;
use crate::report::{Answer, Name, Setting, Skipped};
use crate::support::{demangle, parallel};
use crate::syntax::ir::{Function, Module};
use crate::syntax::mir;
use crate::{Error, Options, Result};

/// Runs `work` on each defined function, or on those that `only` names, once for each `RUN` line. `work` gets one
/// unit for each of `settings`. If the text has several errors, the first is returned.
pub(crate) fn each_function<R: Send>(
    text: &str,
    settings: &[&Options],
    only: Option<&str>,
    work: impl Fn(&[Unit]) -> Result<Answer<R>> + Sync,
) -> Result<Vec<Answer<R>>> {
    settings.iter().try_for_each(|options| options.check())?;
    let runs = runs(text, settings)?;
    // A test that llc does not run need not be IR for this target.
    if runs.iter().all(Answer::is_err) {
        return Ok(runs.into_iter().filter_map(Answer::err).map(Err).collect());
    }
    refuse_machine_code(text)?;
    let arena = Bump::new();
    let module = Module::parse(text, &arena)?;
    let only = only.map(|name| symbols_named(&module, name)).transpose()?;
    settings.iter().for_each(|options| warnings::warn_of_cpus(&module, options));
    let per_run = parallel::map(&runs, |run| {
        let run = match run {
            Ok(run) => run,
            Err(skipped) => return Ok(vec![Err(skipped.clone())]),
        };
        run.options.iter().try_for_each(|options| pipeline::check_triple(&module, options))?;
        let (texts, arena) = (vec![OnceCell::new(); run.options.len()], Bump::new());
        let after_passes = match passes::modules(&module, run, &texts, &arena) {
            Err(cause) if run.setting.run.is_some() && cause.line().is_none() => {
                run.options.iter().flat_map(|it| &it.passes).for_each(|it| (it.on_failed_run_line)());
                return Ok(vec![Err(Skipped::run_line(run.setting.run, cause.message()))]);
            }
            modules => modules?,
        };
        let sides: Vec<_> = after_passes.iter().map(|it| it.as_deref().unwrap_or(&module)).collect();
        sides.iter().zip(&run.options).for_each(|(side, it)| warnings::warn_of_assumptions(side, it));
        each_of_run(&module, &sides, run, only.as_deref(), &work)
    });
    Ok(per_run.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Refuses MIR that has machine instructions, since the IR at its head does not show what was selected.
fn refuse_machine_code(text: &str) -> Result<()> {
    let why = "this MIR has been through instruction selection; `bitdag diff` reads its accesses, \
        and the other commands need the IR, or what `llc -stop-before=amdgpu-isel` prints";
    mir::first_block(text).map_or(Ok(()), |offset| Err(Error::at(text, offset, why)))
}

/// Runs `work` on the functions of one run. `sides` has a module for each setting: either `written`, which is the
/// user's text, or what LLVM's passes made of it.
fn each_of_run<'a, R: Send>(
    written: &Module,
    sides: &[&'a Module<'a>],
    run: &Run,
    only: Option<&[&str]>,
    work: &(impl Fn(&[Unit]) -> Result<Answer<R>> + Sync),
) -> Result<Vec<Answer<R>>> {
    let is_first = |module: &Module| std::ptr::eq(module, sides[0]);
    let by_name =
        |&module| (!is_first(module)).then(|| definitions(module).map(|it| (it.name, it)).collect());
    let others: Vec<Option<HashMap<_, _>>> = sides.iter().map(by_name).collect();
    let answer = |first: &'a Function<'a>, arena: &Bump| {
        let skipped = |why: &str| Ok(Err(Skipped::function(first.name, run.setting.clone(), why)));
        let mut units: Vec<Unit> = Vec::new();
        for ((&module, options), other) in sides.iter().zip(&run.options).zip(&others) {
            let Some(function) = other.as_ref().map_or(Some(first), |it| it.get(first.name).copied()) else {
                return skipped("LLVM's passes remove it under one setting");
            };
            let parsed = units.first().filter(|_| is_first(module)).map(|unit| Ok(unit.body));
            let body = match parsed.unwrap_or_else(|| module.body(function, arena)) {
                Err(cause) if cause.is_out_of_scope() => return skipped(cause.message()),
                body => body?,
            };
            if module.is_traced
                && let Some(name) = passes::renamed_assumption(written, function, &body, options, arena)
            {
                return skipped(&format!(
                    "llc's passes rename or remove %{name}, which --assume names; give --no-passes"
                ));
            }
            let cpu = pipeline::subtarget(module, function, options)?.cpu.to_string();
            let (spaces, passes) = (options.spaces.clone(), module.is_traced);
            let setting = Setting { cpu, spaces, passes, ..run.setting.clone() };
            units.push(Unit { setting, ..Unit::new(module, function, body, arena, options) });
        }
        work(&units)
    };

    let is_chosen = |function: &&Function| only.is_none_or(|names| names.contains(&function.name));
    let chosen: Vec<_> = definitions(sides[0]).filter(is_chosen).collect();
    // Finding an error's line takes a pass over the text, so the functions after the first error are skipped.
    let first_bad_line = AtomicU32::new(u32::MAX);
    let results = parallel::map(&chosen, |&function| {
        (function.line <= first_bad_line.load(Relaxed)).then(|| {
            with_arena(|arena| answer(function, arena)).map_err(|cause| {
                first_bad_line.fetch_min(function.line, Relaxed);
                let has_misleading_line = sides[0].is_traced && cause.line().is_some();
                if has_misleading_line { passes::without_line(&cause, Name(function.name)) } else { cause }
            })
        })
    });
    results.into_iter().flatten().collect()
}

pub(crate) fn definitions<'m, 'a>(module: &'m Module<'a>) -> impl Iterator<Item = &'m Function<'a>> + Clone {
    module.functions.iter().filter(|function| function.body.is_some())
}

/// Lends the thread's arena, whose pages stay warm from one function to the next.
fn with_arena<R>(work: impl FnOnce(&Bump) -> R) -> R {
    /// A larger arena is given back, so that one huge function does not cost its memory for good.
    const MOST_BYTES_KEPT: usize = 32 << 20;
    thread_local!(static ARENA: Cell<Bump> = Cell::default());
    let mut arena = ARENA.take();
    let result = work(&arena);
    if arena.allocated_bytes() <= MOST_BYTES_KEPT {
        arena.reset();
        ARENA.set(arena);
    }
    result
}

/// The symbol that a user means by `wanted`, or all the overloads that have that demangled name.
pub(crate) fn symbols_named<'a>(module: &'a Module<'a>, wanted: &str) -> Result<Vec<&'a str>> {
    let (symbols, bare) = (definitions(module).map(|it| it.name), wanted.strip_prefix('@').unwrap_or(wanted));
    if let Some(symbol) = [wanted, bare].into_iter().find_map(|name| symbols.clone().find(|&it| it == name)) {
        return Ok(vec![symbol]);
    }
    let spellings = |symbol| {
        let short = demangle::bare(symbol);
        let template = short.as_deref().and_then(|name| Some(name.split_once('<')?.0.to_owned()));
        [Some(symbol.to_owned()), demangle::full(symbol), short, template].into_iter().flatten()
    };
    // Demanglers differ in where they put spaces.
    let is_wanted =
        |name: String| name.split(' ').flat_map(str::chars).eq(bare.split(' ').flat_map(str::chars));
    let matching: Vec<_> = symbols.clone().filter(|&symbol| spellings(symbol).any(is_wanted)).collect();
    if !matching.is_empty() {
        return Ok(matching);
    }
    Err(Error::new(match symbols.flat_map(spellings).min_by_key(|name| strsim::levenshtein(name, bare)) {
        Some(nearest) => format!("no function {} is defined; the nearest is {}", Name(bare), Name(&nearest)),
        None => "no function is defined".to_owned(),
    }))
}
