//! A comparison as an aligned table.

use std::fmt::{self, Display, Formatter};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{Change, Compared, Comparison, Counts, Unmatched};
use crate::report::setting::no_access;
use crate::report::settings::write_phrases;
use crate::report::text::{
    BOLD, Count, DIM, Demangled, FunctionLabel, GREEN, Name, PLAIN, Plain, RED, Word, paint,
};
use crate::report::{Cost, Setting, Settings, Skipped};

const HEADINGS: [&str; 6] = ["function", "accesses", "folded before", "folded after", "gained", "lost"];

/// A longer name pushes its own row out, rather than widening every row.
const WIDEST_NAME: usize = 64;

/// How much the text of a [`Comparison`] shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Detail {
    /// Whether each access that changed is listed. The default is no.
    pub accesses: bool,
    /// Whether functions with accesses and no change have a row. The default is yes.
    pub unchanged: bool,
}

impl Default for Detail {
    fn default() -> Self {
        Self { accesses: false, unchanged: true }
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.text(Detail::default()).fmt(f)
    }
}

impl Comparison {
    /// The table, with more or less detail than `{}` gives.
    pub(crate) fn text(&self, detail: Detail) -> impl Display {
        fmt::from_fn(move |f| {
            self.write_sides(f)?;
            self.write_table(f, detail)?;
            for (side, functions) in [("before", &self.only_before), ("after", &self.only_after)] {
                for Unmatched { file, name, setting, accesses, folded } in functions {
                    let label = FunctionLabel(file, name, setting);
                    writeln!(f, "only {side}: {label}: {folded} of {accesses} folded{}", Demangled(name))?;
                }
            }
            Skipped::write_all(&self.skipped, f)
        })
    }

    /// Writes the settings that both sides share, and then each side with what sets it apart.
    fn write_sides(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [before, after] = [&self.settings_before, &self.settings]
            .map(|settings| settings.as_ref().map(Settings::phrases).unwrap_or_default());
        let shared: Vec<_> = before.iter().filter(|phrase| after.contains(phrase)).cloned().collect();
        if !shared.is_empty() {
            write_phrases(&shared, f)?;
            writeln!(f)?;
        }
        let sides =
            [("before:", &self.before, &self.settings_before), ("after: ", &self.after, &self.settings)];
        for (side, label, settings) in sides {
            let phrases = settings.iter().flat_map(|settings| settings.phrases_beside(label));
            let own: Vec<_> = phrases.filter(|phrase| !shared.contains(phrase)).collect();
            let own = if own.is_empty() { String::new() } else { format!(" ({})", own.join(", ")) };
            writeln!(f, "{side} {}{own}", Plain(label))?;
        }
        writeln!(f)
    }

    fn write_table(&self, f: &mut Formatter<'_>, detail: Detail) -> fmt::Result {
        let is_by_run = self.functions.iter().any(|function| function.setting.run.is_some());
        let (mut rows, mut hidden) = (Vec::new(), 0);
        for functions in self.functions.chunk_by(|a, b| is_by_run && run(a) == run(b)) {
            let shown = functions.iter().filter(|function| function.has_row(detail));
            if shown.clone().next().is_none() {
                hidden += 1;
            } else if is_by_run {
                rows.push(Row::of_run(functions));
                rows.extend(
                    shown.filter(|_| detail.accesses).map(|function| Row::of_function(function, "    ")),
                );
            } else {
                rows.extend(shown.map(|function| Row::of_function(function, "  ")));
            }
        }
        let (mut headings, total) = (HEADINGS.map(String::from), cells("total".to_owned(), self.totals));
        if is_by_run {
            headings[0] = "test".to_owned();
        }
        let widths: [usize; 6] = std::array::from_fn(|column| {
            let all = rows.iter().map(|row| &row.cells).chain([&headings, &total]);
            all.map(|cells| cells[column].width()).max().unwrap_or(0).min(WIDEST_NAME)
        });

        write_row(f, &headings, widths, [BOLD; 6], "")?;
        let mut file = "";
        for row in &rows {
            if std::mem::replace(&mut file, row.file) != file {
                writeln!(f, "{}", Plain(file))?;
            }
            write_row(f, &row.cells, widths, styles(row.counts, PLAIN), &row.ending)?;
            row.remarks.iter().try_for_each(|remark| writeln!(f, "{}  {}", row.indent, Plain(remark)))?;
            if let Some(function) = row.function.filter(|_| detail.accesses) {
                write_changes(f, function)?;
            }
        }
        write_row(f, &total, widths, styles(self.totals, BOLD), "")?;
        if !self.cost_after.is_unknown() {
            writeln!(f, "code: {}", self.cost_before.change_to(self.cost_after))?;
        }
        if hidden > 0 {
            let why = why_unlisted(self.functions.iter().map(|it| &it.setting), detail);
            let unlisted = Count(hidden, if is_by_run { "RUN line" } else { "function" });
            writeln!(f, "not listed: {unlisted} with {why}")?;
        }
        if !self.cannot_change.is_empty() {
            writeln!(f, "not compiled: {} with no demoted return", Count(self.cannot_change.len(), "file"))?;
        }
        Ok(())
    }
}

fn run(function: &Compared) -> (&str, Option<u32>, &[String]) {
    (&function.file, function.setting.run, &function.setting.prefixes)
}

impl Compared {
    pub(crate) fn has_row(&self, detail: Detail) -> bool {
        let is_of_interest = self.counts.accesses_after > 0 || !self.notes.is_empty();
        !self.changes.is_empty()
            || detail.unchanged && is_of_interest
            || detail.accesses && self.cost_before != self.cost_after
    }
}

