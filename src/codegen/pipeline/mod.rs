//! The stages in order, for one function: lower, combine, legalise, combine again, select.

mod best;
mod compiled;
mod doubts;
mod options;

use bumpalo::Bump;
pub use compiled::Stage;
pub(crate) use compiled::{Compiled, CompiledBlock, Goal};
pub use options::{Options, Passes};

use crate::codegen::combine::{Combiner, Phase};
use crate::codegen::legalize;
use crate::codegen::select::Selector;
use crate::dag::{Dag, NodeId};
use crate::input::ir::{Body, Convention, Function, Module};
use crate::known_bits::{Analysis, Precision};
pub(crate) use crate::lowering::Failure;
use crate::lowering::{Frame, Lowering, Settings};
use crate::target::{Feature, Subtarget, Triple};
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
        None => triple.cpu_unless(options.cpu),
    };
    let features = [function.attribute("target-features").unwrap_or_default(), &options.features];
    let mut target = Subtarget::new(cpu, triple.is_hsa(), &features).reporting(&options.spaces);
    let sets_up_flat_scratch = (triple.is_hsa() || triple.is_mesa())
        && function.convention == Convention::Kernel
        && function.attribute("amdgpu-no-flat-scratch-init").is_none();
    target.set(
        Feature::FLAT_SCRATCH_INIT,
        sets_up_flat_scratch || !matches!(function.convention, Convention::Kernel | Convention::Shader),
    );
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
    let settings = Settings {
        target,
        triple: triple(module, options),
        opt_level,
        sret: &options.sret,
        sret_fact: options.sret_fact,
    };
    let analysis = Analysis::new(Precision::Llvm).with_max_depth(options.max_depth);
    let mut lowering = Lowering::new(module, function, *body, settings, analysis, arena);
    lowering.check_validity()?;
    let stage = if let Goal::Graphs(stage) = goal { stage } else { Stage::Selected };

    let mut blocks = Vec::new();
    // Under `best` precision, a freeze in any block bears on what is assumed of a register.
    for index in lowering.blocks(goal == Goal::Accesses && options.precision == Precision::Llvm) {
        let mut block = lowering.block(index)?;
        let built = (stage == Stage::Built).then(|| block.dag.compacted());
        lowering.analysis.reset();
        transform(&mut block.dag, &mut lowering.frame, &mut lowering.analysis, &target, opt_level);
        lowering.record_live_outs(&block.dag);
        if goal != Goal::Accesses {
            block.dag = built.unwrap_or_else(|| block.dag.compacted());
        }
        blocks.push(CompiledBlock { block, accesses: Vec::new() });
    }

    let mut analysis = lowering.analysis;
    let mut compiled = Compiled { target, opt_level, frame: lowering.frame, blocks, assumed: Vec::new() };
    if options.precision == Precision::Best {
        compiled.assumed = best::register_facts(&compiled, options.max_depth);
        analysis = compiled.analysis(options);
    }
    if stage == Stage::Selected {
        for CompiledBlock { block, accesses } in &mut compiled.blocks {
            analysis.reset();
            let sign_check = options.sign_check;
            *accesses = Selector { dag: &block.dag, target: &target, analysis: &mut analysis, sign_check }
                .select_all();
            compiled.frame.notes.extend(doubts::about_spaces(&block.dag, &target));
            compiled.frame.notes.extend(doubts::about_addresses(&block.dag, accesses, options.max_depth));
        }
    }
    let notes = &mut compiled.frame.notes;
    notes.extend(doubts::about_left_out(&compiled.frame.left_out));
    notes.sort_by(|a, b| (&a.text, a.line).cmp(&(&b.text, b.line)));
    notes.dedup_by(|later, first| later.text == first.text);
    notes.sort();
    Ok(compiled)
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
