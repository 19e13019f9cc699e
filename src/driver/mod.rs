//! Running a job on each function of a file: parsed once, in parallel, in an arena that is reused.

mod each;
mod passes;
mod runs;
mod switches;
mod warnings;

use std::cell::OnceCell;
use std::fmt::Display;
use std::sync::Arc;

use bumpalo::Bump;
pub(crate) use each::{definitions, each_function, symbols_named};
use hashbrown::HashMap;
#[cfg(feature = "cli")]
pub(crate) use passes::Readiness;
#[cfg(feature = "cli")]
pub(crate) use runs::runs;
pub(crate) use runs::{Run, Selector, runs_of};

use crate::codegen::pipeline::{self, Compiled, Goal, Trials};
use crate::codegen::select::Selected;
use crate::dag::{Dag, Opcode, Reg};
use crate::lowering::{Failure, Frame};
use crate::report::comparison::WithOffsets;
use crate::report::{self, Access, AccessKind, Answer, Setting, Skipped, Source};
use crate::syntax::ir::{Body, DebugNode, Function, Module};
use crate::{Experiments, Options, Result, Space};

/// A parsed function, ready to be compiled any number of times.
pub(crate) struct Unit<'a> {
    pub module: &'a Module<'a>,
    pub function: &'a Function<'a>,
    pub body: Body<'a>,
    /// A graph that was built by hand, and stands in for the body.
    pub graph: Option<&'a Dag<'a>>,
    pub arena: &'a Bump,
    /// The caller's options, with the flags of the `RUN` line.
    pub options: &'a Options,
    pub setting: Setting,
    /// The debug location of each line of IR. Its source position is decoded when it is first asked for.
    sources: OnceCell<HashMap<u32, (DebugNode, LazySource)>>,
}

type LazySource = OnceCell<Option<Arc<Source>>>;

impl<'a> Unit<'a> {
    pub fn new(
        module: &'a Module<'a>,
        function: &'a Function<'a>,
        body: Body<'a>,
        arena: &'a Bump,
        options: &'a Options,
    ) -> Self {
        let (setting, sources) = (Setting::default(), OnceCell::new());
        Self { module, function, body, graph: None, arena, options, setting, sources }
    }

    /// The same function under other settings, for the same processor.
    #[cfg(feature = "cli")]
    pub fn with_options(&self, options: &'a Options) -> Self {
        Self { options, setting: self.setting.clone(), sources: OnceCell::new(), ..*self }
    }

    /// The pipeline's result, or the construct that keeps the function from having one.
    pub fn compile<'s>(&'s self, options: &'s Options, goal: Goal) -> Result<Answer<Compiled<'s>>> {
        if let Some(dag) = self.graph {
            let target = pipeline::subtarget(self.module, self.function, options)?;
            return pipeline::take_as_it_is(dag, target, options, goal).map(Ok);
        }
        match pipeline::compile(self.module, self.function, &self.body, options, goal, self.arena) {
            Ok(compiled) => Ok(Ok(compiled)),
            Err(Failure::Refused(error)) => Err(error),
            Err(Failure::Skipped(why)) => Ok(Err(self.skipped(why))),
        }
    }

    #[cfg(feature = "cli")]
    pub fn is_demoted(&self) -> Result<bool> {
        let (function, target) =
            (self.function, pipeline::subtarget(self.module, self.function, self.options)?);
        Ok(crate::lowering::is_demoted(
            &self.module.layout,
            &target,
            function,
            function.convention,
            function.result,
        ))
    }

    /// The entry that reports this function as having no answer.
    pub fn skipped(&self, why: impl Display) -> Skipped {
        Skipped::function(self.function.name, self.setting.clone(), why)
    }

    /// The name that reports give to the argument that arrives in `reg`.
    pub fn argument_name(&self, frame: &Frame, reg: Reg) -> String {
        match frame.parameter_of(reg) {
            Some(index) => format!("argument %{}", self.body.parameter_names[index]),
            None if self.graph.is_some() => format!("register %{}", reg.0),
            None => "the hidden sret argument".to_owned(),
        }
    }

    /// The position in the source program of the instruction on a line of IR, from its debug location.
    pub fn source(&self, line: u32) -> Option<Arc<Source>> {
        self.function.subprogram.filter(|_| line != 0)?;
        let sources = self.sources.get_or_init(|| {
            let instructions = self.body.instructions.iter();
            instructions.filter_map(|it| Some((it.line, (it.location?, OnceCell::new())))).collect()
        });
        let (location, source) = sources.get(&line)?;
        let found = source.get_or_init(|| {
            let mut frames = self.module.source_frames(*location, self.arena).map(|frame| Source {
                file: frame.file.to_owned(),
                directory: frame.directory.to_owned(),
                line: frame.line,
                column: frame.column,
                inlined_at: Vec::new(),
            });
            let innermost = frames.next()?;
            Some(Arc::new(Source { inlined_at: frames.collect(), ..innermost }))
        });
        found.clone()
    }

    pub fn access(&self, dag: &Dag, selected: &Selected) -> Access {
        let node = &dag[selected.node];
        let memory = node.memory().expect("only accesses are selected");
        Access {
            kind: match node.opcode() {
                Opcode::Store | Opcode::BufferStore => AccessKind::Store,
                Opcode::Atomic => AccessKind::Atomic,
                _ => AccessKind::Load,
            },
            space: Space::of(memory.space).expect("only the accesses of a known space are selected"),
            origin: Some(memory.origin),
            bytes: memory.ty.bytes(),
            form: selected.form,
            imm: selected.addressing.imm,
            reason: Some(selected.addressing.reason),
            with: Experiments::default(),
            line: Some(node.source.line).filter(|&line| line != 0),
            source: self.source(node.source.line),
        }
    }

    /// Each access of the function, with the experiments to which it owes its immediate.
    pub fn all_accesses(&self, compiled: &Compiled, options: &Options) -> Vec<Access> {
        let (trials, base) = (Trials::new(compiled, options), options.precision.experiments());
        let accesses = compiled.accesses().enumerate().map(|(index, (block, selected))| {
            let mut access = self.access(&compiled.blocks[block].block.dag, selected);
            if access.is_folded() && !options.with.is_empty() {
                // Several experiments may each give the fold. The one that the reason names is preferred.
                let named =
                    selected.addressing.reason.experiment().map_or(options.with.facts(), Experiments::from);
                let choice = if trials.folded(base | named, &[index]) == 1 { named } else { options.with };
                access.with = trials.smallest(base, choice, &[index]);
            }
            access
        });
        accesses.collect()
    }

    pub fn accesses(&self, options: &Options) -> Result<Answer<report::Function>> {
        Ok(self.compile(options, Goal::Accesses)?.map(|compiled| self.report(&compiled, options)))
    }

    /// The function's accesses with the constant part of each address, by which `compare` pairs them.
    pub fn with_offsets(&self) -> Result<Answer<WithOffsets>> {
        Ok(self.compile(self.options, Goal::Accesses)?.map(|compiled| WithOffsets {
            function: self.report(&compiled, self.options),
            offsets: compiled.offsets(),
        }))
    }

    fn report(&self, compiled: &Compiled, options: &Options) -> report::Function {
        report::Function {
            name: self.function.name.to_owned(),
            setting: self.setting.clone(),
            demoted: compiled.frame.demote_register.is_some(),
            notes: compiled.frame.notes.iter().map(ToString::to_string).collect(),
            accesses: self.all_accesses(compiled, options),
            ..report::Function::default()
        }
    }
}