/// Why some functions have no row in the table, as the phrase after "with".
pub(crate) fn why_unlisted<'a>(settings: impl Iterator<Item = &'a Setting>, detail: Detail) -> &'static str {
    if detail.unchanged { no_access(settings) } else { "no change" }
}

/// One function, or all those of one `RUN` line.
struct Row<'a> {
    file: &'a str,
    function: Option<&'a Compared>,
    counts: Counts,
    indent: &'static str,
    cells: [String; 6],
    /// The text after the numbers, on the same line.
    ending: String,
    remarks: Vec<String>,
}

impl<'a> Row<'a> {
    fn of_function(function: &'a Compared, indent: &'static str) -> Self {
        let Compared { file, name, setting, counts, notes, .. } = function;
        let notes = notes.iter().map(|note| format!("note: {note}"));
        let prefixes = if setting.run.is_none() { prefix_list(setting) } else { String::new() };
        Self {
            file,
            function: Some(function),
            counts: *counts,
            indent,
            cells: cells(format!("{indent}{}", Name(name)), *counts),
            ending: format!("{prefixes}{}", Demangled(name)),
            remarks: notes.chain(cost_change(function.cost_before, function.cost_after)).collect(),
        }
    }

    fn of_run(functions: &'a [Compared]) -> Self {
        let (mut counts, mut before, mut after) = (Counts::default(), Cost::default(), Cost::default());
        for function in functions {
            counts += function.counts;
            before += function.cost_before;
            after += function.cost_after;
        }
        let setting @ Setting { run, flags, .. } = &functions[0].setting;
        let doubtful = functions.iter().filter(|function| !function.notes.is_empty()).count();
        let note =
            (doubtful > 0).then(|| format!("note: in doubt: {}; see --verbose", Count(doubtful, "function")));
        Self {
            file: &functions[0].file,
            function: None,
            indent: "  ",
            counts,
            cells: cells(run.map_or("  no RUN line".to_owned(), |line| format!("  RUN line {line}")), counts),
            ending: format!("  {}{}", Plain(flags), prefix_list(setting)).trim_end().to_owned(),
            remarks: note.into_iter().chain(cost_change(before, after)).collect(),
        }
    }
}

/// The `CHECK` prefixes of a setting as they follow a row, or nothing if it has none.
fn prefix_list(setting: &Setting) -> String {
    if setting.prefixes.is_empty() {
        String::new()
    } else {
        format!("  [{}]", Plain(&setting.prefixes.join(",")))
    }
}

fn cost_change(before: Cost, after: Cost) -> Option<String> {
    (before != after).then(|| format!("code: {}", before.change_to(after)))
}

fn cells(name: String, counts: Counts) -> [String; 6] {
    let accesses = match (counts.accesses_before, counts.accesses_after) {
        (before, after) if before == after => after.to_string(),
        (before, after) => format!("{before} -> {after}"),
    };
    let numbers = [counts.folded_before, counts.folded_after, counts.gained, counts.lost];
    let [before, after, gained, lost] = numbers.map(|number| number.to_string());
    [name, accesses, before, after, gained, lost]
}

fn styles(counts: Counts, rest: Style) -> [Style; 6] {
    let [gained, lost] =
        [(counts.gained, GREEN), (counts.lost, RED)].map(|(n, style)| if n > 0 { style } else { DIM });
    [rest, rest, rest, rest, gained, lost]
}

fn write_row(
    f: &mut Formatter<'_>,
    row: &[String; 6],
    widths: [usize; 6],
    styles: [Style; 6],
    ending: &str,
) -> fmt::Result {
    let padding = widths[0].saturating_sub(row[0].width());
    paint(f, styles[0], format_args!("{}{:padding$}", row[0], ""))?;
    (1..6).try_for_each(|at| paint(f, styles[at], format_args!("  {:>1$}", row[at], widths[at])))?;
    writeln!(f, "{ending}")
}

fn write_changes(f: &mut Formatter<'_>, function: &Compared) -> fmt::Result {
    for changes in function.changes.chunk_by(|a, b| a.line() == b.line()) {
        let quoted = changes[0].line().and_then(|line| function.lines.get_key_value(&line));
        quoted.iter().try_for_each(|(line, text)| writeln!(f, "    line {line}: {}", Plain(text)))?;
        for change in changes {
            let style = match change {
                _ if change.is_gain() => GREEN,
                _ if change.is_loss() => RED,
                _ => PLAIN,
            };
            f.write_str("      ")?;
            paint(f, style, format_args!("{:7}", change.word()))?;
            write_change(f, change, quoted.is_none())?;
        }
    }
    Ok(())
}

/// `store 4 bytes: offset:0 (base-may-be-negative) -> offset:4 (base-non-negative)`.
fn write_change(f: &mut Formatter<'_>, change: &Change, with_lines: bool) -> fmt::Result {
    let [before, after] = change.sides();
    let Some(first) = before.or(after) else { return writeln!(f) };
    let [before, after] = [before, after].map(|access| {
        fmt::from_fn(move |f| {
            let Some(access) = access else { return f.write_str("none") };
            if (access.bytes, access.form) != (first.bytes, first.form) {
                write!(f, "{}, {} ", Count(access.bytes as usize, "byte"), Word(access.form))?;
            }
            write!(f, "offset:{}", access.imm)?;
            access.reason.iter().try_for_each(|reason| write!(f, " ({reason})"))?;
            access.line.filter(|_| with_lines).iter().try_for_each(|line| write!(f, " on line {line}"))
        })
    });
    let size = Count(first.bytes as usize, "byte");
    write!(f, " {} {size}: {before} -> {after}", Word(first.kind))?;
    first.source.iter().try_for_each(|source| write!(f, " at {source}"))?;
    writeln!(f)
}
