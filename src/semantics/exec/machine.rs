//! The state of one run, and what each node does to it.

use std::ops::Index;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::inputs::contains;
use super::memory::{InitialMemory, Memory};
use super::{Certainty, Datum, Domain, Input, Inputs, Provenance, Request, Site, lane};
use crate::dag::{Attr, CHAIN, Dag, I32, MakesPoison, Node, Opcode, Range, Reg, Slot, Type, Value, groups};
use crate::known_bits::Rule;
use crate::lowering::{Register, Role, Stack};
use crate::support::bits::{Word, with_word};

/// The registers and the memory of a run, and the values of its latest block.
#[derive(Default)]
pub(crate) struct Machine<'f> {
    registers: &'f [Register],
    /// None for a graph that belongs to no function.
    stack: Option<&'f Stack>,
    /// The first result of each node.
    values: Vec<Datum>,
    further_results: HashMap<Value, Datum>,
    /// Registers, and the inputs that stay the same for a whole run.
    kept: HashMap<Input, Datum>,
    pub memory: Memory,
    /// What this lane had at each node that reads another, each time that it got there.
    pub crossings: HashMap<Site, Vec<Datum>>,
    /// The user's rules, which may say what an intrinsic computes.
    pub(super) rules: &'f [Rule],
    /// The first node of the latest block whose behaviour was undefined.
    pub undefined_at: Option<Value>,
    /// Whether that block might have had undefined behaviour, had `undef`, `freeze` or `any_extend` given other bits.
    pub may_be_undefined: bool,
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
    pub fn site(&self) -> Site {
        Site { block: self.block as u32, serial: self.node.serial, result: self.value.result }
    }

    /// Arbitrary bits, which another graph of the function need not reproduce.
    pub fn unset(&mut self, ty: Type, domain: Domain) -> Datum {
        Datum::new(self.inputs.choose(&Request { input: Input::Unset(self.site()), ty, domain }))
    }

    /// A result that is unknown, but the same in every graph of the function.
    fn opaque(&mut self, ty: Type, domain: Domain) -> Datum {
        Datum::new(self.inputs.choose(&Request { input: Input::Opaque(self.site()), ty, domain }))
    }

    /// Widens each lane of `from` bits to the node's type, with any bits above.
    pub fn any_extended(&mut self, narrow: &Datum, from: u32) -> Datum {
        let ty = self.dag.ty(self.value);
        let (filler, mut wide) = (self.unset(ty, Domain::default()), Datum::zero(ty.bits()));
        for (lane, start) in (0..ty.lanes()).map(|lane| (lane, lane * ty.lane_bits())) {
            wide.copy(start, narrow, lane * from, from);
            wide.copy(start + from, &filler, start, ty.lane_bits() - from);
        }
        wide.at_best(Certainty::Chosen)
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
    pub fn new(registers: &'f [Register], stack: Option<&'f Stack>, initial_memory: InitialMemory) -> Self {
        Self { registers, stack, memory: Memory::new(initial_memory), ..Self::default() }
    }

    /// Whether the run has branched on poison, accessed a poison address or divided by zero.
    pub fn is_undefined(&self) -> bool {
        self.undefined_at.is_some()
    }

    /// Reads an address or a condition. If it is poison, the run's behaviour is undefined.
    pub(super) fn defined(&mut self, value: Value, step: &Step) -> Option<u64> {
        self.may_be_undefined |= self[value].taint.certainty == Certainty::Unknown;
        let word = self.word(value);
        self.undefined_at = self.undefined_at.or(word.is_none().then_some(step.value));
        word
    }

    /// A scalar of at most 64 bits in the latest block, unless it is poison.
    pub fn word(&self, value: Value) -> Option<u64> {
        self[value].word()
    }

    /// What a register holds, if the run has read or written it.
    pub fn register(&self, reg: Reg) -> Option<&Datum> {
        self.kept.get(&Input::Register(reg))
    }

    pub(super) fn register_or_poison(&self, reg: Reg, ty: Type) -> Datum {
        self.register(reg).cloned().unwrap_or_else(|| Datum::poison(ty.bits()))
    }

    pub(super) fn write(&mut self, reg: Reg, datum: Datum) {
        self.kept.insert(Input::Register(reg), datum);
    }

    /// Evaluates every node of a graph, even past undefined behaviour.
    pub fn evaluate(&mut self, block: usize, dag: &Dag, inputs: &mut dyn Inputs) {
        self.values.clear();
        self.may_be_undefined = false;
        for id in dag.ids() {
            let (node, value) = (&dag[id], id.result(0));
            let mut step = Step { block, dag, node, value, inputs };
            let mut datum = self.first_result(&mut step);
            if node.types()[0].bits() > 0 {
                self.inherit(&mut datum, &step);
            }
            if let Some(&range) = node.range {
                poison_outside(range, &mut datum, node);
            }
            if dag.keeps_inbounds && self.leaves_object(&datum, &step) {
                datum = Datum::poison(dag.ty(value).bits());
            }
            self.values.push(datum);
            for (result, &ty) in (0..).zip(node.types()).skip(1).filter(|(_, ty)| ty.bits() > 0) {
                step.value = id.result(result);
                let datum = match node.opcode() {
                    Opcode::MergeValues => self[node.operands()[result as usize]].clone(),
                    _ => self.known_intrinsic(&step).unwrap_or_else(|| step.opaque(ty, Domain::default())),
                };
                self.further_results.insert(step.value, datum);
            }
        }
    }

    /// Passes the operands' taint on to the result. If the node can make poison, a `Chosen` result becomes `Unknown`,
    /// since other chosen bits might have made it poison.
    fn inherit(&self, datum: &mut Datum, step: &Step) {
        use Opcode::*;
        let opcode = step.node.opcode();
        if !matches!(opcode, Load | MergeValues | Opaque | OpaqueRead | Atomic | BufferLoad | IntrinsicLoad) {
            let operands = step.node.operands().iter().filter(|&&operand| step.dag.ty(operand).bits() > 0);
            operands.for_each(|&operand| datum.taint.include(self[operand].taint));
        }
        let is_total =
            matches!(opcode.makes_poison(), MakesPoison::Never | MakesPoison::ByFlags) && opcode != Select;
        if datum.taint.certainty == Certainty::Chosen
            && (!is_total || step.node.has_poison_generating_flags())
        {
            datum.taint.certainty = Certainty::Unknown;
        }
    }

    fn first_result(&mut self, step: &mut Step) -> Datum {
        use Opcode::*;
        let (dag, node) = (step.dag, step.node);
        let (ty, operands, attr) = (node.types()[0], node.operands(), node.attr());
        let number = if let Attr::Int(number) = attr { number } else { 0 };
        let stated = Domain { promised: node.range.copied(), ..Domain::default() };
        let opcode = if let Attr::Operation(inner) = attr { inner } else { node.opcode() };
        match opcode {
            EntryToken | TokenFactor | CallSeqStart | Br | Return => Datum::default(),
            CopyToReg | Store | LifetimeStart | LifetimeEnd | Call | BrCond | Switch => {
                self.perform(step);
                Datum::default()
            }
            Constant | ConstantFP => Datum::new(Datum::field(node.limbs().unwrap_or_default(), 0, ty.bits())),
            Poison => Datum::poison(ty.bits()),
            Undef => step.unset(ty, stated).at_best(Certainty::Unknown),
            groups::unknowns!() => {
                if matches!(opcode, Opaque | Atomic | BufferStore) && node.types().last() == Some(&CHAIN) {
                    self.memory.checkpoint(true);
                }
                match ty.bits() {
                    0 => Datum::default(),
                    _ => self.known_intrinsic(step).unwrap_or_else(|| step.opaque(ty, stated)),
                }
            }
            FrameIndex => dag
                .as_slot(step.value)
                .map_or_else(Datum::default, |slot| self.slot_address(slot, step.inputs)),
            GlobalAddress => {
                self.object_address(Request { input: Input::global(attr), ty, domain: stated }, step.inputs)
            }
            StackPointer => step.opaque(ty, Domain::of_stack_pointer(self.stack)),
            CopyFromReg => self.read(step),
            Load => self.load(step),
            WorkItemIdX | WorkItemIdY | WorkItemIdZ => {
                let input = Input::WorkItem(opcode as u8 - WorkItemIdX as u8);
                let domain = Domain { promised: stated.promised, ..Domain::at_most(number) };
                self.fixed(Request { input, ty, domain }, step.inputs)
            }
            MbcntLo | MbcntHi => self.count_lower_lanes(number, step),
            // An assertion about a register holds only if the register is not poison, so this reads it unfrozen.
            AssertZext | AssertSext | AssertAlign => match dag[operands[0]].attr() {
                Attr::Reg(reg) => self.register(reg).unwrap_or(&self[operands[0]]).clone(),
                _ => self[operands[0]].clone(),
            },
            Bitcast | MergeValues | PackedIds => self[operands[0]].clone(),
            AnyExtend => step.any_extended(&self[operands[0]], dag.ty(operands[0]).lane_bits()),
            OneOf => self.one_of(step),
            Freeze => step.frozen(&self[operands[0]]),
            ExtractElement => self.extract(step),
            Slice | Join | BuildPair | ConcatVectors | BuildVector | InsertElement | VectorShuffle
            | Select => self.rearrange(dag, node),
            Intrinsic | Expanded => unreachable!("a wrapper holds the operation that it stands for"),
            groups::arithmetic!() => {
                let widths = operands.iter().map(|&operand| dag.ty(operand).lane_bits());
                let width = widths.fold(ty.lane_bits(), u32::max);
                with_word!(width, W => self.each_lane::<W>(opcode, step, width))
            }
        }
    }

    /// One of a node's operands, in this lane or, if the run has one that got here as often, in the other.
    fn one_of(&mut self, step: &mut Step) -> Datum {
        let operands = step.node.operands();
        let choice = step.opaque(I32, Domain::at_most(operands.len() as u64 - 1));
        let own = self[operands[choice.low() as usize]].clone();
        if !step.node.crosses_lanes() {
            return own;
        }
        let earlier = self.crossings.entry(step.site()).or_default();
        let other = self
            .memory
            .initial_memory
            .other_lane
            .get(&step.site())
            .and_then(|it| it.get(earlier.len()))
            .cloned();
        earlier.push(own.clone());
        other.unwrap_or(own)
    }

    /// Carries out the side effect of a node whose only result is a chain.
    fn perform(&mut self, step: &Step) {
        let operands = step.node.operands();
        match (step.node.opcode(), step.node.attr()) {
            (Opcode::CopyToReg, Attr::Reg(reg)) => self.write(reg, self[operands[1]].clone()),
            (Opcode::Store, _) => self.store(step),
            (Opcode::Call, _) => self.memory.checkpoint(true),
            (Opcode::BrCond | Opcode::Switch, _) => _ = self.defined(operands[1], step),
            _ => {
                let object = self.stack.zip(step.dag.as_slot(operands[1]));
                let bytes = object.map_or(0, |(stack, slot)| stack[slot].bytes);
                self.memory.forget(self[operands[1]].low(), bytes);
            }
        }
    }

    fn each_lane<W: Word>(&mut self, opcode: Opcode, step: &Step, width: u32) -> Datum {
        let (dag, node) = (step.dag, step.node);
        let (ty, from) = (node.types()[0], dag.ty(node.operands()[0]).lane_bits());
        let mut datum = Datum::zero(ty.bits());
        for index in 0..ty.lanes() {
            let read = |&operand: &Value| {
                let ty = dag.ty(operand);
                self[operand].lane::<W>(index % ty.lanes(), ty.lane_bits(), width)
            };
            let operands: SmallVec<[Option<W>; 3]> = node.operands().iter().map(read).collect();
            if let (Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem, [a, b]) =
                (opcode, &operands[..])
            {
                let traps = lane::division_traps(opcode, a.as_ref(), b.as_ref(), width);
                self.undefined_at = self.undefined_at.or(traps.then_some(step.value));
                self.may_be_undefined |= !node.operands().iter().all(|&operand| self[operand].is_exact());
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
        let count = mask.zip(addend).map(|(mask, addend)| u64::from((mask & half).count_ones()) + addend);
        Datum::of_word(count, 32)
    }

    /// An input that is chosen once for the run.
    fn fixed(&mut self, request: Request, inputs: &mut dyn Inputs) -> Datum {
        self.kept.entry(request.input).or_insert_with(|| Datum::new(inputs.choose(&request))).clone()
    }

    fn object_address(&mut self, request: Request, inputs: &mut dyn Inputs) -> Datum {
        let mut address = self.fixed(request, inputs);
        address.taint.provenance = Provenance::Object(request.input);
        address
    }

    pub(super) fn slot_address(&mut self, slot: Slot, inputs: &mut dyn Inputs) -> Datum {
        let (request, offset) = Request::of_slot(slot, self.stack);
        let mut address = self.object_address(request, inputs);
        address.bits = Datum::field(&[address.low() + offset], 0, 32);
        // A slot at this offset would lie beyond the largest possible stack.
        if offset >> (32 - slot.high_zeros) != 0 { Datum::poison(32) } else { address }
    }

    fn read(&mut self, step: &mut Step) -> Datum {
        let (ty, Attr::Reg(reg)) = (step.node.types()[0], step.node.attr()) else { return Datum::default() };
        let register = self.registers.get(reg.0 as usize);
        let role = register.map_or(Role::Argument(None), |it| it.role);
        let (Role::Argument(guaranteed) | Role::CallResult(guaranteed)) = role else {
            let held = self.register_or_poison(reg, ty);
            return if step.dag.freezes(reg) { step.frozen(&held) } else { held };
        };
        if matches!(role, Role::CallResult(_)) {
            self.kept.remove(&Input::Register(reg));
        }
        let align_log2 = register.map_or(0, |register| register.align.trailing_zeros());
        let domain = Domain { guaranteed, promised: step.node.range.copied(), align_log2 };
        self.fixed(Request { input: Input::Register(reg), ty, domain }, step.inputs)
    }
}

/// Makes each lane outside `range` poison. A load's range applies to the value in memory, before it is extended.
fn poison_outside(range: Range, datum: &mut Datum, node: &Node) {
    let ty = node.types()[0];
    let (width, from) = (ty.lane_bits(), node.memory().map_or(ty, |memory| memory.ty).lane_bits());
    for lane in (0..ty.lanes()).filter(|_| from <= 128) {
        if datum.lane(lane, width, from).is_some_and(|value| !contains(range, value, from)) {
            datum.set_poison(lane * width, width);
        }
    }
}
