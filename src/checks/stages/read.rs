//! Cutting a log into blocks as it is read, so that only one is held at a time.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use super::steps::is_of_a_step;
use crate::checks::log::{Heading, NODE_COUNT, line};
use crate::{Error, Result};

/// A longer line is no node's, and is read in parts.
const LONGEST_LINE: u64 = 1 << 24;

/// A line of the log and its number.
pub(super) type Numbered = (usize, String);

/// The graphs of one block before selection.
pub(super) struct Block {
    pub stages: Vec<Stage>,
}

pub(super) struct Stage {
    pub heading: Heading,
    /// That of the heading.
    pub line: usize,
    pub nodes: Vec<Numbered>,
    /// Whether the text stops within it, or leaves lines out.
    pub may_be_cut: bool,
    /// What the combiner said on the way to it.
    pub steps: Vec<Numbered>,
}

pub(super) struct Blocks<R> {
    log: R,
    number: usize,
    /// The first stage of the next block.
    waiting: Option<Stage>,
}

impl<R: BufRead> Blocks<R> {
    pub fn new(log: R) -> Self {
        Self { log, number: 0, waiting: None }
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let mut stages = Vec::from_iter(self.waiting.take());
        while let Some(stage) = self.stage()? {
            let Heading { function, block, stage: name } = &stage.heading;
            let is_other = |it: &Stage| (&it.heading.function, &it.heading.block) != (function, block);
            if stages.iter().any(|it| is_other(it) || it.heading.stage == *name) {
                self.waiting = Some(stage);
                break;
            }
            stages.push(stage);
        }
        Ok((!stages.is_empty()).then_some(Block { stages }))
    }

    fn stage(&mut self) -> Result<Option<Stage>> {
        let (mut text, mut steps) = (Vec::new(), Vec::new());
        let heading = loop {
            let Some(line) = self.line(&mut text)? else { return Ok(None) };
            match Heading::parse(&line) {
                Some(heading) if heading.stage == Heading::SELECTED => steps.clear(),
                Some(heading) => break heading,
                None if is_of_a_step(&line) => steps.push((self.number, line.into_owned())),
                None => {}
            }
        };
        let mut stage = Stage { heading, line: self.number, nodes: Vec::new(), may_be_cut: false, steps };
        loop {
            let Some(line) = self.line(&mut text)? else {
                return Ok(Some(Stage { may_be_cut: true, ..stage }));
            };
            match stage.nodes.last_mut() {
                // Inline assembly may have several lines, and blank ones.
                Some((_, node)) if is_in_assembly(node) && !line::is_node(&line) => node.push_str(&line),
                _ if line::is_node(&line) => stage.nodes.push((self.number, line.into_owned())),
                _ if line == "..." => stage.may_be_cut = true,
                _ if line.starts_with(NODE_COUNT) => {}
                _ => return Ok(Some(stage)),
            }
        }
    }

    /// The next line, without the space around it.
    fn line<'b>(&mut self, bytes: &'b mut Vec<u8>) -> Result<Option<Cow<'b, str>>> {
        bytes.clear();
        let read = self.log.by_ref().take(LONGEST_LINE).read_until(b'\n', bytes);
        let length = read.map_err(|cause| Error::new(format!("cannot read it: {cause}")))?;
        self.number += 1;
        let line = bytes.trim_ascii();
        Ok((length > 0)
            .then(|| String::from_utf8_lossy(line.strip_prefix(b">").unwrap_or(line).trim_ascii())))
    }
}

fn is_in_assembly(node: &str) -> bool {
    node.contains("= inlineasm") && node.matches('\'').count() == 1
}
