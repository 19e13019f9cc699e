//! The settings that a lit test's `RUN` lines ask for.

use super::switches::{self, SELECTOR};
use super::warnings;
use crate::report::{Answer, Setting, Skipped};
use crate::syntax::ir::triple_of;
use crate::syntax::lit::{self, LlcRun};
use crate::targets::{Cpu, Triple};
use crate::{Options, Result};

const NO_SCALAR_LOADS: &str = "-amdgpu-scalarize-global-loads=false";

/// One way to compile a file.
#[derive(Clone)]
pub(crate) struct Run {
    /// How reports label the run. Its `cpu` is empty, since each function may name its own.
    pub setting: Setting,
    /// The caller's settings, with the flags of the `RUN` line.
    pub options: Vec<Options>,
    /// `-global-isel`, if it is given. Even `=0` changes what LLVM 22's IR passes do, so it is not added unasked.
    global_isel: Option<bool>,
    pass_flags: Vec<String>,
}

/// Whose selection a command answers for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Selector {
    /// The model of SelectionDAG.
    Model,
    /// A real `llc`, which takes the switches of its selectors. It uses GlobalISel if this or a `RUN` line says so.
    Llc { global_isel: bool },
}

impl Selector {
    fn global_isel(self) -> Option<bool> {
        (self == Self::Llc { global_isel: true }).then_some(true)
    }
}

/// One run for each distinct `RUN` line, or a single run of `settings` if none of them asks for `RUN` lines.
pub(crate) fn runs(text: &str, settings: &[&Options]) -> Result<Vec<Answer<Run>>> {
    runs_of(Selector::Model, text, settings)
}

pub(crate) fn runs_of(selector: Selector, text: &str, settings: &[&Options]) -> Result<Vec<Answer<Run>>> {
    let mut runs: Vec<Answer<Run>> = Vec::new();
    if settings.iter().any(|options| options.run_lines) {
        let triple = triple_of(text);
        for line in lit::llc_runs(text)? {
            let run =
                Run::with_selector(selector, &line, triple, settings).and_then(|run| match why_not_modelled(
                    &line, selector,
                ) {
                    Some(why) => Err(Skipped::run_line(Some(line.line), why)),
                    None => Ok(run),
                });
            let key = |run: &Run| {
                let side = |options| (run.llc_arguments(options, triple), options.passes.is_some());
                Vec::from_iter(run.options.iter().map(side))
            };
            let own_key = run.as_ref().ok().map(key);
            if !runs.iter().flatten().any(|earlier| Some(key(earlier)) == own_key) {
                runs.push(run);
            }
        }
        if runs.is_empty() {
            runs.push(Err(Run::none()));
        }
    } else {
        let options = settings.iter().copied().cloned().collect();
        let global_isel = selector.global_isel();
        runs.push(Ok(Run { setting: Setting::default(), options, global_isel, pass_flags: Vec::new() }));
    }
    runs.iter().flatten().flat_map(|run| &run.options).for_each(warnings::warn_of_features);
    Ok(runs)
}

impl Run {
    /// A run that no `RUN` line asks for.
    pub fn plain(options: &Options) -> Self {
        Self {
            setting: Setting::default(),
            options: vec![options.clone()],
            global_isel: None,
            pass_flags: Vec::new(),
        }
    }

    pub fn uses_global_isel(&self) -> bool {
        self.global_isel == Some(true)
    }

    /// The entry that reports a test with no `RUN` line for `llc`.
    pub fn none() -> Skipped {
        Skipped::run_line(None, "no RUN line runs llc")
    }

    /// The settings of one line, unless it does not select for AMDGPU with SelectionDAG.
    pub fn of(line: &LlcRun, own_triple: Option<&str>, settings: &[&Options]) -> Answer<Self> {
        Self::with_selector(Selector::Model, line, own_triple, settings)
    }

    fn with_selector(
        selector: Selector,
        line: &LlcRun,
        own_triple: Option<&str>,
        settings: &[&Options],
    ) -> Answer<Self> {
        let skipped = |why| Skipped::run_line(Some(line.line), why);
        let global_isel = selector.global_isel().or(line.flags.value("global-isel").map(switches::is_true));
        if global_isel == Some(true) && selector == Selector::Model {
            return Err(skipped("it uses GlobalISel (-global-isel)".to_owned()));
        } else if let Some(why) = why_not_selected(line) {
            return Err(skipped(why.to_owned()));
        }
        let options = settings.iter().map(|options| with_flags(line, own_triple, options));
        let options = options.collect::<Result<Vec<_>, _>>().map_err(skipped)?;
        let mut pass_flags = match options.iter().any(|it| it.passes.is_some()) {
            true => switches::for_ir_passes(&line.flags),
            false => Vec::new(),
        };
        pass_flags.extend(switches::for_selectors(&line.flags).filter(|_| selector != Selector::Model));
        let mut flags = shown_flags(&options[0]);
        flags.retain(|flag| options[1..].iter().all(|other| shown_flags(other).contains(flag)));
        if starts_at_selector(line) && settings.iter().any(|it| it.passes.is_some()) {
            flags.push(format!("-start-before={SELECTOR}"));
        }
        let flags = [flags, pass_flags.clone()].concat().join(" ");
        let setting = Setting { run: Some(line.line), flags, ..Setting::default() };
        Ok(Self { setting, options, global_isel, pass_flags })
    }

