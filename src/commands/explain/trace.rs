//! Following a needed bit from an address back to the node that loses it.
//!
//! The trace is guided by what the best precision knows inside one block. Where that lacks the bit, the trace steps
//! to the operand or the register write that lacks it too, and remembers each step, so that all of a function's
//! traces together take linear time. Where it has the bit, only LLVM's depth limit or one of its rules can be at
//! fault, and that is at most a few nodes away.

use std::cell::OnceCell;

use hashbrown::HashMap;

use super::loss::Loss;
use super::sources::sources;
use crate::Options;
use crate::codegen::pipeline::{BlockValue, Compiled, Knowledge, Wiring, Writer};
use crate::codegen::select::{Reason, Selected, narrow_sum};
use crate::dag::{Attr, CHAIN, Dag, Flags, Holds, Opcode, Reg, Value};
use crate::known_bits::{Analysis, Known64};
use crate::lowering::{Facts, Role, merge_phi};
use crate::report::explanation::LossKind;
use crate::support::experiment::Experiments;
use crate::targets::Form;

/// One bit, of a value or of a register, that must be known to be zero for an access to fold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NeededBit {
    Value(BlockValue, u32),
    Register(Reg, u32),
}

#[derive(Clone, Copy)]
enum Step {
    To(NeededBit),
    Lost(Loss),
    /// A register does not carry the bit, so it is lost at whichever node reads that.
    NotCarried {
        reg: Reg,
        kind: LossKind,
        had: Option<Known64>,
        written: Option<BlockValue>,
    },
}

/// Finds the losses of one function, whose graphs have operands before users.
pub(crate) struct Tracer<'c, 'a> {
    compiled: &'c Compiled<'a>,
    max_depth: u32,
    is_best: bool,
    assumed: HashMap<Reg, Facts>,
    selector: Analysis,
    best: Analysis,
    /// For each block that has been asked about, the best facts of each node.
    best_by_block: Vec<Vec<Known64>>,
    wiring: OnceCell<Wiring>,
    /// The known bits that the inputs of each phi share. It is filled when the first phi is reached.
    phis: HashMap<Reg, Known64>,
    /// For each needed bit that a trace has passed through, the step at which that trace ended.
    found: HashMap<NeededBit, Step>,
}

fn is_zero(known: Known64, bit: u32) -> bool {
    known.zero.checked_shr(bit).is_some_and(|zeros| zeros & 1 == 1)
}

impl<'c, 'a> Tracer<'c, 'a> {
    pub fn new(compiled: &'c Compiled<'a>, options: &Options) -> Self {
        Self::trying(compiled, options, options.experiments(), &compiled.knowledge)
    }

    /// A tracer for accesses that were selected under the experiments `with`, in place of those of `options`.
    pub fn trying(
        compiled: &'c Compiled<'a>,
        options: &Options,
        with: Experiments,
        knowledge: &Knowledge,
    ) -> Self {
        Self {
            compiled,
            max_depth: options.max_depth,
            is_best: with.facts() == Experiments::all().facts(),
            assumed: knowledge.registers.iter().copied().collect(),
            selector: knowledge.told_to(options.analysis(with)),
            best: knowledge.told_to(options.analysis(Experiments::all())),
            best_by_block: vec![Vec::new(); compiled.blocks.len()],
            wiring: OnceCell::new(),
            phis: HashMap::new(),
            found: HashMap::new(),
        }
    }

    /// Where the bit was lost that kept an access of `compiled.blocks[block]` from folding, if one did.
    pub fn loss(&mut self, block: usize, access: &Selected) -> Option<Loss> {
        let dag = self.dag(block);
        let lost = |value, kind| Some(loss_at(BlockValue { block, value }, kind));
        let (value, bit) = match access.addressing.reason {
            Reason::BaseMayBeNegative if let Some(base) = access.addressing.asked => {
                (base, dag.ty(base).bits() - 1)
            }
            // No node holds a negated base, so the subtraction stands for it.
            Reason::BaseMayBeNegative => return lost(access.addressing.base?, LossKind::NegatedBase),
            Reason::OrMayOverlap => {
                let &[base, offset] = dag[dag[access.node].address()?].operands() else { return None };
                let overlap =
                    dag.as_constant(offset)? & !self.selector_bits(BlockValue { block, value: base }).zero;
                (base, overlap.checked_ilog2()?)
            }
            Reason::NotInBounds => return lost(dag[access.node].address()?, LossKind::NotInBounds),
            Reason::OffsetMayWrap => {
                let address = dag[access.node].address()?;
                return lost(narrow_sum(dag, address).unwrap_or(address), LossKind::NoWrapFlag);
            }
            _ => return None,
        };
        let (start, mut path) = (BlockValue { block, value }, Vec::new());
        let mut step = Step::To(NeededBit::Value(start, bit));
        while let Step::To(need) = step {
            // Only IR that uses a value before defining it can lead back to a step in progress.
            step = self.found.get(&need).copied().unwrap_or_else(|| {
                self.found.insert(need, Step::Lost(loss_at(start, LossKind::Opaque)));
                path.push(need);
                match need {
                    NeededBit::Value(place, bit) => self.step_from_value(place, bit),
                    NeededBit::Register(reg, bit) => self.step_from_register(reg, bit),
                }
            });
        }
        for need in path.into_iter().rev() {
            if let (NeededBit::Value(read, _), Step::NotCarried { reg, kind, had, written }) = (need, step) {
                step = Step::Lost(Loss { reg: Some(reg), had, written, ..loss_at(read, kind) });
            }
            self.found.insert(need, step);
        }
        if let Step::Lost(loss) = step { Some(loss) } else { None }
    }

