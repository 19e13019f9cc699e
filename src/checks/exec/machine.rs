//! The state of one run, and what each node does to it.

use std::ops::Index;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::inputs::contains;
use super::{Datum, Domain, Input, Inputs, Request, lane};
use crate::dag::{Attr, Dag, I32, Node, Opcode, Range, Reg, Slot, Type, Value};
use crate::lowering::{Register, Role, StackObject};
use crate::support::bits::{Word, with_word};

/// The registers and the private memory of a run, and the values of its latest block.
pub(crate) struct Machine<'f> {
    registers: &'f [Register],
    stack: &'f [StackObject],
    /// The first result of each node.
    values: Vec<Datum>,
    further_results: HashMap<Value, Datum>,
    /// Registers, and the inputs that stay the same for a whole run.
    kept: HashMap<Input, Datum>,
    /// The bytes that were stored; `None` is poison.
    pub(super) private: HashMap<u32, Option<u8>>,
    /// The opaque results of the latest block about which the IR promises leading zeros.
    promises: HashMap<Value, Range>,
    /// Whether a load may look for what a store wrote.
    pub(super) remembers_stores: bool,
    pub(super) is_undefined: bool,
}

/// The node that is being evaluated.
pub(super) struct Step<'s, 'a> {
    pub block: usize,
    pub dag: &'s Dag<'a>,
    pub node: &'s Node<'a>,
    pub value: Value,
    pub inputs: &'s mut dyn Inputs,
}

impl Step<'_, '_> {
    /// Any value, of the node's own choosing.
    pub fn anything(&mut self, ty: Type, domain: Domain) -> Datum {
        let input = Input::Node { block: self.block, value: self.value };
        let mut datum = Datum::new(self.inputs.choose(&Request { input, ty, domain }));
        datum.is_arbitrary = true;
        datum
    }

    /// Widens each lane of `from` bits to the node's type, with any bits above.
    pub fn any_extended(&mut self, narrow: &Datum, from: u32) -> Datum {
        let ty = self.dag.ty(self.value);
        let (filler, mut wide) = (self.anything(ty, Domain::default()), Datum::zero(ty.bits()));
        for (lane, start) in (0..ty.lanes()).map(|lane| (lane, lane * ty.lane_bits())) {
            wide.copy(start, narrow, lane * from, from);
            wide.copy(start + from, &filler, start, ty.lane_bits() - from);
        }
        wide.is_arbitrary = true;
        wide
    }
}

impl Index<Value> for Machine<'_> {
    type Output = Datum;

    #[inline]
    fn index(&self, value: Value) -> &Datum {
        match value.result {
            0 => &self.values[value.node.index()],
            _ => &self.further_results[&value],
        }
    }
}

impl<'f> Machine<'f> {
    /// A register that is not among `registers` is an argument that may hold anything.
    pub fn new(registers: &'f [Register], stack: &'f [StackObject]) -> Self {
        Self {
            registers,
            stack,
            values: Vec::new(),
            further_results: HashMap::new(),
            kept: HashMap::new(),
            private: HashMap::new(),
            promises: HashMap::new(),
            remembers_stores: true,
            is_undefined: false,
        }
    }

    /// Whether the run has branched on poison, accessed a poison address or divided by zero.
    pub fn is_undefined(&self) -> bool {
        self.is_undefined
    }

    /// A scalar of at most 64 bits in the latest block, unless it is poison.
    pub fn word(&self, value: Value) -> Option<u64> {
        self[value].word()
    }

    /// What a register holds, if the run has read or written it.
    pub fn register(&self, reg: Reg) -> Option<&Datum> {
        self.kept.get(&Input::Register(reg))
    }

    pub(super) fn write(&mut self, reg: Reg, datum: Datum) {
        self.kept.insert(Input::Register(reg), datum);
    }

