//! Memory within one block. A load finds what an earlier access in the block read or wrote there, or else any value.
//!
//! That allows more runs than there are, which is sound for a proof. `exec` has the last word on a
//! counterexample.

use super::block::{Encoded, Encoder, Other};
use super::inputs::{Inputs, is_aligned};
use crate::dag::{self, BUFFER_RESOURCE, CHAIN, Extension, FLAT, Node, Opcode, PRIVATE, Value};
use crate::semantics::exec::{Domain, Input};
use crate::semantics::terms::lanes::{Lane, Lanes, recut};
use crate::semantics::terms::term::Term;
use crate::support::bits::Word;
use crate::targets::{Subtarget, is_segment};

/// A load looks back over this many accesses.
const MOST_EARLIER: usize = 512;

/// A node that accesses memory. One without an `access`, such as a call, may write anything.
pub(super) struct MemoryEffect<'t> {
    pub order: u32,
    pub serial: u32,
    pub opcode: Opcode,
    pub access: Option<Access<'t>>,
}

#[derive(Clone)]
pub(super) struct Access<'t> {
    pub memory: dag::Memory,
    pub address: Lane<'t>,
    /// Tests write a literal `poison` or `undef` for an address that does not matter.
    pub is_literal_undef: bool,
    /// What the memory holds after a plain load or store.
    pub contents: Option<Lanes<'t>>,
}

/// The low bits of the constant that takes one address to another, if they differ by a constant.
fn distance(from: Term, to: Term) -> i64 {
    to.at_zero().wrapping_sub(from.at_zero()).sext_from(24, 128) as i64
}

