//! Loads and stores. Memory keeps what a run stores until the next call, which may change all of it.
//!
//! A byte that the run reads before writing gets a sampled value, which goes into the run's
//! [`InitialMemory`]. Another graph of the function can then be run from the same memory, however
//! it cuts, merges or drops its loads. Each address space is a memory of its own.

use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;

use super::machine::Step;
use super::{Certainty, Datum, Domain, Machine, Provenance, Site, Taint};
use crate::dag::{self, Extension, Object, PRIVATE, Type, Value};
use crate::support::bits::{Word, limbs, with_word};

/// The place of one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub space: u32,
    /// The index of the stack temporary that holds the byte. The IR cannot reach temporaries, so they alias nothing.
    pub temporary: Option<u16>,
    pub address: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Byte {
    /// None for poison.
    pub bits: Option<u8>,
    pub taint: Taint,
    /// The store that wrote it.
    pub writer: Value,
}

/// What a run found in memory without having written it, and in another lane.
#[derive(Clone, Debug, Default)]
pub(crate) struct InitialMemory {
    /// The bytes that loads found, by their place and the number of calls before the load.
    pub found: HashMap<(Cell, u32), u8>,
    /// The bytes that volatile loads found, by their place and the number of earlier volatile loads of it. Outside
    /// private memory, each such load may find another value.
    polled: HashMap<(Cell, u32), u8>,
    /// What another lane of the wave had at each node that reads one, each time that it got there.
    pub other_lane: Rc<HashMap<Site, Vec<Datum>>>,
}

impl InitialMemory {
    /// What the last volatile load of a byte found.
    pub fn last_volatile_load(&self, cell: Cell) -> Option<u8> {
        (0..).map_while(|earlier| self.polled.get(&(cell, earlier))).last().copied()
    }
}

/// What has been written since the last checkpoint, as a call or the next block sees it.
#[derive(Debug)]
pub(crate) struct Checkpoint {
    pub written: Vec<(Cell, Byte)>,
    /// The number of calls before it.
    pub calls: u32,
    /// Whether a store or a volatile load has used an address that is not exact, so that another graph's memory may
    /// differ.
    pub has_inexact_address: bool,
}

/// One load or store, as alias analysis may see it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TracedAccess {
    pub first: Cell,
    pub memory: dag::Memory,
    pub is_store: bool,
    /// Whether it includes the last byte of the address space, which no object does.
    pub reaches_end: bool,
    pub provenance: Provenance,
    /// The block, and the instruction's place in it.
    pub instruction: (u32, u32),
}

#[derive(Default)]
pub(crate) struct Memory {
    pub initial_memory: InitialMemory,
    pub checkpoints: Vec<Checkpoint>,
    pub touches: Vec<TracedAccess>,
    written: HashMap<Cell, Byte>,
    /// The addresses of the private bytes that have been written since their object's lifetime last started or ended.
    live: BTreeSet<u64>,
    dirty: Vec<Cell>,
    polls: HashMap<Cell, u32>,
    calls: u32,
    has_inexact_address: bool,
}

impl Memory {
    pub(super) fn new(initial_memory: InitialMemory) -> Self {
        Self { initial_memory, ..Self::default() }
    }

    pub(super) fn checkpoint(&mut self, is_call: bool) {
        let written = self.dirty.drain(..).map(|cell| (cell, self.written[&cell])).collect();
        self.checkpoints.push(Checkpoint {
            written,
            calls: self.calls,
            has_inexact_address: self.has_inexact_address,
        });
        if is_call {
            self.written.clear();
            self.calls += 1;
        }
    }

    /// Marks what was stored in a stack object as unknown, since its lifetime starts or ends.
    pub(super) fn forget(&mut self, start: u64, bytes: u64) {
        for address in self.live.extract_if(start..start.saturating_add(bytes), |_| true) {
            let cell = Cell { space: PRIVATE, temporary: None, address };
            if let Some(byte) = self.written.get_mut(&cell) {
                byte.taint.certainty = Certainty::Unknown;
                self.dirty.push(cell);
            }
        }
    }

    /// What a load finds in a byte that the run has not written. The first load to read it finds `sampled`.
    fn find(&mut self, cell: Cell, is_polled: bool, sampled: u8) -> u8 {
        let InitialMemory { found, polled, .. } = &mut self.initial_memory;
        let (table, version) = match is_polled {
            true => (polled, *self.polls.entry(cell).and_modify(|count| *count += 1).or_default()),
            false => (found, self.calls),
        };
        *table.entry((cell, version)).or_insert(sampled)
    }
}