    /// The arguments that make a real `llc` compile as `options` say. `options` is one of this run's.
    pub fn llc_arguments(&self, options: &Options, own_triple: Option<&str>) -> Vec<String> {
        let triple = Triple(options.triple.as_deref().or(own_triple).unwrap_or_default());
        let cpu = triple.effective_cpu(options.cpu);
        let mut arguments = vec![format!("-mcpu={cpu}"), format!("-O{}", options.opt_level)];
        arguments.extend((!options.features.is_empty()).then(|| format!("-mattr={}", options.features)));
        arguments.push(format!("-mtriple={}", triple.for_cpu(cpu)));
        arguments.extend(self.global_isel.map(|is_on| format!("-global-isel={}", u8::from(is_on))));
        arguments.extend((!options.scalarize_global_loads).then(|| NO_SCALAR_LOADS.to_owned()));
        [arguments, self.pass_flags.clone()].concat()
    }
}

pub(super) fn starts_at_selector(line: &LlcRun) -> bool {
    line.flags.value("start-before") == Some(SELECTOR)
}

/// Whether the line has `llc` run its usual passes from the first.
pub(super) fn runs_ir_passes(line: &LlcRun) -> bool {
    ["run-pass", "passes", "start-before", "start-after"].iter().all(|name| line.flags.value(name).is_none())
}

fn why_not_selected(line @ LlcRun { flags, must_fail, .. }: &LlcRun) -> Option<&'static str> {
    let includes_selector = |pass| pass == SELECTOR || switches::is_after_selection(pass);
    let runs_selector = (runs_ir_passes(line) || starts_at_selector(line))
        && flags.value("stop-before").is_none_or(switches::is_after_selection)
        && flags.value("stop-after").is_none_or(includes_selector);
    if *must_fail {
        Some("llc is meant to fail")
    } else {
        (!runs_selector).then_some("it runs only some of llc's passes")
    }
}

/// Why the model cannot answer for a line, if it cannot. The line's `CHECK` lines can still be read.
fn why_not_modelled(line: &LlcRun, selector: Selector) -> Option<String> {
    let fed =
        line.fed_by.as_ref().map(|program| format!("llc's input comes from {program}, which is not run"));
    let switch = || switches::first_unmodelled(&line.flags, selector != Selector::Model);
    fed.or_else(|| Some(format!("{} may bear on selection, and is not modelled", switch()?)))
}

/// Adds a `RUN` line's flags to `base`. Where both set something, `base`, which is the user's, wins.
fn with_flags(line: &LlcRun, own_triple: Option<&str>, base: &Options) -> Result<Options, String> {
    let flags = &line.flags;
    let written = flags.value("mtriple").or(own_triple).filter(|triple| !triple.is_empty());
    let from_line = match (flags.value("march"), written) {
        (Some(march), Some(triple)) => {
            Some(format!("{march}{}", &triple[triple.find('-').unwrap_or(triple.len())..]))
        }
        (march, triple) => march.or(triple).map(str::to_owned),
    };
    let triple =
        base.triple.clone().or(from_line).ok_or("it names no triple, so llc compiles for its host")?;
    if !Triple(&triple).is_modelled() {
        return Err(format!("it is for {}", triple.split('-').next().unwrap_or_default()));
    }
    let cpu = match flags.value("mcpu").filter(|name| !name.is_empty()) {
        _ if !base.cpu.is_default() => base.cpu,
        Some(name) => name.parse::<Cpu>().map_err(|_| format!("the CPU '{name}' is unknown"))?,
        None => Triple(&triple).default_cpu(),
    };
    let opt_level = match flags.value("O") {
        Some(level) if base.forced_level.is_none() && base.opt_level == Options::default().opt_level => {
            level.parse().ok().filter(|&level| level <= 3).ok_or(format!("-O{level} is no level"))?
        }
        _ => base.opt_level,
    };
    let features: Vec<_> =
        flags.values("mattr").chain([&*base.features]).filter(|list| !list.is_empty()).collect();
    Ok(Options {
        cpu,
        opt_level,
        features: features.join(","),
        triple: Some(triple),
        scalarize_global_loads: base.scalarize_global_loads
            && flags.value("amdgpu-scalarize-global-loads").is_none_or(switches::is_true),
        passes: base.passes.clone().filter(|_| !starts_at_selector(line)),
        run_lines: false,
        ..base.clone()
    })
}

fn shown_flags(options: &Options) -> Vec<String> {
    let flags = [
        options.triple.as_ref().map(|triple| format!("-mtriple={triple}")),
        Some(format!("-mcpu={}", options.cpu)),
        (!options.features.is_empty()).then(|| format!("-mattr={}", options.features)),
        (options.opt_level != Options::default().opt_level).then(|| format!("-O{}", options.opt_level)),
        (!options.scalarize_global_loads).then(|| NO_SCALAR_LOADS.to_owned()),
    ];
    flags.into_iter().flatten().collect()
}
