//! Nodes that move bits between lanes. Each passes on a question about just the lanes it needs.

use smallvec::SmallVec;

use crate::dag::{Attr, Opcode, Value};
use crate::known_bits::KnownBits;
use crate::known_bits::memo::Facts;
use crate::known_bits::walk::Visit;
use crate::support::bits::limbs;

type LaneList = SmallVec<[u32; 8]>;

impl Facts {
    fn shown_by(known: KnownBits) -> Self {
        Self { sign_bits: known.min_sign_bits(), known }
    }

    /// The `width` bits from bit `offset` up.
    fn field(&self, offset: u32, width: u32) -> Self {
        let dropped = self.known.width() - offset - width;
        let sign_bits = self.sign_bits.saturating_sub(dropped).clamp(1, width);
        Self { known: self.known.extract_bits(width, offset), sign_bits }
    }
}

/// What all the parts share. It stops reading them once nothing is known.
fn shared(width: u32, mut parts: impl Iterator<Item = Facts>) -> Facts {
    let mut all = parts.next().unwrap_or_else(|| Facts::unknown(width));
    while (all.sign_bits > 1 || !all.known.is_unknown())
        && let Some(part) = parts.next()
    {
        all.known = all.known.intersect_with(&part.known);
        all.sign_bits = all.sign_bits.min(part.sign_bits);
    }
    all
}

impl<'v> Visit<'v, '_> {
    pub(super) fn asked_lanes(&self) -> impl Iterator<Item = u32> + use<'v> {
        let all = if self.lanes.is_none() { self.node.types[0].lanes() } else { 0 };
        (0..all).chain(self.lanes.unwrap_or_default().iter().copied())
    }

    pub(super) fn rearranged(&mut self) -> Facts {
        let (operands, width) = (self.node.operands(), self.width);
        match self.node.opcode {
            Opcode::BuildVector => {
                let lanes = self.asked_lanes();
                shared(width, lanes.map(|lane| self.ask(operands[lane as usize], None).field(0, width)))
            }
            Opcode::ExtractElement => {
                let lane = self.constant_lane(operands[0], operands[1]);
                let facts = self.ask(operands[0], lane.as_ref().map(std::slice::from_ref));
                if facts.known.width() == width { facts } else { Facts::shown_by(facts.known.anyext(width)) }
            }
            Opcode::InsertElement => self.insertion(),
            Opcode::ConcatVectors => self.gathered(&self.asked_lanes().collect::<LaneList>()),
            Opcode::VectorShuffle => self.shuffle(),
            Opcode::Bitcast => self.bitcast(),
            _ => self.sliced(self.number() as u32),
        }
    }

    /// The lane that an index names, if it is a constant within the vector.
    fn constant_lane(&self, vector: Value, index: Value) -> Option<u32> {
        let count = self.dag.ty(vector).lanes();
        Some(limbs::at_most(self.dag.limbs(index)?, count)).filter(|&lane| lane < count)
    }

    fn insertion(&mut self) -> Facts {
        let (&[vector, element, index], width) = (self.node.operands(), self.width) else {
            return Facts::unknown(self.width);
        };
        let lane = self.constant_lane(vector, index);
        let kept: LaneList = self.asked_lanes().filter(|&asked| Some(asked) != lane).collect();
        let is_asked = lane.is_none_or(|lane| self.lanes.is_none_or(|lanes| lanes.contains(&lane)));
        let inserted = is_asked.then(|| self.ask(element, None).field(0, width));
        let rest =
            std::iter::once(&kept).filter(|kept| !kept.is_empty()).map(|kept| self.ask(vector, Some(kept)));
        let facts = shared(width, inserted.into_iter().chain(rest));
        if is_asked && self.dag.ty(element).bits() != width { Facts::shown_by(facts.known) } else { facts }
    }

    /// The facts of some lanes of the operands laid end to end.
    fn gathered(&mut self, lanes: &[u32]) -> Facts {
        let operands = self.node.operands();
        let each = self.dag.ty(operands[0]).lanes();
        let width = self.width;
        let parts = lanes.chunk_by(|a, b| a / each == b / each).map(|run| {
            let within: LaneList = run.iter().map(|lane| lane % each).collect();
            self.ask(operands[(run[0] / each) as usize], Some(&within))
        });
        shared(width, parts)
    }

    fn shuffle(&mut self) -> Facts {
        let Attr::Mask(mask) = self.node.attr else { return Facts::unknown(self.width) };
        let sources = self.asked_lanes().map(|lane| u32::try_from(mask[lane as usize]).ok());
        let Some(mut sources) = sources.collect::<Option<LaneList>>() else {
            return Facts::unknown(self.width);
        };
        sources.sort_unstable();
        sources.dedup();
        let facts = self.gathered(&sources);
        if facts.sign_bits == 1 { Facts::shown_by(facts.known) } else { facts }
    }

    fn bitcast(&mut self) -> Facts {
        let (source, width) = (self.node.operands()[0], self.width);
        let from = self.dag.ty(source).lane_bits();
        if from.is_multiple_of(width) {
            let parts = from / width;
            let mut wholes: LaneList = self.asked_lanes().map(|lane| lane / parts).collect();
            wholes.dedup();
            let whole = self.ask(source, Some(&wholes));
            shared(width, self.asked_lanes().map(|lane| whole.field(lane % parts * width, width)))
        } else if width.is_multiple_of(from) {
            let parts = width / from;
            let mut known = KnownBits::unknown(width);
            for part in 0..parts {
                let lanes: LaneList = self.asked_lanes().map(|lane| lane * parts + part).collect();
                known.learn(part * from, &self.ask(source, Some(&lanes)).known, 0, from);
            }
            Facts::shown_by(known)
        } else {
            Facts::unknown(width)
        }
    }

    /// The operands' bits end to end, from bit `start` up, as lanes of this node.
    pub(super) fn sliced(&mut self, start: u32) -> Facts {
        let width = self.width;
        // The lanes rise, so the operands that lie wholly below one are done with.
        let (mut rest, mut passed) = (self.node.operands(), 0);
        let lanes = self.asked_lanes().map(|lane| {
            let mut facts = Facts::unknown(width);
            let mut done = 0;
            while done < width
                && let Some(&operand) = rest.first()
            {
                let (ty, offset) = (self.dag.ty(operand), start + lane * width + done - passed);
                if offset >= ty.bits() {
                    (rest, passed) = (&rest[1..], passed + ty.bits());
                    continue;
                }
                let (source_lane, within) = (offset / ty.lane_bits(), offset % ty.lane_bits());
                let count = (ty.lane_bits() - within).min(width - done);
                let piece = self.ask(operand, Some(&[source_lane])).field(within, count);
                facts.known.learn(done, &piece.known, 0, count);
                done += count;
                if done == width {
                    facts.sign_bits = piece.sign_bits.max(facts.known.min_sign_bits());
                }
            }
            facts
        });
        shared(width, lanes)
    }
}
