//! The picture of one access as an SVG document.

use std::fmt::Display;

use super::cause::{Font, Line};
use super::picture::{Card, Edge, Escaped, Link, Mark};
use super::shown::Shown;
use crate::report::text::{Count, Word};

const STYLE: &str = include_str!("../assets/svg.css");

const WIDTH: usize = 640;
const MARGIN: usize = 10;
/// Room on the left for the edges that skip a row.
const CARD_LEFT: usize = 50;
const CARD_WIDTH: usize = WIDTH - CARD_LEFT - MARGIN;
const CARD_HEIGHT: usize = 62;
const ROW_HEIGHT: usize = 75;
const TEXT_LEFT: usize = CARD_LEFT + 10;
const TEXT_RIGHT: usize = WIDTH - MARGIN - 10;
const CELLS_WIDTH: usize = 384;
/// A longer title is squeezed to the card's width.
const TITLE_CHARACTERS: usize = 76;
const CAPTION_CHARACTERS: usize = 80;
const CAPTION_LINE_HEIGHT: usize = 17;

impl Shown {
    pub fn svg(&self) -> String {
        let mut body: String = self.layout.edges.iter().map(edge).collect();
        for (row, card) in self.cards.iter().enumerate() {
            body += &self.card(row, card);
        }
        let mut y = top(self.cards.len()) + 8;
        let cut = self
            .layout
            .is_cut
            .then(|| Line("", "More distant operands are not drawn.".to_owned(), Font::Prose));
        let mut last_label = "";
        for Line(label, caption, font) in cut.iter().chain(&self.cause.0) {
            if std::mem::replace(&mut last_label, label) != *label {
                body += &text("note", MARGIN, y, label);
            }
            for line in textwrap::wrap(caption, CAPTION_CHARACTERS) {
                body += &text(&Word(font).to_string(), CARD_LEFT, y, Escaped(&line));
                y += CAPTION_LINE_HEIGHT;
            }
        }
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{y}\" viewBox=\"0 0 {WIDTH} {y}\">\
             <style>{STYLE}</style><rect class=\"paper\" width=\"100%\" height=\"100%\"/>{body}</svg>\n"
        )
    }

    fn card(&self, row: usize, card: &Card) -> String {
        let marks: Vec<_> = self.layout.marks.iter().filter(|it| it.0 == row).map(|it| it.1).collect();
        let class = match marks.last() {
            Some(Mark::Lost) => "lost",
            Some(_) => "marked",
            None => "plain",
        };
        let (labels, y) = (Vec::from_iter(marks.iter().map(|mark| Word(mark).to_string())), top(row));
        // An entity is one character on the screen.
        let is_long = card.text.chars().count() - 3 * card.text.matches('&').count() > TITLE_CHARACTERS;
        let fit = if is_long {
            format!(r#" textLength="{}" lengthAdjust="spacingAndGlyphs""#, CARD_WIDTH - 20)
        } else {
            String::new()
        };
        [
            format!(r#"<rect class="card {class}" x="{CARD_LEFT}" y="{y}" width="{CARD_WIDTH}" height="{CARD_HEIGHT}" rx="6"/>"#),
            text("note", TEXT_LEFT, y + 15, &card.place),
            text(&format!("tag {class}"), TEXT_RIGHT, y + 15, labels.join(" · ")),
            format!(r#"<text x="{TEXT_LEFT}" y="{}"{fit}>{}</text>"#, y + 32, card.text),
            match &card.bits {
                _ if row == self.layout.access => self.verdict(y + 51),
                Some((known, sign_bits)) => cells(known, y + 47) + &text("tag", TEXT_RIGHT, y + 51, Count(*sign_bits as usize, "sign bit")),
                None => String::new(),
            },
        ]
        .concat()
    }

    fn verdict(&self, y: usize) -> String {
        let access = &self.access;
        let class = format!("verdict {}", Word(self.standing()));
        let reason = access.reason.map_or(String::new(), |reason| format!(" · {reason}"));
        text(&class, TEXT_LEFT, y, format_args!("{} offset:{}{reason}", Word(access.form), access.imm))
    }
}

fn top(row: usize) -> usize {
    MARGIN + row * ROW_HEIGHT
}

fn text(class: &str, x: usize, y: usize, content: impl Display) -> String {
    format!(r#"<text class="{class}" x="{x}" y="{y}">{content}</text>"#)
}

fn edge(&Edge(from, to, link): &Edge) -> String {
    let (line, head) = if from + 1 == to && link != Link::Far {
        let (x, start, end) = (CARD_LEFT + 26, top(from) + CARD_HEIGHT, top(to));
        (format!("M{x} {start}V{end}"), format!("M{x} {end}l-4 -6h8z"))
    } else {
        let (start, end) = (top(from) + CARD_HEIGHT * 2 / 3, top(to) + CARD_HEIGHT / 3);
        let x = CARD_LEFT - (8 + 4 * from.abs_diff(to)).min(CARD_LEFT - 2);
        (format!("M{CARD_LEFT} {start}H{x}V{end}H{CARD_LEFT}"), format!("M{CARD_LEFT} {end}l-6 -4v8z"))
    };
    format!(r#"<path class="edge {}" d="{line}"/><path class="head" d="{head}"/>"#, Word(link))
}

/// A cell for each bit. A run of equal bits is one dashed line, so even a wide value is small.
fn cells(known: &str, y: usize) -> String {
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
        format!(r#"<path class="{class}" d="M{start:.1} {y}h{length:.1}"/>"#)
    });
    let runs: String = runs.collect();
    let mut svg = format!(r#"<g class="cells" stroke-dasharray="{:.2} {gap}">{runs}</g>"#, cell - gap);
    if known.len() <= 32 {
        let centres: Vec<_> =
            (0..known.len()).map(|bit| (TEXT_LEFT as f64 + cell * bit as f64 + 5.5).to_string()).collect();
        svg += &format!(r#"<text class="digits" x="{}" y="{}">{known}</text>"#, centres.join(" "), y + 4);
    }
    svg
}
