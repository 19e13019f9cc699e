//! Marking each instruction with its line, so that it can be found again after LLVM's passes.
//!
//! The passes keep debug locations, and decide nothing by them. So each instruction gets a location
//! in a made-up file, whose line is its line of IR. If it has a location already, the new one is
//! "inlined at" that, and both survive.

use std::fmt::{self, Write};

use bumpalo::Bump;

use super::debug::DebugNode;
use super::lexer::UNNUMBERED;
use crate::Result;
use crate::syntax::ir::Module;

/// The name of the made-up file.
pub(super) const ORIGINAL: &str = "<the IR before the passes>";

/// The definitions of new metadata nodes, on one line.
struct Nodes {
    text: String,
    /// The highest number that a node has.
    last: u64,
}

impl Nodes {
    fn add(&mut self, node: fmt::Arguments) -> u64 {
        self.last = self.last.saturating_add(1);
        let _ = write!(self.text, "!{} = {node} ", self.last);
        self.last
    }
}

impl Module<'_> {
    /// The same text with the marks added. No line moves.
    pub fn traced(&self) -> Result<String> {
        let mut nodes =
            Nodes { text: String::new(), last: self.symbols.metadata.keys().max().copied().unwrap_or(0) };
        let file = nodes.add(format_args!("!DIFile(filename: \"{ORIGINAL}\", directory: \"\")"));
        let unit = nodes.add(format_args!(
            "distinct !DICompileUnit(language: DW_LANG_C, file: !{file}, emissionKind: NoDebug)"
        ));
        let mut lists = format!("\n!llvm.dbg.cu = !{{!{unit}}}\n");
        if !self.text.contains("!\"Debug Info Version\"") {
            let version = nodes.add(format_args!("!{{i32 2, !\"Debug Info Version\", i32 3}}"));
            lists += &format!("!llvm.module.flags = !{{!{version}}}\n");
        }
        // Each mark is an offset in the text, the separator that it needs there, and its node.
        let mut marks = Vec::new();
        for function in &self.functions {
            let (arena, Some(span)) = (Bump::new(), &function.body) else { continue };
            let body = match self.body(function, &arena) {
                Err(cause) if cause.is_out_of_scope() => continue,
                body => body?,
            };
            let scope = nodes.add(format_args!(
                "distinct !DISubprogram(file: !{file}, unit: !{unit}, spFlags: DISPFlagDefinition, \
                 type: !DISubroutineType(types: !{{}}))"
            ));
            let subprogram = function.subprogram.map(|node| self.spelling(node));
            marks.extend(subprogram.is_none().then_some((span.start - 1, "", scope)));
            for instruction in body.instructions {
                let outer = match (subprogram, instruction.location) {
                    (None, _) => String::new(),
                    (Some(_), Some(location)) => format!(", inlinedAt: {}", self.spelling(location)),
                    (Some(subprogram), None) => format!(", inlinedAt: !DILocation(scope: {subprogram})"),
                };
                let line = instruction.line;
                let location =
                    nodes.add(format_args!("distinct !DILocation(line: {line}, scope: !{scope}{outer})"));
                // Of two attachments of one kind, the last counts.
                marks.push((instruction.end as usize, ",", location));
            }
        }
        // The nodes come before all functions. If LLVM allocates them among the instructions, its passes take a fifth longer.
        let Some(mut copied) = self.symbols.first_global else { return Ok(self.text.to_owned()) };
        let mut out = [&self.text[..copied], &nodes.text].concat();
        for (offset, separator, node) in marks {
            let _ =
                write!(out, "{}{separator} !dbg !{node} ", self.text.get(copied..offset).unwrap_or_default());
            copied = offset;
        }
        Ok(out + &self.text[copied..] + &lists)
    }

    fn spelling(&self, node: DebugNode) -> &str {
        let first = self.token_at(node.offset());
        let fields = (first.number == UNNUMBERED).then(|| self.token_at(first.end).skip_group()).flatten();
        &self.text[first.start..fields.map_or(first.end, |group| group.close.offset + 1)]
    }
}