    /// Evaluates every node of a graph, even past undefined behaviour.
    pub fn evaluate(&mut self, block: usize, dag: &Dag, inputs: &mut dyn Inputs) {
        self.values.clear();
        self.find_promises(dag);
        for id in dag.ids() {
            let (node, value) = (&dag[id], id.result(0));
            let mut step = Step { block, dag, node, value, inputs };
            let mut datum = self.first_result(&mut step);
            if node.types()[0].bits() > 0 {
                let mut data = node.operands().iter().filter(|&&operand| dag.ty(operand).bits() > 0);
                datum.is_arbitrary |= data.any(|&operand| self[operand].is_arbitrary);
            }
            let promise = (node.opcode() == Opcode::Opaque).then(|| self.promises.get(&value)).flatten();
            for &range in node.range.into_iter().chain(promise) {
                spoil_outside(range, &mut datum, node);
            }
            self.values.push(datum);
            for (result, ty) in (0..).zip(node.types()).skip(1).filter(|(_, ty)| ty.bits() > 0) {
                step.value = id.result(result);
                self.further_results.insert(step.value, step.anything(*ty, Domain::default()));
            }
        }
    }

    /// An assertion about an opaque result can only restate what the IR or the ABI says of it.
    fn find_promises(&mut self, dag: &Dag) {
        self.promises.clear();
        for node in dag.ids().map(|id| &dag[id]).filter(|node| node.opcode() == Opcode::AssertZext) {
            if let (&[operand], Attr::From(from @ ..128)) = (node.operands(), node.attr())
                && dag[operand].opcode() == Opcode::Opaque
            {
                self.promises.insert(operand, Range { start: 0, end: 1 << from });
            }
        }
    }

    fn first_result(&mut self, step: &mut Step) -> Datum {
        use Opcode::*;
        let (dag, node) = (step.dag, step.node);
        let (ty, operands) = (node.types()[0], node.operands());
        match (node.opcode(), node.attr()) {
            (CopyToReg, Attr::Reg(reg)) => self.write(reg, self[operands[1]].clone()),
            (Store, Attr::Memory(memory)) => self.store(memory, step),
            (BrCond | Switch, _) => self.is_undefined |= self[operands[1]].word().is_none(),
            _ => {}
        }
        let opcode = lane::expanded(dag, node).unwrap_or(node.opcode());
        match (opcode, node.attr()) {
            _ if ty.bits() == 0 => Datum::default(),
            (Constant | ConstantFP, _) => {
                Datum::new(Datum::field(node.limbs().unwrap_or_default(), 0, ty.bits()))
            }
            (Poison, _) => Datum::poison(ty.bits()),
            (Undef | Opaque, _) => {
                let guaranteed = self.promises.get(&step.value).copied();
                step.anything(ty, Domain { guaranteed, promised: node.range.copied(), align_log2: 0 })
            }
            (FrameIndex, Attr::Slot(slot)) => self.slot_address(slot, step.inputs),
            (CopyFromReg, Attr::Reg(reg)) => self.read(reg, step),
            (Load, Attr::Memory(memory)) => self.load(memory, step),
            (WorkItemIdX | WorkItemIdY | WorkItemIdZ, Attr::Int(most)) => {
                let input = Input::WorkItem(node.opcode() as u8 - WorkItemIdX as u8);
                let domain = Domain { promised: node.range.copied(), ..Domain::at_most(most) };
                self.fixed(Request { input, ty, domain }, step.inputs)
            }
            (MbcntLo | MbcntHi, Attr::Int(wave_size)) => self.count_lower_lanes(wave_size, step),
            (AssertZext | AssertSext | AssertAlign | Bitcast, _) => self[operands[0]].clone(),
            (AnyExtend, _) => step.any_extended(&self[operands[0]], dag.ty(operands[0]).lane_bits()),
            (OneOf, _) => {
                let choice = step.anything(I32, Domain::at_most(operands.len() as u64 - 1));
                let mut datum = self[operands[choice.low() as usize]].clone();
                datum.is_arbitrary = true;
                datum
            }
            (Freeze, _) => self.freeze(step),
            (ExtractElement, _) => self.extract(step),
            (
                Slice | Join | BuildPair | ConcatVectors | BuildVector | InsertElement | VectorShuffle
                | Select,
                _,
            ) => self.rearrange(dag, node),
            _ => {
                let widths = operands.iter().map(|&operand| dag.ty(operand).lane_bits());
                let width = widths.fold(ty.lane_bits(), u32::max);
                with_word!(width, W => self.each_lane::<W>(opcode, dag, node, width))
            }
        }
    }

