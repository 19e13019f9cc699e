//! `dump`: a compiled function, copied out of its arena with the facts on every node.

use crate::codegen::pipeline::{Compiled, Goal};
use crate::commands::explain::Tracer;
use crate::dag::{Dag, NodeId, Reg};
use crate::driver::{Unit, each_function};
use crate::known_bits::{Analysis, KnownBits};
use crate::report::dump::nodes::{operand, shape};
use crate::report::{Answer, Dump, Settings, dump, separate};
use crate::{Options, Result, Stage};

/// Gives the graphs of every function at a stage, or of the one that is named.
///
/// ```
/// let ir = "define <33 x i32> @f(<33 x i32> %v) { ret <33 x i32> %v }";
/// let dump = bitdag::dump(ir, &bitdag::Options::default(), bitdag::Stage::Built, Some("f"))?;
/// assert_eq!(dump.to_string().matches("= AssertZext").count(), 2);
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// As [`fold`](crate::fold), or if no function has that name.
pub fn dump(text: &str, options: &Options, stage: Stage, function: Option<&str>) -> Result<Dump> {
    let (functions, skipped) =
        separate(each_function(text, &[options], function, |units| graphs(&units[0], stage))?);
    let settings = Some(Settings::of(options, functions.iter().map(|it| &it.setting)));
    Ok(Dump { settings, functions, skipped, ..Dump::default() })
}

pub(super) fn graphs(unit: &Unit, stage: Stage) -> Result<Answer<dump::Function>> {
    let compiled = unit.compile(unit.options, Goal::Graphs(stage))?;
    Ok(compiled.map(|compiled| function(unit, &compiled)))
}

fn function(unit: &Unit, compiled: &Compiled) -> dump::Function {
    let options = unit.options;
    // A reader must be able to derive the nodes' facts from the dump alone, so it lists the registers' facts.
    let live_outs = compiled.known_registers(options).into_iter().map(|(Reg(reg), facts)| dump::LiveOut {
        reg,
        known: KnownBits::from(facts.known).to_string(),
        sign_bits: facts.sign_bits,
    });
    let mut analysis = compiled.analysis(options);
    let mut tracer = Tracer::new(compiled, options);
    dump::Function {
        name: unit.function.name.to_owned(),
        setting: unit.setting.clone(),
        demoted: compiled.frame.demote_register.is_some(),
        notes: compiled.frame.notes.iter().map(ToString::to_string).collect(),
        live_outs: live_outs.collect(),
        blocks: (0..compiled.blocks.len())
            .map(|index| block(unit, compiled, index, &mut analysis, &mut tracer))
            .collect(),
    }
}

fn block(
    unit: &Unit,
    function: &Compiled,
    index: usize,
    analysis: &mut Analysis,
    tracer: &mut Tracer,
) -> dump::Block {
    let compiled = &function.blocks[index];
    let dag = &compiled.block.dag;
    let accesses = compiled.accesses.iter().map(|selected| dump::Selected {
        node: selected.node.number(),
        access: unit.access(dag, selected),
        base: selected.addressing.base.map(operand),
        lost: tracer.loss(index, selected).map(|loss| dump::Lost {
            block: loss.block as u32,
            node: loss.node.number(),
            why: loss.why(function, unit.options.experiments()),
        }),
    });
    dump::Block {
        name: compiled.block.name.to_owned(),
        root: dag.root().node.number(),
        nodes: dag.ids().map(|id| node(dag, id, analysis)).collect(),
        accesses: accesses.collect(),
    }
}

fn node(dag: &Dag, id: NodeId, analysis: &mut Analysis) -> dump::Node {
    let value = id.result(0);
    let is_int = dag.ty(value).is_int();
    dump::Node {
        known: is_int.then(|| analysis.known_bits(dag, value).to_string()),
        sign_bits: is_int.then(|| analysis.sign_bits(dag, value)),
        ..shape(dag, id)
    }
}
