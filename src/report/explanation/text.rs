//! An explanation as paragraphs.

use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use hashbrown::HashSet;

use super::{AddressCost, Attribute, Edit, Explanation, Function, Group, Lost, Node, Remedy};
use crate::codegen::pipeline::CostKind;
use crate::codegen::select::Reason;
use crate::report::fold::folded_summary;
use crate::report::setting::no_access;
use crate::report::settings::write_heading;
use crate::report::text::{Count, DIM, FunctionLabel, GREEN, Lines, PLAIN, Plain, RED, WIDTH, Word, paint};
use crate::report::{Access, AccessKind, Skipped, Source};

const MOST_BASES: usize = 3;
const MOST_SOURCE_LINES: usize = 6;

impl Explanation {
    /// The text with a paragraph for every group that has an offset. That of `{}` gives the accesses that cost
    /// nothing one line.
    pub fn in_full(&self) -> impl Display {
        fmt::from_fn(|f| self.write(f, Group::has_offset))
    }

    fn write(&self, f: &mut Formatter<'_>, has_paragraph: fn(&Group) -> bool) -> fmt::Result {
        write_heading(self.settings.as_ref(), f)?;
        let is_shown =
            |function: &&Function| function.groups.iter().any(has_paragraph) || !function.notes.is_empty();
        let mut shown: Vec<_> = self.functions.iter().filter(is_shown).collect();
        shown.sort_by_key(|function| Reverse(function.address_instructions()));
        for (index, function) in shown.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            function.write(f, has_paragraph)?;
        }
        let free = self.functions.iter().map(|function| {
            let groups = function.groups.iter().filter(|group| !has_paragraph(group));
            Vec::from_iter(groups.flat_map(|group| &group.accesses).map(|member| &member.access))
        });
        let free: Vec<_> = free.filter(|it| !it.is_empty()).collect();
        let accesses = count_by_kind(free.iter().flatten().copied());
        let folded = match free.iter().flatten().filter(|access| access.is_folded()).count() {
            0 => String::new(),
            folded => format!(", {folded} of them folded; --all says why"),
        };
        let gap = if shown.is_empty() { "" } else { "\n" };
        match &free[..] {
            [] if shown.is_empty() => {
                let nothing = no_access(self.functions.iter().map(|it| &it.setting));
                writeln!(f, "{nothing} in {}", Count(self.functions.len(), "function"))?;
            }
            [] => {}
            [only] if self.functions.len() == 1 => {
                let lines = Lines::of(only.iter().map(|access| access.line));
                writeln!(f, "{gap}no cost: {accesses}{lines}{folded}")?;
            }
            _ => writeln!(f, "{gap}no cost: {accesses} in {}{folded}", Count(free.len(), "function"))?,
        }
        Skipped::write_all(&self.skipped, f)
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, Group::could_be_better)
    }
}

impl Function {
    /// How many instructions the selector leaves in front of its accesses.
    pub fn address_instructions(&self) -> usize {
        self.groups.iter().map(Group::instructions).sum()
    }

    fn write(&self, f: &mut Formatter<'_>, has_paragraph: fn(&Group) -> bool) -> fmt::Result {
        let members = self.groups.iter().flat_map(|group| &group.accesses);
        let folded = members.clone().filter(|member| member.access.is_folded()).count();
        let mut summary = folded_summary(folded, members.count(), self.demoted);
        if let count @ 1.. = self.address_instructions() {
            summary += &format!(", {}", Count(count, "address instruction"));
        }
        FunctionLabel(&self.file, &self.name, &self.setting).write_heading(f, summary, &self.notes)?;
        let mut groups: Vec<_> = self.groups.iter().filter(|group| has_paragraph(group)).collect();
        groups.sort_by_key(|group| Reverse(group.instructions()));
        groups.into_iter().try_for_each(|group| writeln!(f).and_then(|()| group.fmt(f)))?;
        self.edits.iter().try_for_each(|edit| writeln!(f).and_then(|()| edit.fmt(f)))?;
        let dropped =
            self.edits_without_gain.iter().map(|it| format!("{} of `{}`", Word(it.kind), it.pointer));
        match Vec::from_iter(dropped).join(", ") {
            dropped if dropped.is_empty() => Ok(()),
            dropped => writeln!(f, "\n  tried, and no gain: {}", Plain(&dropped)),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, Group::could_be_better)
    }
}

impl Display for Edit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (lines, aim) = (
            Lines::of(self.lines.iter().copied().map(Some)),
            Count(self.instructions, "address instruction"),
        );
        writeln!(f, "  an edit of `{}`{lines}, for {aim} ({})", Plain(&self.pointer), Word(self.kind))?;
        field(f, "at", source_lines(self.sources.iter()))?;
        field(f, "edit", textwrap::wrap(&self.change, WIDTH))?;
        field(f, "like", &self.example)?;
        field(f, "if", textwrap::wrap(&self.holds_if, WIDTH))?;
        field(f, "llc", self.measured.map(|it| it.before.change_to(it.after)))
    }
}