    /// What keeps an access from a scalar load or a scalar base.
    pub fn not_scalar(&self, block: usize, access: &Selected) -> Option<Loss> {
        /// The search for the source of divergence stops after this many values.
        const MOST_STEPS: usize = 256;
        let (dag, target) = (self.dag(block), &self.compiled.target);
        let node = &dag[access.node];
        let could_be_scalar = node.opcode() == Opcode::Load
            && access.form != Form::Smem
            && target.is_scalar_load(node.memory()?, false);
        let base = access.addressing.base.filter(|_| could_be_scalar || access.form == Form::Global)?;
        if let (false, true, &[pointer, offset]) =
            (could_be_scalar, dag[base].is_any_add(), dag[base].operands())
            && !dag[pointer].divergent
        {
            return Some(loss_at(BlockValue { block, value: offset }, LossKind::WideOffset));
        }
        let source = |&BlockValue { block, value }: &BlockValue| {
            let dag = self.dag(block);
            let is_divergent = |&&it: &&Value| dag[it].divergent && dag.ty(it) != CHAIN;
            match dag[value].attr() {
                Attr::Reg(reg) if let Some(written) = self.word_written(reg) => Some(written),
                _ if dag[value].flags().contains(Flags::VARIES) => None,
                _ => {
                    dag[value].operands().iter().find(is_divergent).map(|&value| BlockValue { block, value })
                }
            }
            .filter(|place| self.dag(place.block)[place.value].divergent)
        };
        let start = dag[base].divergent.then_some(BlockValue { block, value: base });
        let origin = std::iter::successors(start, source).take(MOST_STEPS).last()?;
        Some(loss_at(origin, LossKind::Divergent))
    }

    /// What the selector knows of a value. Only an integer of at most 64 bits is asked about.
    pub(super) fn selector_bits(&mut self, place: BlockValue) -> Known64 {
        let (dag, value) = (self.dag(place.block), place.value);
        match self.is_best {
            _ if !dag.ty(value).is_word() => Known64::unknown(dag.ty(value).lane_bits().min(64)),
            false => self.selector.word_at(dag, value, 0),
            true => self.best_bits(place),
        }
    }

    fn dag(&self, block: usize) -> &'c Dag<'a> {
        &self.compiled.blocks[block].block.dag
    }

    /// The best facts of an integer of at most 64 bits.
    fn best_bits(&mut self, BlockValue { block, value }: BlockValue) -> Known64 {
        let dag = self.dag(block);
        if self.best_by_block[block].is_empty() {
            let facts = dag.ids().map(|id| id.result(0)).map(|value| match dag.ty(value).is_word() {
                true => self.best.word_at(dag, value, 0),
                false => Known64::unknown(1),
            });
            self.best_by_block[block] = facts.collect();
        }
        match value.result {
            0 => self.best_by_block[block][value.node.index()],
            _ => Known64::unknown(dag.ty(value).bits().min(64)),
        }
    }

    fn step_from_value(&mut self, place: BlockValue, bit: u32) -> Step {
        use Opcode::*;
        if is_zero(self.best_bits(place), bit) {
            return Step::Lost(self.precision_loss(place));
        }
        let dag = self.dag(place.block);
        let node = &dag[place.value];
        if let (CopyFromReg, Attr::Reg(reg)) = (node.opcode(), node.attr()) {
            return Step::To(NeededBit::Register(reg, bit));
        }
        for (value, bit) in sources(dag, place.value, bit) {
            let source = BlockValue { value, ..place };
            if dag.limbs(value).is_none() && !is_zero(self.best_bits(source), bit) {
                return Step::To(NeededBit::Value(source, bit));
            }
        }
        let kind = match node.opcode() {
            Add | Sub | Mul | MulU24 | MulI24 | MadU24 | MadI24 | MbcntLo | MbcntHi => LossKind::MayWrap,
            Load => LossKind::Load,
            Undef | Poison | StackPointer => LossKind::Opaque,
            opcode if matches!(opcode.holds(), Holds::Name | Holds::Operation) => LossKind::Opaque,
            _ => LossKind::MayBeSet,
        };
        Step::Lost(loss_at(place, kind))
    }

