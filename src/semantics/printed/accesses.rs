//! Plain loads and stores, and the lifetimes of stack objects.

use super::arithmetic::compute;
use super::encode::{Encoder, Results};
use super::events::{Access, Action};
use super::memory::digest;
use super::places::{Object, Place, Reach};
use super::symbols::Named;
use super::unknowns::{AssumedBits, Kind};
use super::value::{Lane, Lanes};
use crate::dag::{Attr, CHAIN, CONSTANT, CONSTANT_32_BIT, Extension, FLAT, Flags, Opcode, Type};
use crate::semantics::meanings::{Behaviour, Meaning};
use crate::semantics::terms::lanes::{AnyLane, low_bits, pieces};
use crate::semantics::terms::moves::Policy;
use crate::syntax::log::{MemoryOperand, Node, Use};
use crate::targets::Architecture;

/// The back end's own tables, which nothing writes.
const TABLES: [&str; 3] = ["constant-pool", "got", "jump-table"];

/// The address operands that a plain access would have, and the pointer that an indexed one leaves.
fn indexed<'t>(mode: Option<&str>, x: &[Lanes<'t>]) -> Option<(Vec<Lanes<'t>>, Option<Lanes<'t>>)> {
    let Some(mode) = mode else { return Some((x.to_vec(), None)) };
    let [base, step] = x else { return None };
    let (is_early, opcode) = match mode {
        "pre-inc" => (true, Opcode::Add),
        "pre-dec" => (true, Opcode::Sub),
        "post-inc" => (false, Opcode::Add),
        "post-dec" => (false, Opcode::Sub),
        _ => return None,
    };
    let (&[from], &[by]) = (&base[..], &step[..]) else { return None };
    let width = Some(from.width()).filter(|&width| width == by.width())?;
    let stepped = Lanes::from([compute(opcode, Flags::empty(), Attr::None, &[from, by], width)?]);
    Some((vec![if is_early { &stepped } else { base }.clone()], Some(stepped)))
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn load(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (&[ty, .., CHAIN], (operand, indexing)) = (&node.types[..], node.memory().split_indexing())
        else {
            return None;
        };
        (node.types.len() == 2 + usize::from(indexing.is_some())).then_some(())?;
        let extended = operand.extension().ok()?;
        let (extension, held) = extended.unwrap_or((Extension::Any, ty));
        let is_widened = ty.is_int()
            && held.lanes() == ty.lanes()
            && (held.lane_bits() + 1..=128).contains(&ty.lane_bits());
        (extended.is_some() == operand.has_ending() && (extended.is_none() || is_widened)).then_some(())?;
        let (x, stepped) = indexed(indexing, x)?;
        let (address, pointer) = (self.address(node, "load", held, &x)?, self.graph.values(node).next()?);
        let mut bytes = self.bytes_at(node, address, held)?;
        if self.world.is_big_endian {
            bytes.reverse();
        }
        // A store fills the rest of its last byte with zeros, and a load may count on that. The exception is the
        // legaliser's bitcast through the stack, which stores a wider value and masks what it loads.
        let is_bitcast =
            extension == Extension::Any && matches!(self.objects[pointer.0], Some(Object::Temporary(_)));
        if let (Some(last), used @ 1.., false) = (bytes.last_mut(), held.bits() % 8, is_bitcast) {
            *last = self.asserted(*last, AssumedBits::zeros(u128::MAX << used));
        }
        let (lanes, width) = (self.in_integer_order(&low_bits(&bytes, held)?, held), ty.lane_bits());
        let extended = lanes.iter().enumerate().map(|(place, &lane)| match extension {
            _ if held == ty => lane,
            Extension::Any => self.any_resized(lane, place, width),
            Extension::Zero => lane.moved(|bits| bits.resized(width)),
            Extension::Sign => lane.moved(|bits| bits.sign_resized(width)),
        });
        let value = extended.map(|it| it.maybe_poison_if(address.is_unstable())).collect();
        Some([value].into_iter().chain(stepped).collect())
    }

    /// What a node that loads a `held` from `address` finds there.
    pub(super) fn bytes_at(
        &mut self,
        node: &'g Node<'g>,
        address: Lane<'t>,
        held: Type,
    ) -> Option<Vec<Lane<'t>>> {
        let (pointer, operand, count) =
            (self.graph.values(node).next()?, node.memory(), held.bytes() as usize);
        if address.is_undef() {
            return Some((0..count).map(|at| self.undefined(at, 8)).collect());
        }
        match self.objects[pointer.0] {
            Some(Object::Pool(text)) if operand.ordering().next().is_none() => {
                self.pooled_bytes(text, address, count)
            }
            _ => Some(self.loaded_bytes(operand, address, pointer, held)),
        }
    }

    fn loaded_bytes(
        &mut self,
        operand: MemoryOperand,
        address: Lane<'t>,
        pointer: Use,
        held: Type,
    ) -> Vec<Lane<'t>> {
        let (world, (place, mut reach)) = (self.world, self.locate(operand, address, pointer));
        reach.is_constant = self.is_constant(operand);
        let view = &self.earlier[self.index];
        let found = self.out.memory.read(view, (address.bits, place), held.bytes() as usize, reach, world);
        let is_ordered = operand.ordering().next().is_some();
        let bytes = found.into_iter().enumerate().map(|(offset, mut byte)| {
            if !is_ordered {
                return byte.in_doubt(world);
            }
            // Something outside the program may change a byte between two volatile or atomic accesses to it.
            let place = place.plus(offset);
            match *self.polls.entry(place).and_modify(|count| *count += 1).or_insert(0) {
                0 => byte.shadow.doubts = byte.shadow.doubts.wrapping_add(byte.is_stored.into()),
                count => {
                    let (name, address) =
                        (format!("poll {count}"), address.bits + address.bits.like(offset as u64));
                    byte.lane = Lane::exact(world.unknowns.apply(
                        Kind::Outcome,
                        "a volatile load",
                        name,
                        &[address],
                        8,
                    ));
                }
            }
            byte.in_doubt(world)
        });
        let bytes: Vec<_> = bytes.collect();
        if operand.has_range() {
            self.out.ranged.extend(bytes.iter().map(|byte| byte.bits.index));
        }
        let access = Access { address, place, bytes: bytes.clone(), operands: [pointer; 2] };
        self.record(reach, Action::Load(access), 0);
        bytes
    }

    pub(super) fn store(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (operands, (operand, indexing)) =
            (Vec::from_iter(self.graph.values(node)), node.memory().split_indexing());
        let ((value, rest), truncated) = (x.split_first()?, operand.truncation().ok()?);
        let ty = self.graph.ty(operands[0]);
        let held = truncated.unwrap_or(ty);
        let is_narrowed = ty.is_int() && held.is_int() && held.lanes() == ty.lanes();
        let is_plain = truncated.is_some() == operand.has_ending() && (truncated.is_none() || is_narrowed);
        let (rest, stepped) = indexed(indexing, rest)?;
        let stepped_type = stepped.iter().map(|_| self.graph.ty(operands[1]));
        let has_results = node.types.iter().copied().eq(stepped_type.chain([CHAIN]));
        let address = self.address(node, "store", held, &rest).filter(|_| is_plain && has_results)?;
        let lanes: Vec<_> = match ty.is_vector() {
            _ if held == ty => value.to_vec(),
            true => {
                value.iter().map(|it| low_bits(&[*it], held.element())).collect::<Option<Vec<_>>>()?.concat()
            }
            false => low_bits(value, held)?.to_vec(),
        };
        let (mut lanes, padding) = (self.in_integer_order(&lanes, held), 8 * held.bytes() - held.bits());
        lanes.extend((padding > 0).then(|| Lane::arbitrary(self.terms.constant(0, padding))));
        let mut bytes = pieces(&lanes, 8);
        if self.world.is_big_endian {
            bytes.reverse();
        }
        if !address.is_undef() {
            let (place, reach) = self.locate(operand, address, operands[1]);
            let access = Access { address, place, bytes, operands: [operands[1], operands[0]] };
            self.record(reach, Action::Store(access), 0);
        }
        Some(stepped.into_iter().collect())
    }

    /// The address of a `load` or a `store` whose memory operand fits it. `x` starts with the address.
    pub(super) fn address(
        &mut self,
        node: &Node,
        kind: &str,
        held: Type,
        x: &[Lanes<'t>],
    ) -> Option<Lane<'t>> {
        let (operand, [address, offsets @ ..]) = (node.memory(), x) else { return None };
        let [address] = **address else { return None };
        let kinds = operand.qualifiers().filter(|word| ["load", "store"].contains(word));
        let is_plain = offsets
            .iter()
            .all(|it| matches!(**it, [offset] if offset.is_undef() && offset.width() == address.width()))
            && kinds.eq([kind])
            && operand.integer()?.bytes() == held.bytes()
            && !operand.synchronises()
            && self.world.architecture.is_little_endian();
        (is_plain && (16..=64).contains(&address.width())).then_some(())?;
        self.out.accesses_nowhere |= address.is_undef();
        Some(address)
    }

    fn locate(&self, operand: MemoryOperand, address: Lane<'t>, (pointer, _): Use) -> (Place, Reach<'g>) {
        let space = Some(operand.space()).filter(|_| self.world.architecture == Architecture::AMDGPU);
        // On AMDGPU a flat, a global and a constant pointer name the same memory.
        let memory = if space.is_some() && address.width() == 64 { FLAT } else { operand.space() };
        let object = self.objects[pointer];
        let is_private =
            object.is_some_and(|it| matches!(it, Object::Temporary(_)) && !self.escaped.contains(&it));
        (self.world.place(memory, address.bits), Reach { space, object, is_private, is_constant: false })
    }

    /// Whether a node reads memory that nothing writes while the function runs.
    pub(super) fn is_constant(&self, operand: MemoryOperand) -> bool {
        operand.is("invariant")
            || operand.pointer().is_some_and(|(name, _)| TABLES.contains(&name))
            || self.world.architecture == Architecture::AMDGPU
                && matches!(operand.space(), CONSTANT | CONSTANT_32_BIT)
    }

    pub(super) fn lifetime(&mut self, node: &Node, ends: bool) -> Option<Results<'t>> {
        let object = Some(self.objects[self.graph.values(node).next()?.0]?);
        let reach = Reach { object, ..Reach::default() };
        self.record(reach, Action::Lifetime { ends }, digest((node.operation, node.detail, object)));
        Some(Results::new())
    }

    /// The object that a node's result points into. It also notes those whose address goes where it cannot be followed.
    pub(super) fn object(&mut self, node: &'g Node<'g>, meaning: Option<Meaning>) -> Option<Object<'g>> {
        let objects: Vec<_> = self.graph.values(node).map(|it| self.objects[it.0]).collect();
        match (node.operation, &objects[..]) {
            ("FrameIndex" | "TargetFrameIndex", []) => Some(match node.detail {
                index if index.starts_with('-') => Object::Fixed(index),
                index if self.world.is_temporary(index) => Object::Temporary(index),
                index => Object::Stack(index),
            }),
            ("GlobalAddress" | "ConstantPool" | "JumpTable", []) => Named::by(node).map(|it| it.object),
            _ if matches!(meaning, Some(Meaning::Special(Behaviour::Address(_)))) => {
                Named::by_last_operand(self.graph, node).map(|it| it.object)
            }
            ("add" | "ptradd" | "or", &[object, None] | &[None, object]) => object,
            ("load", _) | ("store", [None, ..]) if node.memory().split_indexing().1.is_none() => None,
            _ if matches!(meaning, Some(Meaning::Loaded(_))) => None,
            _ => {
                self.escaped.extend(objects.into_iter().flatten());
                None
            }
        }
    }

    /// A value's lanes as they lie in an integer of its width, the lowest first. It is its own inverse.
    pub(super) fn in_integer_order(&self, lanes: &[Lane<'t>], ty: Type) -> Vec<Lane<'t>> {
        let is_reversed = self.world.is_big_endian && ty.is_vector();
        if is_reversed { lanes.iter().rev().copied().collect() } else { lanes.to_vec() }
    }
}
