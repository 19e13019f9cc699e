//! Warnings about settings that have no effect. None names a file or a function, so each is printed once.

use super::each::definitions;
use crate::syntax::ir::Module;
use crate::targets::ignored_features;
use crate::{Assumption, Options};

pub(super) fn warn_of_cpus(module: &Module, options: &Options) {
    let mut attributes: Vec<_> = definitions(module).filter_map(|it| it.attribute("target-cpu")).collect();
    attributes.dedup();
    let cpu = options.cpu;
    let overrides = |name: &&str| !name.is_empty() && !cpu.is_default() && *name != cpu.name();
    for attribute in attributes.into_iter().filter(overrides) {
        (options.on_warning)(&format!(
            "\"target-cpu\"=\"{attribute}\" in the input overrides -mcpu={cpu}, as it does in llc"
        ));
    }
}

pub(super) fn warn_of_assumptions(module: &Module, options: &Options) {
    for Assumption { name, .. } in options.assume.iter().filter(|it| !mentions(module.text, &it.name)) {
        (options.on_warning)(&format!("--assume names %{name}, and some of the input has no such value"));
    }
}

fn mentions(text: &str, local: &str) -> bool {
    let continues_name = |next: char| next.is_ascii_alphanumeric() || "-$._".contains(next);
    let (plain, quoted) = (format!("%{local}"), format!("%\"{local}\""));
    // A name in a comment, such as a `CHECK` line, is no value.
    text.lines().filter(|line| !line.trim_start().starts_with(';')).any(|line| {
        let mut rests = line.split(&plain).skip(1);
        rests.any(|rest| !rest.starts_with(continues_name)) || line.contains(&quoted)
    })
}

pub(super) fn warn_of_features(options: &Options) {
    for (name, nearest) in ignored_features(&options.features) {
        (options.on_warning)(&format!(
            "the model ignores the feature '{name}'; the nearest it reads is '{nearest}'"
        ));
    }
}
