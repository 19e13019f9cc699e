//! The picture of an address: a column of cards, so that a bit can be followed downwards.

use std::fmt::{self, Display, Write};

use serde::Serialize;

use crate::report::text::Plain;

/// A card shows this many characters of a node, and of its block's name.
const TEXT_CHARACTERS: usize = 160;
const NAME_CHARACTERS: usize = 40;

/// A node or a phi. Its texts are escaped, since the page and the SVG both take them as markup.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Card {
    /// Where the node is, as in `in block entry, IR line 7`.
    pub(super) place: String,
    pub(super) text: String,
    /// The known bits and the number of sign bits, if the value is an integer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) bits: Option<(String, u32)>,
}

impl Card {
    /// `line` is 0 if there is none.
    pub fn new(block: &str, line: u32, text: &str, bits: Option<(String, u32)>) -> Self {
        let line = if line == 0 { String::new() } else { format!(", IR line {line}") };
        // A memory operand would push the operands out of sight.
        let text = match (text.split_once("<("), text.split_once('>')) {
            (Some((head, _)), Some((_, tail))) => &format!("{head}{tail}"),
            _ => text,
        };
        Self {
            place: format!("in block {}{line}", Escaped(&cut(block, NAME_CHARACTERS))),
            text: Escaped(&cut(text, TEXT_CHARACTERS)).to_string(),
            bits,
        }
    }
}

fn cut(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// The marks and the edges of a picture. Each card is identified by its row.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Layout {
    pub access: usize,
    pub marks: Vec<(usize, Mark)>,
    pub edges: Vec<Edge>,
    /// Whether some operands are left out.
    pub is_cut: bool,
}

/// An edge from the row of an input to the row of its user.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Edge(pub usize, pub usize, pub Link);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Link {
    Operand,
    Register,
    /// A back edge into a phi, from the end of its loop.
    Back,
    /// A path through nodes that are left out.
    Far,
}

/// The role that a node has in the access. It serialises as the label that the picture shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(crate) enum Mark {
    #[serde(rename = "base register")]
    Base,
    #[serde(rename = "scalar part")]
    Scalar,
    #[serde(rename = "sign asked")]
    Asked,
    #[serde(rename = "not scalar")]
    NotScalar,
    #[serde(rename = "lost here")]
    Lost,
}

/// Text as the content of an HTML or XML element.
pub(super) struct Escaped<'a>(pub &'a str);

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
