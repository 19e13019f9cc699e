//! An explanation as paragraphs.

use std::fmt::{self, Display, Formatter};

use hashbrown::HashSet;

use super::{Attribute, Explanation, Function, Group, Lost, Node};
use crate::codegen::select::Reason;
use crate::report::fold::folded_summary;
use crate::report::setting::no_access;
use crate::report::settings::write_heading;
use crate::report::text::{Count, DIM, FunctionLabel, GREEN, Lines, PLAIN, Plain, RED, WIDTH, Word, paint};
use crate::report::{Access, AccessKind, Skipped};

const MOST_BASES: usize = 3;
const MOST_SOURCE_LINES: usize = 6;

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_heading(self.settings.as_ref(), f)?;
        let is_shown =
            |function: &&Function| function.groups_with_offsets().count() > 0 || !function.notes.is_empty();
        let shown: Vec<_> = self.functions.iter().filter(is_shown).collect();
        for (index, function) in shown.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            function.fmt(f)?;
        }
        let plain: Vec<Vec<_>> =
            self.functions.iter().map(Function::without_offset).filter(|it| !it.is_empty()).collect();
        let accesses = Count(plain.iter().map(Vec::len).sum(), "access");
        let gap = if shown.is_empty() { "" } else { "\n" };
        match &plain[..] {
            [] if shown.is_empty() => {
                let nothing = no_access(self.functions.iter().map(|it| &it.setting));
                writeln!(f, "{nothing} in {}", Count(self.functions.len(), "function"))?;
            }
            [] => {}
            [only] if self.functions.len() == 1 => {
                let lines = Lines::of(only.iter().map(|access| access.line));
                writeln!(f, "{gap}nothing to fold (no-offset): {accesses}{lines}")?;
            }
            _ => {
                let functions = Count(plain.len(), "function");
                writeln!(f, "{gap}nothing to fold (no-offset): {accesses} in {functions}")?;
            }
        }
        Skipped::write_all(&self.skipped, f)
    }
}

impl Function {
    fn groups_with_offsets(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| group.has_offset())
    }

    fn without_offset(&self) -> Vec<&Access> {
        let groups = self.groups.iter().filter(|group| !group.has_offset());
        groups.flat_map(|group| &group.accesses).map(|member| &member.access).collect()
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let members = self.groups.iter().flat_map(|group| &group.accesses);
        let folded = members.clone().filter(|member| member.access.is_folded()).count();
        let summary = folded_summary(folded, members.count(), self.demoted);
        FunctionLabel(&self.file, &self.name, &self.setting).write_heading(f, summary, &self.notes)?;
        self.groups_with_offsets().try_for_each(|group| writeln!(f).and_then(|()| group.fmt(f)))
    }
}

impl Display for Group {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let in_block = |node: &Node| format!("{} (block %{})", node.text, node.block);
        self.write_heading(f)?;
        field(f, "at", self.source_lines())?;
        field(f, "rule", textwrap::wrap(&self.rule, WIDTH))?;
        for base in self.bases.iter().take(MOST_BASES) {
            field(f, "base", [&base.text, &base.known])?;
        }
        if self.bases.len() > MOST_BASES {
            field(f, "", [format!("and {}", Count(self.bases.len() - MOST_BASES, "other base"))])?;
        }
        if let Some(Lost { node, why, .. }) = &self.not_scalar {
            field(f, "lanes", [in_block(node)])?;
            field(f, "", textwrap::wrap(why, WIDTH))?;
        }
        if let Some(Lost { node, why, written, .. }) = &self.lost {
            field(f, "lost", [in_block(node)])?;
            let quoted = node.line.zip(node.source.as_ref());
            field(f, "", quoted.map(|(line, source)| format!("line {line}: {source}")))?;
            field(f, "", node.location.as_ref().map(|location| format!("at {location}")))?;
            field(f, "", textwrap::wrap(why, WIDTH))?;
            if let Some(written) = written {
                field(f, "was", [&in_block(written), &written.known])?;
            }
        }
        field(f, "fix", self.fixes())
    }
}

