//! A body's blocks, and the edges between them.

use crate::support::cfg::Cfg;
use crate::syntax::ir::{Body, Detail, Instruction, Opcode};

pub(super) fn instructions<'a>(
    body: &Body<'a>,
    block: u32,
) -> impl DoubleEndedIterator<Item = (usize, &'a Instruction<'a>)> + use<'a> {
    let range = &body.blocks[block as usize].instructions;
    let (start, end) = (range.start as usize, range.end as usize);
    (start..end).zip(&body.instructions[start..end])
}

pub(super) fn phis<'a>(
    body: &Body<'a>,
    block: u32,
) -> impl Iterator<Item = (usize, &'a Instruction<'a>)> + use<'a> {
    instructions(body, block).take_while(|(_, it)| it.opcode == Opcode::Phi)
}

pub(super) fn terminator(body: &Body, block: u32) -> usize {
    body.blocks[block as usize].instructions.end as usize - 1
}

pub(super) fn successors<'a>(body: &Body<'a>, block: u32) -> &'a [u32] {
    match body.instructions[terminator(body, block)].detail {
        Detail::Blocks(blocks) => blocks,
        Detail::Call(call) => call.successors,
        _ => &[],
    }
}

pub(super) fn cfg(body: &Body) -> Cfg {
    let targets = |block| successors(body, block).iter().map(|&target| target as usize);
    Cfg::new((0..body.blocks.len() as u32).map(targets).collect())
}
