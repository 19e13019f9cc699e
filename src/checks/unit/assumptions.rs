//! Saying what is assumed. No message names a file or a function, so that a run says each once.

use memchr::memmem;

use crate::Options;
use crate::codegen::pipeline;
use crate::input::ir::Module;
use crate::target::ignored_features;

pub(super) fn warn(module: &Module, options: &Options) {
    let cpu = pipeline::triple(module, options).cpu_unless(options.cpu);
    let definitions = module.functions.iter().filter(|function| function.body.is_some());
    let mut attributes: Vec<_> =
        definitions.map(|it| it.attribute("target-cpu").unwrap_or_default()).collect();
    attributes.dedup();
    for attribute in attributes {
        if attribute.is_empty() && cpu.is_default && !options.run_lines {
            (options.on_warning)(&format!(
                "no CPU is named, so {cpu} is assumed; give -mcpu, or --run-lines for lit tests"
            ));
        } else if !attribute.is_empty() && !options.cpu.is_default && attribute != cpu.name() {
            (options.on_warning)(&format!(
                "\"target-cpu\"=\"{attribute}\" in the input overrides -mcpu={cpu}, as it does in llc"
            ));
        }
    }
    if options.passes.is_none() && is_raw(module) {
        (options.on_warning)(
            "the IR has not been through llc's passes, which remove and merge many accesses; --passes runs them first",
        );
    }
}

pub(super) fn warn_of_features(options: &Options) {
    for (name, nearest) in ignored_features(&options.features) {
        (options.on_warning)(&format!(
            "the model ignores the feature '{name}'; the nearest it reads is '{nearest}'"
        ));
    }
}

/// Whether it has arrays that the passes could promote, or comes from a compiler, and has none of the
/// marks that they leave on kernels and branches.
fn is_raw(module: &Module) -> bool {
    let text = module.text.as_bytes();
    let has = |word: &&str| {
        let line_before = |at| text[..at].iter().rev().take(200).take_while(|&&byte| byte != b'\n');
        memmem::find_iter(text, word).any(|at| line_before(at).all(|&byte| byte != b';'))
    };
    let marks = ["!amdgpu.uniform", "@llvm.amdgcn.if", "@llvm.amdgcn.loop", ".kernarg.segment = "];
    !module.is_in_mir() && !marks.iter().any(has) && [" alloca ", "!llvm.ident"].iter().any(has)
}
