//! A comparison as an aligned table.

use std::fmt::{self, Display, Formatter};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{Change, Compared, Comparison, Counts, Regrouped};
use crate::report::Access;
use crate::report::fold::Place;
use crate::report::text::{BOLD, Count, DIM, GREEN, Name, PLAIN, Plain, RED, Word, paint};

const HEADINGS: [&str; 6] = ["function", "accesses", "folded before", "folded after", "gained", "lost"];

/// A longer name pushes its own row out, rather than widening every row.
const WIDEST_NAME: usize = 64;

/// How much the text of a [`Comparison`] shows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Detail {
    /// Whether each access that changed is listed. The default is no.
    pub accesses: bool,
    /// Whether functions with private accesses and no change have a row. The default is yes.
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
    pub fn text(&self, detail: Detail) -> impl Display {
        fmt::from_fn(move |f| {
            writeln!(f, "before: {}\nafter:  {}\n", Plain(&self.before), Plain(&self.after))?;
            self.write_table(f, detail)?;
            for (side, functions) in [("before", &self.only_before), ("after", &self.only_after)] {
                for function in functions {
                    let place = Place(&function.file, &function.name);
                    writeln!(f, "only {side}: {place}: {} of {} folded", function.folded, function.accesses)?;
                }
            }
            self.skipped.iter().try_for_each(|skipped| writeln!(f, "{skipped}"))
        })
    }

    fn write_table(&self, f: &mut Formatter<'_>, detail: Detail) -> fmt::Result {
        let has_row = |function: &&Compared| {
            let is_of_interest = function.counts.accesses_after > 0 || !function.notes.is_empty();
            !function.changes.is_empty() || detail.unchanged && is_of_interest
        };
        let row = |function: &Compared| cells(format!("  {}", Name(&function.name)), function.counts);
        let rows: Vec<_> = self.functions.iter().filter(has_row).map(|it| (it, row(it))).collect();
        let (headings, total) = (HEADINGS.map(String::from), cells("total".to_owned(), self.totals));
        let widths: [usize; 6] = std::array::from_fn(|column| {
            let all = rows.iter().map(|(_, row)| row).chain([&headings, &total]);
            all.map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST_NAME)
        });

        write_row(f, &headings, widths, [BOLD; 6])?;
        let mut file = "";
        for (function, row) in &rows {
            if std::mem::replace(&mut file, &function.file) != file {
                writeln!(f, "{}", Plain(file))?;
            }
            write_row(f, row, widths, styles(function.counts, PLAIN))?;
            function.notes.iter().try_for_each(|note| writeln!(f, "    note: {}", Plain(note)))?;
            if detail.accesses {
                write_changes(f, function)?;
            }
        }
        write_row(f, &total, widths, styles(self.totals, BOLD))?;
        let why = if detail.unchanged { "no private access" } else { "no change" };
        match self.functions.len() - rows.len() {
            0 => Ok(()),
            hidden => writeln!(f, "not listed: {} with {why}", Count(hidden, "function")),
        }
    }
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
) -> fmt::Result {
    let padding = widths[0].saturating_sub(row[0].width());
    paint(f, styles[0], format_args!("{}{:padding$}", row[0], ""))?;
    (1..6).try_for_each(|at| paint(f, styles[at], format_args!("  {:>1$}", row[at], widths[at])))?;
    writeln!(f)
}

fn write_changes(f: &mut Formatter<'_>, function: &Compared) -> fmt::Result {
    for changes in function.changes.chunk_by(|a, b| a.line() == b.line()) {
        let quoted = changes[0].line().and_then(|line| function.lines.get_key_value(&line));
        quoted.iter().try_for_each(|(line, text)| writeln!(f, "    line {line}: {}", Plain(text)))?;
        for change in changes {
            let (style, verdict) = match change {
                _ if change.is_gain() => (GREEN, "gained "),
                _ if change.is_loss() => (RED, "lost   "),
                Change { regrouped: Some(Regrouped::Merged), .. } => (PLAIN, "merged "),
                Change { regrouped: Some(Regrouped::Split), .. } => (PLAIN, "split  "),
                _ => (PLAIN, "changed"),
            };
            f.write_str("      ")?;
            paint(f, style, verdict)?;
            write_change(f, change, quoted.is_none())?;
        }
    }
    Ok(())
}

/// `store 4 bytes: offset:0 (base-may-be-negative) -> offset:4 (base-non-negative)`.
fn write_change(f: &mut Formatter<'_>, change: &Change, with_lines: bool) -> fmt::Result {
    let Some(first) = change.before.or(change.after) else { return writeln!(f) };
    let side = |access: Option<Access>| {
        fmt::from_fn(move |f| {
            let Some(access) = access else { return f.write_str("none") };
            if (access.bytes, access.form) != (first.bytes, first.form) {
                write!(f, "{}, {} ", Count(access.bytes as usize, "byte"), Word(access.form))?;
            }
            write!(f, "offset:{}", access.imm)?;
            access.reason.iter().try_for_each(|reason| write!(f, " ({reason})"))?;
            access.line.filter(|_| with_lines).iter().try_for_each(|line| write!(f, " on line {line}"))
        })
    };
    let size = Count(first.bytes as usize, "byte");
    writeln!(f, " {} {size}: {} -> {}", Word(first.kind), side(change.before), side(change.after))
}
