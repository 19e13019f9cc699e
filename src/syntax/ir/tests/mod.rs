//! Tests of the reader. Expected values are LLVM 22's.

mod hostile;
mod meaning;
mod refusals;

use bumpalo::Bump;

use super::Module;
use crate::Result;

const GRAMMAR: &str = include_str!("grammar.ll");

/// Reads a module and all its bodies, and prints all that lowering would see of the bodies.
fn read(text: &str) -> Result<String> {
    let mut printed = String::new();
    each_body(text, |body| {
        // Offsets in the text are no part of the meaning.
        let plain = |it: &super::Instruction<'_>| {
            format!("{:?}", super::Instruction { end: 0, location: None, ..*it })
        };
        let instructions: String = body.instructions.iter().map(plain).collect();
        printed += &format!("{:?}{instructions}\n", super::Body { instructions: &[], ..body });
    })?;
    Ok(printed)
}

fn each_body(text: &str, mut visit: impl FnMut(super::Body)) -> Result<()> {
    let arena = Bump::new();
    let module = Module::parse(text, &arena)?;
    for function in module.functions.iter().filter(|function| function.body.is_some()) {
        visit(module.body(function, &arena)?);
    }
    Ok(())
}