impl Group {
    fn has_offset(&self) -> bool {
        self.reason != Reason::NoOffset || !self.experiments.is_empty()
    }

    pub(crate) fn fixes(&self) -> Vec<String> {
        let line = |change: &str, folded: usize| match self.accesses.len() {
            1 => format!("{change} folds it"),
            all if all == folded => format!("{change} folds all {all}"),
            all => format!("{change} folds {folded} of {all}"),
        };
        // If one of LLVM's own sret policies folds every access, no experiment is suggested.
        let is_cured =
            self.remedies.iter().any(|it| it.flags.starts_with("--sret") && it.folded == self.accesses.len());
        let remedies = self.experiments.iter().filter(|_| !is_cured).chain(&self.remedies);
        let attribute = self.attribute.iter().map(|Attribute { argument, attribute, with, folded }| {
            let flags = if with.is_empty() { String::new() } else { format!(" and --with {with}") };
            line(&format!("`{attribute}` on {argument}{flags}"), *folded)
        });
        let fixes: Vec<_> =
            remedies.map(|remedy| line(&remedy.flags, remedy.folded)).chain(attribute).collect();
        let nothing =
            ["no other sret policy, precision, depth or -O level folds this", "nor does any experiment"];
        if fixes.is_empty() && self.lost.is_some() { nothing.map(String::from).into() } else { fixes }
    }

    /// Each source line of the group's accesses once, with the position of its first access.
    fn source_lines(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let sources = self.accesses.iter().filter_map(|member| member.access.source.as_ref());
        let distinct: Vec<_> = sources.filter(|source| seen.insert((&source.file, source.line))).collect();
        let others = distinct.len().checked_sub(MOST_SOURCE_LINES).filter(|&others| others > 0);
        let shown = distinct.iter().take(MOST_SOURCE_LINES).map(ToString::to_string);
        shown.chain(others.map(|others| format!("and {}", Count(others, "other line")))).collect()
    }

    /// `32 stores at line 3, offsets 4 to 128: not folded (base-may-be-negative)`.
    fn write_heading(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let count = |test: fn(&Access) -> bool| self.accesses.iter().filter(|it| test(&it.access)).count();
        let all = self.accesses.len();
        let noun = match count(|access| access.kind == AccessKind::Store) {
            _ if count(|access| access.kind == AccessKind::Load) == all => "load",
            stores if stores == all => "store",
            _ => "access",
        };
        write!(f, "  {}", Count(all, noun))?;
        if let Some(Access { space, form, .. }) = self.accesses.first().map(|member| &member.access) {
            write!(f, " ({}, {})", Word(space), Word(form))?;
        }
        write!(f, "{}", Lines::of(self.accesses.iter().map(|it| it.access.line)))?;
        let offsets = self.accesses.iter().map(|member| member.offset);
        match offsets.clone().min().zip(offsets.max()) {
            None | Some((0, 0)) => {}
            Some((least, most)) if least == most => write!(f, ", offset {least}")?,
            Some((least, most)) => write!(f, ", offsets {least} to {most}")?,
        }
        f.write_str(": ")?;
        match count(Access::is_folded) {
            0 if !self.has_offset() => paint(f, DIM, "nothing to fold")?,
            0 => paint(f, RED, "not folded")?,
            folded if folded == all => paint(f, GREEN, "folded")?,
            folded => paint(f, PLAIN, format_args!("{folded} folded"))?,
        }
        writeln!(f, " ({})", self.reason)
    }
}

/// Writes lines of text, with a label beside the first.
fn field(
    f: &mut Formatter<'_>,
    mut label: &str,
    lines: impl IntoIterator<Item = impl AsRef<str>>,
) -> fmt::Result {
    for line in lines {
        paint(f, DIM, format_args!("    {:6}", std::mem::take(&mut label)))?;
        writeln!(f, "{}", Plain(line.as_ref()))?;
    }
    Ok(())
}
