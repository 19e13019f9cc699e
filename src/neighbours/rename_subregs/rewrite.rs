//! Writes the pass's changes into the source text, leaving every other byte as it was.

use super::code::{Code, Operand, Role};
use crate::syntax::mir::{self, VirtualRegister, offset_in};

pub(super) struct Edits<'a> {
    source: &'a str,
    newline: &'static str,
    /// Slices of the source, empty for an insertion, and what replaces each.
    edits: Vec<(&'a str, String)>,
}

impl<'a> Edits<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, newline: if source.contains("\r\n") { "\r\n" } else { "\n" }, edits: Vec::new() }
    }

    pub fn record(&mut self, function: &mir::Function<'a>, code: &Code<'a>) {
        let has_entries = self.declare_registers(function, code);
        self.rewrite_operands(code, has_entries);
        self.insert_defs(function, code);
    }

    pub fn apply(mut self) -> String {
        self.edits.sort_by_key(|(old, _)| offset_in(self.source, old));
        let mut text = String::with_capacity(self.source.len());
        let mut done = 0;
        for (old, new) in &self.edits {
            let start = offset_in(self.source, old);
            text.extend([&self.source[done..start], new]);
            done = start + old.len();
        }
        text + &self.source[done..]
    }

    /// Declares each new register whose origin is declared. Returns whether `registers:` is a list of lines.
    fn declare_registers(&mut self, function: &mir::Function<'a>, code: &Code) -> bool {
        let Some(list) = function.field("registers") else { return false };
        let Some(entry) = list.lines().find(|line| line.trim_start().starts_with("- ")) else { return false };
        let new =
            code.registers.iter().enumerate().filter(|(index, new)| new.origin != *index && new.is_declared);
        let mut new: Vec<_> = new.map(|(_, register)| (register.name, register.class)).collect();
        new.sort_unstable();
        for (name, class) in new {
            let line = format!("{}{}- {{ id: {name}, class: {class} }}", self.newline, indentation(entry));
            self.edits.push((&list[list.len()..], line));
        }
        true
    }

    fn rewrite_operands(&mut self, code: &Code<'a>, has_entries: bool) {
        let mut is_split = vec![false; code.registers.len()];
        for (index, register) in code.registers.iter().enumerate() {
            is_split[register.origin] |= register.origin != index;
        }
        let mut has_result = vec![false; code.registers.len()];
        for operand in &code.operands {
            has_result[operand.register] |= operand.role == Role::Result;
        }
        for operand in &code.operands {
            let Some((text, old)) = operand.source else { continue };
            let register = &code.registers[operand.register];
            // Like `llc`, print the class left of `=`, or on any def if nothing else gives the class.
            let lacks_class = !(has_result[operand.register] || register.is_declared && has_entries);
            let needs_class = is_split[register.origin]
                && (operand.role == Role::Result || operand.is_def() && lacks_class);
            let class = if needs_class { Some(register.class) } else { old.class };
            if (operand.register, operand.flags, class) != (register.origin, old.flags, old.class) {
                self.edits.push((text, spell(code, operand, VirtualRegister { class, ..old })));
            }
        }
    }

    fn insert_defs(&mut self, function: &mir::Function<'a>, code: &Code<'a>) {
        for insertion in &code.insertions {
            let operand = &code.operands[insertion.operand];
            let class = Some(code.registers[operand.register].class);
            let subregister = insertion.subregister.as_deref();
            let syntax = VirtualRegister { subregister, class, ..Default::default() };
            let def = spell(code, operand, syntax) + " = IMPLICIT_DEF";
            let newline = self.newline;
            self.edits.push(match code.blocks[operand.at.block].first_terminator {
                Some(next) => (&next[..0], format!("{def}{newline}{}", self.indentation_before(next))),
                None => {
                    let mir::Block { last_line, label, .. } = function.blocks[operand.at.block];
                    let line = format!("{newline}{}  {def}", self.indentation_before(label));
                    (&last_line[last_line.len()..], line)
                }
            });
        }
    }

    fn indentation_before(&self, part: &str) -> &'a str {
        self.source[..offset_in(self.source, part)].rsplit('\n').next().unwrap_or_default()
    }
}

/// Prints `syntax` with the register and the flags that the operand has after the pass.
fn spell(code: &Code, operand: &Operand, syntax: VirtualRegister) -> String {
    let name = code.registers[operand.register].name.to_string();
    VirtualRegister { name: &name, flags: operand.flags, ..syntax }.to_string()
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}