    /// The node at which LLVM's query falls behind the best precision.
    fn precision_loss(&mut self, mut place: BlockValue) -> Loss {
        let dag = self.dag(place.block);
        for depth in 1..=self.max_depth {
            let operands = dag[place.value].operands().iter().filter(|&&value| dag.ty(value).is_word());
            let shortfalls = operands.map(|&value| {
                let operand = BlockValue { value, ..place };
                (self.best_bits(operand).zero & !self.selector.word_at(dag, value, depth).zero, operand)
            });
            match shortfalls.max_by_key(|&(missing, _)| missing) {
                Some((1.., operand)) if dag[place.value].range.is_none() => place = operand,
                _ => return Loss { had: Some(self.best_bits(place)), ..loss_at(place, LossKind::WeakRule) },
            }
        }
        Loss { had: Some(self.best_bits(place)), ..loss_at(place, LossKind::DepthLimit) }
    }

    /// Steps from a register to what was written to it.
    fn step_from_register(&mut self, reg: Reg, bit: u32) -> Step {
        let registers = &self.compiled.frame.registers;
        let register = registers[reg.0 as usize];
        let lost = |kind, had, written| Step::NotCarried { reg, kind, had, written };
        let unrecorded = match register.role {
            Role::Demote => LossKind::DemoteRegister,
            _ if self.compiled.opt_level == 0 => LossKind::CopyAtO0,
            Role::Phi if register.live_out.is_none() => LossKind::PointerPhi,
            _ if register.live_out.is_none() => LossKind::NotRecorded,
            _ => LossKind::NotALeadingZero,
        };
        let is_recorded =
            |reg: Reg| registers[reg.0 as usize].live_out.is_some_and(|it| is_zero(it.known, bit));
        // If a register has live-out facts but not this bit, the bit was lost before the register was written.
        let is_lost_earlier = register.live_out.is_some() && !is_recorded(reg);
        match self.wiring().writer(reg) {
            None if matches!(register.role, Role::CallResult(_)) => lost(LossKind::CallResult, None, None),
            None if matches!(register.role, Role::Argument(_)) => lost(LossKind::Argument, None, None),
            None => lost(LossKind::NotRecorded, None, None),
            Some(_) if !register.ty.is_word() => lost(LossKind::NotRecorded, None, None),
            Some(Writer::Copy(_, written)) => match self.best_bits(written) {
                had if is_zero(had, bit) && !is_lost_earlier => lost(unrecorded, Some(had), Some(written)),
                _ => Step::To(NeededBit::Value(written, bit)),
            },
            Some(Writer::Phi(block, index)) => {
                let phi = &self.compiled.blocks[block].block.phis[index];
                if self.wiring().has_back_edge(block, phi) {
                    return lost(LossKind::LoopPhi, None, None);
                }
                self.merge_phis();
                let (had, mut inputs) = (self.register_bits(reg), phi.registers_read());
                let culprit = match is_zero(had, bit) {
                    true => inputs.find(|&input| is_lost_earlier && !is_recorded(input)),
                    false => inputs.find(|&input| !is_zero(self.register_bits(input), bit)),
                };
                match culprit {
                    Some(input) => Step::To(NeededBit::Register(input, bit)),
                    None if is_zero(had, bit) => lost(unrecorded, Some(had), None),
                    None => lost(LossKind::PhiInput, None, None),
                }
            }
        }
    }

    fn wiring(&self) -> &Wiring {
        self.wiring.get_or_init(|| self.compiled.wiring())
    }

    /// The integer of at most 64 bits that is copied to a register.
    fn word_written(&self, reg: Reg) -> Option<BlockValue> {
        self.wiring().written(reg).filter(|it| self.dag(it.block).ty(it.value).is_word())
    }

    /// What is known of the value that is written to a register.
    fn register_bits(&mut self, reg: Reg) -> Known64 {
        match (self.word_written(reg), self.phis.get(&reg)) {
            (Some(written), _) => self.best_bits(written),
            (_, Some(&known)) => known,
            _ => Known64::unknown(self.compiled.frame.registers[reg.0 as usize].ty.bits()),
        }
    }

    /// Fills in `phis`. Blocks are in reverse post-order, so a phi's inputs come before it.
    fn merge_phis(&mut self) {
        if !self.phis.is_empty() {
            return;
        }
        let compiled = self.compiled;
        for (place, block) in compiled.blocks.iter().enumerate() {
            for phi in &block.block.phis {
                let ty = compiled.frame.registers[phi.reg.0 as usize].ty;
                let mut facts = self.assumed.get(&phi.reg).copied();
                if ty.is_word() && !self.wiring().has_back_edge(place, phi) {
                    let held = |input| (input, Facts { known: self.register_bits(input), sign_bits: 1 });
                    let inputs: HashMap<_, _> = phi.registers_read().map(held).collect();
                    facts = merge_phi(phi, ty.bits(), |input| inputs.get(&input).copied());
                }
                self.phis.extend(facts.map(|facts| (phi.reg, facts.known)));
            }
        }
    }
}

fn loss_at(BlockValue { block, value }: BlockValue, kind: LossKind) -> Loss {
    Loss { block, node: value.node, result: value.result, kind, reg: None, had: None, written: None }
}
