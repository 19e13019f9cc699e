//! The reports on a graph that was built by hand. It is taken as it is, as a function named `dag`.

mod select;

use bumpalo::Bump;
pub use select::{Selection, demote_register, select};

use super::dump::graphs;
use crate::codegen::pipeline;
use crate::commands::explain::explain_function;
use crate::commands::verify::verify_function;
use crate::dag::Dag;
use crate::driver::Unit;
use crate::report::text::SourceLines;
use crate::report::{Answer, Dump, Explanation, Setting, Settings, Skipped, Verification, separate};
use crate::syntax::ir::Module;
use crate::{Options, Result, Sampling, Stage};

/// Gives a graph with its facts and its accesses. Like any [`Dump`], that prints as text and as JSON.
///
/// ```
/// use bitdag::dag::{Dag, I32, Memory, PRIVATE, Reg};
///
/// let arena = bitdag::dag::Arena::new();
/// let mut dag = Dag::new(&arena);
/// let base = dag.copy_from_reg(dag.entry(), Reg(0), I32);
/// let twelve = dag.constant(12, I32);
/// let address = dag.add(base, twelve);
/// dag.load(dag.entry(), address, I32, Memory::new(I32, PRIVATE, 4));
///
/// let mut options = bitdag::Options::default();
/// assert!(bitdag::dump_dag(&dag, &options)?.to_string().contains("t3: i32 = add t1"));
/// assert!(bitdag::explain_dag(&dag, &options)?.to_string().contains("It reads register %0"));
/// options.sign_check = false;
/// assert!(!bitdag::verify_dag(&dag, &options, bitdag::Sampling::default())?.passed());
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// If an address has the wrong width for its space, a register has two types, or the options are out of range.
pub fn dump_dag(dag: &Dag, options: &Options) -> Result<Dump> {
    let (settings, functions, skipped) = report_on(dag, options, |unit| graphs(unit, Stage::Selected))?;
    Ok(Dump { settings, functions, skipped, ..Dump::default() })
}

/// As [`explain`](crate::explain()), for a graph.
///
/// # Errors
/// As [`dump_dag`].
pub fn explain_dag(dag: &Dag, options: &Options) -> Result<Explanation> {
    let (settings, functions, skipped) =
        report_on(dag, options, |unit| Ok(explain_function(unit, &SourceLines::new(""))?.map(|it| it.0)))?;
    Ok(Explanation { settings, functions, skipped, ..Explanation::default() })
}

/// As [`verify`](crate::verify()), for a graph. An assertion directly on a register is taken as given.
///
/// # Errors
/// As [`dump_dag`].
pub fn verify_dag(dag: &Dag, options: &Options, sampling: Sampling) -> Result<Verification> {
    let (settings, functions, skipped) = report_on(dag, options, |unit| verify_function(unit, sampling))?;
    Ok(Verification { settings, seed: sampling.seed, functions, skipped, ..Verification::default() })
}

fn report_on<T>(
    dag: &Dag,
    options: &Options,
    work: impl Fn(&Unit) -> Result<Answer<T>>,
) -> Result<(Option<Settings>, Vec<T>, Vec<Skipped>)> {
    options.check()?;
    let arena = Bump::new();
    let module = Module::parse("define void @dag() { ret void }", &arena)?;
    let function = &module.functions[0];
    let mut unit = Unit::new(&module, function, module.body(function, &arena)?, &arena, options);
    let cpu = pipeline::subtarget(&module, function, options)?.cpu.to_string();
    (unit.graph, unit.setting) =
        (Some(dag), Setting { cpu, spaces: options.spaces.clone(), ..Setting::default() });
    let (functions, skipped) = separate([work(&unit)?]);
    Ok((Some(Settings::of(options, [&unit.setting])), functions, skipped))
}
