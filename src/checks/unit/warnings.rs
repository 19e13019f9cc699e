//! Saying what is assumed. No message names a file or a function, so that a run says each once.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use memchr::memmem;

use super::Unit;
use crate::Options;
use crate::codegen::pipeline;
use crate::dag::{FLAT, PRIVATE};
use crate::input::ir::{Instruction, Module, Opcode, Value};
use crate::target::ignored_features;

pub(super) fn warn(module: &Module, options: &Options) {
    let cpu = pipeline::triple(module, options).cpu_unless(options.cpu);
    let definitions = module.functions.iter().filter(|function| function.body.is_some());
    let mut attributes: Vec<_> =
        definitions.map(|it| it.attribute("target-cpu").unwrap_or_default()).collect();
    attributes.dedup();
    for attribute in attributes {
        if attribute.is_empty() && cpu.is_default() && !options.run_lines {
            (options.on_warning)(&format!(
                "no CPU is named, so {cpu} is assumed; give -mcpu, or --run-lines for lit tests"
            ));
        } else if !attribute.is_empty() && !options.cpu.is_default() && attribute != cpu.name() {
            (options.on_warning)(&format!(
                "\"target-cpu\"=\"{attribute}\" in the input overrides -mcpu={cpu}, as it does in llc"
            ));
        }
    }
    for name in
        options.assume.iter().map(|assumption| &assumption.name).filter(|name| !mentions(module.text, name))
    {
        (options.on_warning)(&format!("--assume names %{name}, and some of the input has no such value"));
    }
    if options.passes.is_none() && is_raw(module) {
        (options.on_warning)(
            "the IR has not been through llc's passes, which remove and merge many accesses; --passes runs them first",
        );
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

/// Says that accesses outside private memory were left out, unless the user chose the spaces.
#[derive(Default)]
pub(super) struct OtherSpaces {
    has_said_any: AtomicBool,
    has_said_stack: AtomicBool,
}

impl OtherSpaces {
    pub fn look_at(&self, Unit { module, body, options, .. }: &Unit) {
        if options.spaces_are_given || !options.named_spaces().is_empty() {
            return;
        }
        let pointer = |instruction: &Instruction<'_>| match instruction.opcode {
            Opcode::Load | Opcode::AtomicRmw | Opcode::CmpXchg => {
                instruction.operands[0].ty.address_space().zip(Some(0))
            }
            Opcode::Store => instruction.operands[1].ty.address_space().zip(Some(1)),
            _ => None,
        };
        let is_other = |instruction: &Instruction| match pointer(instruction) {
            Some((space, _)) => space != PRIVATE,
            None => {
                instruction.opcode == Opcode::Call
                    && instruction
                        .operands
                        .last()
                        .and_then(|callee| module.callee(callee))
                        .is_some_and(|it| it.name.contains(".buffer."))
            }
        };
        let is_cast_stack = |instruction: &Instruction| match pointer(instruction) {
            Some((FLAT, place)) if let Value::Instruction(index) = instruction.operands[place].value => {
                let cast = &body.instructions[index as usize];
                cast.opcode == Opcode::AddrSpaceCast && cast.operands[0].ty.address_space() == Some(PRIVATE)
            }
            _ => false,
        };
        let say = |has_said: &AtomicBool, test: &dyn Fn(&Instruction) -> bool, message| {
            if !has_said.load(Relaxed) && body.instructions.iter().any(test) && !has_said.swap(true, Relaxed)
            {
                (options.on_warning)(message);
            }
        };
        say(
            &self.has_said_any,
            &is_other,
            "only private memory is reported, and there are other accesses; --space all adds them",
        );
        say(
            &self.has_said_stack,
            &is_cast_stack,
            "the stack is reached through flat pointers, as HIP does at -O0; --space flat reports those accesses",
        );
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
    let marks_branches =
        |name: &str| name.starts_with("llvm.amdgcn.if") || name.starts_with("llvm.amdgcn.loop");
    let is_marked = || {
        module.globals.iter().any(|it| marks_branches(it.name))
            || ["!amdgpu.uniform", ".kernarg.segment = "].iter().any(has)
    };
    !module.is_in_mir() && [" alloca ", "!llvm.ident"].iter().any(has) && !is_marked()
}
