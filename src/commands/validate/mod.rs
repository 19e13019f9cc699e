//! Holding the machine code that a real `llc` selects against the IR as it was written.
//!
//! Both are lifted to programs that share their inputs. Those are run side by side on sampled inputs, and given to a
//! solver if there is one. Whoever finds a difference, it is a fault only once a run shows it.

mod departure;
mod fault;
mod pair;
mod proof;
mod runner;
mod sampler;
mod search;
mod symbolic;
mod trial;

use bumpalo::Bump;
use hashbrown::HashMap;
use pair::{Outcome, Pair};
use proof::Proof;
use search::Search;

use crate::codegen::pipeline;
use crate::driver::{Run, Selector, definitions, runs_of, symbols_named};
use crate::report::validation::{self, Validation, Verdict};
use crate::report::{Setting, Skipped};
use crate::semantics::lifted::{self, Compilation, Lifted, Obstacle, Program, Source, World};
use crate::semantics::terms::term::Terms;
use crate::support::parallel;
use crate::syntax::ir::Module;
use crate::syntax::mir;
use crate::{Error, Options, Result, Sampling, Solver};

/// How [`validate`] checks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Validator {
    /// How inputs are chosen. A small function gets many inputs for each of the runs.
    pub sampling: Sampling,
    /// With a solver, each function that has no loop is also proved.
    pub solver: Option<Solver>,
    /// Whether `llc` selects with GlobalISel even if no `RUN` line says so.
    pub global_isel: bool,
    /// Only this function, by its symbol or its demangled name.
    pub function: Option<String>,
}

/// A function, and the code that was selected for it.
struct Function<'a> {
    source: Source<'a>,
    compilation: Compilation<'a>,
    /// The IR that heads the MIR.
    lowered: &'a Module<'a>,
    /// Whether that is not the IR as written.
    has_passes: bool,
    code: &'a mir::Function<'a>,
}

/// Checks the machine code of each function against its IR.
///
/// `text` is MIR as `llc -stop-after=finalize-isel` prints it, which holds both, or else IR. For IR, [`Options::passes`] runs `llc`.
///
/// ```
/// use bitdag::{Options, Validator, validate};
///
/// let mir = r#"--- |
///   define i32 @twice(i32 %x) "target-cpu"="gfx900" {
///     %sum = add i32 %x, %x
///     ret i32 %sum
///   }
/// ...
/// ---
/// name: twice
/// body: |
///   bb.0:
///     %0:vgpr_32 = COPY $vgpr0
///     $vgpr0 = V_LSHLREV_B32_e64 2, %0, implicit $exec
///     SI_RETURN implicit $vgpr0
/// "#;
/// let report = validate(mir, &Options::default(), &Validator::default())?;
/// assert_eq!(report.functions[0].fault.as_ref().unwrap().found, "0x00000004");
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// If the text cannot be read, or if `llc` or the solver fails.
pub fn validate(text: &str, options: &Options, validator: &Validator) -> Result<Validation> {
    let (arena, mut report) = (Bump::new(), Validation::new(validator.solver.is_some()));
    if mir::is_mir(text) {
        mir::first_block(text)
            .ok_or_else(|| Error::new("this MIR has no machine code; stop llc after finalize-isel"))?;
        let module = Module::parse(text, &arena)?;
        pipeline::check_triple(&module, options)?;
        report.extend(each_function(&module, &module, &Run::plain(options), validator)?);
        return Ok(report);
    }
    let llc = options
        .passes
        .as_ref()
        .ok_or_else(|| Error::new("IR is validated with an llc, and there is none"))?;
    let runs = runs_of(Selector::Llc { global_isel: validator.global_isel }, text, &[options])?;
    let (runs, skipped) = crate::report::separate(runs);
    (report.llc, report.skipped) = (llc.version, skipped);
    // A test that llc does not run need not be IR for this target.
    let Some(module) = runs.first().map(|_| Module::parse(text, &arena)).transpose()? else {
        return Ok(report);
    };
    validator.function.as_deref().map(|name| symbols_named(&module, name)).transpose()?;
    let answers = parallel::map(&runs, |run: &Run| {
        pipeline::check_triple(&module, &run.options[0])?;
        let (printed, arena) = match (llc.llc)(text, &llc_arguments(run, &module)) {
            Err(cause) if run.setting.run.is_some() => {
                return Ok(Err(Skipped::run_line(run.setting.run, cause.message())));
            }
            printed => (printed?, Bump::new()),
        };
        let in_mir = |cause: Error| Error::new(format!("in what llc printed: {}", cause.message()));
        let lowered = Module::parse(&printed, &arena).map_err(in_mir)?;
        each_function(&module, &lowered, run, validator).map(Ok)
    });
    for answer in answers {
        match answer? {
            Ok(functions) => report.extend(functions),
            Err(skipped) => {
                (llc.on_failed_run_line)();
                report.skipped.push(skipped);
            }
        }
    }
    Ok(report)
}

fn llc_arguments(run: &Run, module: &Module) -> Vec<String> {
    let mut arguments = run.llc_arguments(&run.options[0], module.triple);
    arguments.extend(run.options[0].passes.is_none().then(|| "-start-before=amdgpu-isel".to_owned()));
    // One function that GlobalISel cannot select must not cost the others.
    arguments.extend(run.uses_global_isel().then(|| "-global-isel-abort=0".to_owned()));
    arguments.push("-stop-after=finalize-isel".to_owned());
    arguments
}

