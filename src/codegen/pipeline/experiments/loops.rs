//! Counted loops: the phis that grow by a constant, and how often they can do so.

use super::bounds::{Bounds, Interval};
use super::conditions::Comparison;
use super::{BlockValue, Flow};
use crate::dag::{Flags, Predicate, Reg};
use crate::known_bits::Analysis;
use crate::lowering::{Facts, Frame, Incoming, Phi};

/// A sum is followed through this many constants and registers.
const MOST_STEPS: usize = 16;
/// Exit tests are looked for in this many blocks above the back edge.
const MOST_BLOCKS: usize = 32;

/// A loop with one way in and one back edge.
#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub header: usize,
    /// The most times that the back edge is taken in a row, if an exit test shows it.
    pub trips: Option<u32>,
    pub inductions: Vec<Induction>,
}

/// A phi that is `start + step * n` after the back edge has been taken `n` times.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Induction {
    pub reg: Reg,
    pub start: Incoming,
    pub step: i64,
}

impl Induction {
    pub(super) fn facts(self, start: Facts, trips: u32) -> Facts {
        let distance = i128::from(self.step) * i128::from(trips);
        let range = Bounds::of(start).plus((distance.min(0), distance.max(0)));
        let unchanged = 1_u64.checked_shl(self.step.trailing_zeros()).map_or(u64::MAX, |bit| bit - 1);
        range.and(Bounds::of(start).before_mask(unchanged)).facts()
    }
}

impl Flow<'_, '_> {
    pub(super) fn loops(&self, frame: &Frame, llvm: &mut Analysis) -> Vec<Loop> {
        (0..self.blocks.len()).filter_map(|header| self.loop_at(header, frame, llvm)).collect()
    }

    fn loop_at(&self, header: usize, frame: &Frame, llvm: &mut Analysis) -> Option<Loop> {
        let &[entry, latch] = &self.cfg.predecessors[header][..] else { return None };
        (entry < header && self.cfg.dominates(header, latch)).then_some(())?;
        let induction = |phi: &Phi| {
            let from =
                |block| Some(phi.incoming.iter().find(|&&(from, _)| self.wiring.place(from) == block)?.1);
            let Incoming::Reg(next) = from(latch)? else { return None };
            let step = self.distance_from(phi.reg, self.wiring.written(next)?).filter(|&step| step != 0)?;
            Some(Induction { reg: phi.reg, start: from(entry)?, step })
        };
        let inductions: Vec<_> = self.blocks[header].phis.iter().filter_map(induction).collect();
        let above = std::iter::successors(Some(latch), |&block| self.cfg.dominator[block]);
        let above = above.take_while(|&block| block != header).take(MOST_BLOCKS);
        let tests = above.flat_map(|block| self.on_entry(block));
        let tests: Vec<_> = tests.chain(self.on_edge(latch, header)).collect();
        let pairs = inductions.iter().flat_map(|&counter| tests.iter().map(move |&test| (counter, test)));
        let trips = pairs.filter_map(|(counter, test)| self.trips(counter, test, frame, llvm)).min();
        Some(Loop { header, trips, inductions })
    }

    /// The constant that is added to a register to make a value.
    fn distance_from(&self, reg: Reg, mut place: BlockValue) -> Option<i64> {
        let mut distance = 0_i32;
        for _ in 0..MOST_STEPS {
            let dag = self.dag(place.block);
            let node = &dag[place.value];
            place = match (self.register_read(place), node.operands()) {
                (Some(read), _) if read == reg => return Some(distance.into()),
                (Some(read), _) => self.wiring.written(read)?,
                (None, &[value, constant]) if node.is_any_add() || node.flags().contains(Flags::DISJOINT) => {
                    distance = distance.checked_add(dag.as_signed(constant)?.try_into().ok()?)?;
                    BlockValue { value, ..place }
                }
                _ => return None,
            };
        }
        None
    }

    /// How often in a row a test of the counter can hold.
    fn trips(&self, counter: Induction, test: Comparison, frame: &Frame, llvm: &mut Analysis) -> Option<u32> {
        use Predicate::*;
        let ahead = i128::from(self.distance_from(counter.reg, test.left)?);
        let step = i128::from(counter.step);
        let width = frame.registers[counter.reg.0 as usize].ty.bits();
        let start = Facts::of_incoming(counter.start, width, |reg| frame.registers[reg.0 as usize].live_out);
        let first = Bounds::of(start.unwrap_or(Facts::unknown(width))).plus((ahead, ahead));
        let limit = self.bounds(test.right, llvm);
        let (passing, any) = (limit.compared(test.predicate), Bounds::any(width));
        let count = match test.predicate {
            Ult | Ule | Ugt | Uge => tests_passed(first.unsigned, step, passing.unsigned, any.unsigned),
            Slt | Sle | Sgt | Sge => tests_passed(first.signed, step, passing.signed, any.signed),
            Ne if first.unsigned.0 == first.unsigned.1 && limit.unsigned.0 == limit.unsigned.1 => {
                let way = ((limit.unsigned.0 - first.unsigned.0) * step.signum()).rem_euclid(1 << width);
                (way % step == 0).then(|| way / step.abs())
            }
            Eq | Ne => None,
        };
        count?.try_into().ok()
    }
}

/// How many of `first`, `first + step` and so on can lie in `passing`, if the next one cannot wrap.
fn tests_passed(first: Interval, step: i128, passing: Interval, all: Interval) -> Option<i128> {
    let (way, spare) = if step > 0 {
        (passing.1 - first.0, all.1 - passing.1)
    } else {
        (first.1 - passing.0, passing.0 - all.0)
    };
    (spare >= step.abs()).then(|| (way.div_euclid(step.abs()) + 1).max(0))
}
