//! The stages in order, for one function: lower, combine, legalise, combine again, select.

mod best;
mod compiled;
mod doubts;
mod options;

use bumpalo::Bump;
pub use compiled::Stage;
pub(crate) use compiled::{Compiled, CompiledBlock, Goal};
pub use options::Options;

use crate::codegen::combine::{Combiner, Phase};
use crate::codegen::legalize;
use crate::codegen::select::Selector;
use crate::dag::Dag;
use crate::input::ir::{Body, Function, Module};
use crate::known_bits::{Analysis, Precision};
pub(crate) use crate::lowering::Failure;
use crate::lowering::{Lowering, Settings};
use crate::target::Subtarget;
use crate::{Error, Result};

fn triple<'a>(module: &Module<'a>, options: &'a Options) -> &'a str {
    options.triple.as_deref().or(module.triple).unwrap_or_default()
}

/// Refuses a file that is for another target.
pub(crate) fn check_triple(module: &Module, options: &Options) -> Result<()> {
    let triple = triple(module, options);
    if triple.is_empty() || triple.starts_with("amdgcn") {
        return Ok(());
    }
    let message =
        format!("the target triple is '{triple}', and only amdgcn is modelled; -mtriple=amdgcn overrides it");
    Err(match module.text.find("target triple").filter(|_| options.triple.is_none()) {
        Some(offset) => Error::at(module.text, offset, message),
        None => Error::new(message),
    })
}

fn subtarget(module: &Module, function: &Function, options: &Options) -> Result<Subtarget> {
    let cpu = match function.attribute("target-cpu").filter(|name| !name.is_empty()) {
        Some(name) => name
            .parse()
            .map_err(|e: Error| Error::on_line(module.text, function.line as usize, e.message()))?,
        None => options.cpu,
    };
    let features = [function.attribute("target-features").unwrap_or_default(), &options.features];
    Ok(Subtarget::new(cpu, triple(module, options).contains("amdhsa"), &features))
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
    let settings = Settings { target, opt_level, sret: &options.sret, sret_fact: options.sret_fact };
    let analysis = Analysis::new(Precision::Llvm).with_max_depth(options.max_depth);
    let mut lowering = Lowering::new(module, function, *body, settings, analysis, arena);
    let stage = if let Goal::Graphs(stage) = goal { stage } else { Stage::Selected };

    let mut blocks = Vec::new();
    for index in lowering.plan(goal != Goal::Accesses) {
        let mut block = lowering.block(index)?;
        let built = (stage == Stage::Built).then(|| block.dag.compacted());
        lowering.analysis.reset();
        for (line, doubt) in transform(&mut block.dag, &mut lowering.analysis, &target, opt_level > 0) {
            lowering.note(line, doubt);
        }
        lowering.record_live_outs(&block.dag);
        if goal != Goal::Accesses {
            block.dag = built.unwrap_or_else(|| block.dag.compacted());
        }
        blocks.push(CompiledBlock { block, accesses: Vec::new() });
    }

    let mut analysis = lowering.analysis;
    let mut compiled = Compiled { target, opt_level, frame: lowering.frame, blocks, assumed: Vec::new() };
    if options.precision == Precision::Best {
        compiled.assumed = best::register_facts(&compiled);
        analysis = compiled.analysis(options);
    }
    if stage == Stage::Selected {
        for CompiledBlock { block, accesses } in &mut compiled.blocks {
            analysis.reset();
            let sign_check = options.sign_check;
            *accesses = Selector { dag: &block.dag, target: &target, analysis: &mut analysis, sign_check }
                .select_all();
            compiled.frame.notes.extend(doubts::about_addresses(&block.dag, accesses));
        }
    }
    let notes = &mut compiled.frame.notes;
    notes.sort_by(|a, b| (&a.text, a.line).cmp(&(&b.text, b.line)));
    notes.dedup_by(|later, first| later.text == first.text);
    notes.sort();
    Ok(compiled)
}

/// Takes a built graph to the form that the selector sees, and gives the combiner's doubts.
fn transform(
    dag: &mut Dag,
    analysis: &mut Analysis,
    target: &Subtarget,
    optimizes: bool,
) -> Vec<(u32, &'static str)> {
    let mut combiner = Combiner::new(dag, analysis, target, optimizes);
    combiner.run(Phase::Built);
    if optimizes {
        let first_prepared = combiner.dag.ids().len();
        combiner.edit(|dag, touched| legalize::prepare(dag, target, touched));
        combiner.merge_stores(first_prepared);
    }
    combiner.edit(|dag, touched| legalize::legalize(dag, target, touched));
    combiner.run(Phase::Legal);
    combiner.doubts
}