/// `lowered` heads the MIR, and `written` may be the same module.
fn each_function<'a>(
    written: &'a Module<'a>,
    lowered: &'a Module<'a>,
    run: &Run,
    validator: &Validator,
) -> Result<Vec<validation::Function>> {
    let (options, setting, global_isel) = (&run.options[0], &run.setting, run.uses_global_isel());
    let has_passes = !std::ptr::eq(written, lowered);
    let in_mir = |cause: Error| {
        if has_passes { Error::new(format!("in what llc printed: {}", cause.message())) } else { cause }
    };
    let file = mir::read(lowered.text).map_err(in_mir)?;
    let codes: HashMap<_, _> = file.functions.iter().map(|it| (&*it.name, it)).collect();
    let defined: HashMap<_, _> = definitions(lowered).map(|it| (it.name, it)).collect();
    if let Some(code) = file.functions.iter().find(|it| !has_passes && !defined.contains_key(&*it.name)) {
        let message = format!("the file has no IR for `{}`, to hold its code against", code.name);
        return Err(mir::error_at(lowered.text, code.field("name").unwrap_or_default().trim(), message));
    }
    let only = validator.function.as_deref().map(|name| symbols_named(written, name)).transpose()?;
    let chosen: Vec<_> = definitions(written)
        .filter(|it| only.as_ref().is_none_or(|names| names.contains(&it.name)))
        .collect();
    let size =
        |function: &&crate::syntax::ir::Function| function.body.as_ref().map_or(0, |it| it.len() as u64);
    let answers = parallel::map_largest_first(&chosen, size, |&function| {
        let (target, arena) = (pipeline::subtarget(written, function, options)?, Bump::new());
        let mut answer = validation::Function::new(
            function.name,
            Setting { cpu: target.cpu.to_string(), ..setting.clone() },
        );
        answer.global_isel = global_isel;
        let checked = written.body(function, &arena).map_err(Obstacle::from).and_then(|body| {
            let code = codes.get(function.name).ok_or(Obstacle::Unknown("(no machine code)".to_owned()))?;
            let is_optimized = options.opt_level > 0 && function.attribute("optnone").is_none();
            let compilation =
                Compilation { target, triple: pipeline::triple(written, options), is_optimized, global_isel };
            let source = Source { module: written, function, body: &body };
            Function { source, compilation, lowered, has_passes, code }.check(validator, &mut answer)
        });
        match checked {
            Ok(()) => {}
            Err(Obstacle::Unknown(why)) => answer.why = Some(why),
            Err(Obstacle::Damaged(cause)) => return Err(cause),
        }
        answer.proved =
            validator.solver.as_ref().map(|_| answer.verdict == Verdict::Checked && answer.why.is_none());
        Ok(answer)
    });
    answers.into_iter().collect()
}

impl Function<'_> {
    fn lift<'t>(&self, terms: &'t Terms, has_marks: bool) -> Lifted<(World<'t>, [Program<'t>; 2])> {
        let mut world = World::new(terms, self.compilation, self.source, self.lowered, self.code)?;
        let written = lifted::ir::lift(&mut world, self.source, has_marks)?;
        let code =
            lifted::mir::lift(&mut world, self.lowered.text, self.code, has_marks).map_err(|obstacle| {
                match obstacle {
                    Obstacle::Damaged(cause) if self.has_passes => {
                        Obstacle::Unknown(format!("({})", cause.message()))
                    }
                    other => other,
                }
            })?;
        Ok((world, [written, code]))
    }

    /// Fills in `answer`, unless the function is not checked.
    fn check(&self, validator: &Validator, answer: &mut validation::Function) -> Lifted<()> {
        let terms = Terms::default();
        let (world, programs) = self.lift(&terms, false)?;
        let pair = &mut Pair::new(&world, programs.each_ref());
        let mut search = Search::of(pair, self.source.function.convention, validator.sampling);
        let crossing =
            programs.iter().find_map(|it| it.crossing.as_ref()).map(|it| format!("{it}, across lanes"));
        let mut doubt = search.doubt();
        answer.runs = search.agreed;
        let proof = validator.solver.as_ref().filter(|_| search.failing.is_none() && crossing.is_none());
        match proof
            .map(|solver| proof::prove(&world, programs.each_ref(), solver))
            .transpose()
            .map_err(Obstacle::Damaged)?
        {
            // A proof about no run at all would say nothing.
            Some(Proof::Holds) if search.agreed > 0 => doubt = None,
            Some(Proof::Suspect(trial))
                if matches!(pair.replay(&trial, search.most_work), Outcome::Differs(_)) =>
            {
                search.failing = Some(trial)
            }
            Some(Proof::Suspect(_)) => {
                answer.why = Some("the solver found a difference that no run confirms".to_owned())
            }
            Some(Proof::Open(why)) => answer.why = Some(why.to_owned()),
            Some(Proof::Holds) | None => {}
        }
        if let Some(failing) = &search.failing {
            (answer.fault, answer.verdict) = (Some(fault::explain(self, failing, &search)?), Verdict::Faulty);
        } else if let Some(why) = crossing.or(doubt.map(str::to_owned)) {
            return Err(Obstacle::Unknown(why));
        } else {
            answer.verdict = Verdict::Checked;
        }
        Ok(())
    }
}