    fn each_lane<W: Word>(&mut self, opcode: Opcode, dag: &Dag, node: &Node, width: u32) -> Datum {
        let (ty, from) = (node.types()[0], dag.ty(node.operands()[0]).lane_bits());
        let mut datum = Datum::zero(ty.bits());
        for index in 0..ty.lanes() {
            let read = |&operand: &Value| {
                let ty = dag.ty(operand);
                self[operand].lane::<W>(index % ty.lanes(), ty.lane_bits(), width)
            };
            let operands: SmallVec<[Option<W>; 3]> = node.operands().iter().map(read).collect();
            if let [a, b] = &operands[..] {
                self.is_undefined |= lane::division_traps(opcode, a.as_ref(), b.as_ref(), width);
            }
            let operands: Option<SmallVec<[W; 3]>> = operands.into_iter().collect();
            let result = operands
                .and_then(|operands| lane::compute(opcode, node, &operands, from, ty.lane_bits(), width));
            datum.set_lane(index, ty.lane_bits(), result.map(|result| result.limbs()).as_deref());
        }
        datum
    }

    fn count_lower_lanes(&mut self, wave_size: u64, step: &mut Step) -> Datum {
        let request = Request { input: Input::Lane, ty: I32, domain: Domain::at_most(wave_size - 1) };
        let lower = (1_u64 << self.fixed(request, step.inputs).low()) - 1;
        let half = if step.node.opcode() == Opcode::MbcntHi { lower >> 32 } else { lower };
        let [mask, addend] = [0, 1].map(|index| self.word(step.node.operands()[index]));
        mask.zip(addend).map_or(Datum::poison(32), |(mask, addend)| {
            Datum::new(Datum::field(&[u64::from((mask & half).count_ones()) + addend], 0, 32))
        })
    }

    /// An input that is chosen once for the run.
    fn fixed(&mut self, request: Request, inputs: &mut dyn Inputs) -> Datum {
        self.kept.entry(request.input).or_insert_with(|| Datum::new(inputs.choose(&request))).clone()
    }

    /// Any aligned address at which the whole object lies in the stack.
    pub(super) fn slot_address(&mut self, slot: Slot, inputs: &mut dyn Inputs) -> Datum {
        let object = self.stack.get(slot.index.max(-1 - slot.index) as usize);
        let most = (1_u64 << (32 - slot.high_zeros)).saturating_sub(object.map_or(1, |it| it.bytes.max(1)));
        let domain = Domain { align_log2: slot.align_log2.into(), ..Domain::at_most(most) };
        self.fixed(Request { input: Input::Slot(slot.index), ty: I32, domain }, inputs)
    }

    fn read(&mut self, reg: Reg, step: &mut Step) -> Datum {
        let register = self.registers.get(reg.0 as usize);
        let (ty, role) = (step.node.types()[0], register.map_or(Role::Argument(None), |it| it.role));
        let (Role::Argument(guaranteed) | Role::CallResult(guaranteed)) = role else {
            return self.register(reg).cloned().unwrap_or_else(|| Datum::poison(ty.bits()));
        };
        if matches!(role, Role::CallResult(_)) {
            self.kept.remove(&Input::Register(reg));
        }
        let align_log2 = register.map_or(0, |register| register.align.trailing_zeros());
        let domain = Domain { guaranteed, promised: step.node.range.copied(), align_log2 };
        self.fixed(Request { input: Input::Register(reg), ty, domain }, step.inputs)
    }
}

/// A lane outside its promised range is poison. A load's range is about the value in memory.
fn spoil_outside(range: Range, datum: &mut Datum, node: &Node) {
    let ty = node.types()[0];
    let (width, from) = (ty.lane_bits(), node.memory().map_or(ty, |memory| memory.ty).lane_bits());
    for lane in (0..ty.lanes()).filter(|_| from <= 128) {
        if datum.lane(lane, width, from).is_some_and(|value| !contains(range, value, from)) {
            datum.spoil(lane * width, width);
        }
    }
}
