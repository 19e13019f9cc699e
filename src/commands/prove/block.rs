//! One visit of one graph, as terms.
//!
//! No fact of the analysis is used: an assertion is its operand, and only the graph as built has a say in
//! what is undefined. A final graph is encoded beside that, and shares its registers, loads and opaque results.

use hashbrown::HashMap;

use super::inputs::{Inputs, Taken, is_aligned, is_in};
use super::memory::Touch;
use crate::dag::{Attr, Control, Dag, Flags, I32, Node, Opcode, Reg, Signature, Type, Value};
use crate::lowering::{Frame, Role};
use crate::semantics::exec::{Datum, Domain, Input, Request, Site};
use crate::semantics::terms::lanes::{Lane, Lanes, chosen, recut, shape};
use crate::semantics::terms::meaning;
use crate::semantics::terms::term::Term;
use crate::support::bits::Word;

/// What a visit leaves behind.
#[derive(Default)]
pub(super) struct Encoded<'t> {
    pub values: HashMap<Value, Lanes<'t>>,
    pub touches: Vec<Touch<'t>>,
    /// The touches of each instruction.
    pub by_order: HashMap<u32, Vec<usize>>,
    /// What the divisions need in order to be defined, each with its place in the block.
    pub divisions: Vec<(u32, Term<'t>)>,
    /// The results that are inputs, and what each `freeze` chooses, by site.
    chosen: HashMap<Site, Lanes<'t>>,
}

pub(super) struct Encoder<'e, 't, 'a> {
    pub inputs: &'e mut Inputs<'t>,
    pub frame: &'e Frame,
    pub registers: &'e HashMap<Reg, Lanes<'t>>,
    /// What people call an argument.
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
    /// Of the final one, the serials of its `freeze` nodes.
    Last(&'e [u32]),
    Built(&'e Encoded<'t>),
}

