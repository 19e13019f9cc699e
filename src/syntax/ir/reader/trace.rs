//! Marking each instruction with its line, so that it can be found again after LLVM's passes.
//!
//! The passes keep debug locations, and decide nothing by them. So each instruction gets a location
//! in a made-up file, whose line is its line of IR. If it has a location already, the new one is
//! "inlined at" that, and both survive.

use bumpalo::Bump;

use super::debug::DebugNode;
use super::lexer::UNNUMBERED;
use crate::Result;
use crate::syntax::ir::Module;

/// The name of the made-up file.
pub(super) const ORIGINAL: &str = "<the IR before the passes>";

impl Module<'_> {
    /// The same text with the marks added. No line moves.
    pub fn traced(&self) -> Result<String> {
        let (mut out, mut copied) = (String::with_capacity(2 * self.text.len()), 0);
        let mut insert = |offset: usize, addition: String| {
            out.extend([self.text.get(copied..offset).unwrap_or_default(), &addition]);
            copied = offset;
        };
        let free = self.symbols.metadata.keys().max().map_or(0, |last| last.saturating_add(1));
        let [file, unit, version] = [0, 1, 2].map(|index| free.saturating_add(index));
        let mut nodes = format!(
            "\n!{file} = !DIFile(filename: \"{ORIGINAL}\", directory: \"\")\n\
             !{unit} = distinct !DICompileUnit(language: DW_LANG_C, file: !{file}, emissionKind: NoDebug)\n\
             !llvm.dbg.cu = !{{!{unit}}}\n"
        );
        if !self.text.contains("!\"Debug Info Version\"") {
            nodes += &format!(
                "!{version} = !{{i32 2, !\"Debug Info Version\", i32 3}}\n!llvm.module.flags = !{{!{version}}}\n"
            );
        }
        for (function, index) in self.functions.iter().zip(1..) {
            let (arena, scope) = (Bump::new(), version.saturating_add(index));
            let Some(span) = &function.body else { continue };
            let body = match self.body(function, &arena) {
                Err(cause) if cause.is_out_of_scope() => continue,
                body => body?,
            };
            nodes += &format!(
                "!{scope} = distinct !DISubprogram(file: !{file}, unit: !{unit}, spFlags: DISPFlagDefinition, \
                 type: !DISubroutineType(types: !{{}}))\n"
            );
            let subprogram = function.subprogram.map(|node| self.spelling(node));
            if subprogram.is_none() {
                insert(span.start - 1, format!(" !dbg !{scope} "));
            }
            for instruction in body.instructions {
                let outer = match (subprogram, instruction.location) {
                    (None, _) => String::new(),
                    (Some(_), Some(location)) => format!(", inlinedAt: {}", self.spelling(location)),
                    (Some(subprogram), None) => format!(", inlinedAt: !DILocation(scope: {subprogram})"),
                };
                // Of two attachments of one kind, the last counts.
                let mark = format!(", !dbg !DILocation(line: {}, scope: !{scope}{outer}) ", instruction.line);
                insert(instruction.end as usize, mark);
            }
        }
        insert(self.text.len(), nodes);
        Ok(out)
    }

    fn spelling(&self, node: DebugNode) -> &str {
        let first = self.token_at(node.offset());
        let fields = (first.number == UNNUMBERED).then(|| self.token_at(first.end).skip_group()).flatten();
        &self.text[first.start..fields.map_or(first.end, |group| group.close.offset + 1)]
    }
}
