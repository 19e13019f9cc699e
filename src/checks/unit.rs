//! Running a job on each function of a file: parsed once, in parallel, in an arena that is reused.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bumpalo::Bump;

use crate::codegen::pipeline::{self, Compiled, Goal};
use crate::dag::Reg;
use crate::input::ir::{Body, Function, Module};
use crate::lowering::{Failure, Frame};
use crate::report::{self, Access, Answer, Skipped};
use crate::support::parallel;
use crate::{Error, Options, Result};

/// A parsed function, ready to be compiled any number of times.
pub(crate) struct Unit<'a> {
    pub module: &'a Module<'a>,
    pub function: &'a Function<'a>,
    pub body: &'a Body<'a>,
    pub arena: &'a Bump,
}

/// Runs `work` on each definition, or on the one that is named. The error is the text's first.
pub(crate) fn each_function<R: Send>(
    text: &str,
    settings: &[&Options],
    only: Option<&str>,
    work: impl Fn(&Unit) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    settings.iter().try_for_each(|options| options.check())?;
    let module_arena = Bump::new();
    let module = Module::parse(text, &module_arena)?;
    settings.iter().try_for_each(|options| pipeline::check_triple(&module, options))?;
    let definitions = module.functions.iter().filter(|function| function.body.is_some());
    let chosen = match only {
        Some(name) => vec![named(definitions, name)?],
        None => definitions.collect(),
    };
    // Placing an error takes a pass over the text, so nothing after the first is looked at.
    let first_bad_line = AtomicU32::new(u32::MAX);
    let results = parallel::map(&chosen, |&function| {
        (function.line <= first_bad_line.load(Relaxed)).then(|| {
            with_arena(|arena| {
                work(&Unit { module: &module, function, body: &module.body(function, arena)?, arena })
            })
            .inspect_err(|_| _ = first_bad_line.fetch_min(function.line, Relaxed))
        })
    });
    results.into_iter().flatten().collect()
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

fn named<'a>(definitions: impl Iterator<Item = &'a Function<'a>>, name: &str) -> Result<&'a Function<'a>> {
    let bare = name.strip_prefix('@').unwrap_or(name);
    let distance = |function: &&Function| (function.name != name, strsim::levenshtein(function.name, bare));
    match definitions.min_by_key(distance) {
        Some(function) if function.name == name || function.name == bare => Ok(function),
        Some(nearest) => Err(Error::new(format!(
            "no function {} is defined; the nearest is {}",
            report::Name(bare),
            report::Name(nearest.name)
        ))),
        None => Err(Error::new("no function is defined")),
    }
}

impl Unit<'_> {
    /// The pipeline's result, or the construct that keeps the function from having one.
    pub fn compile<'s>(&'s self, options: &'s Options, goal: Goal) -> Result<Answer<Compiled<'s>>> {
        match pipeline::compile(self.module, self.function, self.body, options, goal, self.arena) {
            Ok(compiled) => Ok(Ok(compiled)),
            Err(Failure::Refused(error)) => Err(error),
            Err(Failure::Skipped(why)) => Ok(Err(Skipped {
                file: String::new(),
                name: self.function.name.to_owned(),
                why: why.to_string(),
            })),
        }
    }

    /// What people call the argument that arrives in `reg`.
    pub fn argument_name(&self, frame: &Frame, reg: Reg) -> String {
        match frame.parameter_starts.partition_point(|&start| start <= reg).checked_sub(1) {
            Some(index) => format!("argument %{}", self.body.parameter_names[index]),
            None => "the hidden sret argument".to_owned(),
        }
    }

    pub fn accesses(&self, options: &Options) -> Result<Answer<report::Function>> {
        Ok(self.compile(options, Goal::Accesses)?.map(|compiled| {
            let blocks = compiled.blocks.iter();
            let accesses =
                blocks.flat_map(|it| it.accesses.iter().map(|access| Access::of(&it.block.dag, access)));
            report::Function {
                file: String::new(),
                name: self.function.name.to_owned(),
                demoted: compiled.frame.demote_register.is_some(),
                notes: compiled.frame.notes.iter().map(ToString::to_string).collect(),
                accesses: accesses.collect(),
                on_stack: None,
            }
        }))
    }
}