impl<'t> Encoder<'_, 't, '_> {
    pub fn encode(mut self) -> Encoded<'t> {
        let dag = self.dag;
        for (id, node) in dag.ids().map(|id| (id, &dag[id])) {
            for (value, _) in
                (0..).map(|result| id.result(result)).zip(node.types()).filter(|(_, ty)| ty.bits() > 0)
            {
                let lanes = self.result(value);
                let lanes = if value.result == 0 { self.with_promises(value, lanes) } else { lanes };
                self.encoded.values.insert(value, lanes);
            }
            self.touch(node, id.result(0));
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

    /// An input of this visit that the node stands for, in either graph.
    pub fn input(&mut self, value: Value, kind: fn(Site) -> Input, ty: Type, domain: Domain) -> Lanes<'t> {
        let site = self.site(value);
        let shared = if let Other::Built(built) = self.other { built.chosen.get(&site) } else { None };
        let fits = |lanes: &&Lanes| (lanes[0].bits.width(), lanes.len() as u32) == shape(ty);
        let lanes = shared.filter(fits).cloned().unwrap_or_else(|| {
            self.inputs.take(
                Some(self.visit),
                Request { input: kind(site), ty, domain },
                &self.describe(value),
            )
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
                    .map(|lane| Lane::defined(terms.unsigned(u128::from_limbs(&field(lane), width), width)))
                    .collect()
            }
            Poison => (0..count)
                .map(|_| Lane { bits: terms.constant(0, width), poison: terms.truth(true) })
                .collect(),
            Undef => self.input(value, Input::Unset, ty, Domain::default()),
            _ if let Some(control) = node.control() => {
                one(self.control(control, value).map(|bit| bit.resized(width)))
            }
            Load => self.load(value),
            _ if opcode.signature() == Signature::Any => {
                let lanes = self.input(value, Input::Opaque, ty, Domain::default());
                self.inputs.perhaps_poison(&lanes, &self.describe(value))
            }
            FrameIndex if let Attr::Slot(slot) = attr => {
                one(Lane::defined(self.inputs.slot_address(slot, &self.frame.stack).resized(width)))
            }
            // The range of a symbol is where it has been placed.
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
                one(Lane::defined(self.inputs.word(input, Domain::at_most(number), opcode.name())))
            }
            MbcntLo | MbcntHi => {
                let lane = self.inputs.word(
                    Input::Lane,
                    Domain::at_most(number - 1),
                    "the lane's place in its wave",
                );
                let lower = terms.constant(1, 64).shifted_left(lane.resized(64)) - terms.constant(1, 64);
                let (mask, addend) = (self.lanes(operands[0])[0], self.lanes(operands[1])[0]);
                let count =
                    meaning::population(mask.bits & lower.field(if opcode == MbcntHi { 32 } else { 0 }, 32));
                one(addend.map(|bits| bits + count).poison_if(mask.poison))
            }
            // What is asserted of a register holds only unless it is poison, frozen or not.
            AssertZext | AssertSext | AssertAlign => {
                let held = self.dag.register_read(value).and_then(|reg| self.registers.get(&reg));
                held.unwrap_or(self.lanes(operands[0])).clone()
            }
            PackedIds => self.lanes(operands[0]).clone(),
            MergeValues => self.lanes(operands[value.result as usize]).clone(),
            OneOf => {
                let choice =
                    self.input(value, Input::Opaque, I32, Domain::at_most(operands.len() as u64 - 1))[0].bits;
                (1..).zip(&operands[1..]).fold(self.lanes(operands[0]).clone(), |rest, (index, &operand)| {
                    chosen(choice.equals(choice.like(index)), self.lanes(operand), &rest)
                })
            }
            Freeze => self.freeze(value),
            Slice | Bitcast => recut(self.lanes(operands[0]), number as u32, ty),
            Truncate if !ty.is_vector() && self.dag.ty(operands[0]).bits() > 128 => {
                recut(self.lanes(operands[0]), 0, ty)
            }
            Join | BuildPair | ConcatVectors => {
                recut(&operands.iter().flat_map(|&it| self.lanes(it).to_vec()).collect::<Vec<_>>(), 0, ty)
            }
            _ => self.each_lane(opcode, value).unwrap_or_else(|| {
                let name = format!("{}, which is too wide to be modelled", self.describe(value));
                self.inputs.perhaps_poison(&self.inputs.any(ty, &name), &name)
            }),
        }
    }

    fn each_lane(&mut self, opcode: Opcode, value: Value) -> Option<Lanes<'t>> {
        use Opcode::*;
        let (node, ty) = (&self.dag[value], self.dag.ty(value));
        node.operands().iter().chain([&value]).all(|&it| self.dag.ty(it).lane_bits() <= 128).then_some(())?;
        let x: Vec<Lanes> = node.operands().iter().map(|&operand| self.lanes(operand).clone()).collect();
        let (width, terms) = (ty.lane_bits(), self.inputs.terms);
        let poison = Lane { bits: terms.constant(0, width), poison: terms.truth(true) };
        let is_lane =
            |index: Lane<'t>, lane: usize| index.bits.resized(128).equals(terms.unsigned(lane as u128, 128));
        let is_past =
            |index: Lane<'t>| index.poison | !index.bits.resized(128).is_within(0, x[0].len() as u128 - 1);
        let filler = matches!(opcode, AnyExtend | ExtractElement) && x[0][0].bits.width() < width;
        let filler = filler.then(|| self.input(value, Input::Unset, ty, Domain::default()));
        let widened = |narrow: Lane<'t>, lane: usize| match &filler {
            Some(filler) => narrow.map(|bits| filler[lane].bits.resized(width - bits.width()).above(bits)),
            None => narrow.map(|bits| bits.resized(width)),
        };
        let each =
            (0..ty.lanes() as usize).map(|lane| {
                let at = |operand: usize| x[operand][lane % x[operand].len()];
                Some(match (opcode, node.attr()) {
                    (AnyExtend, _) => widened(at(0), lane),
                    (BuildVector, _) => widened(x[lane][0], lane),
                    (Select, _) => Lane::chosen(at(0).bits.field(0, 1), at(1), at(2)).poison_if(at(0).poison),
                    (VectorShuffle, Attr::Mask(mask)) => usize::try_from(mask[lane])
                        .map_or(poison, |pick| x[pick / x[0].len()][pick % x[0].len()]),
                    (InsertElement, _) => Lane::chosen(is_lane(at(2), lane), widened(at(1), lane), at(0))
                        .poison_if(is_past(at(2))),
                    (ExtractElement, _) => {
                        let picked = match at(1).bits.as_constant() {
                            Some(index) => x[0][index as usize % x[0].len()],
                            None => (1..x[0].len())
                                .fold(x[0][0], |rest, it| Lane::chosen(is_lane(at(1), it), x[0][it], rest)),
                        };
                        widened(picked, 0).poison_if(is_past(at(1)))
                    }
                    _ => {
                        if matches!(opcode, UDiv | SDiv | URem | SRem) {
                            self.encoded
                                .divisions
                                .push((node.source.order, !meaning::division_traps(opcode, at(0), at(1))));
                        }
                        let bits: Vec<_> = (0..x.len()).map(|operand| at(operand).bits).collect();
                        meaning::compute(opcode, node.flags(), node.attr(), &bits, width)?
                            .poison_if(terms.any((0..x.len()).map(|it| at(it).poison)))
                    }
                })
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
            let held = self
                .registers
                .get(&reg)
                .cloned()
                .unwrap_or_else(|| self.inputs.any(ty, "an unwritten register"));
            return if self.dag.freezes(reg) { self.thawed(value, &held) } else { held };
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

    /// The graph as built may choose any bits for poison, so it takes those that the final one has: the
    /// same variable if that still has the `freeze`, and else what the operation gives without its flags.
    fn freeze(&mut self, value: Value) -> Lanes<'t> {
        let operand = self.lanes(self.dag[value].operands()[0]).clone();
        if matches!(self.other, Other::Last(freezes) if !freezes.contains(&self.dag[value].serial)) {
            return self.thawed(value, &operand);
        }
        let filler = self.input(value, Input::Unset, self.dag.ty(value), Domain::default());
        operand
            .iter()
            .zip(filler.iter())
            .map(|(lane, any)| Lane::defined(lane.poison.choose(any.bits, lane.bits)))
            .collect()
    }

    /// The same bits, no longer poison.
    fn thawed(&mut self, value: Value, lanes: &Lanes<'t>) -> Lanes<'t> {
        self.inputs.taken.push(Taken {
            visit: Some(self.visit),
            input: Input::Unset(self.site(value)),
            lanes: lanes.clone(),
        });
        lanes.iter().map(|lane| Lane::defined(lane.bits)).collect()
    }
}
