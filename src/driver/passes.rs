//! The module as LLVM's IR passes leave it.

use std::cell::OnceCell;
use std::fmt::Display;
use std::rc::Rc;

use bumpalo::Bump;
use hashbrown::HashMap;

use super::Run;
use crate::syntax::ir::{Body, Function, Module};
use crate::{Error, Options, Passes, Result};

/// What a text shows of whether its IR is ready for the selector.
#[cfg(feature = "cli")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Readiness {
    /// It has been through the passes, or its `RUN` lines all start after them.
    Ready,
    /// It is meant for the whole of `llc`. The string is the evidence, worded for an error message.
    NeedsPasses(&'static str),
    Unknown,
}

#[cfg(feature = "cli")]
impl Readiness {
    /// `runs` are the text's `RUN` lines. They decide first, since a test may write the passes' marks by hand.
    pub fn of(text: &str, runs: &[crate::syntax::lit::LlcRun]) -> Self {
        /// What the passes leave on kernels and on branches.
        const MARKS_OF_PASSES: [&str; 4] =
            ["!amdgpu.uniform", ".kernarg.segment = ", "@llvm.amdgcn.if.", "@llvm.amdgcn.loop."];
        /// What front ends and LLVM's own tools write, and people do not.
        const MARKS_OF_COMPILERS: [&str; 3] = ["!llvm.ident", "!llvm.dbg.cu", "source_filename"];
        let bytes = text.as_bytes();
        let is_in_code = |mark: &&str| {
            let line_before = |at| bytes[..at].iter().rev().take(200).take_while(|&&byte| byte != b'\n');
            memchr::memmem::find_iter(bytes, mark).any(|at| line_before(at).all(|&byte| byte != b';'))
        };
        match () {
            () if crate::syntax::mir::is_mir(text) => Self::Ready,
            () if runs.iter().any(super::runs::runs_ir_passes) => Self::NeedsPasses("a RUN line runs them"),
            () if runs.iter().any(super::runs::starts_at_selector) => Self::Ready,
            () if MARKS_OF_PASSES.iter().any(is_in_code) => Self::Ready,
            () if MARKS_OF_COMPILERS.iter().any(is_in_code) => {
                Self::NeedsPasses("this is a compiler's output")
            }
            () => Self::Unknown,
        }
    }
}

/// For each of a run's settings, the module after the passes, or `None` if that setting runs no passes. `texts` has a
/// cell for each setting, which keeps what llc prints, since that is too large to copy into the arena.
pub(super) fn modules<'a>(
    module: &Module,
    run: &Run,
    texts: &'a [OnceCell<String>],
    arena: &'a Bump,
) -> Result<Vec<Option<Rc<Module<'a>>>>> {
    let mut sides: Vec<(Vec<String>, Option<Rc<Module>>)> = Vec::new();
    for (options, text) in run.options.iter().zip(texts) {
        let Some(passes) = options.passes.as_ref().filter(|_| !module.is_in_mir()) else {
            sides.push((Vec::new(), None));
            continue;
        };
        let mut arguments = run.llc_arguments(options, module.triple);
        arguments.push("-stop-before=amdgpu-isel".to_owned());
        let passed = match sides.iter().find(|(earlier, _)| *earlier == arguments) {
            Some((_, same)) => same.clone(),
            None => {
                let printed = run_passes(module, passes, &arguments)?;
                Some(Rc::new(parse(module, text.get_or_init(|| printed), arena)?))
            }
        };
        sides.push((arguments, passed));
    }
    Ok(sides.into_iter().map(|(_, passed)| passed).collect())
}

fn run_passes(module: &Module, Passes { llc, .. }: &Passes, arguments: &[String]) -> Result<String> {
    // LLVM's reader verifies a module that has debug information, as the marks are. llc would do so three times more.
    let unverified = [&["-disable-verify".to_owned()], arguments].concat();
    match llc(&module.traced()?, &unverified) {
        // llc is run again on the user's own text, so that its message quotes that text and says what is invalid.
        Err(cause) if ["<stdin>", "Broken module"].iter().any(|it| cause.message().contains(it)) => {
            llc(module.text, arguments)
        }
        printed => printed,
    }
}

fn parse<'a>(module: &Module, printed: &'a str, arena: &'a Bump) -> Result<Module<'a>> {
    let mut passed = Module::parse(printed, arena).map_err(|cause| without_line(&cause, "the module"))?;
    passed.is_traced = true;
    passed.masked_lines = masked_lines(module.text);
    let lines: HashMap<_, _> = module.functions.iter().map(|it| (it.name, it.line)).collect();
    for function in &mut passed.functions {
        function.line = lines.get(function.name).copied().unwrap_or(0);
    }
    Ok(passed)
}

/// The lines that call a masked access, or one with an explicit vector length.
fn masked_lines(text: &str) -> Vec<u32> {
    let has_call = |text: &str| {
        ["@llvm.masked.", "@llvm.vp."]
            .iter()
            .any(|it| memchr::memmem::find(text.as_bytes(), it.as_bytes()).is_some())
    };
    let lines = (1..).zip(text.lines()).take(if has_call(text) { usize::MAX } else { 0 });
    lines.filter(|(_, line)| has_call(line.split(';').next().unwrap_or_default())).map(|it| it.0).collect()
}

/// The first name in `--assume` that means an instruction of the user's text, but another instruction or none in
/// `body`, which has been through the passes. The passes renumber unnamed values.
pub(super) fn renamed_assumption<'o>(
    written: &Module,
    function: &Function,
    body: &Body,
    options: &'o Options,
    arena: &Bump,
) -> Option<&'o str> {
    options.assume.first()?;
    let index = written.functions.binary_search_by_key(&function.line, |it| it.line).ok()?;
    let original = Some(&written.functions[index]).filter(|it| it.body.is_some())?;
    let written_body = written.body(original, arena).ok()?;
    let line_of =
        |body: &Body, name: &str| body.instructions.iter().find(|it| it.name == name).map(|it| it.line);
    let mut names = options.assume.iter().map(|assumption| &*assumption.name);
    names.find(|name| line_of(&written_body, name).is_some_and(|line| line_of(body, name) != Some(line)))
}

/// Restates an error without its line number, which refers to output of llc's that the user never sees.
pub(super) fn without_line(cause: &Error, what: impl Display) -> Error {
    Error::new(format!("in {what}, after LLVM's passes: {}", cause.message()))
}
