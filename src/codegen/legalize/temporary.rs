//! A variable index that no instruction takes: the vector goes to the stack, and the lane is an address.

use crate::dag::{Dag, I8, Memory, Object, Opcode, Origin, PRIVATE, Type, Value};
use crate::lowering::{Frame, STACK_ALIGN};
use crate::targets::Subtarget;
use crate::targets::type_actions::{self, Action};

/// Vectors of narrow lanes up to this size are shifted as one integer.
const MOST_SHIFTED_BITS: u32 = 64;
const LARGEST_REGISTER_BITS: u32 = 1024;

/// A vector on the stack. Each lane takes whole bytes.
pub struct Temporary {
    /// The type of the vector in registers.
    ty: Type,
    address: Value,
    memory: Memory,
    chain: Value,
}

impl Temporary {
    /// Stores `vector` in a new stack slot of `lanes` lanes.
    pub fn new(dag: &mut Dag, vector: Value, lanes: u32, target: &Subtarget, frame: &mut Frame) -> Self {
        let ty = dag.ty(vector);
        let in_bytes = Type::int(ty.lane_bits().next_power_of_two().max(8));
        let held = if ty.is_int() { ty.with_element(in_bytes) } else { ty };
        let bytes = u64::from(held.element().bytes()) * u64::from(lanes);
        // A vector that legalisation splits is aligned as its parts are.
        let natural = bytes.next_power_of_two();
        let align = if is_one_register(held, target) { natural } else { natural.min(STACK_ALIGN) };
        let slot = frame.stack.add(bytes, align);
        let object = Object::Temporary(slot.index as u16);
        let memory = Memory { origin: Origin::Frame, object, ..Memory::new(held, PRIVATE, align) };
        let mut temporary = Self { ty, address: dag.frame_index(slot), memory, chain: dag.entry() };
        let vector = dag.resize(vector, held, Opcode::AnyExtend);
        temporary.chain = dag.store(dag.entry(), vector, temporary.address, memory);
        if ty.lane_bits() < 32 {
            temporary.note_doubt(dag, frame);
        }
        temporary
    }

    fn note_doubt(&self, dag: &Dag, frame: &mut Frame) {
        let text = format!("LLVM may cut the stack temporary of a {} into other pieces", self.ty);
        frame.note(dag.source.line, text);
    }

    fn lane(&self, dag: &mut Dag, index: Value) -> (Value, Memory) {
        let element = self.memory.ty.element();
        (dag.lane_address(self.address, self.memory.ty, index), self.memory.any_lane(element))
    }

    pub fn insert(&mut self, dag: &mut Dag, element: Value, index: Value) {
        let (address, memory) = self.lane(dag, index);
        let element = dag.resize(element, memory.ty, Opcode::AnyExtend);
        self.chain = dag.store(self.chain, element, address, memory);
    }

    fn extract(&self, dag: &mut Dag, index: Value, ty: Type) -> Value {
        let (address, memory) = self.lane(dag, index);
        let element = dag.load(self.chain, address, memory.ty, memory);
        dag.resize(element, ty, Opcode::AnyExtend)
    }

    pub fn reload(&self, dag: &mut Dag) -> Value {
        let vector = dag.load(self.chain, self.address, self.memory.ty, self.memory);
        dag.resize(vector, self.ty, Opcode::AnyExtend)
    }
}

/// Whether a vector is legal, or is widened to one that is.
fn is_one_register(ty: Type, target: &Subtarget) -> bool {
    target.is_legal_type(ty) || target.is_legal_type(ty.vector(ty.lanes().next_power_of_two()))
}

/// Whether a variable index into `ty` has no lowering of its own, so that the combiner sends a run
/// of them through one temporary.
pub fn lacks_insert(ty: Type, target: &Subtarget) -> bool {
    let is_shifted = |ty: Type| ty.bits() <= MOST_SHIFTED_BITS && ty.lanes().is_power_of_two();
    match type_actions::step(target, ty).0 {
        Action::Legal => ty.lane_bits() == 16 && !is_shifted(ty),
        _ => true,
    }
}

pub(super) fn expand(dag: &mut Dag, value: Value, target: &Subtarget, frame: &mut Frame) -> Option<Value> {
    let (vector, element, index) = match (dag[value].opcode(), dag[value].operands()) {
        (Opcode::ExtractElement, &[vector, index]) => (vector, None, index),
        (Opcode::InsertElement, &[vector, element, index]) => (vector, Some(element), index),
        _ => return None,
    };
    let ty = dag.ty(vector);
    let lanes = ty.lanes().next_power_of_two();
    let bits = u64::from(lanes) * u64::from(ty.lane_bits().max(I8.bits()));
    let fits = match ty.lane_bits() {
        ..8 if element.is_some() => lanes == 1,
        16 if element.is_none() && target.has_16_bit_instructions() => lanes <= 32,
        ..32 => bits <= MOST_SHIFTED_BITS.into(),
        _ => bits <= LARGEST_REGISTER_BITS.into(),
    };
    if fits || dag.limbs(index).is_some() {
        return None;
    }
    let mut temporary = Temporary::new(dag, vector, lanes, target, frame);
    if lanes != ty.lanes() {
        temporary.note_doubt(dag, frame);
    }
    let Some(element) = element else { return Some(temporary.extract(dag, index, dag.ty(value))) };
    temporary.insert(dag, element, index);
    Some(temporary.reload(dag))
}
