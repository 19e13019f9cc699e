//! Why an access has the immediate that it has, and what would change that.

mod attribute;
mod group;
mod loss;
mod remedy;
mod rule;
mod sources;
mod trace;

pub(crate) use group::groups;
#[cfg(feature = "cli")]
pub(crate) use loss::Loss;
pub(crate) use trace::Tracer;

use crate::codegen::pipeline::{Goal, Trials};
use crate::commands::edits::{self, Charge};
use crate::driver::{Unit, each_function};
use crate::report::explanation::Function;
use crate::report::text::SourceLines;
use crate::report::{Answer, Explanation, Settings, separate};
use crate::{Options, Result};

/// Says why each access in LLVM IR text folds or does not, in every function or in the one
/// that is named: what its address costs, which other settings would make it fold, and which edits of the
/// program would remove the cost.
///
/// ```
/// use bitdag::report::explanation::LossKind;
///
/// let ir = "define <33 x i32> @f(<33 x i32> %v) { ret <33 x i32> %v }";
/// let mut options = bitdag::Options::default();
/// options.sret = bitdag::SretPolicy::Opaque;
/// let explanation = bitdag::explain(ir, &options, None)?;
///
/// let missed = &explanation.functions[0].groups[0];
/// assert_eq!(missed.accesses.len(), 32);
/// assert_eq!(missed.lost.as_ref().unwrap().kind, LossKind::DemoteRegister);
/// assert_eq!(missed.remedies[0].flags, "--sret live-out");
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// As [`dump`](crate::dump).
pub fn explain(text: &str, options: &Options, function: Option<&str>) -> Result<Explanation> {
    let source = SourceLines::new(text);
    let answers = each_function(text, &[options], function, |units| explain_function(&units[0], &source))?;
    let (answers, skipped) = separate(answers);
    let charged =
        Vec::from_iter(answers.iter().map(|(function, charges)| (function.name.as_str(), &charges[..])));
    let edits = edits::propose(text, options, &charged)?;
    let functions =
        Vec::from_iter(answers.into_iter().zip(edits).map(|((it, _), edits)| Function { edits, ..it }));
    let settings = Some(Settings::of(options, functions.iter().map(|it| &it.setting)));
    Ok(Explanation { settings, functions, skipped, ..Explanation::default() })
}

/// A function's explanation, which has no edits yet, and what those are to be found from.
pub(crate) fn explain_function(unit: &Unit, source: &SourceLines) -> Result<Answer<(Function, Vec<Charge>)>> {
    let compiled = match unit.compile(unit.options, Goal::Trials)? {
        Ok(compiled) => compiled,
        Err(skipped) => return Ok(Err(skipped)),
    };
    let trials = Trials::new(&compiled, unit.options);
    let function = Function {
        name: unit.function.name.to_owned(),
        setting: unit.setting.clone(),
        demoted: compiled.frame.demote_register.is_some(),
        notes: compiled.frame.notes.iter().map(ToString::to_string).collect(),
        groups: groups(unit, &compiled, &trials, source)?.into_iter().map(|(group, _)| group).collect(),
        ..Function::default()
    };
    Ok(Ok((function, edits::charges(&compiled, &trials.costs(unit.options.experiments())))))
}
