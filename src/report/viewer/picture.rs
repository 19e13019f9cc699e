//! An address as SVG. Each node is a card in one column, so that a bit can be followed downwards.

use std::fmt::{self, Display, Write};

use hashbrown::HashMap;

use super::address::{Address, Row};
use crate::report::text::{Count, Plain, Word};

const WIDTH: usize = 560;
const MARGIN: usize = 10;
/// Room on the left for the edges that skip a row.
const CARD_LEFT: usize = 38;
const CARD_WIDTH: usize = WIDTH - CARD_LEFT - MARGIN;
const CARD_HEIGHT: usize = 48;
const ROW_HEIGHT: usize = 61;
const TEXT_LEFT: usize = CARD_LEFT + 10;
const TEXT_RIGHT: usize = WIDTH - MARGIN - 10;
const CELLS_WIDTH: usize = 384;
const TITLE_CHARACTERS: usize = 56;
const CAPTION_CHARACTERS: usize = 76;
const CAPTION_LINE_HEIGHT: usize = 17;

/// Numbers each distinct fragment.
#[derive(Default)]
pub(super) struct Fragments(HashMap<String, usize>);

impl Fragments {
    pub fn add(&mut self, picture: Vec<String>) -> Vec<usize> {
        let number = |fragment| {
            let next = self.0.len();
            *self.0.entry(fragment).or_insert(next)
        };
        picture.into_iter().map(number).collect()
    }

    pub fn into_vec(self) -> Vec<String> {
        let mut fragments: Vec<_> = self.0.into_iter().collect();
        fragments.sort_unstable_by_key(|&(_, number)| number);
        fragments.into_iter().map(|(fragment, _)| fragment).collect()
    }
}

/// The fragments of an `svg` element. The first is its opening tag alone.
pub(super) fn draw(address: &Address) -> Vec<String> {
    let marked = address.rows.iter().find(|row| row.is_lost);
    let why = marked.zip(address.selected.lost.as_ref()).map(|(Row { node, .. }, lost)| match node.line {
        Some(line) => format!("t{}, line {line}: {}", node.id, lost.why),
        None => format!("t{}: {}", node.id, lost.why),
    });
    let why = why.iter().flat_map(|why| textwrap::wrap(why, CAPTION_CHARACTERS));
    let cut = address.is_cut.then_some(("note", "More distant operands are not drawn.".into()));
    let captions: Vec<_> = why.map(|line| ("why", line)).chain(cut).collect();
    let bottom = top(address.rows.len());
    let height = bottom + captions.len() * CAPTION_LINE_HEIGHT;

    let mut fragments = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="address" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">"#
        ),
        r#"<rect class="paper" width="100%" height="100%"/>"#.to_owned() + &edges(&address.rows),
    ];
    for (index, row) in address.rows.iter().enumerate() {
        let is_access = index + 1 == address.rows.len();
        fragments.extend([frame(row, top(index)), title(row, top(index))]);
        fragments.push(if is_access { verdict(address, top(index)) } else { facts(row, top(index)) });
    }
    let lines = captions.iter().zip(0..).map(|((class, line), index)| {
        text(class, CARD_LEFT, bottom + 8 + index * CAPTION_LINE_HEIGHT, Escaped(line))
    });
    fragments.push(lines.collect::<String>() + "</svg>");
    fragments
}

fn top(row: usize) -> usize {
    MARGIN + row * ROW_HEIGHT
}

