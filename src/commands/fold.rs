//! `fold` and `compare`: each access and its immediate, under one setting or two.

use crate::driver::each_function;
use crate::report::{Comparison, Report, Settings, separate};
use crate::{Options, Result};

/// Finds each access to the chosen spaces in LLVM IR text, and the immediate that it gets.
///
/// ```
/// let ir = "define <33 x i32> @f(<33 x i32> %v) { ret <33 x i32> %v }";
/// let report = bitdag::fold(ir, &bitdag::Options::default())?;
/// assert_eq!(report.function("f").unwrap().folded(), 32);
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// If the text is not IR for AMDGPU, or passes a limit.
pub fn fold(text: &str, options: &Options) -> Result<Report> {
    fold_function(text, options, None)
}

/// As [`fold`], but only for `function`, if that is given.
pub(crate) fn fold_function(text: &str, options: &Options, function: Option<&str>) -> Result<Report> {
    let answers = each_function(text, &[options], function, |units| units[0].accesses(units[0].options))?;
    let (functions, skipped) = separate(answers);
    let settings = Some(Settings::of(options, functions.iter().map(|it| &it.setting)));
    Ok(Report { settings, functions, skipped, ..Report::default() })
}

/// Counts the folds that IR text gains and loses between two settings.
///
/// ```
/// use bitdag::{Options, SretPolicy};
///
/// let ir = "define <33 x i32> @f(<33 x i32> %v) { ret <33 x i32> %v }";
/// let mut before = Options::default();
/// before.sret = SretPolicy::Opaque;
/// let totals = bitdag::compare(ir, &before, &Options::default())?.totals;
/// assert_eq!((totals.gained, totals.lost), (32, 0));
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// As [`fold`].
pub fn compare(text: &str, before: &Options, after: &Options) -> Result<Comparison> {
    let answers = each_function(text, &[before, after], None, |units| {
        let [before, after] = [0, 1].map(|side| units[side].with_offsets());
        let (before, after) = (before?, after?);
        Ok(before.and_then(|before| Ok([before, after?])))
    })?;
    Ok(Comparison::of_settings(text, [before, after], answers))
}

/// Whether two settings are sure to give the same answer for a text, because they differ only in the sret policy and no
/// return is demoted. LLVM's passes are not run to find that out, since they change no function's result.
#[cfg(feature = "cli")]
pub(crate) fn cannot_differ(text: &str, settings: [&Options; 2]) -> Result<bool> {
    if !crate::report::comparison::differ_only_in_sret(settings) {
        return Ok(false);
    }
    let as_written = Options { passes: None, ..settings[0].clone() };
    let answers = each_function(text, &[&as_written], None, |units| units[0].is_demoted().map(Ok))?;
    // A `RUN` line that is skipped has no answer under either setting.
    Ok(answers.iter().all(|answer| {
        answer.as_ref().map_or_else(|skipped| skipped.name.is_empty(), |is_demoted| !is_demoted)
    }))
}
