//! `explain --measure`: what a real `llc` makes of each edit.
//!
//! One run of `llc` tries an edit in each of many functions. A function's registers include those of its callees, so
//! two functions share a run only if neither can call the other.

use std::collections::BTreeMap;

use bumpalo::Bump;
use hashbrown::{HashMap, HashSet};

use crate::commands::edits;
use crate::driver::{definitions, runs};
use crate::report::explanation::{Function, Measured};
use crate::report::{Cost, Report};
use crate::support::parallel;
use crate::syntax::ir::Module;
use crate::{Options, Result};

/// Gives the assembly for IR text and `llc`'s arguments.
type Llc<'l> = dyn Fn(&str, &[String]) -> Result<String> + Sync + 'l;

/// An index into the functions, and one into that function's edits.
type EditIndex = (usize, usize);

/// Measures the edits of `functions`, which `explain` gave for `text`, and sets those aside that gain nothing.
pub(crate) fn measure(text: &str, options: &Options, functions: &mut [Function], llc: &Llc) -> Result<()> {
    if functions.iter().all(|function| function.edits.is_empty()) {
        return Ok(());
    }
    let arena = Bump::new();
    let module = Module::parse(text, &arena)?;
    let heights = call_heights(&module, &arena);
    for run in runs(text, &[options])?.into_iter().flatten() {
        let mut arguments = run.llc_arguments(&run.options[0], module.triple);
        arguments.extend(run.options[0].passes.is_none().then(|| "-start-before=amdgpu-isel".to_owned()));
        let mut rounds = BTreeMap::<_, Vec<EditIndex>>::new();
        for (index, function) in
            functions.iter().enumerate().filter(|(_, it)| it.setting.run == run.setting.run)
        {
            for edit in 0..function.edits.len() {
                rounds.entry((heights.get(function.name.as_str()), edit)).or_default().push((index, edit));
            }
        }
        if !rounds.is_empty() {
            let compiler = Compiler { text, options, arguments, llc, functions };
            for ((function, edit), outcome) in compiler.try_all(rounds.into_values().collect())? {
                let Function { edits, notes, .. } = &mut functions[function];
                match outcome {
                    Ok(measured) => edits[edit].measured = Some(measured),
                    Err(cause) => {
                        notes.push(format!("llc refuses the edit of `{}`: {cause}", edits[edit].pointer))
                    }
                }
            }
        }
    }
    for function in functions {
        (function.edits, function.edits_without_gain) = std::mem::take(&mut function.edits)
            .into_iter()
            .partition(|edit| edit.measured.is_some_and(is_gain));
        function.edits.sort_by_key(|edit| edit.measured.map(|it| (it.after.instructions, it.after.vgprs)));
    }
    Ok(())
}

fn is_gain(Measured { before, after }: Measured) -> bool {
    let pairs = [
        (after.instructions, before.instructions),
        (after.vgprs, before.vgprs),
        (after.spills, before.spills),
        (before.occupancy, after.occupancy),
    ];
    pairs.into_iter().any(|(less, more)| less.zip(more).is_some_and(|(less, more)| less < more))
}

struct Compiler<'c> {
    text: &'c str,
    options: &'c Options,
    arguments: Vec<String>,
    llc: &'c Llc<'c>,
    functions: &'c [Function],
}

impl Compiler<'_> {
    /// Each function's code with these edits made.
    fn compile(&self, round: &[EditIndex]) -> Result<HashMap<String, Cost>> {
        let edited = edits::apply(
            self.text,
            round.iter().map(|&(function, edit)| &self.functions[function].edits[edit].patch),
        );
        let report = Report::from_assembly(&(self.llc)(&edited, &self.arguments)?, self.options)?;
        let shown = |cost| Cost { code_bytes: None, scratch_bytes: None, ..cost };
        Ok(report.functions.into_iter().map(|function| (function.name, shown(function.cost))).collect())
    }

    fn try_all(&self, mut rounds: Vec<Vec<EditIndex>>) -> Result<Vec<(EditIndex, Result<Measured>)>> {
        rounds.push(Vec::new());
        let mut compiled = parallel::map(&rounds, |round| self.compile(round));
        let before = compiled.pop().expect("the last round has no edit")?;
        let mut outcomes = Vec::new();
        for (round, together) in rounds.iter().zip(compiled) {
            for &index @ (function, _) in round {
                let cost = |all: &HashMap<String, Cost>| {
                    all.get(&self.functions[function].name).copied().unwrap_or_default()
                };
                // llc may refuse one edit, as when a padded array no longer fits in LDS. That must not cost the others.
                let after =
                    together.as_ref().map(cost).or_else(|_| self.compile(&[index]).map(|alone| cost(&alone)));
                outcomes.push((index, after.map(|after| Measured { before: cost(&before), after })));
            }
        }
        Ok(outcomes)
    }
}

/// For each function, the length of its longest chain of calls to other definitions. Recursion ends a chain.
fn call_heights<'a>(module: &'a Module<'a>, arena: &'a Bump) -> HashMap<&'a str, usize> {
    let callees = |function| {
        let instructions = module.body(function, arena).map_or(&[][..], |body| body.instructions);
        Vec::from_iter(instructions.iter().filter_map(|it| module.callee_name(it)))
    };
    let callees: HashMap<_, _> =
        definitions(module).map(|function| (function.name, callees(function))).collect();
    let (mut heights, mut entered) = (HashMap::new(), HashSet::new());
    let mut stack: Vec<_> = definitions(module).map(|function| (function.name, false)).collect();
    while let Some((name, is_leaving)) = stack.pop() {
        if is_leaving {
            let below = callees[name].iter().filter_map(|callee| heights.get(callee)).max();
            heights.insert(name, below.map_or(0, |height| height + 1));
        } else if let Some(called) = callees.get(name).filter(|_| entered.insert(name)) {
            stack.extend([(name, true)].into_iter().chain(called.iter().map(|&callee| (callee, false))));
        }
    }
    heights
}