fn text(class: &str, x: usize, y: usize, content: impl Display) -> String {
    format!(r#"<text class="{class}" x="{x}" y="{y}">{content}</text>"#)
}

/// An arrow from each operand to its user; dashed through a register.
fn edges(rows: &[Row]) -> String {
    let edge = |from: usize, to: usize| {
        let class = if rows[to].node.op == "CopyFromReg" { "edge register" } else { "edge" };
        let (line, head) = if from + 1 == to {
            let (x, start, end) = (CARD_LEFT + 26, top(from) + CARD_HEIGHT, top(to));
            (format!("M{x} {start}V{end}"), format!("M{x} {end}l-4 -6h8z"))
        } else {
            let (start, end) = (top(from) + CARD_HEIGHT * 2 / 3, top(to) + CARD_HEIGHT / 3);
            let x = CARD_LEFT - (8 + 4 * from.abs_diff(to)).min(CARD_LEFT - 2);
            (format!("M{CARD_LEFT} {start}H{x}V{end}H{CARD_LEFT}"), format!("M{CARD_LEFT} {end}l-6 -4v8z"))
        };
        format!(r#"<path class="{class}" d="{line}"/><path class="head" d="{head}"/>"#)
    };
    let pairs = rows.iter().enumerate().flat_map(|(to, row)| row.inputs.iter().map(move |&from| (from, to)));
    pairs.map(|(from, to)| edge(from, to)).collect()
}

fn frame(row: &Row, y: usize) -> String {
    let (class, tag) = match row {
        Row { is_lost: true, .. } => ("lost", "lost here".to_owned()),
        Row { is_base: true, .. } => ("base", "base register".to_owned()),
        _ => ("plain", row.node.line.map_or(String::new(), |line| format!("line {line}"))),
    };
    format!(
        r#"<rect class="card {class}" x="{CARD_LEFT}" y="{y}" width="{CARD_WIDTH}" height="{CARD_HEIGHT}" rx="6"/>{}"#,
        text(&format!("tag {class}"), TEXT_RIGHT, y + 18, tag)
    )
}

fn title(row: &Row, y: usize) -> String {
    let full = row.graph.line_up_to(row.node, TITLE_CHARACTERS).to_string();
    // A memory operand would push the operands out of sight.
    let line = match (full.split_once("<("), full.split_once('>')) {
        (Some((head, _)), Some((_, tail))) => head.to_owned() + tail,
        _ => full,
    };
    let shown: String = line.chars().take(TITLE_CHARACTERS).collect();
    text(
        "node",
        TEXT_LEFT,
        y + 18,
        format_args!("{}{}", Escaped(&shown), if shown == line { "" } else { "…" }),
    )
}

fn verdict(address: &Address, y: usize) -> String {
    let access = address.selected.access;
    let class = if access.is_folded() { "verdict folded" } else { "verdict" };
    let reason = access.reason.map_or(String::new(), |reason| format!(" · {reason}"));
    text(class, TEXT_LEFT, y + 38, format_args!("{} offset:{}{reason}", Word(access.form), access.imm))
}

/// A cell for each bit. A run of equal bits is one dashed line, so even a wide value is small.
fn facts(row: &Row, y: usize) -> String {
    let Some((known, sign_bits)) = row.node.known.as_ref().zip(row.node.sign_bits) else {
        let block = Escaped(&row.graph.0.name[..row.graph.0.name.floor_char_boundary(TITLE_CHARACTERS)]);
        return text("note", TEXT_LEFT, y + 38, format_args!("in block {block}"));
    };
    let cell = CELLS_WIDTH as f64 / known.len().max(32) as f64;
    let gap = if known.len() <= 64 { 1.0 } else { 0.0 };
    let mut x = TEXT_LEFT as f64;
    let runs = known.as_bytes().chunk_by(PartialEq::eq).map(|run| {
        let class = match run[0] {
            b'0' => "zero",
            b'1' => "one",
            _ => "unknown",
        };
        let (start, length) = (x, cell * run.len() as f64);
        x += length;
        format!(r#"<path class="{class}" d="M{start:.1} {}h{length:.1}"/>"#, y + 33)
    });
    let runs: String = runs.collect();
    let mut svg = format!(r#"<g class="cells" stroke-dasharray="{:.2} {gap}">{runs}</g>"#, cell - gap);
    if known.len() <= 32 {
        let centres: Vec<_> =
            (0..known.len()).map(|bit| (TEXT_LEFT as f64 + cell * bit as f64 + 5.5).to_string()).collect();
        svg += &format!(r#"<text class="digits" x="{}" y="{}">{known}</text>"#, centres.join(" "), y + 37);
    }
    svg + &text("tag", TEXT_RIGHT, y + 37, Count(sign_bits as usize, "sign bit"))
}

/// Text as the content of an XML element.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Plain(self.0).to_string().chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '\u{FFFE}' | '\u{FFFF}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(c),
        })
    }
}
