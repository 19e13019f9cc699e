//! The stages in order, for one function: lower, combine, legalise, combine again, select.

mod compiled;
mod cost;
mod doubts;
mod experiments;
mod options;
mod wiring;

use bumpalo::Bump;
pub use compiled::Stage;
pub(crate) use compiled::{Compiled, CompiledBlock, Goal};
pub use cost::CostKind;
pub(crate) use cost::Costs;
pub(crate) use experiments::{Flow, Knowledge, Loop, Supposed, Trials};
pub use options::{Options, Passes};
pub(crate) use wiring::{BlockValue, Wiring, Writer};

use crate::codegen::combine::{Combiner, Phase};
use crate::codegen::legalize;
use crate::dag::{Dag, NodeId};
use crate::known_bits::Analysis;
pub(crate) use crate::lowering::Failure;
use crate::lowering::{Assertion, Block, DemoteRegister, Frame, Lowering, Settings};
use crate::support::experiment::Experiments;
use crate::syntax::ir::{Body, Convention, Function, Module};
use crate::targets::{Feature, Subtarget, Triple};
use crate::{Error, Result};

pub(crate) fn triple<'a>(module: &Module<'a>, options: &'a Options) -> Triple<'a> {
    Triple(options.triple.as_deref().or(module.triple).unwrap_or_default())
}

/// Refuses a file that is for another target.
pub(crate) fn check_triple(module: &Module, options: &Options) -> Result<()> {
    let triple = triple(module, options);
    if triple.is_modelled() {
        return Ok(());
    }
    let why =
        if triple.0.starts_with("amdgpu") { "its processor is unknown" } else { "only amdgcn is modelled" };
    let message = format!("the target triple is '{}', and {why}; -mtriple=amdgcn overrides it", triple.0);
    Err(match module.text.find("target triple").filter(|_| options.triple.is_none()) {
        Some(offset) => Error::at(module.text, offset, message),
        None => Error::new(message),
    })
}

pub(crate) fn subtarget(module: &Module, function: &Function, options: &Options) -> Result<Subtarget> {
    let triple = triple(module, options);
    let cpu = match function.attribute("target-cpu").filter(|name| !name.is_empty()) {
        Some(name) => name
            .parse()
            .map_err(|e: Error| Error::on_line(module.text, function.line as usize, e.message()))?,
        None => triple.effective_cpu(options.cpu),
    };
    let features = [function.attribute("target-features").unwrap_or_default(), &options.features];
    let mut target = Subtarget::new(options.llvm, cpu, triple.is_hsa(), &features).reporting(&options.spaces);
    let sets_up_flat_scratch = (triple.is_hsa() || triple.is_mesa())
        && function.convention == Convention::Kernel
        && function.attribute("amdgpu-no-flat-scratch-init").is_none();
    let is_entry_point = matches!(function.convention, Convention::Kernel | Convention::Shader);
    target.set(Feature::FLAT_SCRATCH_INIT, sets_up_flat_scratch || !is_entry_point);
    target.set(Feature::SCALARIZE_GLOBAL_LOADS, options.scalarize_global_loads);
    target.set(Feature::TARGET_ALIAS_ANALYSIS, module.is_traced);
    Ok(target)
}

pub(crate) fn compile<'a>(
    module: &'a Module<'a>,
    function: &'a Function<'a>,
    body: &Body<'a>,
    options: &'a Options,
    goal: Goal,
    arena: &'a Bump,
) -> Result<Compiled<'a>, Failure> {
    let target = subtarget(module, function, options).map_err(Failure::Refused)?;
    let opt_level = if function.attribute("optnone").is_some() { 0 } else { options.opt_level };
    let keeps_promises = goal == Goal::Trials || !options.is_plain();
    let settings = Settings {
        target,
        triple: triple(module, options),
        opt_level,
        sret: &options.sret,
        sret_fact: options.sret_fact,
        promises: keeps_promises.then_some(&options.assume[..]),
    };
    let mut lowering = Lowering::new(module, function, *body, settings, options.llvm_analysis(), arena);
    lowering.check_validity()?;
    let stage = goal.stage();

    // For an experiment, a condition or a freeze in any block bears on what is known of a register.
    let only_accesses = options.is_plain() && goal == Goal::Accesses;
    if only_accesses {
        lowering.leave_out_irrelevant();
    }
    let mut blocks = Vec::with_capacity(if only_accesses { 0 } else { body.blocks.len() });
    for index in lowering.blocks() {
        let Some(mut block) = lowering.block(index)? else { continue };
        let built = (stage == Stage::Built).then(|| block.dag.compacted());
        lowering.analysis.reset();
        transform(&mut block.dag, &mut lowering.frame, &mut lowering.analysis, &target, opt_level);
        lowering.record_live_outs(&block.dag);
        if !only_accesses {
            block.dag = built.unwrap_or_else(|| block.dag.compacted());
        }
        blocks.push(CompiledBlock { block, accesses: Vec::new() });
    }

    if keeps_promises {
        lowering.place_dynamic_lds(blocks.iter_mut().map(|it| &mut it.block.dag));
    }
    let Lowering { frame, built, analysis, .. } = lowering;
    let (rewrites, neighbours, knowledge) = Default::default();
    let compiled = Compiled { target, opt_level, frame, blocks, built, rewrites, neighbours, knowledge };
    Ok(finish(compiled, analysis, options, goal))
}