impl<'t> Access<'t> {
    /// Whether an address suits the access: it is aligned, and all its bytes can lie in one object.
    pub fn suits(
        memory: dag::Memory,
        address: Term<'t>,
        target: &Subtarget,
        inputs: &Inputs<'t>,
    ) -> Term<'t> {
        let end = match memory.space {
            // A proof assumes no more of LDS than LLVM does.
            space if space != PRIVATE && is_segment(space) && inputs.is_for_proof => 1 << 31,
            space => target.end_of(space, address.width().min(127)),
        };
        let bytes = u128::from(memory.ty.bytes());
        let fits =
            end.checked_sub(bytes).map_or(address.terms.truth(false), |last| address.is_within(0, last));
        let last = address + address.like(memory.ty.bytes() - 1);
        match memory.space {
            BUFFER_RESOURCE => fits,
            FLAT => {
                fits & is_aligned(address, memory.align_log2.into()) & inputs.may_share_object(address, last)
            }
            _ => fits & is_aligned(address, memory.align_log2.into()),
        }
    }

    pub fn is_valid(&self, target: &Subtarget, inputs: &Inputs<'t>) -> Term<'t> {
        let is_valid = !self.address.poison & Self::suits(self.memory, self.address.bits, target, inputs);
        is_valid | inputs.terms.truth(self.is_literal_undef)
    }

    /// What the other accesses may assume, since this one runs. A volatile one may be meant to go outside every object.
    pub fn vouches(&self, target: &Subtarget, inputs: &Inputs<'t>) -> Term<'t> {
        match self.memory.volatile && !self.is_literal_undef {
            true => !self.address.poison,
            false => self.is_valid(target, inputs),
        }
    }

    fn is_apart_from(&self, other: dag::Memory) -> bool {
        self.memory.is_in_another_space(other)
            || other.invariant
            || self.memory.object.is_apart_from(other.object)
    }
}

impl<'t> Encoded<'t> {
    /// The access as built from which `node` of the final graph comes, and the node's offset in bytes from it. There is
    /// none for an access that the back end invents.
    pub fn origin_of(&self, node: &Node, address: Term<'t>) -> Option<(&Access<'t>, i64)> {
        let memory = node.memory().filter(|memory| !memory.is_temporary())?;
        let first = self.by_order.get(&node.source.order)?.iter().map(|&index| &self.effects[index]);
        let alike = first
            .filter(|it| it.opcode == node.opcode())
            .filter_map(|it| Some((it.serial, it.access.as_ref()?)));
        let alike =
            alike.filter(|(_, it)| (it.memory.space, it.memory.origin) == (memory.space, memory.origin));
        let placed = alike.map(|(serial, it)| {
            (it, if serial == node.serial { 0 } else { distance(it.address.bits, address) })
        });
        // The one that holds its first byte, or else the nearest.
        placed.min_by_key(|&(it, distance)| {
            (!(0..it.memory.ty.bytes().into()).contains(&distance), distance.abs())
        })
    }
}

impl<'t> Encoder<'_, 't, '_> {
    /// Records what a node of the graph as built does to memory.
    pub(super) fn record_effect(&mut self, node: &Node) {
        let writes_anything = node.opcode() == Opcode::Call
            || matches!(node.opcode(), Opcode::LifetimeStart | Opcode::LifetimeEnd)
            || node.opcode() == Opcode::Opaque && node.types().last() == Some(&CHAIN);
        let access = node.memory().zip(node.address()).map(|(memory, address)| Access {
            memory,
            address: self.lanes(address)[0],
            is_literal_undef: self.dag.is_undef(address),
            contents: match node.opcode() {
                // A load's range makes only its own result poison, and says nothing of the memory.
                Opcode::Load => self.encoded.loaded.take(),
                Opcode::Store => Some(node.operands()[1])
                    .filter(|&held| self.dag.ty(held) == memory.ty || !memory.ty.is_vector())
                    .map(|held| recut(self.lanes(held), 0, memory.ty)),
                _ => None,
            },
        });
        if matches!(self.other, Other::Last(_)) && (access.is_some() || writes_anything) {
            let Encoded { effects, by_order, .. } = &mut self.encoded;
            let order = node.source.order;
            by_order.entry(order).or_default().push(effects.len());
            effects.push(MemoryEffect { order, serial: node.serial, opcode: node.opcode(), access });
        }
    }

    pub(super) fn load(&mut self, value: Value) -> Lanes<'t> {
        let (node, ty) = (&self.dag[value], self.dag.ty(value));
        let (memory, address) = node.memory().zip(node.address()).expect("a load has an address");
        let address = self.lanes(address)[0].bits;
        let known = match self.other {
            Other::Last(_) => self.earlier(memory, address),
            Other::Built(built) => built
                .origin_of(node, address)
                .and_then(|(it, distance)| Some((it.contents.clone()?, distance))),
        };
        let found = match known {
            Some((contents, distance)) => {
                // A load that is widened reads bytes that the IR does not.
                let any = |bits: i64| {
                    (bits > 0).then(|| self.inputs.any(dag::Type::int(bits as u32), "bytes beside a load"))
                };
                let held = contents.len() as i64 * i64::from(contents[0].bits.width());
                let (before, after) =
                    (any(-8 * distance), any(8 * distance + i64::from(memory.ty.bits()) - held));
                let all = [before.as_deref().unwrap_or(&[]), &contents, after.as_deref().unwrap_or(&[])];
                recut(&all.concat(), 8 * distance.max(0) as u32, memory.ty)
            }
            None => {
                let lanes = self.input(value, Input::Unset, memory.ty, Domain::default());
                self.inputs.perhaps_poison(&lanes, &self.describe(value))
            }
        };
        self.encoded.loaded = Some(found.clone());
        let (from, width) = (memory.ty.lane_bits(), ty.lane_bits());
        let extended = |bits: Term<'t>| match memory.extension {
            Extension::Zero => bits.resized(width),
            Extension::Sign => bits.sign_resized(width),
            Extension::Any => {
                self.inputs.terms.variable(width - from, "the high bits of a load".to_owned()).above(bits)
            }
        };
        match width {
            _ if from == width => found,
            ..=128 => found.iter().map(|lane| lane.map(extended)).collect(),
            _ => self.inputs.any(ty, "a load that is too wide to be modelled"),
        }
    }

    /// What an earlier access left at an address, and how far into that the address is.
    fn earlier(&self, memory: dag::Memory, address: Term<'t>) -> Option<(Lanes<'t>, i64)> {
        let bytes = i64::from(memory.ty.bytes());
        for effect in self.encoded.effects.iter().rev().take(MOST_EARLIER).filter(|_| !memory.volatile) {
            let is_lifetime = matches!(effect.opcode, Opcode::LifetimeStart | Opcode::LifetimeEnd);
            let is_safe = memory.invariant || is_lifetime && !matches!(memory.space, PRIVATE | FLAT);
            let Some(earlier) = &effect.access else { if is_safe { continue } else { return None } };
            // An atomic may order another wave's stores before this load.
            if earlier.memory.is_atomic() && memory.space != PRIVATE && !memory.invariant {
                return None;
            }
            let is_read = matches!(
                effect.opcode,
                Opcode::Load | Opcode::BufferLoad | Opcode::SBufferLoad | Opcode::IntrinsicLoad
            ) && !earlier.memory.volatile;
            let apart =
                (earlier.memory.space == memory.space).then(|| earlier.address.bits.base_and_offset());
            let apart = apart
                .filter(|&(base, _)| base == address.base_and_offset().0)
                .map(|(_, offset)| (address.base_and_offset().1 - offset).sign_resized(64).at_zero() as i64);
            match (apart, i64::from(earlier.memory.ty.bytes())) {
                (Some(distance), held) if (0..=held - bytes).contains(&distance) => {
                    return Some((earlier.contents.clone()?, distance));
                }
                (Some(distance), held) if distance >= held || distance <= -bytes => {}
                _ if is_read || apart.is_none() && earlier.is_apart_from(memory) => {}
                _ => return None,
            }
        }
        None
    }
}
