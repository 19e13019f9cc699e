//! One visit of one graph, as terms.
//!
//! No fact of the analysis is used: an assertion is just its operand, and only the graph as built decides what is
//! undefined. The final graph is encoded after that one, and shares its registers, loads and opaque results.

use hashbrown::HashMap;

use super::inputs::{Inputs, Taken, is_aligned, is_in};
use super::memory::MemoryEffect;
use super::poison::AsInIr;
use crate::dag::{Attr, Control, Dag, Flags, I32, Node, Opcode, Reg, Type, Value, groups};
use crate::lowering::{Frame, Role};
use crate::semantics::exec::{Datum, Domain, Input, Request, Site};
use crate::semantics::terms::lanes::{AnyLane, Lane, Lanes, chosen, shape};
use crate::semantics::terms::meaning;
use crate::semantics::terms::moves::{Operation, moved};
use crate::semantics::terms::term::Term;
use crate::support::bits::Word;

/// The terms of one graph in one visit of its block.
#[derive(Default)]
pub(super) struct Encoded<'t> {
    pub values: HashMap<Value, Lanes<'t>>,
    pub effects: Vec<MemoryEffect<'t>>,
    /// The indices in `effects` of each instruction's entries, by the instruction's position in the block.
    pub by_order: HashMap<u32, Vec<usize>>,
    /// What the divisions need in order to be defined, each with its place in the block.
    pub divisions: Vec<(u32, Term<'t>)>,
    /// What the latest load found in memory.
    pub loaded: Option<Lanes<'t>>,
    /// The results that are inputs, and what each `freeze` chooses, by site.
    chosen: HashMap<Site, Lanes<'t>>,
}

pub(super) struct Encoder<'e, 't, 'a> {
    pub inputs: &'e mut Inputs<'t>,
    pub frame: &'e Frame,
    pub registers: &'e HashMap<Reg, Lanes<'t>>,
    /// Gives the name under which reports show an argument.
    pub name_of: &'e dyn Fn(Reg) -> String,
    pub visit: usize,
    pub block: usize,
    pub dag: &'e Dag<'a>,
    pub other: Other<'e, 't>,
    pub encoded: Encoded<'t>,
}

/// The block's other graph.
#[derive(Clone, Copy)]
pub(super) enum Other<'e, 't> {
    /// The graph as built is being encoded, and these are the serials of the final graph's `freeze` nodes.
    Last(&'e [u32]),
    /// The final graph is being encoded, and this is the graph as built.
    Built(&'e Encoded<'t>),
}

impl<'t> Encoder<'_, 't, '_> {
    pub fn encode(mut self) -> Encoded<'t> {
        let dag = self.dag;
        for (id, node) in dag.ids().map(|id| (id, &dag[id])) {
            for (result, _) in (0..).zip(node.types()).filter(|(_, ty)| ty.bits() > 0) {
                let value = id.result(result);
                let lanes = self.result(value);
                let lanes = if value.result == 0 { self.with_promises(value, lanes) } else { lanes };
                self.encoded.values.insert(value, lanes);
            }
            self.record_effect(node);
        }
        self.encoded
    }

