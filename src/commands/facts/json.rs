//! bitdag's JSON dump, which is read as the text that it stands for. The facts that it states of nodes are
//! checked for form, and worked out anew.

use std::sync::Arc;

use crate::known_bits::KnownBits;
use crate::report::dump::{Block, Dump, Graph, Node};
use crate::report::json;
use crate::syntax::log::{Author, Listing, LiveOuts, Malformed, tokens};
use crate::{Error, Result};

/// Makes a listing of each block. Where a line number would be, a node has its index in the whole dump.
pub(super) fn listings(text: &str) -> Result<Vec<Listing>> {
    let (dump, mut indices, mut listings) = (json::read::<Dump>(text)?, 0.., Vec::new());
    // Nodes are printed against an empty block, so that no operand is written inline and each keeps its name.
    let by_name = Block::default();
    for function in &dump.functions {
        let mut live_outs = LiveOuts::default();
        for live in &function.live_outs {
            live_outs.record(live.reg, &live.known, live.sign_bits).map_err(|message| {
                Error::at(text, text.find(&format!("\"{}\"", live.known)).unwrap_or(0), message)
            })?;
        }
        let author = Author::Bitdag(Arc::new(live_outs));
        for block in &function.blocks {
            let line = |(node, index)| {
                check_pattern(node).map_err(|why| error(text, (index, why)))?;
                Ok((index, Graph(&by_name).line(node).to_string()))
            };
            let nodes = block.nodes.iter().zip(&mut indices).map(line).collect::<Result<_>>()?;
            let (function, author) = (Some(function.name.clone()), author.clone());
            listings.push(Listing { function, author, nodes, ..Listing::default() });
        }
    }
    Ok(listings)
}

/// An error at the node with an index. Parsed JSON keeps no offsets, so the node is found by counting `"op"` keys.
pub(super) fn error(text: &str, (index, why): Malformed) -> Error {
    const KEY: &str = "\"op\"";
    let offsets = text.match_indices(KEY).map(|(offset, _)| offset);
    let mut keys = offsets.filter(|offset| text[offset + KEY.len()..].trim_start().starts_with(':'));
    Error::at(text, keys.nth(index).unwrap_or(0), why)
}

fn check_pattern(node: &Node) -> Result<(), String> {
    let ty = tokens::ty(node.types.first().ok_or("the node has no type")?)?;
    let Some(pattern) = &node.known else { return Ok(()) };
    match pattern.parse::<KnownBits>().map_err(|error| error.message().to_owned())?.width() {
        width if width == ty.lane_bits() => Ok(()),
        width => Err(format!("the pattern has {width} bits, and the node's type is {ty}")),
    }
}