impl Machine<'_> {
    /// Records an access, and gives each of its bytes with its bit offset in the value. LLVM's tests write a literal
    /// `poison` or `undef` for an address that does not matter, so such an access has no bytes, and the run goes on.
    fn cells(&mut self, step: &Step) -> Option<impl Iterator<Item = (u32, Cell)> + use<>> {
        let (address, memory) =
            (step.node.address().filter(|&it| !step.dag.is_undef(it))?, step.node.memory()?);
        let temporary = if let Object::Temporary(index) = memory.object { Some(index) } else { None };
        let first = Cell { space: memory.space, temporary, address: self.defined(address, step)? };
        let is_store = step.node.operands().len() == 3;
        let provenance = self[address].taint.provenance;
        let instruction = (step.site().block, step.node.source.order);
        let mask = step.dag.ty(address).mask();
        let reaches_end = mask - first.address < memory.ty.bytes().into();
        self.memory.touches.push(TracedAccess {
            first,
            memory,
            is_store,
            reaches_end,
            provenance,
            instruction,
        });
        let cell = move |byte: u32| Cell { address: first.address.wrapping_add(byte.into()) & mask, ..first };
        Some((0..memory.ty.bytes()).map(move |byte| (8 * byte, cell(byte))))
    }

    pub(super) fn store(&mut self, step: &Step) {
        let (&[_, value, address], Some(memory)) = (step.node.operands(), step.node.memory()) else { return };
        for (start, cell) in self.cells(step).into_iter().flatten() {
            let mut taint = self[value].taint;
            // The rest of a byte that the value does not fill is undefined.
            if start + 8 > memory.ty.bits() {
                taint.certainty = Certainty::Unknown;
            }
            let bits = self[value].lane::<u64>(start / 8, 8, 8).map(|bits| bits as u8);
            self.memory.written.insert(cell, Byte { bits, taint, writer: step.value });
            self.memory
                .live
                .extend((cell.space == PRIVATE && cell.temporary.is_none()).then_some(cell.address));
            self.memory.dirty.extend(Some(cell).filter(|cell| cell.temporary.is_none()));
            self.memory.has_inexact_address |= !self[address].is_exact();
        }
    }

    pub(super) fn load(&mut self, step: &mut Step) -> Datum {
        let (node, ty) = (step.node, step.node.types()[0]);
        let Some((memory, address)) = node.memory().zip(node.address()) else { return Datum::default() };
        let sampled = step.unset(memory.ty, Domain { promised: node.range.copied(), ..Domain::default() });
        let Some(cells) = self.cells(step) else {
            return widened(sampled, memory, ty, step).at_best(Certainty::Unknown);
        };
        let (is_polled, mut found) =
            (memory.volatile && memory.space != PRIVATE, Datum::zero(memory.ty.bits()));
        for (start, cell) in cells {
            let bits = match self.memory.written.get(&cell).filter(|_| !is_polled) {
                Some(byte) => {
                    found.taint.include(byte.taint);
                    byte.bits
                }
                None => Some(self.memory.find(cell, is_polled, limbs::window(&sampled.bits, start) as u8)),
            };
            let count = (memory.ty.bits() - start).min(8);
            match bits {
                Some(bits) => limbs::copy_bits(&mut found.bits, start, &[bits.into()], 0, count),
                None => found.set_poison(start, count),
            }
        }
        // Another graph may make this volatile load at another address, and then its later loads find other values.
        self.memory.has_inexact_address |= is_polled && !self[address].is_exact();
        // An atomic may order another wave's stores before what follows.
        if memory.is_atomic() {
            self.memory.checkpoint(true);
        }
        let is_exact = self[address].is_exact() && !self.memory.has_inexact_address;
        widened(found, memory, ty, step).at_best(if is_exact { Certainty::Exact } else { Certainty::Unknown })
    }
}

/// What an extending load makes of the value in memory.
fn widened(found: Datum, memory: dag::Memory, ty: Type, step: &mut Step) -> Datum {
    let from = memory.ty.lane_bits();
    let mut wide = match memory.extension {
        _ if from == ty.lane_bits() => return found,
        Extension::Any => step.any_extended(&found, from),
        extension => with_word!(ty.lane_bits(), W => extended::<W>(&found, from, ty, extension)),
    };
    wide.taint.include(found.taint);
    wide
}

fn extended<W: Word>(narrow: &Datum, from: u32, ty: Type, extension: Extension) -> Datum {
    let (width, mut wide) = (ty.lane_bits(), Datum::zero(ty.bits()));
    for lane in 0..ty.lanes() {
        let value = narrow.lane::<W>(lane, from, width);
        let value = value
            .map(|value| if extension == Extension::Sign { value.sext_from(from, width) } else { value });
        wide.set_lane(lane, width, value.map(|value| value.limbs()).as_deref());
    }
    wide
}