    pub fn lanes(&self, value: Value) -> &Lanes<'t> {
        &self.encoded.values[&value]
    }

    pub fn site(&self, value: Value) -> Site {
        Site { block: self.block as u32, serial: self.dag[value].serial, result: value.result }
    }

    pub fn describe(&self, value: Value) -> String {
        let node = &self.dag[value];
        let what = if let Attr::Name(name) = node.attr() { name } else { node.opcode().name() };
        format!("the {what} at line {}", node.source.line)
    }

    /// The input of this visit that a node stands for. The final graph reuses that of the same node as built.
    pub fn input(&mut self, value: Value, kind: fn(Site) -> Input, ty: Type, domain: Domain) -> Lanes<'t> {
        let site = self.site(value);
        let shared = if let Other::Built(built) = self.other { built.chosen.get(&site) } else { None };
        let fits = |lanes: &&Lanes| (lanes[0].bits.width(), lanes.len() as u32) == shape(ty);
        let lanes = shared.filter(fits).cloned().unwrap_or_else(|| {
            let name = self.describe(value);
            self.inputs.take(Some(self.visit), Request { input: kind(site), ty, domain }, &name)
        });
        self.encoded.chosen.entry(site).or_insert(lanes).clone()
    }

    fn result(&mut self, value: Value) -> Lanes<'t> {
        use Opcode::*;
        let (node, ty, terms) = (&self.dag[value], self.dag.ty(value), self.inputs.terms);
        let (operands, attr, (width, count)) = (node.operands(), node.attr(), shape(ty));
        let opcode = if let Attr::Operation(inner) = attr { inner } else { node.opcode() };
        let number = if let Attr::Int(number) = attr { number } else { 0 };
        let one = |lane: Lane<'t>| Lanes::from([lane]);
        match opcode {
            Constant | ConstantFP => {
                let field = |lane| Datum::field(node.limbs().unwrap_or_default(), lane * width, width);
                (0..count)
                    .map(|lane| Lane::exact(terms.unsigned(u128::from_limbs(&field(lane), width), width)))
                    .collect()
            }
            Poison => (0..count).map(|_| Lane::poison(terms, width)).collect(),
            Undef => self.input(value, Input::Unset, ty, Domain::default()),
            _ if let Some(control) = node.control() => {
                one(self.control(control, value).map(|bit| bit.resized(width)))
            }
            Load => self.load(value),
            groups::unknowns!() => {
                let lanes = self.input(value, Input::Opaque, ty, Domain::default());
                self.inputs.perhaps_poison(&lanes, &self.describe(value))
            }
            FrameIndex if let Attr::Slot(slot) = attr => {
                one(Lane::exact(self.inputs.slot_address(slot, &self.frame.stack).resized(width)))
            }
            // A symbol's range says where it has been placed, so its address is guaranteed to lie there.
            GlobalAddress => {
                let domain = Domain { guaranteed: node.range.copied(), ..Domain::default() };
                let request = Request { input: Input::global(attr), ty, domain };
                self.inputs.fixed(request, &self.describe(value))
            }
            StackPointer => {
                self.input(value, Input::Opaque, ty, Domain::of_stack_pointer(Some(&self.frame.stack)))
            }
            CopyFromReg if let Attr::Reg(reg) = attr => self.read(reg, value),
            WorkItemIdX | WorkItemIdY | WorkItemIdZ => {
                let input = Input::WorkItem(opcode as u8 - WorkItemIdX as u8);
                one(Lane::exact(self.inputs.word(input, Domain::at_most(number), opcode.name())))
            }
            MbcntLo | MbcntHi => {
                let domain = Domain::at_most(number - 1);
                let lane = self.inputs.word(Input::Lane, domain, "the lane's place in its wave");
                let lower = terms.constant(1, 64).shifted_left(lane.resized(64)) - terms.constant(1, 64);
                let (mask, addend) = (self.lanes(operands[0])[0], self.lanes(operands[1])[0]);
                let count =
                    meaning::population(mask.bits & lower.field(if opcode == MbcntHi { 32 } else { 0 }, 32));
                one(addend.map(|bits| bits + count).poison_if(mask.poison))
            }
            // An assertion about a register holds only if the register is not poison, so this reads it unfrozen.
            AssertZext | AssertSext | AssertAlign => {
                let held = self.dag.register_read(value).and_then(|reg| self.registers.get(&reg));
                held.unwrap_or(self.lanes(operands[0])).clone()
            }
            PackedIds => self.lanes(operands[0]).clone(),
            MergeValues => self.lanes(operands[value.result as usize]).clone(),
            OneOf => self.one_of(value),
            groups::moves!() | groups::arithmetic!() => self.computed(opcode, value).unwrap_or_else(|| {
                let name = format!("{}, which is too wide to be modelled", self.describe(value));
                self.inputs.perhaps_poison(&self.inputs.any(ty, &name), &name)
            }),
            FrameIndex | CopyFromReg | Intrinsic | Expanded => {
                unreachable!("a node is checked to have its attribute")
            }
            groups::effects!() => unreachable!("a chain has no bits"),
        }
    }

    fn one_of(&mut self, value: Value) -> Lanes<'t> {
        let operands = self.dag[value].operands();
        let choice =
            self.input(value, Input::Opaque, I32, Domain::at_most(operands.len() as u64 - 1))[0].bits;
        let own =
            (1..).zip(&operands[1..]).fold(self.lanes(operands[0]).clone(), |rest, (index, &operand)| {
                chosen(choice.equals(choice.like(index)), self.lanes(operand), &rest)
            });
        // A counterexample is a run of one lane, in which the other lane is the same.
        if !self.dag[value].crosses_lanes() || !self.inputs.is_for_proof {
            return own;
        }
        let (name, site) =
            (format!("what another lane brings to {}", self.describe(value)), self.site(value));
        self.inputs.in_another_lane((self.visit, site), &own, &name)
    }

    fn computed(&mut self, opcode: Opcode, value: Value) -> Option<Lanes<'t>> {
        let (node, ty, terms) = (&self.dag[value], self.dag.ty(value), self.inputs.terms);
        let (types, x): (Vec<_>, Vec<_>) =
            node.operands().iter().map(|&it| (self.dag.ty(it), self.lanes(it).clone())).unzip();
        let operation = Operation { opcode, attr: node.attr(), flags: node.flags(), ty, types: &types };
        let moved = moved(&mut AsInIr::new(self, value), operation, &x);
        if moved.is_some() || operation.is_wide() {
            return moved;
        }
        let each = (0..ty.lanes() as usize).map(|place| {
            let lanes: Vec<_> = x.iter().map(|operand| operand[place % operand.len()]).collect();
            if matches!(opcode, Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem) {
                let is_defined = !meaning::division_traps(opcode, lanes[0], lanes[1]);
                self.encoded.divisions.push((node.source.order, is_defined));
            }
            let bits: Vec<_> = lanes.iter().map(|lane| lane.bits).collect();
            let result = meaning::compute(opcode, node.flags(), node.attr(), &bits, ty.lane_bits())?;
            Some(result.poison_if(terms.any(lanes.iter().map(|lane| lane.poison))))
        });
        each.collect()
    }

    /// A value outside its range is poison, and so is an `inbounds` step that leaves its object.
    fn with_promises(&self, value: Value, lanes: Lanes<'t>) -> Lanes<'t> {
        let (node, ty): (&Node, _) = (&self.dag[value], self.dag.ty(value));
        let from = node.memory().map_or(ty, |memory| memory.ty).lane_bits();
        match (node.range, node.operands()) {
            (Some(&range), _) if ty.lane_bits() <= 128 => {
                lanes.iter().map(|lane| lane.poison_if(!is_in(range, lane.bits.resized(from)))).collect()
            }
            (_, &[pointer, step])
                if self.dag.keeps_inbounds && node.flags().contains(Flags::INBOUNDS) && ty.is_word() =>
            {
                let stays = self.inputs.may_share_object(self.lanes(pointer)[0].bits, lanes[0].bits);
                Lanes::from([lanes[0].poison_if(!(stays | self.lanes(step)[0].bits.is_zero()))])
            }
            _ => lanes,
        }
    }

    fn control(&self, control: Control, value: Value) -> Lane<'t> {
        let is_set = |mask: Value| self.lanes(mask)[0].map(|bits| bits.field(0, 1));
        match control {
            Control::If(enters) | Control::Else(enters) | Control::Loop(enters) => {
                is_set(enters).map(|bit| if value.result == 0 { bit } else { !bit })
            }
            Control::Break { now, earlier } => {
                is_set(now).map(|bit| bit | is_set(earlier).bits).poison_if(is_set(earlier).poison)
            }
        }
    }

    fn read(&mut self, reg: Reg, value: Value) -> Lanes<'t> {
        let (register, ty) = (self.frame.registers[reg.0 as usize], self.dag.ty(value));
        let (Role::Argument(guaranteed) | Role::CallResult(guaranteed)) = register.role else {
            // A register that only the final graphs have is written beside the one that it stands in for.
            let held = self.registers.get(&reg).cloned();
            let held = held.unwrap_or_else(|| self.inputs.any(ty, "an unwritten register"));
            return if self.dag.freezes(reg) { self.frozen_as_is(value, &held) } else { held };
        };
        let (input, domain) = (Input::Register(reg), Domain { guaranteed, ..Domain::default() });
        let is_argument = matches!(register.role, Role::Argument(_));
        let name = if is_argument { (self.name_of)(reg) } else { self.describe(value) };
        let lanes = match is_argument {
            true => self.inputs.fixed(Request { input, ty, domain }, &name),
            false => self.input(value, Input::Opaque, ty, domain),
        };
        self.inputs.taken.push(Taken { visit: Some(self.visit), input, lanes: lanes.clone() });
        let aligned: Vec<_> =
            lanes.iter().map(|it| it.poison_if(!is_aligned(it.bits, register.align.ilog2()))).collect();
        if self.dag.freezes(reg) { lanes } else { self.inputs.perhaps_poison(&aligned, &name) }
    }

    /// Freezes `lanes` to the bits that they already hold, and records those as the input that a replay chooses.
    pub fn frozen_as_is(&mut self, value: Value, lanes: &Lanes<'t>) -> Lanes<'t> {
        let input = Input::Unset(self.site(value));
        self.inputs.taken.push(Taken { visit: Some(self.visit), input, lanes: lanes.clone() });
        lanes.iter().map(|lane| Lane::exact(lane.bits)).collect()
    }
}