/// What the sret policy makes of the demote register of a graph that was built by hand, if it names one.
pub(crate) fn demote_register(
    dag: &Dag,
    target: &Subtarget,
    options: &Options,
) -> Result<Option<DemoteRegister>> {
    let target_fact = Assertion::about_sret(options.sret_fact, target);
    DemoteRegister::of_graph(dag, &mut options.llvm_analysis(), &options.sret, options.opt_level, target_fact)
}

/// A graph that was built by hand gets the assertion of the sret policy, and is neither combined nor legalised.
pub(crate) fn take_as_it_is<'a>(
    dag: &Dag<'a>,
    target: Subtarget,
    options: &Options,
    goal: Goal,
) -> Result<Compiled<'a>> {
    let demoted = demote_register(dag, &target, options)?;
    let rebuilt = demoted.map(|demoted| demoted.applied_to(dag).0);
    let dag = rebuilt.as_ref().unwrap_or(dag);
    let (frame, built) = (Frame::of_graph(dag, demoted, &target)?, vec![Block::of_graph(dag)]);
    let blocks = vec![CompiledBlock { block: Block::of_graph(dag), accesses: Vec::new() }];
    let (opt_level, (rewrites, neighbours, knowledge)) = (options.opt_level, Default::default());
    let compiled = Compiled { target, opt_level, frame, blocks, built, rewrites, neighbours, knowledge };
    Ok(finish(compiled, options.llvm_analysis(), options, goal))
}

/// Runs the experiments, and then the selector.
fn finish<'a>(
    mut compiled: Compiled<'a>,
    mut analysis: Analysis,
    options: &Options,
    goal: Goal,
) -> Compiled<'a> {
    let stage = goal.stage();
    if stage == Stage::Selected {
        let wanted = if goal == Goal::Trials { Experiments::all() } else { options.with };
        compiled.rewrites = experiments::rewrites(&mut compiled, wanted, options.llvm_analysis());
    }
    if !options.is_plain() {
        let (knowledge, notes) = Trials::new(&compiled, options).knowledge(options.experiments());
        compiled.knowledge = knowledge;
        compiled.frame.notes.extend(notes);
        analysis = compiled.analysis(options);
    }
    if stage == Stage::Selected {
        select(&mut compiled, &mut analysis, options);
    }
    let notes = &mut compiled.frame.notes;
    notes.extend(doubts::about_left_out(&compiled.frame.left_out));
    notes.sort_by(|a, b| (&a.text, a.line).cmp(&(&b.text, b.line)));
    notes.dedup_by(|later, first| later.text == first.text);
    notes.sort();
    compiled
}

fn select(compiled: &mut Compiled, analysis: &mut Analysis, options: &Options) {
    for place in 0..compiled.blocks.len() {
        analysis.reset();
        let mut selector = compiled.selector(place, analysis, options, options.experiments());
        let mut accesses = selector.select_all();
        accesses.iter_mut().for_each(|access| *access = compiled.rewritten(*access, &mut selector));
        let dag = &compiled.blocks[place].block.dag;
        compiled.frame.notes.extend(doubts::about_spaces(dag, &compiled.target));
        compiled.frame.notes.extend(doubts::about_addresses(dag, &accesses, options.max_depth));
        compiled.blocks[place].accesses = accesses;
    }
}

/// Takes a built graph to the form that the selector sees.
fn transform(dag: &mut Dag, frame: &mut Frame, analysis: &mut Analysis, target: &Subtarget, opt_level: u8) {
    let (earlier_notes, built) = (frame.notes.len(), Vec::from_iter(dag.ids()));
    let mut combiner = Combiner::new(dag, frame, analysis, target, opt_level);
    combiner.run(Phase::Built, &built);
    let legal = legalize::legalize(combiner.dag, target, combiner.frame);
    combiner.run(Phase::Legal, &legal);
    // A doubt about a block without accesses is no reason to doubt the answer.
    let is_access = |id: NodeId| {
        !dag[id].is_removed() && dag[id].memory().is_some_and(|memory| target.reports(memory.space))
    };
    if !dag.ids().any(is_access) {
        frame.notes.truncate(earlier_notes);
    }
}
