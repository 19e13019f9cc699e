//! Saying which settings have no effect. No message names a file or a function, so that a run says each once.

use crate::Options;
use crate::syntax::ir::Module;
use crate::targets::ignored_features;

pub(super) fn warn_of_cpus(module: &Module, options: &Options) {
    let definitions = module.functions.iter().filter(|function| function.body.is_some());
    let mut attributes: Vec<_> = definitions.filter_map(|it| it.attribute("target-cpu")).collect();
    attributes.dedup();
    let cpu = options.cpu;
    for attribute in
        attributes.into_iter().filter(|it| !it.is_empty() && !cpu.is_default() && *it != cpu.name())
    {
        (options.on_warning)(&format!(
            "\"target-cpu\"=\"{attribute}\" in the input overrides -mcpu={cpu}, as it does in llc"
        ));
    }
}

pub(super) fn warn_of_assumptions(module: &Module, options: &Options) {
    for name in
        options.assume.iter().map(|assumption| &assumption.name).filter(|name| !mentions(module.text, name))
    {
        (options.on_warning)(&format!("--assume names %{name}, and some of the input has no such value"));
    }
}

fn mentions(text: &str, local: &str) -> bool {
    let ends_there = |(at, found): (usize, &str)| {
        !text[at + found.len()..]
            .starts_with(|next: char| next.is_ascii_alphanumeric() || "-$._".contains(next))
    };
    text.match_indices(&format!("%{local}")).any(ends_there) || text.contains(&format!("%\"{local}\""))
}

pub(super) fn warn_of_features(options: &Options) {
    for (name, nearest) in ignored_features(&options.features) {
        (options.on_warning)(&format!(
            "the model ignores the feature '{name}'; the nearest it reads is '{nearest}'"
        ));
    }
}
