//! Loads and stores. Private memory keeps what the run stores, and all else may hold anything.

use super::machine::Step;
use super::{Datum, Domain, Input, Machine, Request};
use crate::dag::{Dag, Extension, Memory, PRIVATE, Type, Value};
use crate::support::bits::{Word, limbs, with_word};

/// No selected access is larger, and larger ones are not remembered.
const MOST_REMEMBERED_BYTES: u32 = 16;

impl Machine<'_> {
    /// Tests write a literal `poison` for an address that does not matter, so the run goes on past one.
    fn address(&mut self, address: Value, dag: &Dag) -> Option<u64> {
        self.is_undefined |= self.word(address).is_none() && !dag.is_undef(address);
        self.word(address)
    }

    pub(super) fn store(&mut self, memory: Memory, step: &Step) {
        let &[_, value, address] = step.node.operands() else { return };
        let Some(address) = self.address(address, step.dag) else { return };
        if self.remembers_stores && memory.space == PRIVATE && memory.ty.bytes() <= MOST_REMEMBERED_BYTES {
            for byte in 0..memory.ty.bytes() {
                let content = self[value].lane::<u64>(byte, 8, 8).map(|bits| bits as u8);
                self.private.insert((address as u32).wrapping_add(byte), content);
            }
        }
    }

    pub(super) fn load(&mut self, memory: Memory, step: &mut Step) -> Datum {
        let (ty, from) = (step.node.types()[0], memory.ty.lane_bits());
        let address = self.address(step.node.operands()[1], step.dag).unwrap_or(0);
        // Any other load may be split, narrowed or forwarded, and then reads other inputs.
        let is_small = memory.ty.is_word() && from <= 32 && memory.align() >= memory.ty.bytes().into();
        let stays = memory.volatile && memory.space != PRIVATE && is_small;
        let (block, value, space) = (step.block, step.value, memory.space);
        let input = if stays {
            Input::Volatile { block, value, space, address }
        } else {
            Input::Node { block, value }
        };
        let domain = Domain { promised: step.node.range.copied(), ..Domain::default() };
        let mut found = Datum::new(step.inputs.choose(&Request { input, ty: memory.ty, domain }));
        if memory.space == PRIVATE && memory.ty.bytes() <= MOST_REMEMBERED_BYTES {
            let unwritten = std::mem::replace(&mut found, Datum::zero(memory.ty.bits()));
            for (byte, start) in (0..memory.ty.bytes()).map(|byte| (byte, 8 * byte)) {
                let count = (memory.ty.bits() - start).min(8);
                match self.private.get(&(address as u32).wrapping_add(byte)) {
                    Some(&Some(bits)) => limbs::copy_bits(&mut found.bits, start, &[bits.into()], 0, count),
                    Some(None) => found.spoil(start, count),
                    None => found.copy(start, &unwritten, start, count),
                }
            }
        }
        if from < ty.lane_bits() {
            found = match memory.extension {
                Extension::Any => step.any_extended(&found, from),
                extension => with_word!(ty.lane_bits(), W => extended::<W>(&found, from, ty, extension)),
            };
        }
        found.is_arbitrary |= !stays;
        found
    }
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