impl Display for Group {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let in_block = |node: &Node| format!("{} (block %{})", node.text, node.block);
        self.write_heading(f)?;
        field(
            f,
            "at",
            source_lines(self.accesses.iter().filter_map(|member| member.access.source.as_ref())),
        )?;
        field(f, "cost", self.cost_lines())?;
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
    /// How many instructions the selector leaves in front of its accesses.
    pub fn instructions(&self) -> usize {
        self.costs.iter().map(|cost| cost.instructions).sum()
    }

    fn could_be_better(&self) -> bool {
        !self.costs.is_empty() || self.lost.is_some() || !self.experiments.is_empty()
    }

    fn has_offset(&self) -> bool {
        self.reason != Reason::NoOffset || self.could_be_better()
    }

    pub(crate) fn cost_lines(&self) -> Vec<String> {
        let line = |&AddressCost { kind, instructions, in_loops }: &AddressCost| {
            let count = match (instructions, in_loops) {
                (0, _) => "shares an instruction".to_owned(),
                (all, 0) => Count(all, "instruction").to_string(),
                (all, _) if all == in_loops => format!("{} in a loop", Count(all, "instruction")),
                (all, _) => format!("{}, {in_loops} in a loop,", Count(all, "instruction")),
            };
            let what = match kind {
                CostKind::LostScalarBase => "a uniform part of the address in each lane",
                CostKind::DynamicLds => "the address of dynamic LDS",
                CostKind::InnerConstant => "a constant inside the address, or in another block",
                CostKind::OffsetMayWrap => "a constant to a narrow index",
                _ => "the offset",
            };
            format!("{count} to add {what} ({})", Word(kind))
        };
        self.costs.iter().map(line).collect()
    }

    pub(crate) fn fixes(&self) -> Vec<String> {
        let line = |change: &str, folded: usize| match self.accesses.len() {
            1 => format!("{change} folds it"),
            all if all == folded => format!("{change} folds all {all}"),
            all => format!("{change} folds {folded} of {all}"),
        };
        let describe =
            |&Remedy { ref flags, folded, saved }: &Remedy| match (folded, Count(saved, "instruction")) {
                (0, saved) => format!("{flags} saves {saved}"),
                (_, Count(0, _)) => line(flags, folded),
                (_, saved) => format!("{}, and saves {saved}", line(flags, folded)),
            };
        // If one of LLVM's own sret policies folds every access, no experiment is suggested.
        let is_cured =
            self.remedies.iter().any(|it| it.flags.starts_with("--sret") && it.folded == self.accesses.len());
        let remedies = self.experiments.iter().filter(|_| !is_cured).chain(&self.remedies);
        let attribute = self.attribute.iter().map(|Attribute { argument, attribute, with, folded }| {
            let flags = if with.is_empty() { String::new() } else { format!(" and --with {with}") };
            line(&format!("`{attribute}` on {argument}{flags}"), *folded)
        });
        let fixes: Vec<_> = remedies.map(describe).chain(attribute).collect();
        let nothing =
            ["no other sret policy, precision, depth or -O level folds this", "nor does any experiment"];
        if fixes.is_empty() && self.lost.is_some() { nothing.map(String::from).into() } else { fixes }
    }

    /// `32 stores at line 3, offsets 4 to 128: not folded (base-may-be-negative)`.
    fn write_heading(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let count = |test: fn(&Access) -> bool| self.accesses.iter().filter(|it| test(&it.access)).count();
        let all = self.accesses.len();
        write!(f, "  {}", count_by_kind(self.accesses.iter().map(|member| &member.access)))?;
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
            0 if self.reason == Reason::NoOffset && self.experiments.is_empty() => {
                paint(f, DIM, "nothing to fold")?
            }
            0 => paint(f, RED, "not folded")?,
            folded if folded == all => paint(f, GREEN, "folded")?,
            folded => paint(f, PLAIN, format_args!("{folded} folded"))?,
        }
        writeln!(f, " ({})", self.reason)
    }
}

/// `3 loads`, `1 store`, or `4 accesses` if they are not all of one kind.
fn count_by_kind<'a>(accesses: impl Iterator<Item = &'a Access> + Clone) -> Count {
    let nouns = [(AccessKind::Load, "load"), (AccessKind::Store, "store")];
    let noun = nouns.into_iter().find(|&(kind, _)| accesses.clone().all(|access| access.kind == kind));
    Count(accesses.count(), noun.map_or("access", |it| it.1))
}

/// Each source line once, with the position of its first access.
fn source_lines<'s>(sources: impl Iterator<Item = &'s Arc<Source>>) -> Vec<String> {
    let mut seen = HashSet::new();
    let distinct: Vec<_> = sources.filter(|source| seen.insert((&source.file, source.line))).collect();
    let others = distinct.len().checked_sub(MOST_SOURCE_LINES).filter(|&others| others > 0);
    let shown = distinct.iter().take(MOST_SOURCE_LINES).map(ToString::to_string);
    shown.chain(others.map(|others| format!("and {}", Count(others, "other line")))).collect()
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
