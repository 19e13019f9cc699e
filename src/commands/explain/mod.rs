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

use crate::codegen::pipeline::Goal;
use crate::driver::{Unit, each_function};
use crate::report::explanation::Function;
use crate::report::text::SourceLines;
use crate::report::{Answer, Explanation, Settings, separate};
use crate::{Options, Result};

/// Says why each access in LLVM IR text folds or does not, in every function or in the one
/// that is named, and which other settings would make it fold.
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
    let (functions, skipped) =
        separate(each_function(text, &[options], function, |units| explain_function(&units[0], &source))?);
    let settings = Some(Settings::of(options, functions.iter().map(|it| &it.setting)));
    Ok(Explanation { settings, functions, skipped, ..Explanation::default() })
}

pub(crate) fn explain_function(unit: &Unit, source: &SourceLines) -> Result<Answer<Function>> {
    Ok(match unit.compile(unit.options, Goal::Trials)? {
        Ok(compiled) => Ok(Function {
            file: String::new(),
            name: unit.function.name.to_owned(),
            setting: unit.setting.clone(),
            demoted: compiled.frame.demote_register.is_some(),
            notes: compiled.frame.notes.iter().map(ToString::to_string).collect(),
            groups: groups(unit, &compiled, source)?.into_iter().map(|(group, _)| group).collect(),
        }),
        Err(skipped) => Err(skipped),
    })
}
